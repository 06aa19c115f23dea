"""Arithmetic on terms, as written inside I(...)."""

import ast
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from netboot.core.draw import Draw, Size
from netboot.core.support import REAL, Support
from netboot.core.term import NullTest, Term
from netboot.terms.expression_nodes import Node
from netboot.terms.smooth import CountTerm, split_counts

OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {"log": np.log, "exp": np.exp, "sqrt": np.sqrt}
# A link measures from the lower bound. Further below zero than this, that would lose the digits.
_LOWEST_LINKED = -1e9


@dataclass(frozen=True, eq=False, kw_only=True)
class _Expression(Term):
    """A function of the values of other terms."""

    operands: Sequence[Term]
    combine: Callable[[Sequence[Any]], Any]

    def observe(self, draw: Draw, keeps_vertices: bool = True) -> tuple[Self, Any]:
        is_share = self.across_sizes is not None and self._sizes_cancel(draw.size)
        return replace(self, across_sizes=None) if is_share else self, self.evaluate(draw)

    def notes(self, draw: Draw) -> list[str]:
        return [note for operand in self.operands for note in operand.notes(draw)]

    def _sizes_cancel(self, size: Size) -> bool:
        """Whether it stays the same where every count grows with its number of possible copies."""
        if split_counts([operand for operand in self.operands if operand.across_sizes])[1]:
            return False  # How distances or eigenvalues grow depends on the network.
        strata = tuple(n * factor for n, factor in zip(size.mode_sizes, (2, 3), strict=False))
        pairs = math.prod(strata) / math.prod(size.mode_sizes)
        if len(strata) == 1:
            pairs = math.comb(strata[0], 2) / math.comb(size.n, 2)
        larger = Size(sum(strata), round(size.n_pairs * pairs), strata)
        small, large = (self.combine(self._typical_values(each)) for each in (size, larger))
        return math.isfinite(small) and math.isclose(small, large, rel_tol=1e-9)

    def _typical_values(self, size: Size) -> list[Any]:
        """The operands at arbitrary densities. The observed ones could be 0, and hide a factor."""
        densities, values = np.random.default_rng(0), []
        for operand in self.operands:
            if operand.across_sizes and isinstance(operand, CountTerm):
                totals = [c.possible(size) * densities.uniform(0.1, 0.2) for c in operand.counts]
                values.append(operand.function(size, *np.array(totals)))
            else:
                values.append(np.float64(densities.uniform(0.1, 0.2)))
        return values


@dataclass(frozen=True, eq=False, kw_only=True)
class _OfCounts(_Expression, CountTerm):
    """Arithmetic on functions of counts, which is one itself."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Combination(_Expression):
    """Arithmetic on terms that are not all counts."""

    root: Node | None = None

    def with_embedder(self, embed: Any) -> Self:
        operands = [operand.with_embedder(embed) for operand in self.operands]
        null_test = _inherited_test(self.root, operands) if self.root else None
        return replace(self, operands=operands, null_test=null_test)

    def evaluate(self, draw: Draw) -> float:
        return self.combine([operand.evaluate(draw) for operand in self.operands])


def arithmetic(expression: ast.expr, bind: Callable[[ast.expr], Term]) -> Term:
    """The term that an expression spells. `bind` reads the terms inside it."""
    operands: list[Term] = []
    root = _read(expression, bind, operands)
    if not operands:
        raise ValueError("I(...) must contain a term, as in I(triangles / edges).")
    if any(operand.keys for operand in operands):
        raise ValueError("I(...) takes terms with one value; use a function for per-vertex ones.")
    term = replace(
        combine(operands, root.compute),
        support=_support(root, operands),
        tests_zero=_tests_zero(root, operands),
        null_test=_inherited_test(root, operands),
    )
    return replace(term, root=root) if isinstance(term, Combination) else term


def combine(operands: Sequence[Term], compute: Callable[[Sequence[Any]], Any]) -> Term:
    """A function of terms. If they are all functions of counts, so is it."""
    size_free = " and ".join(dict.fromkeys(filter(None, (e.across_sizes for e in operands))))
    members: dict[str, Any] = {
        "operands": operands,
        "combine": compute,
        "order": max(operand.order for operand in operands),
        "releases_gil": all(operand.releases_gil for operand in operands),
        "needs_positions": any(operand.needs_positions for operand in operands),
        "needs_origin": any(operand.needs_origin for operand in operands),
        "uses_weights": any(operand.uses_weights for operand in operands),
        "across_sizes": f"an expression in {size_free}" if size_free else None,
        "conventions": tuple(dict.fromkeys(c for each in operands for c in each.conventions)),
        "no_interval": next(filter(None, (operand.no_interval for operand in operands)), None),
    }
    smooth, others = split_counts(operands)
    if others:
        return Combination(**members)
    counts = tuple(dict.fromkeys(count for operand in smooth for count in operand.counts))
    places = [[counts.index(count) for count in operand.counts] for operand in smooth]

    def function(size: Size, *totals: Any) -> Any:
        return compute(
            [
                operand.function(size, *(totals[place] for place in own))
                for operand, own in zip(smooth, places, strict=True)
            ]
        )

    rare = {count: jump for each in smooth for count, jump in each.poisson_counts.items()}
    return _OfCounts(counts=counts, function=function, poisson_counts=rare, **members)


def _support(root: Node, operands: Sequence[Term]) -> Support:
    if not root.lower < root.upper:
        return REAL
    # A difference of terms is seldom anywhere near its bounds, so they say nothing of its skew.
    is_near_bounds = root.lower >= (_LOWEST_LINKED if len(operands) == 1 else 0)
    has_link = is_near_bounds and all(operand.support.has_link for operand in operands)
    return Support(float(root.lower), float(root.upper), has_link)


def _tests_zero(root: Node, operands: Sequence[Term]) -> bool:
    """A multiple of a term has that term's test, and a contrast the one that inverts its interval.

    A term has a test of its own because no association does not make it zero on average. A contrast
    would inherit that bias, and so has no test.
    """
    if root.multiple_of:
        return True
    is_regular = not any(
        each.null_test or each.needs_positions or each.no_interval for each in operands
    )
    return root.is_contrast and root.lower < 0 < root.upper and is_regular


def _inherited_test(root: Node, operands: Sequence[Term]) -> Callable[[Draw], NullTest] | None:
    place, sign = root.multiple_of or (0, 0)
    if not sign or (own_test := operands[place].null_test) is None:
        return None

    def test(draw: Draw) -> NullTest:
        null, values = own_test(draw), [operand.evaluate(draw) for operand in operands]
        values[place] = null.mean
        return replace(null, mean=float(root.compute(values)), score=sign * null.score)

    return test


def _read(node: ast.expr, bind: Callable[[ast.expr], Term], operands: list[Term]) -> Node:
    match node:
        case ast.Constant(value=int() | float() as number):
            return Node.constant(number)
        case ast.BinOp(left, op, right) if type(op) in OPERATORS:
            function, arguments = OPERATORS[type(op)], [left, right]
        case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
            function, arguments = OPERATORS[type(op)], [operand]
        case ast.Call(ast.Name("I"), [argument], []):
            return _read(argument, bind, operands)
        case ast.Call(ast.Name(name), [argument], []) if name in FUNCTIONS:
            function, arguments = FUNCTIONS[name], [argument]
        case ast.Name() | ast.Call(ast.Name()):
            operands.append(bind(node))
            return Node.operand(operands[-1], len(operands) - 1)
        case _:
            raise ValueError(
                f"Cannot read {ast.unparse(node)!r}. I(...) takes terms, numbers, "
                "+, -, *, /, **, log, exp and sqrt."
            )
    return Node.apply(function, [_read(argument, bind, operands) for argument in arguments])
