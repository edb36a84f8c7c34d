"""A text as 16-bit hashes, called terms: one for each word, and one for the whole message.

They do not depend on the baseline, so a stream's history outlives it.
"""

from array import array
from collections.abc import Sequence

import numpy as np
import xxhash
from numpy.typing import NDArray

from .._arrays import run_starts
from .._describe.words import split_words
from .._text.word_batch import Joined, WordBatch

TERMS = 2**16
WORD_TERMS = TERMS - 2**13
"""Terms from here on stand for whole messages."""
TERM = np.dtype("<u2")

_HEAD, _TAIL = 400, 200  # characters read at each end of a long text: about 64 distinct words, or 128 bytes
_CACHE_WORDS = 100_000
_CACHE_WORD_LENGTH = 40
_SHORTEST_STEM = 4
_ENDINGS = ("s", "ing", "ed", "e")


def term_of(word: str) -> int:
    """The term of one lower-case word. "decline", "declines", "declined" and "declining" share theirs."""
    for ending in _ENDINGS:
        if len(word) - len(ending) >= _SHORTEST_STEM:
            word = word.removesuffix(ending)
    return xxhash.xxh3_64_intdigest(word.encode()) % WORD_TERMS


class _Cache(dict[str, bytes]):
    """The packed terms of whatever stands between two spaces."""

    def __missing__(self, word: str) -> bytes:
        packed = array("H", [term_of(piece) for piece in split_words(word)]).tobytes()
        if len(self) >= _CACHE_WORDS:
            self.clear()
        if len(word) <= _CACHE_WORD_LENGTH:
            self[word] = packed
        return packed


_cache = _Cache()


def _ends(text: str) -> str:
    """The whole words at both ends of a long text."""
    head, tail = text[:_HEAD].split(), text[-_TAIL:].split()
    return " ".join((head[:-1] or head) + (tail[1:] or tail))


def _in_order(batch: WordBatch) -> Joined:
    return batch.joined(list(map(_cache.__getitem__, batch.distinct)))


def terms_of(texts: Sequence[str] | WordBatch) -> NDArray[np.object_]:
    """For each text, its distinct terms as bytes. They are sorted, so the order of its words is lost."""
    batch = WordBatch.of(texts)
    packed = _in_order(batch)
    if long := np.flatnonzero(batch.lengths > _HEAD + _TAIL).tolist():
        of_each, of_ends = packed.rows(), _in_order(WordBatch([_ends(batch.texts[row]) for row in long])).rows()
        for row, at_ends in zip(long, of_ends, strict=True):
            of_each[row] = at_ends
        packed = Joined.of(of_each)
    rows, terms = _entries(packed)
    message = np.bincount(rows, terms, len(texts)).astype(np.int64) % (TERMS - WORD_TERMS) + WORD_TERMS
    firsts = np.arange(len(texts) + 1) * TERMS
    pairs = np.sort(np.append(rows * TERMS + terms, firsts[:-1] + message))
    pairs = pairs[run_starts(pairs)]
    bounds = pairs.searchsorted(firsts) * TERM.itemsize
    distinct = pairs.astype(TERM).tobytes()  # the cast keeps the term and drops the row
    return np.fromiter(Joined(distinct, bounds).rows(), object, len(texts))


def unpack_terms(packed: Sequence[bytes]) -> tuple[NDArray[np.int64], NDArray[np.uint16]]:
    """Return the row and the term of each entry in what `terms_of` gave."""
    return _entries(Joined.of(packed))


def _entries(packed: Joined) -> tuple[NDArray[np.int64], NDArray[np.uint16]]:
    sizes = np.diff(packed.bounds) // TERM.itemsize
    return np.repeat(np.arange(len(sizes)), sizes), np.frombuffer(packed.content, TERM)
