"""What all models share, and `NetworkBootstrap` with its default rule."""

from netboot.models.registry import supported_methods

__all__ = ["supported_methods"]
