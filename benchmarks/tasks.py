"""The public data sets, cut into a reference, more of the same, and something new."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
NEWS = ("Business", "Sci/Tech", "Sports", "World")
NEAR = ("banking", "CLINC", "Sports", "World")
FAR = ("+fashion", "+restaurant")
ALL = (*NEWS, "banking", "CLINC", *FAR)


@cache
def rows(name: str) -> list[dict[str, str]]:
    path = DATA / f"{name}.jsonl"
    if not path.is_file():
        raise SystemExit(f"{path} is missing; docs/benchmarks.md lists the data sets")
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


def _divide(name: str, rng: np.random.Generator) -> tuple[list[dict[str, str]], list[dict[str, str]]]:
    if name in FAR:
        return rows("insurance_reviews"), rows(f"{name[1:]}_reviews")
    source = rows({"banking": "banking77", "CLINC": "clinc150"}.get(name, "ag_news"))
    left_out = {"oos"} if name == "CLINC" else {name}
    if name == "banking":
        left_out = set(rng.permutation(sorted({row["label"] for row in source}))[:19])
    return [row for row in source if row["label"] not in left_out], [row for row in source if row["label"] in left_out]


def task(name: str, split: int, size: int = 6_000, most: int = 12_000) -> Task:
    """One seeded split, with a reference of `size` texts and at `most` so many held-out and new ones."""
    rng = np.random.default_rng([split, *name.encode()])
    known, new = ([group[index] for index in rng.permutation(len(group))] for group in _divide(name, rng))
    parts = known[:size], known[size:][:most], new[:most]
    return Task(*([row[field] for row in part] for part in parts for field in ("text", "label")))
