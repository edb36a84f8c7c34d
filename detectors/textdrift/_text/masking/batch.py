"""Settle most texts of a batch at once, and say which of them must still be masked one by one.

Arrow splits and numbers the words, so Python looks at each distinct one once. Some streams have a link or an id in
every text. Their plainest forms, where no neighbour could change what the rules do, are hidden by Arrow too.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..byte_rows import POOL, ByteRows
from . import rules
from .placeholders import NUMBER, PATH, SECRET

# In RE2's syntax. What stands in the two groups stays.
_LINK = r"((?:^|\s)https?://[A-Za-z\d.-]+/)[!-~]+(\s|$)"
_UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_HEX_ID = rf"((?:^|\s)[(#]?)(?:{_UUID}|\d{{0,20}}[a-f][\da-f]{{11,}})([).,;:?]*(?:\s|$))"
_LONG_NUMBER = r"(^#?|[a-z.,:;?!] | #)\d{6,}($|[.,;:?!](?:\s|$)| [^A-Z])"  # capitals beside one may be a part of it
_SIGN_OF_ANY = r"://|[\da-f]{6}"


def premasked(texts: Sequence[str]) -> tuple[list[str], NDArray[np.bool_]]:
    """Return the texts without their plain links and ids, and whether each is then as `mask` would leave it.

    >>> hidden, is_settled = premasked(["Where is order #1234567?", "My PIN is 1234", "Hello"])
    >>> hidden[0], is_settled.tolist()
    ('Where is order #[number]?', [True, False, True])
    """
    column = ByteRows.of(list(map(str.encode, texts))).as_arrow().view(pa.large_string())
    hidden, had_hex_id, numbers = list(texts), np.zeros(len(texts), bool), np.zeros(len(texts), np.int64)
    has_sign = pc.match_substring_regex(column, _SIGN_OF_ANY, memory_pool=POOL)
    if len(rows := np.flatnonzero(_as_mask(has_sign))):
        without_links = _hide(pc.filter(column, has_sign, memory_pool=POOL), _LINK, PATH)
        without_hex_ids = _hide(without_links, _HEX_ID, SECRET)
        without_any = _hide(without_hex_ids, _LONG_NUMBER, NUMBER)
        had_hex_id[rows] = _as_mask(pc.not_equal(without_links, without_hex_ids, memory_pool=POOL))
        numbers[rows] = _as_integers(pc.count_substring(without_any, NUMBER, memory_pool=POOL))
        column = pc.replace_with_mask(column, has_sign, without_any, memory_pool=POOL)
        for row, text in zip(rows.tolist(), without_any.to_pylist(), strict=True):
            hidden[row] = text

    shown = _shown_in(column)
    due = rules.called_for(shown)
    # Another rule, or a cue, may have had its own use for an id. And two numbers may be the halves of one.
    is_doubtful = (had_hex_id | (numbers > 0)) & (due > 0)
    is_doubtful |= had_hex_id & (rules.keywords_of(shown) > 0) | (numbers > 1)
    for row in np.flatnonzero(~is_doubtful & (due > 0)).tolist():
        is_doubtful[row] = rules.may_find(hidden[row], int(due[row]))
    return hidden, ~is_doubtful


def _hide(column: pa.Array, pattern: str, placeholder: str) -> pa.Array:
    return pc.replace_substring_regex(column, pattern, rf"\1{placeholder}\2", memory_pool=POOL)


def _shown_in(column: pa.Array) -> NDArray[np.int64]:
    """What the words of each text show together. Arrow gives even an empty text one word."""
    words = pc.ascii_split_whitespace(column, memory_pool=POOL)
    numbered = pc.dictionary_encode(words.values, memory_pool=POOL)
    by_word = np.array(rules.shown_by_each(numbered.dictionary.to_pylist()), np.int64)
    return np.bitwise_or.reduceat(by_word.take(_as_integers(numbered.indices)), _as_integers(words.offsets)[:-1])


def _as_integers(array: pa.Array) -> NDArray[Any]:
    """`to_numpy` would import pandas, if it is installed."""
    return np.frombuffer(array.buffers()[1], f"i{array.type.byte_width}", len(array))


def _as_mask(array: pa.Array) -> NDArray[np.bool_]:
    bits = np.frombuffer(array.buffers()[1], np.uint8)
    return np.unpackbits(bits, count=len(array), bitorder="little").view(bool)
