"""For each term and window, the count that the term has surely reached in such a window before."""

import numpy as np
from numpy.typing import NDArray

from .._arrays import Floats
from .._storage.incidents import Bursts
from .recent import WINDOWS, Rows
from .terms import TERMS

_MOST_BURSTS = 60_000  # 500 kB of the state; then the fainter half goes


class Busiest:
    """Most terms never burst, so only the others have a row of counts. The first row stands for all the rest."""

    def __init__(self, bursts: Bursts) -> None:
        self._fill(bursts)

    def _fill(self, bursts: Bursts) -> None:
        self._row_of = np.zeros(TERMS, np.int32)
        self._counts = np.zeros((1, len(WINDOWS)), np.float32)
        terms, windows = np.divmod(bursts.cells, len(WINDOWS))
        rows = self._own_rows(terms)
        self._counts[rows, windows] = bursts.counts

    def state(self) -> Bursts:
        terms = np.flatnonzero(self._row_of)
        counts = self.of(terms)
        places, windows = (counts > 0).nonzero()
        return Bursts((terms[places] * len(WINDOWS) + windows).astype(np.int32), counts[places, windows])

    def of(self, terms: NDArray[np.integer]) -> Floats:
        return self._counts.take(self._row_of.take(terms), axis=0)

    def _own_rows(self, terms: NDArray[np.integer]) -> Rows:
        """The rows of some terms. Those that had none get one."""
        if len(new := np.unique(terms[self._row_of[terms] == 0])):
            self._row_of[new] = len(self._counts) + np.arange(len(new))
            self._counts = np.vstack([self._counts, np.zeros((len(new), len(WINDOWS)), np.float32)])
        rows: Rows = self._row_of[terms].astype(np.intp)
        return rows

    def reset(self, counts: dict[int, list[float]]) -> None:
        rows = self._own_rows(np.array(list(counts)))
        self._counts[rows] = list(counts.values())

    def raise_to(self, bursts: Bursts) -> None:
        terms, windows = np.divmod(bursts.cells, len(WINDOWS))
        rows = self._own_rows(terms)
        np.maximum.at(self._counts.reshape(-1), rows * len(WINDOWS) + windows, bursts.counts)
        self._counts[rows] = np.maximum.accumulate(self._counts[rows], axis=1)  # a longer window held as many

    def fade(self, kept: float) -> None:
        counts = self._counts
        counts *= np.float32(kept)
        if counts.size > _MOST_BURSTS and np.count_nonzero(counts.view(np.int32)) > _MOST_BURSTS:
            counts[counts <= np.median(counts[counts > 0])] = 0
            self._fill(self.state())
