"""The spectral, distance and neighbours models of the edges, and the choice among them."""
