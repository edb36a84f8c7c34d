"""How surely a count has risen."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Doubles = NDArray[np.float64]

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
"""2^64 over the golden ratio, the multiplier of Fibonacci hashing."""
FEWEST_HISTORY_ROWS = 1_000
"""Nothing is unusual for a stream that has had fewer rows: they may be one user's, or one minute's."""
FEWEST_OWN_TEXTS = 30
"""The same for one segment."""
PSEUDO_COUNT = 0.5
"""Added to a count in the history: Jeffreys' prior for a Poisson rate."""
CLUMP, _CLUMP_ROWS = 0.5, 400  # see benchmarks/tuning/incidents.py


def surge_score(count: ArrayLike, expected: ArrayLike, history: ArrayLike) -> Doubles:
    """The log-likelihood ratio of two Poisson rates against one, or 0 where the count has not risen.

    A window has `count` texts where `expected` > 0 are usual, as judged from a history that is `history` times as long.
    With k = count, h = expected * history and m = (k + h) / (1 + history), it is

        k ln(k / m) + h ln(h / (m * history)),

    half of the G statistic (Dunning 1993, "Accurate methods for the statistics of surprise and coincidence"). By
    chance, one test exceeds a score s with a probability of less than about exp(-s).
    """
    count, expected, history = np.asarray(count, float), np.asarray(expected, float), np.asarray(history, float)
    pooled = (count + expected * history) / (1 + history)
    score = count * np.log(np.maximum(count, expected) / pooled) + history * expected * np.log(expected / pooled)
    return np.where(count > expected, score, 0.0)


def at_least(count: ArrayLike) -> Doubles:
    """The Poisson mean that lies two standard deviations below a count. A count's square root has one of 1/2."""
    result: Doubles = np.square(np.maximum(np.sqrt(np.asarray(count, float)) - 1, 0))
    return result


def quantiles(values: NDArray[np.floating], shares: list[float]) -> list[float]:
    """As `np.quantile` gives them, in a tenth of its time for a few values."""
    places = np.multiply(shares, len(values) - 1)
    result: list[float] = np.interp(places, np.arange(len(values)), np.sort(values)).tolist()
    return result


def uniform_draws(rows: NDArray[np.integer]) -> Doubles:
    """A number from 0 to 1 for each row, which looks random and is the same on every run."""
    mixed = rows.astype(np.uint64) * GOLDEN
    draws: Doubles = ((mixed ^ (mixed >> np.uint64(32))) * GOLDEN >> np.uint64(11)) / 2**53
    return draws


def clump(rows: ArrayLike) -> Doubles:
    """What is added to the expected count of a window of so many rows, since texts on one subject come in clumps."""
    result: Doubles = CLUMP * np.minimum(1, _CLUMP_ROWS / np.asarray(rows))
    return result


def ridge_inverse(covariance: Doubles, ridge: float) -> Doubles:
    """(C + c I)^-1, where c is `ridge` times the mean variance, and 1 more so that equal directions can be inverted."""
    size = len(covariance)
    inverse: Doubles = np.linalg.inv(covariance + (ridge * np.trace(covariance) / size + 1) * np.eye(size))
    return inverse
