"""The rows that the tests look at, and the units that they count in.

All are counted from the start of the stream, so that no verdict depends on how it was cut into batches.
"""

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from .._arrays import run_starts
from .._observations import Observations
from .._storage.drift import WindowState
from .._text.masking import Masking
from .._text.times import as_datetime

BLOCK = 50
"""The mini-batch: tests give a reading after each."""
STEP = 250
"""Costlier checks run this often."""
REPEAT_SPAN = 500
"""A message counts as evidence once in each span of this many texts, however often it is repeated."""
RECENT = 1_500
"""An episode ends when this many texts show no drift."""
WINDOW = 2_000
"""How many rows a monitor keeps."""
LENGTHS = (STEP, 500, 1_000, RECENT, WINDOW)
"""The windows in which a shift is sought: short ones find a large shift soon, and long ones a small shift at all."""

_TEXT_BYTES = 160_000
"""With the 2,000 rows' other columns, a window then takes less than half of a Kafka record of 1 MB."""
_LARGEST_CONVERSATION = WINDOW // 10
"""A key on more rows names a tenant or a default, and must not blind the tests."""


def first_copies(messages: NDArray[np.uint64], period: int) -> NDArray[np.bool_]:
    """Whether each row is the first copy of its message among its `period` rows."""
    keys = messages + np.arange(len(messages), dtype=np.uint64) // np.uint64(period)
    order = keys.argsort()
    first = np.zeros(len(keys), bool)
    first[np.minimum.reduceat(order, run_starts(keys[order]))] = True
    return first


@dataclass(frozen=True)
class Window:
    """The latest rows of a stream, in whole blocks."""

    rows: Observations
    first_copy: NDArray[np.bool_]
    """Whether each row is the first copy of its message in its `REPEAT_SPAN`."""
    end: int
    """How many rows the stream has had."""

    @classmethod
    def empty(cls, like: Observations) -> "Window":
        return cls(like[:0], np.zeros(0, bool), 0)

    @classmethod
    def of(cls, state: WindowState) -> "Window":
        return cls(state.rows, state.first_copy, state.end)

    @property
    def state(self) -> WindowState:
        return WindowState(self.rows, self.end, self.first_copy)

    def __len__(self) -> int:
        return len(self.first_copy)

    @property
    def start(self) -> int:
        return self.end - len(self)

    @property
    def time(self) -> datetime | None:
        """Of the last row."""
        return as_datetime(self.rows.time[-1])

    def between(self, start: int, end: int) -> "Window":
        """The part from one count of rows to another, as far as it is held."""
        part = self.rows_between(start, end)
        return Window(self.rows[part], self.first_copy[part], end)

    def copied(self) -> "Window":
        return Window(self.rows[np.arange(len(self))], self.first_copy.copy(), self.end)

    def rows_between(self, start: int, end: int) -> slice:
        first = self.start
        return slice(max(start - first, 0), end - first)

    def extended(self, new: Observations) -> "Window":
        rows = Observations.concatenate([self.rows, new])
        overlap = self.end % REPEAT_SPAN
        first_copy = first_copies(rows.fingerprint[len(self) - overlap :], REPEAT_SPAN)
        return Window(rows, np.append(self.first_copy, first_copy[overlap:]), self.end + len(new))

    def with_masked_text(self, masking: Masking) -> "Window":
        """Mask the texts, whatever they were scored with, and keep only the newest that fit in a snapshot."""
        return replace(self, rows=self.rows.masked(masking))._with_bounded_text()

    def _with_bounded_text(self) -> "Window":
        held, sizes = self.rows.text.astype(bool), np.zeros(len(self), np.int64)
        if len("".join(self.rows.text[held]).encode()) <= _TEXT_BYTES:
            return self
        sizes[held] = [len(text.encode()) for text in self.rows.text[held]]
        fits = sizes[::-1].cumsum()[::-1] <= _TEXT_BYTES
        return replace(self, rows=replace(self.rows, text=np.where(fits, self.rows.text, np.array(None))))

    def clumping(self) -> float:
        """The most by which conversations can multiply a variance: the mean size of a row's conversation.

        This is the design effect of cluster sampling (Kish 1965, "Survey Sampling") for texts that are all alike within
        a conversation: 1 + sum(size * (size - 1)) / rows. It is taken over the whole window or its last step,
        whichever is larger.
        """
        if not self.rows.conversation.any():
            return 1.0
        counted = self.rows.conversation[self.first_copy]
        keys, key_of, sizes = np.unique(counted, return_inverse=True, return_counts=True)
        real = (keys != 0) & (sizes <= _LARGEST_CONVERSATION)
        counts = sizes, np.bincount(key_of[-STEP:], minlength=len(keys))
        return 1 + max(float(count[real] @ (count[real] - 1)) / max(int(count.sum()), 1) for count in counts)
