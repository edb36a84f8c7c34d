"""Draw the axis that best parts what is new in a segment from the segment's own past."""

import numpy as np

from .._arrays import Floats
from .meaning import RADII, Axis
from .recent import UNIT, Rows
from .segment_moves import Moved
from .segments import field_of, is_value
from .statistics import FEWEST_OWN_TEXTS, Doubles, ridge_inverse, surge_score
from .stream import Stream

_MOST_PAST = 1_000  # texts, which give a covariance in 64 dimensions well enough
_FEWEST_SEEDS = 5
_FAR, _ALONG = 0.1, 0.02
"""A seed is further out than all but this share of the past: at first in any direction, and then along the axis."""
_WORTH_A_BALL = 4.0  # chance gives it to one segment in ten that has not moved


def own_past(stream: Stream, segment: int, first: int) -> Floats:
    """The directions of a segment from before the recent row `first`."""
    recent, segments = stream.recent, stream.segments
    rows = np.flatnonzero(segments.holds(segment)[:first])
    rows = rows[rows >= len(recent) - recent.with_direction]
    return np.vstack([segments.sample[segments.sample_ids == segment], recent.direction[rows]])


def moved_axis(stream: Stream, moved: Moved) -> Axis | None:
    """Fisher's linear discriminant, (C + c I)^-1 (mean of the seeds - mean of the past), if there is a hint of a surge.

    C is the covariance of the past, and c its mean variance. The first seeds are the free texts with a high Mahalanobis
    distance. A past text is judged as if C had been drawn without it, which divides its figures by 1 - its leverage.
    """
    recent = stream.recent
    first = max(len(recent) - moved.window, len(recent) - recent.with_direction)
    rows = first + np.flatnonzero(stream.segments.holds(moved.segment)[first:] & (recent.owner[first:] <= 0))
    rows = recent.one_a_voice(rows if is_value(moved.segment) else _one_of_each_value(stream, rows, moved.segment))
    past = own_past(stream, moved.segment, first)
    if len(rows) < _FEWEST_SEEDS or len(past) < FEWEST_OWN_TEXTS:
        return None
    past = past[:: -(-len(past) // _MOST_PAST)]
    mean = past.mean(axis=0, dtype=np.float64)
    earlier, points = past - mean, recent.direction[rows] - mean
    inverse = ridge_inverse(earlier.T @ earlier / (len(past) - 1), 1.0)
    whitened, distances = points @ inverse, np.einsum("ij,ij->i", earlier @ inverse, earlier)
    unseen = 1 / (1 - distances / (len(past) - 1))
    is_seed = np.einsum("ij,ij->i", whitened, points) > _exceeded_by(distances * unseen, _FAR)
    for _ in range(2):
        seeds = np.flatnonzero(is_seed)
        if len(seeds) < _FEWEST_SEEDS:
            return None
        total = points[seeds].sum(axis=0)
        axis = inverse @ total / len(seeds)
        along, along_before = points @ axis, earlier @ axis * unseen
        along[seeds] = np.einsum("ij,ij->i", whitened[seeds], total - points[seeds]) / (len(seeds) - 1)
        is_seed = along > _exceeded_by(along_before, _ALONG)
    if surge_score(np.count_nonzero(is_seed), _ALONG * len(rows), len(past) / len(rows)) < _WORTH_A_BALL:
        return None
    length = float(np.linalg.norm(axis))
    cosines = ((along + mean @ axis) / (length * UNIT)).astype(np.float32)
    lowest = (_exceeded_by(along_before, _FAR / 2) + mean @ axis) / (length * UNIT)
    radii = np.linspace(np.median(cosines[is_seed]), lowest, len(RADII), dtype=np.float32)
    return Axis(np.rint(axis * UNIT / length).astype(np.float32), rows[seeds], cosines[seeds], radii)


def _exceeded_by(values: Doubles, share: float) -> float:
    return float(np.sort(values)[-1 - int(share * len(values))])


def _one_of_each_value(stream: Stream, rows: Rows, rest: int) -> Rows:
    """Of some rows of the rest of a field, so that one value that arrives or grows is no change of them all."""
    ids = stream.segments.recent[rows]
    values = (ids * (is_value(ids) & (field_of(ids) == field_of(np.array(rest))))).max(axis=1)
    return rows[np.sort(np.unique(values, return_index=True)[1])]
