"""Estimate the drifted share: the least part of a window that must be set aside for the rest to match the reference.

If a share d has drifted, any value that is never negative keeps at least 1 - d of its usual mean. So

    d >= 1 - mean in traffic / mean in the reference

and the bound is tight for a value that drifted texts lack (Blanchard, Lee and Scott 2010, "Semi-supervised novelty
detection"). For new text that value is a large p-value (Storey 2002, "A direct approach to false discovery rates").
For a shifted mix it is lying on the side of a plane that traffic has left.
"""

from math import sqrt
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from .._arrays import Floats
from .._drift.expectation import Expectation
from .._drift.flood import flooding, popular_shortfall
from .._drift.window import BLOCK, Window
from .._storage.drift import Share

_NONE = Share(0.0, 0.0, 0.0)
_DEVIATIONS = 2.0
"""For an interval of about 95%."""
_RAMP = 0.2, 0.6
"""Storey's cut-off, softened to a ramp between these p-values, which lowers its variance."""
_TAILS = np.array([[0.01], [0.05], [0.15]], np.float32)
"""Cut-offs that miss related new topics, but measure a small share of very strange text far more exactly."""
_CUTS = np.linspace(0.3, 0.95, 14)
"""The shares of the reference that may lie behind the plane. With less, too few texts are left to count."""
_OVERLAP = 0.3
"""So many of the drifted texts may lie behind the plane too, uncounted: a tenth for sports, and this for business."""
_BURST = 10
"""A message with this many copies in a window is retried, and counts only as often as the tests count it."""
_LUCKY_LOW = 0.02
"""The largest of five estimates often has a low end just above 0 by chance, which must not add to a flood's share."""
_DOUBTFUL_SHIFT = 0.3
"""The weight of a shift that may be noise. benchmarks/tuning/drift.py measures the error that each weight gives."""


class Shares(NamedTuple):
    """The drifted share of a window, and those of its kinds. Texts may be both new and part of a shift."""

    drifted: Share
    new: Share
    shifted: Share
    repeated: Share


def _around(value: float, error: float) -> Share:
    return Share(*(float(min(max(value + side * _DEVIATIONS * error, 0.0), 1.0)) for side in (0, -1, 1)))


def _times(share: Share, factor: float) -> Share:
    return Share(share.value * factor, share.low * factor, share.high * factor)


def _missing(usual: float, usual_variance: float, found: NDArray[np.floating], rows: float, reference: float) -> Share:
    """The bound above. Its error is that of a ratio, by the delta method, from `rows` and `reference` texts."""
    usual, mean = max(usual, 1e-9), float(found.sum()) / len(found)
    kept = mean / usual
    variance = max(float(found @ found) / len(found) - mean**2, 0) + 1 / rows  # not 0, even if all values are equal
    return _around(1 - kept, sqrt(variance / rows + kept**2 * usual_variance / reference) / usual)


def familiarities(p_value: Floats) -> Floats:
    """Values that new texts lack, in rows: the ramp, then whether the p-value is above each of the tails."""
    start, end = _RAMP
    return np.vstack([((p_value - start) / (end - start)).clip(0, 1), p_value > _TAILS])


def _largest(shares: list[Share]) -> Share:
    """Each estimator misses some kinds of drift, and none invents any."""
    return Share(max(s.value for s in shares), max(s.low for s in shares), max(s.high for s in shares))


def _number(fingerprints: NDArray[np.uint64]) -> NDArray[np.intp]:
    return np.unique(fingerprints, return_inverse=True)[1]


def new_share(window: Window, expectation: Expectation) -> Share:
    """The share of the window's rows that are new."""
    return _new_share(window, _number(window.rows.fingerprint), np.ones(len(window), bool), expectation)


def _new_share(
    window: Window, message_of: NDArray[np.intp], among: NDArray[np.bool_], expectation: Expectation
) -> Share:
    counted = expectation.unseen(window) & among
    is_counted = np.bincount(message_of[counted], minlength=len(window)) > 0
    rows = np.count_nonzero(is_counted) / window.clumping()
    if rows < 1:
        return _NONE
    pairs = zip(expectation.moments(familiarities), familiarities(window.rows.p_value[counted]), strict=True)
    storey, *tails = (_missing(*usual, found, rows, expectation.state.unseen_size) for usual, found in pairs)
    # The tails are what raised the alarm, and the largest of several is lucky too, so each is marked down.
    marked_down = [replace(tail, value=(tail.value + tail.low) / 2) for tail in tails]
    unseen_part = float(is_counted[message_of[among]].mean())
    return _times(_largest([storey, *marked_down]), unseen_part)


def _plane(traffic: Floats, reference: Floats, centre: Floats) -> tuple[Floats, float]:
    """The direction in which traffic's features have moved, and the point along it behind which most is missing."""
    direction = np.full(len(traffic), 1 / len(traffic), np.float32) @ traffic - centre
    cuts = np.sort(reference @ direction)[(_CUTS * len(reference)).astype(np.intp)]
    missing = _CUTS - np.sort(traffic @ direction).searchsorted(cuts, "right") / len(traffic)
    return direction, cuts[(missing / np.sqrt(_CUTS)).argmax()]


def _shifted_share(window: Window, usable: NDArray[np.bool_], rows: float, expectation: Expectation) -> Share:
    """Find the plane on half of the messages and of the reference; measure on the other halves; swap."""
    odd = (window.rows.fingerprint & np.uint64(1)).astype(bool)
    traffic = [expectation.features(window.rows.vector[usable & side]) for side in (odd, ~odd)]
    if min(map(len, traffic)) < BLOCK // 2:
        return _NONE
    found, usual, reference = [], [], expectation.sample_halves
    for learn, measure in ((0, 1), (1, 0)):
        direction, cut = _plane(traffic[learn], *reference[learn])
        usual.append(reference[measure][0] @ direction <= cut)
        found.append(traffic[measure] @ direction <= cut)
    behind, size = float(np.concatenate(usual).mean()), min(expectation.state.size, len(expectation.sample))
    share = _missing(behind, behind * (1 - behind), np.concatenate(found).astype(np.float32), rows, size)
    return replace(share, high=min(share.high / (1 - _OVERLAP), 1.0))


def shares(window: Window, expectation: Expectation) -> Shares:
    """The shares of the window that are flooding, new or shifted, and of all three together."""
    messages = window.rows.fingerprint
    floods, excess, _ = flooding(messages, expectation)
    usual_copies = floods.sum() - excess
    flood_share = excess / max(len(window) - usual_copies, 1)
    repeated = _around(flood_share, sqrt(flood_share * (1 - flood_share) / len(window)))

    message_of, popular = _number(messages), expectation.usual_share(messages) > 0
    new = _new_share(window, message_of, ~floods, expectation)

    often = (np.bincount(message_of)[message_of] >= _BURST) | popular
    usable = ~floods & (window.first_copy | ~often)
    rows = np.count_nonzero(np.bincount(message_of[usable])) / window.clumping()
    # Popular messages that keep to their usual rate have not shifted, whatever the other texts do.
    steady = float((popular & ~usable & ~floods).sum() / max((~floods).sum(), 1))
    shifted = _times(_shifted_share(window, usable, rows, expectation), 1 - steady)

    rest = _largest([new, shifted])
    if shifted.low <= new.value:  # the shift is the noisier estimate, so it counts in full only where it is sure
        rest = replace(rest, value=new.value + _DOUBTFUL_SHIFT * (rest.value - new.value))
    if not excess and (shortfall := popular_shortfall(window, expectation)).share:
        rest = _largest([rest, _around(shortfall.share, shortfall.error)])
    if excess and rest.low < _LUCKY_LOW:
        rest = replace(rest, value=0.0, low=0.0)
    not_flooding = 1 - repeated.value
    rest = _times(rest, not_flooding)
    drifted = Share(repeated.value + rest.value, repeated.low + rest.low, min(repeated.high + rest.high, 1.0))
    return Shares(drifted, _times(new, not_flooding), _times(shifted, not_flooding), repeated)


def drifted_share(window: Window, expectation: Expectation) -> Share:
    return shares(window, expectation).drifted
