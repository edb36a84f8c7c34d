"""What a word usually is: a name, an ordinary word, or both. `benchmarks/masking_lexicon.py` builds the data."""

import lzma
import re
import unicodedata
from enum import StrEnum, auto
from functools import cache, lru_cache
from pathlib import Path

import msgspec
import numpy as np

FILE = Path(__file__).with_name("lexicon.json.xz")

# Chinese given names are made up freely of two syllables, so lists have few. Their spelling gives them away.
_PINYIN = re.compile(
    r"(?=.*(?:[xq][iu]|zh|ao|ei|[aeo]ng))(?:(?:[csz]h|[b-df-hj-np-tw-z])[iu]?(?:[aeiou]|a[io]|ei|ou)(?:ng?)?){2}"
)
_PINYIN_ODDS = 3.0
_CACHE_WORDS = 20_000


class Kind(StrEnum):
    GRAMMAR = auto()
    """Never part of a name: "the", "Monday"."""
    ORDINARY = auto()
    SELDOM_NAME = auto()
    """An ordinary word that is a name only beside another: "mercy", "long"."""
    GIVEN_WORD = auto()
    """An ordinary word that is also a given name: "mark"."""
    FAMILY_WORD = auto()
    """An ordinary word that is also a family name: "baker"."""
    NAME = auto()
    """A name that is common in some country."""
    RARE_NAME = auto()
    PLACE_OR_NAME = auto()
    """As "Charlotte" is."""
    PROPER = auto()
    """Written with a capital, but not known as a person's name: "Denmark", "Toyota"."""
    UNKNOWN = auto()


ORDINARY_KINDS = (Kind.ORDINARY, Kind.SELDOM_NAME, Kind.GIVEN_WORD, Kind.FAMILY_WORD)


class Stored(msgspec.Struct):
    words: dict[Kind, str]
    """Separated by spaces."""
    trigrams: dict[str, float]
    """ln P(trigram | name) - ln P(trigram | ordinary word)."""


def folded(word: str) -> str:
    """Without case or Latin accents, which people often leave out."""
    word = word.casefold()
    if word.isascii():
        return word
    bare = (letter for letter in unicodedata.normalize("NFD", word) if not "\u0300" <= letter <= "\u036f")
    return "".join(bare).replace("\u2019", "'")


def trigrams(word: str) -> list[str]:
    padded = f"^{word}$"
    return [padded[start : start + 3] for start in range(len(word))]


class Lexicon:
    """Keeps a sorted array of the words' hashes, which takes 2 MB where a dict of them takes 23.

    They are hashed as UTF-8, since Python gives the strings "of" and "景" one hash.
    """

    def __init__(self, stored: Stored) -> None:
        by_kind = [np.fromiter(map(hash, words.encode().split()), np.int64) for words in stored.words.values()]
        hashes = np.concatenate(by_kind)
        order = hashes.argsort()
        self._hashes, self._kinds = hashes[order], list(stored.words)
        self._kind_numbers = np.repeat(np.arange(len(by_kind), dtype=np.uint8), list(map(len, by_kind)))[order]
        self._trigrams = stored.trigrams
        self.kind = lru_cache(_CACHE_WORDS)(self._kind)

    def _kind(self, word: str) -> Kind:
        wanted = hash(folded(word).encode(errors="surrogatepass"))
        place = min(int(self._hashes.searchsorted(wanted)), len(self._hashes) - 1)
        return self._kinds[self._kind_numbers[place]] if self._hashes[place] == wanted else Kind.UNKNOWN

    def name_odds(self, word: str) -> float:
        """The log-odds, by naive Bayes over its letter trigrams, that a word is spelled as names are."""
        word = folded(word)
        odds = sum(self._trigrams.get(trigram, 0.0) for trigram in trigrams(word))
        return max(odds, _PINYIN_ODDS) if _PINYIN.fullmatch(word) else odds


@cache
def lexicon() -> Lexicon:
    return Lexicon(msgspec.json.decode(lzma.decompress(FILE.read_bytes()), type=Stored))
