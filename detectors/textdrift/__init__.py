"""Detect drift in text: fit a `Baseline` on reference texts, then feed traffic to a `Monitor`."""

from ._baseline.baseline import Baseline
from ._baseline.explanation import Explanation, WordContribution
from ._baseline.labelling import Labelled
from ._baseline.recipe import DETECTORS, Recipe
from ._baseline.scores import FLAG_LEVEL, DetectorScores, Scores
from ._batch.comparison import Comparison, compare
from ._batch.sampling import Samples, sample
from ._describe.segment_shares import SegmentShare
from ._drift.normal_swing import NormalSwing
from ._errors import BaselineError, InputError, ModelError, TextdriftError
from ._incidents.events import CurvePoint, IncidentEvent
from ._monitor import TESTS, Monitor, closing_events
from ._observations import Observations
from ._outputs import DriftEvent, IncidentLevel, Sample, SampleSet, Span, Summary, Topic
from ._papers.minibatch import MiniBatches
from ._parallel import in_processes
from ._part_monitor import Event, Output
from ._settings import MonitorSettings
from ._storage.baseline import BaselineInfo
from ._storage.whole_file import write_whole
from ._text.cleaning import CleaningReport
from ._text.masking import Masking, hide_people, mask
from ._text.probabilities import BAD_PROBABILITIES, entropy_of
from ._text.records import Records
from ._text.segments import split_key
from ._text.usable import REJECT_REASONS, reject_reason
from ._view import OpenEpisode, View

__all__ = [
    "BAD_PROBABILITIES",
    "DETECTORS",
    "FLAG_LEVEL",
    "REJECT_REASONS",
    "TESTS",
    "Baseline",
    "BaselineError",
    "BaselineInfo",
    "CleaningReport",
    "Comparison",
    "CurvePoint",
    "DetectorScores",
    "DriftEvent",
    "Event",
    "Explanation",
    "IncidentEvent",
    "IncidentLevel",
    "InputError",
    "Labelled",
    "Masking",
    "MiniBatches",
    "ModelError",
    "Monitor",
    "MonitorSettings",
    "NormalSwing",
    "Observations",
    "OpenEpisode",
    "Output",
    "Recipe",
    "Records",
    "Sample",
    "SampleSet",
    "Samples",
    "Scores",
    "SegmentShare",
    "Span",
    "Summary",
    "TextdriftError",
    "Topic",
    "View",
    "WordContribution",
    "closing_events",
    "compare",
    "entropy_of",
    "hide_people",
    "in_processes",
    "mask",
    "reject_reason",
    "sample",
    "split_key",
    "write_whole",
]
