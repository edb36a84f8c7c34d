"""Announce the surges that are sure and strong as incidents, report how they go on, and end them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import replace
from itertools import chain
from math import log

import numpy as np
import xxhash

from .._describe.vocabulary import Vocabulary
from .._drift.rate import advance_rate
from .._observations import Observations
from .._outputs import IncidentLevel
from .._settings import DEFAULT_TEXTS, MonitorSettings
from .._storage.drift import RateState
from .._storage.incidents import History, Incident, IncidentState, LatestState
from . import life, pace, reports
from .events import IncidentEvent, Occasion, Reason, level_of
from .following import Following
from .intake import IS_COUNTED, LOOK_ROWS, Intake, Look
from .latest import TEXT_ROWS, Latest
from .newcomers import newcomers
from .precedents import Precedents
from .prominence import Prominence
from .rations import Rations
from .recent import LONGEST, STEP
from .segment_changes import explain, holds_segment
from .segment_moves import SEGMENT_ROWS
from .stream import Stream
from .surges import Surges
from .terms import term_of

Explains = Callable[[Observations], bool]

CHANCE_SCORE = 16.0
"""The threshold at the default budget. `chance` in benchmarks/tuning/incidents.py counts what it lets by."""
FOLLOWED_DISCOUNT = 1.0
"""Few surges are followed, so chance has far fewer tries to make one of those sure."""
_NOTABLE_GROWTH, _BEYOND_GROWTH = 1.25, 2.0  # growth is judged from a few hundred texts, to about a quarter
_NAMELESS_VOICES = 25  # a change within a segment is told after so many, even if only the segment can be named
_REVIEW_GROWTH = 1.25
_ABSORBED_ROWS = LONGEST + 4_000  # the longest window, and two periods of the past


class Tracker:
    """Finds the incidents of one stream. Its events depend on the rows alone, not on how they were cut into calls."""

    def __init__(self, state: IncidentState, settings: MonitorSettings, baseline: str, vocabulary: Vocabulary) -> None:
        self._settings, self._baseline, self._vocabulary = settings, baseline, vocabulary
        self._names_nothing = ~IS_COUNTED
        self._names_nothing[list(map(term_of, vocabulary.state.function_words))] = True
        history = state.history
        self._stream = Stream(history.stream)
        self._latest = Latest(state.latest)
        self._surges = Surges(history.surges, self._stream, self._names_nothing)
        incidents = self._masked(state.incidents)
        self._following = Following(incidents, history.opened, self._stream, self._latest, self._names_nothing)
        self._prominence = Prominence(history.strengths)
        self._precedents = Precedents(history.precedents, self._stream)
        self._rate = deepcopy(history.rate)
        self._rations = Rations(state, self._stream.clock, self._rate)
        self._first_row = state.first_row
        self._intake: Intake | None = None

    @staticmethod
    def start(history: History | None = None) -> IncidentState:
        """The state of a new monitor. Without a history, it learns one from the traffic."""
        history = history or History(Stream.empty(), Surges.empty(), RateState())
        return IncidentState(history, history.stream.recent.end, LatestState(history.stream.recent.end))

    def history(self) -> History:
        strengths, rate = dict(self._prominence.strengths), deepcopy(self._rate)
        opened, precedents = self._following.opened, list(self._precedents.precedents)
        return History(self._stream.state(), self._surges.state(), rate, strengths, opened, precedents)

    def state(self) -> IncidentState:
        """Its texts have passed the present masking, whatever they were scored with."""
        latest = self._latest.state(
            self._stream.recent.end - TEXT_ROWS, self._following.witnesses(), self._settings.masking
        )
        incidents = self._masked(self._following.incidents)
        notices = list(self._rations.notices), list(self._rations.faint_notices)
        return IncidentState(self.history(), self._first_row, latest, incidents, *notices)

    def _masked(self, incidents: list[Incident]) -> list[Incident]:
        masking, incidents = self._settings.masking, deepcopy(incidents)
        for incident in incidents:
            incident.report = incident.report and reports.masked(incident.report, masking)
        return incidents

    def add(self, rows: Observations) -> None:
        """Take rows for `catch_up` and `finish`. It is far cheaper to add many at once."""
        self._latest.add(rows)

    def catch_up(self, seen: int, is_explained: Explains | None = None) -> list[IncidentEvent]:
        """Return the events that the added rows raise, until so many texts have been seen.

        A surge does not start if `is_explained` says of its texts that another kind of incident covers them.
        """
        events: list[IncidentEvent] = []
        for grown, ended in self._follow(seen + self._first_row, self._look_rows):
            events += ended
            for incident in grown:
                if is_open(incident) and self._is_updated(incident):
                    events.append(self._now().event("textdrift.incident.updated", incident))
            if waiting := list(filter(_is_waiting, grown)):
                events += self._announce(waiting, is_explained)
        return events

    def finish(self, is_explained: Explains | None = None) -> list[IncidentEvent]:
        """Catch up with all the rows that were added, and keep no more of them than is needed."""
        events = self.catch_up(self._latest.end - self._first_row, is_explained)
        self._let_go()
        return events

    def _let_go(self) -> None:
        self._latest.trim(self._stream.recent.end - TEXT_ROWS, self._following.witnesses())
        self._intake = None

    def learn(self, batches: Iterable[Observations]) -> None:
        """Take rows that are only history, up to their last whole step. Their text is not needed."""
        for rows in batches:
            self.add(replace(rows, text=np.full(len(rows), None)))
            deque(self._follow(self._latest.end, self._look_rows), maxlen=0)
            self._let_go()
        deque(self._follow(self._latest.end, lambda: STEP), maxlen=0)

    def open(self) -> tuple[IncidentEvent, ...]:
        """Each open incident as an `updated` event, with its present size and the words that were last reported."""
        incidents = filter(is_open, self._following.incidents)
        return tuple(self._now().event("textdrift.incident.updated", incident) for incident in incidents)

    def levels(self) -> tuple[IncidentLevel, ...]:
        return tuple(map(level_of, filter(is_open, self._following.incidents)))

    def close(self) -> list[IncidentEvent]:
        """End every open incident."""
        events = [self._ended(incident, "closed") for incident in self._following.incidents if is_open(incident)]
        for incident in self._following.incidents:
            self._following.drop(incident)
        return events

    def _now(self) -> Occasion:
        return Occasion(self._baseline, self._first_row, self._stream.recent.end, self._stream.recent.time)

    def _ended(self, incident: Incident, reason: Reason) -> IncidentEvent:
        return self._now().event("textdrift.incident.ended", incident, reason)

    def _follow(self, until: int, look_rows: Callable[[], int]) -> Iterator[tuple[list[Incident], list[IncidentEvent]]]:
        """At each look, bring the followed surges up to date. Yield those that grew, and any last events."""
        recent, latest = self._stream.recent, self._latest
        if (end := latest.end // STEP * STEP) == recent.end:
            return
        self._intake = self._intake or Intake(latest.between(recent.end, end), recent)
        while look := self._intake.take(look_rows(), until):
            self._stream.add(look)
            threshold = self._find(look)
            incidents = self._following.incidents
            grown = [incident for incident in incidents if any(incident.counts[-look.steps :])]
            for incident in grown:
                self._weigh(incident, threshold)
            is_round = recent.end % LOOK_ROWS == 0
            yield grown, [event for event in map(self._review, incidents) if event] if is_round else []

    def _find(self, look: Look) -> float:
        """Give a look's rows to the followed surges, and follow any new ones. Return the score that is sure."""
        advance_rate(self._rate, look.rows.time)
        threshold = CHANCE_SCORE + log(self._settings.texts_per_false_notice(self._rate.texts_per_day) / DEFAULT_TEXTS)
        self._following.gather(look)
        better_guesses = filter(None, map(self._surges.near, self._following.guesses()))
        seeks_balls = pace.seeks_balls(self._stream.recent.end, self._rate)
        for surge in chain(self._surges.find(threshold, seeks_balls), better_guesses):
            is_calm = not self._prominence.bar("topic", self._stream.recent.end)
            self._following.take(surge, surge.score >= threshold - FOLLOWED_DISCOUNT, is_calm)
        if self._stream.segments and self._stream.recent.end % SEGMENT_ROWS == 0:
            for segment in newcomers(self._stream, self._following.follows_newcomer):
                self._following.follow_newcomer(segment)
        return threshold

    def _look_rows(self) -> int:
        return pace.look_rows(self._stream.recent.end, self._rate, self._following.incidents)

    def _weigh(self, incident: Incident, threshold: float) -> None:
        """Judge a surge that has grown."""
        clock, row = self._stream.clock, self._stream.recent.end
        if incident.absorbed_at is not None:
            return
        incident.peak_share = max(incident.peak_share, life.share(incident))
        if not incident.sure and life.certainty(incident, row) >= threshold - FOLLOWED_DISCOUNT:
            self._following.confirm(incident)
        if incident.sure:
            incident.strength = life.strength(incident, row)
            if not incident.is_newcomer:
                self._prominence.note(incident, row)
        life.update_hold(incident, clock, self._settings.min_share)

    def _review(self, incident: Incident) -> IncidentEvent | None:
        """Return the last event of a surge, if it has ended."""
        clock, was_open = self._stream.clock, is_open(incident)
        row = clock.now.row
        if incident.absorbed_at is not None:
            # It keeps its rows until its bursts count as usual in every window, or it would be found anew.
            if row - incident.absorbed_at > _ABSORBED_ROWS:
                self._following.drop(incident)
            return None
        life.update_hold(incident, clock, self._settings.min_share)
        if life.is_active(incident):
            incident.last_active = clock.now
        elif life.has_faded(incident, clock):
            self._following.drop(incident)
            self._precedents.note_end(incident)
            incident.absorbed_at = row
            return self._ended(incident, "faded") if was_open else None
        if life.has_become_usual(incident, clock):
            incident.absorbed_at = row
            return self._ended(incident, "usual") if was_open else None
        return None

    def _pages(self, incident: Incident) -> bool:
        clock = self._stream.clock
        if not life.may_page(incident):
            return False
        if life.holds_share(incident, clock, self._settings.min_share):
            return True
        has_lasted = clock.has_passed(incident.onset, life.PAGE_ROWS, life.PAGE_DURATION)
        if not (self._stream.segments and has_lasted):
            return False
        return holds_segment(self._stream, self._following.own_rows(incident), incident.subject.usual_share)

    def _is_only_the_mix(self, incident: Incident) -> bool:
        """Whether a surge is no more than segments that have grown or arrived. If so, that becomes its usual share."""
        subject, row = incident.subject, self._stream.recent.end
        if not self._stream.segments or subject.segment or not len(rows := self._following.own_rows(incident)):
            return False
        newcomer, growth = explain(self._stream, rows, subject.centre.astype(np.float32), subject.usual_share)
        if newcomer:
            self._following.follow_newcomer(newcomer)
            if incident.report is None:
                incident.absorbed_at = row
        elif growth < _NOTABLE_GROWTH or life.lift(incident, row) >= _BEYOND_GROWTH * growth:
            return False
        else:
            subject.usual_share *= growth
            incident.sure = incident.report is not None
        self._prominence.strike(incident)
        return True

    def _page(self, incident: Incident, marks: reports.Marks) -> None:
        incident.severity = "page"
        self._precedents.note_page(incident, marks.terms)

    def _is_updated(self, incident: Incident) -> bool:
        """Report an open incident again if it has risen to a page, has doubled, or has new leading words."""
        report = incident.report
        assert report is not None
        rose = incident.severity == "notice" and self._pages(incident) and not self._is_only_the_mix(incident)
        if not rose and incident.texts <= _REVIEW_GROWTH * incident.reviewed_texts:
            return False
        incident.reviewed_texts = incident.texts
        marks = self._marks(incident)
        if rose:
            self._page(incident, marks)
        leading = marks.striking.union(set(marks.terms).intersection(incident.subject.keys))
        has_new_words = not (incident.is_newcomer or leading.issubset(report.terms))  # a newcomer has no one subject
        if not (rose or has_new_words) and incident.texts < 2 * report.texts:
            return False
        self._report(incident, report.id, marks)
        return True

    def _marks(self, incident: Incident) -> reports.Marks:
        return reports.Marks(incident, self._latest.at(incident.witnesses), self._stream, self._names_nothing)

    def _report(self, incident: Incident, id_: str, marks: reports.Marks) -> None:
        row = self._stream.recent.end
        traffic = self._latest.between(row - TEXT_ROWS, row)
        incident.report = reports.write(incident, id_, marks, traffic, self._settings.masking, self._vocabulary)
        incident.reviewed_texts = incident.texts

    def _announce(self, waiting: list[Incident], is_explained: Explains | None) -> Iterator[IncidentEvent]:
        """Start the sure surges that page or stand out, the strongest first."""
        row = self._stream.recent.end
        for incident in sorted(waiting, key=lambda each: -each.strength):
            stands_out = incident.is_newcomer or incident.strength > self._prominence.bar(incident.kind, row)
            pages = self._pages(incident) and (stands_out or life.has_lasted(incident, row))
            if (pages or (stands_out and self._rations.allow(incident))) and self._start(incident, pages, is_explained):
                yield self._now().event("textdrift.incident.started", incident)

    def _start(self, incident: Incident, pages: bool, is_explained: Explains | None) -> bool:
        """Give a surge its id and its first report, unless it is routine, or a notice that has no name yet."""
        if (is_explained and is_explained(self._latest.at(incident.witnesses))) or self._is_only_the_mix(incident):
            return False
        marks = self._marks(incident)
        if self._precedents.is_routine(incident, marks.terms):
            incident.absorbed_at = self._stream.recent.end
            return False
        if incident.kind == "topic" and not incident.is_newcomer:
            incident.passage = marks.passage
            pages = pages and life.may_page(incident)
        if not (pages or _can_be_named(incident, marks)):
            return False
        if incident.passage:
            incident.kind = "repeated"
        if pages:
            self._page(incident, marks)
        else:
            self._rations.spend(incident)
        first = marks.witnesses[:1]
        identity = self._baseline, incident.number, first.source.item(), first.position.item(), first.fingerprint.item()
        self._report(incident, xxhash.xxh3_64_hexdigest(repr(identity).encode())[:12], marks)
        return True


def is_open(incident: Incident) -> bool:
    return incident.report is not None and incident.absorbed_at is None


def _is_waiting(incident: Incident) -> bool:
    return incident.sure and bool(incident.witnesses) and incident.report is None and incident.absorbed_at is None


def _can_be_named(incident: Incident, marks: reports.Marks) -> bool:
    if incident.kind == "repeated":
        return life.has_many_copies(incident)
    return (bool(marks.terms) and marks.is_varied) or (
        bool(incident.subject.segment) and incident.voices >= _NAMELESS_VOICES
    )
