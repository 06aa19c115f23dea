"""One term over many networks: a random-effects meta-regression."""
