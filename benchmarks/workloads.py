"""Any number of distinct texts that read like a data set's, so that no cache of texts can do the work."""

import json
import random
from pathlib import Path

from . import tasks


def shuffled(name: str) -> list[dict[str, str]]:
    rows = tasks.rows(name)
    return random.Random(0).sample(rows, len(rows))


def distinct(name: str, count: int, seed: int = 0) -> list[dict[str, str]]:
    """Each text is the first half of one real text and the second half of another with the same label."""
    rng, by_label = random.Random(seed), {}
    for row in tasks.rows(name):
        by_label.setdefault(row["label"], []).append(row["text"].split())
    labels = [row["label"] for row in tasks.rows(name)]
    texts: dict[str, str] = {}
    while len(texts) < count:
        label = rng.choice(labels)
        first, second = rng.choices(by_label[label], k=2)
        texts[" ".join(first[: len(first) // 2] + second[len(second) // 2 :])] = label
    return [{"text": text, "label": label} for text, label in texts.items()]


def with_ids(texts: list[str], first: int = 0) -> list[str]:
    """Give each text an order number and a URL of its own."""
    return [
        f"{text} #{7_000_000 + n} https://shop.example/o/{n * 2_654_435_761:x}" for n, text in enumerate(texts, first)
    ]


def write(path: Path, rows: list[dict[str, str]]) -> Path:
    path.write_text("".join(json.dumps({"text": row["text"], "label": row["label"]}) + "\n" for row in rows), "utf-8")
    return path
