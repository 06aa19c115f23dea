"""From the `statistics` argument of a model to its terms."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from netboot.core.term import Term
from netboot.motifs.workload import check_affordable
from netboot.network.network import Network
from netboot.terms.formula import bind_source, check_label, parse_formula
from netboot.terms.kernel import Kernel
from netboot.terms.statistic import Statistic

DEFAULTS = {
    "undirected": "~ density + triangle_density + transitivity",
    "directed": "~ density + reciprocity + transitivity",
    "two-mode": "~ density + closure",
}


def bind_terms(statistics: Any, network: Network) -> list[Term]:
    """The terms that a formula, a list or a dict describes, each with a name of its own."""
    if network.is_two_mode and min(network.graph.sizes) < 2:
        rows, columns = network.graph.sizes
        raise ValueError(
            f"A two-mode network needs at least 2 vertices in each mode; got {rows} × {columns}."
        )
    if statistics is None:
        statistics = DEFAULTS[network.graph.kind] if network.n_nodes > 2 else "density"
    named: dict[str, list[Term]] = {}
    spelled = set()
    for spelling, parts, is_from_formula in _bind_each(statistics, network):
        if is_from_formula and spelling in spelled:
            continue
        spelled |= {spelling} if is_from_formula else set()
        name, number = spelling, 1
        while name in named:
            number += 1
            name = f"{spelling}_{number}"
        named[name] = parts
    terms = [replace(term, name=name) for name, parts in named.items() for term in parts]
    if not terms:
        raise ValueError("statistics is empty. Give a formula such as '~ density + transitivity'.")
    for term in terms:
        if network.n_nodes < term.order:
            raise ValueError(
                f"{term.name} needs at least {term.order} vertices, "
                f"and the network has {network.n_nodes}."
            )
        check_affordable(network.graph, term.motifs)
    return terms


def _bind_each(statistics: Any, network: Network) -> Iterator[tuple[str, list[Term], bool]]:
    """Each term's name and parts, and whether it came from a formula.

    Two terms from formulas with one name are the same term. Two functions need not be.
    """
    if isinstance(statistics, Mapping):
        for name, item in statistics.items():
            first, *others = _bind_item(item, network)
            if others:
                raise ValueError(f"{name!r} names several terms, {item!r}. Give each its own name.")
            yield str(name), [replace(term, fingerprint=None) for term in first], False
        return
    is_single = isinstance(statistics, str) or not isinstance(statistics, Iterable)
    for item in [statistics] if is_single else statistics:
        for parts in _bind_item(item, network):
            yield parts[0].name, parts, isinstance(item, str)


def _bind_item(item: Any, network: Network) -> list[list[Term]]:
    if isinstance(item, str):
        formula = parse_formula(item)
        check_label(formula.label, network)
        return [bind_source(source, network) for source in formula.terms]
    if isinstance(item, Statistic | Kernel):
        return [[item.bind(network)]]
    if callable(item):
        return [[Statistic(item).bind(network)]]
    raise TypeError(
        f"A statistic is a term's text, a function, a Statistic or a Kernel; got {item!r:.80}."
    )
