"""What the incident tracker remembers. Rows are numbered from the start of the history, and durations are in ms."""

from typing import Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from .._observations import Observations
from .._outputs import Sample
from .drift import RateState

Kind = Literal["topic", "repeated", "shape"]
Severity = Literal["notice", "page"]


class Instant(Struct, frozen=True):
    """A point in the stream."""

    row: int = 0
    elapsed: int = 0
    """The time that had passed by then, without the jumps of a wrong clock. It never goes back."""


class ClockState(Struct):
    elapsed: int = 0
    time: int = 0
    """The stream's present, in ms since 1970; 0 if it has had no times."""
    moved_at: int = 0
    """The row at which the present last changed."""
    read_at: int = 0
    """The row at which the stream last had times."""
    step: int = 0
    """How far `time` last moved, in either direction."""


class RecentState(Struct):
    """The latest rows, oldest first."""

    end: int
    terms: NDArray[np.uint16]
    """The terms that count, row after row."""
    sizes: NDArray[np.uint16]
    """How many of `terms` each row has."""
    direction: NDArray[np.int8]
    p_value: NDArray[np.float32]
    voice: NDArray[np.uint32]
    """A hash of the conversation, or without one of the message."""
    owner: NDArray[np.int32]
    """The number of the incident that has claimed a row; its negative if the incident only counts the row; or 0."""
    time: NDArray[np.int64]
    elapsed: NDArray[np.int64]
    """One for each step."""
    directions_from: int = 0
    """Rows before this one were scored with another baseline, and have no direction."""


class VoicesState(Struct):
    said: NDArray[np.uint16]
    """A hash table of the pairs of a conversation and a term that were counted lately. Empty without keys."""
    unsaid: NDArray[np.float32]
    """How often each term went uncounted, since its conversation had said it before. Empty without keys."""
    keyed: tuple[float, float]
    """The share of the latest rows that had a key, and the highest such share of late."""
    keys: dict[int, float]
    """How many texts the commonest keys have had, of `texts`."""
    texts: float


class Bursts(Struct):
    """How often terms came in their busiest windows. A cell is a term and a window size."""

    cells: NDArray[np.int32]
    counts: NDArray[np.float32]


class PastState(Struct):
    """What is left of the rows that are no longer recent. Counts fade with age."""

    texts: float
    entries: float
    """How many terms those texts held in all."""
    counts: NDArray[np.float32]
    """How many of `texts` held each term."""
    directions: NDArray[np.int8]
    """A uniform sample."""
    sampled_from: float
    """How many texts that sample stands for."""
    busiest: Bursts
    rising: Bursts
    """The bursts of the present period."""
    waiting: Bursts
    """The bursts of earlier periods that are too young to count as usual."""
    due: NDArray[np.int64]
    """The row from which each of those does."""
    period_start: Instant


class SegmentsState(Struct):
    """A segment is known by a hash of its field and its value."""

    recent: NDArray[np.int64]
    """The segments of each recent row."""
    values: NDArray[np.int64]
    """Sorted."""
    counts: NDArray[np.float64]
    """How many texts each of `values` had before the recent rows."""
    fields: dict[int, float]
    """The same for each field."""
    sample: NDArray[np.int8]
    """Directions from before the recent rows, about as many of each segment."""
    sample_ids: NDArray[np.int64]
    draws: NDArray[np.float64]


class StreamState(Struct):
    clock: ClockState
    recent: RecentState
    voices: VoicesState
    past: PastState
    segments: SegmentsState


class SurgesState(Struct):
    tried: dict[int, float]
    """The score at which each term, or each segment, was last looked into."""
    strange: NDArray[np.int64]
    """The strangest of the recent rows."""
    picked_at: int = 0
    """The row up to which they have been picked."""


class Strength(Struct, frozen=True):
    """The most that a surge has reached since the row at which it became sure."""

    kind: Kind
    row: int
    highest: float


class Precedent(Struct, frozen=True):
    """A page that has faded."""

    terms: list[int]
    onset_time: int


class History(Struct):
    """A stream's own past. It holds hashes and vectors, and no text."""

    stream: StreamState
    surges: SurgesState
    rate: RateState
    strengths: dict[int, Strength] = {}
    """Those of the latest sure surges, by their numbers."""
    opened: int = 0
    """How many surges have been followed."""
    precedents: list[Precedent] = []


class Subject(Struct):
    """Which texts belong to an incident: those within `radius` of `centre`, and those within `reach` that hold a key.

    Both are cosines.
    """

    centre: NDArray[np.int8]
    radius: float
    keys: list[int]
    reach: float
    usual_share: float
    history_rows: float
    """How many rows `usual_share` was learnt from."""
    usual_in_ball: float = 0.0
    """The part of `usual_share` that is the ball's."""
    axis: list[int] = []
    """What `radius` is measured from, if it is not empty."""
    segment: int = 0
    """If it is not 0, only this segment's texts belong."""
    cohesion: float = 1.0
    """The median cosine of its texts with the centre of the others."""
    core: float = -1.0
    """If its texts lie close together, the cosine beyond which one may as well be about something else."""


class Report(Struct):
    """What was last published about an incident."""

    id: str
    name: str
    words: tuple[str, ...]
    examples: tuple[Sample, ...]
    texts: int
    terms: list[int]
    """Those that could have named it."""
    segments: list[tuple[str, str, float, float]] = []
    """The fields of each `SegmentShare`."""


class Incident(Struct):
    """A surge that is being followed. Nobody hears of it until it has a `report`."""

    number: int
    kind: Kind
    subject: Subject
    onset: Instant
    onset_time: int
    held_since: Instant
    """Since when it has held the share that pages, in `held_texts` texts."""
    last_active: Instant
    sure: bool = False
    """Whether chance has been ruled out."""
    first_score: float = 0.0
    """That of the surge by which it was found."""
    optimism: float = 0.0
    """By how much its first texts overstate its score, since its subject was drawn around them."""
    held_texts: int = 0
    texts: int = 0
    counts: list[int] = []
    """Its texts in each of the latest steps."""
    voices: int = 0
    """Its texts, but for those that only repeat a message or go on with a conversation."""
    fitted_voices: int = 0
    """How many it had when its subject was last fitted."""
    latest_voices: list[int] = []
    strange_voices: int = 0
    """How many of its voices the reference does not know."""
    run_on: int = 0
    """How many of its texts came straight after another of them."""
    last_row: int = -2
    witnesses: list[int] = []
    """The rows of some of its first and of its latest texts, in order."""
    is_newcomer: bool = False
    """Whether it is a new segment, whose texts differ from the others'."""
    passage: float = 0.0
    """If its texts share a passage, the part of their words that it makes up."""
    peak_share: float = 0.0
    strength: float = 0.0
    """As of its latest text, once it is sure."""
    severity: Severity = "notice"
    report: Report | None = None
    reviewed_texts: int = 0
    """How many texts it had when its words were last reviewed."""
    earlier_bursts: dict[int, list[float]] = {}
    """For a page, the bursts of its terms before it."""
    absorbed_at: int | None = None
    """The row at which it was found to be usual. It goes on claiming rows for a while, and nobody hears of it."""


class LatestState(Struct):
    """Rows with their texts: first the `witnesses`, and then every row up to `end`."""

    end: int
    """The last rows may not be in the history yet, since they wait for the next look."""
    rows: Observations | None = None
    witnesses: list[int] = []


class IncidentState(Struct):
    history: History
    first_row: int
    """The history's rows before this monitor's first."""
    latest: LatestState
    incidents: list[Incident] = []
    notices: list[int] = []
    """The elapsed time at which each of the latest notices started."""
    faint_notices: list[int] = []
    """The same for those with a very small share."""
