"""The uncertainty of five light classifiers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, one_hot
from .._packing import stored
from .base import Batch, Training, kernel

_RIDGE = 0.2
_FLOOR = 0.3


@stored("entropy")
@dataclass(frozen=True)
class Entropy:
    """The weighted mean min-entropy, `-log max p`, of five kernel ridge classifiers.

    Each learns one grouping of the reference. Their class probabilities are not normalised: far from the
    reference all of them fall to 0, where a softmax would be confidently wrong.
    """

    coefficients: Floats
    """Prototypes by the classes of all five classifiers."""
    first_class: NDArray[np.intp]
    votes: Floats

    def __call__(self, batch: Batch) -> Floats:
        best = np.maximum.reduceat(batch.closeness @ self.coefficients, self.first_class, axis=1)
        entropy: Floats = -np.log(np.maximum(best, 0) + np.float32(_FLOOR)) @ self.votes
        return entropy

    @classmethod
    def fit(cls, training: Training) -> "Entropy":
        closeness, prototypes = training.batch.closeness, training.batch.prototypes
        targets = [one_hot(grouping) for grouping in training.groupings]
        gram = (closeness.T @ closeness).astype(np.float64) + _RIDGE * kernel(prototypes, prototypes)
        gram += 1e-4 * np.eye(len(gram))
        coefficients = np.linalg.solve(gram, closeness.T @ np.hstack(targets)).astype(np.float32)
        votes = np.ones(len(targets), np.float32)
        votes[0] = 12 if training.labelled else 1
        return cls(coefficients, np.cumsum([0] + [target.shape[1] for target in targets[:-1]]), votes / votes.sum())
