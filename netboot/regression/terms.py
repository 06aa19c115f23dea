"""The terms of a regression, as functions of pairs of vertices."""

import inspect
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from netboot._util.arrays import Floats
from netboot._util.checks import check_magnitude, first_few, suggestion
from netboot.network.network import Network
from netboot.regression.design_matrix import Covariate, Entries, Pairs
from netboot.regression.dyad_matrices import aligned_matrix
from netboot.regression.formula import MAX_COLUMNS, Categorical, Factor, Product
from netboot.terms.vertex_data import as_groups, as_numbers, level_code

Columns = dict[str, Covariate]
"""Columns of the design, by name. A term's methods give only the suffix, such as "[Officer]"."""

_TERMS = ("nodematch", "absdiff", "nodecov", "nodefactor", "sender", "receiver", "edgecov")
_TERMS_OF_GROUPS = ("nodematch", "nodefactor", "sender", "receiver")


def bind_covariates(
    products: Sequence[Product], network: Network, dyads: Mapping[Hashable, Any]
) -> Columns:
    """Each coefficient's name and covariate. An interaction multiplies its factors' columns."""
    terms = _Terms(network, network.attributes, dyads)
    columns: Columns = {}
    factors = dict.fromkeys(factor for each in products for factor in each)
    bound = {factor: terms.bind(factor) for factor in factors}
    for each in products:
        if len(columns) + math.prod(len(bound[factor]) for factor in each) >= MAX_COLUMNS:
            raise ValueError(
                f"With {':'.join(map(str, each))}, the regression has more than its limit of "
                f"{MAX_COLUMNS} coefficients. Merge some groups."
            )
        for parts in product(*(bound[factor].items() for factor in each)):
            names, covariates = zip(*parts, strict=True)
            columns[":".join(names)] = partial(_multiply, covariates)
    return columns


def _multiply(covariates: Sequence[Covariate], pairs: Pairs) -> Floats:
    first, *others = (covariate(pairs) for covariate in covariates)
    return math.prod(others, start=first)


@dataclass(frozen=True)
class _Terms:
    network: Network
    attributes: pd.DataFrame
    dyads: Mapping[Hashable, Any]

    def bind(self, factor: Factor) -> Columns:
        if factor.name not in _TERMS:
            hint = suggestion(factor.name, _TERMS)
            if factor.name == "edges":
                hint = "The intercept plays its part, and is always there."
            if factor.name == "C":
                hint = "Put it inside a term, as in nodefactor(C(a)) or sender(C(a))."
            raise ValueError(f"A regression has no term {factor.name!r}. {hint}")
        terms, arguments = self, factor.arguments
        if arguments and isinstance(arguments[0], Categorical):
            arguments = arguments[0].attribute, *arguments[1:]
            terms = self._with_groups(factor, arguments[0])
        method = getattr(terms, factor.name)
        try:
            inspect.signature(method).bind(*arguments)
        except TypeError as error:
            raise TypeError(f"{factor}: {error}. Write it as in {factor.name}(age).") from None
        try:
            return {f"{factor}{key}": each for key, each in method(*arguments).items()}
        except (TypeError, ValueError) as error:
            raise type(error)(f"{factor}: {error}") from None

    def nodematch(self, a: Hashable, level: Hashable | None = None) -> Columns:
        codes, levels = as_groups(self.attributes, a, "absdiff")
        if level is None:
            return {"": _of_ends(np.equal, codes)}
        return {"": _of_ends(np.logical_and, codes == level_code(levels, a, level))}

    def absdiff(self, a: Hashable) -> Columns:
        numbers = as_numbers(self.attributes, a, "nodematch")
        return {"": _of_ends(lambda tails, heads: abs(tails - heads), numbers)}

    def nodecov(self, a: Hashable) -> Columns:
        return {"": _of_ends(np.add, as_numbers(self.attributes, a, "nodefactor"))}

    def nodefactor(self, a: Hashable) -> Columns:
        indicators = _indicators(self.attributes, a)
        return {key: _of_ends(np.add, each) for key, each in indicators.items()}

    def sender(self, a: Hashable) -> Columns:
        return self._of_one_end(a, 0)

    def receiver(self, a: Hashable) -> Columns:
        return self._of_one_end(a, 1)

    def edgecov(self, name: Hashable) -> Columns:
        if name not in self.dyads:
            raise ValueError(
                f"dyads has no {name!r}; it has {first_few(self.dyads) or 'nothing'}. Pass "
                f"dyads={{{name!r}: a network or a labelled matrix}}."
            )
        matrix = aligned_matrix(self.dyads[name], self.network)
        check_magnitude("entry", matrix.data)
        return {"": Entries(matrix)}

    def _with_groups(self, factor: Factor, a: Hashable) -> "_Terms":
        """A copy in which the attribute is categorical."""
        if factor.name not in _TERMS_OF_GROUPS:
            raise ValueError(
                f"{factor}: C() makes groups, and {factor.name} takes numbers. The terms that take "
                f"groups are {', '.join(_TERMS_OF_GROUPS)}."
            )
        types = {a: "category"} if a in self.attributes else {}
        return replace(self, attributes=self.attributes.astype(types))

    def _of_one_end(self, a: Hashable, end: int) -> Columns:
        graph = self.network.graph
        if graph.kind == "undirected":
            raise ValueError(
                "an undirected edge has no sender or receiver. Use nodecov or nodefactor."
            )
        vertices = graph.by_mode[-end]  # The other mode need not have the attribute.
        attributes = self.attributes.take(vertices)
        is_number = a in attributes and pd.api.types.is_numeric_dtype(attributes[a])
        own = {"": as_numbers(attributes, a)} if is_number else _indicators(attributes, a)

        def covariate(values: Floats) -> Covariate:
            of_all = np.zeros(graph.n)
            of_all[vertices] = values
            return _of_ends(lambda *ends: ends[end], of_all)

        return {key: covariate(values) for key, values in own.items()}


def _of_ends(combine: Callable[..., Any], values: Any) -> Covariate:
    return lambda pairs: combine(values.take(pairs.tails), values.take(pairs.heads))


def _indicators(attributes: pd.DataFrame, a: Hashable) -> dict[str, Floats]:
    """One for each level but the first, which is the reference."""
    codes, levels = as_groups(attributes, a, "nodecov")
    if not 2 <= len(levels) <= MAX_COLUMNS:
        raise ValueError(f"it needs 2 to {MAX_COLUMNS} groups, and {a!r} has {len(levels):,}.")
    return {f"[{levels[code]}]": 1.0 * (codes == code) for code in range(1, len(levels))}
