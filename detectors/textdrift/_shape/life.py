"""The rules of a shape incident's life. They are those of other incidents, for a share with a learnt limit."""

from bisect import bisect_left
from itertools import accumulate
from math import sqrt

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from .._incidents.clock import Clock
from .._incidents.events import Reason
from .._incidents.life import PAGE_DURATION, PAGE_ROWS, PAGE_TEXTS
from .._storage.incidents import Instant
from .._storage.shape import ShapeIncident, ShapeState
from .._text.times import DAY
from .diagnosis import Evidence, Mask
from .judge import EVIDENCE_ROWS, SEGMENT_EVIDENCE_ROWS
from .recent import Rows
from .signals import STEP
from .traits import EMPTY

QUIET_ROWS = 1_000
_SIZED_TEXTS = 60  # of a segment, which give its share of the traffic to about an eighth
_PAGE_STEPS = PAGE_ROWS // STEP
_SHARE_TEXTS = 20  # a count of 20 is right to about a fifth
_OF_SEGMENT, _SMALLEST_SEGMENT = 0.2, 0.005
_FAINTEST = 0.003  # less than any incident starts with, so that one does not come and go
_USUAL_ROWS, _USUAL_DURATION = 25_000, 3 * DAY  # by then it has outlasted a weekend


def begun(id_: str, evidence: Evidence, state: ShapeState, recent: Rows, now: Instant) -> ShapeIncident:
    """An incident with the texts since the onset that the evidence shows."""
    rows = -(-evidence.age // STEP) * STEP
    counts = _by_step(evidence.held, evidence.eligible, rows)
    texts, total = _sums(counts)
    first = len(recent.shape) - evidence.age
    onset_time = latest_time(recent.time[: first + 1])
    since_onset = max(latest_time(recent.time) - onset_time, 0) if onset_time else 0
    onset = Instant(state.rows - evidence.age, now.elapsed - min(since_onset, now.elapsed))
    return ShapeIncident(
        id=id_,
        signal=evidence.signal.name,
        scope=evidence.scope,
        usual_share=evidence.usual_share,
        limit=evidence.limit,
        onset=onset,
        onset_seen=state.seen - int(np.count_nonzero(recent.shape[first:] & EMPTY == 0)),
        onset_time=onset_time,
        held_since=onset,
        last_active=now,
        texts=texts,
        counts=counts,
        quiet_texts=_SHARE_TEXTS * total // max(texts, 1),
        of_traffic=total / rows if evidence.scope.segments else 1.0,
    )


def continued(old: ShapeIncident, new: ShapeIncident) -> ShapeIncident:
    """The same incident, under a signal that describes it better or in a wider scope."""
    onset = {"onset": old.onset, "onset_seen": old.onset_seen, "onset_time": old.onset_time}
    return replace(new, id=old.id, severity=old.severity, texts=max(old.texts, new.texts), **onset)


def _by_step(held: Mask, eligible: Mask, rows: int) -> list[tuple[int, int]]:
    """Its texts, and all texts of its scope, in each step of the latest so many rows."""
    own, totals = (one[-rows:].reshape(-1, STEP).sum(axis=1).tolist() for one in (held, eligible))
    return list(zip(own, totals, strict=True))


def count(incident: ShapeIncident, held: Mask, eligible: Mask, rows: int) -> None:
    """Add the latest so many rows, given which are its texts and which are of its scope."""
    counts = _by_step(held, eligible, rows)
    incident.texts += _sums(counts)[0]
    incident.counts += counts
    del incident.counts[: -(SEGMENT_EVIDENCE_ROWS if incident.scope.segments else EVIDENCE_ROWS) // STEP]
    if incident.scope.segments:
        latest = _latest(incident, _SIZED_TEXTS, QUIET_ROWS // STEP)
        incident.of_traffic = _sums(latest)[1] / (len(latest) * STEP)


def latest_time(times: NDArray[np.int64]) -> int:
    """A rejected record may have no time of its own."""
    known = times[times > 0]
    return int(known[-1]) if len(known) else 0


def _sums(counts: list[tuple[int, int]]) -> tuple[int, int]:
    texts = rows = 0
    for own, total in counts:
        texts, rows = texts + own, rows + total
    return texts, rows


def share(incident: ShapeIncident) -> float:
    """Its share of its scope in the latest 500 rows, or of as many more as it takes to find 20 of its texts."""
    texts = rows = 0
    for steps, (own, total) in enumerate(reversed(incident.counts), 1):
        texts, rows = texts + own, rows + total
        if texts >= _SHARE_TEXTS and steps >= _PAGE_STEPS:
            break
    return texts / max(rows, 1)


def _holds(counts: list[tuple[int, int]], least: float) -> bool:
    texts, rows = _sums(counts)
    return texts >= max(least * rows, 1)


def pages(incident: ShapeIncident, clock: Clock, min_share: float) -> bool:
    """A share is held if it is there at the start, in the middle and at the end. One burst does not hold it."""
    if incident.scope.segments:
        return not incident.scope.is_new and _pages_in_segments(incident, clock, min_share)
    least, latest = incident.limit + min_share * (1 - incident.limit), incident.counts[-_PAGE_STEPS:]
    if not _holds(latest, least):
        incident.held_since = clock.now
    throughout = all(_holds(third, least) for third in (latest[:3], latest[3:7], latest[7:]))
    in_traffic = throughout and clock.has_passed(incident.held_since, PAGE_ROWS, PAGE_DURATION)
    in_segment = _holds_segment(incident) and clock.has_passed(incident.onset, PAGE_ROWS, PAGE_DURATION)
    return incident.texts >= PAGE_TEXTS and (in_traffic or in_segment)


def _pages_in_segments(incident: ShapeIncident, clock: Clock, min_share: float) -> bool:
    """It must hold in both halves of a stretch that has 40 texts of its scope."""
    needed = min_share / max(incident.of_traffic, min_share)
    if incident.of_traffic >= _SMALLEST_SEGMENT:
        needed = min(needed, _OF_SEGMENT)
    latest = _latest(incident, PAGE_TEXTS, _PAGE_STEPS)
    least, middle = incident.limit + needed * (1 - incident.limit), len(latest) // 2
    holds = _holds(latest[:middle], least) and _holds(latest[middle:], least)
    is_large = incident.of_traffic >= min(_SMALLEST_SEGMENT, min_share) and incident.texts >= PAGE_TEXTS
    return holds and is_large and clock.has_passed(incident.onset, PAGE_ROWS, PAGE_DURATION)


def _latest(incident: ShapeIncident, texts: int, steps: int) -> list[tuple[int, int]]:
    """The counts of so many steps, or of as many more as it takes to find so many texts of its scope."""
    totals = list(accumulate(total for _, total in reversed(incident.counts)))
    return incident.counts[-max(steps, bisect_left(totals, texts) + 1) :]


def _holds_segment(incident: ShapeIncident) -> bool:
    """Whether what it has beyond the usual is a fifth of a segment that is not tiny."""
    excess = share(incident) - incident.limit
    segments = (one for one in incident.segments if one.usual_share >= _SMALLEST_SEGMENT)
    return any(excess * one.share >= _OF_SEGMENT * one.usual_share for one in segments)


def ending(incident: ShapeIncident, clock: Clock) -> Reason | None:
    """It has faded once it has been within two standard deviations of its usual share for a while."""
    texts, rows = _sums(_latest(incident, incident.quiet_texts, QUIET_ROWS // STEP))
    expected = incident.usual_share * rows
    margin = max(2 * sqrt(expected * (1 - incident.usual_share)) + 2, (incident.limit * rows - expected) / 2)
    if texts > expected + max(margin, _FAINTEST * rows):
        incident.last_active = clock.now
    elif clock.has_passed(incident.last_active, STEP, 2 * PAGE_DURATION):
        return "faded"
    return "usual" if clock.has_passed(incident.onset, _USUAL_ROWS, _USUAL_DURATION) else None
