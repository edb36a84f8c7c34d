"""Secrets in a pasted table, where only the header says which column holds them."""

import re
from collections.abc import Iterator

from . import cues
from .cues import Cues
from .placeholders import PLACEHOLDER, SECRET
from .spans import Rule, Span

_HEADERS = Cues("pass, pin, cvv, cvc, secret, token, api key", *(wording.cues for wording in cues.WORDINGS.values()))
_LONGEST_HEADER = 3  # words in a cell; more are a sentence
_LINE = re.compile(r"[^\r\n]+|\r?\n\r?\n")
_SEPARATORS = "\t|;,"
_PADDING = " \"'`*"
_NO_VALUE = re.compile(rf"[\s:-]*|{PLACEHOLDER}")


def _secret_columns(header: str, separator: str) -> list[int]:
    cells = [cell.strip(_PADDING) for cell in cues.lowered(header).split(separator)]
    if len(cells) < 2 or any(len(cell.split()) > _LONGEST_HEADER for cell in cells):
        return []
    return [column for column, cell in enumerate(cells) if _HEADERS.pattern.fullmatch(cell)]


def _values(line: re.Match[str], separator: str, columns: list[int]) -> Iterator[Span]:
    start = line.start()
    for column, cell in enumerate(line[0].split(separator)):
        value = cell.strip(_PADDING)
        if column in columns and not _NO_VALUE.fullmatch(value):
            first = start + cell.index(value)
            yield Span(first, first + len(value), SECRET)
        start += len(cell) + 1


def _secret_cells(text: str) -> Iterator[Span]:
    """A table goes on for as long as its lines have at least the header's separators."""
    if "\n" not in text:
        return
    for separator in filter(text.__contains__, _SEPARATORS):
        columns: list[int] = []
        width = 0
        for line in _LINE.finditer(text):
            if columns and line[0].count(separator) >= width:
                yield from _values(line, separator, columns)
            else:
                columns, width = _secret_columns(line[0], separator), line[0].count(separator)


RULES = (Rule(_secret_cells, keyword=_HEADERS.is_keyword),)
