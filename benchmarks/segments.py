"""Segments and parts: `python -m benchmarks.segments`.

The constants were chosen on the tenants of seed 0, which are not reported.
"""

import json
import random
import tempfile
from collections.abc import Callable, Iterable
from functools import cache
from math import inf
from pathlib import Path
from statistics import median

import numpy as np

from textdrift import Baseline, DriftEvent, IncidentEvent, Monitor, Records, reject_reason

from . import stopwatch, tasks, tenants
from .parts import run_parts
from .table import table
from .tenants import Product, incidents

SEEDS = 1, 2
OTHER_TENANTS = 0, 1, 2, 4, 7, 12, 18, 30
FAULTS: dict[str, Callable[[str], str]] = {
    "empty": lambda text: "",
    "case": str.upper,
    "markup": lambda text: f"<p>{text}</p>",
    "truncated": lambda text: text[: 2 * len(text) // 3],
}
VERSIONS = (
    ("llm_drift", "gpt-3.5-turbo-0301", "gpt-3.5-turbo-0613"),
    ("llm_drift", "gpt-4-0314", "gpt-4-0613"),
    ("alpaca_eval", "gpt-3.5-turbo-0301", "gpt-3.5-turbo-0613"),
    ("alpaca_eval", "gpt-3.5-turbo-0613", "gpt-3.5-turbo-1106"),
    ("alpaca_eval", "gpt4_0314", "gpt4_0613"),
    ("alpaca_eval", "gpt4_0613", "gpt4_0613_concise"),
    ("alpaca_eval", "gpt4_0613", "gpt4_0613_verbose"),
    ("alpaca_eval", "gpt4_0613", "gpt-4o-2024-05-13"),
)
_BEFORE_RELEASE, _AFTER_RELEASE, _TAKEN_OVER = 1_000, 4_000, 0.3


@cache
def products(kind: Callable[[random.Random], list[list[str]]]) -> list[Product]:
    return [Product(kind, seed) for seed in SEEDS]


def _delays(delays: Iterable[float], target: int) -> str:
    delays = list(delays)
    return f"{median(delays):g} ({sum(delay <= target for delay in delays)} of {len(delays)} within {target})"


def changes() -> None:
    rows = []
    for kind in tenants.assistants, tenants.mixed:
        runs = [(product, product.texts_of(other)) for product in products(kind) for other in OTHER_TENANTS]
        whole = _delays((product.changed(1, texts, 80)[0] for product, texts in runs), 40)
        rows.append([kind.__name__, whole, _delays((one.changed(0.2, texts, 300)[0] for one, texts in runs), 200)])
    table("Texts of the 1% tenant until it is named, when it changes subject", ["Tenants", "All", "A fifth"], rows)


def faults() -> None:
    every, rows = [*products(tenants.assistants), *products(tenants.mixed)], []
    for measure, breaks in FAULTS.items():
        cells = []
        for part, most_texts in (1, 80), (0.2, 300):
            runs = (product.changed(part, product.broken(breaks), most_texts) for product in every)
            named = (
                f"{delay:g}" + "".join(f" ({one.measure or one.kind})" for one in started if one.measure != measure)
                for delay, started in runs
            )
            cells.append(", ".join(named))
        rows.append([f"`{measure}`", *cells])
    table("Texts of the 1% tenant until it is named, when they break", ["Measure", "All", "A fifth"], rows)


def swings() -> None:
    rows = []
    for product in [*products(tenants.assistants), *products(tenants.mixed)]:
        events = product.swinging(500_000)
        started = [event for event in events if event.type.endswith("started")]
        of_new = sum(any(int(one.value) >= tenants.TENANTS for one in event.segments) for event in started)
        pages = len({event.incident for event in events if event.severity == "page"})
        rows.append([product.name, of_new, len(started) - of_new, pages])
    table(
        "500,000 texts with swings and five new tenants", ["Tenants", "Of new ones", "Other incidents", "Pages"], rows
    )


def airline() -> None:
    def records(rows: list[tasks.Row]) -> Records:
        text, time, author, segment = (
            [row[name] for row in rows] for name in ("text", "time", "conversation", "segment")
        )
        return Records.of(text, times=time, conversations=author, segments={"airline": segment})

    rows = tasks.rows("airline_tweets")
    events = incidents(Monitor(Baseline.fit(records(rows[:4_000]))).update(records(rows[4_000:])))
    pages = {event.incident for event in events if event.severity == "page"}
    started = ([one.summary, one.incident in pages] for one in events if one.type.endswith("started"))
    table("`airline_tweets` by airline", ["Incident", "Pages"], started)


def _calls(data: str, model: str) -> dict[str, str]:
    rows = (row for row in tasks.rows(data) if row["model"] == model)
    return {row["text"]: row["response"] for row in rows if not reject_reason(row["response"])}


def _release(data: str, old: str, new: str, answers_as: str) -> list[DriftEvent | IncidentEvent]:
    """Fit on half of the prompts. Traffic is drawn from all of them, and after a while `new` answers 30% of it."""
    responses, rng = {old: _calls(data, old), new: _calls(data, answers_as)}, random.Random(0)
    prompts = sorted(responses[old].keys() & responses[new].keys())

    def records(asked: list[str], models: list[str]) -> Records:
        answers = [responses[model][prompt] for prompt, model in zip(asked, models, strict=True)]
        return Records.of({"prompt": asked, "response": answers}, segments={"model": models})

    reference = rng.sample(prompts, len(prompts) // 2)
    models = [old] * _BEFORE_RELEASE + rng.choices([new, old], [_TAKEN_OVER, 1 - _TAKEN_OVER], k=_AFTER_RELEASE)
    baseline = Baseline.fit(records(reference, [old] * len(reference)))
    return Monitor(baseline).update(records(rng.choices(prompts, k=len(models)), models))


def _naming(events: list[DriftEvent | IncidentEvent], part: str, model: str) -> list[DriftEvent | IncidentEvent]:
    return [event for event in events if event.part == part and any(one.value == model for one in event.segments)]


def versions() -> None:
    rows = []
    for data, old, new in VERSIONS:
        events = _release(data, old, new, answers_as=new)
        first = next(iter(_naming(events, "response", new)), None)
        on_prompt = sum(event.part == "prompt" and event.type.endswith("started") for event in events)
        renamed = len(_naming(_release(data, old, new, answers_as=old), "response", new))
        delay = first.seen - _BEFORE_RELEASE if first else inf
        rows.append([data, f"{old} to {new}", delay, on_prompt, renamed, first.summary if first else ""])
    header = ["Data", "Versions", "Records until named", "Started on the prompt", "Named if only renamed", "First"]
    table("A new model version answers 30% of the same prompts", header, rows)


def _write_traffic(path: Path, count: int, rng: np.random.Generator) -> None:
    texts, sizes = [row["text"] for row in tasks.rows("banking77")], 1 / np.arange(1, 1_001)
    columns = *rng.integers(len(texts), size=(2, count)), rng.choice(len(sizes), count, p=sizes / sizes.sum())
    with path.open("w") as file:
        for one, other, tenant in zip(*columns, strict=True):
            print(json.dumps({"text": texts[one], "reply": texts[other], "tenant": f"tenant-{tenant}"}), file=file)


def cost(count: int = 200_000) -> None:
    """`textdrift scan` on short texts, where segments weigh most. The runs take turns, so that load is alike."""
    ways = {
        "One part, no segments": [],
        "1,000 segments of Zipf sizes": ["--segment-field", "tenant"],
        "Two parts": ["--text-field", "text", "--text-field", "reply"],
    }
    with tempfile.TemporaryDirectory() as name:
        folder, rng = Path(name), np.random.default_rng(0)
        _write_traffic(folder / "reference.jsonl", 3_000, rng)
        _write_traffic(folder / "traffic.jsonl", count, rng)
        for number, options in enumerate(ways.values()):
            stopwatch.command("fit", folder / "reference.jsonl", "-o", folder / str(number), *options, runs=1)
        scans = [
            ("scan", folder / str(number), folder / "traffic.jsonl", *one) for number, one in enumerate(ways.values())
        ]
        timings = np.median([[stopwatch.command(*scan, runs=1)[1:] for scan in scans] for _ in range(5)], axis=0)
    rows = [
        [way, f"{cpu:.1f} s", f"{cpu / timings[0, 0]:.2f}", f"{megabytes:.0f} MB", f"{megabytes / timings[0, 1]:.2f}"]
        for way, (cpu, megabytes) in zip(ways, timings, strict=True)
    ]
    table(f"`scan` of {count:,} records", ["", "CPU", "Times", "Peak memory", "Times"], rows)


if __name__ == "__main__":
    run_parts(__doc__, changes, faults, swings, airline, versions, cost)
