"""How often to look at a stream. It depends on the count of rows and on the stream's rate, and not on its batches."""

from collections.abc import Iterable

from .._storage.drift import RateState
from .._storage.incidents import Incident
from . import life
from .intake import LOOK_ROWS
from .recent import STEP, WINDOWS

_YOUNG_ROWS = 1_200  # by then a subject at 5% has paged
_TEXTS_A_LOOK = 4  # of a young surge, so it starts or pages two texts late on average
_YOUNG_INTERVALS, _BUSY_INTERVALS = (LOOK_ROWS, 200, 100), (4 * LOOK_ROWS, 2 * LOOK_ROWS, LOOK_ROWS)
_SEARCH_INTERVALS = WINDOWS[_BUSY_INTERVALS[0] < WINDOWS].tolist()
_SECONDS_A_DAY = 86_400


def _per_second(rate: RateState) -> float:
    return (rate.texts_per_day or 0) / _SECONDS_A_DAY


def look_rows(row: int, rate: RateState, incidents: Iterable[Incident]) -> int:
    """Look more often while a young surge may be about to start or to page, but hardly more than once a second."""
    if (per_second := _per_second(rate)) >= LOOK_ROWS:
        return next(rows for rows in _BUSY_INTERVALS if rows <= per_second)
    young = (each for each in incidents if each.onset.row > row - _YOUNG_ROWS)
    spacing = min(((row - each.onset.row) / each.texts for each in young if _is_poised(each)), default=LOOK_ROWS)
    return next((rows for rows in _YOUNG_INTERVALS if rows <= _TEXTS_A_LOOK * spacing), STEP)


def seeks_balls(row: int, rate: RateState) -> bool:
    """The search for balls is half of a look's cost, so it is left out where the next comes within a second.

    Every row is still in a window at the next search. A look that a pile has called for always searches.
    """
    is_called_for = row % _BUSY_INTERVALS[0] > 0
    return is_called_for or all(row % rows == 0 for rows in _SEARCH_INTERVALS if rows <= _per_second(rate))


def _is_poised(incident: Incident) -> bool:
    """Whether a few more texts may start it, or make it page."""
    is_near = incident.report is None or 2 * incident.texts >= life.PAGE_TEXTS
    return is_near and incident.severity == "notice" and incident.absorbed_at is None and incident.texts > 0
