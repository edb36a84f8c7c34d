"""Subjects of the language at large, and how far a text leans towards those that the reference avoids."""

import numpy as np
from numpy.typing import NDArray

from ..._arrays import Floats, cluster, unit_rows
from ..._storage.model import SubjectsState
from ..tuning import Tuning

_FUNCTION_TOKENS = 150  # the commonest, which have no subject
_WORDS = 10_000  # half or twice as many detect a little worse
_ROUNDS = 10  # of k-means, after which few words move
_LEAST_SPREAD = 0.01  # real references have several times as much; this keeps one of near copies from dividing by 0


def find_subjects(table: Floats, language: Floats, is_word: NDArray[np.bool_], tuning: Tuning) -> Floats:
    """Return a direction for each subject: a centre of spherical k-means on the rows of the language's common words."""
    by_frequency = np.argsort(-language * is_word, kind="stable")
    common = by_frequency[min(_FUNCTION_TOKENS, len(table) // 2) : _WORDS]
    words = unit_rows(table[common])
    return cluster(unit_rows(words - words.mean(axis=0)), tuning.subjects, np.random.default_rng(0), _ROUNDS)[0]


def fit_leaning(directions: Floats, embedding: Floats, weight: float) -> SubjectsState:
    """Learn the mean and the spread of the reference's `embedding` along each subject."""
    along = embedding @ directions.T
    spread = np.maximum(along.std(axis=0), _LEAST_SPREAD)
    scale = weight / np.sqrt(spread * spread.mean())
    return SubjectsState(np.ascontiguousarray(directions.T * scale), along.mean(axis=0) * scale)


def leaning(state: SubjectsState, embedding: Floats) -> Floats:
    """`weight sqrt(sum_j max(z_j, 0)²)`, where `z_j` is the text's standard score along subject j.

    Its unit is the geometric mean of that subject's spread and the usual one. With its own alone, a subject that
    the reference touches on would hide more of itself.

    Noise takes a text away from the reference in any direction. A new subject takes it towards real words.
    """
    excess = embedding @ state.axes
    excess -= state.usual
    np.maximum(excess, 0, out=excess)
    length: Floats = np.sqrt(np.vecdot(excess, excess))
    return length
