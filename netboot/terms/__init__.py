"""The statistics that a formula can name, and the formula reader."""

# Importing a family of terms enters it in the registry.
from netboot.terms import attributes, connectivity, degrees, groups, subgraphs, vertices

__all__ = ["attributes", "connectivity", "degrees", "groups", "subgraphs", "vertices"]
