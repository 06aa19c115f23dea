"""Tests that two sets of latent positions have the same distribution."""
