"""Detect drift in text: fit a `Baseline` on reference texts, then feed traffic to a `Monitor`."""

from ._errors import BaselineError, InputError, ModelError, TextdriftError
from ._observations import Observations
from ._outputs import DriftEvent, Output, Sample, SampleSet, Span, Summary
from ._texts import REJECT_REASONS, reject_reason

__all__ = [
    "REJECT_REASONS",
    "BaselineError",
    "DriftEvent",
    "InputError",
    "ModelError",
    "Observations",
    "Output",
    "Sample",
    "SampleSet",
    "Span",
    "Summary",
    "TextdriftError",
    "reject_reason",
]
