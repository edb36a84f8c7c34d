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
from .._text.byte_rows import ByteRows
from .._text.word_batch import WordBatch
from .._text.word_cache import WordCache

TERMS = 2**16
WORD_TERMS = TERMS - 2**13
"""Terms from here on stand for whole messages."""
TERM = np.dtype("<u2")

_HEAD, _TAIL = 70, 35  # words read at each end of a long text: about 64 distinct ones, or 128 bytes
_SHORTEST_STEM = 4
_ENDINGS = ("s", "ing", "ed", "e")


def term_of(word: str) -> int:
    """The term of one lower-case word. "decline", "declines", "declined" and "declining" share theirs."""
    for ending in _ENDINGS:
        if len(word) - len(ending) >= _SHORTEST_STEM:
            word = word.removesuffix(ending)
    return xxhash.xxh3_64_intdigest(word.encode()) % WORD_TERMS


def _packed_terms(words: list[str]) -> list[bytes]:
    return [array("H", map(term_of, split_words(word))).tobytes() for word in words]


_in_order = WordCache(_packed_terms)


def _at_both_ends(packed: ByteRows) -> tuple[NDArray[np.int64], NDArray[np.uint16]]:
    """Like `_entries`, without the middle of a long text."""
    rows, terms = _entries(packed)
    bounds = packed.bounds // TERM.itemsize
    if np.diff(bounds).max(initial=0) <= _HEAD + _TAIL:
        return rows, terms
    places = np.arange(len(rows))
    is_read = (places < (bounds[:-1] + _HEAD)[rows]) | (places >= (bounds[1:] - _TAIL)[rows])
    return rows[is_read], terms[is_read]


def terms_of(texts: Sequence[str] | WordBatch) -> NDArray[np.object_]:
    """For each text, its distinct terms as bytes. They are sorted, so the order of its words is lost."""
    rows, terms = _at_both_ends(_in_order(WordBatch.of(texts)))
    message = np.bincount(rows, terms, len(texts)).astype(np.int64) % (TERMS - WORD_TERMS) + WORD_TERMS
    firsts = np.arange(len(texts) + 1) * TERMS
    pairs = np.sort(np.append(rows * TERMS + terms, firsts[:-1] + message))
    pairs = pairs[run_starts(pairs)]
    bounds = pairs.searchsorted(firsts) * TERM.itemsize
    distinct = pairs.astype(TERM).tobytes()  # the cast keeps the term and drops the row
    return np.fromiter(ByteRows(distinct, bounds).rows(), object, len(texts))


def unpack_terms(packed: Sequence[bytes]) -> tuple[NDArray[np.int64], NDArray[np.uint16]]:
    """Return the row and the term of each entry in what `terms_of` gave."""
    return _entries(ByteRows.of(packed))


def _entries(packed: ByteRows) -> tuple[NDArray[np.int64], NDArray[np.uint16]]:
    sizes = np.diff(packed.bounds) // TERM.itemsize
    return np.repeat(np.arange(len(sizes)), sizes), np.frombuffer(packed.content, TERM)
