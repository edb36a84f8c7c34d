"""Measure the form of raw texts. Cheap tests of the whole batch pick the few texts that need a closer look."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from .._text.cleaning.markup import is_markup
from . import forms, languages, words
from .characters import (
    ANGLE,
    BRACE,
    CAPITAL,
    ESCAPE,
    OF_MISDECODING,
    OF_SCRIPT,
    OPEN_END,
    SMALL,
    SPACE,
    wide_kinds_held,
)
from .joined import Joined, Places
from .personal import LONG_WORD, personal_rows
from .refusals import is_refusal
from .traits import DANGLING, GARBLED, LOOP, LOWER, PERSONAL, RAW, REFUSAL, TAGS, UNFINISHED, UPPER, Shapes, packed

_AT_ONCE = 4_000  # texts, whose bytes and words then stay in the processor's cache
_SHORTEST_CASED = 8  # characters; "OK" and "thanks" are in no unusual case
_OBJECT_WITHIN = 5  # words, as in "won't be able to directly help"
_WITH_MIDDLE = 150  # characters, from which a loop may end well before the text does
_AFTER_LOOP = 3  # characters, such as a full stop or an ellipsis


def measure(texts: Sequence[str]) -> Shapes:
    """Return the shape of each usable text. It does not depend on the other texts.

    >>> (measure(["WHERE IS MY PARCEL?", "Where is my parcel?"]) & UPPER > 0).tolist()
    [True, False]
    """
    batches = (_Batch(texts[start : start + _AT_ONCE]).shapes() for start in range(0, len(texts), _AT_ONCE))
    return np.concatenate([np.zeros(0, np.uint32), *batches])


def _each(test: Callable[[str], bool], texts: Sequence[str]) -> NDArray[np.bool_]:
    return np.fromiter(map(test, texts), bool, len(texts))


class _Batch:
    def __init__(self, texts: Sequence[str]) -> None:
        self._whole, self._joined = texts, Joined(texts)
        self._texts, self._words = self._joined.texts, self._joined.words
        self._not_ascii = np.flatnonzero(~_each(str.isascii, self._texts))
        self._wide_texts = [self._texts[row] for row in self._not_ascii.tolist()]
        self._wide_kinds = wide_kinds_held(self._wide_texts)
        self._traits = np.zeros(len(texts), np.intp)

    def shapes(self) -> Shapes:
        self._mark_symbols()
        self._mark_case()
        self._mark_endings()
        self._mark_loops()
        self._mark_refusals()
        self._traits[personal_rows(self._joined)] |= PERSONAL
        return packed(self._traits, self._languages(), self._joined.lengths)

    def _check(self, trait: int, test: Callable[[str], bool], rows: Places, texts: Sequence[str]) -> None:
        if found := [row for row in rows.tolist() if test(texts[row])]:
            self._traits[found] |= trait

    def _mark_symbols(self) -> None:
        held, texts = self._joined.held, self._texts
        self._check(TAGS, is_markup, np.flatnonzero(held & ANGLE), texts)
        self._check(RAW, forms.is_raw, np.flatnonzero(held & BRACE), texts)
        self._check(GARBLED, forms.is_escaped, np.flatnonzero(held & ESCAPE), texts)
        self._check(GARBLED, forms.is_misdecoded, self._not_ascii[self._wide_kinds & OF_MISDECODING > 0], texts)
        with_long_word = self._joined.rows_at(self._words.starts[self._words.sizes >= 2 * LONG_WORD])
        self._check(GARBLED, forms.is_base64, np.append(np.flatnonzero(held & SPACE == 0), with_long_word), texts)

    def _mark_case(self) -> None:
        letters = self._joined.held & (SMALL | CAPITAL)
        is_upper, is_lower = letters == CAPITAL, letters == SMALL
        is_upper[self._not_ascii] = _each(str.isupper, self._wide_texts)
        is_lower[self._not_ascii] = _each(str.islower, self._wide_texts)
        self._traits |= (is_upper * UPPER | is_lower * LOWER) * (self._joined.sizes >= _SHORTEST_CASED)

    def _mark_endings(self) -> None:
        joined = self._joined
        last, before, kind = joined.bytes[joined.ends - 1], joined.bytes[joined.ends - 2], joined.kinds[joined.ends - 1]
        is_dangling, in_word = last == ord(","), np.flatnonzero(kind & SMALL)
        is_dangling[in_word] = self._words.end_badly(in_word)
        ends_in_dots = (last == ord(".")) & (before == ord("."))
        self._traits |= ((kind & OPEN_END > 0) | ends_in_dots) * UNFINISHED | is_dangling * DANGLING
        may_end_wide = self._not_ascii[last[self._not_ascii] == ord("?")]
        self._check(UNFINISHED, lambda text: text[-1].isalnum() or text[-1] == "…", may_end_wide, self._texts)

    def _mark_loops(self) -> None:
        """A loop runs to a text's end, or through its middle. Its first turns show that it is worth a look."""
        has_middle = self._joined.sizes > _WITH_MIDDLE
        repeats = self._words.repeat_before(self._joined.ends - _AFTER_LOOP)
        repeats[self._not_ascii] = True
        self._check(LOOP, _loops, np.flatnonzero(has_middle), self._whole)
        self._check(LOOP, _loops_at_end, np.flatnonzero(repeats & ~has_middle), self._whole)

    def _mark_refusals(self) -> None:
        both = words.DENIAL | words.EXCUSE
        may_refuse = self._words.cues_held() & both == both
        may_refuse[self._words.rows_with_pair(words.DENIAL, words.OBJECT, _OBJECT_WITHIN)] = True
        self._check(REFUSAL, is_refusal, np.flatnonzero(may_refuse), self._whole)

    def _languages(self) -> NDArray[np.intp]:
        """English, which comes first, wins a tie. Any other language must lead it, since short words collide."""
        votes = self._words.votes()
        best = votes.argmax(axis=1)
        lead = votes[np.arange(len(best)), best] - votes[:, 0] * (best > 0)
        found: NDArray[np.intp] = (best + 1) * (lead >= languages.FEWEST_VOTES)
        for row in self._not_ascii[self._wide_kinds & OF_SCRIPT > 0].tolist():
            if script := languages.by_script(self._texts[row][:120]):
                found[row] = script
        return found


def _loops_at_end(text: str) -> bool:
    return text.count(text[-_AFTER_LOOP - forms.PROBE : -_AFTER_LOOP]) > 2 and _loops(text)


def _loops(text: str) -> bool:
    return len(text) > forms.SHORTEST_LOOP and (
        forms.loops_until(text, len(text) - _AFTER_LOOP) or forms.loops_until(text, 2 * len(text) // 3)
    )
