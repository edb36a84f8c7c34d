"""What a summary says of shape."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._outputs import IncidentLevel
from .._storage.shape import Norms, ShapeState
from .recent import Recent
from .reports import level_of
from .signals import MEASURES, flags_of, is_measured
from .traits import EMPTY
from .usual import PERIOD

_GAUGE_ROWS = 2 * PERIOD
_MASKS = np.array(list(MEASURES.values()), np.uint32)[:, None]


class Gauge(NamedTuple):
    levels: tuple[IncidentLevel, ...]
    """Of the open incidents, at their last review."""
    shares: dict[str, float]
    """Each measure's share of the latest texts."""


def gauges_at(counts: list[int], state: ShapeState, recent: Recent) -> Iterator[Gauge]:
    """As they stood after so many rows of the stream, in rising order. No review may have come since the first."""
    if not counts:
        return
    shapes = recent.latest(state.rows - counts[0] + _GAUGE_ROWS).shape
    held = flags_of(shapes, state.usual.norms if state.usual else Norms()) & _MASKS > 0
    measured, levels = is_measured(shapes), tuple(map(level_of, state.incidents))
    for count in counts:
        end = len(shapes) - (state.rows - count)
        start = max(end - _GAUGE_ROWS, 0)
        rows, texts = max(end - start, 1), max(int(np.count_nonzero(measured[start:end])), 1)
        shares = {
            measure: round(int(np.count_nonzero(own)) / (rows if mask == EMPTY else texts), 6)
            for (measure, mask), own in zip(MEASURES.items(), held[:, start:end], strict=True)
        }
        yield Gauge(levels, shares)
