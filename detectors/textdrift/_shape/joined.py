"""A batch of texts as one array, with a byte for each character."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .._text.byte_rows import sizes
from .characters import KINDS
from .words import Words

Places = NDArray[np.intp]

_HEAD, _TAIL = 500, 300  # characters that are read of a long text; with more, a language's votes could overflow a byte


class Joined:
    """A line break stands before each text. Characters beyond Latin-1 are question marks."""

    def __init__(self, whole: Sequence[str]) -> None:
        self.texts = list(map(str.rstrip, whole))
        """Without the middle of a long one."""
        self.lengths = sizes(self.texts)
        self.sizes = np.minimum(self.lengths, _HEAD + 1 + _TAIL)
        for row in np.flatnonzero(self.lengths > self.sizes).tolist():
            self.texts[row] = f"{self.texts[row][:_HEAD]}\n{self.texts[row][-_TAIL:]}"
        self.ends = np.cumsum(self.sizes + 1)
        self.starts = self.ends - self.sizes
        joined = "\n".join(["", *self.texts]).encode("latin-1", "replace")
        self.bytes, self.kinds = np.frombuffer(joined, np.uint8), np.frombuffer(joined.translate(KINDS), np.uint8)
        self.held = np.bitwise_or.reduceat(self.kinds, self.starts - 1)
        """The kinds of all the characters of each text."""
        self.words = Words(joined, self.starts)

    def rows_at(self, places: Places) -> Places:
        return self.ends.searchsorted(places, side="right")

    def locate(self, places: Places) -> tuple[list[int], list[int]]:
        """The row of each place, and how far into that text it is."""
        rows = self.rows_at(places)
        return rows.tolist(), (places - self.starts[rows]).tolist()
