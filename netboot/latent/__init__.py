"""Latent positions: the embedding, its dimension and its denoising."""
