"""An encoder with its detectors, and the calibration that turns their raw scores into p-values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats
from .._errors import InputError
from .._storage.model import CalibrationState, ModelState, PromptConsistencyState, StaticEncoderState
from .._text.lexer import Tokens
from .detectors.base import Detector, Features
from .detectors.catalogue import open_detector
from .detectors.kernel import Kernel, Metric
from .encoders.encoded import Encoded
from .encoders.pretrained import CPU, require_device
from .encoders.static import StaticEncoder
from .encoders.teaching import Encoder
from .encoders.transformer import TransformerEncoder


@dataclass(frozen=True)
class Model:
    encoder: Encoder
    kernel: Kernel
    detectors: dict[str, Detector]

    @classmethod
    def of(cls, state: ModelState, device: str = CPU) -> "Model":
        stored = state.encoder
        encoder = (
            StaticEncoder(stored) if isinstance(stored, StaticEncoderState) else TransformerEncoder(stored, device)
        )
        detectors = {name: open_detector(detector, device) for name, detector in state.detectors.items()}
        metric = Metric(state.metric) if state.metric else None
        return cls(encoder, Kernel(state.prototypes, state.sharpness, metric), detectors)

    @property
    def state(self) -> ModelState:
        detectors = {name: detector.state for name, detector in self.detectors.items()}
        kernel = self.kernel
        metric = kernel.metric.state if kernel.metric else None
        return ModelState(self.encoder.state, kernel.prototypes, detectors, kernel.sharpness, metric)

    def score(self, texts: Sequence[str], tokens: Tokens, encoded: Encoded, own_entropy: Floats | None) -> Floats:
        """The raw scores, detectors by texts."""
        features = Features(texts, tokens, encoded, self.kernel, own_entropy)
        return np.array([detector(features) for detector in self.detectors.values()], np.float32)


def check_device(state: ModelState, device: str) -> None:
    """Refuse a device that a stored model has no use for, or that cannot be used."""
    has_prompts = any(isinstance(detector, PromptConsistencyState) for detector in state.detectors.values())
    if device != CPU and isinstance(state.encoder, StaticEncoderState) and not has_prompts:
        raise InputError(
            f"this baseline has nothing to run on the device {device!r}, since the static encoder and its detectors "
            "run on the CPU; leave the device out"
        )
    require_device(device)


@dataclass(frozen=True)
class Calibration:
    """Standardises each detector, fuses them by a weighted sum, and ranks scores among held-out ones.

    With `z_d = (raw_d - mean_d) / sd_d` over the held-out texts, the fused score is `sum_d w_d z_d`, scaled to a
    standard deviation of 1. Among n held-out scores, the p-value is `(1 + those at least as high) / (n + 1)`: a
    cross-conformal p-value (Vovk 2015).
    """

    state: CalibrationState

    @classmethod
    def fit(cls, raw: Floats, weights: Sequence[float]) -> "Calibration":
        centre, spread = raw.mean(axis=1, keepdims=True), np.maximum(raw.std(axis=1, keepdims=True), 1e-6)
        standard, given = (raw - centre) / spread, np.array(weights, np.float32)
        scaled = given / max(float(np.std(given @ standard)), 1e-6)
        scores = cls(CalibrationState(centre, spread, scaled, raw)).scores(raw)
        return cls(CalibrationState(centre, spread, scaled, np.sort(scores, axis=1)))

    def scores(self, raw: Floats) -> Floats:
        """The fusion, then each detector, in standard deviations above the reference's mean."""
        standard = (raw - self.state.centre) / self.state.spread
        fused = (standard * self.state.weights[:, None]).sum(axis=0)
        return np.vstack([fused, standard])

    def p_values(self, scores: Floats) -> NDArray[np.float64]:
        """Conformal p-values, never 0. A tie takes the larger value."""
        count = self.state.held_out.shape[1]
        below = [np.searchsorted(known, row) for known, row in zip(self.state.held_out, scores, strict=False)]
        p_values: NDArray[np.float64] = (count + 1 - np.array(below)) / (count + 1)
        return p_values
