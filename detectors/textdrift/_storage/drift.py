"""What a baseline and a snapshot keep for the stream tests and their episodes."""

from datetime import datetime

import numpy as np
from msgspec import Struct, field
from numpy.typing import NDArray

from .._arrays import Floats
from .._observations import Observations
from .._outputs import Summary
from .description import Onsets


class KernelFeaturesState(Struct, frozen=True):
    frequencies: Floats
    """Whole numbers, so that products with quantised vectors are exact in any batch."""
    scale: float


class Swing(Struct, frozen=True):
    """How far traffic lies from the reference, in each test's own unit."""

    new: float = 0.0
    """The mean payoff of `novelty`, less the reference's."""
    mix: tuple[float, float, float, float, float] = (0.0, 0.0, 0.0, 0.0, 0.0)
    """The MMD over each length of window, shortest first."""
    repeats: float = 0.0
    """The share of traffic that repeated messages have gained or lost."""
    shifted_share: float = 0.0
    """The drifted share that goes with the MMD of the longest window."""


class ReferenceSwing(Struct, frozen=True):
    swing: Swing
    timed: bool = False
    texts_per_day: float | None = None
    """None unless the reference spans a week."""

    @property
    def provisional(self) -> bool:
        """Whether a monitor must go on learning."""
        return self.timed and self.texts_per_day is None


class AcceptedState(Struct, frozen=True):
    samples_mean: NDArray[np.float64]
    """Of the labelled samples' features, less that of the rest of the reference."""
    share: float
    """Of the traffic, that they stand for."""
    samples: float
    """How many samples of equal importance they are worth."""
    covariance: NDArray[np.float64]
    """Of the reference's features, in fixed point."""


class ExpectationState(Struct, frozen=True):
    """The reference's distinct texts, each with its held-out vector and p-value."""

    features: KernelFeaturesState
    feature_mean: Floats
    feature_variances: Floats
    """The eigenvalues of the features' covariance."""
    vector: NDArray[np.int8]
    p_value: Floats
    weight: NDArray[np.float64]
    """Each distinct text's share of the traffic that is left once only first copies are kept."""
    size: float
    """How many independent texts the reference is worth."""
    messages: NDArray[np.uint64]
    """Sorted fingerprints of all the reference's messages."""
    unseen_weight: NDArray[np.float64]
    """Each distinct text's weight as a stand-in for messages that the reference lacks. Those are like its rare ones."""
    unseen_size: float
    popular: NDArray[np.uint64]
    """Sorted fingerprints of the messages that the reference repeats."""
    popular_share: NDArray[np.float64]
    texts: int
    swing: ReferenceSwing | None = None
    """None if the reference has no order."""
    accepted: AcceptedState | None = None
    """None without labelled samples."""
    class_axes: NDArray[np.int64] | None = None
    """In fixed point, a column for each broad class: the direction in which the features best show its share."""


class RecoveryState(Struct, frozen=True):
    """A test that has fired, until there is evidence that the drift has gone."""

    total: NDArray[np.float64]
    """The sum of the test's values over `count` drifting texts."""
    count: int
    doubtful_total: NDArray[np.float64]
    """The same for the texts since `evidence` last stood at 0."""
    doubtful_count: int = 0
    evidence: float = 0.0
    calm_for: int = 0


class PaidState(Struct):
    """Payoffs less the reference's mean, added up over so many independent texts."""

    excess: float = 0.0
    texts: float = 0.0


class AllowanceState(Struct):
    settled: PaidState = field(default_factory=PaidState)
    """Of the traffic that has proved calm."""
    pending: PaidState = field(default_factory=PaidState)
    """Of the texts since the most patient bet last stood at 0."""


class NoveltyState(Struct, tag_field="kind", tag="novelty"):
    evidence: list[float]
    since: list[int]
    """Where each bet last stood at 0."""
    recovery: RecoveryState | None = None
    allowance: AllowanceState = field(default_factory=AllowanceState)


class MmdState(Struct, tag_field="kind", tag="mmd"):
    history: NDArray[np.int64] = field(default_factory=lambda: np.zeros((0, 0), np.int64))
    """The sums of the latest blocks, each cut to a length that one burst cannot exceed."""
    recovery: RecoveryState | None = None


class FloodState(Struct, tag_field="kind", tag="flood"):
    level: float = 0.0
    onset: int = 0


TestState = NoveltyState | MmdState | FloodState


class WindowState(Struct, frozen=True):
    rows: Observations
    end: int
    first_copy: NDArray[np.bool_] = field(name="fresh")


class Share(Struct, frozen=True):
    """An estimate with an interval of about 95%."""

    value: float
    low: float
    high: float


class Reported(Struct, frozen=True):
    """What an event said about the traffic up to `seen` texts."""

    seen: int
    drifted: Share
    new: Share
    repeated: Share
    floods: dict[int, float]
    """The shares of the flooding messages, by fingerprint."""
    shift: NDArray[np.float64]
    """The direction in which traffic had moved, in units of its own noise."""


class EpisodeState(Struct):
    """An open episode."""

    onset: int
    tests: list[str]
    share: Share
    closing_share: Share | None = None
    """Only in a snapshot: the share of its latest texts, for ending the episode without its baseline."""
    last_firing: int = 0
    reported: Reported | None = None
    """By the last event. If that is not known, the next review sends another."""
    onset_time: datetime | None = None
    first_positions: dict[int, int] = {}
    onsets: Onsets = field(default_factory=Onsets)


class EpisodesState(Struct):
    count: int = 0
    open: EpisodeState | None = None
    next_attempt: int = 0
    """No episode starts or recovers before this many texts: after a refusal, the share is not estimated at once."""
    last_end: int = 0


class RateState(Struct):
    seen: int = 0
    spacing: int = 50
    """Texts from one mark to the next. It doubles until the marks span weeks."""
    marks: list[tuple[int, int]] = []
    """Counts of texts, each with its time."""
    texts_per_day: float | None = None


class FirstWeekState(Struct):
    """The widest swing on each date, by its number since 1970."""

    dates: dict[int, Swing] = {}
    away: dict[int, Swing] = {}
    """The same, as far as traffic has not yet come back from it."""
    over: bool = False


class LimitsState(Struct):
    """What the tests' thresholds depend on, besides the baseline and the settings."""

    rate: RateState = field(default_factory=RateState)
    texts_per_day: float | None = None
    """The rate at the last revision."""
    next_revision: int = 0
    first_week: FirstWeekState = field(default_factory=FirstWeekState)


class DriftState(Struct):
    window: WindowState
    tests: dict[str, TestState] = {}
    """A test that is missing here starts afresh."""
    episodes: EpisodesState = field(default_factory=EpisodesState)
    summary: Summary | None = None
    block_times: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """The time of the first text of each of the latest blocks, for an onset that has left the window."""
    limits: LimitsState = field(default_factory=LimitsState)
