"""A fault changes the words too, so it holds back the surges that it explains."""

from dataclasses import dataclass

import numpy as np

from .._observations import Observations
from .._storage.shape import Norms, ShapeState
from . import life
from .signals import BY_NAME, FLAGS, flags_of

_EXPLAINED, _EXPLAINED_RISE = 2 / 3, 0.3
"""A fault explains a surge if it has so much of its texts, or so much more of them than of all traffic."""


@dataclass(frozen=True)
class Explanation:
    """Tells whether a surge among some texts is put down to their shape."""

    flags: int
    norms: Norms
    least: float
    """The share of the texts that must have one of these flags."""

    def __call__(self, witnesses: Observations) -> bool:
        return bool(np.mean(flags_of(witnesses.shape, self.norms) & self.flags > 0) >= self.least)


def explanation_of(state: ShapeState) -> Explanation | None:
    flags = state.suspected
    for incident in state.incidents:
        flags |= BY_NAME[incident.signal].family[0] if incident.explains else 0
    if not (flags and state.usual):
        return None
    shares = [life.share(one) * one.of_traffic for one in state.incidents if one.explains]
    in_traffic = max(*shares, *state.usual.shares[flags >> np.arange(FLAGS) & 1 > 0].tolist(), 0)
    return Explanation(flags, state.usual.norms, min(round(in_traffic, 1) + _EXPLAINED_RISE, _EXPLAINED))
