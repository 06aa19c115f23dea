"""Standard errors and confidence intervals for statistics of one observed network."""

from netboot.network.network import Network

__all__ = [
    "Network",
]
__version__ = "0.1.0"
