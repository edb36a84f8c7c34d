"""Made-up traffic for the tracker, which needs no model: Zipf words, and vectors that lie near one of 40 subjects."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import xxhash

from textdrift import MonitorSettings, Observations
from textdrift._describe.vocabulary import Vocabulary
from textdrift._incidents.terms import terms_of
from textdrift._incidents.tracker import Tracker
from textdrift._storage.description import VocabularyState
from textdrift._storage.incidents import IncidentState
from textdrift._storage.packing import pack, unpack

MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000
MONDAY = 1_700_438_400_000
VOCABULARY = Vocabulary(VocabularyState({}, 1, ["the", "my"]))
_WORDS = np.array(["".join(letters) for letters in product("bdfgklmnprtv", "aiou", "bdfgklmnprtv", "aiou")])
_ZIPF = 1 / np.arange(20, 20 + len(_WORDS))


def centre_of(subject):
    centre = np.random.default_rng(list(str(subject).encode())).normal(size=64)
    return centre / np.linalg.norm(centre)


def rows_of(texts, centres, rng, p_value=None):
    count = len(texts)
    return Observations(
        source=np.zeros(count, np.int32),
        position=np.arange(count),
        time=np.zeros(count, np.int64),
        part=np.zeros(count, np.uint8),
        segment=np.full(count, "", object),
        fingerprint=np.array([xxhash.xxh3_64_intdigest(text.encode()) for text in texts], np.uint64),
        conversation=np.zeros(count, np.uint64),
        p_value=(rng.random(count) if p_value is None else np.full(count, p_value)).astype(np.float32),
        vector=np.rint(70 * centres + rng.normal(0, 7, (count, 64))).astype(np.int8),
        terms=terms_of(texts),
        text=np.array(texts, object),
    )


def _filler(count, words, rng):
    return [" ".join(row) for row in rng.choice(_WORDS, (count, words), p=_ZIPF / _ZIPF.sum())]


@cache
def _pool():
    rng = np.random.default_rng(0)
    centres = np.array([centre_of(subject) for subject in range(40)])
    return rows_of([f"the {words}" for words in _filler(30_000, 6, rng)], centres[rng.integers(40, size=30_000)], rng)


def usual(count, seed=0):
    return replace(_pool()[np.random.default_rng(seed).integers(len(_pool()), size=count)], position=np.arange(count))


def about(phrase, count=2_000, words=4, subject=None):
    """Distinct texts that hold a phrase, and lie close together."""
    rng = np.random.default_rng(list(f"{phrase} {subject}".encode()))
    texts = [f"my {phrase} {filler}" for filler in _filler(count, words, rng)]
    return rows_of(texts, centre_of(subject or phrase), rng, p_value=0.01)


def mixed(rows, pool, start, end, share):
    """Put texts of `pool` in place of every so many rows. Their source is 1 more than the highest so far."""
    places = np.unique(np.arange(start, end, 1 / share).astype(int))
    pool = replace(pool, source=np.full(len(pool), rows.source.max() + 1, np.int32))
    chosen = np.arange(len(rows))
    chosen[places] = len(rows) + (start + np.arange(len(places))) % len(pool)
    return replace(Observations.concatenate([rows, pool])[chosen], position=rows.position, time=rows.time)


def timed(rows, per_day):
    return replace(rows, time=MONDAY + rows.position * DAY // per_day)


class RunningTracker(Tracker):
    def advance(self, rows):
        self.add(rows)
        return self.finish()


def tracker(state=None, **settings):
    return RunningTracker(state or Tracker.start(), MonitorSettings(**settings), "baseline", VOCABULARY)


def stored(state):
    return unpack(pack(state), IncidentState, "the state")


def events_of(rows, **settings):
    return tracker(**settings).advance(rows)


def of_type(events, ending):
    return [event for event in events if event.type == f"textdrift.incident.{ending}"]
