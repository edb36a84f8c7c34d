"""Pick a few texts that stand for what the reference does not explain."""

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, group_sums, unit_rows
from .._observations import Observations
from .._outputs import Sample
from .profile import Profile

_SHARPNESS = 7.0
_EVEN_ODDS = 4.5
_NOISE = 1.15  # a smaller rise in density is taken for chance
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
    one_text = 1 / len(profile.sample)
    parts = []
    for part in np.array_split(chosen, -(-len(chosen) // _CHUNK)):
        similarity = traffic[part] @ points.T
        similarity[np.arange(len(part)), part] = -1
        similarity -= similarity.max(axis=1, keepdims=True)
        wide = np.exp(similarity * np.float32(_SHARPNESS))
        found, usual = (wide @ plain + 2 * one_text).T
        found_strange, usual_strange = (np.square(wide) @ strange + 5 * one_text).T
        odds = (found_strange / usual_strange) ** 2 / rows.p_value[part] / np.exp(_EVEN_ODDS)
        parts.append(np.maximum(odds / (1 + odds), 1 - _NOISE * usual / found))
    return np.concatenate(parts).astype(np.float64)


def _spread(points: Floats, weights: NDArray[np.float64], merit: NDArray[np.float64], count: int) -> NDArray[np.intp]:
    """Greedy facility location: each pick brings the most weight closer to a picked point, by its own merit."""
    similarity = np.maximum(points @ points.T, 0) ** 3 * weights.astype(np.float32)
    covered = np.zeros(len(points), np.float32)
    picks: list[int] = []
    for _ in range(min(count, len(points))):
        gains = np.maximum(similarity - covered, 0).sum(axis=1) * merit**3
        gains[picks] = -1
        picks.append(int(gains.argmax()))
        covered = np.maximum(covered, similarity[picks[-1]])
    return np.array(picks)


def representatives(
    rows: Observations, stands_for: NDArray[np.float64], profile: Profile, count: int
) -> tuple[Sample, ...]:
    """Return up to `count` distinct texts of `rows`, each of which `stands_for` some of them, or for none."""
    shown = np.flatnonzero(stands_for)
    if not len(shown):
        return ()
    _, first, copy_of = np.unique(rows.fingerprint[shown], return_index=True, return_inverse=True)
    candidates, sizes = rows[shown[first]], np.bincount(copy_of, stands_for[shown])
    points = unit_rows(candidates.vector.astype(np.float32))
    excess = _excess(rows, shown[first], profile)
    shortlist = np.argsort(-excess, kind="stable")[: max(_SHORTLIST, count)]
    picks = shortlist[_spread(points[shortlist], (sizes * excess**3)[shortlist], excess[shortlist], count)]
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
