"""Surges in meaning: a ball of directions that holds many more texts than it used to."""

from typing import NamedTuple

import numpy as np

from .._arrays import Floats
from .recent import LONGEST, UNIT, WINDOWS, Directions, Recent, Rows, directions, tally
from .statistics import (
    FEWEST_HISTORY_ROWS,
    FEWEST_OWN_TEXTS,
    PSEUDO_COUNT,
    Doubles,
    at_least,
    clump,
    quantiles,
    surge_score,
)
from .stream import Stream

RADII = np.linspace(0.85, 0.4, 10, dtype=np.float32)
"""As cosines, from the smallest ball to the largest."""
_LENGTHS = np.rint(np.geomspace(WINDOWS[0], LONGEST, 29)).astype(np.intp)
"""The windows that are tried. Each is a fifth longer than the last."""
_LEAST_RISE = 3.0
"""The sample of the past does not tell nights from days, so a ball must outgrow any such swing."""
_FEWEST_TEXTS = 5
SHARPENING_COST, FEW_TEXTS_COST, LOOSENESS_COST = 1.5, 20.0, 10.0  # see `chance` in benchmarks/tuning/incidents.py
_CLOSE = 0.75  # the median cosine of an intent's texts with their centre
SPILL = 0.25
"""A subject's core holds four fifths of its texts, so there is one outside it for every four that are claimed."""
_MARKING = 0.8  # of the count of the commonest word


class Axis(NamedTuple):
    """A direction that was drawn from some recent rows."""

    vector: Floats
    rows: Rows
    own: Floats
    """Each row's cosine with what the others would give, since a text is no evidence for an axis that it drew."""
    radii: Floats | None = None
    """If it is sharpened, the cosines that are worth trying, the highest first."""


class Ball(NamedTuple):
    score: float
    axis: Floats
    """Its centre; or, if it `is_sharpened`, the direction that best parts its texts from their usual neighbours."""
    is_sharpened: bool
    radius: float
    rows: Rows
    """Those of its window that belong to no incident."""
    usual_share: float
    swing: float
    """The part of `usual_share` that is known only from the bursts of its words."""
    history_rows: float


def closeness(points: Floats | Directions, centre: Floats) -> Floats:
    """The cosine of each direction with a centre, or with each column of centres."""
    result: Floats = (points @ centre) * np.float32(1 / UNIT**2)
    return result


def centre_of(points: Floats) -> Floats:
    centre: Floats = directions(points.sum(axis=0, dtype=np.float64)[None])[0]
    return centre


def closeness_to_others(points: Floats) -> Doubles:
    """Each direction's cosine with the mean of the rest."""
    others = points.sum(axis=0, dtype=np.float64) - points
    result: Doubles = (others * points).sum(axis=1) / np.maximum(np.sqrt((others * others).sum(axis=1)) * UNIT, 1)
    return result


def axis_of(recent: Recent, rows: Rows) -> Axis:
    """The mean of some rows, in which each voice counts once."""
    rows = recent.one_a_voice(rows)
    points = recent.direction[rows]
    return Axis(centre_of(points), rows, closeness_to_others(points).astype(np.float32))


def sharpening_cost(points: Floats) -> float:
    """What is taken off a sharpened ball's score. The fewer and looser its texts, the better an axis fits by chance."""
    looseness = max(_CLOSE - quantiles(closeness_to_others(points), [0.5])[0], 0) if len(points) else 0
    return SHARPENING_COST + FEW_TEXTS_COST / max(len(points), _FEWEST_TEXTS) + LOOSENESS_COST * looseness


def _ring(cosines: Floats, radii: Floats) -> Rows:
    """The smallest of the balls that holds each direction."""
    return (-radii).searchsorted(-cosines)


def in_balls(cosines: Floats, radii: Floats = RADII) -> Rows:
    """How many of some directions each ball holds."""
    return np.bincount(_ring(cosines.compress(cosines >= radii[-1]), radii), minlength=len(radii)).cumsum()


def best_ball(stream: Stream, axis: Axis, least_score: float, segment: int = 0) -> Ball:
    """Of the balls around an axis, and of all windows, find the pair that has surged most.

    With a `segment`, only its rows and its own past count. A score below `least_score` may be too high.
    """
    recent, segments, is_sharpened = stream.recent, stream.segments, axis.radii is not None
    near = closeness(recent.direction, axis.vector)
    near[axis.rows] = axis.own
    lengths = np.minimum(_LENGTHS, recent.with_direction)[:, None]
    sample, texts, radii = stream.past.directions, lengths, RADII if axis.radii is None else axis.radii
    if segment:
        is_own = segments.holds(segment)
        sample, texts = segments.sample[segments.sample_ids == segment], is_own[::-1].cumsum()[lengths - 1].clip(1)
        near[~is_own] = -1

    inside = (near >= radii[-1]).nonzero()[0]
    inside = inside[np.argsort(-near[inside], kind="stable")]
    # A voice counts once: with the text that drew the axis, if it has one, and else with its nearest.
    heard = np.append(axis.rows, inside)
    heard = heard[np.unique(recent.voices(heard), return_index=True)[1]]

    def nested_counts(rows: Rows) -> Rows:
        """For each window and ball, how many of some rows it holds."""
        cells = _LENGTHS.searchsorted(len(recent) - rows) * len(radii) + _ring(near[rows], radii)
        counts = np.bincount(cells, minlength=len(_LENGTHS) * len(radii)).reshape(-1, len(radii))
        return counts.cumsum(axis=0).cumsum(axis=1)

    counts, free = nested_counts(inside), nested_counts(heard[(recent.owner[heard] <= 0) & (near[heard] >= radii[-1])])
    sampled = in_balls(closeness(sample, axis.vector), radii)
    earlier_texts = np.maximum(len(sample) + texts[-1] - texts, 1)
    history = earlier_texts / texts
    mean = (sampled + counts[-1] - counts + PSEUDO_COUNT) / history
    # The rows just before a window know whether it is night or day, and the sample does not.
    mean = np.maximum(mean, at_least(counts[-1] - counts) * texts / np.maximum(texts[-1] - texts, texts))
    # Where an incident has claimed the texts at its core, some more of its texts are to be expected.
    spill = SPILL * nested_counts(inside[recent.owner[inside] > 0])
    has_past = earlier_texts >= (FEWEST_OWN_TEXTS if segment else FEWEST_HISTORY_ROWS)

    is_searched = is_sharpened and not segment  # a segment's axis is drawn once, and is not the best of many

    def best_against(expected: Doubles) -> Ball:
        scores = surge_score(free, expected + spill + clump(lengths), history)
        scores *= (free >= _LEAST_RISE * expected + np.sqrt(free)) & (free >= _FEWEST_TEXTS) & has_past
        cell = window, ring = np.unravel_index(scores.argmax(), scores.shape)
        length = int(lengths[window, 0])
        rows = ((near[-length:] >= radii[ring]) & (recent.owner[-length:] <= 0)).nonzero()[0] + len(recent) - length
        return Ball(
            score=float(scores[cell]) - (sharpening_cost(recent.direction[rows]) if is_searched else 0),
            axis=axis.vector,
            is_sharpened=is_sharpened,
            radius=float(radii[ring]),
            rows=rows,
            usual_share=float(expected[cell]) / length,
            swing=float(expected[cell] - mean[cell]) / length,
            history_rows=float(history[window, 0]) * length,
        )

    ball = best_against(mean)
    # What a segment has never had is news to it, however much it comes and goes elsewhere.
    if ball.score < least_score or (segment and ball.usual_share * ball.history_rows < 2):
        return ball
    return best_against(mean + np.interp(lengths, WINDOWS, _swing(stream, ball.rows)) * (texts / lengths))


def _swing(stream: Stream, rows: Rows) -> Doubles:
    """By how many texts, in each window, all the words that mark these rows have exceeded their means before.

    A daily job is all but missing from the sample of the past, and its words remember it.
    """
    terms, counts = tally(stream.recent.terms_in(rows))
    usual = stream.usual(terms[counts >= _MARKING * max(counts.max(initial=0), len(rows) / 2)])
    swing: Doubles = (usual.busy - usual.mean).min(axis=0) if len(usual.mean) else np.zeros(len(WINDOWS))
    return swing
