"""The `flood` test: messages repeated until they are a large share of traffic."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._packing import stored
from .profile import Profile
from .settings import MonitorSettings
from .window import BLOCK, RECENT, STEP, Advance, Readings, Window

FLOOD_SHARE = 0.1
EBB_SHARE = 0.25
_FEWEST_COPIES = 75
_FEWEST_BLOCKS = 14
_DEVIATIONS = 4


def flooding(window: Window, profile: Profile) -> tuple[NDArray[np.bool_], float, float]:
    """Return which rows flood, their number above the usual, and that number less what chance explains.

    A message floods if it is far more frequent than in the reference, and either has very many copies or keeps coming
    back. Retries and short bursts do neither.
    """
    messages, message_of, copies = np.unique(window.rows.fingerprint, return_inverse=True, return_counts=True)
    visits = np.unique(np.arange(len(window)) // BLOCK * len(messages) + message_of) % len(messages)
    share = profile.usual_share(messages)
    usual = share * len(window)
    chance = _DEVIATIONS * np.sqrt(usual * (1 - share) * (1 + len(window) / profile.texts))
    floods = ((copies >= _FEWEST_COPIES) | (np.bincount(visits) >= _FEWEST_BLOCKS)) & (copies > usual + chance)
    excess = float((copies - usual)[floods].sum())
    return floods[message_of], excess, excess - float(chance[floods].sum())


class Ebb(NamedTuple):
    certain: float = 0.0
    """The share of traffic that popular messages have lost, less what chance explains."""
    share: float = 0.0
    """The part of those messages that is missing, which is the drifted share."""
    error: float = 0.0


def ebbing(window: Window, profile: Profile) -> Ebb:
    """The opposite of a flood: the reference's popular messages, taken together, have become much rarer."""
    usual = float(profile.popular_share.sum())
    if usual < EBB_SHARE:
        return Ebb()
    lost = usual - float(np.mean(profile.usual_share(window.rows.fingerprint) > 0))
    error = float(np.sqrt(max(usual * (1 - usual), 0.01) * (1 / len(window) + 1 / profile.texts)))
    return Ebb(lost - _DEVIATIONS * error, lost / usual, error / usual) if lost > _DEVIATIONS * error else Ebb()


def _onset(window: Window, floods: NDArray[np.bool_], excess: float) -> int:
    """The point after which the flooding messages are most in excess of their usual rate."""
    surplus = (floods - (floods.sum() - excess) / len(window))[::-1].cumsum()
    return window.end - 1 - int((surplus / np.sqrt(np.arange(len(window)) + BLOCK)).argmax())


@stored("flood")
@dataclass
class Flood:
    level: float = 0.0
    onset: int = 0

    def advance(self, blocks: Advance, profile: Profile, _settings: MonitorSettings) -> Readings:
        readings = Readings([], [], [])
        repeats = (~blocks.new.fresh).reshape(-1, BLOCK).sum(axis=1).tolist()
        for end, repeated in zip(blocks.ends, repeats, strict=True):
            if end % STEP == 0 or (self.level < 1 and repeated > 0.9 * BLOCK):
                self.level = 0.0
                window = blocks.window.between(end - RECENT, end)
                if np.count_nonzero(~window.fresh) >= _FEWEST_COPIES // 2:
                    floods, excess, certain = flooding(window, profile)
                    self.level = certain / (FLOOD_SHARE * RECENT)
                    self.onset = _onset(window, floods, excess)
            readings.level.append(self.level)
            readings.quiet.append(self.level < 0.4)
            readings.onset.append(self.onset)
        return readings
