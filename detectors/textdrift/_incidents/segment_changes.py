"""What has changed within a segment, and what is only a change in the mix of segments."""

import numpy as np

from .._arrays import Floats
from .life import PAGE_ROWS, USUAL_SWING
from .meaning import closeness
from .recent import Rows
from .segment_axis import own_past
from .segments import field_of
from .statistics import FEWEST_OWN_TEXTS, PSEUDO_COUNT
from .stream import Stream

_LARGE_GROWTH = 1.5
_SETTLED_TEXTS = 150  # a surge that begins later in a new segment is news to that segment too
_PAGING_SEGMENT, _PAGING_PART, _PAGING_TEXTS = 0.005, 0.2, 200


def _main_segments(stream: Stream, rows: Rows, least_share: float) -> list[tuple[int, int]]:
    """The segments that have some share of these rows, each with how many."""
    ids = stream.segments.recent[rows]
    values, counts = np.unique(ids[ids != 0], return_counts=True)
    main = counts >= max(least_share * len(rows), 2)
    return list(zip(values[main].tolist(), counts[main].tolist(), strict=True))


def explain(stream: Stream, rows: Rows, centre: Floats, usual_share: float) -> tuple[int, float]:
    """How much of a surge, whose rows since its onset these are, is a change in the mix of segments.

    Return a new segment that has most of its excess, or 0; and by how many times the subject would have grown if
    each segment had kept to its own past, at its present share: 1 + sum(p (share now - share before)) / p of all, where
    p is the part of past texts that are as near to the centre as most of these rows are. The growth is
    from `usual_share`, which may be older than the share before, so a large one is also measured from the rows.
    """
    recent, segments, first = stream.recent, stream.segments, int(rows[0])
    radius = np.quantile(closeness(recent.direction[rows], centre), 0.25)
    excess = max(len(rows) - usual_share * (len(recent) - first), len(rows) / 4)  # its onset may be long before
    growth: dict[int, float] = {}
    for segment, count in _main_segments(stream, rows, 0.05):
        is_own, past = segments.holds(segment), own_past(stream, segment, first)
        came_with_it = len(past) < np.clip(np.count_nonzero(is_own[first:]) / 2, FEWEST_OWN_TEXTS, _SETTLED_TEXTS)
        if came_with_it and 2 * count >= excess and len(segments.since_arrival(segment)):
            return segment, 1.0
        if len(past):
            texts_before = segments.counts(np.array([segment]))[0] + np.count_nonzero(is_own[:first])
            share_before = texts_before / max(segments.texts_with_field(segment, first), 1)
            change = is_own[first:].mean() - share_before
            field = int(field_of(np.array(segment)))
            near_texts = float(np.count_nonzero(closeness(past, centre) >= radius))
            if change > share_before:  # it has doubled, and its short past may have lacked the subject by chance
                near_texts = (np.sqrt(near_texts) + 1.5) ** 2
            growth[field] = growth.get(field, 0.0) + float(change * min(near_texts / len(past), 1))
    earlier = recent.direction[len(recent) - recent.with_direction : first], stream.past.directions
    near = np.concatenate([closeness(points, centre) for points in earlier])
    usual = (np.count_nonzero(near >= radius) + PSEUDO_COUNT) / max(len(near), 1)
    expected = usual + max([0.0, *growth.values()])
    if expected < _LARGE_GROWTH * usual:
        return 0, float(expected / usual)
    found = np.count_nonzero(closeness(recent.direction[first:], centre) >= radius)
    return 0, float(max(expected / usual, expected * len(rows) / found / usual_share))


def holds_segment(stream: Stream, rows: Rows, usual_share: float) -> bool:
    """Whether an incident's rows are a fifth of the latest texts of a segment that has 0.5% of the traffic."""
    for segment, _ in _main_segments(stream, rows, _PAGING_PART):
        own = np.flatnonzero(stream.segments.holds(segment))
        own = own[own >= rows[0]]
        own = own[own >= min(own[-_PAGING_TEXTS:][0], len(stream.recent) - PAGE_ROWS)]
        length = len(stream.recent) - int(own[0])
        usual_part = USUAL_SWING * usual_share * length / len(own)
        inside = np.isin(own, rows, assume_unique=True)
        is_held = all(half.mean() >= _PAGING_PART / 2 + usual_part for half in np.array_split(inside, 2))
        if len(own) >= _PAGING_SEGMENT * length and inside.mean() >= _PAGING_PART + usual_part and is_held:
            return True
    return False
