"""Random networks, for trying methods where the truth is known."""

from netboot.simulate.distributions import beta, dirichlet
from netboot.simulate.generators import directed, rdpg, sbm, two_mode, vertex_sample, weighted

__all__ = ["beta", "directed", "dirichlet", "rdpg", "sbm", "two_mode", "vertex_sample", "weighted"]
