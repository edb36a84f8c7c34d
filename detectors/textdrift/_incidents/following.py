"""Follow each surge from its onset, and give it the rows that are about its subject."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from .._storage.incidents import Incident, Instant, Subject
from . import life, subjects
from .latest import TEXT_ROWS, Latest
from .recent import LONGEST, STEP, Rows
from .stream import Look, Stream
from .surges import Surge

_MOST_FOLLOWED = 200  # each takes up to 50 kB of the state
_WITNESSES = 60  # so a word that names an incident is in a twelfth of its texts at least
_LATEST_VOICES = 100
_REFIT_GROWTH = 1.5
_FITTED_VOICES = 40  # the centre of so many texts is steady
_STRANGE = 0.1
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
            recent.claim(rows[in_core], numbers[in_core])
            texts: defaultdict[int, list[_Text]] = defaultdict(list)
            for place, text in zip(places.tolist(), self._texts(rows), strict=True):
                texts[place].append(text)
            for place in sorted(texts):
                self._add_texts(self.incidents[place], texts[place])
                self._refit(self.incidents[place])

    def take(self, surge: Surge, sure: bool) -> None:
        """Follow a surge: as more of a story that is followed already, or as a new one."""
        recent = self._stream.recent
        rows = subjects.since_onset(surge, len(recent))
        subject = subjects.subject_of(surge, rows, self._stream, self._names_nothing)
        about = np.union1d(rows, subjects.belonging(subject, self._stream, rows[0]))
        kinship = [subjects.kinship(subject, about, each, recent) for each in self.incidents]
        if max(kinship, default=0) >= 1:
            incident = self.incidents[int(np.argmax(kinship))]
            if not sure:
                return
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
        recent.claim(np.union1d(free, surge.rows), incident.number)
        self._add_rows(incident, uncounted)
        if not incident.fitted_voices:
            incident.fitted_voices = incident.voices
            incident.optimism = max(life.certainty(incident, recent.end) - surge.score, 0.0)
        self._sorter = None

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
            is_new = voice not in heard
            if is_new or incident.kind == "repeated":
                incident.voices += 1
                incident.strange_voices += p_value <= _STRANGE
            if is_new:
                heard.add(voice)
                incident.latest_voices.append(voice)
                if row >= first_held:
                    insort(incident.witnesses, row)
        del incident.latest_voices[:-_LATEST_VOICES]
        # Its first texts and its latest are kept, so that its name follows the story and does not wander off.
        del incident.witnesses[_WITNESSES // 2 : -_WITNESSES // 2]
