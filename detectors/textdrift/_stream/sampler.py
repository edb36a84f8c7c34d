"""Pick a few texts that stand for what the reference does not explain."""

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats, group_sums, unit_rows
from .._observations import Observations
from .._outputs import Sample
from .profile import Profile

_NEIGHBOURS = 16
_P_EDGES = np.array([0.005, 0.02, 0.05, 0.1, 0.25, 0.5])


def _excess(found: NDArray[np.float64], usual: NDArray[np.number]) -> NDArray[np.float64]:
    excess: NDArray[np.float64] = np.maximum(1 - usual / np.maximum(found, 1e-9), 0)
    return excess


def _crowding(points: Floats, traffic: Floats, profile: Profile) -> NDArray[np.float64]:
    """Around each point, the part of the traffic that is in excess of the reference."""
    reference = unit_rows(profile.vector[profile.sample].astype(np.float32))
    similarity = points @ np.vstack([traffic, reference]).T
    radius = np.partition(similarity, -_NEIGHBOURS - 1, axis=1)[:, -_NEIGHBOURS - 1, None] - np.float32(1e-5)
    near = similarity >= radius
    found = np.maximum(near[:, : len(traffic)].sum(axis=1) - 1, 0) / len(traffic)  # less the point itself
    usual = (near[:, len(traffic) :].sum(axis=1) + 0.5) / len(reference)
    return _excess(found, usual)


def _strangeness(p_value: Floats, traffic: Floats, profile: Profile) -> NDArray[np.float64]:
    """At each p-value, the part of the traffic that is in excess of the reference."""
    bands = len(_P_EDGES) + 1
    found = np.bincount(np.searchsorted(_P_EDGES, traffic), minlength=bands) / len(traffic)
    usual = np.bincount(np.searchsorted(_P_EDGES, profile.p_value), profile.weight, minlength=bands)
    return _excess(found, usual)[np.searchsorted(_P_EDGES, p_value)]


def _spread(points: Floats, weights: NDArray[np.float64], count: int) -> NDArray[np.intp]:
    """Greedy facility location: each pick brings the most weight closer to a picked point."""
    similarity = np.maximum(points @ points.T, 0) ** 2 * weights.astype(np.float32)
    purity = (weights / weights.max()) ** 0.25
    covered = np.zeros(len(points), np.float32)
    picks: list[int] = []
    for _ in range(min(count, len(points))):
        gains = np.maximum(similarity - covered, 0).sum(axis=1) * purity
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
    crowding = _crowding(points, unit_rows(rows.vector.astype(np.float32)), profile)
    strangeness = _strangeness(candidates.p_value, rows.p_value, profile)
    excess = np.maximum((crowding + strangeness) / 2, crowding**4)
    picks = _spread(points, sizes * excess**3 + 1e-4 / candidates.p_value.clip(0.01), count)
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
