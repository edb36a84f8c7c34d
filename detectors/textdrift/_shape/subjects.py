"""Tell texts whose form has changed from texts on a new subject, which has a form of its own."""

import numpy as np
from numpy.typing import NDArray

from .._observations import CARRY_LEVEL, Observations
from .signals import LONG, Signal

_STRANGE = CARRY_LEVEL
_STRANGE_IF_LONG = 0.01  # several usual texts in one get 0.02 to 0.06, and long texts on a new subject under 0.005
_MANY_STRANGE = 0.3  # three times the usual
_ALIKE = 0.2  # texts on one new subject have a mean cosine of 0.24 to 0.6, and ordinary ones of about 0
_FEWEST_EARLIER = 8
_SURGE = 2.5


def explains_surges(signal: Signal, witnesses: Observations) -> bool:
    """A shape that new subjects may have anyway takes the blame only for texts that say the usual things."""
    if signal.comes_with_subjects:
        return signal.explains and not _are_strange(signal, witnesses)
    if signal.measure == "personal_data":  # an added address makes a text a little stranger, and a little like others
        return not (_are_strange(signal, witnesses, 2 * _MANY_STRANGE) and are_one_new_subject(signal, witnesses))
    return signal.explains


def _are_strange(signal: Signal, witnesses: Observations, share: float = _MANY_STRANGE) -> bool:
    """Whether many of these texts are unlike the reference in what they say. Others have the shape as usual."""
    return bool(np.mean(witnesses.p_value <= (_STRANGE_IF_LONG if signal.flag == LONG else _STRANGE)) >= share)


def are_one_new_subject(signal: Signal, witnesses: Observations) -> bool:
    """Whether many of these texts are strange, and those are like each other by their mean cosine."""
    vectors = witnesses.vector[witnesses.p_value <= _STRANGE].astype(np.int64)
    products, count = vectors @ vectors.T, len(vectors)
    lengths = np.sqrt(np.maximum(np.diag(products), 1))
    cosines = products / np.outer(lengths, lengths)
    return count > 1 and _are_strange(signal, witnesses) and (cosines.sum() - count) / (count * (count - 1)) >= _ALIKE


def have_surged(own: NDArray[np.uint8], texts: int, usual_share: float, earlier: NDArray[np.uint8]) -> bool:
    """Whether texts like these were far rarer before, in any form. A fault leaves the subjects as they were.

    `own` are the sketches of the flagged ones among so many `texts`. A ball around their mean holds half of those
    that are beyond the usual share. Each is compared with the mean of the others, so that it is no evidence of itself.
    """
    if len(earlier) < _FEWEST_EARLIER or len(own) < 2:
        return False
    signs, earlier_signs = (np.unpackbits(one, axis=1).astype(np.float32) * 2 - 1 for one in (own, earlier))
    total = signs.sum(axis=0)  # whole numbers, so the products are exact
    near = np.sort((signs @ total - signs.shape[1]) / (len(own) - 1))
    inside = max(int((len(own) - usual_share * texts) / 2), 1)
    before = np.count_nonzero(earlier_signs @ total / len(own) >= near[-inside])
    return bool(inside / texts >= _SURGE * (before + 0.5) / len(earlier))
