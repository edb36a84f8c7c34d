"""Scored texts in columns: all that the stream tests need, small enough to send to another process."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ._packing import pack, unpack


@dataclass(frozen=True)
class Observations:
    """One row per text. Made by `Baseline.observe` and read by `Monitor.consume`."""

    source: NDArray[np.int32]
    """The caller's number for where a text came from, such as a partition."""
    position: NDArray[np.int64]
    """The text's place in its source, such as an offset or a row."""
    fingerprint: NDArray[np.uint64]
    """Equal for texts that differ only in case, spacing, ids, numbers and URLs."""
    conversation: NDArray[np.uint64]
    """A hash of the conversation key; 0 without one."""
    p_value: NDArray[np.float32]
    vector: NDArray[np.int8]
    text: NDArray[np.object_]
    """Masked text for strange rows and for a hashed fraction of the rest; otherwise None."""

    def __len__(self) -> int:
        return len(self.position)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Self:
        """Select rows by slice, mask or index array."""
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Join one or more batches, in order."""
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def to_bytes(self) -> bytes:
        return pack({**vars(self), "text": self.text.tolist()})

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read what `to_bytes` wrote. Raises `BaselineError` if it is damaged."""
        columns = unpack(data, "the scored batch")
        return cls(**{**columns, "text": np.array(columns["text"], dtype=object)})
