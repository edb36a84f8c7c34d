"""What is usual: how common each term has been, how busy at its busiest, and a sample of the texts' meanings."""

import numpy as np
from numpy.typing import NDArray

from .._arrays import run_starts
from .._storage.incidents import Bursts, Instant, PastState
from .._text.times import DAY
from .busiest import Busiest
from .clock import HOUR, Clock
from .recent import DIMENSIONS, LONGEST, WINDOWS, Directions, cells_of
from .statistics import at_least, uniform_draws
from .terms import TERMS

_PERIOD_ROWS, _PERIOD = 2_000, 6 * HOUR
"""A burst becomes usual after one to two periods: not while it builds up, and before the same hour of the next day."""
_MEAN_HALF_LIFE_ROWS, _MEAN_HALF_LIFE = 50_000, 14 * DAY
_BURST_HALF_LIFE_ROWS, _BURST_HALF_LIFE = 100_000, 35 * DAY  # what comes weekly keeps 87% of its level
_SAMPLE = LONGEST
_MOST_UNMERGED = 64
_NO_BURSTS = Bursts(np.zeros(0, np.int32), np.zeros(0, np.float32))


def _joined(parts: list[Bursts]) -> Bursts:
    return Bursts(np.concatenate([one.cells for one in parts]), np.concatenate([one.counts for one in parts]))


def _chosen(bursts: Bursts, which: NDArray[np.bool_]) -> Bursts:
    return Bursts(bursts.cells.compress(which), bursts.counts.compress(which))


def _highest(parts: list[Bursts]) -> Bursts:
    """The highest count of each cell."""
    bursts = _joined(parts)
    order = bursts.cells.argsort()
    starts = run_starts(bursts.cells[order])
    return Bursts(bursts.cells[order[starts]], np.maximum.reduceat(bursts.counts[order], starts))


class Past:
    """Everything fades by rows or by time, whichever is slower, so it spans weeks at any volume."""

    def __init__(self, state: PastState) -> None:
        self.texts = state.texts
        self.counts = state.counts.copy()
        self.entries = float(state.entries)
        self.busiest = Busiest(state.busiest)
        self._rising, self._waiting, self._due = [state.rising], state.waiting, state.due
        self._period_start = state.period_start
        self._sample = np.zeros((_SAMPLE, DIMENSIONS), np.int8)
        self._sample[: len(state.directions)] = state.directions
        self._sampled, self._sampled_from = len(state.directions), state.sampled_from

    @staticmethod
    def empty() -> PastState:
        counts, sample = np.zeros(TERMS, np.float32), np.zeros((0, DIMENSIONS), np.int8)
        return PastState(
            0.0, 0.0, counts, sample, 0.0, _NO_BURSTS, _NO_BURSTS, _NO_BURSTS, np.zeros(0, np.int64), Instant()
        )

    def state(self) -> PastState:
        return PastState(
            texts=self.texts,
            entries=self.entries,
            counts=self.counts.copy(),
            directions=self.directions.values.copy(),
            sampled_from=self._sampled_from,
            busiest=self.busiest.state(),
            rising=_highest(self._rising),
            waiting=self._waiting,
            due=self._due,
            period_start=self._period_start,
        )

    @property
    def directions(self) -> Directions:
        return Directions(self._sample[: self._sampled])

    def add(self, terms: NDArray[np.uint16], directions: NDArray[np.int8], row: int) -> None:
        """Take the rows that are no longer recent, which end at `row`."""
        self.texts += len(directions)
        self.entries += len(terms)
        np.add.at(self.counts, terms, np.float32(1))
        if len(directions) and directions[0].any():  # rows from before a change of baseline have none
            self._add_to_sample(directions, row)

    def _add_to_sample(self, directions: NDArray[np.int8], row: int) -> None:
        """Reservoir sampling (Vitter 1985), with a hash of each row's number for the random draw."""
        self._sampled_from += len(directions)
        if self._sampled < _SAMPLE:
            fitting = directions[: _SAMPLE - self._sampled]
            self._sample[self._sampled : self._sampled + len(fitting)] = fitting
            self._sampled += len(fitting)
            return
        slots = (uniform_draws(np.arange(row - len(directions), row)) * self._sampled_from).astype(np.intp)
        kept = (slots < _SAMPLE).nonzero()[0]
        self._sample[slots.take(kept)] = directions.take(kept, axis=0)

    def note_bursts(self, terms: NDArray[np.uint16], windows: NDArray[np.intp], counts: NDArray[np.int16]) -> None:
        self._rising.append(Bursts(cells_of(terms, windows).astype(np.int32), counts.astype(np.float32)))
        if len(self._rising) > _MOST_UNMERGED:
            self._rising = [_highest(self._rising)]

    def take_back(self, earlier: dict[int, list[float]]) -> None:
        """Forget the latest bursts of some terms, given what `busiest` held for them before."""
        terms = list(earlier)
        self.busiest.reset(earlier)
        rising = _joined(self._rising)
        self._rising = [_chosen(rising, ~np.isin(rising.cells // len(WINDOWS), terms))]
        kept = ~np.isin(self._waiting.cells // len(WINDOWS), terms)
        self._waiting, self._due = _chosen(self._waiting, kept), self._due[kept]

    def age(self, clock: Clock) -> float:
        """If a period has ended, let the past fade, and let the bursts that are old enough count as usual.

        Return the share of the mean counts that is kept.
        """
        start, now = self._period_start, clock.now
        if not clock.has_passed(start, _PERIOD_ROWS, _PERIOD):
            return 1.0

        def fading(half_life_rows: int, half_life: int) -> float:
            by_rows, by_time = (now.row - start.row) / half_life_rows, (now.elapsed - start.elapsed) / half_life
            return float(0.5 ** (min(by_rows, by_time) if clock.running else by_rows))

        kept = fading(_MEAN_HALF_LIFE_ROWS, _MEAN_HALF_LIFE)
        self.counts *= kept
        self.texts, self.entries, self._sampled_from = self.texts * kept, self.entries * kept, self._sampled_from * kept
        self._sampled_from = max(self._sampled_from, float(self._sampled))
        self.busiest.fade(fading(_BURST_HALF_LIFE_ROWS, _BURST_HALF_LIFE))
        self._accept_bursts(now.row)
        self._set_bursts_aside(now.row)
        self._period_start = now
        return kept

    def _set_bursts_aside(self, row: int) -> None:
        """A burst waits until its window lies wholly before the present one, or a slow surge would hide itself."""
        rising, self._rising = _highest(self._rising), [_NO_BURSTS]
        self._waiting = _joined([self._waiting, Bursts(rising.cells, at_least(rising.counts).astype(np.float32))])
        self._due = np.append(self._due, row + WINDOWS[rising.cells % len(WINDOWS)])

    def _accept_bursts(self, row: int) -> None:
        is_due = self._due <= row
        self.busiest.raise_to(_chosen(self._waiting, is_due))
        self._waiting, self._due = _chosen(self._waiting, ~is_due), self._due[~is_due]
