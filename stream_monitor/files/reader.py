"""Turn one input's files into batches of records, counting what cannot be used."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from textdrift import InputError, Records

from ..console import Report
from ..extract import advice
from ..extract.extractor import Extractor
from ..extract.fields import DEFAULT_TEXT_FIELD, Fields
from ..extract.times import plain
from ..extract.values import Bad, Several
from .field_search import FieldSearch
from .folders import STANDARD_INPUT, find_files, partition_of
from .formats import read_values
from .names import Wanted, matching
from .source import Source, name_of, open_source
from .tally import IF_MOSTLY_REJECTED, Tally
from .times import TimeColumn

_FIRST_RECORDS = 2_000
"""In the first batch, which decides how times are read, and in each of a pipe's, whose results someone waits for."""
_LATER_RECORDS = 8_000
_BATCH_CHARACTERS = 4_000_000
_RECORDS_SEARCHED = 10_000
"""A field that is in none of this many records is taken to be misnamed."""
_BATCHES_HELD = 5  # of long records, fewer are searched


class FileReader:
    """Iterate over it, once, for the `Records` of some files, folders or globs. Rows count on through all of them.

    It raises `InputError` if a field is misnamed, or if there is no usable text and the input may not be empty. With
    `needs_times`, a record whose time cannot be read is rejected. Otherwise its time is None. `baseline_parts` are
    those of the baseline that will score the records, or None while it is being fitted.
    """

    def __init__(
        self,
        paths: Sequence[str],
        fields: Fields,
        *,
        baseline_parts: Sequence[str] | None = None,
        format: str | None = None,
        encoding: str = "utf-8",
        needs_times: bool = False,
        may_be_empty: bool = False,
    ) -> None:
        self.files, left_out = find_files(paths)
        self.name = name_of(paths[0]) if len(paths) == 1 else f"{name_of(self.files[0])} with the files after it"
        self.tally = Tally(self.name)
        if left_out:
            self.tally.remarks.append(
                f"{self.name}: left out, as not data: {advice.listed(Path(one).name for one in left_out)}."
            )
        self._fields, self._format, self._encoding = fields, format, encoding
        self._needs_times, self._may_be_empty = needs_times, may_be_empty
        self._extractor = Extractor(fields, format, baseline_parts, time=plain)
        self.parts = self._extractor.parts
        """The path of each part that is read, by its name."""
        self._search = FieldSearch(fields, self.parts.values())
        self._sizes = [0 if file == STANDARD_INPUT else Path(file).stat().st_size for file in self.files]
        self._source: Source | None = None
        self._bytes_before = 0

    @property
    def progress(self) -> tuple[int, int]:
        """The bytes read and the bytes in all, which is 0 for a pipe."""
        return self._bytes_before + (self._source.position if self._source else 0), sum(self._sizes)

    @property
    def is_pipe(self) -> bool:
        return not any(self._sizes)

    def __iter__(self) -> Iterator[Records]:
        batches = self._checked(self._extracted())
        yield from self._timed(batches) if self._extractor.has_times else batches
        if not self.tally.usable and not (self._may_be_empty and not self.tally.records):
            raise InputError(f"no usable text in {self.tally.describe() or f'{self.name}: it has no records.'}")

    def reporting(self, report: Report, stage: str | None = None) -> Iterator[Records]:
        """Iterate, and show the progress."""
        for batch in self:
            report(stage or f"Reading {self.name}", *self.progress)
            yield batch

    def whole(self, report: Report) -> Iterator[Records]:
        """Like `reporting`, for a verdict on all of the input, which a minority of its records cannot give."""
        yield from self.reporting(report)
        if self.tally.mostly_rejected:
            raise InputError(f"{self.tally.describe()} The rest cannot speak for the file. {IF_MOSTLY_REJECTED}")

    def _values(self) -> Iterator[list[Any]]:
        """Yield the decoded records of all files, in batches of bounded size."""
        batch: list[Any] = []
        room, full = _BATCH_CHARACTERS, _FIRST_RECORDS
        for file, size in zip(self.files, self._sizes, strict=True):
            with open_source(file, self._encoding) as source:
                self._source, limit = source, room
                for value in self._values_of(file, source):
                    batch.append(value)
                    if len(batch) == full or source.characters > limit:
                        yield batch
                        batch, limit = [], source.characters + _BATCH_CHARACTERS
                        full = _FIRST_RECORDS if self.is_pipe else _LATER_RECORDS
            room, self._source, self._bytes_before = limit - source.characters, None, self._bytes_before + size
        if batch:
            yield batch

    def _values_of(self, file: str, source: Source) -> Iterator[Any]:
        paths, partition = self._fields.paths(self.parts.values()), partition_of(file)
        matches = (matching(path, list(partition)) for path in paths if path not in self.parts.values())
        in_folders = {path: list(partition.values())[found[-1]] for path, found in matches if found}
        values = read_values(source, self._format, Wanted(paths, optional=in_folders))
        return (_with_fields(value, in_folders) for value in values) if in_folders else values

    def _extracted(self) -> Iterator[Records]:
        tally = self.tally
        for values in self._values():
            self._search.look_in(values)
            extracted = self._extractor.extract(values, tally.read)
            records = extracted.records
            if records and not tally.texts and (doubt := advice.about_texts(self.parts, records)):
                tally.remarks.append(f"Warning: in {self.name}, {doubt}.")
            tally.advice = tally.advice or extracted.advice
            tally.records += len(values) - extracted.filtered - extracted.without_text
            tally.filtered += extracted.filtered
            tally.without_text += extracted.without_text
            tally.texts += len(records)
            for row, reason in records.rejected.items():
                tally.reject(row, reason)
            yield records

    def _checked(self, batches: Iterator[Records]) -> Iterator[Records]:
        """Let nothing out until every field has been seen, so that a wrong name gives an error and no results."""
        held = []
        for batch in batches:
            held.append(batch)
            if not self._search.unseen or self.tally.read >= _RECORDS_SEARCHED or len(held) == _BATCHES_HELD:
                break
        self._search.require_all(self.name)
        yield from held
        yield from batches

    def _timed(self, batches: Iterator[Records]) -> Iterator[Records]:
        column, texts = TimeColumn(self.name, self._fields.date_order), 0
        for batch in column.convert(batches):
            texts += len(batch)
            yield self._with_known_times(batch) if self._needs_times else batch
        if column.unreadable > texts / 2 if self._needs_times else 0 < column.unreadable == texts:
            raise InputError(
                f"most times in {self.name} cannot be read, such as {column.first_unreadable}. "
                "Give --time-field a field with dates such as 2024-01-31 09:30, or leave it out."
            )
        if column.unreadable and not self._needs_times:
            unknown = f"{column.unreadable:,} of {texts:,} times cannot be read, such as {column.first_unreadable}"
            self.tally.remarks.append(f"{self.name}: {unknown}. Their texts still count.")

    def _with_known_times(self, batch: Records) -> Records:
        known = [time is not None for time in batch.times or ()]
        if all(known):
            return batch
        rows = sorted(set(batch.positions.tolist()).difference(batch.where(known).positions.tolist()))
        self.tally.texts -= known.count(False)
        for row in rows:
            self.tally.reject(row, "unreadable_time")
        return batch.where(known, batch.rejected | dict.fromkeys(rows, "unreadable_time"))


def _with_fields(value: Any, fields: dict[str, Any]) -> Any:
    if type(value) is Bad:
        return value
    if type(value) is Several:
        return Several(fields | one for one in value)
    return fields | (value if type(value) is dict else {DEFAULT_TEXT_FIELD: value})
