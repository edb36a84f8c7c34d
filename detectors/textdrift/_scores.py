"""Per-text results."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FLAG_LEVEL = 0.01
"""A text whose p-value is at most this is flagged as drifted."""


@dataclass(frozen=True)
class DetectorScores:
    """One value per text."""

    score: NDArray[np.float64]
    """Standard deviations above the reference's mean. Higher is stranger, without a cap."""
    p_value: NDArray[np.float64]
    """The share of held-out reference texts that are at least as strange."""

    def __len__(self) -> int:
        return len(self.score)

    @property
    def drifted(self) -> NDArray[np.bool_]:
        return self.p_value <= FLAG_LEVEL


@dataclass(frozen=True)
class Scores(DetectorScores):
    """The fused result, and each detector's own."""

    detectors: dict[str, DetectorScores]
    cut: NDArray[np.bool_]
    """Whether only the start of the text was read."""
