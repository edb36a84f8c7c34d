"""The rows that the tests look at, and the units that they count in.

All are counted from the start of the stream, so that no verdict depends on how it was cut into batches.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .._observations import Observations
from .._packing import stored

BLOCK = 50
"""The mini-batch: tests give a reading after each."""
STEP = 250
"""Costlier checks run this often."""
EPOCH = 500
"""A message counts as evidence once in each epoch, however often it is repeated."""
RECENT = 1_500
"""An episode ends when this many texts show no drift."""
WINDOW = 2_000
"""How many rows a monitor keeps."""

_TEXT_BYTES = 160_000


@stored("window")
@dataclass(frozen=True)
class Window:
    """The latest rows of a stream, in whole blocks."""

    rows: Observations
    fresh: NDArray[np.bool_]
    """Whether each row is the first copy of its message in its epoch."""
    end: int
    """How many rows the stream has had."""

    @classmethod
    def empty(cls, like: Observations) -> "Window":
        return cls(like[:0], np.zeros(0, bool), 0)

    def __len__(self) -> int:
        return len(self.fresh)

    @property
    def start(self) -> int:
        return self.end - len(self)

    def between(self, start: int, end: int) -> "Window":
        """The part from one count of rows to another, as far as it is held."""
        part = slice(max(start - self.start, 0), end - self.start)
        return Window(self.rows[part], self.fresh[part], end)

    def extended(self, new: Observations) -> "Window":
        rows = Observations.concatenate([self.rows, new])
        overlap = self.end % EPOCH
        messages = rows.fingerprint[len(self) - overlap :]
        fresh = np.zeros(len(messages), bool)
        for start in range(0, len(messages), EPOCH):
            fresh[start + np.unique(messages[start : start + EPOCH], return_index=True)[1]] = True
        return Window(rows, np.append(self.fresh, fresh[overlap:]), self.end + len(new))

    def with_bounded_text(self) -> "Window":
        """Keep only the newest texts that fit in a snapshot."""
        sizes = [len(text.encode()) if text else 0 for text in self.rows.text[::-1]]
        fits = np.cumsum(sizes)[::-1] <= _TEXT_BYTES
        return replace(self, rows=replace(self.rows, text=np.where(fits, self.rows.text, np.array(None))))

    def clumping(self) -> float:
        """The most by which conversations can multiply a variance: the mean size of a row's conversation.

        It is taken over the whole window or its last step, whichever is larger.
        """
        if not self.rows.conversation.any():
            return 1.0
        keys, key_of, sizes = np.unique(self.rows.conversation[self.fresh], return_inverse=True, return_counts=True)
        # A key on a tenth of the window names a tenant or a default, and must not blind the tests.
        real = (keys != 0) & (sizes <= WINDOW // 10)
        counts = sizes, np.bincount(key_of[-STEP:], minlength=len(keys))
        return 1 + max(float(count[real] @ (count[real] - 1)) / max(int(count.sum()), 1) for count in counts)


@dataclass(frozen=True)
class Advance:
    """New blocks, with the window before them."""

    window: Window
    start: int

    @cached_property
    def new(self) -> Window:
        return self.window.between(self.start, self.window.end)

    @property
    def ends(self) -> range:
        """The count of rows after each new block."""
        return range(self.start + BLOCK, self.window.end + 1, BLOCK)

    @cached_property
    def clumping(self) -> NDArray[np.float64]:
        """`Window.clumping` after each new block."""
        if not self.window.rows.conversation.any():
            return np.ones(len(self.ends))
        return np.array([self.window.between(end - WINDOW, end).clumping() for end in self.ends])


@dataclass(frozen=True)
class Readings:
    """What a test says after each new block."""

    level: list[float]
    """The statistic as a fraction of its threshold: the test fires from 1."""
    quiet: list[bool]
    """Whether the recent rows look like the reference. Between quiet and firing, an episode stays as it is."""
    onset: list[int]
    """The count of rows before the change, should the test be firing."""


def trailing_sums(values: NDArray[np.int64], length: int, count: int) -> NDArray[np.int64]:
    """Sum up to `length` items ending at each of the last `count`. Integers keep this exact, whatever came before."""
    totals = np.concatenate([np.zeros_like(values[:1]), values.cumsum(axis=0)])
    ends = np.arange(len(values) - count, len(values)) + 1
    sums: NDArray[np.int64] = totals[ends] - totals[np.maximum(ends - length, 0)]
    return sums
