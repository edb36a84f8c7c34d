"""Apply the built-in rules, at next to no cost to a text that has nothing to hide."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, reduce
from itertools import filterfalse
from operator import or_
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from . import codes, emails, keys, network, numbers, passwords, tables, urls
from .cues import lowered
from .escapes import ESCAPE, unescape
from .placeholders import HIDDEN, PATH, SECRET
from .spans import Span, replace

# Where two rules find the same stretch, the earlier one names it.
_RULES = tuple(rule for kind in (emails, numbers, network, keys, codes, passwords, tables) for rule in kind.RULES)
# A set of rules is an integer with a bit for each, and one more for an escape. What a word shows is two such sets:
# the rules whose sign it has and, shifted above them, those whose keyword it has.
_ESCAPED = 1 << len(_RULES)
_SHIFT = len(_RULES) + 1
_EITHER_WILL_DO = _ESCAPED + sum(1 << bit for bit, rule in enumerate(_RULES) if not rule.needs_both)
_SIGNS = [(1 << bit, rule.sign) for bit, rule in enumerate(_RULES) if rule.sign]
_SIGNS.append((_ESCAPED, ESCAPE.search))
_KEYWORDS = [(1 << bit + _SHIFT, rule.keyword) for bit, rule in enumerate(_RULES) if rule.keyword]
_LETTERS = re.compile(r"[^\W\d_]+")
_PLAIN_WORD = re.compile(r"[\"'“\u2018]?[A-Za-z\xc0-\u024f]{1,15}(?:['\u2019][a-z]{1,7})?[\"'”\u2019.,;:!?]*")

_LONG_DIGITS = re.compile(r"[0-9]{4,}")
_MAY_ESCAPE = frozenset("%=&\\")

_CACHE_WORDS = 150_000  # as the lexer keeps; about 30 MB in all
_CACHE_WORD_LENGTH = 40
_MOST_PASSES = 8  # ordinary text settles in two
_Shown = TypeVar("_Shown", int, NDArray[np.int64])


def _shown(checks: list[tuple[int, Callable[[str], object]]], word: str) -> int:
    shown = 0
    for bit, check in checks:
        if check(word):
            shown |= bit
    return shown


@lru_cache(_CACHE_WORDS)
def _keywords_in(letters: str) -> int:
    return _shown(_KEYWORDS, letters)


def _zeros(digits: re.Match[str]) -> str:
    return "0" * len(digits[0])


def _has_private_url(word: str) -> bool:
    return bool(urls.SIGN.search(word)) and any(urls.private_parts(word, [word]))


class _ShownByWord(dict[str, int]):
    """A bounded cache of what each word shows. Most words show nothing, and most have been seen before."""

    def __missing__(self, word: str) -> int:
        # Outside an escape, no sign depends on the digits of a long number, so all order numbers share an entry.
        if _MAY_ESCAPE.isdisjoint(word) and (like := _LONG_DIGITS.sub(_zeros, word)) != word:
            return self[like]
        small = lowered(word).replace(SECRET, "")  # the placeholder is no cue
        shown = 0 if _PLAIN_WORD.fullmatch(word) else _shown(_SIGNS, word) | _shown(_KEYWORDS, small)
        for letters in _LETTERS.findall(small):
            shown |= _keywords_in(letters) if len(letters) <= _CACHE_WORD_LENGTH else _shown(_KEYWORDS, letters)
        if len(word) <= _CACHE_WORD_LENGTH:
            if len(self) >= _CACHE_WORDS:
                self.clear()
                _harmless.clear()
            self[word] = shown
            if not (shown or _has_private_url(word)):
                _harmless.add(word)
        return shown


_shown_by = _ShownByWord().__getitem__
_harmless: set[str] = set()

are_harmless = _harmless.issuperset
"""Whether all these words are known to show nothing, so that their text has nothing to hide."""


def _suspects(text: str) -> list[str]:
    return list(filterfalse(_harmless.__contains__, text.split()))


def shown_by_each(words: Iterable[str]) -> list[int]:
    """What each word shows. One that is seldom seen twice, or must be read in its text, counts as an escape."""
    return [0 if word in _harmless else _shown_at_a_glance(word) for word in words]


def _shown_at_a_glance(word: str) -> int:
    if len(word) > _CACHE_WORD_LENGTH or keys.is_hex_id(word) or _has_private_url(word):
        return _ESCAPED
    if len(pieces := word.split()) == 1 and pieces[0] == word:
        return _shown_by(word)
    return reduce(or_, shown_by_each(pieces), 0)  # it holds a space of a rarer kind


def keywords_of(shown: _Shown) -> _Shown:
    return shown >> _SHIFT


def called_for(shown: _Shown) -> _Shown:
    """The rules that must search a text whose words show this."""
    keywords = keywords_of(shown)
    return (shown | keywords) & _EITHER_WILL_DO | shown & keywords


def _rules_for(suspects: list[str]) -> int:
    return called_for(reduce(or_, map(_shown_by, suspects), 0))


def _find(text: str, rules: int) -> Iterator[Span]:
    rules &= ~_ESCAPED
    while rules:
        lowest = rules & -rules
        yield from _RULES[lowest.bit_length() - 1].find(text)
        rules ^= lowest


def may_find(text: str, rules: int) -> bool:
    """Whether one of these rules finds a value, or the text must first be unescaped."""
    return bool(rules & _ESCAPED) or any(_find(text, rules))


def _values(text: str, suspects: list[str]) -> Iterator[Span]:
    """All but the parts of URLs. The text is searched both unescaped and as it is: a password may hold "%20"."""
    rules = _rules_for(suspects)
    if rules & _ESCAPED:
        plain = unescape(text)
        yield from map(plain.original, _find(plain.text, _rules_for(_suspects(plain.text))))
    yield from _find(text, rules)


def _url_parts(text: str, suspects: list[str]) -> list[Span]:
    return list(urls.private_parts(text, filter(urls.SIGN.search, suspects)))


def private_spans(text: str) -> list[Span]:
    """All that the built-in rules would hide."""
    suspects = _suspects(text)
    return [*_url_parts(text, suspects), *_values(text, suspects)]


def _without_url_parts(text: str, suspects: list[str]) -> tuple[str, list[str], list[Span]]:
    """Hide them first and apart, or a login would take its host along as an address. Also return the new suspects."""
    if parts := _url_parts(text, suspects):
        text = replace(text, parts)
        suspects = _suspects(text)
    return text, suspects, parts


def holds_private_value(text: str) -> bool:
    """Whether the rules would hide more than the paths of URLs, which say nothing of a person."""
    text, suspects, parts = _without_url_parts(text, _suspects(text))
    if any(PATH not in part.placeholder for part in parts):
        return True
    return any(map(keys.is_hex_id, suspects)) or any(_values(text, suspects))


def mask_once(text: str) -> str:
    if not (suspects := _suspects(text)):
        return text
    text, suspects, _ = _without_url_parts(text, suspects)
    # Most rules would search an id in vain. But beside a cue, its placeholder would pass for the cue's value.
    if (ids := list(filter(keys.is_hex_id, suspects))) and not _has_keyword(set(suspects).difference(ids)):
        text = replace(text, keys.hex_ids(text, ids))
        suspects = _suspects(text)
    spans = list(_values(text, suspects))
    return replace(text, spans) if spans else text


def _has_keyword(words: Iterable[str]) -> bool:
    return any(keywords_of(_shown_by(word)) for word in words)


def settled(step: Callable[[str], str], text: str) -> str:
    """Repeat `step` until it changes nothing: hiding one value can bring another within reach of a cue."""
    for _ in range(_MOST_PASSES):
        before, text = text, step(text)
        if text == before:
            return text
    return HIDDEN


def mask(text: str) -> str:
    """Replace secrets, e-mail and IP addresses, long numbers and all of a URL but its host with placeholders.

    >>> mask("My password is sunshine. Call 555 0132 or write to jo (at) example (dot) com")
    'My password is [secret]. Call [number] or write to [email]'
    """
    return settled(mask_once, text)
