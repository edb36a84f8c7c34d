"""A stream and its own past, advanced one step at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._storage.incidents import ClockState, StreamState
from .clock import Clock
from .intake import Look
from .past import Past
from .recent import WINDOWS, Batch, Recent
from .segments import Segments
from .statistics import PSEUDO_COUNT, Doubles
from .voices import Voices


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

    def add(self, look: Look) -> None:
        rows, counts = look.rows, look.is_news
        voice, conversations = rows.fingerprint, self._voices.conversations(rows.conversation)
        if np.count_nonzero(conversations):
            counts = counts & self._voices.first_said(conversations, look.holders, look.terms)
            voice = np.where(conversations > 0, conversations, voice)
        self.clock.advance(rows.time)
        times = self.clock.corrected(rows.time)
        terms, sizes = look.terms.compress(counts), np.bincount(look.holders.compress(counts), minlength=len(rows))
        batch = Batch(terms, sizes, look.direction, rows.p_value, voice, times, self.clock.now.elapsed)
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
        mean, busiest = (totals[:, None] - counts) / history, past.busiest.of(terms) * (by_texts / history)
        if (uncounted := self._voices.uncounted(terms)) is not None:
            more = uncounted[:, None] / history
            mean, busiest = mean + more, busiest * (1 + more / mean)
        return Usual(mean, np.maximum(mean, busiest), history)
