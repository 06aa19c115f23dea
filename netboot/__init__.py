"""Standard errors and confidence intervals for statistics of one observed network."""

__version__ = "0.1.0"
