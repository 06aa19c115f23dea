"""Does a function describe a network's structure, or certain of its vertices?"""

from collections.abc import Callable

import numpy as np

from netboot._util.arrays import Floats
from netboot.core.draw import Draw
from netboot.network.edits import with_edges
from netboot.network.graph import Graph

# Most functions are cleared by the first few relabellings. The others need a spread to 15%.
_MIN_TRIALS, _TRIALS = 4, 20
_SHARE_DROPPED = 0.1
# For one vertex's degree these are at least 3 and 0.9, and for an algorithm about 1 and 0.
_MIN_RATIO, _MIN_CORRELATION = 2.0, 0.6


def depends_on_labels(evaluate: Callable[[Draw], Floats], draw: Draw) -> bool:
    """Whether relabelling moves it far more than dropping some edges does, and in a lasting way.

    An algorithm that breaks ties by label moves anew under any small change, and so is not caught.
    `evaluate` gives NaN where the function fails.
    """
    rng, graph, value = np.random.default_rng(0), draw.graph, evaluate(draw)

    def relabelled(graph: Graph, trial: int) -> Floats:
        order, stream = np.arange(graph.n), np.random.default_rng(trial)
        for stratum in graph.by_mode if trial else ():
            order[stratum] = stream.permutation(stratum)
        return evaluate(Draw(graph.induced(order), order) if trial else Draw(graph))

    def thinned() -> Graph:
        return with_edges(graph, rng.random(graph.n_edges) > _SHARE_DROPPED)

    whole = [value, *(relabelled(graph, trial) for trial in range(1, _MIN_TRIALS + 1))]
    if np.allclose(whole, value, rtol=1e-4, atol=1e-9):
        return False
    whole += [relabelled(graph, trial) for trial in range(len(whole), _TRIALS)]
    if np.isnan(whole[1:]).all():
        return True
    by_edges = _centred([evaluate(Draw(thinned())) for _ in range(_TRIALS)])
    if np.nanmean((np.array(whole) - value) ** 2) <= _MIN_RATIO**2 * np.mean(by_edges**2):
        return False
    fewer = thinned()
    before, after = _centred(whole), _centred([relabelled(fewer, i) for i in range(_TRIALS)])
    return bool(before @ after > _MIN_CORRELATION * np.linalg.norm(before) * np.linalg.norm(after))


def _centred(trials: list[Floats]) -> Floats:
    values = np.ma.masked_invalid(trials)
    return (values - values.mean(axis=0)).filled(0.0).ravel()
