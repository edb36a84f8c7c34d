"""From texts to token ids, blind to ids, numbers and URLs."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import xxhash
from numpy.typing import NDArray
from scipy import sparse
from tokenizers import Tokenizer

from .byte_rows import ByteRows
from .usable import MAX_CHARACTERS
from .word_batch import WordBatch
from .word_cache import WordCache

MAX_TOKENS = 254
_ID_BYTES = 4
_UNKNOWN_IDS = 256  # extra ids that tell apart words which the tokenizer cannot read


@dataclass(frozen=True)
class Tokens:
    """The token ids of a batch. Text `i` has `ids[starts[i]:starts[i + 1]]`, never empty."""

    ids: NDArray[np.int32]
    starts: NDArray[np.int32]
    fingerprint: NDArray[np.uint64]
    cut: NDArray[np.bool_]
    vocabulary_size: int

    def __len__(self) -> int:
        return len(self.fingerprint)

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Texts by tokens. A repeated token has repeated entries, which products add up."""
        ones = np.ones(len(self.ids), np.float32)
        return sparse.csr_array((ones, self.ids, self.starts), shape=(len(self), self.vocabulary_size))

    @cached_property
    def lengths(self) -> NDArray[np.int32]:
        return np.diff(self.starts)

    def __getitem__(self, rows: NDArray[np.intp]) -> "Tokens":
        part = self.counts[rows]
        return Tokens(part.indices, part.indptr, self.fingerprint[rows], self.cut[rows], self.vocabulary_size)

    def stretch(self, rows: slice) -> "Tokens":
        """Neighbouring texts, without a copy of their ids."""
        starts = self.starts[rows.start : rows.stop + 1]
        ids = self.ids[starts[0] : starts[-1]]
        return Tokens(ids, starts - starts[0], self.fingerprint[rows], self.cut[rows], self.vocabulary_size)


class Lexer:
    """Tokenises word by word through a bounded cache, several times faster than the tokenizer alone."""

    def __init__(self, tokenizer_json: str) -> None:
        self.tokenizer = Tokenizer.from_str(tokenizer_json)
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a message is text
        self.known_size: int = self.tokenizer.get_vocab_size()
        self.vocabulary_size = self.known_size + _UNKNOWN_IDS
        self._unknown: int = self.tokenizer.token_to_id("[UNK]") or self.tokenizer.token_to_id("<unk>") or 0
        encode = partial(_encode, self.tokenizer, self._unknown, self.known_size)
        self._ids_of, (self._nothing,) = WordCache(encode), encode(["#"])

    def __call__(self, texts: Sequence[str] | WordBatch) -> Tokens:
        batch = WordBatch.of(texts)
        ids, limit = self._ids_of(batch), MAX_TOKENS * _ID_BYTES
        rows, sizes = ids.rows(), np.diff(ids.bounds)
        if not ((sizes > 0) & (sizes <= limit)).all():
            rows = [row[:limit] or self._nothing for row in rows]
            ids = ByteRows.of(rows)
        fingerprint = np.fromiter(map(xxhash.xxh3_64_intdigest, rows), np.uint64, len(rows))
        starts, cut = (ids.bounds // _ID_BYTES).astype(np.int32), (batch.lengths > MAX_CHARACTERS) | (sizes > limit)
        return Tokens(np.frombuffer(ids.content, np.int32), starts, fingerprint, cut, self.vocabulary_size)

    @cached_property
    def tokenizer_ids(self) -> NDArray[np.int32]:
        """The tokenizer's own id for each of ours."""
        return np.append(np.arange(self.known_size), [self._unknown] * _UNKNOWN_IDS).astype(np.int32)

    def word_tokens(self) -> NDArray[np.bool_]:
        """Which tokens hold a letter. Unknown ones are taken to."""
        is_word = np.ones(self.vocabulary_size, bool)
        for token, index in self.tokenizer.get_vocab().items():
            is_word[index] = any(map(str.isalpha, token))
        return is_word


def _encode(tokenizer: Tokenizer, unknown: int, first_extra: int, words: list[str]) -> list[bytes]:
    # The space makes byte-level tokenizers treat the word as they do inside a sentence.
    encodings = tokenizer.encode_batch_fast([" " + word for word in words], add_special_tokens=False)
    packed = []
    for word, encoding in zip(words, encodings, strict=True):
        ids = encoding.ids
        if unknown in ids:
            own = first_extra + xxhash.xxh3_64_intdigest(word.lower().encode()) % _UNKNOWN_IDS
            ids = [own if token == unknown else token for token in ids]
        packed.append(array("i", ids).tobytes())
    return packed
