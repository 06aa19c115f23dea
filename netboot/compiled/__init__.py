"""Numba loops on plain arrays: sampling, counting and breadth-first search."""
