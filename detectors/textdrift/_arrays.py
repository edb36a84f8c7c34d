"""Small array helpers."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float32]


def unit_rows(matrix: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    result: Floats = matrix / np.maximum(lengths, 1e-12)[:, None]
    return result


def group_sums(groups: NDArray[np.integer], count: int, values: Floats) -> Floats:
    """Add up the rows of `values` that share a group, for groups 0 to `count` - 1."""
    ones = np.ones(len(groups), np.float32)
    result: Floats = sparse.csr_array((ones, (groups, np.arange(len(groups)))), shape=(count, len(groups))) @ values
    return result


def run_starts(ordered: NDArray[np.integer]) -> NDArray[np.intp]:
    """Where each run of equal values begins."""
    begins = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=begins[1:])
    return begins.nonzero()[0]


def look_up(ordered: NDArray[np.uint64], values: NDArray[np.uint64]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Return each value's place in a sorted array, and whether it is there."""
    places = ordered.searchsorted(values)
    return places, ordered.take(places, mode="clip") == values if len(ordered) else np.zeros(len(values), bool)


def one_hot(groups: NDArray[np.integer]) -> Floats:
    result: Floats = np.eye(int(groups.max()) + 1, dtype=np.float32)[groups]
    return result


def principal_axes(moments: NDArray[np.floating], count: int) -> tuple[Floats, Floats]:
    """Return the largest eigenvalues of a symmetric matrix, and their eigenvectors as columns."""
    values, vectors = np.linalg.eigh(moments.astype(np.float64))
    return np.maximum(values[::-1][:count], 0).astype(np.float32), vectors[:, ::-1][:, :count].astype(np.float32)


def cluster(points: Floats, count: int, rng: np.random.Generator, rounds: int) -> tuple[Floats, NDArray[np.intp]]:
    """Spherical k-means on unit rows. Returns the centres that have members, and each point's centre."""
    centres = points[rng.choice(len(points), min(count, len(points)), replace=False)]
    for _ in range(rounds):
        _, nearest = np.unique((points @ centres.T).argmax(axis=1), return_inverse=True)
        centres = unit_rows(group_sums(nearest, int(nearest.max()) + 1, points))
    return centres, nearest
