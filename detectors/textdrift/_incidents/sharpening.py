"""Look for a subject among its close neighbours, where a plain ball would take in too many of those."""

from typing import NamedTuple

import numpy as np

from .._arrays import Floats
from .meaning import Axis, axis_of, closeness
from .recent import LONGEST, UNIT, Rows
from .statistics import FEWEST_HISTORY_ROWS, PSEUDO_COUNT, Doubles, clump, ridge_inverse, surge_score
from .stream import Stream

# `search` in benchmarks/tuning/incidents.py shows what these buy.
NEIGHBOURS = 800
"""About five intents' worth of a short history."""
PULL = 0.8
"""How far the axis turns away from the neighbours' mean. A full pull would lose the subject itself."""
RIDGE = 0.5
ROUNDS = 3
HOPELESS_SCORE = 4.0
"""A search ends at once if the plain ball around its seeds scores less."""
_RANKS = np.rint(np.geomspace(6, 300, 14)).astype(np.intp)
"""The sizes of the balls that are tried, in texts."""
_LENGTHS = np.rint(np.geomspace(100, LONGEST, 15)).astype(np.intp)
_FEWEST_MEMBERS = 3


class Lead(NamedTuple):
    """What a search has found. Its score is rough: it counts every text of a conversation, and no earlier burst."""

    score: float
    rows: Rows
    axis: Axis


def search(stream: Stream, seeds: Rows) -> Lead | None:
    """The best that can be found around some recent rows, unless that is hopeless."""
    recent = stream.recent
    texts = recent.with_direction + len(stream.past.directions)
    lengths = _LENGTHS[: _LENGTHS.searchsorted(min(recent.with_direction, texts - FEWEST_HISTORY_ROWS), "right")]
    seeds = recent.one_a_voice(seeds)
    if len(seeds) < _FEWEST_MEMBERS or not len(lengths):
        return None
    start = axis_of(recent, seeds)
    return _Neighbourhood(stream, start, lengths, texts).search(start)


class _Neighbourhood:
    """The recent and the sampled texts that lie nearest to an axis. Searching these is far cheaper than all."""

    def __init__(self, stream: Stream, axis: Axis, lengths: Rows, texts: int) -> None:
        self._recent = recent = stream.recent
        sample = stream.past.directions
        near = np.append(recent.direction @ axis.vector, sample @ axis.vector)
        near[axis.rows] = np.inf
        places = (near >= np.partition(near, -NEIGHBOURS)[-NEIGHBOURS]).nonzero()[0]
        self._rows, sampled = np.split(places, [places.searchsorted(len(recent))])
        self._points = np.concatenate([recent.direction[self._rows], sample[sampled - len(recent)]])

        self._history, self._clumps = (texts / lengths - 1)[:, None], clump(lengths)[:, None]
        self._window = np.full(len(places), len(lengths))
        """The shortest window that holds each text. One that an incident has claimed counts as history."""
        free = (recent.owner.take(self._rows) <= 0).nonzero()[0]
        self._window[free] = lengths.searchsorted(len(recent) - self._rows[free])

    def search(self, start: Axis) -> Lead | None:
        """Take turns: draw the axis that best parts the members from their neighbours, and choose the members anew."""
        lead = self._lead(start)
        if lead.score < HOPELESS_SCORE:
            return None
        points = self._points
        mean = points.sum(axis=0).astype(np.float64) / len(points)
        covariance = (points.T @ points).astype(np.float64) / len(points) - np.outer(mean, mean)
        whitening, best = ridge_inverse(covariance, RIDGE), None
        for _ in range(ROUNDS):
            if len(members := self._recent.one_a_voice(lead.rows)) < _FEWEST_MEMBERS:
                break
            lead = self._lead(self._discriminant(members, whitening, PULL * mean))
            if best is not None and lead.score <= best.score:
                break
            best = lead
        return best

    def _discriminant(self, rows: Rows, whitening: Doubles, away: Doubles) -> Axis:
        """Fisher's linear discriminant of some rows against their neighbours.

        axis = (C + c I)^-1 (mean of the rows - PULL * mean of the neighbours), where C is the covariance of the
        neighbours and c is RIDGE times its mean variance. Each of the rows is projected on the axis of the others.
        """
        points = self._points.take(self._rows.searchsorted(rows), axis=0) - away
        total = points.sum(axis=0)
        exact = whitening @ total
        length = max(float(np.sqrt(exact @ exact)), 1e-9)
        others = ((points @ whitening) * (total - points)).sum(axis=1) * (len(rows) / (len(rows) - 1))
        own = (others + away @ exact) / (length * UNIT)
        return Axis(np.rint(exact * (UNIT / length)).astype(np.float32), rows, own.astype(np.float32))

    def _lead(self, axis: Axis) -> Lead:
        """Score the balls along an axis in each window. The members are those of the best, or of a wider one."""
        along: Floats = closeness(self._points, axis.vector)
        along[self._rows.searchsorted(axis.rows)] = axis.own
        radii = np.sort(along)[-_RANKS]
        inside = (along >= radii[-1]).nonzero()[0]
        rings, windows = (-radii).searchsorted(-along[inside]), self._window[inside]
        cells = np.bincount(windows * len(radii) + rings, minlength=(len(self._history) + 1) * len(radii))
        nested = cells.reshape(-1, len(radii)).cumsum(axis=0).cumsum(axis=1)
        counts = nested[:-1]
        expected = (nested[-1] - counts + PSEUDO_COUNT) / self._history
        scores = surge_score(counts, expected + self._clumps, self._history)
        window, ring = divmod(int(scores.argmax()), len(radii))
        widest = max(ring, int((counts[window] - 2 * expected[window]).argmax()))
        members = self._rows[inside[(rings <= widest) & (windows <= window)]]
        return Lead(float(scores[window, ring]), members, axis._replace(radii=radii))
