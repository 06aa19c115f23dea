"""Direction for the edges of a model that has none."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from netboot._util.arrays import Flags, Ints
from netboot.core.draw import Draw
from netboot.network.graph import Graph
from netboot.samplers.directed import dyads_of, from_dyads
from netboot.samplers.donors import Donors, latent_features, pilot_draws
from netboot.samplers.edge_levels import EdgeLevels
from netboot.samplers.sampler import Sampler, subkey


@dataclass(frozen=True, eq=False)
class _Trait:
    """Something that an ordered pair has or lacks, which drawn pairs take from observed ones."""

    levels: EdgeLevels
    donors: Donors
    values: Flags

    def draw(self, key: np.uint64, pairs: Ints, origin: Ints | None) -> Flags:
        return self.values[self.donors.pick(key, self.levels.at(pairs[0], pairs[1], origin))]


@dataclass(frozen=True, eq=False)
class OrientedSampler:
    """Decides for each drawn edge whether it is mutual, and if not, which way it points."""

    sampler: Sampler
    observed: Graph

    def draw(self, key: np.uint64) -> Draw:
        draw, (mutual, forward) = self.sampler.draw(key), self._traits
        pairs = np.array(draw.graph.edges)
        is_mutual = mutual.draw(subkey(key, "mutual"), pairs, draw.origin)
        one_way = pairs.compress(~is_mutual, axis=1)
        is_forward = forward.draw(subkey(key, "forward"), one_way, draw.origin)
        one_way = np.where(is_forward, one_way, one_way[::-1])
        graph = from_dyads(draw.graph.n, one_way, pairs.compress(is_mutual, axis=1))
        return Draw(graph, draw.origin)

    @cached_property
    def _traits(self) -> tuple[_Trait, _Trait]:
        arcs, (single, forth, _) = np.array(self.observed.edges), dyads_of(self.observed)
        one_way, features = arcs[:, single], latent_features(self.observed)
        joined = np.hstack([one_way, arcs[:, forth]])
        is_mutual = np.arange(joined.shape[1]) >= one_way.shape[1]
        pilots = [(np.array(each.graph.edges), each.origin) for each in pilot_draws(self.sampler)]

        def trait(pairs: Ints, forwards: Flags, backwards: Flags) -> _Trait:
            values, (tails, heads) = np.r_[forwards, backwards], np.hstack([pairs, pairs[::-1]])
            levels = EdgeLevels.fit(tails, heads, values * 1.0, features)
            drawn = [levels.at(own.ravel(), own[::-1].ravel(), at) for own, at in pilots]
            return _Trait(levels, Donors.match(levels.observed, np.concatenate(drawn)), values)

        mutual, rng = trait(joined, is_mutual, is_mutual), np.random.default_rng(0)
        if is_mutual.all():
            return mutual, mutual
        pilots = [
            (own[:, ~mutual.draw(rng.bit_generator.random_raw(1)[0], own, at)], at)
            for own, at in pilots
        ]
        is_forward = np.ones(one_way.shape[1], bool)
        return mutual, trait(one_way, is_forward, ~is_forward)
