"""How close a text is to each of the reference's prototypes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..._arrays import Floats, cluster, group_sums, principal_axes
from ..._storage.model import MetricState
from ..tuning import Tuning

_ROUNDS = 4  # with a dozen texts for each prototype, k-means then has little left to move
_METRIC_RIDGE = 0.1  # of the mean variance: it only keeps a small reference's covariance invertible


@dataclass(frozen=True)
class Metric:
    """Stretches the directions in which the reference's groups differ, and keeps the leading ones of the result.

    With T the total scatter and B that between groups, the map is `I + stretch T⁻¹ B`. Its eigenvectors are Fisher's
    discriminants (1936). A text is then scaled to length 1, of which what was not kept takes a part.
    """

    state: MetricState

    def __call__(self, embedding: Floats) -> Floats:
        mapped, left_out = embedding @ self.state.axes, embedding[:, self.state.axes.shape[1] :]
        squared_length = np.vecdot(mapped, mapped) + self.state.left_out_weight * np.vecdot(left_out, left_out)
        mapped /= np.sqrt(squared_length + np.float32(1e-12))[:, None]
        return mapped

    @classmethod
    def fit(cls, embedding: Floats, groups: NDArray[np.intp], tuning: Tuning) -> "Metric":
        (count, width), mean, sizes = embedding.shape, embedding.mean(axis=0), np.bincount(groups)
        moments, identity = embedding.T @ embedding, np.eye(width)
        total = moments - count * np.outer(mean, mean)
        offsets = group_sums(groups, len(sizes), embedding) - np.outer(sizes, mean)
        between = offsets.T @ (offsets / sizes[:, None])
        ridge = _METRIC_RIDGE * count / width * identity
        stretched = identity + tuning.stretch * np.linalg.solve(total + ridge, between)
        leading = principal_axes(stretched.T @ moments @ stretched, tuning.dimensions)[1]
        return cls(MetricState((stretched @ leading).astype(np.float32), tuning.left_out_weight))


@dataclass(frozen=True)
class Kernel:
    """`k(x, p) = exp(s (x . p - 1))`: 1 at a prototype, and falling to 0 away from it.

    Between unit rows that is the Gaussian kernel `exp(-s |x - p|² / 2)`. The length that a text lacks in the
    prototypes' dimensions counts as distance from them all.
    """

    prototypes: Floats
    sharpness: float
    metric: Metric | None
    """None in format 1, whose prototypes lie in the embedding's first dimensions."""

    def __call__(self, embedding: Floats) -> Floats:
        """Prototypes by texts. That way round, a maximum over classes runs along whole rows, which is quicker."""
        return self.at(self.metric(embedding) if self.metric else embedding[:, : self.prototypes.shape[1]])

    def at(self, points: Floats) -> Floats:
        """The same for points in the prototypes' own space."""
        values: Floats = self.prototypes @ (points * np.float32(self.sharpness)).T
        values -= self.sharpness
        return np.exp(values, out=values)

    @classmethod
    def fit(cls, embedding: Floats, groups: NDArray[np.intp], tuning: Tuning, rng: np.random.Generator) -> "Kernel":
        """The prototypes are centres of spherical k-means."""
        metric = Metric.fit(embedding, groups, tuning)
        return cls(cluster(metric(embedding), tuning.prototypes, rng, _ROUNDS)[0], tuning.sharpness, metric)
