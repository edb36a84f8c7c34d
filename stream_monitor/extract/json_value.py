"""One JSON record, read alike from a file and from Kafka."""

import ast
import json
import re

import msgspec

LENIENT = json.JSONDecoder(strict=False)
"""Also accepts what programs write and the standard forbids: NaN, a raw tab, a lone surrogate."""

decode_strictly = msgspec.json.Decoder().decode
_STRUCTURE = re.compile(r"""\s*(?:\{\s*["']|\[\s*[{\["'\d-])""")
_PYTHON_STRUCTURE = ("{'", "[{'", "['")
_LONGEST_PYTHON = 200_000  # Python's parser takes some hundred bytes of memory for a character


def decode_json(record: str | bytes) -> object:
    """Return the value. Raises `ValueError` or `RecursionError`.

    Bytes that are not UTF-8 become lone surrogates, so they cost the record only if they are in its text.
    """
    try:
        return decode_strictly(record)
    except ValueError:
        text = record if isinstance(record, str) else record.decode("utf-8-sig", "surrogateescape")
        return LENIENT.decode(text.rstrip().removesuffix(","))


def structure_in(text: str) -> object:
    """Return the object or list that a string holds, or None.

    It may be JSON, or a Python literal, which is what pandas writes into a CSV cell. Nothing in it is run.
    """
    if not _STRUCTURE.match(text):
        return None
    try:
        if text.startswith(_PYTHON_STRUCTURE) and len(text) <= _LONGEST_PYTHON:
            return decode_json(msgspec.json.encode(ast.literal_eval(text)))  # leaves only what JSON can hold
        return decode_json(text)
    except (ValueError, TypeError, SyntaxError, ArithmeticError, RecursionError, MemoryError):
        return None
