"""The real streams in their own order, each scored once, and intents put into them."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from textdrift import Baseline, Observations, reject_reason
from textdrift._describe.words import ENGLISH_FUNCTION_WORDS, split_words
from textdrift._text.times import milliseconds

from .. import memo, tasks

REFERENCE_TEXTS = {
    "nyt_headlines": 12_000,
    "slack_chat": 8_000,
    "airline_tweets": 4_000,
    "threads_reviews": 8_000,
    "insurance_reviews": 3_000,
}
INJECTED = 1
"""The `source` of a text that was put into a stream."""
_OWN_KIND_REFERENCE = 4_000
_SOME_TIME = 1_700_000_000_000


def fitted(name: str, texts: list[str], **columns: list[str] | None) -> Baseline:
    """Fit a baseline, or load it from the last run. Delete `.cache/incidents` after a change to the library."""
    path = memo.DATABASE.parent / "incidents" / f"{name}.baseline"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        Baseline.fit(texts, **columns).save(path)
    return Baseline.load(path)


@dataclass(frozen=True, eq=False)
class Stream:
    """`rows` are the whole stream. The baseline was fitted on the first `reference` of them."""

    name: str
    baseline: Baseline
    rows: Observations
    reference: int

    @cached_property
    def word_shares(self) -> dict[str, float]:
        return _word_shares(self.rows.text[: self.reference + 8_000])

    def at_rate(self, texts_a_second: int) -> "Stream":
        times = _SOME_TIME + np.arange(len(self.rows)) * 1_000 // texts_a_second
        return replace(self, rows=replace(self.rows, time=times))

    def without_keys(self) -> "Stream":
        return replace(self, rows=replace(self.rows, conversation=np.zeros_like(self.rows.conversation)))


@cache
def real(name: str, segments: bool = False) -> Stream:
    rows = [row for row in tasks.rows(name) if not reject_reason(row["text"])]
    texts, times = [row["text"] for row in rows], [row["time"] for row in rows]
    keys, size = [row.get("conversation") for row in rows], REFERENCE_TEXTS[name]
    baseline = fitted(name, texts[:size], conversations=keys[:size] if keys[0] else None)
    columns = {"segments": {"segment": [row["segment"] for row in rows]}} if segments else {}
    return Stream(name, baseline, baseline.observe(texts, conversations=keys, times=times, **columns)[1], size)


def intents(data: str) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    for row in tasks.rows(data):
        if row["label"] != "oos":
            texts.setdefault(row["label"], []).append(row["text"])
    return dict(sorted(texts.items()))


@cache
def own_kind(data: str, first_left_out: int) -> tuple[Stream, list[list[str]]]:
    """All the texts of seven intents in eight, shuffled, and the texts of each intent that was left out."""
    every = list(intents(data).values())
    known = [text for place, texts in enumerate(every) if place % 8 != first_left_out for text in texts]
    rng = np.random.default_rng(first_left_out)
    texts = [known[row] for _ in range(2) for row in rng.permutation(len(known))]
    baseline = fitted(f"{data}_{first_left_out}", texts[:_OWN_KIND_REFERENCE])
    return Stream(data, baseline, baseline.observe(texts)[1], _OWN_KIND_REFERENCE), every[first_left_out::8]


def mixed(rows: Observations, pool: Observations, share: float, rng: np.random.Generator) -> Observations:
    """Put texts of the pool in place of a random share of the rows. None is used again before all have been."""
    chosen, replaced = np.arange(len(rows)), rng.random(len(rows)) < share
    chosen[replaced] = len(rows) + np.resize(rng.permutation(len(pool)), replaced.sum())
    result = Observations.concatenate([rows, pool])[chosen]
    source = np.where(replaced, INJECTED, 0).astype(np.int32)
    return replace(result, source=source, position=rows.position, time=rows.time, segment=rows.segment)


def _word_shares(texts: list[str] | np.ndarray) -> dict[str, float]:
    counts = Counter(word for text in texts for word in set(split_words(text)))
    return {word: count / len(texts) for word, count in counts.items()}


def telling_words(texts: list[str], stream: Stream) -> set[str]:
    """The words that name an intent: a tenth of its texts hold them, three times as many as in the stream."""
    shares = _word_shares(texts).items()
    telling = {word for word, share in shares if share >= max(0.1, 3 * stream.word_shares.get(word, 0))}
    return telling - ENGLISH_FUNCTION_WORDS


def known_events(stream: Stream) -> dict[re.Pattern[str], np.ndarray]:
    """For each well-known event in a stream, its pattern and the rows that belong to it."""
    events = {}
    for event in tasks.rows("known_events"):
        if event["stream"] == stream.name:
            pattern = re.compile(event["pattern"], re.IGNORECASE)
            later = np.flatnonzero(stream.rows.time >= milliseconds([event["from"]])[0])
            events[pattern] = later[[bool(pattern.search(text)) for text in stream.rows.text[later]]]
    return events
