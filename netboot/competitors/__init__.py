"""The ten other methods from the literature, with what only they use."""
