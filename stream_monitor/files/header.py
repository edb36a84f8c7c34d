"""Find a table's separator and header in the start of a file."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from .names import matching

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_ROWS_SEARCHED = 50


@dataclass(frozen=True)
class Header:
    """A row that may name the columns. `end` counts the lines down to its last; `first` says no title is above it."""

    columns: list[str]
    separator: str
    padded: bool
    first: bool
    end: int
    agreement: float
    """The share of the rows below that have as many cells."""


def candidates(head: str) -> Iterator[Header]:
    """Yield each of the first rows as each separator would split it."""
    lines = list(islice(io.StringIO(head, newline=""), 20 * _ROWS_SEARCHED))
    for separator in _SEPARATORS:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows: list[tuple[list[str], int]] = []
        with suppress(csv.Error):
            filled = ((cells, reader.line_num) for cells in reader if "".join(cells).strip())
            rows.extend(islice(filled, 2 * _ROWS_SEARCHED))
        table = [cells for cells, _ in rows]
        for index, (cells, end) in enumerate(rows[:_ROWS_SEARCHED]):
            if _is_data(cells, table[:index], table[index + 1 :]):
                continue
            below = [len(row) for row in table[index + 1 :]]
            agreement = below.count(len(cells)) / len(below) if below else float(index == 0)
            # In a table of one column, a comma is part of the text.
            splits_on = separator if len(cells) > 1 else _NO_SEPARATOR
            yield Header(cells, splits_on, f"{separator} " in lines[end - 1], index == 0, end, agreement)


def _is_data(cells: list[str], above: list[list[str]], below: list[list[str]]) -> bool:
    """Spot a row such as `7,text,Hello` under `id,type,body`, which has the word "text" but is no header."""
    filled = sum(map(bool, cells))
    if not any(sum(map(bool, row)) >= max(filled - 1, min(filled, 2)) for row in above):
        return False
    others = (row for row in above + below if len(row) == len(cells) and row != cells)
    recurs = any(cell and cell == other for row in others for cell, other in zip(cells, row, strict=True))
    return recurs or any(cell.isdigit() for cell in cells)


def find_header(head: str, text_field: str) -> Header | None:
    """Return the row that names the text's column, preferring one that splits like the rows below it."""
    named = (header for header in candidates(head) if matching(text_field, header.columns))
    return min(named, key=_rank, default=None)


def likely_header(head: str) -> Header | None:
    """Return the row that looks most like a header, whatever it names."""
    return min(candidates(head), key=_rank, default=None)


def _rank(header: Header) -> tuple[bool, bool, int, int]:
    is_table = len(header.columns) > 1 and header.agreement >= 0.8
    has_gaps = is_table and sum(bool(name.strip()) for name in header.columns) < 2
    return not is_table, has_gaps, header.end, -len(header.columns)
