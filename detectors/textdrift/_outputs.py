"""What a monitor reports. Field names match the published records."""

from typing import Literal

from msgspec import Struct

EventType = Literal["textdrift.drift.started", "textdrift.drift.updated", "textdrift.drift.ended"]


class Span(Struct, frozen=True):
    """The first and last position, in one source, of the texts that an output is about."""

    source: int
    first: int
    last: int


class Sample(Struct, frozen=True):
    """One masked text that stands for `size` similar ones.

    `importance` is the share of traffic that it stands for and the reference does not explain.
    """

    rank: int
    source: int
    position: int
    text: str
    importance: float
    size: int


class SampleSet(Struct, frozen=True):
    """Representatives of recent traffic, best first. `episode` is None while nothing drifts."""

    seen: int
    episode: int | None
    samples: tuple[Sample, ...]


class DriftEvent(Struct, frozen=True):
    """The start, a change or the end of an episode of drift. Episodes count from 1."""

    type: EventType
    baseline: str
    episode: int
    tests: tuple[str, ...]
    seen: int
    onset: int
    drifted_share: float
    drifted_share_interval: tuple[float, float]
    words: tuple[str, ...]
    examples: tuple[Sample, ...]
    spans: tuple[Span, ...]


class Summary(Struct, frozen=True):
    """The verdict on the latest window.

    `levels` gives each stream test's statistic as a fraction of its alarm threshold.
    """

    seen: int
    drift_active: bool
    drifted_share: float
    flagged_share: float
    mmd: float
    levels: dict[str, float]


Output = DriftEvent | SampleSet | Summary
