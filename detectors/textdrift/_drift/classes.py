"""A sharper look for the likeliest shift of the mix: one of the reference's broad classes grows or shrinks.

The MMD adds up the noise of all directions, and weighs each by its variance. But the direction in which a class moves
the mean features is known beforehand, and the most powerful linear test for it uses Fisher's discriminant (1936, "The
use of multiple measurements in taxonomic problems"):

    axis = (covariance + ridge)^-1 (mean of the class - mean of the reference)

It is scaled so that a text's variance along it is 1. For a class of news, this needs two thirds of the MMD's texts.
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, group_sums

FIXED_POINT = 256
"""Axes are whole numbers, so that their products with a block's sums are exact in any batch."""
_BROAD = 0.1
"""The least share of a class, and of the others together. One conversation could multiply a smaller one in a block."""
_RIDGE = 1.0
"""In mean variances. A tenth of it finds a class 3% sooner, but lets a given swing move the axis a tenth further."""
_MOST_PER_BLOCK = 3.5
"""In standard deviations. A class that grows from a third to a half gives about 2, and 20 like texts up to 4."""


def fit_axes(
    centred: Floats, classes: NDArray[np.intp], weight: NDArray[np.float64], covariance: NDArray[np.float64]
) -> NDArray[np.int64] | None:
    """A column for each broad class, from each message's features less their mean. None if there is no such class."""
    shares = np.bincount(classes, weight)
    broad = (shares >= _BROAD) & (shares <= 1 - _BROAD)
    if not broad.any():
        return None
    shifts = group_sums(classes, len(shares), centred * weight[:, None].astype(np.float32))[broad]
    ridge = _RIDGE * np.trace(covariance) / len(covariance) + 1e-9
    axes = np.linalg.solve(covariance + ridge * np.eye(len(covariance)), shifts.T)
    deviations = np.sqrt(np.maximum((axes * (covariance @ axes)).sum(axis=0), 1e-12))
    whole: NDArray[np.int64] = np.rint(axes / deviations * FIXED_POINT).astype(np.int64)
    return whole


def along(axes: NDArray[np.int64], sums: NDArray[np.int64], deviation: NDArray[np.float64]) -> NDArray[np.int64]:
    """Each block's sum along each axis, cut to what one burst cannot exceed. `deviation` is that of such a sum."""
    limit = (_MOST_PER_BLOCK * FIXED_POINT * deviation).astype(np.int64)[:, None]
    bounded: NDArray[np.int64] = np.clip(sums @ axes, -limit, limit)
    return bounded


def threshold(axes: int, chance: float) -> float:
    """The squared standard score that any of so many axes passes with this `chance` at most, on either side."""
    return NormalDist().inv_cdf(min(chance, 0.25) / (2 * axes)) ** 2
