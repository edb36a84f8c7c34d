"""Split a batch of texts into words once, for every step that reads them word by word.

Arrow numbers the words without the interpreter's lock, so Python sees each distinct word only once.
"""

import secrets
from collections.abc import Sequence
from itertools import repeat
from typing import Self

import numpy as np
import pyarrow.compute as pc
import xxhash

from .byte_rows import POOL, ByteRows, running, sizes
from .steady import steady
from .usable import MAX_CHARACTERS

_SPACES = bytes(byte for byte in range(128) if chr(byte).isspace())
# `steady` reads all digits alike, so this makes one word of all order numbers.
_FOLDED = bytes.maketrans(b"123456789" + _SPACES, b"000000000" + b" " * len(_SPACES))
_SEED = secrets.randbits(64)  # so that nobody can write a word that has another's hash


class WordBatch:
    """What stands between the spaces in the first `MAX_CHARACTERS` of each text.

    >>> batch = WordBatch(["to be or not to be", "order #1234567"])
    >>> forms = batch.steady_forms(range(len(batch.hashes)))
    >>> forms
    ['to', 'be', 'or', 'not', 'order', '']
    >>> batch.joined(ByteRows.of([form.encode()[:1] for form in forms])).rows()
    [b'tbontb', b'o']
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.lengths = sizes(texts)
        if self.lengths.max(initial=0) > MAX_CHARACTERS:
            texts = [text.lstrip()[:MAX_CHARACTERS] for text in texts]
        encoded = list(map(str.encode, texts))
        content = b" ".join([*encoded, b""]).translate(_FOLDED)
        word_bounds = np.append(-1, np.flatnonzero(np.frombuffer(content, np.uint8) == ord(" "))) + 1
        numbered = pc.dictionary_encode(ByteRows(content, word_bounds).as_arrow(), memory_pool=POOL)
        self._numbers = np.frombuffer(numbered.indices.buffers()[1], np.int32, len(numbered))
        self._first_words = word_bounds.searchsorted(running(sizes(encoded) + 1))
        self._distinct: list[bytes] = numbered.dictionary.to_pylist()
        self._forms: dict[int, str] = {}
        hashes = map(xxhash.xxh3_64_intdigest, self._distinct, repeat(_SEED))
        self.hashes = np.fromiter(hashes, np.uint64, len(self._distinct))
        """Of each distinct word, in this process."""

    @classmethod
    def of(cls, texts: Sequence[str] | Self) -> Self:
        return texts if isinstance(texts, cls) else cls(texts)  # type: ignore[arg-type]

    def __len__(self) -> int:
        return len(self.lengths)

    def steady_forms(self, places: Sequence[int]) -> list[str]:
        """Of these distinct words. Some are empty, and one that held a space beyond ASCII becomes several words."""
        forms = self._forms
        forms.update({place: _steady_form(self._distinct[place]) for place in places if place not in forms})
        return list(map(forms.__getitem__, places))

    def joined(self, of_distinct: ByteRows) -> ByteRows:
        """Given some bytes for each distinct word, return for each text those of its words in a row."""
        content, word_bounds = of_distinct.take(self._numbers)
        return ByteRows(content, word_bounds[self._first_words])


def _steady_form(word_and_space: bytes) -> str:
    word = word_and_space[:-1].decode()
    if word.isalpha():
        return word
    return steady(word) if word.isascii() else " ".join(filter(None, map(steady, word.split())))
