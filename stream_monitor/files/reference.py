"""The examples that `fit` learns from, out of one or more files."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from textdrift import InputError

from ..console import Report
from ..fields import as_name
from .reader import FileReader
from .times import read_times


class Example(NamedTuple):
    text: str
    label: str | None
    conversation: str | None
    probabilities: object = None


def in_file_order(readers: Sequence[FileReader], report: Report) -> Iterator[Example]:
    for reader in readers:
        for _, example, _ in _read(reader, report):
            yield example


def in_time_order(
    readers: Sequence[FileReader], date_order: str | None, report: Report
) -> tuple[list[Example], list[float]]:
    """Return the examples and their times, oldest first. Records with no readable time are counted and skipped."""
    timed = []
    for reader in readers:
        rows, examples, values = zip(*_read(reader, report), strict=True)
        times = read_times(values, reader.name, date_order)
        if times.count(None) > len(times) / 2:
            row = times.index(None)
            raise InputError(
                f"most times in {reader.name} cannot be read, such as {values[row]!r:.60} in row {rows[row]}. "
                "Give --time-field a field with dates such as 2024-01-31 09:30, or leave it out."
            )
        for row, example, time in zip(rows, examples, times, strict=True):
            if time is None:
                reader.tally.reject(row, "unreadable_time")
            else:
                timed.append((time, example))
    timed.sort(key=itemgetter(0))
    return [example for _, example in timed], [time for time, _ in timed]


def _read(reader: FileReader, report: Report) -> Iterator[tuple[int, Example, object]]:
    for batch in reader:
        absent = [None] * len(batch.rows)
        labels, conversations = (map(as_name, batch.values.get(role, absent)) for role in ("label", "conversation"))
        examples = map(Example, batch.texts, labels, conversations, batch.values.get("probabilities", absent))
        yield from zip(batch.rows, examples, batch.values.get("time", absent), strict=True)
        report(f"Reading {reader.name}", *reader.progress)
