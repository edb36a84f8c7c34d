"""The scored rows whose texts may still be needed: the latest ones, and the witnesses of surges."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

import numpy as np

from .._observations import Observations
from .._storage.incidents import LatestState
from .._text.masking import Masking
from .recent import Rows

TEXT_ROWS = 2_500
"""How far back a new surge can find its texts: to 25 of them, at 1% of the traffic."""
_SPARE_ROWS = TEXT_ROWS // 5


class Latest:
    """Rows by their numbers in the history. They stay in their batches, so only those that are kept are copied."""

    def __init__(self, state: LatestState) -> None:
        self.end = state.end
        self.start = state.end - (len(state.rows) - len(state.witnesses) if state.rows else 0)
        """From here to `end`, every row is held."""
        numbers = np.append(np.array(state.witnesses, np.intp), np.arange(self.start, self.end))
        self._batches: list[tuple[Rows, Observations]] = [(numbers, state.rows)] if state.rows else []
        self._is_borrowed = False

    def state(self, first: int, witnesses: Iterable[int], masking: Masking) -> LatestState:
        """With the rows from `first` on, and the earlier ones among `witnesses`."""
        first = max(first, self.start)
        earlier = sorted({number for number in witnesses if number < first})
        numbers = [*earlier, *range(first, self.end)]
        return LatestState(self.end, self.at(numbers).masked(masking) if numbers else None, earlier)

    def add(self, rows: Observations) -> None:
        if len(rows):
            self._batches.append((np.arange(self.end, self.end + len(rows)), rows))
            self.end, self._is_borrowed = self.end + len(rows), True

    def at(self, numbers: Sequence[int]) -> Observations:
        """The numbers are in order, and there is one at least."""
        pieces = []
        for held, rows in self._batches:
            if wanted := numbers[bisect_left(numbers, held[0]) : bisect_left(numbers, held[-1] + 1)]:
                pieces.append(rows[held.searchsorted(wanted)])
        return _joined(pieces)

    def between(self, first: int, end: int) -> Observations:
        """Those that are held of the rows from `first` to `end`, of which there is one at least."""
        first = max(first, self.start)
        overlapping = [(held, rows) for held, rows in self._batches if held[-1] >= first and held[0] < end]
        return _joined([rows[slice(*held.searchsorted([first, end]))] for held, rows in overlapping])

    def trim(self, first: int, witnesses: Iterable[int]) -> None:
        """Let go of the rows before `first` that are no `witnesses`, once there are many, and of the caller's batch."""
        if first - self.start >= _SPARE_ROWS:
            earlier = sorted({number for number in witnesses if number < first})
            batches = [(np.array(earlier), self.at(earlier))] if earlier else []
            for held, rows in self._batches:
                if (place := int(held.searchsorted(first))) < len(held):
                    batches.append((held[place:], rows[place:]) if place else (held, rows))
            self._batches, self.start = batches, first
        if self._is_borrowed:
            held, rows = self._batches[-1]
            self._batches[-1], self._is_borrowed = (held.copy(), Observations.concatenate([rows])), False


def _joined(pieces: list[Observations]) -> Observations:
    return pieces[0] if len(pieces) == 1 else Observations.concatenate(pieces)
