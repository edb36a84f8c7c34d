"""Which segments' mean direction has moved away from that of their own past. Each is a hint of a surge."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._arrays import Floats
from .intake import LOOK_ROWS
from .recent import LONGEST, UNIT, WINDOWS
from .segments import Ids, look_up_ids
from .statistics import FEWEST_OWN_TEXTS, Doubles
from .stream import Stream

SEGMENT_ROWS = 2 * LOOK_ROWS
"""Segments are looked at this often: once in 8 texts of one that has 1% of the traffic."""
_FULL_ROWS = 4 * SEGMENT_ROWS
"""Only this often are all windows tested, and the small segments. In between, the two shortest windows are."""
_WINDOWS = WINDOWS[WINDOWS >= SEGMENT_ROWS].tolist()
_FEWEST_TEXTS = 6
_MOST_SHARE = 0.9  # a segment that is nearly all of the traffic is judged with it
_LEAST_SHIFT, _SUDDEN_SHIFT = 1.8, 2.8
"""If directions vary in only 10 ways, chance gives these shifts once in 20 and in 500 tests."""
_LEAST_MOVE = 0.005  # squared, as when a tenth of the texts turn to something unrelated
_LEAST_VARIANCE = 0.05
_VARIANCE_ALONG = 0.18**2  # of a text's cosine with its tenant's mean, at most, in the tenants of benchmarks/tenants.py
_ALONG_A_SHIFT = 2.7  # so that the least shift is 2.2 standard errors, which chance gives those tenants once in 100


class Moved(NamedTuple):
    segment: int
    shift: float
    window: int


class Sums(NamedTuple):
    """Of the directions of some segments. They are whole numbers, and exact."""

    directions: Floats
    texts: Doubles

    def plus(self, other: "Sums", sign: int = 1) -> "Sums":
        return Sums(self.directions + sign * other.directions, self.texts + sign * other.texts)


def _shifts(own: Sums, earlier: Sums) -> Doubles:
    """How far each mean direction has moved, by the larger of two measures.

    Directions with the mean m vary by 1 - |m|^2, so by chance the squared move is that times (1/texts + 1/earlier
    texts); the first measure is the ratio. A narrow segment varies far less along its own mean, and any foreign texts
    shorten that. The second measure is the square of this fall, in standard errors, on the scale of the first.
    """
    texts, earlier_texts = np.maximum(own.texts, 1), np.maximum(earlier.texts, 1)

    def product(one: Floats, other: Floats) -> Doubles:
        products: Doubles = np.einsum("ij,ij->i", one, other, dtype=np.float64) / UNIT**2
        return products

    square = product(earlier.directions, earlier.directions) / earlier_texts**2
    across = product(own.directions, earlier.directions) / (texts * earlier_texts)
    move = product(own.directions, own.directions) / texts**2 + square - 2 * across
    variance, chance = np.maximum(1 - square, _LEAST_VARIANCE), 1 / texts + 1 / earlier_texts
    fall = np.maximum(square - variance / earlier_texts - across, 0)  # a sample's mean is too long by its own error
    along = fall**2 / (np.maximum(square, _LEAST_VARIANCE) * _VARIANCE_ALONG * chance)
    shifts: Doubles = np.maximum(move / (variance * chance), along / _ALONG_A_SHIFT)
    shifts *= (move >= _LEAST_MOVE) & (own.texts >= _FEWEST_TEXTS) & (earlier.texts >= FEWEST_OWN_TEXTS)
    return shifts


def _sums(values: Ids, ids: Ids, points: Floats) -> Sums:
    """Add up the points of each of the sorted `values`. `ids` has a row for each point, with its segments."""
    if not len(values):
        return Sums(points[:0], np.zeros(0))
    places, found = look_up_ids(values, ids.reshape(-1))
    starts = np.arange(0, ids.size + 1, ids.shape[1])
    places *= found
    members = sparse.csc_array((found.astype(np.float32), places, starts), shape=(len(values), len(points)))
    return Sums(members @ points, np.bincount(places, found, len(values)).astype(np.float64))


def _rows_between(stream: Stream, oldest: int, newest: int) -> slice:
    """The recent rows between two ages that have a direction."""
    recent = stream.recent
    return slice(len(recent) - min(oldest, recent.with_direction), len(recent) - min(newest, recent.with_direction))


def _free_sums(stream: Stream, values: Ids, oldest: int, newest: int) -> Sums:
    recent, rows = stream.recent, _rows_between(stream, oldest, newest)
    return _sums(values, stream.segments.recent[rows] * (recent.owner[rows, None] <= 0), recent.direction[rows])


def _common(ids: Ids, fewest: int) -> Ids:
    values, counts = np.unique(ids, return_counts=True)
    common: Ids = values[(counts >= fewest) & (counts <= _MOST_SHARE * len(ids)) & (values != 0)]
    return common


def is_full_look(stream: Stream) -> bool:
    return stream.recent.end % _FULL_ROWS == 0 or stream.recent.with_direction < LONGEST


def moved_segments(stream: Stream) -> list[Moved]:
    """The furthest first."""
    return _moved_at_all(stream) if is_full_look(stream) else _moved_suddenly(stream)


def _moved_at_all(stream: Stream) -> list[Moved]:
    segments = stream.segments
    if not len(values := _common(segments.recent, _FEWEST_TEXTS)):
        return []
    windows = [_free_sums(stream, values, _WINDOWS[0], 0)]
    for newest, oldest in pairwise(_WINDOWS):
        windows.append(windows[-1].plus(_free_sums(stream, values, oldest, newest)))
    total = windows[-1].plus(_sums(values, segments.sample_ids[:, None], segments.sample))
    return _ranked(values, [_shifts(own, total.plus(own, -1)) for own in windows], _LEAST_SHIFT)


def _moved_suddenly(stream: Stream) -> list[Moved]:
    values, earlier = stream.segments.remembered(stream.recent.end // _FULL_ROWS, lambda: _before_full_look(stream))
    if not len(values):
        return []
    latest = _free_sums(stream, values, _WINDOWS[0], 0)
    windows = latest, latest.plus(_free_sums(stream, values, _WINDOWS[1], _WINDOWS[0]))
    return _ranked(values, [_shifts(own, earlier) for own in windows], _SUDDEN_SHIFT)


def _before_full_look(stream: Stream) -> tuple[Ids, Sums]:
    """The larger segments, in rows that are before the short windows and stay recent until the next full look."""
    age = stream.recent.end % _FULL_ROWS
    rows = _rows_between(stream, age + LONGEST - _FULL_ROWS, age + SEGMENT_ROWS)
    values = _common(stream.segments.recent[rows], FEWEST_OWN_TEXTS)
    return values, _sums(values, stream.segments.recent[rows], stream.recent.direction[rows])


def _ranked(values: Ids, by_window: list[Doubles], least: float) -> list[Moved]:
    shifts = np.array(by_window)
    highest, windows = shifts.max(axis=0), shifts.argmax(axis=0)
    order = np.argsort(-highest, kind="stable")[: np.count_nonzero(highest >= least)]
    return [Moved(int(values[place]), float(highest[place]), _WINDOWS[windows[place]]) for place in order]
