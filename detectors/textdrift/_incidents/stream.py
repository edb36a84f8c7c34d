"""A stream and its own past, advanced one step at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._describe.words import ENGLISH_FUNCTION_WORDS
from .._drift.window import first_copies
from .._observations import Observations
from .._storage.incidents import ClockState, StreamState
from .clock import Clock
from .past import Past
from .recent import STEP, WINDOWS, Batch, Recent, Rows, directions, tally
from .segments import Segments
from .statistics import PSEUDO_COUNT, Doubles
from .terms import TERMS, WORD_TERMS, term_of, unpack_terms
from .voices import Voices

LOOK_ROWS = 400
"""A look costs as much as scoring 100 texts, so calm traffic gets one only this often."""
_PILE_WINDOW = 1  # the latest 200 rows
_PILE_TEXTS = 8  # a word that was never seen is sure from about 9 texts on
_PILE_GROWTH = 3

IS_COUNTED = np.ones(TERMS, bool)
"""English function words are half of all terms and name nothing, so they are left out."""
IS_COUNTED[[term_of(word) for word in ENGLISH_FUNCTION_WORDS]] = False


@dataclass(frozen=True)
class Look:
    """The rows since the last look."""

    rows: Observations
    holders: Rows
    terms: NDArray[np.uint16]
    """With `holders`, every term of those rows, even where it only repeats a message or a conversation."""
    steps: int


class Usual(NamedTuple):
    """What is usual for some terms, with a row for each term and a column for each window."""

    mean: Doubles
    """The count that the term's mean rate before the window would give."""
    busy: Doubles
    """The same, or its count in its busiest earlier windows if that is more."""
    history: Doubles
    """For each window, how many times as long the history before it is."""


class Stream:
    def __init__(self, state: StreamState) -> None:
        self.clock = Clock(state.clock, state.recent.end)
        self.recent = Recent(state.recent)
        self.past = Past(state.past)
        self.segments = Segments(state.segments)
        self._voices = Voices(state.voices)
        self._known_history: tuple[Doubles, Doubles] | None = None

    @staticmethod
    def empty() -> StreamState:
        return StreamState(ClockState(), Recent.empty(), Voices.empty(), Past.empty(), Segments.empty())

    def state(self) -> StreamState:
        return StreamState(
            self.clock.state(), self.recent.state(), self._voices.state(), self.past.state(), self.segments.state()
        )

    def looks(self, new: Observations, look_rows: Callable[[], int]) -> Iterator[Look]:
        """Add whole steps of rows, up to each point that is worth a look, and yield there. The rest must come again.

        That is at each multiple of `look_rows()`, and as soon as some term piles up.
        """
        rows, terms = unpack_terms(new.terms.tolist())
        counted = IS_COUNTED.take(terms).nonzero()[0]
        rows, terms = rows.take(counted), terms.take(counted)
        bounds = rows.searchsorted(np.arange(0, len(new) + 1, STEP)).tolist()
        # The further copies of a message are evidence that it is repeated, and not that its subject is popular.
        counts, start = first_copies(new.fingerprint, STEP).take(rows) | (terms >= WORD_TERMS), 0
        while start < len(new):
            interval = look_rows()
            due = start + interval - self.recent.end % interval
            entries = slice(bounds[start // STEP], bounds[min(due, len(new)) // STEP])
            if interval > STEP and (pile := self._first_pile(terms[entries], max(interval, LOOK_ROWS))) is not None:
                due = int(rows[entries][pile]) // STEP * STEP + STEP
            if due > len(new):
                return
            entries = slice(bounds[start // STEP], bounds[due // STEP])
            look = Look(new[start:due], rows[entries] - start, terms[entries], (due - start) // STEP)
            self._add(look, counts[entries])
            yield look
            start = due

    def _first_pile(self, terms: NDArray[np.uint16], most_rows: int) -> int | None:
        """The first of these entries with which a term has, of late, come far more often than in the longest window."""
        recent = self.recent
        distinct, counts = tally(terms)
        grown = (counts >= _PILE_GROWTH).nonzero()[0]
        distinct, counts = distinct.take(grown).astype(np.intp), counts.take(grown)
        before = recent.counts.take(distinct, axis=0)
        lately = before[:, _PILE_WINDOW] - recent.claimed[distinct, _PILE_WINDOW]
        usual = (before[:, -1] - lately) * ((most_rows + WINDOWS[_PILE_WINDOW]) / max(len(recent), STEP))
        pile = np.ceil(_PILE_TEXTS + 2 * usual + 2 * np.sqrt(usual)).astype(np.intp)
        needed = np.maximum(pile - lately, _PILE_GROWTH)
        piled = (counts >= needed).nonzero()[0]
        if len(piled) == 0 or len(recent) < LOOK_ROWS:
            return None
        order = np.argsort(terms, kind="stable")
        return int(order[terms[order].searchsorted(distinct[piled]) + needed[piled] - 1].min())

    def _add(self, look: Look, counts: NDArray[np.bool_]) -> None:
        rows = look.rows
        voice, conversations = rows.fingerprint, self._voices.conversations(rows.conversation)
        if np.count_nonzero(conversations):
            counts = counts & self._voices.first_said(conversations, look.holders, look.terms)
            voice = np.where(conversations > 0, conversations, voice)
        times = self.clock.advance(rows.time)
        terms, sizes = look.terms.compress(counts), np.bincount(look.holders.compress(counts), minlength=len(rows))
        batch = Batch(terms, sizes, directions(rows.vector), rows.p_value, voice, times, self.clock.now.elapsed)
        old_terms, old_directions = self.recent.push(batch)
        self.past.add(old_terms, old_directions, self.recent.start)
        self.segments.push(rows.segment.tolist(), old_directions, self.recent.start)
        if (kept := self.past.age(self.clock)) < 1:
            self.segments.fade(kept)
            self._voices.fade(kept)
        self._known_history = None

    def _history(self) -> tuple[Doubles, Doubles]:
        """For each window, how many times as long the history before it is: as it counts, and in texts.

        When texts grow longer, every word grows commoner, so a window counts for its texts or its terms.
        """
        if self._known_history is None:
            recent, past = self.recent, self.past
            texts, entries = np.minimum(WINDOWS, len(recent)), recent.entries_in_windows()
            by_texts = (past.texts + len(recent) - texts) / texts
            by_terms = (past.entries + entries[-1] - entries) / np.maximum(entries, 1)
            self._known_history = np.maximum(np.minimum(by_texts, by_terms), 1e-9), by_texts
        return self._known_history

    def risen(self, terms: NDArray[np.uint16], fewest: int, score: float) -> NDArray[np.uint16]:
        """A quick sieve that keeps every term with the `fewest` texts and this score over its mean, in some window.

        A score is at most (count - mean)^2 / (2 mean). The windows are rows here, since long rows are quicker.
        """
        counts = self.recent.counts.take(terms, axis=0).T.astype(np.float32, order="C")
        mean = self.past.counts.take(terms) + counts[-1] + np.float32(PSEUDO_COUNT) - counts
        mean /= self._history()[0].astype(np.float32)[:, None]
        least = np.sqrt(mean * np.float32(2 * score))
        least += mean
        return terms.compress(((counts >= least) & (counts >= fewest)).any(axis=0))

    def usual(self, terms: NDArray[np.integer]) -> Usual:
        past, (history, by_texts) = self.past, self._history()
        counts = self.recent.counts.take(terms, axis=0)
        totals = past.counts.take(terms) + counts[:, -1] + PSEUDO_COUNT
        mean, busiest = (totals[:, None] - counts) / history, past.busiest.take(terms, axis=0) * (by_texts / history)
        if (uncounted := self._voices.uncounted(terms)) is not None:
            more = uncounted[:, None] / history
            mean, busiest = mean + more, busiest * (1 + more / mean)
        return Usual(mean, np.maximum(mean, busiest), history)
