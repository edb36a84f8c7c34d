"""Find what has surged: a word, a message, or a meaning.

Every term is tested in every window. A ball is too costly for that, and is tested only where there is a hint of one: a
term that has risen a little, strange texts that lie close together, or a segment whose mean direction has moved.
"""

from collections.abc import Iterator
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._storage.incidents import SurgesState
from .._text.times import DAY
from .intake import LOOK_ROWS
from .meaning import Ball, axis_of, best_ball, sharpening_cost
from .recent import WINDOWS, Rows
from .segment_axis import moved_axis
from .segment_moves import SEGMENT_ROWS, moved_segments
from .sharpening import search
from .statistics import FEWEST_HISTORY_ROWS, Doubles, at_least, clump, surge_score
from .strange import StrangeTexts
from .stream import Stream
from .terms import WORD_TERMS

_FEWEST_TEXTS = 5  # fewer could not be named
_BURST_SCORE = 4.0  # a quarter of the threshold, so whatever may reach that one day is remembered from its lesser days
_LEAST_RISE, _LEAST_RISE_AT_FIRST = 1.5, 2.5
"""In a long window even a slight rise is sure. Until a whole week is known, a first night or weekend must pass too."""
_PER_LOOK, _SEGMENTS_PER_LOOK = 3, 4

# These trade the cost of testing balls against how soon one is found; see benchmarks/tuning/incidents.py.
HINT_SCORE, STRANGE_HINT_SCORE, FOLLOW_SCORE = 7.5, 4.5, 9.0
_SHARP_ENOUGH = 16.0
RETRY_SCORE, _RETRY_SHIFT, _RETRY_ROWS = 3.0, 1.3, 5 * LOOK_ROWS


class Surge(NamedTuple):
    score: float
    term: int | None
    """None if only the meaning has surged."""
    rows: Rows
    """Its rows that belong to no incident. Some may be from before its onset."""
    usual_share: float
    history_rows: float
    """How many rows `usual_share` was learnt from."""
    ball: Ball | None = None
    segment: int = 0
    """If it is not 0, the surge is within this segment."""

    @classmethod
    def of_meaning(cls, ball: Ball, segment: int = 0) -> "Surge | None":
        """None if it is not worth following."""
        surge = cls(ball.score, None, ball.rows, ball.usual_share, ball.history_rows, ball, segment)
        return surge if ball.score >= FOLLOW_SCORE else None


class _Risen(NamedTuple):
    """Terms that stand above their means, each in one window."""

    terms: NDArray[np.uint16]
    windows: NDArray[np.intp]
    expected: Doubles
    history: Doubles
    highest: float
    """The highest score over a mean, which none over `expected` can exceed."""


class Surges:
    """`names_nothing` marks the terms of function words, which may hint at a surge and are none themselves."""

    def __init__(self, state: SurgesState, stream: Stream, names_nothing: NDArray[np.bool_]) -> None:
        self._stream, self._names_nothing = stream, names_nothing
        self._tried, self._strange = dict(state.tried), StrangeTexts(state, stream.recent)

    @staticmethod
    def empty() -> SurgesState:
        return SurgesState({}, np.zeros(0, np.int64))

    def state(self) -> SurgesState:
        return SurgesState(dict(self._tried), self._strange.rows.copy(), self._strange.picked_at)

    def find(self, threshold: float, seeks_balls: bool) -> Iterator[Surge]:
        """Yield the surges of the latest look, strongest first. The caller claims the rows of each before the next.

        Those of terms score at least `threshold`. Those of meaning may score less, and are then worth following.
        """
        if self._stream.recent.end % _RETRY_ROWS == 0:
            self._tried.clear()
        risen = self._risen()
        least = HINT_SCORE if seeks_balls else threshold
        for _ in range(_PER_LOOK if risen.highest >= least else 0):
            counts = self._free_counts(risen)
            scores = surge_score(counts, risen.expected, risen.history)
            if scores.max() < least:
                break
            surge = self._of_term(risen, counts, threshold) or (self._near_term(risen, scores) if seeks_balls else None)
            if surge is None:
                break
            yield surge
        if self._stream.recent.end % LOOK_ROWS == 0:
            self._strange.pick()
            yield from filter(None, map(self.near, self._strange.hints(STRANGE_HINT_SCORE) if seeks_balls else ()))
        if self._stream.segments and self._stream.recent.end % SEGMENT_ROWS == 0:
            yield from self._in_segments()

    def _risen(self) -> _Risen:
        """The terms of the latest look that stand above their means. All of these are noted as bursts."""
        stream = self._stream
        terms = stream.risen(stream.recent.newest, _FEWEST_TEXTS, _BURST_SCORE)
        counts, usual = stream.recent.counts.take(terms, axis=0), stream.usual(terms)
        scores = surge_score(counts, usual.mean, usual.history)
        at, windows = ((scores >= _BURST_SCORE) & (counts >= _FEWEST_TEXTS)).nonzero()
        stream.past.note_bursts(terms[at], windows, counts[at, windows])
        highest = float(scores[at, windows].max(initial=0))
        return _Risen(terms[at], windows, usual.busy[at, windows], usual.history[windows], highest)

    def _free_counts(self, risen: _Risen) -> NDArray[np.int16]:
        recent = self._stream.recent
        return recent.counts[risen.terms, risen.windows] - recent.claimed[risen.terms, risen.windows]

    def _of_term(self, risen: _Risen, counts: NDArray[np.int16], threshold: float) -> Surge | None:
        clock = self._stream.clock
        rise = _LEAST_RISE_AT_FIRST if clock.running and clock.now.elapsed < 7 * DAY else _LEAST_RISE
        eligible = (at_least(counts) >= rise * risen.expected) & ~self._names_nothing[risen.terms]
        eligible &= risen.history * WINDOWS[risen.windows] >= FEWEST_HISTORY_ROWS
        scores = surge_score(counts, risen.expected + clump(WINDOWS[risen.windows]), risen.history) * eligible
        if scores[best := scores.argmax()] < threshold:
            return None
        term, texts = int(risen.terms[best]), min(int(WINDOWS[risen.windows[best]]), len(self._stream.recent))
        usual_share, history_rows = float(risen.expected[best]) / texts, float(risen.history[best]) * texts
        return Surge(float(scores[best]), term, self._free_holders(term, texts), usual_share, history_rows)

    def _near_term(self, risen: _Risen, scores: Doubles) -> Surge | None:
        """Test the ball around the word that has risen most since it was last tested."""
        hints = np.flatnonzero((scores >= HINT_SCORE) & (risen.terms < WORD_TERMS))
        for hint in hints[np.argsort(-scores[hints], kind="stable")].tolist():
            term, score = int(risen.terms[hint]), float(scores[hint])
            if score >= self._tried.get(term, 0.0) + RETRY_SCORE:
                self._tried[term] = score
                return self.near(self._free_holders(term, int(WINDOWS[risen.windows[hint]])))
        return None

    def _free_holders(self, term: int, texts: int) -> Rows:
        """The rows among the latest `texts` that hold a term and that no incident has claimed."""
        recent = self._stream.recent
        rows = recent.holders(term, max(len(recent) - texts, 0))
        return rows[recent.owner[rows] <= 0]

    def near(self, seeds: Rows) -> Surge | None:
        """Search around some rows, and test the plain ball around what is found, and perhaps the sharpened one."""
        stream = self._stream
        seeds = seeds[stream.recent.owner[seeds] <= 0]
        lead = search(stream, seeds)
        if lead is None or lead.score < FOLLOW_SCORE:
            return None
        ball = best_ball(stream, axis_of(stream.recent, lead.rows), FOLLOW_SCORE)
        if ball.score < min(_SHARP_ENOUGH, lead.score - sharpening_cost(stream.recent.direction[lead.rows])):
            ball = max(ball, best_ball(stream, lead.axis, FOLLOW_SCORE), key=attrgetter("score"))
        return Surge.of_meaning(ball)

    def _in_segments(self) -> Iterator[Surge]:
        """Test a ball in each of the segments that have moved most since they were last tested."""
        untried = (
            one for one in moved_segments(self._stream) if one.shift >= _RETRY_SHIFT * self._tried.get(one.segment, 0)
        )
        for moved in islice(untried, _SEGMENTS_PER_LOOK):
            self._tried[moved.segment] = moved.shift
            if (axis := moved_axis(self._stream, moved)) is None:
                continue
            if surge := Surge.of_meaning(best_ball(self._stream, axis, FOLLOW_SCORE, moved.segment), moved.segment):
                yield surge
