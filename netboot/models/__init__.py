"""The latent-space bootstrap and its competitors."""

from netboot.models.competitor import supported_methods

__all__ = ["supported_methods"]
