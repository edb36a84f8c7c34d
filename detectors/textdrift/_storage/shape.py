"""What the shape tracker remembers. Its rows include those of empty texts."""

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from .._describe.segment_shares import SegmentShare
from .._observations import Observations
from .._outputs import Sample
from .incidents import ClockState, Instant, Severity


class Norms(Struct, frozen=True):
    """Which lengths and languages are unusual in a stream. By default none is."""

    short: int = 0
    """A text is far shorter than usual below this many characters."""
    long: int = 2**16
    language: int = 0
    """The commonest."""
    languages: tuple[int, ...] = ()
    """All that are not rare."""
    cut: int = 0
    """The length at which texts are being cut off; 0 if there is none."""
    median: int = 2**16
    upper_quartile: int = 2**16
    """Of the lengths. Only a new segment is judged by these two."""
    usual_cuts: tuple[int, ...] = ()
    """The lengths at which texts have always been cut off."""


class SegmentShapes(Struct, frozen=True):
    """A row for each of the largest segments, and for the rest of each field, in the order of their ids."""

    ids: NDArray[np.int64]
    counts: NDArray[np.float32]
    """For each flag, the earlier texts that had it."""
    totals: NDArray[np.float32]
    """And those that could have."""
    sums: NDArray[np.float32]
    """The CUSUM of each signal."""


class Usual(Struct, frozen=True):
    """The shape of a stream's past. Each array has an item for each flag."""

    norms: Norms
    rows: float
    """How many rows it was learnt from, up to the length of its memory."""
    shares: NDArray[np.float64]
    variances: NDArray[np.float64]
    """Of the shares from one period to the next, beyond what chance gives."""
    cut_shares: dict[int, float]
    """For each length at which many texts end unfinished, the share of the texts that do."""
    segments: SegmentShapes | None = None


class RecentShapes(Struct, frozen=True):
    """The latest rows, oldest first."""

    shape: NDArray[np.uint32]
    message: NDArray[np.uint32]
    conversation: NDArray[np.uint32]
    time: NDArray[np.int64]
    segment: NDArray[np.object_]
    sketch: NDArray[np.uint8]
    """The signs of a text's vector, as bits."""


class Scope(Struct, frozen=True):
    """The texts among which a share is taken: those of some segments, or all."""

    segments: tuple[int, ...] = ()
    is_new: bool = False
    """Whether it is one segment without a past."""


class Suspect(Struct, frozen=True):
    signal: str
    scope: Scope


class ShapeIncident(Struct):
    id: str
    signal: str
    scope: Scope
    usual_share: float
    limit: float
    """The highest share that would still be usual."""
    onset: Instant
    onset_seen: int
    onset_time: int
    held_since: Instant
    last_active: Instant
    texts: int
    counts: list[tuple[int, int]]
    """Its texts, and all texts of its scope, in each of the latest steps."""
    quiet_texts: int
    """So many texts of its scope held 20 of its own at first. It has not faded before as many are usual."""
    of_traffic: float = 1.0
    """Its scope's share of the traffic."""
    detail: str = ""
    """The language or the length that its summary names."""
    explains: bool = False
    """Whether a surge among its texts is put down to their shape."""
    severity: Severity = "notice"
    reported_texts: int = 0
    examples: tuple[Sample, ...] = ()
    segments: tuple[SegmentShare, ...] = ()


class ShapeState(Struct):
    usual: Usual | None
    """None until enough traffic has come."""
    recent: RecentShapes
    pending: Observations
    """Rows that do not yet fill a step."""
    sums: NDArray[np.float64]
    """The CUSUM of each signal."""
    seen: int = 0
    """The usable texts among the `rows`."""
    rows: int = 0
    evidence_from: int = 0
    """Earlier rows belong to incidents that have ended."""
    learnt_until: int = 0
    clock: ClockState = field(default_factory=ClockState)
    clock_row: int = 0
    """The rows whose times the clock has read."""
    witnesses: dict[str, Observations] = {}
    """The latest texts of each signal that is suspected or has an incident."""
    suspects: list[Suspect] = []
    """The signals that are suspected within a segment."""
    accepted: dict[int, int] = {}
    """Segments whose form has lately changed for good, each with the row before which its texts teach nothing."""
    incidents: list[ShapeIncident] = []
    suspected: int = 0
    """The flags that may soon have an incident which explains surges."""
    lingering: dict[str, float] = {}
    """The signals that have long been suspected, each with the CUSUM at which it is weighed again at once."""
