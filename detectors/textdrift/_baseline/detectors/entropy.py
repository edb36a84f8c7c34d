"""The uncertainty of a light classifier."""

from dataclasses import dataclass

import numpy as np

from ..._arrays import Floats, one_hot
from ..._storage.model import KernelEntropyState
from .base import Features, Training

_JITTER = 1e-3  # keeps the system solvable when prototypes coincide; well above the rounding of 32-bit sums
_LEAST_USUAL = 0.4  # a topic that the classifier cannot find must not be scaled up until it claims every text
_FLOOR = 0.3  # far from the reference, probabilities are noise about 0; from 0.1 to 1, AUROC is the same


@dataclass(frozen=True)
class Entropy:
    """The min-entropy of a classifier of the reference's topics: `-log(max_t p_t / usual_t^evenness + floor)`.

    It takes the place of the entropy of DriftWatch's five fine-tuned transformers (Jang et al., equations 4 and 5).
    The classifier is a kernel ridge regression of one-hot topics on some of the prototypes, which is the "subset of
    regressors" method (Rasmussen and Williams 2006, section 8.3.1). Its probabilities are not normalised: far from the
    reference all of them fall to 0, where a softmax would be confidently wrong. `usual_t` is the mean probability that
    topic t's own texts get, so the texts of a topic that is hard to tell apart are not all strange.
    """

    state: KernelEntropyState

    def __call__(self, features: Features) -> Floats:
        weights = self.state.weights
        best = (weights @ features.closeness[: weights.shape[1]]).max(axis=0, initial=0)
        entropy: Floats = -np.log(best + np.float32(self.state.floor))
        return entropy

    @classmethod
    def fit(cls, training: Training) -> "Entropy":
        """Solve `(K K' + ridge K_pp) W = K Y`, where K is prototypes by texts and K_pp is prototypes by prototypes."""
        kernel, tuning = training.features.kernel, training.tuning
        used = slice(tuning.regressors)  # the prototypes are in random order
        closeness = training.features.closeness[used]
        sizes = np.bincount(training.topics)
        by_topic = closeness @ one_hot(training.topics)
        system = (closeness @ closeness.T).astype(np.float64)
        system += tuning.ridge * kernel.at(kernel.prototypes[used])[used]
        system[np.diag_indices_from(system)] += _JITTER
        weights = np.linalg.solve(system, by_topic)
        usual = np.maximum((weights * by_topic).sum(axis=0) / sizes, _LEAST_USUAL)
        return cls(KernelEntropyState(np.ascontiguousarray((weights / usual**tuning.evenness).T, np.float32), _FLOOR))
