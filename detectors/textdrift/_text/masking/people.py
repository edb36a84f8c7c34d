"""The names and street addresses in a text that are not topics."""

from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from .addresses import addresses, street_names
from .lexicon import Kind
from .names import east_asian_names, is_introduced, names
from .placeholders import NAME
from .spans import Span
from .words import Word, read

_DISTINCTIVE = (Kind.RARE_NAME, Kind.PROPER, Kind.UNKNOWN)
_CACHE_TEXTS = 2_000  # each update of an incident publishes many of its examples again


class _Mentions(NamedTuple):
    addresses: list[Span]
    names: list[tuple[Span, list[Word]]]
    """Of streets and of people, each with its words."""
    east_asian_names: list[Span]


@lru_cache(_CACHE_TEXTS)
def _mentions(text: str) -> _Mentions:
    words = read(text)
    streets = [(span, [word for word in words if span.start <= word.start < span.end]) for span in street_names(text)]
    people = [(Span(name[0].start, name[-1].end, NAME), name) for name in names(text, words)]
    return _Mentions(list(addresses(text)), [*streets, *people], list(east_asian_names(text)))


def _pairs_are_shared(words: list[str], shared: Container[str]) -> bool:
    return all(f"{first} {second}" in shared for first, second in pairwise(words))


def _is_topic(text: str, name: list[Word], shared: Container[str]) -> bool:
    """Whether many messages hold this name, and not merely each of its words: many hold "john", and many "baker"."""
    words = [word.text.casefold() for word in name]
    if not all(word in shared for word in words if len(word) > 1):
        return False
    if any(word.kind in _DISTINCTIVE for word in name):
        return True
    if len(name) > 1:
        return _pairs_are_shared(words, shared)
    return name[0].kind in (Kind.NAME, Kind.PLACE_OR_NAME) and not is_introduced(text, name[0])


def private_people(text: str, shared: Container[str]) -> Iterator[Span]:
    mentions = _mentions(text)
    yield from mentions.addresses
    yield from (span for span, name in mentions.names if not _is_topic(text, name, shared))
    for span in mentions.east_asian_names:
        name_text = text[span.start : span.end]
        pieces = ["".join(pair) for pair in pairwise(name_text)]
        if name_text not in shared and not (pieces and all(piece in shared for piece in pieces)):
            yield span
