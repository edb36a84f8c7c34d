"""The highest share of each signal that is still usual, and the CUSUM that looks for more."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._incidents.statistics import Doubles
from .._storage.shape import Usual
from .signals import BITS, FALLS, SLIGHT

# These were chosen on the tuning streams of benchmarks/shape.py.
DEVIATIONS = 2.5
_LEAST_SWING = 1.2  # a factor on the odds
SMALLEST_CHANGE = 0.02  # the share that pages by default
MOST_SHARE = 0.97  # above it, there is no room to rise
_FALLS_FROM = 0.1
_GRID = 2.0**20  # sums of its multiples' inverses are exact, in whatever order they are added


class Limits(NamedTuple):
    """For each signal: its usual share, the highest share that is still usual, and the steps of its CUSUM."""

    shares: Doubles
    highest: Doubles
    gain: Doubles
    cost: Doubles
    """k of n texts add k * gain - n * cost, the log-likelihood ratio of a raised share against `highest`."""


def on_grid(values: Doubles) -> Doubles:
    rounded: Doubles = np.rint(values * _GRID) / _GRID
    return rounded


def signal_counts(counts: NDArray[Any], totals: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """From columns for the flags to columns for the signals."""
    counts, totals = counts[:, BITS], totals[:, BITS]
    return np.where(FALLS, totals - counts, counts), totals


def raised_odds(shares: Doubles, factor: float) -> Doubles:
    return factor * shares / (1 + (factor - 1) * shares)


def swing_of(usual: Usual) -> Doubles:
    """How far each flag's share goes beyond its mean in a usual period, apart from chance."""
    swing: Doubles = DEVIATIONS * np.sqrt(np.maximum(usual.variances, 0))
    return swing


def reach_of(usual: Usual) -> Doubles:
    """The swing, and one standard error of the share itself, which is never 0."""
    reach: Doubles = swing_of(usual) + np.sqrt(usual.shares * (1 - usual.shares) / usual.rows) + 1 / usual.rows
    return reach


def pooled_limits(usual: Usual) -> Limits:
    shares = np.where(FALLS, 1 - usual.shares[BITS], usual.shares[BITS])
    return limits_of(shares, np.maximum(shares + reach_of(usual)[BITS], raised_odds(shares, _LEAST_SWING)))


def limits_of(shares: Doubles, highest: Doubles) -> Limits:
    highest = np.minimum(highest, MOST_SHARE)
    most = np.minimum(3 * SMALLEST_CHANGE, (1 - highest) / 2)
    raised = highest + np.clip(raised_odds(highest, 2) - highest, SMALLEST_CHANGE / 2, most)
    cost = np.log((1 - highest) / (1 - raised))
    is_watched = (highest < MOST_SHARE) & ~SLIGHT & ~(FALLS & (1 - shares < _FALLS_FROM))
    return Limits(shares, highest, on_grid(np.log(raised / highest) + cost) * is_watched, on_grid(cost))
