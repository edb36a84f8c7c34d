"""Stretches of a text that are to be hidden, and the rules that find them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

_START = attrgetter("start")


class Span(NamedTuple):
    start: int
    end: int
    placeholder: str


class Rule(NamedTuple):
    """One way to find private values, and the signs of a text that is worth searching."""

    find: Callable[[str], Iterable[Span]]
    sign: Callable[[str], object] | None = None
    """Is given each word that is more than letters and punctuation: "A7", "jo@", "p/w"."""
    keyword: Callable[[str], object] | None = None
    """Is given each run of letters in lower case, and also the whole of a word that is more than that."""
    needs_both: bool = False
    """Whether a text must show a sign and a keyword, not just either."""


def matches_of(pattern: re.Pattern[str], placeholder: str) -> Callable[[str], list[Span]]:
    return lambda text: [Span(*match.span(), placeholder) for match in pattern.finditer(text)]


def places_of(words: Iterable[str], text: str) -> Iterator[tuple[int, int]]:
    """Where some of the words of `text.split()` start and end, given in their order."""
    end = 0
    for word in words:
        start = text.index(word, end)
        while text[max(start - 1, 0) : start].strip() or text[start + len(word) : start + len(word) + 1].strip():
            start = text.index(word, start + 1)  # that was inside another word
        end = start + len(word)
        yield start, end


def overlapping(spans: Iterable[Span]) -> list[list[Span]]:
    """Group the spans that overlap, directly or through others, in the order of the text."""
    groups: list[list[Span]] = []
    reach = 0
    for span in sorted(spans, key=_START):
        if not groups or span.start >= reach:
            groups.append([])
        groups[-1].append(span)
        reach = max(reach, span.end)
    return groups


def replace(text: str, spans: Sequence[Span]) -> str:
    """Hide the spans. Those that overlap become one, under the placeholder of the first of the longest."""
    if len(spans) == 1:  # as most texts have
        return text[: spans[0].start] + spans[0].placeholder + text[spans[0].end :]
    pieces: list[str] = []
    done = 0
    for group in overlapping(spans):
        longest = max(group, key=lambda span: span.end - span.start)
        pieces += text[done : group[0].start], longest.placeholder
        done = max(span.end for span in group)
    return "".join(pieces) + text[done:]
