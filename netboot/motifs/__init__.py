"""Small subgraphs: their shapes, their observed counts and their expected counts."""
