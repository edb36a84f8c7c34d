"""Remember what each word gives, such as its token ids.

A dict of 100,000 words waits on memory several times for each. A sorted array of their hashes is searched for a whole
batch at once, about ten times as fast.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._arrays import look_up
from .byte_rows import ByteRows
from .word_batch import WordBatch

_MOST_WORDS = 200_000  # 24 bytes each, beside their values
_MOST_BYTES = 4_000_000


class _Known(NamedTuple):
    hashes: NDArray[np.uint64]
    """Sorted."""
    rows: NDArray[np.intp]
    """Where each one's value is."""
    values: ByteRows


_NOTHING = _Known(np.zeros(0, np.uint64), np.zeros(0, np.intp), ByteRows.of([]))


class WordCache:
    """`compute` gives the bytes of each of some steady words. Threads may share the cache, since it is only replaced.

    >>> initials = WordCache(lambda words: [word[0].encode() for word in words])
    >>> initials(WordBatch(["to be or not to be", "order #1234567"])).rows()
    [b'tbontb', b'o']
    """

    def __init__(self, compute: Callable[[list[str]], list[bytes]]) -> None:
        self._compute, self._known = compute, _NOTHING

    def __call__(self, batch: WordBatch) -> ByteRows:
        """Return for each text the bytes of its words in a row."""
        known, order = self._known, batch.hashes.argsort()
        if len(known.hashes) > _MOST_WORDS or len(known.values.content) > _MOST_BYTES:
            known = _NOTHING
        hashes = batch.hashes[order]
        places, is_known = look_up(known.hashes, hashes)
        rows = np.empty(len(order), np.intp)
        rows[order[is_known]] = known.rows[places[is_known]]
        if len(new := np.flatnonzero(~is_known)):
            rows[order[new]] = new_rows = len(known.rows) + np.arange(len(new))
            self._known = known = _Known(
                np.insert(known.hashes, places[new], hashes[new]),
                np.insert(known.rows, places[new], new_rows),
                known.values.extended(self._values(batch.steady_forms(order[new].tolist()))),
            )
        return batch.joined(known.values.take(rows))

    def _values(self, forms: list[str]) -> list[bytes]:
        words = list({word for form in forms for word in form.split()})
        of_word = dict(zip(words, self._compute(words), strict=True))
        return [of_word.get(form) or b"".join(map(of_word.__getitem__, form.split())) for form in forms]
