"""The uncertainty of five light classifiers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, one_hot
from .._packing import stored
from .base import Batch, Training, kernel

_RIDGE = 0.2
_FLOOR = 0.3
_VOTES_WITH_LABELS = (0.66, 0.02, 0.02, 0.02, 0.28)
_VOTES_WITHOUT = (0.23, 0.23, 0.23, 0.23, 0.08)


def _regress(features: Floats, among_prototypes: Floats, targets: Floats) -> Floats:
    gram = (features.T @ features).astype(np.float64) + _RIDGE * among_prototypes + 1e-4 * np.eye(features.shape[1])
    return np.linalg.solve(gram, features.T @ targets).astype(np.float32)


@stored("entropy")
@dataclass(frozen=True)
class Entropy:
    """The weighted mean min-entropy, `-log max p`, of five kernel ridge classifiers.

    Four learn the groupings of the reference through the narrow kernel, and one learns the first again through the
    wide kernel. Their class probabilities are not normalised: far from the reference all of them fall to 0, where a
    softmax would be confidently wrong.
    """

    narrow: Floats
    """Prototypes by the classes of the four classifiers."""
    wide: Floats
    first_class: NDArray[np.intp]
    votes: Floats

    def __call__(self, batch: Batch) -> Floats:
        probabilities = np.hstack([batch.narrow @ self.narrow, batch.wide @ self.wide])
        best = np.maximum.reduceat(probabilities, self.first_class, axis=1)
        entropy: Floats = -np.log(np.maximum(best, 0) + np.float32(_FLOOR)) @ self.votes
        return entropy

    @classmethod
    def fit(cls, training: Training) -> "Entropy":
        batch, targets = training.batch, [one_hot(grouping) for grouping in training.groupings]
        among = kernel(batch.prototypes, batch.prototypes)
        return cls(
            narrow=_regress(batch.narrow, among**2, np.hstack(targets)),
            wide=_regress(batch.wide, among, targets[0]),
            first_class=np.cumsum([0] + [target.shape[1] for target in targets]),
            votes=np.array(_VOTES_WITH_LABELS if training.labelled else _VOTES_WITHOUT, np.float32),
        )
