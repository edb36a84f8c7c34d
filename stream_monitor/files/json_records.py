"""JSON Lines, and JSON documents read one record at a time."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from textdrift import InputError

from ..extract.json_value import LENIENT, decode_json, decode_strictly
from ..extract.paths import Field
from ..extract.values import Bad
from .json_layouts import rows_of, unwrap
from .source import MAX_RECORD, Source

MAX_OBJECT = 128_000_000
"""The most characters in a top-level object, which may wrap all the records and is held in memory whole."""

_CHUNK = 1 << 18
_COMMA_BEFORE_ITEM = re.compile(r",\s*+(?=[^\]])")
_BLANK = re.compile(r"\s*")


def read_lines(source: Source) -> Iterator[Any]:
    return chain.from_iterable(_decode_block(block) if type(block) is str else [block] for block in source.blocks())


def _decode_block(block: str) -> list[Any]:
    lines = list(filter(str.strip, block.replace("\r", "\n").split("\n")))
    try:
        return list(map(decode_strictly, lines))
    except (ValueError, RecursionError):
        return list(map(decode_line, lines))


def decode_line(line: str) -> Any:
    try:
        return decode_json(line)
    except (ValueError, RecursionError):
        return Bad.UNDECODABLE


def read_document(source: Source, text: Field) -> Iterator[Any]:
    """Yield the items of top-level arrays, and the records in other top-level values."""
    scanner, is_first = _Scanner(source), True
    while scanner.peek():
        if scanner.take("["):
            yield from _items(scanner)
        else:
            value = scanner.value(MAX_OBJECT)
            rows = rows_of(value, text) if is_first and not scanner.peek() else None
            yield from unwrap(value, text) if rows is None else rows
        is_first = False


def _items(scanner: "_Scanner") -> Iterator[Any]:
    while not scanner.take("]"):
        yield scanner.value(MAX_RECORD)
        while scanner.take_comma_before_item():
            yield scanner.value(MAX_RECORD)
        if not scanner.take(",") and scanner.peek() != "]":
            raise scanner.invalid("Expecting ',' or ']'")


class _Scanner:
    """Feeds the standard decoder from a window on the file, so that memory does not grow with the file."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._window = ""
        self._at = 0
        self._lines_before = 0

    def peek(self) -> str:
        """Return the next character that is not blank, or "" at the end."""
        while True:
            blank = _BLANK.match(self._window, self._at)
            self._at = blank.end() if blank else self._at
            if self._at < len(self._window) or not self._extend():
                return self._window[self._at : self._at + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def take_comma_before_item(self) -> bool:
        """A shortcut for nearly all items: pass a comma and blanks, if the next item starts within the window."""
        comma = _COMMA_BEFORE_ITEM.match(self._window, self._at)
        self._at = comma.end() if comma else self._at
        return bool(comma)

    def value(self, limit: int) -> Any:
        """Return the value that starts here, where `peek` or a shortcut has stopped."""
        while True:
            try:
                value, end = LENIENT.raw_decode(self._window, self._at)
            except json.JSONDecodeError as error:
                # Only a string's error is reported far from the place where the window cut it off.
                cut_off = error.msg.startswith("Unterminated") or error.pos > len(self._window) - 16
                offset = error.pos - self._at
                if not (cut_off and self._extend(limit)):
                    raise self.invalid(error.msg.removesuffix(" at").removesuffix(" starting"), offset) from None
            except (ValueError, RecursionError):
                raise self.invalid("A value is nested too deeply, or a number is too long") from None
            else:
                length = end - self._at
                if end < len(self._window) - 16 or not self._extend(limit):  # a number might go on
                    self._source.characters += length
                    self._at += length
                    return value

    def invalid(self, cause: str, offset: int = 0) -> InputError:
        return InputError(
            f"{self._source.name} is not valid JSON at line {self._line(offset):,}: {cause}. "
            "Repair it, or export it as JSON Lines, where a bad record is skipped."
        )

    def _line(self, offset: int = 0) -> int:
        return self._lines_before + self._window.count("\n", 0, self._at + offset) + 1

    def _extend(self, limit: int = MAX_RECORD) -> bool:
        """Drop what has been read and add more. Return False at the end of the file."""
        kept = self._window[self._at :]
        if len(kept) > limit:
            raise InputError(
                f"{self._source.name} has a value of more than {limit:,} characters at line {self._line():,}. "
                "If it wraps the records, export them as a top-level array or as JSON Lines."
            )
        more = self._source.text.read(min(max(_CHUNK, len(kept)), limit + 1 - len(kept)))
        self._lines_before = self._line() - 1
        self._window, self._at = kept + more, 0
        return bool(more)
