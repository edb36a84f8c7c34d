"""Detect drift in text: fit a `Baseline` on reference texts, then feed traffic to a `Monitor`."""

from ._baseline import Baseline
from ._errors import BaselineError, InputError, ModelError, TextdriftError
from ._info import BaselineInfo
from ._masking import mask
from ._monitor import TESTS, Monitor
from ._observations import Observations
from ._outputs import DriftEvent, Output, Sample, SampleSet, Span, Summary
from ._scores import FLAG_LEVEL, DetectorScores, Scores
from ._stream.settings import MonitorSettings
from ._texts import REJECT_REASONS, reject_reason

__all__ = [
    "FLAG_LEVEL",
    "REJECT_REASONS",
    "TESTS",
    "Baseline",
    "BaselineError",
    "BaselineInfo",
    "DetectorScores",
    "DriftEvent",
    "InputError",
    "ModelError",
    "Monitor",
    "MonitorSettings",
    "Observations",
    "Output",
    "Sample",
    "SampleSet",
    "Scores",
    "Span",
    "Summary",
    "TextdriftError",
    "mask",
    "reject_reason",
]
