"""An assistant with 40 unlike tenants of Zipf sizes, and five that may arrive."""

import random
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from math import inf

import numpy as np

from textdrift import Baseline, IncidentEvent, Monitor, Observations, Records, reject_reason
from textdrift._text.segments import segment_keys

from . import tasks

TENANTS, NEW_TENANTS = 40, 5
SHARES = np.append(1 / np.arange(1, TENANTS + 1), np.zeros(NEW_TENANTS))
ONE_PERCENT = 22
"""The tenant with 1% of the traffic."""
_TEXTS, _INTENTS = 450, 3
_REFERENCE, _BEFORE, _BATCH = 20_000, 5_000, 2_000
_KEYS = np.array(list(segment_keys({"tenant": range(TENANTS + NEW_TENANTS)})), object)


def _groups(data: str, field: str) -> list[list[str]]:
    groups: dict[str, list[str]] = {}
    for row in tasks.rows(data):
        if row[field] != "oos" and not reject_reason(row["text"]):
            groups.setdefault(row[field], []).append(row["text"])
    return [groups[name] for name in sorted(groups)]


def _by_intents(data: str, count: int, rng: random.Random) -> list[list[str]]:
    intents = rng.sample(_groups(data, "label"), count * _INTENTS)
    return [[text for texts in intents[first::count] for text in texts] for first in range(count)]


def assistants(rng: random.Random) -> list[list[str]]:
    """Each tenant asks about three of CLINC's intents, so all write alike."""
    return _by_intents("clinc150", len(SHARES), rng)


def mixed(rng: random.Random) -> list[list[str]]:
    """Tenants also differ in length, case, punctuation and language, and some have broad subjects."""
    sources = ("ag_news", "label", 4), ("airline_tweets", "segment", 3), ("slack_chat", "segment", 3)
    sources += ("nyt_headlines", "segment", 6), ("fashion_reviews", "label", 1), ("insurance_reviews_fr", "domain", 2)
    tenants = _by_intents("clinc150", 14, rng) + _by_intents("banking77", 12, rng)
    for data, field, count in sources:
        tenants += rng.sample([texts for texts in _groups(data, field) if len(texts) >= _TEXTS], count)
    return rng.sample(tenants, len(tenants))


def incidents(events: list[object]) -> list[IncidentEvent]:
    return [event for event in events if isinstance(event, IncidentEvent)]


class Product:
    """A baseline that was fitted with segments and without times, and a monitor that has seen some usual traffic."""

    def __init__(self, kind: Callable[[random.Random], list[list[str]]], seed: int) -> None:
        rng = random.Random(seed)
        self.name, self._rng = f"{kind.__name__} {seed}", np.random.default_rng(seed)
        self.texts = [text for own in kind(rng) for text in (rng.sample(own, len(own)) * 3)[:_TEXTS]]
        tenants = self.draw(SHARES, _REFERENCE)
        self.baseline = Baseline.fit([self.texts[row] for row in self.rows(tenants)], segments={"tenant": tenants})
        self.pool = self.baseline.observe(self.texts)[1]

    def draw(self, shares: np.ndarray, count: int) -> np.ndarray:
        return self._rng.choice(len(shares), count, p=shares / shares.sum())

    def rows(self, subjects: np.ndarray) -> np.ndarray:
        """A text of each of these tenants."""
        return subjects * _TEXTS + self._rng.integers(_TEXTS, size=len(subjects))

    def traffic(self, tenants: np.ndarray, rows: np.ndarray, pool: Observations | None = None) -> Observations:
        return replace((pool or self.pool)[rows], segment=_KEYS[tenants], position=np.arange(len(tenants)))

    @cached_property
    def _snapshot(self) -> bytes:
        monitor, tenants = Monitor(self.baseline), self.draw(SHARES, _BEFORE)
        monitor.events(self.traffic(tenants, self.rows(tenants)))
        return monitor.snapshot()

    def monitor(self) -> Monitor:
        return Monitor.restore(self.baseline, self._snapshot)

    def changed(self, part: float, others: Observations, most_texts: int) -> tuple[float, list[IncidentEvent]]:
        """Replace a part of the 1% tenant's texts. Return its texts until it is named, and the incidents that start."""
        monitor, tenants = self.monitor(), self.draw(SHARES, most_texts * 100)
        rows, is_own = self.rows(tenants), tenants == ONE_PERCENT
        replaced = np.flatnonzero(is_own & (self._rng.random(len(rows)) < part))
        rows[replaced] = len(self.pool) + self._rng.integers(len(others), size=len(replaced))
        traffic = self.traffic(tenants, rows, Observations.concatenate([self.pool, others]))
        events = incidents(monitor.events(traffic))
        named = (event.seen for event in events if any(one.value == str(ONE_PERCENT) for one in event.segments))
        seen = next(named, inf) - _BEFORE
        delay = np.count_nonzero(is_own & (traffic.usable.cumsum() <= seen)) if seen < inf else inf
        return delay, [event for event in events if event.type.endswith("started")]

    def texts_of(self, tenant: int) -> Observations:
        return self.pool[tenant * _TEXTS : (tenant + 1) * _TEXTS]

    def broken(self, breaks: Callable[[str], str]) -> Observations:
        """The 1% tenant's texts, each with a fault."""
        texts = map(breaks, self.texts[ONE_PERCENT * _TEXTS : (ONE_PERCENT + 1) * _TEXTS])
        return self.baseline.observe(Records.of(list(texts)), with_gaps=True)[1]

    def swinging(self, texts: int) -> list[IncidentEvent]:
        """The events while each volume swings threefold, and five tenants of 1% to 10% arrive."""
        monitor, rng, events = self.monitor(), self._rng, []
        phases, periods = rng.random(len(SHARES)), rng.uniform(20_000, 100_000, len(SHARES))
        arrivals, sizes = np.linspace(0.1, 0.9, NEW_TENANTS) * texts, np.geomspace(0.01, 0.1, NEW_TENANTS)
        for start in range(0, texts, _BATCH):
            shares = np.append(SHARES[:TENANTS], sizes * SHARES.sum() * (start >= arrivals))
            tenants = self.draw(shares * 3 ** (np.sin(2 * np.pi * (phases + start / periods)) / 2), _BATCH)
            events += incidents(monitor.events(self.traffic(tenants, self.rows(tenants))))
        return events
