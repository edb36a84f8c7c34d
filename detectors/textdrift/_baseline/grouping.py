"""Divide the reference into topics, by its labels or by clustering."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, cluster, group_sums, unit_rows
from .._describe.privacy import FEWEST_AUTHORS
from .tuning import Tuning

_TEXTS_PER_CLUSTER = 20  # at least, so that the smallest reference of 100 texts still has five clusters
_ROUNDS = 10  # of k-means; the detectors need coherent groups, not converged ones
_MOST_TOPICS = 256  # each is a column of the detectors' tables, so this bounds their size and the time to score
_MIN_SKILL = 0.45  # between what ratings and what topics reach: `benchmarks.tuning.detectors skill`

Groups = NDArray[np.intp]


def _centres(groups: Groups, points: Floats) -> Floats:
    return unit_rows(group_sums(groups, int(groups.max()) + 1, points))


def _nearest(points: Floats, centres: Floats) -> Groups:
    nearest: Groups = (points @ centres.T).argmax(axis=1)
    return nearest


def every_other(classes: Groups) -> NDArray[np.bool_]:
    """Mark half of the texts of each class."""
    marked = np.zeros(len(classes), bool)
    marked[np.argsort(classes, kind="stable")[::2]] = True
    return marked


def skill(topics: Groups, points: Floats, learnt_from: NDArray[np.bool_]) -> float:
    """The balanced accuracy of the nearest centre on the other texts, from 0 at chance to 1.

    That is `(mean recall - 1 / k) / (1 - 1 / k)` for k topics, in which one huge topic cannot pass for skill.
    """
    centres, tested = _centres(topics[learnt_from], points[learnt_from]), topics[~learnt_from]
    is_right = _nearest(points[~learnt_from], centres) == tested
    recall, chance = np.mean(np.bincount(tested, is_right) / np.bincount(tested)), 1 / len(centres)
    return float((recall - chance) / (1 - chance)) if len(centres) > 1 else 0.0


def _topics_of_labels(labels: Groups, points: Floats, rng: np.random.Generator) -> tuple[Groups, int] | None:
    """Return each text's topic and the number of classes, or None if the labels say little, as star ratings do.

    A topic is a class, or several similar ones if there are very many. A text without a class joins the nearest.
    """
    values, counts = np.unique(labels[labels >= 0], return_counts=True)
    values = values[counts >= FEWEST_AUTHORS]  # a class's name is stored, and may be somebody's words
    known = np.isin(labels, values)
    if len(values) < 2 or known.mean() < 0.5:
        return None
    topics, known_points = np.searchsorted(values, labels[known]), points[known]
    half = every_other(topics)
    if len(values) > _MOST_TOPICS:
        _, topic_of_class = cluster(_centres(topics[half], known_points[half]), _MOST_TOPICS, rng, _ROUNDS)
        topics = topic_of_class[topics]
    if skill(topics, known_points, half) < _MIN_SKILL:
        return None
    result = _nearest(points, _centres(topics, known_points))
    result[known] = topics
    return result, len(values)


class Grouping(NamedTuple):
    topics: Groups
    fine: Groups
    """What the kernel's metric learns to tell apart: the topics if they follow labels, or else finer clusters."""
    classes: int
    """How many classes the topics are made of: 0 if they are clusters."""


def group(embedding: Floats, labels: Groups, tuning: Tuning, rng: np.random.Generator) -> Grouping:
    centred, shuffled = unit_rows(embedding - embedding.mean(axis=0)), rng.permutation(len(labels))
    if found := _topics_of_labels(labels[shuffled], centred[shuffled], rng):
        topics = found[0][np.argsort(shuffled)]
        return Grouping(topics, topics, found[1])
    counts = (min(count, len(centred) // _TEXTS_PER_CLUSTER) for count in (tuning.clusters, tuning.fine_clusters))
    topics, fine = (cluster(centred, count, rng, _ROUNDS)[1] for count in counts)
    return Grouping(topics, fine, 0)


def apart(groups: NDArray[np.intp], labels: NDArray[np.intp], added: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Give added texts groups of their own, unless they have a known label. Their weight would swamp a known topic."""
    own = added & ~np.isin(labels, labels[~added & (labels >= 0)])
    return np.unique(np.where(own, groups.max() + 2 + labels, groups), return_inverse=True)[1]
