"""Per-text results."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

FLAG_LEVEL = 0.01
"""A text whose p-value is at most this is flagged as drifted."""


@dataclass(frozen=True)
class DetectorScores:
    """One value per text.

    >>> entropy = baseline.score(normal).detectors["entropy"]
    >>> bool(entropy.drifted.mean() < 0.05)
    True
    """

    score: NDArray[np.float64]
    """Standard deviations above the reference's mean. Higher is stranger, without a cap."""
    p_value: NDArray[np.float64]
    """The share of held-out reference texts that are at least as strange."""
    beyond_limit: NDArray[np.bool_] | None = field(default=None, kw_only=True)
    """Takes the place of the p-value in `drifted`, if the baseline has three-sigma thresholds."""

    def __len__(self) -> int:
        return len(self.score)

    @property
    def drifted(self) -> NDArray[np.bool_]:
        return self.p_value <= FLAG_LEVEL if self.beyond_limit is None else self.beyond_limit


@dataclass(frozen=True)
class Scores(DetectorScores):
    """The fused result, and each detector's own.

    >>> scores = baseline.score(novel)
    >>> bool(scores.drifted.mean() > 0.2), list(scores.detectors)[:2]
    (True, ['syntactic', 'vae'])
    """

    detectors: dict[str, DetectorScores]
    cut: NDArray[np.bool_]
    """Whether only the start of the text was read."""


def interleaved(parts: Sequence[Scores], order: NDArray[np.intp] | slice = slice(None)) -> Scores:
    """Join the scores of several parts or batches, and put them in `order`. Only detectors that all have are kept."""

    def column(name: str, among: Sequence[DetectorScores]) -> Any:
        values = [getattr(one, name) for one in among]
        return None if values[0] is None else np.concatenate(values)[order]

    def joined(among: Sequence[DetectorScores]) -> dict[str, Any]:
        return {name: column(name, among) for name in ("score", "p_value", "beyond_limit")}

    shared = [name for name in parts[0].detectors if all(name in part.detectors for part in parts)]
    detectors = {name: DetectorScores(**joined([part.detectors[name] for part in parts])) for name in shared}
    return Scores(**joined(parts), detectors=detectors, cut=column("cut", parts))
