"""Standard errors and confidence intervals for statistics of one observed network."""

from netboot.analysis.distances import graph_matching_distance, network_wasserstein
from netboot.analysis.latent_tests import (
    LatentTestResult,
    latent_distribution_test,
    latent_group_test,
)
from netboot.network.files.read import read_network
from netboot.network.network import Network

__all__ = [
    "LatentTestResult",
    "Network",
    "graph_matching_distance",
    "latent_distribution_test",
    "latent_group_test",
    "network_wasserstein",
    "read_network",
]
__version__ = "0.1.0"
