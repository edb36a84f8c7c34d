"""Distance to the reference's prototypes."""

from dataclasses import dataclass

import numpy as np

from ..._arrays import Floats
from ..._storage.model import PrototypeNeighboursState
from ..encoders.encoded import Encoded
from .base import Features, Training
from .subjects import fit_leaning, leaning

_FOCUS_QUANTILES = 0.01, 0.99  # so that no text, however vague, is excused more than the reference's own are


def _focus(encoded: Encoded, discount: float) -> Floats:
    """`log |sum v| - discount log sum |v|` over a text's token rows v: high if they point the same way."""
    focus: Floats = np.log(encoded.length) - np.float32(discount) * np.log(encoded.token_lengths)
    return focus


@dataclass(frozen=True)
class Neighbours:
    """`-(log max_p k(x, p) + a log sum_p n_p k(x, p)) / s + b focus + leaning`, for the kernel k of sharpness s.

    The first term is the cosine distance to the nearest prototype. In the second, `n_p` is the share of the reference
    that prototype p stands for, so the sum is a kernel density estimate (Parzen 1962). The third tells apart two
    reasons to be far from everything: the words of a new subject agree with each other, and those of a rambling text
    on a known subject do not. The fourth is how far the text leans towards subjects that the reference avoids.
    """

    state: PrototypeNeighboursState

    def __call__(self, features: Features) -> Floats:
        state, closeness = self.state, features.closeness
        log_closeness = np.log(closeness.max(axis=0)) + state.density_weight * np.log(state.shares @ closeness)
        focus = _focus(features.encoded, state.focus_discount).clip(*state.focus_range)
        distance: Floats = state.focus_weight * focus - log_closeness / features.kernel.sharpness
        return distance + leaning(state.subjects, features.embedding) if state.subjects else distance

    @classmethod
    def fit(cls, training: Training) -> "Neighbours":
        features, tuning, subjects = training.features, training.tuning, training.subjects
        is_nearest = features.closeness == features.closeness.max(axis=0)
        low, high = np.quantile(_focus(features.encoded, tuning.focus_discount), _FOCUS_QUANTILES).tolist()
        return cls(
            PrototypeNeighboursState(
                shares=(np.count_nonzero(is_nearest, axis=1) / is_nearest.shape[1]).astype(np.float32),
                density_weight=tuning.density_weight,
                focus_weight=tuning.focus_weight,
                focus_discount=tuning.focus_discount,
                focus_range=(low, high),
                subjects=None if subjects is None else fit_leaning(subjects, features.embedding, tuning.subject_weight),
            )
        )
