"""Estimate the drifted share: the least part of a window that must be set aside for the rest to match the reference."""

from dataclasses import dataclass, replace
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from .flood import ebbing, flooding
from .profile import Profile
from .window import BLOCK, Window

_DEVIATIONS = 2.0
_TAILS = (0.01, 0.05, 0.15)
_BURST = 10
_DOUBTFUL_SHIFT = 0.3


@dataclass(frozen=True)
class Share:
    """An estimate with an interval of about 95%."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, error: float) -> "Share":
        return cls(*(min(max(float(value) + side * _DEVIATIONS * error, 0.0), 1.0) for side in (0, -1, 1)))

    def times(self, factor: float) -> "Share":
        return Share(self.value * factor, self.low * factor, self.high * factor)


def _missing(usual: float, usual_variance: float, found: NDArray[np.floating], rows: float, reference: float) -> Share:
    """The share that drifted, from a value that usual texts have on average and drifted texts lack."""
    usual = max(usual, 1e-9)
    kept = float(found.mean()) / usual
    return Share.around(
        1 - kept, sqrt((float(found.var()) + 1 / rows) / rows + kept**2 * usual_variance / reference) / usual
    )


def _familiar(p_value: NDArray[np.float32]) -> NDArray[np.float32]:
    """Storey's cut-off on the p-value, softened to a ramp."""
    return np.clip((p_value - 0.2) / 0.4, 0, 1)


def _largest(shares: list[Share]) -> Share:
    """Each estimator misses some kinds of drift, and none invents any."""
    return Share(max(s.value for s in shares), max(s.low for s in shares), max(s.high for s in shares))


def new_share(window: Window, profile: Profile, among: NDArray[np.bool_] | None = None) -> Share:
    """The share of the window's rows, or of those `among` them, that are new."""
    among = np.ones(len(window), bool) if among is None else among
    counted = profile.unseen(window) & among
    messages, p_value = window.rows.fingerprint, window.rows.p_value[counted]
    rows = len(np.unique(messages[counted])) / window.clumping()
    if rows < 1:
        return Share(0.0, 0.0, 0.0)
    pairs = [(_familiar(profile.p_value), _familiar(p_value))]
    pairs += [((profile.p_value > tail).astype(np.float32), (p_value > tail).astype(np.float32)) for tail in _TAILS]
    storey, *tails = (_missing(*profile.moments(usual), found, rows, profile.unseen_size) for usual, found in pairs)
    # The tails are what raised the alarm, and the largest of several is lucky too, so each is marked down.
    share = _largest([storey, *(replace(tail, value=(tail.value + tail.low) / 2) for tail in tails)])
    return share.times(float(np.isin(messages[among], messages[counted]).mean()))


def _shifted_share(window: Window, usable: NDArray[np.bool_], rows: float, profile: Profile) -> Share:
    """Find, on half of the messages, the side of a plane that traffic has left; measure on the other half; swap."""
    features, reference = profile.features(window.rows.vector[usable]), profile.sample_features
    odd = (window.rows.fingerprint[usable] % 2).astype(bool)
    if min(odd.sum(), (~odd).sum()) < BLOCK // 2:
        return Share(0.0, 0.0, 0.0)
    found, usual = [], []
    halves = np.array_split(reference, 2)
    for part, learn, check in ((odd, halves[0], halves[1]), (~odd, halves[1], halves[0])):
        direction = features[part].mean(axis=0) - learn.mean(axis=0)
        quantiles = np.linspace(0.3, 0.95, 14)
        cuts = np.quantile(learn @ direction, quantiles)
        gaps = quantiles - ((features[part] @ direction)[:, None] <= cuts).mean(axis=0)
        cut = cuts[(gaps / np.sqrt(quantiles)).argmax()]
        usual.append(check @ direction <= cut)
        found.append(features[~part] @ direction <= cut)
    both = np.concatenate(usual)
    size = min(profile.size, len(reference))
    return _missing(float(both.mean()), float(both.var()), np.concatenate(found).astype(np.float32), rows, size)


def drifted_share(window: Window, profile: Profile) -> Share:
    """The share of the window that is flooding, new or shifted."""
    floods, excess, _ = flooding(window, profile)
    _, message_of, copies = np.unique(window.rows.fingerprint, return_inverse=True, return_counts=True)
    usual = profile.usual_share(window.rows.fingerprint)
    repeated = (copies[message_of] >= _BURST) | (usual > 0)
    usable = ~floods & (window.fresh | ~repeated)

    flood_share = excess / max(len(window) - (floods.sum() - excess), 1)
    flood = Share.around(flood_share, sqrt(flood_share * (1 - flood_share) / len(window)))
    rows = len(np.unique(message_of[usable])) / window.clumping()
    new = new_share(window, profile, ~floods)
    # Popular messages that keep to their usual rate have not shifted, whatever the other texts do.
    moving = 1 - float(((usual > 0) & ~usable & ~floods).sum() / max((~floods).sum(), 1))
    shifted = _shifted_share(window, usable, rows, profile).times(moving)
    rest = _largest([new, shifted])
    if shifted.low <= new.value:  # the shift is the noisier estimate, so it counts in full only where it is sure
        rest = replace(rest, value=new.value + _DOUBTFUL_SHIFT * (rest.value - new.value))
    if not excess and (ebb := ebbing(window, profile)).share:
        rest = _largest([rest, Share.around(ebb.share, ebb.error)])
    rest = replace(rest, value=rest.value if rest.low > 0 or not excess else 0.0).times(1 - flood.value)
    return Share(flood.value + rest.value, flood.low + rest.low, min(flood.high + rest.high, 1.0))
