"""Which of the model classes are valid for a term."""

from typing import Any

from netboot.core.term import Term
from netboot.network.network import Network

# Each competing method enters its class here when it is defined.
COMPETITORS: dict[str, Any] = {}


def supported_methods(term: Term, network: Any = None) -> list[str]:
    """The names of the model classes that are valid for a term.

    Parameters
    ----------
    term : Term
        One of ``model.terms``.
    network : Network, or anything that it accepts, optional
        If given, methods that do not suit its kind are left out.

    Examples
    --------
    >>> import netboot as nb
    >>> (term,) = nb.NetworkBootstrap(nb.simulate.rdpg(30, rng=0), "~ degree").terms
    >>> nb.models.supported_methods(term)
    ['NetworkBootstrap']
    """
    if network is not None and Network(network).observations is not None:
        return ["NetworkBootstrap"]
    is_plain = network is None or Network(network).graph.kind == "undirected"
    others = (
        name
        for name, method in COMPETITORS.items()
        if method.supports(term) and (is_plain or method.takes_every_kind)
    )
    return ["NetworkBootstrap", *sorted(others)]
