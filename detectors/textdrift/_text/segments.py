"""A text's segments, such as its tenant and its locale, as one string that is cheap to send and to group by."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain, islice, zip_longest
from types import NoneType
from typing import Any

import msgspec
import numpy as np
import xxhash

from .._errors import InputError
from .masking.placeholders import EMAIL
from .usable import as_iterable, name_of

MOST_FIELDS = 4
LONGEST_VALUE = 100
"""Characters. A value is a name, which goes into summaries and labels."""

_LONGEST_READ = LONGEST_VALUE + 254  # so that no address is cut before it is seen
_ADDRESS = re.compile(r"(?<![\w.+'%-])[\w.+'%-]++@[\w.-]+\.[^\W\d_]{2,}")  # unlike a model's name@version
_END: Any = object()
_AT_ONCE, _MOST_CACHED = 500, 20_000
_CACHED = str, int, np.integer, NoneType


def segment_keys(segments: Mapping[str, Iterable[Any]]) -> Iterator[str]:
    """From each field's values, make a key for each text.

    >>> (key,) = segment_keys({"tenant": ["acme"], "locale": [None]})
    >>> split_key(key)
    {'tenant': 'acme'}
    """
    if len(segments) > MOST_FIELDS:
        raise InputError(f"there are {len(segments)} segment fields and the limit is {MOST_FIELDS}")
    keys = _keys_for(tuple(map(str, segments)))
    rows = zip_longest(
        *(as_iterable(values, f"segments[{field!r}]") for field, values in segments.items()), fillvalue=_END
    )
    return chain.from_iterable(map(keys.of, iter(lambda: list(islice(rows, _AT_ONCE)), [])))


def _without_address(value: str) -> str:
    """Values are published, since they say where to look. An e-mail address gives way to a hash that keeps it apart."""
    return _ADDRESS.sub(lambda found: f"{EMAIL}-{xxhash.xxh32_hexdigest(found[0].encode())[:6]}", value)


class _Keys(dict[tuple[Any, ...], str]):
    """A bounded cache of the keys for some fields, by their values."""

    def __init__(self, fields: tuple[str, ...]) -> None:
        self._fields = fields

    def of(self, rows: list[tuple[Any, ...]]) -> list[str]:
        try:
            return list(map(self.__getitem__, rows))
        except TypeError:  # a value such as a list has no hash
            return list(map(self._key, rows))

    def __missing__(self, values: tuple[Any, ...]) -> str:
        key = self._key(values)
        if all(
            type(value) is not bool and isinstance(value, _CACHED) and len(str(value)) <= LONGEST_VALUE
            for value in values
        ):
            if len(self) >= _MOST_CACHED:
                self.clear()
            self[values] = key
        return key

    def _key(self, values: tuple[Any, ...]) -> str:
        if any(value is _END for value in values):
            raise InputError("the fields of segments must have the same length: one item per text")
        # pandas makes floats of whole numbers beside a gap
        names = (name_of(int(value) if isinstance(value, float) and value.is_integer() else value) for value in values)
        known = {
            field: _without_address(name[:_LONGEST_READ])[:LONGEST_VALUE]
            for field, name in zip(self._fields, names, strict=True)
            if name
        }
        return msgspec.json.encode(known).decode() if known else ""


_keys_for = lru_cache(maxsize=16)(_Keys)


def split_key(key: str) -> dict[str, str]:
    """Return the value of each field that the text has."""
    return msgspec.json.decode(key, type=dict[str, str]) if key else {}
