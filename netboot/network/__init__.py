"""The immutable network, and conversion from and to everything else."""
