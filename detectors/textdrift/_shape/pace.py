"""When to review what is known already: the open incidents, and the signals that have long been suspected.

A review costs as much as scoring ten texts. Whatever is new gets one at once, whatever is said here.
"""

import numpy as np
from numpy.typing import NDArray

from .._incidents.clock import Clock
from .._storage.shape import ShapeState
from .judge import EVIDENCE_ROWS
from .signals import BY_NAME, STEP
from .usual import PERIOD

_REVIEWS_AN_AGE = 20  # so an incident pages or ends later by a twentieth of its age at most
_LONGEST_WAIT = 10_000  # milliseconds, of the five minutes that a page takes
_MOST_ROWS_UNTIMED = PERIOD // 2  # of the 500 that a page takes


def rows_until_review(state: ShapeState, clock: Clock, times: NDArray[np.int64]) -> int | None:
    """How many more rows may come, given the times of the next ones. The clock was read at the last review."""
    if state.suspects or state.suspected & ~sum({BY_NAME[name].flag for name in state.lingering}):
        return STEP
    if not (state.incidents or state.lingering):
        return None
    is_timed = clock.moves_within(_LONGEST_WAIT)
    by_age = ((clock.now.row - one.onset.row) // _REVIEWS_AN_AGE // STEP * STEP for one in state.incidents)
    interval = min([EVIDENCE_ROWS if is_timed else _MOST_ROWS_UNTIMED, *by_age])
    rows = max(clock.now.row + interval - state.rows, STEP)
    if not clock.running:
        return rows
    late_steps = np.flatnonzero(~clock.is_within(times[STEP - 1 : rows : STEP], _LONGEST_WAIT))
    return (int(late_steps[0]) + 1) * STEP if len(late_steps) else rows
