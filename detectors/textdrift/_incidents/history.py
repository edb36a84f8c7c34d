"""Where a history comes from, and what is left when its monitor goes."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from .._describe.vocabulary import Vocabulary
from .._observations import Observations
from .._settings import MonitorSettings
from .._storage.incidents import History, IncidentState
from .events import IncidentEvent, Occasion
from .tracker import Tracker, is_open


def seed(batches: Iterable[Observations], vocabulary: Vocabulary) -> History:
    """Learn a history from a reference in its own order. The rows need no text."""
    tracker = Tracker(Tracker.start(), MonitorSettings(), "", vocabulary)
    tracker.learn(batches)
    return tracker.history()


def carried_over(history: History) -> History:
    """A history for another baseline. The words stay; the directions, which were in the old one's space, go."""
    stream = history.stream
    recent = replace(stream.recent, direction=np.zeros_like(stream.recent.direction), directions_from=stream.recent.end)
    past = replace(stream.past, directions=stream.past.directions[:0], sampled_from=0.0)
    old = stream.segments
    segments = replace(old, sample=old.sample[:0], sample_ids=old.sample_ids[:0], draws=old.draws[:0])
    return replace(history, stream=replace(stream, recent=recent, past=past, segments=segments))


def closing_events(state: IncidentState, baseline: str) -> list[IncidentEvent]:
    """End the open incidents of a monitor that will not run again."""
    recent = state.history.stream.recent
    now = Occasion(baseline, state.first_row, recent.end, recent.time)
    return [now.event("textdrift.incident.ended", each, "closed") for each in state.incidents if is_open(each)]
