"""Cut new rows into looks: at a steady interval, and at once where some term piles up."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._describe.words import ENGLISH_FUNCTION_WORDS
from .._drift.window import first_copies
from .._observations import Observations
from .recent import STEP, WINDOWS, Recent, Rows, directions, tally
from .terms import TERMS, WORD_TERMS, term_of, unpack_terms

LOOK_ROWS = 400
"""A look costs as much as scoring 50 texts, so calm traffic gets one only this often."""
_PILE_WINDOW = 1  # the latest 200 rows
_PILE_TEXTS = 8  # a word that was never seen is sure from about 9 texts on
_PILE_GROWTH = 3

IS_COUNTED = np.ones(TERMS, bool)
"""English function words are half of all terms and name nothing, so they are left out."""
IS_COUNTED[[term_of(word) for word in ENGLISH_FUNCTION_WORDS]] = False


class Look(NamedTuple):
    """The rows since the last look."""

    rows: Observations
    direction: NDArray[np.int8]
    steps: int
    holders: Rows
    terms: NDArray[np.uint16]
    """With `holders`, each term of each row."""
    is_news: NDArray[np.bool_]
    """False for the words of a message's further copies. Those show that it is repeated, not that it is popular."""


class Intake:
    """Whole steps of rows that follow the recent ones. Each look must be added to those before the next is taken."""

    def __init__(self, rows: Observations, recent: Recent) -> None:
        self._rows, self._recent, self._first = rows, recent, recent.end
        self._direction = directions(rows.vector).astype(np.int8)
        holders, terms = unpack_terms(rows.terms.tolist())
        counted = IS_COUNTED.take(terms).nonzero()[0]
        self._holders, self._terms = holders.take(counted), terms.take(counted)
        self._is_news = first_copies(rows.fingerprint, STEP).take(self._holders) | (self._terms >= WORD_TERMS)
        self._bounds: list[int] = self._holders.searchsorted(np.arange(0, len(rows) + 1, STEP)).tolist()
        self._due: int | None = None

    def take(self, interval: int, until: int) -> Look | None:
        """The rows up to the next multiple of `interval`, or the next pile, if that comes by the row `until`."""
        start = self._recent.end - self._first
        if self._due is None:
            self._due = start + interval - self._recent.end % interval
            entries = self._entries(start, min(self._due, len(self._rows)))
            if interval > STEP and (pile := self._first_pile(self._terms[entries], interval)) is not None:
                self._due = int(self._holders[entries][pile]) // STEP * STEP + STEP
        if self._due > min(until - self._first, len(self._rows)):
            return None
        end, self._due = self._due, None
        entries = self._entries(start, end)
        holders, terms, is_news = self._holders[entries] - start, self._terms[entries], self._is_news[entries]
        return Look(self._rows[start:end], self._direction[start:end], (end - start) // STEP, holders, terms, is_news)

    def _entries(self, start: int, end: int) -> slice:
        return slice(self._bounds[start // STEP], self._bounds[end // STEP])

    def _first_pile(self, terms: NDArray[np.uint16], interval: int) -> int | None:
        """The first of these entries with which a term has, of late, come far more often than in the longest window."""
        recent = self._recent
        if len(recent) < LOOK_ROWS:
            return None
        distinct, counts = tally(terms)
        grown = (counts >= _PILE_GROWTH).nonzero()[0]
        distinct, counts = distinct.take(grown).astype(np.intp), counts.take(grown)
        before = recent.counts.take(distinct, axis=0)
        lately = before[:, _PILE_WINDOW] - recent.claimed[distinct, _PILE_WINDOW]
        usual = (before[:, -1] - lately) * ((max(interval, LOOK_ROWS) + WINDOWS[_PILE_WINDOW]) / len(recent))
        pile = np.ceil(_PILE_TEXTS + 2 * usual + 2 * np.sqrt(usual)).astype(np.intp)
        needed = np.maximum(pile - lately, _PILE_GROWTH)
        if not len(piled := (counts >= needed).nonzero()[0]):
            return None
        order = np.argsort(terms, kind="stable")
        return int(order[terms[order].searchsorted(distinct[piled]) + needed[piled] - 1].min())
