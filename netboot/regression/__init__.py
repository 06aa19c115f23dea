"""Regression of ties or weights on covariates of the pairs of vertices."""
