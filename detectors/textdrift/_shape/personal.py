"""Find the texts that hold personal data. Masking decides, and is slow, so it is asked only near a clue.

Order numbers, links and e-mail addresses may be in every text of a stream. Their plain forms are settled here.
"""

import re
from itertools import groupby, islice
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from .._text.masking.rules import holds_private_value
from . import words
from .characters import DIGIT
from .joined import Joined, Places

LONG_WORD = 20  # letters and digits, as in a key
_DIGITS, _DIGITS_WITHIN = 6, 11  # the shortest phone number, with its spaces
_ALWAYS_HIDDEN = 7  # digits in a row, which are no date or amount
_MOST_CLUES = 3
_AROUND = 60  # characters on each side of a clue in which masking finds its cue or its value
_PLAIN_ADDRESS = re.compile(r"\w+@[a-z][a-z\d-]{0,30}\.[a-z]{2,3}\b", re.ASCII)


def personal_rows(joined: Joined) -> Places:
    numbers, addresses, others = _clues(joined)
    if not len(numbers) + len(addresses) + len(others):
        return numbers
    links, is_personal = _Links(joined), np.zeros(len(joined.texts), bool)
    is_long = joined.kinds.take(numbers[:, None] + np.arange(_ALWAYS_HIDDEN), mode="clip") & DIGIT > 0
    is_personal[joined.rows_at(numbers[is_long.all(axis=1) & ~links.may_hold(numbers, b"/=.")])] = True
    for row, place in zip(*joined.locate(addresses[~links.may_hold(addresses, b"/=")]), strict=True):
        is_personal[row] |= bool(_PLAIN_ADDRESS.match(joined.texts[row], place))
    places = np.sort(np.concatenate([numbers, addresses, others]))
    places = places[~is_personal[joined.rows_at(places)]]
    places = places[~links.in_path(places)]
    is_apart = (np.diff(places, prepend=0) > _DIGITS_WITHIN) | (np.diff(joined.rows_at(places), prepend=-1) > 0)
    for row, clues in groupby(zip(*joined.locate(places[is_apart]), strict=True), itemgetter(0)):
        is_personal[row] = any(_is_private_near(joined.texts[row], place) for _, place in islice(clues, _MOST_CLUES))
    return np.flatnonzero(is_personal)


def _clues(joined: Joined) -> tuple[Places, Places, Places]:
    """Where long numbers start; words before an "@"; and long words, or words such as "password"."""
    found, numerals = joined.words, np.flatnonzero(joined.kinds & DIGIT > 0)
    firsts, lasts = numerals[: 1 - _DIGITS], numerals[_DIGITS - 1 :]
    is_dense = lasts - firsts < _DIGITS_WITHIN
    firsts, lasts = firsts[is_dense], lasts[is_dense]
    numbers = firsts[joined.rows_at(firsts) == joined.rows_at(lasts)]
    addresses = found.starts[:-1][joined.bytes.take(found.ends[:-1], mode="clip") == ord("@")]
    codes = found.starts[found.cues & words.CODE > 0]
    codes = codes[joined.held[joined.rows_at(codes)] & DIGIT > 0]
    telling = found.starts[(found.sizes >= LONG_WORD) | (found.cues & words.PASSWORD > 0)]
    return numbers, addresses, np.append(codes, telling)


class _Links:
    """Tells from the characters between a place and the space before it whether that place is in a link."""

    def __init__(self, joined: Joined) -> None:
        self._bytes = joined.bytes
        self._spaces = np.flatnonzero(joined.bytes <= ord(" "))
        self._marks = np.flatnonzero(
            (joined.bytes == ord("/")) | (joined.bytes == ord(".")) | (joined.bytes == ord("="))
        )

    def _follows(self, marks: Places, places: Places) -> NDArray[np.bool_]:
        """Whether a mark stands between each place and the space before it."""
        latest = np.append(-1, marks)[marks.searchsorted(places)]
        return latest > self._spaces[self._spaces.searchsorted(places) - 1]

    def may_hold(self, places: Places, marks: bytes) -> NDArray[np.bool_]:
        """Whether each place comes after one of these characters, as all that masking takes for a path does."""
        return self._follows(self._marks[np.isin(self._bytes[self._marks], list(marks))], places)

    def in_path(self, places: Places) -> NDArray[np.bool_]:
        """Whether each is surely in a path: after "://", and after the next slash too."""
        slashes = self._marks[self._bytes[self._marks] == ord("/")]
        first, second, third = slashes[:-2], slashes[1:-1], slashes[2:]
        is_link = (self._bytes[first - 1] == ord(":")) & (second == first + 1)
        is_link &= self._spaces.searchsorted(first) == self._spaces.searchsorted(third)
        return self._follows(third[is_link], places)


def _is_private_near(text: str, place: int) -> bool:
    """Whether masking hides something around a place. A link's path is hidden too, but says nothing of a person."""
    return holds_private_value(text[max(place - _AROUND, 0) : place + _AROUND])
