"""Samplers: what draws a graph, with its directions and its edges' values."""
