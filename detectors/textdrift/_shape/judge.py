"""Keep what is usual up to date, and pick the signals that may have left it."""

from functools import reduce
from operator import or_

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from .._incidents.statistics import FEWEST_HISTORY_ROWS, Doubles
from .._storage.shape import Scope, ShapeIncident, ShapeState, Suspect, Usual
from . import cuts, segments, usual
from .diagnosis import EVERYWHERE, Evidence, Scene
from .limits import on_grid, pooled_limits, signal_counts
from .recent import Recent
from .signals import BITS, BY_NAME, CUT, SIGNALS, STEP, Flags, Signal, count_flags, flags_of, is_measured
from .traits import Shapes
from .usual import PERIOD

SUSPECT_SCORE = 4.0
"""From here on a signal gets a closer look, and holds back the surges that it would explain."""
EVIDENCE_ROWS = 5 * PERIOD  # 50 texts, at the 2% that pages
SEGMENT_EVIDENCE_ROWS = 4 * EVIDENCE_ROWS  # 20 texts, of a fifth of a segment that has 1% of the traffic
_MANY_SEGMENTS = 200  # a scan then costs as much as scoring 30 texts
_SEGMENT_SUSPECT_SCORE = 6.0  # small segments are many, and a closer look at one reads more rows
_MOST_SUSPECTS = 8
_LINGERING_ROWS, _LINGERING_GROWTH = 2 * PERIOD, 1.25
"""One more step seldom changes what so many rows have shown, unless it adds a quarter to the evidence."""
_MOST_SHARE = 0.9  # a segment that is nearly all of the traffic is judged with it


def first_usual(state: ShapeState, recent: Recent) -> Usual | None:
    """For a stream whose baseline has none, once it has had enough texts."""
    rows = recent.latest(EVIDENCE_ROWS)
    if state.rows < FEWEST_HISTORY_ROWS or np.count_nonzero(is_measured(rows.shape)) <= PERIOD:
        return None
    return usual.learn(rows.shape, True, rows.ids)


def _side_effects(faults: list[Signal], flags: Flags, measured: NDArray[np.bool_]) -> NDArray[np.intp]:
    """For each step and each other signal, its texts that have one of these faults. A closer look would drop them."""
    is_faulty = reduce(or_, (fault.holds(flags, measured, with_kin=True) for fault in faults))
    counts, _ = signal_counts(*count_flags(flags * is_faulty, measured & is_faulty))
    families = {fault.family for fault in faults}
    counts[:, [signal.family in families for signal in SIGNALS]] = 0
    return counts


class Judge:
    """Works on the state of a tracker that knows what is usual."""

    def __init__(self, state: ShapeState, recent: Recent, learnt: Usual) -> None:
        self._state, self._recent = state, recent
        self._pile_row = -1
        self._known_unfollowed: tuple[list[tuple[str, Scope]], NDArray[np.bool_]] = [], np.ones(len(SIGNALS), bool)
        self._set_usual(learnt)

    def _set_usual(self, learnt: Usual) -> None:
        self.usual = self._state.usual = learnt
        self._limits = pooled_limits(learnt)
        self._segments = segments.Segments(learnt, learnt.segments, self._limits) if learnt.segments else None

    def _set_segment_sums(self, sums: NDArray[np.float32]) -> None:
        assert self._segments is not None
        self._segments.table = replace(self._segments.table, sums=sums)
        self.usual = self._state.usual = replace(self.usual, segments=self._segments.table)

    def start_afresh(self, learnt: Usual) -> None:
        """The recent rows are all in `learnt`, and are evidence of nothing."""
        state = self._state
        self._set_usual(learnt)
        state.learnt_until = state.evidence_from = state.rows
        state.sums, state.suspects, state.lingering = np.zeros(len(SIGNALS)), [], {}

    def _open_signals(self) -> list[Signal]:
        return [BY_NAME[one.signal] for one in self._state.incidents if not one.scope.segments]

    def skip_calm_steps(self, shapes: Shapes) -> int:
        """Add steps to the CUSUMs, up to the first that needs a closer look. Return how many rows that is.

        A CUSUM is the sum of its gains, less the lowest that this sum has been (Page 1954).
        """
        state, shapes = self._state, self._until_pile(shapes)
        flags, measured = flags_of(shapes, self.usual.norms), is_measured(shapes)
        counts, totals = signal_counts(*count_flags(flags, measured))
        if faults := [signal for signal in self._open_signals() if not signal.is_slight]:
            counts -= _side_effects(faults, flags, measured)
        sums = state.sums + np.cumsum(counts * self._limits.gain - totals * self._limits.cost, axis=0)
        sums -= np.minimum.accumulate(np.minimum(sums, 0), axis=0)
        if state.incidents:
            sums *= self._unfollowed()
        high = np.flatnonzero(sums >= self._alarming())
        steps = int(high[0]) // len(SIGNALS) + 1 if len(high) else len(sums)
        state.sums = sums[steps - 1].copy()
        return steps * STEP

    def _alarming(self) -> Doubles | float:
        """The CUSUM at which each signal needs a closer look."""
        lingering = self._state.lingering
        return np.array([lingering.get(name, SUSPECT_SCORE) for name in BY_NAME]) if lingering else SUSPECT_SCORE

    def is_alarmed(self) -> bool:
        return bool((self._state.sums >= self._alarming()).any())

    def _unfollowed(self) -> NDArray[np.bool_]:
        """Which signals no open incident covers in all traffic."""
        followed = [(one.signal, one.scope) for one in self._state.incidents]
        if followed != self._known_unfollowed[0]:
            is_followed = [self._is_followed(place, EVERYWHERE) for place in range(len(SIGNALS))]
            self._known_unfollowed = followed, ~np.array(is_followed)
        return self._known_unfollowed[1]

    def _until_pile(self, shapes: Shapes) -> Shapes:
        """The rows up to the first look at which the length of a cut may change."""
        waiting = self._state.rows % cuts.LOOK_ROWS
        looks = (waiting + len(shapes)) // cuts.LOOK_ROWS
        if not looks or self.usual.norms.cut:
            return shapes[: cuts.LOOK_ROWS - waiting]
        known = np.append(self._recent.latest(PERIOD).shape, shapes[: looks * cuts.LOOK_ROWS - waiting])
        if not len(piled := cuts.looks_with_piles(known, looks)):
            return shapes
        rows = (int(piled[0]) + 1) * cuts.LOOK_ROWS - waiting
        self._pile_row = self._state.rows + rows
        return shapes[:rows]

    def look_for_cut(self, is_asked: bool = False) -> bool:
        """Return whether texts have begun to pile up at a length, which the flag `CUT` then marks."""
        state, norms = self._state, self.usual.norms
        is_due = state.rows == self._pile_row or (norms.cut and state.rows % cuts.LOOK_ROWS == 0)
        if not (is_due or is_asked) or any(BY_NAME[one.signal].flag == CUT for one in state.incidents):
            return False
        length, share = cuts.find_cut(self._recent.latest(PERIOD), self.usual) or (0, 0.0)
        if is_changed := length != norms.cut:
            learnt = usual.with_share(self.usual, BY_NAME["cut"].bit, share)
            self._set_usual(replace(learnt, norms=replace(norms, cut=length)))
            state.sums = np.where(BY_NAME["cut"].bit == BITS, SUSPECT_SCORE + 1 if length else 0.0, state.sums)
        return is_changed and length > 0

    @property
    def interval(self) -> int:
        """The limits change, and segments are scanned, only at multiples of so many rows, or in a review."""
        if self._segments is None:
            return EVIDENCE_ROWS
        return PERIOD if len(self._segments.table.ids) < _MANY_SEGMENTS else EVIDENCE_ROWS // 2

    def scan_segments(self) -> None:
        """Add the latest rows to each segment's CUSUMs, and suspect the highest, and new segments that differ."""
        if self._segments is None:
            return
        rows = self._recent.latest(self.interval)
        sums = self._segments.scan(rows.ids, flags_of(rows.shape, self.usual.norms), is_measured(rows.shape))
        self._set_segment_sums(sums)
        high = np.flatnonzero(sums >= _SEGMENT_SUSPECT_SCORE)
        for cell in high[np.argsort(-sums.reshape(-1)[high], kind="stable")].tolist():
            row, place = divmod(cell, len(SIGNALS))
            self._suspect(place, Scope((int(self._segments.table.ids[row]),)))
        if self._segments.newcomers(rows.ids):
            scene = self._evidence_scene(SEGMENT_EVIDENCE_ROWS)
            for scope in (Scope((segment,), is_new=True) for segment in scene.newcomers):
                for place in scene.unlike(scope, SUSPECT_SCORE):
                    self._suspect(place, scope)

    def _suspect(self, place: int, scope: Scope) -> None:
        suspects, suspect = self._state.suspects, Suspect(SIGNALS[place].name, scope)
        if len(suspects) < _MOST_SUSPECTS and suspect not in suspects and not self._is_followed(place, scope):
            self._state.suspects = [*suspects, suspect]

    def _is_followed(self, place: int, scope: Scope) -> bool:
        """Whether an open incident covers a signal, and describes it no worse. A new segment is told to differ once."""
        if scope.is_new and SIGNALS[place].marks_tenants and any(one.scope == scope for one in self._state.incidents):
            return True
        return any(
            BY_NAME[one.signal].family == SIGNALS[place].family
            and (SIGNALS.index(BY_NAME[one.signal]) <= place or one.scope != scope)
            and (not one.scope.segments or (scope.segments and set(scope.segments) <= set(one.scope.segments)))
            for one in self._state.incidents
        )

    def learn(self) -> None:
        """Learn from rows that are no evidence any more, so that a slow rise is found before it counts as usual."""
        state = self._state
        # While something pages, its side effects on the other flags are not usual either.
        if state.rows - 2 * EVIDENCE_ROWS < state.learnt_until or any(
            one.severity == "page" for one in state.incidents
        ):
            return
        rows = self._recent.latest(2 * EVIDENCE_ROWS)
        signals = [BY_NAME[one.signal] for one in state.incidents if not one.scope.is_new]
        frozen = reduce(or_, (signal.family[0] for signal in signals), CUT)
        ids, first = rows.ids[:EVIDENCE_ROWS].copy(), state.rows - 2 * EVIDENCE_ROWS
        state.accepted = {segment: row for segment, row in state.accepted.items() if row > first}
        for segment, row in state.accepted.items():
            earlier = ids[: row - first]
            earlier[earlier == segment] = 0
        self._set_usual(usual.updated(self.usual, rows.shape[:EVIDENCE_ROWS], ids, frozen))

    def scene(self, rows: int) -> Scene:
        return Scene(self._recent.latest(rows), self.usual.norms, self._limits, self._segments, self._state.incidents)

    def _evidence_scene(self, rows: int) -> Scene:
        return self.scene(min(max(self._state.rows - self._state.evidence_from, STEP), rows))

    def weigh_suspects(self) -> list[tuple[Evidence, Scene]]:
        """Weigh each signal whose CUSUM is high, and lower that to what the closer look leaves of it."""
        weighed = self._weigh_in_traffic()
        if self._state.suspects:
            weighed += self._weigh_in_segments()
        return [(one, scene) for one, scene in weighed if one.score >= SUSPECT_SCORE]

    def _weigh_in_traffic(self) -> list[tuple[Evidence, Scene]]:
        state = self._state
        state.sums, state.lingering = state.sums * self._unfollowed(), {}
        if not (places := np.flatnonzero(state.sums >= SUSPECT_SCORE).tolist()):
            return []
        scene = self._evidence_scene(EVIDENCE_ROWS)
        weighed = list(map(scene.weigh, places))
        state.sums[places] = on_grid(np.array([one.score for one in weighed]))
        for place, one in zip(places, weighed, strict=True):
            if one.score >= SUSPECT_SCORE and one.age >= _LINGERING_ROWS:
                state.lingering[one.signal.name] = _LINGERING_GROWTH * one.score
            for segment in scene.newcomers:
                self._suspect(place, Scope((segment,), is_new=True))
            for segment in scene.main_segments(one) if one.score >= SUSPECT_SCORE else ():
                self._suspect(place, Scope((segment,)))
        return [(one, scene) for one in weighed]

    def _weigh_in_segments(self) -> list[tuple[Evidence, Scene]]:
        assert self._segments is not None
        state, scene = self._state, self._evidence_scene(SEGMENT_EVIDENCE_ROWS)
        weighed, sums = [], self._segments.table.sums.copy()
        for suspect in state.suspects:
            place, scope, score = SIGNALS.index(BY_NAME[suspect.signal]), suspect.scope, 0.0
            if not self._is_followed(place, scope) and (not scope.is_new or scope.segments[0] in scene.newcomers):
                one = scene.weigh(place, scope)
                if scope.is_new or one.eligible.mean() <= _MOST_SHARE:
                    score = one.score
                    weighed.append(one)
            if not scope.is_new:
                sums[self._segments.place_of(scope.segments[0]), place] = score
        self._set_segment_sums(sums)
        state.suspects = [Suspect(one.signal.name, one.scope) for one in weighed if one.score >= SUSPECT_SCORE]
        return [(one, scene) for one in weighed]

    def accept_in_segments(self, signal: Signal, scope: Scope, share: float, texts: int) -> None:
        """From now on, a signal usually has this share in some segments."""
        assert self._segments is not None
        places = [self._segments.place_of(segment) for segment in scope.segments]
        table = segments.with_share(
            self._segments.table, places, signal.bit, 1 - share if signal.falls else share, texts
        )
        self._set_usual(replace(self.usual, segments=table))
        self._state.accepted = self._state.accepted | dict.fromkeys(scope.segments, self._state.rows)

    def accept(self, incident: ShapeIncident) -> None:
        """Take an incident that has ended as usual."""
        if not incident.scope.segments:
            self.start_afresh(usual.relearnt(self.usual, self._recent.latest(EVIDENCE_ROWS), self._open_signals()))
        elif not incident.scope.is_new and self._segments:
            own, texts = np.sum(incident.counts, axis=0).tolist()
            self.accept_in_segments(BY_NAME[incident.signal], incident.scope, own / max(texts, 1), texts)
