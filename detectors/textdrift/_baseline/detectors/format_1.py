"""The forms of `entropy` and `neighbours` that baselines of format 1 hold. They are only scored, never fitted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ..._arrays import Floats
from ..._storage.model import EntropyState, NeighboursState
from .base import Features


@dataclass(frozen=True)
class VotingEntropy:
    """`-sum_m vote_m log(max_c p_mc + floor)` over five kernel classifiers. The first four read the kernel's square."""

    state: EntropyState

    def __call__(self, features: Features) -> Floats:
        state, closeness = self.state, features.closeness
        by_narrow = np.split(state.narrow.T @ np.square(closeness), state.first_class[1:-1])
        by_wide = state.wide.T @ (closeness if state.wide_power == 1 else closeness**state.wide_power)
        best = np.array([probabilities.max(axis=0, initial=0) for probabilities in (*by_narrow, by_wide)])
        entropy: Floats = state.votes @ -np.log(best + np.float32(state.floor))
        return entropy


@dataclass(frozen=True)
class TopicNeighbours:
    """`-log(max_t sum_p n_pt k(x, p)³) / 3s`, where prototype p stands for `n_pt` of topic t's texts."""

    state: NeighboursState

    @cached_property
    def _sizes(self) -> sparse.csr_array:
        """Topics by prototypes. Most prototypes stand for one topic."""
        return sparse.csr_array(self.state.sizes.T)

    def __call__(self, features: Features) -> Floats:
        densities = self._sizes @ (np.square(features.closeness) * features.closeness)
        distance: Floats = -np.log(densities.max(axis=0)) / np.float32(3 * features.kernel.sharpness)
        return distance
