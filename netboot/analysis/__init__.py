"""Tools around the models: comparisons, two-sample tests, distances, coverage studies."""
