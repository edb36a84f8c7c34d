"""Follow each surge from its onset, and give it the rows that are about its subject."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from .._observations import CARRY_LEVEL
from .._storage.incidents import Incident, Instant, Subject
from . import life, subjects
from .intake import Look
from .latest import TEXT_ROWS, Latest
from .recent import LONGEST, STEP, Rows
from .stream import Stream
from .surges import Surge

_MOST_FOLLOWED = 200  # each takes up to 50 kB of the state, with its witnesses
_WITNESSES = 60  # so a word that names an incident is in a twelfth of its texts at least
_LATEST_VOICES = 100
_REFIT_GROWTH, SEARCH_GROWTH = 1.5, 1.25
_FITTED_VOICES = 40  # the centre of so many texts is steady
_NOBODY = 2**31 - 1

_Text = tuple[int, int, float]
"""Its number in the history, its voice and its p-value."""


class Following:
    """The surges that are followed, whether or not they have been announced."""

    def __init__(
        self, incidents: list[Incident], opened: int, stream: Stream, latest: Latest, names_nothing: NDArray[np.bool_]
    ) -> None:
        self.incidents, self.opened = incidents, opened
        self._stream, self._latest, self._names_nothing = stream, latest, names_nothing
        self._sorter: subjects.Sorter | None = None

    def gather(self, look: Look) -> None:
        """Give the new rows to the incidents that they belong to."""
        if not self.incidents:
            return
        recent = self._stream.recent
        self._sorter = self._sorter or subjects.Sorter([incident.subject for incident in self.incidents])
        rows, places, in_core = self._sorter(look, self._stream)
        no_texts = [0] * look.steps
        for incident in self.incidents:
            incident.counts += no_texts
            del incident.counts[: -LONGEST // STEP]
            if incident.is_newcomer:
                own = np.flatnonzero(self._stream.segments.holds(incident.subject.segment)[-len(look.rows) :])
                self._add_rows(incident, own + len(recent) - len(look.rows))
        if len(rows):
            numbers = np.array([incident.number for incident in self.incidents], np.int32)[places]
            recent.owner[rows] = -numbers
            in_core &= np.array([incident.sure for incident in self.incidents])[places]
            recent.claim(rows[in_core], numbers[in_core])
            texts: defaultdict[int, list[_Text]] = defaultdict(list)
            for place, text in zip(places.tolist(), self._texts(rows), strict=True):
                texts[place].append(text)
            for place in sorted(texts):
                self._add_texts(self.incidents[place], texts[place])
                self._refit(self.incidents[place])

    def take(self, surge: Surge, sure: bool, is_calm: bool) -> None:
        """Follow a surge: as more of a story that is followed already, or as a new one."""
        recent = self._stream.recent
        rows = subjects.since_onset(surge, len(recent))
        subject = subjects.subject_of(surge, rows, self._stream, self._names_nothing)
        about = np.union1d(rows, subjects.belonging(subject, self._stream, rows[0]))
        incident, guesses = self._kin(subject, about, is_calm)
        if not sure and (incident or any(self._best_score(guess) >= surge.score for guess in guesses)):
            return
        for guess in guesses:
            recent.owner[recent.owner == -guess.number] = 0
            self.drop(guess)
        if incident:
            subjects.widen(incident.subject, subject)
            incident.reviewed_texts = 0
        elif len(self.incidents) < _MOST_FOLLOWED:
            incident = self._open(subject, int(rows[0]))
        else:
            recent.claim(surge.rows, _NOBODY)
            return
        incident.sure |= sure
        free = about[recent.owner[about] <= 0]
        uncounted = free[(recent.owner[free] != -incident.number) & (free + recent.start >= incident.onset.row)]
        if sure:
            recent.claim(np.union1d(free, surge.rows), incident.number)
        else:
            recent.owner[free] = -incident.number
        self._add_rows(incident, uncounted)
        if not incident.fitted_voices:
            incident.fitted_voices, incident.first_score = incident.voices, surge.score
            incident.optimism = max(life.certainty(incident, recent.end) - surge.score, 0.0)
        self._sorter = None

    def _kin(self, subject: Subject, rows: Rows, is_calm: bool) -> tuple[Incident | None, list[Incident]]:
        """The sure surge that a subject is most akin to, if any, and the unsure ones that were guesses at it."""
        recent = self._stream.recent
        kinship = {each.number: subjects.kinship(subject, rows, each, recent, is_calm) for each in self.incidents}
        kin = [each for each in self.incidents if kinship[each.number] >= 1]
        closest = max((each for each in kin if each.sure), key=lambda each: kinship[each.number], default=None)
        return closest, [each for each in kin if not each.sure]

    def _best_score(self, incident: Incident) -> float:
        return max(incident.first_score, life.certainty(incident, self._stream.recent.end))

    def confirm(self, incident: Incident) -> None:
        """Let a surge that has become sure claim its rows. Until then they are evidence for any better guess."""
        recent = self._stream.recent
        incident.sure = True
        recent.claim(np.flatnonzero(recent.owner == -incident.number), incident.number)

    def guesses(self) -> Iterator[Rows]:
        """The rows of each surge that is not sure, and has grown since it was last searched for."""
        for incident in self.incidents:
            has_grown = incident.voices >= SEARCH_GROWTH * incident.fitted_voices
            if has_grown and not (incident.sure or incident.subject.segment):
                incident.fitted_voices = incident.voices
                yield self.own_rows(incident)

    def follow_newcomer(self, segment: int) -> None:
        """Follow all the texts of a new segment, unless that is done already."""
        if self.follows_newcomer(segment) or len(self.incidents) >= _MOST_FOLLOWED:
            return
        rows = self._stream.segments.since_arrival(segment)
        history_rows = self._stream.segments.texts_with_field(segment, int(rows[0]))
        incident = self._open(subjects.whole_segment(segment, history_rows), int(rows[0]))
        incident.is_newcomer = incident.sure = True
        self._add_rows(incident, rows)
        self._sorter = None

    def follows_newcomer(self, segment: int) -> bool:
        return any(each.is_newcomer and each.subject.segment == segment for each in self.incidents)

    def witnesses(self) -> Iterator[int]:
        return (row for incident in self.incidents for row in incident.witnesses)

    def own_rows(self, incident: Incident) -> Rows:
        """Its recent rows since its onset."""
        recent = self._stream.recent
        first = max(incident.onset.row - recent.start, 0)
        return first + np.flatnonzero(np.abs(recent.owner[first:]) == incident.number)

    def _refit(self, incident: Incident) -> None:
        """A subject was drawn from a handful of texts. Draw it again as they grow, at first."""
        recent, subject = self._stream.recent, incident.subject
        first = incident.onset.row - recent.start
        is_due = _REFIT_GROWTH * incident.fitted_voices <= incident.voices and incident.fitted_voices < _FITTED_VOICES
        is_fixed = subjects.is_message(subject) or subject.segment or (subject.axis and incident.report is None)
        if is_fixed or not (is_due and incident.sure and first >= 0):
            return
        own = self.own_rows(incident)
        if len(own) < incident.fitted_voices:
            return
        subjects.fit(subject, own, self._stream, self._names_nothing, wide=incident.report is not None)
        rows = subjects.belonging(subject, self._stream, first)
        rows = rows[recent.owner[rows] == 0]
        recent.claim(rows, incident.number)
        self._add_rows(incident, rows)
        incident.fitted_voices, self._sorter = incident.voices, None

    def drop(self, incident: Incident) -> None:
        self.incidents = [each for each in self.incidents if each is not incident]
        self._sorter = None

    def _open(self, subject: Subject, first: int) -> Incident:
        recent = self._stream.recent
        self.opened += 1
        onset = Instant(recent.start + first, int(recent.elapsed[first // STEP]))
        incident = Incident(
            number=self.opened,
            kind="repeated" if subjects.is_message(subject) else "topic",
            subject=subject,
            onset=onset,
            onset_time=int(recent.time[first]),
            held_since=onset,
            last_active=self._stream.clock.now,
            counts=[0] * (len(recent) // STEP - first // STEP),
        )
        self.incidents.append(incident)
        return incident

    def _texts(self, rows: Rows) -> Iterator[_Text]:
        recent = self._stream.recent
        numbers, p_values = (rows + recent.start).tolist(), recent.p_value[rows].tolist()
        return zip(numbers, recent.voices(rows).tolist(), p_values, strict=True)

    def _add_rows(self, incident: Incident, rows: Rows) -> None:
        self._add_texts(incident, self._texts(rows))

    def _add_texts(self, incident: Incident, texts: Iterable[_Text]) -> None:
        end, heard = self._stream.recent.end, set(incident.latest_voices)
        first_held, held_since = max(end - TEXT_ROWS, self._latest.start), incident.held_since.row
        for row, voice, p_value in texts:
            incident.counts[(row - end) // STEP] += 1
            incident.texts += 1
            incident.held_texts += row >= held_since
            incident.run_on += row == incident.last_row + 1
            incident.last_row = row
            is_new = voice not in heard
            if is_new or incident.kind == "repeated":
                incident.voices += 1
                incident.strange_voices += p_value <= CARRY_LEVEL
            if is_new:
                heard.add(voice)
                incident.latest_voices.append(voice)
                if row >= first_held:
                    insort(incident.witnesses, row)
        del incident.latest_voices[:-_LATEST_VOICES]
        # Its first texts and its latest are kept, so that its name follows the story and does not wander off.
        del incident.witnesses[_WITNESSES // 2 : -_WITNESSES // 2]
