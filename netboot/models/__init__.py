"""The latent-space bootstrap and its competitors."""
