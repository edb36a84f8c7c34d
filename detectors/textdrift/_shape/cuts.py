"""Find a length at which texts pile up because they are cut off there."""

import numpy as np
from numpy.typing import NDArray

from .._arrays import run_starts
from .._storage.shape import Usual
from . import traits
from .recent import Rows
from .traits import UNFINISHED, Shapes
from .usual import PERIOD

LOOK_ROWS = PERIOD // 2
_FEWEST_CUT, _CUT_LIFT, _NEIGHBOURS = 10, 4, 5
_SHORTEST_CUT = 8  # characters; single words pile up at a few lengths by themselves
_FOLDED_LENGTHS = 1_024
_AROUND = np.r_[-_NEIGHBOURS - 1 : -1, 1 : _NEIGHBOURS + 1]  # a cut just after a space leaves a text one shorter


def looks_with_piles(shapes: Shapes, looks: int) -> NDArray[np.intp]:
    """Which of the latest looks are worth a `find_cut`. The rows end with the last look."""
    shapes = shapes[-(looks + 1) * LOOK_ROWS :]
    rows = np.flatnonzero((shapes & UNFINISHED > 0) & (traits.length_of(shapes) >= _SHORTEST_CUT))
    halves = (rows + (looks + 1) * LOOK_ROWS - len(shapes)) // LOOK_ROWS
    cells = halves * _FOLDED_LENGTHS + traits.length_of(shapes[rows]) % _FOLDED_LENGTHS
    texts = np.bincount(cells, minlength=(looks + 1) * _FOLDED_LENGTHS)
    texts = texts[_FOLDED_LENGTHS:] + texts[:-_FOLDED_LENGTHS]
    look, length = np.divmod(np.flatnonzero(texts >= _FEWEST_CUT), _FOLDED_LENGTHS)
    texts = texts.reshape(looks, _FOLDED_LENGTHS)
    around = texts[look[:, None], (length[:, None] + _AROUND) % _FOLDED_LENGTHS].sum(axis=1) / len(_AROUND)
    piled: NDArray[np.intp] = look[texts[look, length] >= (_CUT_LIFT - 1) * around]
    return piled


def find_cut(recent: Rows, usual: Usual) -> tuple[int, float] | None:
    """Return a length at which far more distinct texts have lately ended unfinished, and the share that would."""
    shapes = recent.shape[-PERIOD:]
    unfinished = shapes & UNFINISHED > 0
    lengths = traits.length_of(shapes[unfinished])
    if np.bincount(lengths, minlength=1).max() < _FEWEST_CUT:
        return None
    pairs = np.sort(lengths.astype(np.int64) << 32 | recent.message[-PERIOD:][unfinished])
    texts = np.bincount(pairs[run_starts(pairs)] >> 32, minlength=int(lengths.max()) + _NEIGHBOURS + 1)
    for length in np.flatnonzero(texts >= _FEWEST_CUT).tolist():
        if not _SHORTEST_CUT <= length < traits.LONGEST:
            continue
        around = texts[length + _AROUND].mean()
        share = max((around + 0.5) / len(shapes), usual.cut_shares.get(length, 0.0))
        if texts[length] >= _CUT_LIFT * share * len(shapes) and texts[length] > texts[length + 1]:
            return length, float(share + max(around / len(shapes), usual.cut_shares.get(length - 1, 0.0)))
    return None
