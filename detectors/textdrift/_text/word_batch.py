"""Split a batch of texts into words once, for every step that reads them word by word.

Arrow splits and numbers the words without the interpreter's lock, so Python sees each distinct word only once.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .steady import steady
from .usable import MAX_CHARACTERS

# `steady` reads all digits alike, so this makes one word of all order numbers. The controls are spaces to `str.split`.
_FOLDED = bytes.maketrans(b"123456789\x1c\x1d\x1e\x1f", b"000000000    ")
_POOL = pa.system_memory_pool()  # Arrow's own keeps some 30 MB


def sizes(items: Sequence[str] | Sequence[bytes]) -> NDArray[np.int64]:
    return np.fromiter(map(len, items), np.int64, len(items))


def _running(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.append(0, lengths.cumsum())


def _as_array(kind: pa.DataType, content: bytes, bounds: NDArray[np.int64]) -> pa.Array:
    """`pyarrow.array` would import pandas, if it is installed."""
    return pa.Array.from_buffers(kind, len(bounds) - 1, [None, pa.py_buffer(bounds), pa.py_buffer(content)])


class Joined(NamedTuple):
    """Some bytes for each text: `content[bounds[i]:bounds[i + 1]]`."""

    content: bytes
    bounds: NDArray[np.int64]

    @classmethod
    def of(cls, rows: Sequence[bytes]) -> "Joined":
        return cls(b"".join(rows), _running(sizes(rows)))

    def rows(self) -> list[bytes]:
        content = self.content
        return [content[start:end] for start, end in pairwise(self.bounds.tolist())]


class WordBatch:
    """The `steady` form of what stands between the spaces in the first `MAX_CHARACTERS` of each text.

    >>> batch = WordBatch(["to be or not to be", "order #1234567"])
    >>> batch.joined([word.encode()[:1] for word in batch.distinct]).rows()
    [b'tbontb', b'o']
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts, self.lengths = texts, sizes(texts)
        lengths = self.lengths
        if lengths.max(initial=0) > MAX_CHARACTERS:
            texts = [text.lstrip()[:MAX_CHARACTERS] for text in texts]
            lengths = sizes(texts)
        content, split = "".join(texts).encode().translate(_FOLDED), pc.ascii_split_whitespace
        if not content.isascii():
            lengths, split = sizes(list(map(str.encode, texts))), pc.utf8_split_whitespace
        words = split(_as_array(pa.large_string(), content, _running(lengths)), memory_pool=_POOL)
        numbered = pc.dictionary_encode(words.values, memory_pool=_POOL)
        self._numbers, self._first_words = numbered.indices, np.frombuffer(words.buffers()[1], np.int32, len(texts) + 1)
        self.distinct: list[str] = [
            word if word.isalpha() else steady(word) for word in numbered.dictionary.to_pylist()
        ]
        """Some are empty, and some have become equal."""

    @classmethod
    def of(cls, texts: Sequence[str] | Self) -> Self:
        return texts if isinstance(texts, cls) else cls(texts)  # type: ignore[arg-type]

    def __len__(self) -> int:
        return len(self.texts)

    def joined(self, of_distinct: Sequence[bytes]) -> Joined:
        """Given some bytes for each distinct word, return for each text those of its words in a row."""
        of_words = pc.take(_as_array(pa.large_binary(), *Joined.of(of_distinct)), self._numbers, memory_pool=_POOL)
        _, word_bounds, content = of_words.buffers()
        bounds = np.frombuffer(word_bounds, np.int64, len(of_words) + 1)[self._first_words]
        return Joined(content.to_pybytes()[: bounds[-1]], bounds)
