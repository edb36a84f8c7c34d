"""Turn the tests' readings into episodes that start once, update when the drift changes, and end."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from .._describe import overview, topics
from .._describe.describer import Describer
from .._describe.share import Shares, drifted_share, shares
from .._outputs import DriftEvent, EventType, Output, SampleSet
from .._settings import MonitorSettings
from .._storage.drift import DriftState, EpisodesState, EpisodeState, Reported
from .._text.times import UNKNOWN, as_datetime
from .._view import OpenEpisode
from .blocks import Blocks
from .passing import PASSING_DAYS, may_be_passing
from .staleness import is_stale, to_report
from .swing import usual_share
from .window import BLOCK, RECENT, STEP, WINDOW, Window

CLOSING_TEXTS = WINDOW // 2
"""The share in an `ended` event is that of so many of the latest texts."""
_EXAMPLES = 5
_REVIEWS = ((10_000, 500), (50_000, WINDOW))
"""Up to each age, an episode's share is estimated this often. Reviews cost more than the tests, so old ones get few."""
_RAREST_REVIEW = 3 * WINDOW
_LOOKS_PER_AGE = 8
"""Looking ever less often at a passing subject makes an episode an eighth later at most."""
_FLOOR_TOLERANCE = 0.02
"""The low end of the share may be this far under `min_share`. At the default it then only must not be negative."""
_BELOW_FLOOR = 0.75
"""An episode ends once its share is surely under this part of `min_share`. The gap keeps it from flapping."""
_STILL_DRIFTING = 0.15
"""Above `min_share`, unless the swing is wider. Quiet tests could not be overlooking so much."""


class StreamHead(NamedTuple):
    """The stream as it stands after one block."""

    blocks: Blocks
    seen: int
    firing: Mapping[str, Callable[[], int]]
    """Each test that fires, with what works out its onset."""
    quiet: bool
    """Whether every test is quiet, and the open episode's drift has been shown to be gone."""
    block_times: NDArray[np.int64]
    """The time of the first text of each of the latest blocks."""
    texts_per_day: float | None = None

    def since(self, onset: int) -> Window:
        """The whole blocks from `onset` on: at least three, and at most a window."""
        return self.blocks.window.between(self._start(onset), self.seen)

    def rows_since(self, onset: int) -> slice:
        """The same, as rows of `blocks.window`."""
        return self.blocks.window.rows_between(self._start(onset), self.seen)

    def _start(self, onset: int) -> int:
        return min(max(onset // BLOCK * BLOCK, self.seen - WINDOW), self.seen - 3 * BLOCK)

    def time_at(self, count: int) -> datetime | None:
        """The first known time from the block that holds this many texts on, or from the oldest that is remembered."""
        times = self.block_times[count // BLOCK - self.seen // BLOCK :]
        return as_datetime(next(filter(None, times.tolist()), UNKNOWN))


def _review_interval(age: int) -> int:
    return next((interval for oldest, interval in _REVIEWS if age <= oldest), _RAREST_REVIEW)


def _is_young(age: int, head: StreamHead) -> bool:
    """Only a reference with times says that the stream has a usual day. Wrong times hardly move the rate."""
    reference = head.blocks.expectation.state.swing
    return reference is not None and reference.timed and age < PASSING_DAYS * (head.texts_per_day or 0)


class Episodes:
    """Changes `state` in place."""

    def __init__(self, state: EpisodesState, baseline: str, describer: Describer, settings: MonitorSettings) -> None:
        self._state, self._baseline, self._describer, self._settings = state, baseline, describer, settings

    def step(self, head: StreamHead) -> list[Output]:
        if (episode := self._state.open) is None:
            return self._start(head) if head.firing and head.seen >= self._state.next_attempt else []
        episode.tests += [test for test in head.firing if test not in episode.tests]
        if head.firing and head.seen % STEP == 0:
            episode.last_firing = head.seen
        if self._has_recovered(episode, head):
            return [self.end(head)]
        return [] if head.seen % _review_interval(head.seen - episode.onset) else self._review(episode, head)

    def end(self, head: StreamHead) -> DriftEvent:
        state, window = self._state, head.since(head.seen - CLOSING_TEXTS)
        assert state.open is not None
        state.open.share = drifted_share(window, head.blocks.expectation)
        event = _bare_event("textdrift.drift.ended", state, self._baseline, window)
        state.open, state.last_end = None, head.seen
        return event

    def _start(self, head: StreamHead) -> list[Output]:
        state = self._state
        onset = max(min(onset_of() for onset_of in head.firing.values()), state.last_end)
        window = head.since(onset)
        found = shares(window, head.blocks.expectation)
        if not self._is_large_enough(found, head):
            state.next_attempt = head.seen + STEP
            return []
        age = head.seen - onset
        if _is_young(age, head) and may_be_passing(window, found, head.blocks, set(head.firing)):
            state.next_attempt = head.seen + min(max(age // _LOOKS_PER_AGE, STEP), _RAREST_REVIEW)
            return []
        state.count += 1
        state.open = EpisodeState(
            onset=onset,
            onset_time=head.time_at(onset),
            tests=list(head.firing),
            share=found.drifted,
            last_firing=head.seen,
        )
        return self._report("textdrift.drift.started", window, to_report(window, found, head.blocks))

    def _is_large_enough(self, found: Shares, head: StreamHead) -> bool:
        """A shift of the mix that is normal must not lift a little new text over the floor."""
        mix_may_shift = head.blocks.swing.shifted_share > 0 or head.blocks.expectation.state.accepted is not None
        only_new = set(head.firing) == {"novelty"} and mix_may_shift
        share, floor = found.new if only_new else found.drifted, self._settings.min_share
        return share.value >= floor and share.low >= floor - _FLOOR_TOLERANCE

    def _has_recovered(self, episode: EpisodeState, head: StreamHead) -> bool:
        # Until the recent texts are all from after the onset, quiet may be that of before.
        if not head.quiet or head.seen < max(episode.onset + RECENT, self._state.next_attempt):
            return False
        # Drift that changes from block to block raises the tests' own thresholds, and so can look quiet.
        found = shares(head.since(head.seen - RECENT), head.blocks.expectation)
        recent = found.drifted if head.blocks.expectation.state.accepted is None else found.new
        self._state.next_attempt = head.seen + STEP
        return recent.low < self._settings.min_share + max(usual_share(head.blocks.swing), _STILL_DRIFTING)

    def _review(self, episode: EpisodeState, head: StreamHead) -> list[Output]:
        window, last = head.since(episode.onset), episode.reported
        found = shares(window, head.blocks.expectation)
        episode.share = found.drifted
        if found.drifted.high < self._settings.min_share * _BELOW_FLOOR and "flood" not in head.firing:
            return [self.end(head)]
        # Just after the tests stop firing, the episode is likely to end, and that event will say so.
        about_to_end = 0 < head.seen - episode.last_firing <= 2 * WINDOW
        if about_to_end or (last is not None and head.seen - last.seen < RECENT):
            return []
        now = to_report(window, found, head.blocks)
        return self._report("textdrift.drift.updated", window, now) if last is None or is_stale(last, now) else []

    def _report(self, kind: EventType, window: Window, reported: Reported) -> list[Output]:
        episode, describer, masking = self._state.open, self._describer, self._settings.masking
        assert episode is not None
        samples = overview.samples(window, describer, masking)
        found, segments, episode.onsets = topics.topics(window, describer, masking, episode.onset, episode.onsets)
        episode.reported = reported
        event = replace(
            _bare_event(kind, self._state, self._baseline, window),
            words=overview.words(window, describer, masking, found),
            examples=samples[:_EXAMPLES],
            topics=found,
            segments=segments,
        )
        return [event, SampleSet(window.end, self._state.count, samples, window.time)]


def open_episode(state: EpisodesState) -> OpenEpisode | None:
    if (episode := state.open) is None:
        return None
    share = episode.share
    interval = round(share.low, 4), round(share.high, 4)
    return OpenEpisode(
        state.count, tuple(episode.tests), episode.onset, episode.onset_time, round(share.value, 4), interval
    )


def ending(state: DriftState, baseline: str) -> list[DriftEvent]:
    """The event that ends a snapshot's open episode. A format 1 snapshot has only the share of its last review."""
    if (episode := state.episodes.open) is None:
        return []
    episodes = replace(state.episodes, open=replace(episode, share=episode.closing_share or episode.share))
    window = Window.of(state.window)
    latest = window.between(window.end - CLOSING_TEXTS, window.end)
    return [_bare_event("textdrift.drift.ended", episodes, baseline, latest)]


def _bare_event(kind: EventType, state: EpisodesState, baseline: str, window: Window) -> DriftEvent:
    """An event of the open episode without any text."""
    episode = open_episode(state)
    assert state.open is not None
    assert episode is not None
    first_positions = state.open.first_positions
    spans = (
        replace(span, first=first_positions.setdefault(span.source, span.first)) for span in overview.spans(window)
    )
    return DriftEvent(
        type=kind,
        baseline=baseline,
        episode=episode.number,
        tests=episode.tests,
        seen=window.end,
        time=window.time,
        onset=episode.onset,
        onset_time=episode.onset_time,
        drifted_share=episode.drifted_share,
        drifted_share_interval=episode.drifted_share_interval,
        words=(),
        examples=(),
        spans=tuple(spans),
    )
