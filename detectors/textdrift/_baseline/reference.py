"""Gather reference texts: skip the unusable, put them in order of time, and sample the too many."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._errors import InputError
from .._shape import usual
from .._shape.measuring import measure
from .._shape.traits import Shapes
from .._storage.cleaning import CleaningState
from .._storage.shape import Usual
from .._text.cleaning import Cleaner, CleaningFit, CleaningReport, to_show
from .._text.masking import Masking
from .._text.probabilities import entropies
from .._text.records import Records
from .._text.times import UNKNOWN, milliseconds
from .._text.usable import name_of
from .timeline import Row, Timeline

MIN_REFERENCE = 100
"""With fewer held-out scores, no p-value could reach the 0.01 at which a text is flagged."""
MAX_REFERENCE = 24_000
"""Bounds the time and memory of a fit, which embeds every sampled text with a transformer."""


@dataclass(frozen=True)
class Reference:
    rows: list[Row]
    """A uniform sample of at most `MAX_REFERENCE` usable texts, cleaned and in their order."""
    usable: int
    rejected: int
    timeline: Timeline | None
    """All usable texts, unwrapped but not yet trimmed, if the reference has an order."""
    cleaning: CleaningState
    cleaning_report: CleaningReport
    to_show: dict[str, str]
    """Cleaned texts that hold a value whose cue was dropped, each with its form without that value."""
    shape: Usual
    shares: list[float] | None = None
    """For each row, the share of traffic that is like it, if it is a labelled sample; 0 for the others."""
    repeats: list[int] | None = None
    """For each row, how many more copies of it the reference is taken to hold."""

    def column(self, name: str) -> list[Any]:
        return [getattr(row, name) for row in self.rows]


def gather(
    batches: Iterable[Records], in_order: bool, seed: int, extract: str | None, masking: Masking
) -> dict[str, Reference]:
    """Return each part's reference, in one pass. Batches have an order if they have times or are `in_order`."""
    parts: dict[str, _Gathering] = {}
    rejected, gaps = 0, defaultdict[str, Counter[str]](Counter)
    for batch in batches:
        rejected += len(batch.rejected)
        for gap in batch.gaps:
            by_segment = gaps[gap.part]
            by_segment[gap.segment if gap.segment in by_segment or len(by_segment) < MAX_REFERENCE else ""] += 1
        for name, records in batch.by_part().items():
            if name not in parts:
                parts[name] = _Gathering(name, batch.times is not None, in_order, seed, extract)
            parts[name].add(records)
    if not parts:
        require_enough(0, "usable texts")
    return {name: part.reference(rejected, gaps[name], masking) for name, part in parts.items()}


class _Gathering:
    """The rows of one part as they come in. No raw text is kept."""

    def __init__(self, part: str, has_times: bool, in_order: bool, seed: int, extract: str | None) -> None:
        self._what = f"usable texts in the part {part!r}" if part else "usable texts"
        self._has_times, self._cleaning = has_times, CleaningFit(extract)
        self._reservoir = _Reservoir(seed)
        self._timeline = Timeline() if has_times or in_order else None

    def add(self, records: Records) -> None:
        unwrapped = replace(records, texts=self._cleaning.unwrap(records.texts))
        (self._timeline or self._reservoir).add(_rows(unwrapped, measure(records.texts)))

    def reference(self, rejected: int, gaps: Counter[str], masking: Masking) -> Reference:
        timeline, reservoir = self._timeline, self._reservoir
        reservoir.add(timeline or ())
        require_enough(reservoir.rows, self._what)
        if timeline and self._has_times and timeline.timed < timeline.rows / 2:
            raise InputError(
                f"only {timeline.timed:,} of the reference's {timeline.rows:,} texts have a time that can be read; "
                "give seconds since 1970, datetimes or ISO 8601 strings, or no times at all"
            )
        sample = reservoir.sample()
        texts, conversations = [row.text for row in sample], [row.conversation for row in sample]
        cleaning, report = self._cleaning.finish(texts, conversations, masking)
        cleaner = Cleaner(cleaning)
        cleaned = [row._replace(text=cleaner.trim(row.text)[0]) for row in sample]
        changed = ((row.text, text) for row, text in zip(cleaned, texts, strict=True) if row.text != text)
        hidden = {after: shown for after, before in changed if (shown := to_show(after, [before], masking)) != after}
        shapes = ((row.shape, row.segment) for row in timeline or sample)
        shape = usual.of_reference(shapes, timeline is not None, gaps, reservoir.rows)
        return Reference(cleaned, reservoir.rows, rejected, timeline, cleaning, report, hidden, shape)


def _rows(batch: Records, shapes: Shapes) -> Iterator[Row]:
    return map(
        Row,
        batch.texts,
        map(name_of, batch.labels) if batch.labels else repeat(None),
        map(name_of, batch.conversations) if batch.conversations else repeat(None),
        entropies(batch.probabilities).tolist() if batch.probabilities else repeat(None),
        milliseconds(batch.times).tolist() if batch.times else repeat(UNKNOWN),
        batch.segments or repeat(""),
        shapes.tolist(),
    )


class _Reservoir:
    """A uniform sample of any number of rows, by Algorithm R (Vitter 1985)."""

    def __init__(self, seed: int) -> None:
        self.rows = 0
        self._rng = random.Random(seed)
        self._kept: list[tuple[int, Row]] = []

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            self.rows += 1
            if self.rows <= MAX_REFERENCE:
                self._kept.append((self.rows, row))
            elif (slot := int(self._rng.random() * self.rows)) < MAX_REFERENCE:
                self._kept[slot] = self.rows, row

    def sample(self) -> list[Row]:
        """In the order in which they came."""
        return [row for _, row in sorted(self._kept)]


def require_enough(count: int, what: str) -> None:
    if count < MIN_REFERENCE:
        raise InputError(
            f"the reference is too small: it has {count:,} {what} and the minimum is {MIN_REFERENCE}; "
            "give more texts (a few thousand work best)"
        )


def number(values: list[Any]) -> NDArray[np.intp]:
    """Number labels or keys from 0 in order of appearance. None, NaN and blanks get -1."""
    numbers: dict[str, int] = {}
    names = map(name_of, values)
    return np.array([numbers.setdefault(name, len(numbers)) if name else -1 for name in names], np.intp)
