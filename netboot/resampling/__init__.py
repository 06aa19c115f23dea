"""Samplers, projections, and the one runner that draws replicates from them."""
