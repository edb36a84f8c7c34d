"""A new segment has no past, so its texts are compared with the others'."""

from collections.abc import Callable, Iterator

import numpy as np

from .._arrays import Floats
from .recent import Recent, Rows
from .segment_moves import SEGMENT_ROWS, is_full_look
from .segments import STRAYS, is_value
from .statistics import FEWEST_OWN_TEXTS, PSEUDO_COUNT, ridge_inverse, surge_score
from .stream import Stream
from .terms import TERMS, WORD_TERMS

_LATE_TEXTS = 4  # of the latest look; a newcomer with fewer waits for a full one
_SURE_MEANING = 12.0  # a chance of 1 in a million, at each of some 16 looks
_SURE_WORD = 20.0  # the same, for the likeliest of 3,000 words
_WORD_RISE = 2.0
_RIDGE = 0.5  # of the mean variance, so that no single odd text decides


def newcomers(stream: Stream, is_followed: Callable[[int], bool]) -> Iterator[int]:
    """The new segments whose texts differ from earlier traffic, and from the rest of the present traffic too."""
    recent, segments = stream.recent, stream.segments
    latest, fewest = (len(recent), FEWEST_OWN_TEXTS) if is_full_look(stream) else (SEGMENT_ROWS, _LATE_TEXTS)
    values, counts = np.unique(segments.recent[-latest:], return_counts=True)
    values = values[(counts >= fewest) & is_value(values)]
    oldest = len(recent) - recent.with_direction
    for segment in values[segments.counts(values) < STRAYS].tolist():
        if is_followed(segment) or len(rows := segments.since_arrival(segment)) < FEWEST_OWN_TEXTS or rows[0] < oldest:
            continue
        others = oldest + np.flatnonzero(~segments.holds(segment)[oldest:])
        others = others[recent.owner[others] == 0]  # an incident's texts are told of already
        own = _without_echoes(recent, rows[recent.owner[rows] == 0], others)
        groups = [one for one in np.split(others, [others.searchsorted(rows[0])]) if len(one) >= FEWEST_OWN_TEXTS]
        if len(own) >= FEWEST_OWN_TEXTS and groups and all(_differ(recent, own, group) for group in groups):
            yield segment


def _without_echoes(recent: Recent, rows: Rows, others: Rows) -> Rows:
    """One row for each conversation. The copies of a message that others send too all stay, as they do there."""
    is_kept = np.isin(recent.voice[rows], recent.voice[others])
    is_kept[np.unique(recent.voices(rows), return_index=True)[1]] = True
    kept: Rows = rows[is_kept]
    return kept


def _differ(recent: Recent, own: Rows, others: Rows) -> bool:
    meaning = _meaning_score(recent.direction[own], recent.direction[others])
    return meaning >= _SURE_MEANING or _word_score(recent, own, others) >= _SURE_WORD


def _meaning_score(own: Floats, others: Floats) -> float:
    """From Hotelling's (1931) T^2 = d' C^-1 d / (1/n + 1/m), for the difference d of two means and the covariance C.

    With a ridge on C, chance gives T^2 the mean k = trace(C (C + ridge)^-1), which is small for texts that vary in few
    ways. No direction weighs more than 1, so the chance of s k is below exp(-score), for score = k (s - 1 - ln s) / 2.
    """
    covariance = np.cov(np.vstack([own, others]).T)
    inverse = ridge_inverse(covariance, _RIDGE)
    difference = own.mean(axis=0, dtype=np.float64) - others.mean(axis=0, dtype=np.float64)
    ways = max(float(np.sum(covariance * inverse)), 1)
    ratio = max(float(difference @ inverse @ difference) / (1 / len(own) + 1 / len(others)) / ways, 1)
    return ways * (ratio - 1 - float(np.log(ratio))) / 2


def _word_score(recent: Recent, own: Rows, others: Rows) -> float:
    """Of the word whose share of all words has most surely doubled or halved. A model's manner shows in its words."""
    counts, other_counts = (np.bincount(recent.terms_in(rows), minlength=TERMS)[:WORD_TERMS] for rows in (own, others))
    best = 0.0
    for more, fewer in (counts, other_counts), (other_counts, counts):
        history, common = max(fewer.sum(), 1) / max(more.sum(), 1), np.flatnonzero(more >= STRAYS)
        expected = (fewer[common] + PSEUDO_COUNT) / history
        scores = surge_score(more[common], expected, history) * (more[common] >= _WORD_RISE * expected)
        best = max(best, float(scores.max(initial=0)))
    return best
