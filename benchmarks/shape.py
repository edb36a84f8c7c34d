"""Shape incidents: `python -m benchmarks.shape`.

Nothing was tuned on nyt_headlines, nor on the refusals of models outside `TUNED_MODELS`.
"""

import base64
import json
import random
import re
from collections.abc import Callable
from functools import cache, partial
from itertools import product

import numpy as np

from textdrift import Baseline, IncidentEvent, Monitor, MonitorSettings, Observations, Records
from textdrift._shape.measuring import measure
from textdrift._shape.tracker import ShapeTracker
from textdrift._shape.traits import REFUSAL
from textdrift._shape.usual import learn

from . import stopwatch, tasks
from .parts import run_parts
from .table import table

TUNED_MODELS = {"gpt-3.5-turbo-0301", "gpt-3.5-turbo-1106", "gpt-4-0314", "gpt4_0314", "gpt4_0613_concise"}
SHUFFLED = {
    "banking77": "text",
    "insurance_reviews": "text",
    "alpaca_eval": "response",
    "ag_news": "text",
    "fashion_reviews": "text",
}
STREAMS = {
    "slack_chat": 8_000,
    "airline_tweets": 4_000,
    "threads_reviews": 8_000,
    "insurance_reviews": 3_000,
    "nyt_headlines": 12_000,
}
"""How many of each stream's first texts are its reference."""
CHANCE_RUNS, CHANCE_TEXTS = 50, 100_000
REFERENCE, BEFORE, BROKEN = 2_000, 1_000, 2_000

_APOLOGETIC = re.compile(
    r"(sorry|apologi[sz]e|as an ai|refused)\b.{0,80}(cannot|can't|unable|not able|n't have|not have)", re.IGNORECASE
)

Breaker = Callable[[str, random.Random], str]


@cache
def texts_of(name: str) -> list[str]:
    texts = [text for row in tasks.rows(name) if (text := row[SHUFFLED.get(name, "text")]) and text.strip()]
    return random.Random(0).sample(texts, len(texts))


def looks_like_refusal(text: str) -> bool:
    """It opens with an apology or a disclaimer, and denies something. This rule is looser than the product's."""
    return len(text) < 600 and bool(_APOLOGETIC.search(text[:150]))


@cache
def refusals(tuned: bool) -> list[str]:
    rows = [row for name in ("llm_drift", "alpaca_eval") for row in tasks.rows(name)]
    responses = {row["response"] for row in rows if (row["model"] in TUNED_MODELS) == tuned and row["response"]}
    return sorted(filter(looks_like_refusal, responses))


def breakers(name: str) -> dict[str, tuple[str, Breaker]]:
    """Each way to break a text, with the measure that should name it."""
    pool = texts_of(name)
    fixed = sorted(map(len, pool))[len(pool) // 2] // 2
    return {
        "blank": ("empty", lambda text, rng: rng.choice(["", " "])),
        "two words": ("length", lambda text, rng: " ".join(text.split()[:2])),
        "eight texts in one": ("length", lambda text, rng: " ".join(rng.sample(pool, 8))),
        "cut at one length": ("truncated", lambda text, rng: text[:fixed]),
        "cut anywhere": ("truncated", lambda text, rng: text[: max(int(len(text) * rng.uniform(0.5, 0.9)), 1)]),
        "French": ("language", lambda text, rng: rng.choice(texts_of("insurance_reviews_fr"))),
        "capitals": ("case", lambda text, rng: text.upper()),
        "no capitals": ("case", lambda text, rng: text.lower()),
        "loop": ("repetition", lambda text, rng: text + f" {' '.join(text.split()[-3:])}" * 12),
        "HTML": ("markup", lambda text, rng: f"<div><p>{text}</p></div>"),
        "JSON": ("markup", lambda text, rng: json.dumps({"role": "user", "content": text})),
        "template": ("markup", lambda text, rng: "Hi {{first_name}}, " + text),
        "wrong decoding": ("garbled", lambda text, rng: f"\u201c{text}\u201d".encode().decode("latin-1")),
        "base64": ("garbled", lambda text, rng: base64.b64encode(text.encode()).decode()),
        "e-mail address": ("personal_data", lambda text, rng: f"{text} Write to jo{rng.randrange(999)}@example.com."),
        "refusal": ("refusal", lambda text, rng: rng.choice(refusals(tuned=False))),
    }


@cache
def baseline_of(name: str) -> Baseline:
    return Baseline.fit(texts_of(name)[:REFERENCE])


def started(baseline: Baseline, texts: list[str] | Records) -> list[IncidentEvent]:
    events = Monitor(baseline).update(texts)
    return [event for event in events if isinstance(event, IncidentEvent) and event.type.endswith("started")]


def measures() -> None:
    cells: dict[str, list[str]] = {}
    for name in SHUFFLED:
        later = texts_of(name)[REFERENCE : REFERENCE + BEFORE + BROKEN]
        for way, (expected, broken) in breakers(name).items():
            rng = random.Random(1)
            texts = [
                broken(text, rng) if row >= BEFORE and rng.random() < 0.1 else text for row, text in enumerate(later)
            ]
            events = started(baseline_of(name), texts)
            delay = next((str(one.seen - BEFORE) for one in events if one.measure == expected), "missed")
            others = [one.measure or one.kind for one in events if one.measure != expected]
            cells.setdefault(f"`{expected}`: {way}", []).append(delay + "".join(f", also {other}" for other in others))
    table("Texts until a break in 10% is named", ["Break", *SHUFFLED], ([way, *row] for way, row in cells.items()))


def rising_refusals() -> None:
    """Among the other responses as they are, of which about 1% refuse, and among those that do not look so."""
    every, rows = texts_of("alpaca_eval"), []
    for keeps_own in (False, True):
        pool = [text for text in every if keeps_own or not looks_like_refusal(text)]
        baseline = baseline_of("alpaca_eval") if keeps_own else Baseline.fit(pool[:REFERENCE])
        for tuned in (True, False):
            wordings = refusals(tuned)
            counts = [_refusals_until_named(baseline, pool[REFERENCE:], wordings, seed) for seed in range(5)]
            recognised = f"{np.mean(measure(wordings) & REFUSAL > 0):.0%} of {len(wordings)}"
            rows.append(["kept" if keeps_own else "left out", "tuned on" if tuned else "held out", recognised, *counts])
    header = ["Usual refusals", "Wordings", "Recognised", *(f"Seed {seed}" for seed in range(5))]
    table("Refusals until named, when 2% of responses are replaced", header, rows)


def _refusals_until_named(baseline: Baseline, usual: list[str], wordings: list[str], seed: int) -> str:
    rng = random.Random(seed)
    texts = rng.sample(usual, len(usual))
    places = rng.sample(range(BEFORE, len(texts)), (len(texts) - BEFORE) // 50)
    for place in places:
        texts[place] = rng.choice(wordings)
    seen = next((event.seen for event in started(baseline, texts) if event.measure == "refusal"), None)
    return f"over {len(places)}" if seen is None else str(sum(place < seen for place in places))


def chance() -> None:
    """The tracker alone, on shapes that are drawn at random, with a usual shape from only 1,000 of them."""
    baseline, rows = baseline_of("banking77"), []
    for name in ("banking77", "airline_tweets", "alpaca_eval"):
        scored, incidents = baseline.observe(texts_of(name)[:12_000])[1], []
        for seed in range(CHANCE_RUNS):
            rng = np.random.default_rng(seed)
            state = ShapeTracker.start(scored[:0], learn(rng.choice(scored.shape, 1_000), in_order=False), 0)
            tracker = ShapeTracker(state, MonitorSettings(), "", baseline.describer.vocabulary)
            events = tracker.advance(scored[rng.integers(len(scored), size=CHANCE_TEXTS)]).events
            incidents += [event for _, event in events if event.type.endswith("started")]
        rows.append(
            [name, f"{CHANCE_RUNS * CHANCE_TEXTS:,}", len(incidents), sorted({one.measure for one in incidents})]
        )
    table("Shape incidents by chance", ["Texts like", "Texts", "Incidents", "Of"], rows)


def _records(rows: list[tasks.Row], by_segment: bool) -> Records:
    texts, times, keys, segments = (
        [row.get(name) for row in rows] for name in ("text", "time", "conversation", "segment")
    )
    return Records.of(texts, times=times, conversations=keys, segments={"segment": segments} if by_segment else None)


def streams() -> None:
    rows = []
    for name, by_segment in product(STREAMS, (False, True)):
        every, size = tasks.rows(name), STREAMS[name]
        if by_segment and "segment" not in every[0]:
            continue
        baseline = Baseline.fit(_records(every[:size], by_segment))
        events = Monitor(baseline).update(_records(every[size:], by_segment))
        shape = [event for event in events if isinstance(event, IncidentEvent) and event.kind == "shape"]
        pages = {event.incident: event for event in reversed(shape) if event.severity == "page"}
        told = "; ".join(f"{event.time:%Y-%m-%d}: {event.summary}" for event in reversed(pages.values()))
        incidents = len({event.incident for event in shape})
        rows.append([name + " by segment" * by_segment, f"{len(every) - size:,}", incidents, len(pages), told])
    table("Untouched streams", ["Stream", "Texts", "Shape incidents", "Pages", "Which"], rows)


def _track(baseline: Baseline, rows: Observations) -> None:
    state = ShapeTracker.start(rows[:0], learn(rows.shape[:REFERENCE], in_order=False), 0)
    tracker = ShapeTracker(state, MonitorSettings(), "", baseline.describer.vocabulary)
    for start in range(0, len(rows), 8_000):
        tracker.advance(rows[start : start + 8_000])


def cost() -> None:
    rng, rows = random.Random(0), []
    kinds = {name: texts_of(name)[:6_000] for name in ("banking77", "alpaca_eval")}
    kinds["banking77, with ids"] = [
        f"{text} #{7_000_000 + row} https://shop.example/o/{rng.getrandbits(48):012x}"
        for row, text in enumerate(kinds["banking77"])
    ]
    for name, texts in kinds.items():
        baseline = baseline_of(name.partition(",")[0])
        scored = baseline.observe(texts)[1]
        stream = scored[np.random.default_rng(0).integers(len(scored), size=CHANCE_TEXTS)]
        steps = partial(measure, texts), partial(_track, baseline, stream), partial(baseline.observe, texts)
        counts = len(texts), len(stream), len(texts)
        rows.append(
            [
                name,
                *(
                    f"{stopwatch.call(step, 7).cpu / count * 1e6:.2f}"
                    for step, count in zip(steps, counts, strict=True)
                ),
            ]
        )
    table("Microseconds of CPU a text", ["Texts", "Measuring", "Tracking", "All of `observe`"], rows)


if __name__ == "__main__":
    run_parts(__doc__, measures, rising_refusals, streams, chance, cost)
