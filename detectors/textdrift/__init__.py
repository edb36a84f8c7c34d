"""Detect drift in text: fit a `Baseline` on reference texts, then feed traffic to a `Monitor`."""

from ._baseline import Baseline
from ._batch.comparison import Comparison, compare
from ._batch.minibatch import MiniBatches
from ._batch.sampling import sample
from ._errors import BaselineError, InputError, ModelError, TextdriftError
from ._explanation import Explanation, WordContribution
from ._info import BaselineInfo
from ._labelling import Labelled
from ._masking import Masking, mask
from ._monitor import TESTS, Monitor
from ._observations import Observations
from ._outputs import DriftEvent, Output, Sample, SampleSet, Span, Summary, Topic
from ._probabilities import BAD_PROBABILITIES, entropy_of
from ._recipe import DETECTORS, Recipe
from ._scores import FLAG_LEVEL, DetectorScores, Scores
from ._stream.settings import MonitorSettings
from ._texts import REJECT_REASONS, reject_reason

__all__ = [
    "BAD_PROBABILITIES",
    "DETECTORS",
    "FLAG_LEVEL",
    "REJECT_REASONS",
    "TESTS",
    "Baseline",
    "BaselineError",
    "BaselineInfo",
    "Comparison",
    "DetectorScores",
    "DriftEvent",
    "Explanation",
    "InputError",
    "Labelled",
    "Masking",
    "MiniBatches",
    "ModelError",
    "Monitor",
    "MonitorSettings",
    "Observations",
    "Output",
    "Recipe",
    "Sample",
    "SampleSet",
    "Scores",
    "Span",
    "Summary",
    "TextdriftError",
    "Topic",
    "WordContribution",
    "compare",
    "entropy_of",
    "mask",
    "reject_reason",
    "sample",
]
