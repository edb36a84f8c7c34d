"""Weigh the evidence for a change of shape, and tell a cause from its effects."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._incidents.statistics import Doubles
from .._storage.shape import Norms, Scope, ShapeIncident
from .limits import MOST_SHARE, Limits, signal_counts
from .recent import Rows
from .segments import Segments
from .signals import BY_NAME, SIGNALS, SLIGHT, Signal, count_flags, flags_of, is_measured
from .subjects import have_surged

Mask = NDArray[np.bool_]

EVERYWHERE = Scope()
TEXTS_A_VOICE = 3
"""One conversation, or one message, is evidence of no more texts than this."""
_DEFAULT_KEY_SHARE = 0.16
"""A key on more of the recent texts than this, and on 400, names a tenant or a default, and not a conversation."""
_DEFAULT_KEY_TEXTS = 400
_LARGER = 1.5
_FEW_TEXTS = 30  # the usual share weighs as much as so many texts beside a new segment
_MAIN_SEGMENT = 1 / 3


class Evidence(NamedTuple):
    signal: Signal
    scope: Scope
    score: float
    voices: int
    """Its texts, without the further ones of a conversation or a message."""
    age: int
    """The rows since its onset."""
    held: Mask
    """Which of the recent rows are its texts."""
    eligible: Mask
    """Which could be."""
    usual_share: float
    limit: float

    def excess(self, rows: int) -> float:
        return float(self.held[-rows:].sum() - self.usual_share * self.eligible[-rows:].sum())


class Scene:
    """Some recent rows. Those that an open incident accounts for are evidence of nothing else."""

    def __init__(
        self, rows: Rows, norms: Norms, limits: Limits, segments: Segments | None, incidents: Sequence[ShapeIncident]
    ) -> None:
        self.rows, self._limits, self._segments, self._incidents = rows, limits, segments, incidents
        self._flags, self._measured = flags_of(rows.shape, norms), is_measured(rows.shape)

    @cached_property
    def _places(self) -> list[NDArray[np.intp]]:
        return self._segments.places(self.rows.ids) if self._segments else []

    @cached_property
    def newcomers(self) -> list[int]:
        return self._segments.newcomers(self.rows.ids) if self._segments else []

    def within(self, scope: Scope) -> Mask:
        """A new segment's texts are in no scope but its own: that it differs is no change."""
        if scope.is_new:
            return self._of(scope.segments)
        inside: Mask = ~self._of(self.newcomers) if self.newcomers else np.ones(len(self._flags), bool)
        if not (scope.segments and self._segments):
            return inside
        wanted = np.zeros(len(self._segments.table.ids) + 1, bool)
        wanted[[self._segments.place_of(segment) for segment in scope.segments]] = True
        wanted[-1] = False
        inside &= np.logical_or.reduce([wanted[field] for field in self._places])
        return inside

    def counted(self, incident: ShapeIncident) -> Mask:
        """The rows of its scope. A page goes on when its texts come from a new segment, as after a release."""
        if incident.severity == "page" and not incident.scope.segments:
            return np.ones(len(self._flags), bool)
        return self.within(incident.scope)

    def _of(self, segments: Sequence[int]) -> Mask:
        inside: Mask = np.logical_or.reduce([self.rows.ids == segment for segment in segments]).any(axis=1)
        return inside

    def texts(self, signal: Signal, inside: Mask) -> tuple[Mask, Mask]:
        """Which of these rows are a signal's texts, and which could be."""
        held = signal.holds(self._flags, self._measured) & inside
        return held, self._measured & inside | held

    def _free_texts(self, signal: Signal, scope: Scope) -> tuple[Mask, Mask]:
        held, eligible = self.texts(signal, self.within(scope))
        for incident in self._incidents:
            other = BY_NAME[incident.signal]
            if other.is_slight:
                continue
            if other.family != signal.family:
                held &= ~(other.holds(self._flags, self._measured, with_kin=True) & self._covered_by(incident))
            elif incident.scope.segments and incident.scope != scope:
                eligible &= ~self.within(incident.scope)
        return held & eligible, eligible

    def _covered_by(self, incident: ShapeIncident) -> Mask | bool:
        return self.within(incident.scope) if incident.scope.segments else True

    def _usual(self, place: int, scope: Scope, eligible: Mask, ages: NDArray[np.intp]) -> tuple[Doubles, Doubles]:
        """The usual share of a signal, and its limit, in each of the stretches that end now and are so long.

        Both rise when the segments that have more of it grow. A new segment is held to those of all traffic, which
        rise if the texts beside it have changed too.
        """
        segments, limits = self._segments, self._limits
        share, limit = np.full(len(ages), limits.shares[place]), np.full(len(ages), limits.highest[place])
        if segments is None:
            return share, limit
        if scope.is_new:
            held, others = self.texts(SIGNALS[place], self.within(EVERYWHERE))
            beside = (np.cumsum(held[::-1])[ages - 1] + share * _FEW_TEXTS) / (
                np.cumsum(others[::-1])[ages - 1] + _FEW_TEXTS
            )
            growth = np.maximum(beside - share, 0)
            return share + growth, np.minimum(limit + growth, MOST_SHARE)
        if scope.segments:
            own = [segments.place_of(segment) for segment in scope.segments]
            share[:], limit[:] = segments.limits.shares[own, place].max(), segments.limits.highest[own, place].max()
            return share, limit
        growth = np.maximum(segments.mixed(self._places, place, eligible)[ages - 1] - share, 0)
        return share + growth, np.minimum(limit + growth, MOST_SHARE)

    def _added_error(self, place: int, scope: Scope, eligible: Mask, age: int) -> float:
        if self._segments is None or scope.segments:
            return 0.0
        return self._segments.added_error([field[-age:][eligible[-age:]] for field in self._places], place)

    def usual_of_late(self, place: int, eligible: Mask, age: int) -> tuple[float, float]:
        """The usual share of a signal in all traffic, and its limit, for the mix of segments in the latest rows."""
        age = min(age, len(eligible))
        (share,), (limit,) = self._usual(place, EVERYWHERE, eligible, np.array([age]))
        return float(share), min(float(limit) + self._added_error(place, EVERYWHERE, eligible, age), MOST_SHARE)

    def weigh(self, place: int, scope: Scope = EVERYWHERE) -> Evidence:
        """Score the signal at this place in `SIGNALS`, from the onset that gives the highest score.

        For a share q of n texts and the highest usual share p, the score is the binomial log-likelihood ratio

            n (q ln(q / p) + (1 - q) ln((1 - q) / (1 - p))).
        """
        signal = SIGNALS[place]
        held, eligible = self._free_texts(signal, scope)
        ages = np.flatnonzero(held[::-1]) + 1
        if not len(ages):
            return Evidence(signal, scope, 0.0, 0, 1, held, eligible, 0.0, MOST_SHARE)
        totals = np.cumsum(eligible[::-1])[ages - 1]
        shares, limits = self._usual(place, scope, eligible, ages)
        best = int(_score(np.arange(1, len(ages) + 1), totals, limits).argmax())
        rows, age = len(held) - ages[best::-1], int(ages[best])
        limit = min(float(limits[best]) + self._added_error(place, scope, eligible, age), MOST_SHARE)
        voices = self._count_voices(rows, signal)
        score = float(_score(voices, totals[best] - (len(rows) - voices), limit)) if limit < MOST_SHARE else 0.0
        return Evidence(signal, scope, score, voices, age, held, eligible, float(shares[best]), limit)

    def _count_voices(self, rows: NDArray[np.intp], signal: Signal) -> int:
        conversations = self.rows.conversation
        if not signal.counts_copies:
            rows = rows[_among_first(self.rows.message[rows])]
        if not conversations[rows].any():
            return len(rows)
        keys, texts = np.unique(conversations, return_counts=True)
        defaults = keys[texts > max(_DEFAULT_KEY_TEXTS, _DEFAULT_KEY_SHARE * len(conversations))]
        is_no_conversation = (conversations[rows] == 0) | np.isin(conversations[rows], defaults)
        return int(np.count_nonzero(is_no_conversation | _among_first(conversations[rows])))

    def unlike(self, scope: Scope, least_score: float) -> list[int]:
        """The places of the signals in which all of a scope's texts together exceed the limit of all traffic."""
        inside = self.within(scope)
        counts, totals = (one.sum(axis=0)[None] for one in count_flags(self._flags[inside], self._measured[inside]))
        (counts,), (totals,) = signal_counts(counts, totals)
        scores = _score(counts, np.maximum(totals, 1), self._limits.highest) * ((self._limits.gain > 0) | SLIGHT)
        places: list[int] = np.flatnonzero(scores >= least_score).tolist()
        return places

    def main_segments(self, evidence: Evidence) -> list[int]:
        """The known segments that have a third of its texts since its onset."""
        if self._segments is None:
            return []
        rows = len(evidence.held) - evidence.age + np.flatnonzero(evidence.held[-evidence.age :])
        counts = np.zeros(len(self._segments.table.ids) + 1)
        for field in self._places:
            counts += np.bincount(field[rows] + 1, minlength=len(counts))
        found: list[int] = self._segments.table.ids[counts[1:] >= max(_MAIN_SEGMENT * len(rows), 2)].tolist()
        return found

    def is_a_subject(self, evidence: Evidence) -> bool:
        """Whether its texts are on something that has surged. A new segment's are compared with all others."""
        since = np.arange(len(evidence.held)) >= len(evidence.held) - evidence.age
        earlier = self._measured & ~evidence.eligible if evidence.scope.is_new else evidence.eligible & ~since
        texts, sketch = int(np.count_nonzero(evidence.eligible & since)), self.rows.sketch
        return have_surged(sketch[evidence.held & since], texts, evidence.usual_share, sketch[earlier])


def _score(texts: ArrayLike, totals: ArrayLike, limit: Doubles | float) -> Doubles:
    share = np.maximum(np.divide(texts, totals), limit)
    rest = np.maximum(1 - share, np.finfo(float).tiny)  # so that 0 ln 0 is 0
    score: Doubles = np.multiply(totals, share * np.log(share / limit) + rest * np.log(rest / (1 - limit)))
    return score


def _among_first(keys: NDArray[np.uint32]) -> Mask:
    """Which items are among the first `TEXTS_A_VOICE` with their key."""
    order = np.argsort(keys, kind="stable")
    first = np.ones(len(keys), bool)
    first[order[TEXTS_A_VOICE:]] = keys[order[TEXTS_A_VOICE:]] != keys[order[:-TEXTS_A_VOICE]]
    return first


def is_effect(one: Evidence, other: Evidence) -> bool:
    """Whether the other fault has most of this one's texts, and is either much the larger or the likelier cause."""
    if one.signal.family == other.signal.family or other.signal.is_slight:
        return False
    known = min(len(one.held), len(other.held))
    age, rows = min(one.age, known), min(max(one.age, other.age), known)
    if np.count_nonzero(one.held[-age:] & other.held[-age:]) < (1 + other.usual_share) / 2 * one.excess(age):
        return False
    comes_first = SIGNALS.index(other.signal) < SIGNALS.index(one.signal)
    return other.excess(rows) > one.excess(rows) * (1 / _LARGER if comes_first else _LARGER)
