"""Standard errors and confidence intervals for statistics of one observed network."""

from netboot.analysis.distances import graph_matching_distance, network_wasserstein
from netboot.network.files.read import read_network
from netboot.network.network import Network

__all__ = [
    "Network",
    "graph_matching_distance",
    "network_wasserstein",
    "read_network",
]
__version__ = "0.1.0"
