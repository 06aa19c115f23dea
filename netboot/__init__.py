"""Standard errors and confidence intervals for statistics of one observed network."""

from netboot import simulate
from netboot.analysis.coverage import coverage_study
from netboot.analysis.distances import graph_matching_distance, network_wasserstein
from netboot.analysis.latent_tests import (
    LatentTestResult,
    latent_distribution_test,
    latent_group_test,
)
from netboot.analysis.two_sample import TwoSampleResults, two_sample_test
from netboot.checks import NetbootWarning
from netboot.models.network_bootstrap import NetworkBootstrap
from netboot.network.files.read import read_network
from netboot.network.network import Network
from netboot.results.diagnostics import Diagnostics
from netboot.results.results import BootstrapResults
from netboot.terms.kernel import Kernel
from netboot.terms.statistic import Statistic

__all__ = [
    "BootstrapResults",
    "Diagnostics",
    "Kernel",
    "LatentTestResult",
    "NetbootWarning",
    "Network",
    "NetworkBootstrap",
    "Statistic",
    "TwoSampleResults",
    "coverage_study",
    "graph_matching_distance",
    "latent_distribution_test",
    "latent_group_test",
    "network_wasserstein",
    "read_network",
    "simulate",
    "two_sample_test",
]
__version__ = "0.1.0"
