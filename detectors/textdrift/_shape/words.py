"""Find the listed words in a whole batch at once, without making a string of any."""

from functools import cache
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._arrays import look_up
from . import refusals
from .languages import FUNCTION_WORDS

DENIAL, OBJECT, EXCUSE, PASSWORD, CODE, NO_ENDING, ENDING = (1 << bit for bit in range(7))
_CUES = {
    DENIAL: refusals.DENIALS,
    OBJECT: refusals.OBJECTS,
    EXCUSE: refusals.EXCUSES,
    PASSWORD: "password passwd pwd",
    CODE: "passcode pin cvv cvc otp secret",
    NO_ENDING: "the a an my your our their its and or but of if because than very whose with from into "
    "at as are will would could should by he she they we these those between while who "
    "was were has had which when les une des los las der und ein eine",
    ENDING: "it me up on in is do go no so ok us be am pm hi tv id ya pc ai",
}
STUBS_FILE = Path(__file__).with_name("stubs.txt")
"""Beginnings of words, such as "parc". `benchmarks/tuning/stubs.py` writes it."""
LONGEST_UNLISTED_STUB = 2
KEY_BYTES = 8  # a word is known by its first eight letters
_KEY_MASKS = np.array([2 ** (8 * size) - 1 for size in range(KEY_BYTES + 1)], np.uint64)
_SLOT_BITS = 18  # one multiplier in five then gives the thousand listed words a slot each
_GOLDEN = 0x9E3779B97F4A7C15
_FOLDED = bytes(ord(letter.lower()) if letter.isalnum() else 0 for letter in map(chr, range(256)))


class _Lexicon(NamedTuple):
    """Entry 0 stands for every word that is not listed."""

    multiplier: np.uint64
    entry_in_slot: NDArray[np.uint16]
    keys: NDArray[np.uint64]
    cues: NDArray[np.uint8]
    votes: NDArray[np.uint64]
    """A byte for each language, so that one addition counts for eight."""
    stubs: NDArray[np.uint64]


def _key(word: str) -> int:
    return int.from_bytes(word.encode("latin-1")[:KEY_BYTES], "little")


def _slots(keys: NDArray[np.uint64], multiplier: np.uint64) -> NDArray[np.int64]:
    return (keys * multiplier >> np.uint64(64 - _SLOT_BITS)).view(np.int64)


@cache
def _lexicon() -> _Lexicon:
    listed = " ".join([*FUNCTION_WORDS.values(), *_CUES.values()]).split()
    entries = {key: entry for entry, key in enumerate(dict.fromkeys([0, *map(_key, listed)]))}
    keys = np.array(list(entries), np.uint64)
    cues, votes = np.zeros(len(keys), np.uint8), np.zeros((len(keys), len(FUNCTION_WORDS)), np.uint8)
    for cue, words in _CUES.items():
        cues[[entries[_key(word)] for word in words.split()]] |= cue
    for language, words in enumerate(FUNCTION_WORDS.values()):
        votes[[entries[_key(word)] for word in words.split()], language] = 1
    multipliers = (np.uint64(_GOLDEN * odd % 2**64) for odd in count(1, 2))
    multiplier = next(one for one in multipliers if len(np.unique(_slots(keys, one))) == len(keys))
    entry_in_slot = np.zeros(2**_SLOT_BITS, np.uint16)
    entry_in_slot[_slots(keys, multiplier)] = np.arange(len(keys))
    stubs = np.sort(np.array(STUBS_FILE.read_bytes().split(), f"S{KEY_BYTES}").view("<u8"))
    return _Lexicon(multiplier, entry_in_slot, keys, cues, votes.view(np.uint64), stubs)


class Words:
    """The runs of letters and digits in texts that are joined as Latin-1. A zero byte stands before each text."""

    def __init__(self, joined: bytes, starts: NDArray[np.intp]) -> None:
        lexicon = _lexicon()
        folded = (joined + b"\0" + b"0" + bytes(KEY_BYTES)).translate(_FOLDED)  # one more word ends the last text
        in_word = np.frombuffer(folded, np.uint8) != 0
        edges = np.flatnonzero(in_word[1:] != in_word[:-1]) + 1
        self.starts, self.ends = edges[::2], edges[1::2]
        self.sizes = self.ends - self.starts
        eight_bytes = np.ndarray(len(folded) - KEY_BYTES + 1, "<u8", folded, strides=(1,))
        self._keys = keys = eight_bytes[self.starts] & _KEY_MASKS.take(self.sizes, mode="clip")
        entries = lexicon.entry_in_slot.take(_slots(keys, lexicon.multiplier)).astype(np.intp)
        self._entries = entries * (lexicon.keys.take(entries) == keys)
        self.cues = lexicon.cues.take(self._entries)
        self._firsts = self.starts.searchsorted(starts)
        self._counts = np.diff(self._firsts, append=len(self.starts) - 1)

    def cues_held(self) -> NDArray[np.uint8]:
        """For each text, the cues of all its words."""
        held: NDArray[np.uint8] = np.bitwise_or.reduceat(self.cues, self._firsts) * (self._counts > 0)
        return held

    def rows_with_pair(self, first: int, second: int, within: int) -> NDArray[np.intp]:
        """The texts in which a word with one cue is soon followed by a word with another."""
        places = np.flatnonzero(self.cues[:-1] & first > 0)
        rows = self._firsts.searchsorted(places, side="right") - 1
        following = places[:, None] + np.arange(1, within + 1)
        in_text = following < (self._firsts + self._counts)[rows, None]
        is_second = self.cues.take(following, mode="clip") & second > 0
        found: NDArray[np.intp] = rows[(in_text & is_second).any(axis=1)]
        return found

    def repeat_before(self, places: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Which texts hold their last word before a place more than once. There is a place for each text."""
        last = self._keys[self.ends.searchsorted(places) - 1]
        is_same = self._keys[:-1] == last.repeat(self._counts)
        rows = self._firsts.searchsorted(np.flatnonzero(is_same), side="right") - 1
        return np.bincount(rows, minlength=len(places)) > 1

    def end_badly(self, rows: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Whether each of these texts' last word ends no sentence, or is only the stub of a word."""
        last = (self._firsts + self._counts - 1)[rows]
        is_stub = (self.sizes[last] <= LONGEST_UNLISTED_STUB) & (self.cues[last] & ENDING == 0)
        is_stub |= look_up(_lexicon().stubs, self._keys[last])[1]
        badly: NDArray[np.bool_] = (is_stub | (self.cues[last] & NO_ENDING > 0)) & (self._counts[rows] > 1)
        return badly

    def votes(self) -> NDArray[np.uint8]:
        """For each text and each language, how many of that language's function words it has."""
        sums = np.add.reduceat(_lexicon().votes.take(self._entries, axis=0), self._firsts)
        sums[self._counts == 0] = 0
        return sums.view(np.uint8)
