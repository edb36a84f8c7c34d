"""Scored texts in columns: all that the stream tests need, small enough to send to another process."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ._shape.traits import EMPTY
from ._storage.packing import pack, unpack
from ._text.masking import Masking


@dataclass(frozen=True)
class Observations:
    """One row per text. Made by `Baseline.observe` and read by `Monitor.consume`.

    >>> _, rows = baseline.observe(normal[:100])
    >>> len(Observations.from_bytes(rows.to_bytes())[:10])
    10
    """

    source: NDArray[np.int32]
    """The caller's number for where a text came from, such as a partition."""
    position: NDArray[np.int64]
    """The text's place in its source, such as an offset or a row."""
    time: NDArray[np.int64]
    """In milliseconds since 1970; 0 if it is unknown."""
    part: NDArray[np.uint8]
    """The place of the text's part in `Baseline.parts`; 0 if there is only one."""
    segment: NDArray[np.object_]
    """The key of the text's segments; "" without any."""
    fingerprint: NDArray[np.uint64]
    """Equal for texts that differ only in case, spacing, ids, numbers and URLs."""
    conversation: NDArray[np.uint64]
    """A hash of the conversation key; 0 without one."""
    p_value: NDArray[np.float32]
    vector: NDArray[np.int8]
    terms: NDArray[np.object_]
    """The hashes of the text's words, as bytes."""
    text: NDArray[np.object_]
    """Masked and shortened by `Baseline.observe`, but raw inside `Monitor.update`. None where it has been dropped."""
    shape: NDArray[np.uint32] = field(default_factory=lambda: np.zeros(0, np.uint32))
    """The form of the raw text: its traits, language and length. It is 0 where that was not measured."""

    def __post_init__(self) -> None:
        if len(self.shape) != len(self.position):
            object.__setattr__(self, "shape", np.zeros(len(self.position), np.uint32))

    @property
    def usable(self) -> NDArray[np.bool_]:
        """Which rows were scored. The others stand for empty texts; see `Baseline.observe`."""
        usable: NDArray[np.bool_] = np.equal(self.shape & EMPTY, 0)
        return usable

    def __len__(self) -> int:
        return len(self.position)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Self:
        """Select rows by slice, mask or index array."""
        return type(self)(**{name: column[rows] for name, column in vars(self).items()})

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Join one or more batches, in order."""
        return cls(*(np.concatenate([getattr(part, one.name) for part in parts]) for one in fields(cls)))

    def masked(self, masking: Masking) -> Self:
        """Mask the texts again, since they may have been scored under other settings."""
        return replace(self, text=np.fromiter(masking.each(self.text.tolist()), object, len(self)))

    def slimmed(self) -> Self:
        """Drop what the drift side can do without: the terms, and the text of the rows that are not `carried`."""
        text = np.where(carried(self.p_value, self.position), self.text, np.array(None))
        return replace(self, terms=np.full(len(self), b"", object), text=text)

    def to_bytes(self) -> bytes:
        return pack(self)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Read what `to_bytes` wrote. Raises `BaselineError` if it is damaged."""
        return unpack(data, cls, "the scored batch")


CARRY_LEVEL = 0.1
"""Texts with a p-value up to this all carry their text."""
CARRY_ONE_IN = 10
"""Of the other texts, this few do."""


def carried(p_value: NDArray[np.float32], position: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Which rows carry their text. The choice depends on the position, so copies of a common message are not lost."""
    mixed = position.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    chosen: NDArray[np.bool_] = (p_value <= CARRY_LEVEL) | (mixed < np.uint64(2**64 // CARRY_ONE_IN))
    return chosen


def stands_for(p_value: NDArray[np.float32]) -> NDArray[np.float64]:
    """How many texts each carried text stands for."""
    return np.where(p_value <= CARRY_LEVEL, 1.0, CARRY_ONE_IN)
