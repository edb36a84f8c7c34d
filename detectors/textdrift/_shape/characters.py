"""Which kinds of characters a whole batch of texts holds, without a loop over them."""

from collections.abc import Sequence
from functools import cache
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np
from numpy.typing import NDArray

from .._text.byte_rows import running, sizes
from . import forms, languages

ANGLE, BRACE, ESCAPE, SPACE, DIGIT, OPEN_END, SMALL, CAPITAL = (1 << bit for bit in range(8))
_MEMBERS = {
    ANGLE: "<",
    BRACE: "{[%",
    ESCAPE: "\\%&=" + "".join(map(chr, [*range(0x09), *range(0x0E, 0x1B)])),
    SPACE: " ",
    DIGIT: digits,
    OPEN_END: "".join(filter(str.isalnum, map(chr, range(256)))) + ",",
    SMALL: ascii_lowercase,
    CAPITAL: ascii_uppercase,
}
KINDS = bytes(sum(kind for kind, members in _MEMBERS.items() if chr(byte) in members) for byte in range(256))
"""Of each character of Latin-1."""

OF_SCRIPT, OF_MISDECODING = 1, 2
_LAST_LISTED = 0xFFFF


@cache
def _wide_kinds() -> NDArray[np.uint8]:
    every, kinds = np.arange(_LAST_LISTED + 1, dtype="<u4"), np.zeros(_LAST_LISTED + 1, np.uint8)
    characters = every.tobytes().decode("utf-32-le", "surrogatepass")
    for kind, pattern in (OF_SCRIPT, languages.TELLING_LETTERS), (OF_MISDECODING, forms.MISDECODED_STARTS):
        for run in pattern.finditer(characters):
            kinds[slice(*run.span())] |= kind
    return kinds


def wide_kinds_held(texts: Sequence[str]) -> NDArray[np.uint8]:
    """For each text, none of them empty: whether it may be in another script, and whether it may be wrongly decoded."""
    if not texts:
        return np.zeros(0, np.uint8)
    points = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), "<u4")
    starts = running(sizes(texts))[:-1]
    held: NDArray[np.uint8] = np.bitwise_or.reduceat(_wide_kinds().take(points, mode="clip"), starts)
    return held
