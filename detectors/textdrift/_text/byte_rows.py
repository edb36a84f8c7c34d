"""A column of byte strings in one buffer, so that none has to be a Python object."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

POOL = pa.system_memory_pool()  # Arrow's own keeps some 30 MB


def sizes(items: Sequence[str] | Sequence[bytes]) -> NDArray[np.int64]:
    return np.fromiter(map(len, items), np.int64, len(items))


def running(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where each of these lengths starts, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=bounds[1:])
    return bounds


class ByteRows(NamedTuple):
    """Row `i` is `content[bounds[i]:bounds[i + 1]]`.

    >>> ByteRows.of([b"to", b"be", b"or"]).take(np.array([2, 0, 0])).rows()
    [b'or', b'to', b'to']
    """

    content: bytes
    bounds: NDArray[np.int64]

    @classmethod
    def of(cls, rows: Sequence[bytes]) -> "ByteRows":
        return cls(b"".join(rows), running(sizes(rows)))

    def rows(self) -> list[bytes]:
        content = self.content
        return [content[start:end] for start, end in pairwise(self.bounds.tolist())]

    def extended(self, rows: Sequence[bytes]) -> "ByteRows":
        more = ByteRows.of(rows)
        return ByteRows(self.content + more.content, np.append(self.bounds, more.bounds[1:] + len(self.content)))

    def as_arrow(self) -> pa.Array:
        """`pyarrow.array` would import pandas, if it is installed."""
        buffers = [None, pa.py_buffer(self.bounds), pa.py_buffer(self.content)]
        return pa.Array.from_buffers(pa.large_binary(), len(self.bounds) - 1, buffers)

    def take(self, rows: NDArray[np.signedinteger]) -> "ByteRows":
        wanted = pa.Array.from_buffers(pa.from_numpy_dtype(rows.dtype), len(rows), [None, pa.py_buffer(rows)])
        _, bounds, content = pc.take(self.as_arrow(), wanted, memory_pool=POOL).buffers()
        ends = np.frombuffer(bounds, np.int64, len(rows) + 1)
        return ByteRows(content[: ends[-1]].to_pybytes(), ends)
