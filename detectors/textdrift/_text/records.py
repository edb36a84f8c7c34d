"""The one record type that goes from a file, a topic or a list to the baseline."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass, field, fields, replace
from itertools import accumulate, chain, compress, islice
from operator import attrgetter, length_hint
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._errors import InputError
from .probabilities import BAD_PROBABILITIES, entropy_of
from .segments import segment_keys
from .usable import as_iterable, as_list, reject_reason

MOST_PARTS = 4
ONLY_PART = ""
"""The name of the part where a record has just one text."""

_END: Any = object()
_BATCH_CHARACTERS = 16_000_000
_TAKEN_AT_ONCE = 16

Column = Iterable[Any] | None
PlainTexts = Iterable[Any] | Mapping[str, Iterable[Any]]
"""One text for each record, or a mapping from the name of each part to its texts."""


class Gap(NamedTuple):
    """Where a text was missing, blank or otherwise rejected."""

    row: int
    """How many of its batch's usable texts come before it."""
    position: int
    part: str
    segment: str
    conversation: Any
    time: Any


@dataclass(frozen=True, kw_only=True)
class Records:
    """A batch of usable texts, in columns that line up. A column that the source lacks is None.

    Every call that takes texts also takes one `Records`, or an iterable of them.

    >>> records = Records.of(["Where is my parcel?", " ", "It came broken"], conversations=["a", "b", "c"])
    >>> records.texts, records.conversations
    (['Where is my parcel?', 'It came broken'], ['a', 'c'])
    >>> records.positions.tolist(), records.rejected
    ([0, 2], {1: 'empty_text'})

    A record with several texts has a row for each, and is rejected only if none is usable.

    >>> records = Records.of({"prompt": ["Hello", "Thanks"], "response": ["Hi!", None]})
    >>> records.positions.tolist(), records.parts, records.rejected
    ([0, 0, 1], ['prompt', 'response', 'prompt'], {})
    """

    texts: list[str]
    positions: NDArray[np.int64]
    """The place of each text's record in its source, such as a row or an offset."""
    rejected: dict[int, str] = field(default_factory=dict)
    """The position of each record that was left out, and the reason."""
    gaps: tuple[Gap, ...] = ()
    """Each text that was left out, also of a record that has another. A monitor counts these as empty."""

    times: list[Any] | None = None
    """Seconds since 1970, `datetime`s or ISO 8601 strings. One that is None or unreadable counts as unknown."""
    conversations: list[Any] | None = None
    segments: list[str] | None = None
    """`of` makes these keys from a mapping of each field, such as a tenant or a locale, to its values."""
    parts: list[str] | None = None
    """Which of its record's texts each one is, such as the prompt or the response."""
    labels: list[Any] | None = None
    probabilities: list[Any] | None = None
    """What the user's own classifier predicted, in a form that `entropy_of` reads."""

    @classmethod
    def of(cls, texts: PlainTexts, positions: ArrayLike | None = None, **columns: Column) -> Self:
        """Keep the rows that can be scored, and note the others in `rejected`. Positions count from 0 by default."""
        parts = {name: as_list(values, "texts") for name, values in _by_part(texts).items()}
        count = len(next(iter(parts.values())))
        given: dict[str, Any] = {name: list(column) for name, column in _given(columns).items()}
        _require_length(count, parts | given)
        places = np.arange(count) if positions is None else np.full(count, positions, np.int64)
        if ONLY_PART in parts:
            return cls(texts=parts[ONLY_PART], positions=places, **given)._usable()
        given = {name: _interleaved([column] * len(parts)) for name, column in given.items()}
        every_text = _interleaved(parts.values())
        return cls(texts=every_text, positions=places.repeat(len(parts)), parts=list(parts) * count, **given)._usable()

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def columns(self) -> dict[str, list[Any]]:
        """The optional columns that are present, by name."""
        return {name: column for name in COLUMNS if (column := getattr(self, name)) is not None}

    def where(self, kept: Sequence[bool], rejected: dict[int, str] | None = None) -> Self:
        """Return the rows that are `kept`, with these records as `rejected`. With any, the other rows become gaps."""
        selected = self._selected(kept)
        return selected if rejected is None else replace(selected, rejected=rejected, gaps=self._gaps_without(kept))

    def _gaps_without(self, kept: Sequence[bool]) -> tuple[Gap, ...]:
        def item(column: list[Any] | None, row: int, default: Any = None) -> Any:
            return default if column is None else column[row]

        new = [
            Gap(
                row=row,
                position=int(self.positions[row]),
                part=item(self.parts, row, ONLY_PART),
                segment=item(self.segments, row, ""),
                conversation=item(self.conversations, row),
                time=item(self.times, row),
            )
            for row, is_kept in enumerate(kept)
            if not is_kept
        ]
        kept_before = list(accumulate(kept, initial=0))
        return tuple(
            gap._replace(row=kept_before[gap.row]) for gap in sorted([*self.gaps, *new], key=attrgetter("row"))
        )

    def _selected(self, kept: Sequence[bool]) -> Self:
        columns: dict[str, Any] = {name: list(compress(column, kept)) for name, column in self.columns.items()}
        texts, positions = list(compress(self.texts, kept)), self.positions[np.array(kept, bool)]
        return type(self)(texts=texts, positions=positions, **columns)

    def stretch(self, rows: slice) -> Self:
        """Return neighbouring rows, without what was left out between them."""
        columns: dict[str, Any] = {name: column[rows] for name, column in self.columns.items()}
        return type(self)(texts=self.texts[rows], positions=self.positions[rows], **columns)

    def by_part(self) -> dict[str, Self]:
        """Return the rows of each part that has any."""
        if self.parts is None:
            return {ONLY_PART: self}
        return {name: self.where([part == name for part in self.parts]) for name in dict.fromkeys(self.parts)}

    def _usable(self) -> Self:
        reasons = list(map(reject_reason, self.texts))
        if self.probabilities is not None:
            pairs = zip(reasons, map(entropy_of, self.probabilities), strict=True)
            reasons = [reason or (BAD_PROBABILITIES if entropy is None else None) for reason, entropy in pairs]
        if not any(reasons):
            return self
        usable = self.where([not reason for reason in reasons], {})
        with_text = set(usable.positions.tolist()) if self.parts else set()
        places = zip(self.positions.tolist(), reasons, strict=True)
        return replace(usable, rejected={at: reason for at, reason in places if reason and at not in with_text})


COLUMNS = tuple(column.name for column in fields(Records) if column.default is None)
"""The names of the optional columns."""

Texts = PlainTexts | Records | Iterable[Records]
"""What the library's calls read."""


def in_batches(texts: Texts, size: int, start: int = 0, **columns: Column) -> Iterator[Records]:
    """Read plain texts and their columns in step, `size` at a time, with positions from `start`. Records pass as is."""
    parts, given = _by_part([texts] if isinstance(texts, Records) else texts), _given(columns)
    (leading, items), *other_parts = parts.items()
    if isinstance(items, Sized):  # refuse before any text is taken
        _require_length(len(items), {name: one for name, one in (parts | given).items() if isinstance(one, Sized)})
    remaining = iter(items)
    if (first := next(remaining, _END)) is not _END:
        remaining = chain([first], remaining)
    if isinstance(first, Records):
        if given:
            raise InputError(f"give {' and '.join(given)} inside the Records, not beside them")
        yield from remaining
        return
    beside, others = ({name: iter(column) for name, column in group} for group in (given.items(), other_parts))
    while True:
        batch = _take(remaining, size)
        count = max(len(batch), 1)  # at the end, one more item shows a column that is too long
        batch_parts = {leading: batch} | {name: list(islice(column, count)) for name, column in others.items()}
        batch_columns = {name: list(islice(column, count)) for name, column in beside.items()}
        records = Records.of(batch_parts, np.arange(start, start + len(batch)), **batch_columns)
        if not batch:
            return
        yield records
        start += len(batch)


def _by_part(texts: PlainTexts) -> dict[str, Iterable[Any]]:
    parts = texts if isinstance(texts, Mapping) else {ONLY_PART: texts}
    if not 1 <= len(parts) <= MOST_PARTS:
        raise InputError(f"texts must be one column, or a mapping of at most {MOST_PARTS} parts; got {len(parts)}")
    return {str(name): as_iterable(values, "texts") for name, values in parts.items()}


def _given(columns: dict[str, Column]) -> dict[str, Iterable[Any]]:
    if isinstance(segments := columns.get("segments"), Mapping):
        columns = {**columns, "segments": segment_keys(segments) if segments else None}
    return {name: as_iterable(column, name) for name, column in columns.items() if column is not None}


def _require_length(count: int, columns: Mapping[str, Sized]) -> None:
    for name, column in columns.items():
        if len(column) != count:
            raise InputError(f"texts and {name} must have the same length: one item per text")


def _interleaved(columns: Iterable[list[Any]]) -> list[Any]:
    return list(chain.from_iterable(zip(*columns, strict=True)))


def _take(texts: Iterator[Any], size: int) -> list[Any]:
    """Return the next `size` texts, or fewer if they are so long that memory would suffer."""
    batch: list[Any] = []
    characters = 0
    while len(batch) < size and characters < _BATCH_CHARACTERS:
        if not (few := list(islice(texts, min(_TAKEN_AT_ONCE, size - len(batch))))):
            break
        batch += few
        characters += sum(map(length_hint, few))
    return batch
