"""The two detectors that are compared, behind one interface."""

from collections.abc import Iterable
from copy import deepcopy
from typing import NamedTuple, Protocol, Self

import numpy as np

from textdrift import Baseline, MonitorSettings, Observations
from textdrift._describe.words import ENGLISH_FUNCTION_WORDS, split_words
from textdrift._incidents.history import seed
from textdrift._incidents.terms import TERMS, WORD_TERMS, term_of, unpack_terms
from textdrift._incidents.tracker import Tracker

from .streams import INJECTED

_BATCH = 16_000  # as a monitor's


class Alarm(NamedTuple):
    """One report about an incident. `seen` counts from the first row that the watcher learnt."""

    incident: str
    seen: int
    words: tuple[str, ...]
    pages: bool
    is_injected: bool
    """Whether most of its examples were put into the stream."""
    summary: str = ""
    examples: tuple[str, ...] = ()
    segments: tuple[str, ...] = ()


class Watcher(Protocol):
    def __init__(self, baseline: Baseline) -> None: ...

    def learn(self, batches: Iterable[Observations]) -> None: ...

    def watch(self, rows: Observations) -> list[Alarm]: ...

    def copy(self) -> Self: ...


class Textdrift:
    """The monitor's incident tracker, with default settings. It shares no state with the drift tests."""

    def __init__(self, baseline: Baseline, tracker: Tracker | None = None) -> None:
        self._baseline = baseline
        self._arguments = MonitorSettings(), baseline.id, baseline.models[""].describer.vocabulary
        self._tracker = tracker or Tracker(Tracker.start(), *self._arguments)

    def learn(self, batches: Iterable[Observations]) -> None:
        """As `fit` does. The reference's rows are counted in `seen`, so that it is a row of the stream."""
        sizes: list[int] = []

        def counted(rows: Observations) -> Observations:
            sizes.append(len(rows))
            return rows

        state = Tracker.start(seed(map(counted, batches), self._arguments[-1]))
        state.first_row -= sum(sizes)
        self._tracker = Tracker(state, *self._arguments)

    def watch(self, rows: Observations) -> list[Alarm]:
        events = []
        for start in range(0, len(rows), _BATCH):
            self._tracker.add(rows[start : start + _BATCH])
            events += self._tracker.finish()
        return [
            Alarm(
                event.incident,
                event.seen,
                event.words,
                event.severity == "page",
                2 * sum(example.source == INJECTED for example in event.examples) > len(event.examples),
                event.summary,
                tuple(example.text for example in event.examples),
                tuple(segment.value for segment in event.segments),
            )
            for event in events
            if event.reason is None
        ]

    def copy(self) -> "Textdrift":
        return Textdrift(self._baseline, Tracker(self._tracker.state(), *self._arguments))


class SigniTrend:
    """Moving means and variances of hashed word frequencies (Schubert, Weiler and Kriegel 2014), without word pairs.

    A word with the share x in an epoch trends if (x - max(mean, bias)) / (sqrt(variance) + bias) > 3. Words that trend
    in mostly the same texts, or did so lately, are one incident. The method has no severities, so a page is an
    incident with 40 texts. The epoch, half-life and bias are our choices; the bias gives about as many incidents on
    headlines as textdrift does.
    """

    EPOCH, HALF_LIFE, BIAS, THRESHOLD, LATELY = 250, 24, 0.008, 3, 2_000

    def __init__(self, _baseline: Baseline) -> None:
        self._mean, self._variance = np.zeros(TERMS, np.float32), np.zeros(TERMS, np.float32)
        self._seen = 0
        self._pending: Observations | None = None
        self._trending: dict[int, tuple[str, int]] = {}
        self._texts: dict[str, int] = {}

    def learn(self, batches: Iterable[Observations]) -> None:
        for rows in batches:
            self.watch(rows)

    def watch(self, rows: Observations) -> list[Alarm]:
        rows = rows if self._pending is None else Observations.concatenate([self._pending, rows])
        whole = len(rows) // self.EPOCH * self.EPOCH
        self._pending = rows[whole:]
        epochs = (rows[start : start + self.EPOCH] for start in range(0, whole, self.EPOCH))
        return [alarm for epoch in epochs for alarm in self._epoch(epoch)]

    def copy(self) -> "SigniTrend":
        return deepcopy(self)

    def _epoch(self, rows: Observations) -> list[Alarm]:
        holders, terms = unpack_terms(rows.terms.tolist())
        shares = np.bincount(terms, minlength=TERMS).astype(np.float32) / len(rows)
        significance = (shares - np.maximum(self._mean, self.BIAS)) / (np.sqrt(self._variance) + self.BIAS)
        self._seen += len(rows)
        rate, change = max(1 - 0.5 ** (1 / self.HALF_LIFE), len(rows) / self._seen), shares - self._mean
        self._mean += rate * change
        self._variance = (1 - rate) * (self._variance + rate * change**2)

        alarms, claimed = [], {}
        trending = np.flatnonzero(significance[:WORD_TERMS] > self.THRESHOLD)
        for term in sorted(trending.tolist(), key=lambda term: -significance[term]):
            own = holders[terms == term].tolist()
            words = {word for row in own for word in split_words(rows.text[row]) if term_of(word) == term}
            if not words or words & ENGLISH_FUNCTION_WORDS:
                continue
            incident, last_seen = self._trending.get(term, ("", -self.LATELY))
            if self._seen - last_seen >= self.LATELY:
                taken = [claimed[row] for row in own if row in claimed]
                incident = taken[0] if 2 * len(taken) >= len(own) else f"{term} at {self._seen}"
            self._trending[term] = incident, self._seen
            self._texts[incident] = self._texts.get(incident, 0) + sum(row not in claimed for row in own)
            claimed |= dict.fromkeys(own, incident)
            is_injected = bool(np.mean(rows.source[own] == INJECTED) > 0.5)
            alarms.append(Alarm(incident, self._seen, tuple(sorted(words)), self._texts[incident] >= 40, is_injected))
        return alarms
