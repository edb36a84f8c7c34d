"""Pick a few texts that stand for what the reference does not explain."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, group_sums, unit_rows
from .._observations import Observations
from .._outputs import Sample
from .profile import Profile

_SHARPNESS = 7.0
_LOG_ODDS = (-5.2, -0.65, 1.45, 4.02, 5.8, 1.06)
"""From a logistic regression on left-out intents: a constant, then a weight for each kind of evidence in `_excess`."""
_NEIGHBOURS = 5
_NOISE = 1.15  # a smaller rise in density is taken for chance
_CAUTION = 1.6  # higher picks more texts that are truly new, from fewer topics
_SHORTLIST = 1_200
_CHUNK = 256


def _excess(rows: Observations, chosen: NDArray[np.intp], profile: Profile) -> NDArray[np.float64]:
    """For each chosen row, about the chance that the reference does not explain it.

    A new topic shows as a strange text among more strange texts than the reference has there. A known topic that has
    grown shows as more texts of any kind, over a wider area.
    """
    traffic = unit_rows(rows.vector.astype(np.float32))
    points = np.vstack([traffic, unit_rows(profile.vector[profile.sample].astype(np.float32))])
    is_traffic = np.arange(len(points)) < len(rows)
    plain = np.column_stack([is_traffic / len(rows), ~is_traffic / len(profile.sample)]).astype(np.float32)
    strange = plain / np.append(rows.p_value, profile.p_value[profile.sample]).clip(0.03)[:, None]
    surprise = np.pad(np.log(rows.p_value.clip(0.01)) + 1, (0, len(profile.sample)))  # its mean is 0 without drift
    for_wide, for_near = np.hstack([plain, strange]), np.column_stack([strange, surprise, is_traffic])
    one_text, closest = 1 / len(profile.sample), min(_NEIGHBOURS, len(rows))
    parts = []
    for part in np.array_split(chosen, -(-len(chosen) // _CHUNK)):
        similarity = (traffic[part] * np.float32(_SHARPNESS)) @ points.T
        similarity[np.arange(len(part)), part] = -_SHARPNESS
        in_traffic = np.partition(similarity[:, : len(rows)], -closest, axis=1)[:, -closest:]
        in_reference = similarity[:, len(rows) :].max(axis=1)
        scale = np.exp(-np.maximum(in_traffic.max(axis=1), in_reference))  # the nearest text weighs 1
        kernel = np.exp(similarity, out=similarity)
        found, usual, found_wide, usual_wide = (kernel @ for_wide).T * scale + one_text * np.c_[[2, 2, 10, 10]]
        found_near, usual_near, surprise_near, near = (np.square(kernel, out=kernel) @ for_near).T * scale**2
        evidence = [
            np.log(rows.p_value[part].clip(0.002)),
            np.log((found_near + 5 * one_text) / (usual_near + 5 * one_text)),
            np.log(found_wide / usual_wide),
            (in_traffic.mean(axis=1) - in_reference) / _SHARPNESS,
            surprise_near / (near + 1),
        ]
        odds = np.exp(_LOG_ODDS[0] + np.dot(_LOG_ODDS[1:], evidence))
        parts.append(np.maximum(odds / (1 + odds), 1 - _NOISE * usual / found))
    return np.concatenate(parts).astype(np.float64)


def spread(points: Floats, weights: NDArray[np.float64], merit: NDArray[np.float64], count: int) -> NDArray[np.intp]:
    """Greedy facility location: each pick brings the most weight closer to a picked point, by its own merit."""
    similarity = np.maximum(points @ points.T, 0)
    similarity *= np.square(similarity) * weights.astype(np.float32)
    covered = np.zeros(len(points), np.float32)
    picks: list[int] = []
    for _ in range(min(count, len(points))):
        gains = (np.maximum(similarity, covered).sum(axis=1) - covered.sum()) * merit
        gains[picks] = -1
        picks.append(int(gains.argmax()))
        covered = np.maximum(covered, similarity[picks[-1]])
    return np.array(picks)


@dataclass(frozen=True)
class Candidates:
    """The distinct texts that can be shown."""

    rows: Observations
    points: Floats
    sizes: NDArray[np.float64]
    """How many rows each stands for."""
    excess: NDArray[np.float64]

    @classmethod
    def of(cls, rows: Observations, stands_for: NDArray[np.float64], profile: Profile) -> "Candidates":
        shown = np.flatnonzero(stands_for)
        _, first, copy_of = np.unique(rows.fingerprint[shown], return_index=True, return_inverse=True)
        points = unit_rows(rows.vector[shown[first]].astype(np.float32))
        sizes = np.bincount(copy_of, stands_for[shown]).astype(np.float64)
        return cls(rows[shown[first]], points, sizes, _excess(rows, shown[first], profile))


def representatives(
    rows: Observations, stands_for: NDArray[np.float64], profile: Profile, count: int
) -> tuple[Sample, ...]:
    """Return up to `count` distinct texts of `rows`, each of which `stands_for` some of them, or for none."""
    if not stands_for.any():
        return ()
    texts = Candidates.of(rows, stands_for, profile)
    candidates, points, sizes, excess = texts.rows, texts.points, texts.sizes, texts.excess
    shortlist = np.argsort(-excess, kind="stable")[: max(_SHORTLIST, count)]
    picks = shortlist[spread(points[shortlist], (sizes * excess)[shortlist], excess[shortlist] ** _CAUTION, count)]
    nearest = (points @ points[picks].T).argmax(axis=1)
    nearest[picks] = np.arange(len(picks))
    size, unexplained = group_sums(nearest, len(picks), np.column_stack([sizes, sizes * excess]).astype(np.float32)).T
    return tuple(
        Sample(
            rank=rank,
            source=int(candidates.source[picks[group]]),
            position=int(candidates.position[picks[group]]),
            text=candidates.text[picks[group]],
            importance=round(min(float(unexplained[group]) / len(rows), 1.0), 5),
            size=min(max(round(float(size[group])), 1), len(rows)),
        )
        for rank, group in enumerate(np.argsort(-unexplained, kind="stable"), 1)
    )
