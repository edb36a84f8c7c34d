"""Everything that a baseline file holds."""

from msgspec import Struct

from .._drift.normal_swing import NormalSwing
from .cleaning import CleaningState
from .description import AnchorState, DescriberState
from .drift import ExpectationState
from .incidents import History
from .model import CalibrationState, CompressionState, ModelState
from .shape import Usual


class BaselineInfo(Struct, frozen=True):
    """What `fit` found out about a reference.

    >>> baseline.info.languages, baseline.info.encoder
    (('en',), 'static')
    """

    texts: int
    """Usable texts in the reference."""
    rejected: int
    distinct: int
    """Texts that were fitted on, after sampling and after dropping repeats."""
    classes: int
    """Classes that the detectors use; 0 if there were no labels, or the text does not predict them."""
    languages: tuple[str, ...]
    encoder: str
    teacher: str
    threshold: str
    sampler: str
    smallest_share: float
    """The smallest share of traffic on a related new topic that default settings find within 10,000 texts."""
    smallest_share_with_4x: float
    """The same for a reference four times as large."""
    swing: NormalSwing | None = None
    """None if the reference has neither an order nor labelled samples."""
    texts_per_day: float | None = None
    """None if the reference has no times."""
    segment_fields: tuple[str, ...] = ()
    has_conversations: bool = False


class PartState(Struct, frozen=True):
    """All that is learnt from one text field."""

    info: BaselineInfo
    tokenizer_json: str
    model: ModelState
    calibration: CalibrationState
    limits: dict[str, float] | None
    """The three-sigma thresholds, if they decide which texts have drifted."""
    compression: CompressionState
    expectation: ExpectationState
    description: DescriberState
    anchor: AnchorState
    cleaning: CleaningState = CleaningState()
    history: History | None = None
    """What incidents are judged against at first; None if the reference had no order."""
    shape: Usual | None = None
    """What shape incidents are judged against at first; None in format 1."""


class BaselineState(Struct, frozen=True):
    parts: dict[str, PartState]
    id: str = ""
    """The checksum of the rest when it was fitted. A migration keeps it, since snapshots and events name it."""
