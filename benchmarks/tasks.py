"""The public data sets, cut into a reference, more of the same, and something new."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from textdrift import reject_reason

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
NEWS = ("Business", "Sci/Tech", "Sports", "World")
NEAR = ("banking", "CLINC", "Sports", "World")
FAR = ("+fashion", "+restaurant")
ALL = (*NEWS, "banking", "CLINC", *FAR)
"""The tasks that the detectors are tuned on, in splits below 100."""
DEMO = "demo"
"""The corpus of `textdrift demo`, on which they are tuned too: it is small, and its new subjects have new words."""
_DEMO_CORPUS = Path(__file__).resolve().parents[1] / "stream_monitor" / "demo" / "corpus"

_SECTIONS = (
    *("Books", "Business Day", "Climate", "Fashion & Style", "Food", "Health", "Movies", "Obituaries"),
    *("Parenting", "Real Estate", "Science", "Sports", "Technology", "Theater", "Travel", "World"),
)
_DESKS = ("Arts", "Business Day", "Sports", "World")

Row = dict[str, str]


class _LeftOut(NamedTuple):
    """A task in which some classes of one data set are new."""

    data: str
    field: str
    new: tuple[str, ...] | int
    """The new classes, or how many each split draws."""
    among: Callable[[str], bool] = lambda _: True


_TUNED = {
    **{name: _LeftOut("ag_news", "label", (name,)) for name in NEWS},
    "banking": _LeftOut("banking77", "label", 19),
    "CLINC": _LeftOut("clinc150", "label", ("oos",)),
}
_UNTUNED = {
    "intents": _LeftOut("clinc150", "label", 38, lambda label: label != "oos"),
    "sections": _LeftOut("nyt_headlines", "segment", 4, _SECTIONS.__contains__),
    "desks": _LeftOut("nyt_headlines", "segment", 1, _DESKS.__contains__),
    "Slack": _LeftOut("slack_chat", "segment", ("racket",)),
    "praise": _LeftOut("airline_tweets", "label", ("positive",)),
    "French": _LeftOut("insurance_reviews_fr", "domain", ("sante", "animaux")),
}
UNTUNED = tuple(_UNTUNED)
"""The tasks that the search for the detectors' numbers never sees. All but `intents` have data of their own."""


@cache
def rows(name: str) -> list[Row]:
    path = DATA / f"{name}.jsonl"
    if not path.is_file():
        raise SystemExit(f"{path} is missing; docs/data.md lists the data sets")
    return _read(path)


def _read(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@dataclass(frozen=True)
class Task:
    reference: list[str]
    labels: list[str]
    same: list[str]
    """Held-out texts from the reference's source."""
    same_labels: list[str]
    new: list[str]
    new_labels: list[str]


def _divide(name: str, rng: np.random.Generator) -> tuple[list[Row], list[Row]]:
    """Return the known rows and the new ones."""
    if name == DEMO:
        return _read(_DEMO_CORPUS / "normal.jsonl"), _read(_DEMO_CORPUS / "drift.jsonl")
    if name in FAR:
        return rows("insurance_reviews"), rows(f"{name[1:]}_reviews")
    data, field, new, among = (_TUNED | _UNTUNED)[name]
    source = [{"text": row["text"], "label": row[field]} for row in rows(data) if among(row[field])]
    source = [row for row in source if not reject_reason(row["text"])]
    left_out = set(rng.permutation(sorted({row["label"] for row in source}))[:new] if isinstance(new, int) else new)
    return [row for row in source if row["label"] not in left_out], [row for row in source if row["label"] in left_out]


def task(name: str, split: int, size: int = 6_000, most: int = 12_000) -> Task:
    """One seeded split, with a reference of `size` texts and at `most` so many held-out and new ones."""
    rng = np.random.default_rng([split, *name.encode()])
    known, new = ([group[index] for index in rng.permutation(len(group))] for group in _divide(name, rng))
    if size >= len(known):  # French has too few rows
        size = len(known) // 2
    parts = known[:size], known[size:][:most], new[:most]
    return Task(*([row[field] for row in part] for part in parts for field in ("text", "label")))
