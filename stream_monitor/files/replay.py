"""A file as the stream that a monitor reads."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise, tee
from typing import Any

from textdrift import InputError, Monitor, Records

from ..console import Report
from .reader import FileReader
from .spool import Spool
from .tally import IF_MOSTLY_REJECTED

_BATCHES_LOOKED_AT = 20  # for one with a usable text
_BACKWARD_STEPS_PER_FORWARD = 3  # shuffled times take about as many of each


class Replay:
    """Iterate once. Records keep the file's order, unless its times run backwards."""

    def __init__(self, reader: FileReader, report: Report) -> None:
        self._reader, self._report = reader, report

    def __iter__(self) -> Iterator[Records]:
        batches: Iterator[Records] = map(_with_untimed_gaps, self._reader.reporting(self._report, "Scanning"))
        batches, ahead = tee(batches)
        first = next(filter(None, islice(ahead, _BATCHES_LOOKED_AT)), None)
        if first and _is_newest_first(first):
            self._reader.tally.remarks.append(
                f"{self._reader.name} has its newest texts first, so it was read backwards."
            )
            batches = _backwards(batches)
        return batches

    def require_enough(self) -> None:
        if (usable := self._reader.tally.texts // len(self._reader.parts)) < Monitor.MIN_TEXTS:
            each = " for each part" * (len(self._reader.parts) > 1)
            raise InputError(
                f"too little data for a verdict: {self._reader.name} has {usable:,} usable texts{each}, and the "
                f"minimum is {Monitor.MIN_TEXTS:,}. Give it more, or use `textdrift score` on these."
            )

    def require_mostly_usable(self) -> None:
        if self._reader.tally.mostly_rejected:
            raise InputError(
                f"most of {self._reader.name} was rejected, so the rest cannot speak for it. {IF_MOSTLY_REJECTED}"
            )


def _with_untimed_gaps(batch: Records) -> Records:
    """The times of rejected records are still as the file spells them."""
    return replace(batch, gaps=tuple(gap._replace(time=None) for gap in batch.gaps))


def _is_newest_first(batch: Records) -> bool:
    steps = [later - earlier for earlier, later in pairwise(filter(None, batch.times or ()))]
    backward, forward = sum(step < 0 for step in steps), sum(step > 0 for step in steps)
    return backward > _BACKWARD_STEPS_PER_FORWARD * (forward + 1)


def _backwards(batches: Iterator[Records]) -> Iterator[Records]:
    """Yield the last record first."""
    with Spool() as waiting:
        for batch in batches:
            waiting.add(batch)
        for batch in waiting.batches(backwards=True):
            columns: dict[str, Any] = {name: column[::-1] for name, column in batch.columns.items()}
            gaps = tuple(gap._replace(row=len(batch) - gap.row) for gap in reversed(batch.gaps))
            yield replace(batch, texts=batch.texts[::-1], positions=batch.positions[::-1], gaps=gaps, **columns)
