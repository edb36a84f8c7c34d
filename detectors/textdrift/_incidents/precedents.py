"""One outage is no reason to overlook the next.

A burst counts as usual from the next day on, or a daily job would be news every day. So when a page fades, its bursts
are taken back, and it is kept as a precedent. The same subject at the same time of day is then a job, and is learnt.
At any other time it pages again.
"""

import numpy as np

from .._storage.incidents import Incident, Precedent
from .._text.times import DAY
from .clock import HOUR
from .stream import Stream

_SAME_TIME = HOUR + HOUR // 4  # a job that follows the local clock moves by an hour
_MEMORY = 35 * DAY
_MOST = 100


def _terms(incident: Incident, marks: list[int]) -> list[int]:
    return list(dict.fromkeys(incident.subject.keys + marks))


class Precedents:
    def __init__(self, precedents: list[Precedent], stream: Stream) -> None:
        self.precedents, self._stream = list(precedents), stream

    def is_routine(self, incident: Incident, marks: list[int]) -> bool:
        """Whether a surge with these marking terms has come before, on another day and at the same time of day."""
        terms = set(_terms(incident, marks))
        for earlier in self.precedents:
            gap = incident.onset_time - earlier.onset_time
            is_on_time = DAY / 2 < gap < _MEMORY and abs((gap + DAY // 2) % DAY - DAY // 2) <= _SAME_TIME
            if is_on_time and 2 * len(terms.intersection(earlier.terms)) >= min(len(terms), len(earlier.terms)) > 0:
                return True
        return False

    def note_page(self, incident: Incident, marks: list[int]) -> None:
        """Remember how busy its terms had been before it."""
        if self._stream.clock.running and incident.onset_time:
            terms = _terms(incident, marks)
            counts = self._stream.past.busiest.of(np.array(terms, np.intp)).tolist()
            incident.earlier_bursts = dict(zip(terms, counts, strict=True))

    def note_end(self, incident: Incident) -> None:
        if incident.earlier_bursts:
            self._stream.past.take_back(incident.earlier_bursts)
            precedent = Precedent(list(incident.earlier_bursts), incident.onset_time)
            self.precedents = [*self.precedents[1 - _MOST :], precedent]
