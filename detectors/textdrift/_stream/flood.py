"""The `flood` test: messages repeated until they are a large share of traffic."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._packing import stored
from .profile import Profile
from .settings import MonitorSettings
from .window import BLOCK, RECENT, STEP, Advance, Readings, Window

FLOOD_SHARE = 0.1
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
        for end in blocks.ends:
            if end % STEP == 0:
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
