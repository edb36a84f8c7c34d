"""A hint of a new subject: strange texts that lie close together, and more of them lately than before."""

from collections.abc import Iterator

import numpy as np

from .._storage.incidents import SurgesState
from .recent import UNIT, Queue, Recent, Rows
from .statistics import PSEUDO_COUNT, surge_score

# `search` in benchmarks/tuning/incidents.py shows what these buy.
POOLED, CENTRES = 48, 24
"""Of the rows between two looks, so many of the strangest are kept, and so many are asked for their neighbours."""
NEIGHBOUR = 0.55  # as a cosine
_MOST_HINTS = 2
_FEWEST_NEIGHBOURS = 4


class StrangeTexts:
    def __init__(self, state: SurgesState, recent: Recent) -> None:
        self._recent, self.picked_at = recent, state.picked_at
        rows = state.strange[len(state.strange) % POOLED :]  # whole batches, whatever their size was when stored
        self._rows, self._points = Queue(rows), Queue(recent.direction[np.maximum(rows - recent.start, 0)])

    @property
    def rows(self) -> Rows:
        """By their numbers in the history, in batches of `POOLED`, each with its strangest first."""
        return self._rows.values

    def hints(self, least_score: float) -> Iterator[Rows]:
        """Yield the late neighbours of those of the last pick that have gained most of them."""
        recent = self._recent
        points, batches = self._points.values, len(self.rows) // POOLED
        is_near = points @ points[-POOLED:][:CENTRES].T >= NEIGHBOUR * UNIT**2
        neighbours, centres = np.divmod(is_near.ravel().nonzero()[0], CENTRES)
        ages = batches - 1 - neighbours // POOLED
        # For each centre, its neighbours in the latest 1, 2, 3... batches, but for itself.
        counts = np.bincount(ages * CENTRES + centres, minlength=batches * CENTRES)
        counts = counts.reshape(batches, CENTRES).cumsum(axis=0) - 1
        lengths = np.arange(1, batches + 1)
        history = np.maximum(batches - lengths, 0.5) / lengths
        expected = (counts[-1] - counts + PSEUDO_COUNT) / history[:, None]
        age, centre = (counts >= np.maximum(_FEWEST_NEIGHBOURS, 2 * expected)).nonzero()
        if not len(age):
            return
        scores = surge_score(counts[age, centre], expected[age, centre], history[age])
        for _ in range(_MOST_HINTS):
            if scores[best := scores.argmax()] < least_score:
                return
            seeds = neighbours[(centres == centre[best]) & (ages <= age[best])]
            yield np.sort(self.rows[seeds]) - recent.start
            is_seed = np.zeros(len(points), bool)
            is_seed[seeds] = True
            scores[is_seed[-POOLED:][centre]] = 0  # those would give the same hint

    def pick(self) -> None:
        """Keep the strangest of the rows since the last call."""
        recent = self._recent
        new, self.picked_at = slice(self.picked_at - recent.end, None), recent.end
        p_values = recent.p_value[new] + (recent.owner[new] > 0)  # an open incident must not crowd out the next
        places = np.arange(len(p_values))
        # The bits of a positive float sort as it does, and with the place beside them there are no ties.
        keys = np.sort(p_values.view(np.int32).astype(np.int64) << 32 | places)[:POOLED]
        rows = (keys & 0xFFFFFFFF) + (len(recent) - len(p_values))
        self._rows.push(rows + recent.start)
        self._points.push(recent.direction[rows])
        while self.rows[:POOLED].min() < recent.start:
            self._rows.pop(POOLED)
            self._points.pop(POOLED)
