"""Each measure takes the class of a watcher, and returns plain numbers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from math import inf
from time import process_time

import numpy as np

from textdrift import Observations

from .. import traffic
from . import streams
from .streams import INJECTED, Stream
from .watchers import Alarm, Watcher

MOST_TEXTS = 70
"""An intent that has not been named after this many of its texts is missed."""
_BATCH = 1_000
_OTHERS_SHARE, _OTHERS_AHEAD = 0.04, 1_500


def count(alarms: Iterable[Alarm]) -> tuple[int, int]:
    """How many incidents there are, and how many of them page."""
    alarms = list(alarms)
    return len({alarm.incident for alarm in alarms}), len({alarm.incident for alarm in alarms if alarm.pages})


@cache
def _watched(kind: type[Watcher], stream: Stream, rows: int) -> tuple[Watcher, list[Alarm]]:
    watcher = kind(stream.baseline)
    watcher.learn([stream.rows[: stream.reference]])
    return watcher, watcher.watch(stream.rows[stream.reference : rows])


def forget() -> None:
    """For a change of the detector's constants."""
    _watched.cache_clear()


def untouched(kind: type[Watcher], stream: Stream) -> list[Alarm]:
    return _watched(kind, stream, len(stream.rows))[1]


def until_named(alarms: list[Alarm], events: dict[re.Pattern[str], np.ndarray]) -> list[float]:
    """For each event, given by its pattern and its rows, how many of those had come when an alarm's words matched."""
    delays = []
    for pattern, rows in events.items():
        naming = (one for one in alarms if one.seen > rows[0] and pattern.search(" ".join(one.words)))
        delays.append(next((int(np.count_nonzero(rows < alarm.seen)) for alarm in naming), inf))
    return delays


def known_events(kind: type[Watcher], stream: Stream) -> list[float]:
    return until_named(untouched(kind, stream), streams.known_events(stream))


def _delay(watcher: Watcher, rows: Observations, before: int, words: set[str]) -> float:
    for start in range(0, len(rows), _BATCH):
        for alarm in watcher.watch(rows[start : start + _BATCH]):
            if alarm.is_injected and words.intersection(alarm.words):
                texts = int(np.count_nonzero(rows.source[: alarm.seen - before] == INJECTED))
                return texts if texts <= MOST_TEXTS else inf
    return inf


def injected(
    kind: type[Watcher],
    stream: Stream,
    start: int,
    intents: list[list[str]],
    share: float,
    others: list[list[str]] | None = None,
) -> list[float]:
    """For each intent, how many of its texts it takes to be named, if it has `share` of the rows from `start` on.

    With `others`, two of those have had 4% each since 1,500 rows before. An intent that the rest of the stream is too
    short for is missed.
    """
    delays = []
    for seed, texts in enumerate(intents):
        rng, first = np.random.default_rng(seed), start - _OTHERS_AHEAD
        rows = stream.rows[first : start + round(MOST_TEXTS / share)]
        for other in rng.choice(len(others), 2, replace=False) if others else ():
            rows = streams.mixed(rows, stream.baseline.observe(others[other])[1], _OTHERS_SHARE, rng)
        rows = replace(rows, source=np.zeros_like(rows.source))
        watcher = _watched(kind, stream, first)[0].copy()
        watcher.watch(rows[:_OTHERS_AHEAD])
        rows = streams.mixed(
            rows[_OTHERS_AHEAD:], stream.baseline.observe(texts)[1], share, np.random.default_rng(seed + 1_000)
        )
        delays.append(_delay(watcher, rows, start, streams.telling_words(texts, stream)))
    return delays


def ids_per_story(kind: type[Watcher], stream: Stream, start: int, intents: list[list[str]]) -> list[int]:
    """For each intent, how many incidents it raises in 4,000 rows of which it has 5%."""
    counts = []
    for seed, texts in enumerate(intents):
        pool, rng = stream.baseline.observe(texts)[1], np.random.default_rng(seed)
        alarms = (
            _watched(kind, stream, start)[0]
            .copy()
            .watch(streams.mixed(stream.rows[start : start + 4_000], pool, 0.05, rng))
        )
        counts.append(count(alarm for alarm in alarms if alarm.is_injected)[0])
    return counts


def drawn_at_random(stream: Stream, texts: int, seed: int = 0) -> Iterator[Observations]:
    """Batches of a stream's texts, without times or keys."""
    rows, rng = replace(stream.without_keys().rows, time=np.zeros_like(stream.rows.time)), np.random.default_rng(seed)
    return (rows[rng.integers(len(rows), size=10_000)] for _ in range(texts // 10_000))


def by_chance(kind: type[Watcher], stream: Stream, texts: int, seed: int = 0) -> int:
    """How many incidents there are in texts that are drawn at random."""
    watcher = kind(stream.baseline)
    return count(alarm for batch in drawn_at_random(stream, texts, seed) for alarm in watcher.watch(batch))[0]


def microseconds(kind: type[Watcher], stream: Stream) -> float:
    """The CPU time that a text takes, without scoring it: the least of three runs."""

    def run() -> float:
        watcher, rows = _watched(kind, stream, stream.reference)[0].copy(), stream.rows[stream.reference :]
        started = process_time()
        watcher.watch(rows)
        return (process_time() - started) / len(rows) * 1e6

    return min(run() for _ in range(3))


def month(kind: type[Watcher], volume: int) -> tuple[bool, float, int, int]:
    """Whether the incident pages, its texts until it is named, the other pages, and the other notices."""
    small_week, _ = traffic.simulated_month()
    baseline = streams.fitted("month", small_week.texts)
    week, rest = traffic.simulated_month(volume)
    watcher, alarms = kind(baseline), []
    watcher.learn(week.observed(baseline))
    for rows in rest.observed(baseline):
        source = np.where(rest.kinds[rows.position] == traffic.TAXES, INJECTED, 0).astype(np.int32)
        alarms += watcher.watch(replace(rows, source=source))
    real = [alarm for alarm in alarms if alarm.is_injected]
    delay = int(np.sum(rest.kinds[: real[0].seen - len(week.rows)] == traffic.TAXES)) if real else inf
    ids = {alarm.incident for alarm in real}
    others, pages = count(alarm for alarm in alarms if alarm.incident not in ids)
    return any(alarm.pages for alarm in real), delay, pages, others - pages
