"""The rules of one incident's life: its share, how sure and strong it is, when it pages, and when it is over."""

from itertools import accumulate
from math import sqrt

import numpy as np

from .._storage.incidents import Incident
from .._text.times import DAY
from .clock import HOUR, MINUTE, Clock
from .recent import LONGEST, STEP
from .statistics import Doubles, at_least, clump, surge_score

PAGE_TEXTS, PAGE_ROWS, PAGE_DURATION = 40, 500, 5 * MINUTE
USUAL_SWING = 1.5
"""A share pages only by what it has beyond this many times the usual one, which is not known exactly."""
_FOOTER = 2 / 3
"""A passage that is less of its texts than this was added to ordinary ones, and does not page."""
_LASTING_ROWS, _LASTING_TEXTS = 4 * PAGE_ROWS, 3 * PAGE_TEXTS
_COPIES, _COPY_ROWS, _SLOW_COPIES = 20, 2_000, 60  # 1% of the traffic; or 0.5% of the longest window
_SHARE_TEXTS = 20  # a count of 20 is right to about a fifth
_QUIET_ROWS = {"page": 1_000, "notice": 2_000, "unannounced": 4_000}
"""A page should resolve soon. The slower a surge may be, the longer it takes to be sure that it has gone."""
_QUIET_DURATION, _LONGEST_LULL = 2 * PAGE_DURATION, 6 * HOUR
_USUAL_ROWS, _USUAL_DURATION = 2 * LONGEST, 3 * DAY  # by then it fills every window, and has outlasted a weekend

# The shape of `strength`; see benchmarks/tuning/incidents.py.
MOST_LIFT = 50
SLOWEST_ROWS = 3_200
FAMILIAR_WEIGHT = 0.5
COHESION_POWER, APART_POWER = 2.0, 2.0
_LEAST_COHESION = 0.1  # so that a word that unrelated texts share still has some strength


def share(incident: Incident) -> float:
    """Its share of the latest 500 rows, or of as many more as it takes to find 20 of its texts."""
    texts = rows = 0
    for count in reversed(incident.counts):
        texts, rows = texts + count, rows + STEP
        if texts >= _SHARE_TEXTS and rows >= PAGE_ROWS:
            break
    return texts / rows


def excess_share(incident: Incident) -> float:
    return max(share(incident) - incident.subject.usual_share, 0)


def _stretches(incident: Incident, row: int) -> tuple[Doubles, Doubles]:
    """The voices and the rows of each stretch that ends now, up to its whole life."""
    texts = np.array([*accumulate(reversed(incident.counts)), incident.texts], float)
    rows = np.arange(STEP, STEP * len(texts) + 1, STEP, dtype=float)
    rows[-1] = max(row - incident.onset.row, STEP)
    return texts * (incident.voices / incident.texts), rows


def certainty(incident: Incident, row: int) -> float:
    """Its score against what was usual at its onset. Unlike a window, this loses nothing of a slow surge."""
    (voices, rows), subject = _stretches(incident, row), incident.subject
    scores = surge_score(voices, subject.usual_share * rows + clump(rows), subject.history_rows / rows)
    return float(scores.max()) - incident.optimism


def strength(incident: Incident, row: int) -> float:
    """How much a surge deserves to be heard of. It only ranks the surges of one stream.

    For k voices in n rows it is k ln(lift)^2 / sqrt(n), in the stretch where that is highest. Three things weigh it:
    texts that the reference does not know count three times as much as those that it does; a story's texts agree in
    meaning, and a theme's less; and texts that come back to back are mostly one source's batch.
    """
    voices, rows = _stretches(incident, row)
    lift = np.clip(voices / (incident.subject.usual_share * rows), 1, MOST_LIFT)
    strengths = voices * np.log(lift) ** 2 / np.sqrt(np.minimum(rows, SLOWEST_ROWS))
    strangeness = FAMILIAR_WEIGHT + incident.strange_voices / incident.voices
    cohesion = max(incident.subject.cohesion, _LEAST_COHESION) ** COHESION_POWER
    apartness = (1 - incident.run_on / incident.texts) ** APART_POWER
    return float(strengths.max() * strangeness * cohesion * apartness)


def _paging_share(incident: Incident, min_share: float) -> float:
    return min_share + USUAL_SWING * incident.subject.usual_share


def update_hold(incident: Incident, clock: Clock, min_share: float) -> None:
    """Start the count anew whenever the share since its start has fallen short."""
    if incident.held_texts < _paging_share(incident, min_share) * (clock.now.row - incident.held_since.row):
        incident.held_since, incident.held_texts = clock.now, 0


def may_page(incident: Incident) -> bool:
    """Whether it has enough texts, from enough people, and is of a kind that pages."""
    is_footer = 0 < incident.passage < _FOOTER
    return (
        incident.texts >= PAGE_TEXTS and 2 * incident.voices >= PAGE_TEXTS and not (is_footer or incident.is_newcomer)
    )


def holds_share(incident: Incident, clock: Clock, min_share: float) -> bool:
    """A share is held if it is there at the start, in the middle and at the end. One burst does not hold it."""
    least, latest = _paging_share(incident, min_share), incident.counts[-PAGE_ROWS // STEP :]
    thirds = latest[:3], latest[3:7], latest[7:]
    throughout = all(sum(third) >= max(least * len(third) * STEP, 1) for third in thirds)
    return throughout and clock.has_passed(incident.held_since, PAGE_ROWS, PAGE_DURATION)


def lift(incident: Incident, row: int) -> float:
    """By how many times it surely exceeds its usual share, in the stretch where that is most."""
    voices, rows = _stretches(incident, row)
    return float((at_least(voices) / (incident.subject.usual_share * rows)).max())


def has_lasted(incident: Incident, row: int) -> bool:
    """Whether it has held the share that pages for longer than a conversation does."""
    return row - incident.held_since.row >= _LASTING_ROWS or incident.held_texts >= _LASTING_TEXTS


def has_many_copies(incident: Incident) -> bool:
    """Whether a message is repeated more than retries, or a daily heading in a quiet stream, would explain."""
    return sum(incident.counts[-_COPY_ROWS // STEP :]) >= _COPIES or sum(incident.counts) >= _SLOW_COPIES


def is_active(incident: Incident) -> bool:
    """Whether it is two standard deviations above the usual, in a stretch that held 20 of its texts at its peak."""
    fewest = _QUIET_ROWS["unannounced" if incident.report is None else incident.severity]
    steps = int(min(max(_SHARE_TEXTS / max(incident.peak_share, 1 / LONGEST), fewest), LONGEST)) // STEP
    expected = incident.subject.usual_share * min(steps, len(incident.counts)) * STEP
    return sum(incident.counts[-steps:]) > expected + 2 * sqrt(expected) + 2


def has_faded(incident: Incident, clock: Clock) -> bool:
    """A notice wakes nobody, so one that lasted for hours may stay open through a lull of hours."""
    lasted = incident.last_active.elapsed - incident.onset.elapsed if incident.severity == "notice" else 0
    return clock.has_passed(incident.last_active, STEP, min(max(lasted, _QUIET_DURATION), _LONGEST_LULL))


def has_become_usual(incident: Incident, clock: Clock) -> bool:
    return clock.has_passed(incident.onset, _USUAL_ROWS, _USUAL_DURATION)
