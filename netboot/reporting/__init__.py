"""Tables, words, references and figures."""
