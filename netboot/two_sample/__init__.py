"""Differences between two networks, independent or on the same vertices."""
