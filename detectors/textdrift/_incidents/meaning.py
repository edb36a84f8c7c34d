"""Surges in meaning: a ball of directions that holds many more texts than it used to."""

from typing import NamedTuple

import numpy as np

from .._arrays import Floats
from .recent import DIMENSIONS, LONGEST, UNIT, WINDOWS, Rows, directions, tally
from .statistics import FEWEST_HISTORY_ROWS, FEWEST_OWN_TEXTS, PSEUDO_COUNT, Doubles, at_least, clump, surge_score
from .stream import Stream

RADII = np.linspace(0.85, 0.4, 10)
"""As cosines, from the smallest ball to the largest."""
_LENGTHS = np.rint(np.geomspace(WINDOWS[0], LONGEST, 29)).astype(np.intp)
"""The windows that are tried. Each is a fifth longer than the last."""
_LEAST_RISE = 3.0
"""The sample of the past does not tell nights from days, so a ball must outgrow any such swing."""
_WIDER_IN_SEGMENT = np.float32(0.2)  # a segment is narrow, so all that is new to it may lie in one wide ball
_NEIGHBOURS, _PULL = 800, 0.8  # about five intents' worth of a short history; a full pull would lose the subject itself
_FEWEST_TEXTS = 5
_FITTED_TO_HISTORY = 2.5
"""Taken off the score of a sharpened ball, whose axis was fitted to the very history that it is tested against."""
_MARKING = 0.8  # of the count of the commonest word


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


def closeness(points: Floats, centre: Floats) -> Floats:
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


def _ring(cosines: Floats) -> Rows:
    """The smallest of the balls that holds each direction."""
    return (-RADII).searchsorted(-cosines)


def in_balls(cosines: Floats) -> Rows:
    """How many of some directions each ball holds."""
    return np.bincount(_ring(cosines[cosines >= RADII[-1]]), minlength=len(RADII)).cumsum()


def _nested_counts(cells: Rows) -> Rows:
    """For each window and ball, how many rows it holds, given the smallest of both that holds each row."""
    counts = np.bincount(cells, minlength=len(_LENGTHS) * len(RADII)).reshape(len(_LENGTHS), len(RADII))
    return counts.cumsum(axis=0).cumsum(axis=1)


def best_ball(stream: Stream, seeds: Rows, least_score: float, segment: int = 0, sharpen: bool = False) -> Ball:
    """Of the balls around the mean of some rows, and of all windows, find the pair that has surged most.

    With a `segment`, only its rows and its own past count. A score below `least_score` may be too high.
    """
    recent, segments = stream.recent, stream.segments
    centre = centre_of(recent.direction[seeds])
    near = closeness(recent.direction, centre)
    near[seeds] = closeness_to_others(recent.direction[seeds])  # a text is no evidence for a centre that it drew
    lengths = np.minimum(_LENGTHS, recent.with_direction)[:, None]
    sample, texts, wider = stream.past.directions, lengths, np.float32(0)
    if sharpen:
        centre, near = _discriminant(stream, seeds, centre, near)
        wider = np.float32(RADII[len(RADII) // 2] - np.quantile(near[seeds], 0.3))
        near += wider
    elif segment:
        is_own, wider = segments.holds(segment), _WIDER_IN_SEGMENT
        sample, texts = segments.sample[segments.sample_ids == segment], is_own[::-1].cumsum()[lengths - 1].clip(1)
        near = np.where(is_own, near + wider, np.float32(-1))

    inside = np.flatnonzero(near >= RADII[-1])
    inside = inside[np.argsort(-near[inside], kind="stable")]
    cells = _LENGTHS.searchsorted(len(recent) - inside) * len(RADII) + _ring(near[inside])
    voices = np.unique(recent.voices(inside), return_index=True)[1]
    counts, free = _nested_counts(cells), _nested_counts(cells[voices[recent.owner[inside[voices]] <= 0]])
    sampled = in_balls(closeness(sample, centre) + wider)
    earlier_texts = np.maximum(len(sample) + texts[-1] - texts, 1)
    history = earlier_texts / texts
    mean = (sampled + counts[-1] - counts + PSEUDO_COUNT) / history
    # The rows just before a window know whether it is night or day, and the sample does not.
    mean = np.maximum(mean, at_least(counts[-1] - counts) * texts / np.maximum(texts[-1] - texts, texts))
    has_past = earlier_texts >= (FEWEST_OWN_TEXTS if segment else FEWEST_HISTORY_ROWS)

    def best_against(expected: Doubles) -> Ball:
        scores = surge_score(free, expected + clump(lengths), history)
        scores *= (free >= _LEAST_RISE * expected + np.sqrt(free)) & (free >= _FEWEST_TEXTS) & has_past
        cell = window, ring = np.unravel_index(scores.argmax(), scores.shape)
        length = int(lengths[window, 0])
        rows = np.flatnonzero((near[-length:] >= RADII[ring]) & (recent.owner[-length:] <= 0)) + len(recent) - length
        return Ball(
            score=float(scores[cell]) - _FITTED_TO_HISTORY * sharpen,
            axis=centre,
            is_sharpened=sharpen,
            radius=float(RADII[ring] - wider),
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


def _discriminant(stream: Stream, seeds: Rows, centre: Floats, near: Floats) -> tuple[Floats, Floats]:
    """Fisher's linear discriminant of some rows against the earlier texts around them, and each recent row's cosine.

    axis = (C + c I)^-1 (mean of the rows - 0.8 mean of their neighbours), where C is the covariance of the neighbours
    and c its mean variance. Each of the rows is projected on the axis that the others give.
    """
    recent, sample, first = stream.recent, stream.past.directions, int(seeds[0])
    earlier = np.append(near[:first], closeness(sample, centre))
    nearest = np.flatnonzero(earlier >= np.partition(earlier, -_NEIGHBOURS)[-_NEIGHBOURS])
    neighbours = np.vstack([recent.direction[nearest[nearest < first]], sample[nearest[nearest >= first] - first]])
    covariance = np.cov(neighbours.T)
    whitening = np.linalg.inv(covariance + (np.trace(covariance) / DIMENSIONS + 1) * np.eye(DIMENSIONS))
    points, away = recent.direction[seeds].astype(np.float64), _PULL * neighbours.mean(axis=0, dtype=np.float64)
    exact = whitening @ (points.mean(axis=0) - away)
    length = float(np.linalg.norm(exact))
    axis = np.rint(exact * UNIT / length).astype(np.float32)
    along = closeness(recent.direction, axis)
    others = (points.sum(axis=0) - points) / (len(points) - 1)
    along[seeds] = ((points @ whitening) * (others - away)).sum(axis=1) / (length * UNIT)
    return axis, along


def _swing(stream: Stream, rows: Rows) -> Doubles:
    """By how many texts, in each window, all the words that mark these rows have exceeded their means before.

    A daily job is all but missing from the sample of the past, and its words remember it.
    """
    terms, counts = tally(stream.recent.terms_in(rows))
    usual = stream.usual(terms[counts >= _MARKING * max(counts.max(initial=0), len(rows) / 2)])
    swing: Doubles = (usual.busy - usual.mean).min(axis=0) if len(usual.mean) else np.zeros(len(WINDOWS))
    return swing
