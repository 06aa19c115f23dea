"""Tools around the models: comparisons of fits, distances and coverage studies."""
