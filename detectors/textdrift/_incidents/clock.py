"""The stream's own time, read from its rows. Wrong times neither move it far nor stop it."""

from copy import copy

import numpy as np
from numpy.typing import NDArray

from .._storage.incidents import ClockState, Instant
from .._text.times import DAY

MINUTE = 60_000
HOUR = 60 * MINUTE

_LONGEST_GAP = 4 * DAY  # a long weekend; a longer jump is taken for a clock that was set, and no time passes
_LATEST_ARRIVAL = HOUR  # rows may be this far out of order; if most are further back, the clock was set back
_STUCK_ROWS = 20_000  # two seconds of the busiest stream that is supported
_SILENT_ROWS = 500


class Clock:
    """Follows the median time of each step, so that fewer than half of the rows cannot move it."""

    def __init__(self, state: ClockState, row: int) -> None:
        self._state = copy(state)
        self.now = Instant(row, state.elapsed)

    def state(self) -> ClockState:
        return copy(self._state)

    def advance(self, times: NDArray[np.int64]) -> None:
        """Take the times of the next rows."""
        state, row = self._state, self.now.row + len(times)
        known = np.sort(times[times > 0])
        if 2 * len(known) > len(times):
            median = int(known[len(known) // 2])
            change = median - state.time
            if 0 < change <= _LONGEST_GAP:
                state.elapsed += change
            if change > 0 or change < -_LATEST_ARRIVAL:
                state.time, state.moved_at, state.step = median, row, abs(change)
            state.read_at = row
        self.now = Instant(row, state.elapsed)

    def corrected(self, times: NDArray[np.int64]) -> NDArray[np.int64]:
        """The times that were taken last, with the present in place of those that cannot be right."""
        if not self._has_times:
            return np.zeros_like(times)
        is_right = self.is_within(times, _LONGEST_GAP)
        if is_right.all():
            return times
        return np.where(is_right, times, np.maximum.accumulate(np.where(is_right, times, 0)).clip(self._state.time))

    def is_within(self, times: NDArray[np.int64], duration: int) -> NDArray[np.bool_]:
        """Which times lie no further than this from the present."""
        return np.abs(times - self._state.time) <= duration

    def moves_within(self, duration: int) -> bool:
        """Whether it runs, and its last move was no longer than this."""
        return self.running and self._state.step <= duration

    @property
    def _has_times(self) -> bool:
        return self._state.time > 0 and self.now.row - self._state.read_at < _SILENT_ROWS

    @property
    def running(self) -> bool:
        """Whether the rows have times that advance. If not, everything is measured in rows alone."""
        return self._has_times and self.now.row - self._state.moved_at < _STUCK_ROWS

    def has_passed(self, since: Instant, rows: int, duration: int) -> bool:
        """Whether so many rows have gone by and, if the clock can tell, so much time.

        It cannot while it stands after a longer step, as with dates alone or one time for a whole export.
        """
        state = self._state
        is_too_coarse = state.step > duration and self.now.row - state.moved_at >= _SILENT_ROWS
        has_lasted = not self.running or is_too_coarse or self.now.elapsed - since.elapsed >= duration
        return self.now.row - since.row >= rows and has_lasted
