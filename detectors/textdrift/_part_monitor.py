"""Follow the texts of one part, for both questions: has traffic drifted, and is something happening?"""

from collections import deque
from copy import deepcopy

import numpy as np
from msgspec.structs import replace

from ._baseline.part import Part
from ._drift.episodes import ending
from ._drift.tracker import DriftTracker
from ._drift.window import BLOCK, Window
from ._incidents import history
from ._incidents.events import IncidentEvent
from ._incidents.tracker import Tracker
from ._observations import Observations
from ._outputs import DriftEvent, SampleSet, Summary
from ._settings import MonitorSettings
from ._shape import reports
from ._shape.tracker import ShapeTracker
from ._storage.drift import DriftState
from ._storage.incidents import History
from ._storage.shape import Usual
from ._storage.snapshot import PartMonitorState

Event = DriftEvent | IncidentEvent
Output = Event | SampleSet | Summary


class PartMonitor:
    def __init__(self, state: PartMonitorState, baseline: str, part: Part, settings: MonitorSettings) -> None:
        self._settings, self._pending, self.drift_state = settings, state.pending, state.drift
        self.drift = DriftTracker(state.drift, baseline, part.expectation, part.describer, settings)
        incidents = state.incidents
        if incidents is None:
            incidents = Tracker.start(deepcopy(part.state.history))
            incidents.first_row -= state.drift.window.end  # so that both trackers count the same texts
        self._incidents = Tracker(incidents, settings, baseline, part.describer.vocabulary)
        shape = state.shape or ShapeTracker.start(state.pending[:0], part.state.shape, self.seen)
        self._shape = ShapeTracker(shape, settings, baseline, part.describer.vocabulary)

    @staticmethod
    def first_state(no_rows: Observations, past: History | None = None, shape: Usual | None = None) -> PartMonitorState:
        """Without a `past` or a usual `shape`, incidents are judged against the baseline's."""
        return PartMonitorState(
            pending=no_rows,
            drift=DriftState(Window.empty(no_rows).state),
            incidents=Tracker.start(past) if past else None,
            shape=ShapeTracker.start(no_rows, shape, 0) if shape else None,
        )

    @property
    def seen(self) -> int:
        return self.drift_state.window.end + len(self._pending)

    def open_incidents(self) -> tuple[IncidentEvent, ...]:
        return *self._incidents.open(), *self._shape.open()

    def advance(self, new: Observations, periodic: bool) -> list[tuple[int, Output]]:
        """Return what these rows give rise to, in order, each with the index of the row that did."""
        places, seen_before = np.flatnonzero(new.usable), self.seen
        blocks = self._whole_blocks(new if len(places) == len(new) else new[places])
        self._incidents.add(blocks)

        def place_of(output: Output) -> int:
            return int(places[max(output.seen - seen_before - 1, 0)])

        verdicts = self.drift.advance(blocks.slimmed(), periodic) if blocks else []
        summaries = {index: one for index, one in enumerate(verdicts) if isinstance(one, Summary)}
        shape = self._shape.advance(new, [place_of(summary) + 1 for summary in summaries.values()])
        # A surge is judged by the shape incidents that were open then.
        (_, explanation), *later = shape.explanations
        changes = deque((seen_before + int(places.searchsorted(taken - 1)), one) for taken, one in later)
        surges: list[IncidentEvent] = []

        def follow_changes(seen: int) -> None:
            nonlocal explanation
            while changes and changes[0][0] < seen:
                until, following = changes.popleft()
                surges.extend(self._incidents.catch_up(until, explanation))
                explanation = following

        for (index, summary), gauge in zip(summaries.items(), shape.gauges, strict=True):
            follow_changes(summary.seen)
            surges.extend(self._incidents.catch_up(summary.seen, explanation))
            levels = *self._incidents.levels(), *gauge.levels
            verdicts[index] = self.drift_state.summary = replace(summary, incidents=levels, shape=gauge.shares)
        follow_changes(self.seen)
        surges.extend(self._incidents.finish(explanation))
        raised: list[tuple[int, Output]] = [(place_of(output), output) for output in verdicts]
        raised += ((taken - 1, event) for taken, event in shape.events)
        raised += ((place_of(event), event) for event in surges)
        return sorted(raised, key=_rank)

    def _whole_blocks(self, usable: Observations) -> Observations:
        """The rows that were pending and these, less those that do not fill a block yet."""
        rows = Observations.concatenate([self._pending, usable]) if self._pending else usable
        whole = len(rows) // BLOCK * BLOCK
        self._pending = rows[np.arange(whole, len(rows))]
        return rows[:whole]

    def close(self) -> list[Event]:
        return [*self.drift.close(), *self._incidents.close(), *self._shape.close()]

    def state(self) -> PartMonitorState:
        """With a bounded amount of text, masked by the current settings."""
        masking = self._settings.masking
        window = Window.of(self.drift_state.window).with_masked_text(masking)
        drift = replace(self.drift.state_to_store(), window=window.state)
        return PartMonitorState(self._pending.masked(masking), drift, self._incidents.state(), self._shape.state())


def _rank(raised: tuple[int, Output]) -> tuple[int, bool]:
    """A summary comes after the events of its text."""
    return raised[0], isinstance(raised[1], Summary)


def closing_events_of(state: PartMonitorState, baseline: str) -> list[Event]:
    incidents = history.closing_events(state.incidents, baseline) if state.incidents else []
    shape = reports.closing_events(state.shape, baseline) if state.shape else []
    return [*ending(state.drift, baseline), *incidents, *shape]


def kept_shape(old: PartMonitorState | None, part: Part, is_same_baseline: bool) -> Usual | None:
    """Return what an earlier monitor held usual, unless the part's own reference had more rows.

    A baseline that is fitted anew during a shape incident decides too: it is how a change is accepted.
    """
    if old is None or old.shape is None or old.shape.usual is None:
        return None
    seeded = part.state.shape
    if seeded and (seeded.rows > old.shape.usual.rows or (old.shape.incidents and not is_same_baseline)):
        return None
    return old.shape.usual


def longer_history(old: PartMonitorState | None, part: Part, is_same_baseline: bool) -> History | None:
    """Return an earlier monitor's history, unless the part's own reference had more rows."""
    if old is None or old.incidents is None:
        return None
    past, seeded = old.incidents.history, part.state.history
    if seeded and seeded.stream.recent.end > past.stream.recent.end:
        return None
    return past if is_same_baseline else history.carried_over(past)
