"""The latest rows, and how often each term occurs in windows of several sizes that end at the last of them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, run_starts
from .._storage.incidents import RecentState
from .terms import TERM, TERMS

STEP = 50
"""Rows are added in multiples of this many."""
WINDOWS = 100 * 2 ** np.arange(8)
"""From 100 to 12,800 rows. The longest holds 38 texts of a subject that has 0.3% of the traffic."""
LONGEST = int(WINDOWS[-1])
DIMENSIONS = 64
UNIT = 127
"""The length of a direction. Directions are whole numbers, so their products are exact on every machine."""

Rows = NDArray[np.intp]
_ONE = np.int16(1)
_NONE_CLAIMED = np.broadcast_to(np.int16(0), (TERMS, len(WINDOWS)))
"""It takes no memory, and stands in until the first incident."""
_VOICE_ROWS = 800
"""A conversation or a message is heard anew after this many rows, or a stream with few of them would fall silent."""


def directions(vectors: NDArray[Any]) -> Floats:
    """Scale each row to the length `UNIT`, in `DIMENSIONS` whole numbers."""
    result = vectors.astype(np.float32)
    if (missing := DIMENSIONS - vectors.shape[1]) > 0:
        result = np.pad(result, [(0, 0), (0, missing)])
    lengths = np.sqrt(np.einsum("ij,ij->i", result, result))
    result *= (UNIT / np.maximum(lengths, 1))[:, None]
    return np.rint(result, out=result)


class Directions:
    """Directions that are kept in a byte a number, and read as floats."""

    _CHUNK_ROWS = 2_048  # their floats stay in the processor's cache

    def __init__(self, values: NDArray[np.int8]) -> None:
        self.values = values

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Floats:
        return self.values[rows].astype(np.float32)

    def __matmul__(self, axis: Floats) -> Floats:
        starts = range(0, max(len(self), 1), self._CHUNK_ROWS)
        return np.concatenate([self[start : start + self._CHUNK_ROWS] @ axis for start in starts])

    def since(self, first: int) -> "Directions":
        return Directions(self.values[first:])


class Batch(NamedTuple):
    """New rows."""

    terms: NDArray[np.uint16]
    """Those that count, row after row."""
    sizes: Rows
    """How many of `terms` each row has."""
    direction: NDArray[np.int8]
    p_value: Floats
    voice: NDArray[np.uint64]
    time: NDArray[np.int64]
    elapsed: int


class Queue:
    """An array that grows at its end and shrinks at its start, each in constant time on average."""

    def __init__(self, values: NDArray[Any]) -> None:
        self._buffer, self._start = values.copy(), 0
        self.values = self._buffer

    def push(self, values: NDArray[Any]) -> None:
        kept, length = len(self.values), len(self.values) + len(values)
        if self._start + length > len(self._buffer):
            if 5 * length > 4 * len(self._buffer):
                self._buffer = np.empty((3 * length // 2, *self.values.shape[1:]), self.values.dtype)
            # Flat arrays that overlap are moved in place, and others through a copy.
            self._buffer.reshape(-1)[: self.values.size], self._start = self.values.reshape(-1), 0
        self.values = self._buffer[self._start : self._start + length]
        self.values[kept:] = values

    def pop(self, count: int) -> NDArray[Any]:
        """What is returned is valid until the next push."""
        leaving, self.values = self.values[:count], self.values[count:]
        self._start += count
        return leaving


class Recent:
    """Up to `LONGEST` rows. Methods take and give their places among these, from 0 for the oldest."""

    def __init__(self, state: RecentState) -> None:
        self.end = state.end
        """How many rows the history has had."""
        self.newest = state.terms[:0]
        """The distinct terms of the rows that were added last."""
        self._directions_from = state.directions_from
        self._direction = Queue(state.direction)
        self._p_value = Queue(state.p_value)
        self._voice, self._owner = Queue(state.voice), Queue(state.owner)
        self._time, self._elapsed = Queue(state.time), Queue(state.elapsed)
        self._terms = Queue(state.terms)
        # The terms of a row lie between two bounds, which count the entries that there have ever been.
        self._bounds = Queue(np.append(0, state.sizes.cumsum(dtype=np.intp)))
        self._is_claimed = Queue(np.zeros(len(state.terms), bool))
        self.counts = np.zeros((TERMS, len(WINDOWS)), np.int16)
        """For each term and window, how many rows hold the term."""
        self.claimed = _NONE_CLAIMED
        """How many of those belong to an incident."""
        self._claimed_until = -LONGEST
        """No row from this one on is claimed."""
        for window, first in enumerate(self._first_entries(WINDOWS).tolist()):
            self.counts[:, window] = np.bincount(state.terms[first:], minlength=TERMS)
        owned = np.flatnonzero(state.owner > 0)
        self.claim(owned, state.owner[owned])

    @staticmethod
    def empty() -> RecentState:
        return RecentState(
            end=0,
            terms=np.zeros(0, TERM),
            sizes=np.zeros(0, np.uint16),
            direction=np.zeros((0, DIMENSIONS), np.int8),
            p_value=np.zeros(0, np.float32),
            voice=np.zeros(0, np.uint32),
            owner=np.zeros(0, np.int32),
            time=np.zeros(0, np.int64),
            elapsed=np.zeros(0, np.int64),
        )

    def state(self) -> RecentState:
        return RecentState(
            end=self.end,
            terms=self._terms.values.copy(),
            sizes=np.diff(self._bounds.values).astype(np.uint16),
            direction=self._direction.values.copy(),
            p_value=self.p_value.copy(),
            voice=self.voice.copy(),
            owner=self.owner.copy(),
            time=self.time.copy(),
            elapsed=self.elapsed.copy(),
            directions_from=self._directions_from,
        )

    def __len__(self) -> int:
        return len(self._owner.values)

    @property
    def start(self) -> int:
        return self.end - len(self)

    @property
    def with_direction(self) -> int:
        """How many of the rows were scored with the present baseline."""
        return min(len(self), self.end - self._directions_from)

    @property
    def direction(self) -> Directions:
        return Directions(self._direction.values)

    @property
    def p_value(self) -> Floats:
        return self._p_value.values

    @property
    def voice(self) -> NDArray[np.uint32]:
        return self._voice.values

    @property
    def owner(self) -> NDArray[np.int32]:
        return self._owner.values

    @property
    def time(self) -> NDArray[np.int64]:
        return self._time.values

    @property
    def elapsed(self) -> NDArray[np.int64]:
        """The clock's elapsed time at the end of each step."""
        return self._elapsed.values

    def push(self, new: Batch) -> tuple[NDArray[np.uint16], NDArray[np.int8]]:
        """Add rows. Return the terms and the directions of those that make way, which are valid until the next push."""
        count = len(new.voice)
        self._terms.push(new.terms)
        self._is_claimed.push(np.zeros(len(new.terms), bool))
        self._bounds.push(new.sizes.cumsum() + self._bounds.values[-1])
        self._direction.push(new.direction)
        self._p_value.push(new.p_value)
        self._voice.push(new.voice >> np.uint64(32))
        self._time.push(new.time)
        self._elapsed.push(np.full(count // STEP, new.elapsed))
        self._owner.push(np.zeros(count, np.int32))
        self.end += count
        self._slide_windows(new.terms, count)
        leaving = max(len(self) - LONGEST, 0)
        entries = int(self._bounds.values[leaving] - self._bounds.values[0])
        self._elapsed.pop(leaving // STEP)
        self._is_claimed.pop(entries)
        for queue in self._bounds, self._p_value, self._voice, self._time, self._owner:
            queue.pop(leaving)
        return self._terms.pop(entries), self._direction.pop(leaving)

    def _first_entries(self, lengths: Rows) -> Rows:
        """Where the terms of the latest so many rows begin."""
        bounds = self._bounds.values
        firsts: Rows = bounds.take(len(self) - lengths, mode="clip") - bounds[0]
        return firsts

    def _slide_windows(self, new_terms: NDArray[np.uint16], new_rows: int) -> None:
        """Add the new terms to every window, and take from each the rows that have just left it."""
        self.newest, counts = tally(new_terms)
        self.counts[self.newest] = self.counts.take(self.newest, axis=0) + counts.astype(np.int16)[:, None]
        begins, ends = self._first_entries(WINDOWS + new_rows).tolist(), self._first_entries(WINDOWS).tolist()
        for window, leaving in enumerate(map(slice, begins, ends)):
            terms = self._terms.values[leaving]
            np.subtract.at(self.counts[:, window], terms, _ONE)
            if self._claimed_until > self.end - new_rows - WINDOWS[window]:
                np.subtract.at(self.claimed[:, window], terms.compress(self._is_claimed.values[leaving]), _ONE)

    def voices(self, rows: Rows) -> NDArray[np.int64]:
        """Equal for rows that are close together, and are of one conversation or, without one, copies."""
        return self.voice[rows] + ((rows + self.start) // _VOICE_ROWS << 32)

    def one_a_voice(self, rows: Rows) -> Rows:
        """The first of these rows of each conversation or, without one, of each message."""
        firsts = dict(zip(self.voice[rows[::-1]].tolist(), rows[::-1].tolist(), strict=True))
        return rows if len(firsts) == len(rows) else np.array(sorted(firsts.values()))

    def entries_in_windows(self) -> NDArray[np.int64]:
        """How many terms the rows of each window hold in all."""
        return len(self._terms.values) - self._first_entries(WINDOWS)

    def holders(self, term: int, first: int = 0) -> Rows:
        """The rows from `first` on in which a term counts."""
        bounds = self._bounds.values
        places = (self._terms.values[bounds[first] - bounds[0] :] == term).nonzero()[0]
        rows: Rows = bounds.searchsorted(places + bounds[first], "right") - 1
        return rows

    def terms_in(self, rows: Rows) -> NDArray[np.uint16]:
        """The terms that count in some rows."""
        return self._terms.values.take(self._entries(rows)[0])

    def _entries(self, rows: Rows) -> tuple[Rows, Rows]:
        """The places of the terms of some rows, and how many each row has."""
        bounds = self._bounds.values
        ends = bounds[rows + 1]
        sizes = ends - bounds[rows]
        places = (ends - sizes.cumsum() - bounds[0]).repeat(sizes)
        return places + np.arange(len(places)), sizes

    def claim(self, rows: Rows, incidents: int | NDArray[np.int32]) -> None:
        """Give rows that have no owner to incidents, so that they are no evidence of another."""
        if not len(rows):
            return
        if self.claimed is _NONE_CLAIMED:
            self.claimed = np.zeros_like(self.counts)
        self.owner[rows], self._claimed_until = incidents, self.end
        places, sizes = self._entries(rows)
        self._is_claimed.values[places] = True
        entry, window = ((len(self) - rows).repeat(sizes)[:, None] <= WINDOWS).nonzero()
        np.add.at(self.claimed.reshape(-1), cells_of(self._terms.values[places[entry]], window), _ONE)


def cells_of(terms: NDArray[np.uint16], windows: Rows) -> Rows:
    """Places in a flattened table that has a row for each term and a column for each window."""
    cells = terms.astype(np.intp)
    cells *= len(WINDOWS)
    cells += windows
    return cells


def tally(terms: NDArray[np.uint16]) -> tuple[NDArray[np.uint16], Rows]:
    """The distinct terms, and how often each occurs. It takes half the time of `np.unique`."""
    ordered = np.sort(terms)
    starts = run_starts(ordered)
    return ordered.take(starts), np.concatenate([starts[1:], [len(terms)]])[: len(starts)] - starts
