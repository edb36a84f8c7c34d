"""Follow the share of each shape in one stream, and report the changes as incidents."""

from bisect import bisect_left
from collections import deque
from collections.abc import Sequence
from copy import deepcopy
from math import log
from typing import NamedTuple

import numpy as np
import xxhash
from msgspec.structs import replace

from .._describe.vocabulary import Vocabulary
from .._incidents.clock import Clock
from .._incidents.events import IncidentEvent, IncidentEventType, Reason
from .._observations import Observations
from .._settings import DEFAULT_TEXTS, MonitorSettings
from .._storage.shape import Scope, ShapeIncident, ShapeState, Usual
from . import diagnosis, life, reports, subjects
from .diagnosis import Evidence, Scene
from .explanation import Explanation, explanation_of
from .gauges import Gauge, gauges_at
from .judge import EVIDENCE_ROWS, SEGMENT_EVIDENCE_ROWS, SUSPECT_SCORE, Judge, first_usual
from .pace import rows_until_review
from .recent import Recent, Rows, light, with_ids
from .signals import BY_NAME, LONG, SIGNALS, STEP, Signal
from .traits import EMPTY
from .usual import PERIOD

CHANCE_SCORE = 11.0
"""A score is reckoned from a share's limit, which lies well above it; see `chance` in benchmarks/shape.py."""
_WITNESSES = 20
_FEWEST_TEXTS = 4 * diagnosis.TEXTS_A_VOICE + 1  # so five conversations at least
_MOST_NEWCOMER_NOTICES = 10


class Findings(NamedTuple):
    """What some rows have shown. A number says how many of the rows had been taken."""

    events: list[tuple[int, IncidentEvent]]
    explanations: list[tuple[int, Explanation | None]]
    """The one that held before the rows, and each later one."""
    gauges: list[Gauge]


class ShapeTracker:
    """Its events depend on the rows alone, not on how they were cut into calls."""

    def __init__(self, state: ShapeState, settings: MonitorSettings, baseline: str, vocabulary: Vocabulary) -> None:
        self._settings, self._baseline, self._vocabulary = settings, baseline, vocabulary
        self._state = self._masked(state)
        self._clock = Clock(state.clock, state.clock_row)
        self._threshold = max(CHANCE_SCORE + log(settings.texts_per_false_notice() / DEFAULT_TEXTS), SUSPECT_SCORE)
        self._recent = Recent(state.recent)
        self._judge = Judge(self._state, self._recent, state.usual) if state.usual else None

    @staticmethod
    def start(no_rows: Observations, past: Usual | None, seen: int) -> ShapeState:
        """The state of a new tracker. Without a `past`, it learns one from the traffic."""
        return ShapeState(past, light(no_rows), no_rows, np.zeros(len(SIGNALS)), seen)

    def state(self) -> ShapeState:
        """Its texts have passed the present masking, whatever they were scored with."""
        state = replace(self._masked(self._state), recent=self._recent.state(), sums=self._state.sums.copy())
        return replace(state, clock=self._clock.state(), clock_row=self._clock.now.row)

    def _masked(self, state: ShapeState) -> ShapeState:
        masking, incidents = self._settings.masking, deepcopy(state.incidents)
        for incident in incidents:
            incident.examples = tuple(replace(one, text=one.text and masking(one.text)) for one in incident.examples)
        witnesses = {name: rows.masked(masking) for name, rows in state.witnesses.items()}
        return replace(state, pending=state.pending.masked(masking), witnesses=witnesses, incidents=incidents)

    def open(self) -> tuple[IncidentEvent, ...]:
        return tuple(self._event("textdrift.incident.updated", incident) for incident in self._state.incidents)

    def close(self) -> list[IncidentEvent]:
        """End every open incident."""
        return [self._end(incident, "closed") for incident in self._state.incidents]

    def advance(self, new: Observations, gauge_after: Sequence[int] = ()) -> Findings:
        """Take any number of rows. Read the gauges after so many of them, in rising order."""
        state, waiting = self._state, len(self._state.pending)
        rows = Observations.concatenate([state.pending, new]) if waiting else new
        whole = len(rows) // STEP * STEP
        state.pending = rows[np.arange(whole, len(rows))]
        found = Findings([], [(0, explanation_of(state))], [])
        gauged = deque(state.rows + (waiting + taken) // STEP * STEP for taken in gauge_after)
        columns, end = with_ids(light(rows[:whole])), 0
        while end < whole:
            end, has_waited = self._take_stretch(columns, end)
            if gauged and gauged[0] < state.rows:
                within = [gauged.popleft() for _ in range(bisect_left(gauged, state.rows))]
                found.gauges.extend(gauges_at(within, state, self._recent))
            is_due = self._is_review_due(has_waited)
            if is_due and self._judge:
                found.events.extend((end - waiting, one) for one in self._review(self._judge, rows[end - STEP : end]))
            if ends_period := self._ends_period():
                self._learn()
            if (is_due or ends_period) and (explanation := explanation_of(state)) != found.explanations[-1][1]:
                found.explanations.append((end - waiting, explanation))
        found.gauges.extend(gauges_at(list(gauged), state, self._recent))
        return found

    def _take_stretch(self, rows: Rows, start: int) -> tuple[int, bool]:
        """Count steps until one may need more. Return where they end, and whether what is known is due for review."""
        state = self._state
        wait = rows_until_review(state, self._clock, rows.time[start:])
        shapes = rows.shape[start:][: self._calm_rows()][:wait]
        count = self._judge.skip_calm_steps(shapes) if self._judge else len(shapes)
        self._recent.push(rows, start, start + count)
        self._recent.trim(self._kept_rows())
        state.rows += count
        state.seen += count - int(np.count_nonzero(shapes[:count] & EMPTY))
        return start + count, wait is not None and (count == wait or self._ends_period())

    def _is_review_due(self, has_waited: bool) -> bool:
        """Look for a cut and scan the segments, if it is their turn, since either may call for a review."""
        if (judge := self._judge) is None:
            return False
        judge.look_for_cut()
        if self._state.rows % judge.interval == 0:
            judge.scan_segments()
        return has_waited or bool(self._state.suspects) or judge.is_alarmed()

    def _ends_period(self) -> bool:
        return self._state.rows % (EVIDENCE_ROWS if self._judge else PERIOD) == 0

    def _has_segments(self) -> bool:
        return bool(self._judge and self._judge.usual.segments)

    def _calm_rows(self) -> int:
        """So many rows can be weighed together."""
        interval = self._judge.interval if self._judge else PERIOD
        return interval - self._state.rows % interval

    def _kept_rows(self) -> int:
        return SEGMENT_EVIDENCE_ROWS if self._has_segments() else 2 * EVIDENCE_ROWS

    def _read_clock(self) -> None:
        """The last step is read by itself, so that the clock does not lag after a calm stretch."""
        if not (count := self._state.rows - self._clock.now.row):
            return
        unread = self._recent.latest(count).time
        for times in unread[:-STEP], unread[-STEP:]:
            if len(times):
                self._clock.advance(np.where(times > 0, times, times.max()))

    def _learn(self) -> None:
        self._read_clock()
        state = self._state
        if self._judge:
            self._judge.learn()
        elif learnt := first_usual(state, self._recent):
            self._judge = Judge(state, self._recent, learnt)
            self._judge.start_afresh(learnt)
        wanted = {_key(one.signal, one.scope) for one in state.incidents}
        wanted.update(_key(one.signal, one.scope) for one in state.suspects)
        wanted.update(signal.name for signal, score in zip(SIGNALS, state.sums, strict=True) if score)
        state.witnesses = {key: rows for key, rows in state.witnesses.items() if key in wanted}

    def _review(self, judge: Judge, step: Observations) -> list[IncidentEvent]:
        state = self._state
        events = self._follow_incidents(judge, step)
        suspects = judge.weigh_suspects()
        if any(one.score >= self._threshold for one, _ in suspects) and judge.look_for_cut(is_asked=True):
            suspects = judge.weigh_suspects()
        for one, _ in suspects:
            self._add_witnesses(one.signal, one.scope, step[one.held[-STEP:]])
        state.suspected = 0
        started: dict[tuple[int, bool], Scope] = {}
        for one, seen_in in sorted(suspects, key=lambda each: each[0].scope.is_new):
            witnesses = state.witnesses.get(_key(one.signal.name, one.scope))
            if not witnesses or any(diagnosis.is_effect(one, other) for other, _ in suspects):
                continue
            is_sure = one.score >= self._threshold - one.signal.discount and one.voices >= _FEWEST_TEXTS
            if self._is_a_subject(one, seen_in, witnesses):
                if is_sure and one.scope.segments and not one.scope.is_new:
                    texts = int(np.count_nonzero(one.eligible[-one.age :]))
                    judge.accept_in_segments(one.signal, one.scope, float(one.held[-one.age :].sum() / texts), texts)
            elif is_sure:
                # In one step, a fault starts in one scope. The others are weighed again without its texts.
                if started.setdefault(one.signal.family, one.scope) == one.scope:
                    events += self._start(judge, one, seen_in, witnesses)
            elif one.voices > diagnosis.TEXTS_A_VOICE and _explains(one, witnesses):
                state.suspected |= one.signal.flag
        return events

    @staticmethod
    def _is_a_subject(evidence: Evidence, scene: Scene, witnesses: Observations) -> bool:
        """Whether the shape is only that of a subject, which a `topic` incident names better."""
        signal = evidence.signal
        if evidence.scope.segments:
            return signal.marks_tenants and scene.is_a_subject(evidence)
        if not signal.comes_with_subjects:
            return False
        # Long texts lie close together whatever they say, since each has a little of everything.
        return subjects.are_one_new_subject(signal, witnesses) or (signal.flag != LONG and scene.is_a_subject(evidence))

    def _add_witnesses(self, signal: Signal, scope: Scope, rows: Observations) -> None:
        """Keep the latest copy of the latest messages. Empty texts all count."""
        if not rows:
            return
        key = _key(signal.name, scope)
        if earlier := self._state.witnesses.get(key):
            rows = Observations.concatenate([earlier, rows])
        if signal.flag != EMPTY:
            rows = rows[np.sort(len(rows) - 1 - np.unique(rows.fingerprint[::-1], return_index=True)[1])]
        self._state.witnesses[key] = rows[np.arange(len(rows))[-_WITNESSES:]]

    def _start(self, judge: Judge, evidence: Evidence, scene: Scene, witnesses: Observations) -> list[IncidentEvent]:
        """Open an incident, or let an open one go on: under a signal that describes it better, or in more segments."""
        state, signal, scope = self._state, evidence.signal, evidence.scope
        family = (one for one in state.incidents if BY_NAME[one.signal].family == signal.family)
        kin = next((one for one in family if one.scope == scope or not (one.scope.is_new or scope.is_new)), None)
        if kin and kin.scope == scope and SIGNALS.index(BY_NAME[kin.signal]) <= SIGNALS.index(signal):
            return []
        told = [one.scope for one in state.incidents if one.scope.is_new]
        if scope.is_new and (len(told) >= _MOST_NEWCOMER_NOTICES or (signal.marks_tenants and scope in told)):
            return []
        if kin and kin.scope != scope:
            state.incidents = [one for one in state.incidents if one is not kin]
            wider = Scope(scope.segments and (*scope.segments, *kin.scope.segments))
            evidence = (scene := judge.scene(len(evidence.held))).weigh(SIGNALS.index(signal), wider)
        identity = self._baseline, signal.name, state.rows, witnesses.source[0].item(), witnesses.position[0].item()
        id_ = xxhash.xxh3_64_hexdigest(repr(identity).encode())[:12]
        incident = life.begun(id_, evidence, state, scene.rows, self._clock.now)
        incident.detail = reports.detail_of(signal, witnesses, judge.usual.norms)
        incident.explains = _explains(evidence, witnesses)
        if kin:
            incident = life.continued(kin, incident)
        state.incidents = [*(one for one in state.incidents if one is not kin), incident]
        if life.pages(incident, self._clock, self._settings.min_share):
            incident.severity = "page"
        return [self._report(judge, "textdrift.incident.updated" if kin else "textdrift.incident.started", incident)]

    def _follow_incidents(self, judge: Judge, step: Observations) -> list[IncidentEvent]:
        incidents, rows = self._state.incidents, self._state.rows - self._clock.now.row
        self._read_clock()
        if not incidents:
            return []
        scene = judge.scene(EVIDENCE_ROWS if self._has_segments() else rows)
        return [event for incident in incidents if (event := self._follow(judge, incident, scene, rows, step))]

    def _follow(
        self, judge: Judge, incident: ShapeIncident, scene: Scene, rows: int, step: Observations
    ) -> IncidentEvent | None:
        """Count the `rows` since the last review. Report the incident if it has ended, risen to a page, or doubled."""
        signal = BY_NAME[incident.signal]
        held, eligible = scene.texts(signal, scene.counted(incident))
        life.count(incident, held, eligible, rows)
        if self._has_segments() and not incident.scope.segments:
            incident.usual_share, incident.limit = scene.usual_of_late(SIGNALS.index(signal), eligible, PERIOD)
        if reason := life.ending(incident, self._clock):
            if reason == "usual":
                self._state.incidents = [one for one in self._state.incidents if one is not incident]
                judge.accept(incident)
            return self._end(incident, reason)
        rose = incident.severity == "notice" and life.pages(incident, self._clock, self._settings.min_share)
        if not rose and incident.texts < 2 * incident.reported_texts:
            return None
        if rose:
            incident.severity = "page"
        self._add_witnesses(signal, incident.scope, step[held[-STEP:]])
        return self._report(judge, "textdrift.incident.updated", incident)

    def _report(self, judge: Judge, type_: IncidentEventType, incident: ShapeIncident) -> IncidentEvent:
        incident.reported_texts = incident.texts
        scene = judge.scene(SEGMENT_EVIDENCE_ROWS if incident.scope.segments else EVIDENCE_ROWS)
        incident.segments = reports.segments_of(incident, scene, self._state.rows - incident.onset.row)
        if witnesses := self._state.witnesses.get(_key(incident.signal, incident.scope)):
            incident.examples = reports.examples_of(incident, witnesses, self._settings.masking, self._vocabulary)
        return self._event(type_, incident)

    def _end(self, incident: ShapeIncident, reason: Reason) -> IncidentEvent:
        state = self._state
        state.incidents = [one for one in state.incidents if one is not incident]
        state.evidence_from = max(state.rows - life.QUIET_ROWS // 2, state.evidence_from)
        state.witnesses.pop(_key(incident.signal, incident.scope), None)
        return self._event("textdrift.incident.ended", incident, reason)

    def _event(self, type_: IncidentEventType, incident: ShapeIncident, reason: Reason | None = None) -> IncidentEvent:
        recent = self._recent.latest(SEGMENT_EVIDENCE_ROWS)
        return reports.event(type_, incident, self._state, recent, self._baseline, reason)


def _key(signal: str, scope: Scope) -> str:
    """Of its witnesses."""
    return f"{signal} {scope.segments[0]}" if scope.segments else signal


def _explains(evidence: Evidence, witnesses: Observations) -> bool:
    """Within a segment, only a plain fault holds back surges: other segments may have the same shape as usual."""
    signal = evidence.signal
    return not (evidence.scope.segments and signal.marks_tenants) and subjects.explains_surges(signal, witnesses)
