"""Every detection figure in docs/drift.md and docs/scoring.md: `python -m benchmarks.detection [PART...]`."""

import argparse
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from textdrift import Baseline, DriftEvent

from . import memo, tasks
from .table import table
from .traffic import Traffic, drift_events, traffic
from .versus import against_alibi, against_evidently

TRANSFORMER = "sentence-transformers/all-MiniLM-L6-v2"
RUN = 200_000
BEFORE, DURING, AFTER = 2_000, 6_000, 5_000
RUNS_PER_SPLIT = 10
INTENT_SPLITS = 10


def per_text(splits: range) -> None:
    fits = {
        "Static encoder": lambda name, split, _: traffic(name, split).baseline,
        "Static, without labels": lambda _, split, task: Baseline.fit(task.reference, seed=split),
        "Transformer encoder": lambda _, split, task: Baseline.fit(
            task.reference, task.labels, encoder=TRANSFORMER, seed=split
        ),
    }
    rows = []
    for title, fit in fits.items():
        areas, flagged = np.zeros((len(tasks.ALL), len(splits))), []
        for row, name in enumerate(tasks.ALL):
            for column, split in enumerate(splits):
                task = tasks.task(name, split, most=3_000)
                scores = fit(name, split, task).score(task.same + task.new)
                is_new = np.arange(len(scores)) >= len(task.same)
                areas[row, column] = roc_auc_score(is_new, scores.score)
                flagged.append(scores.drifted[~is_new].mean())
        flags = f"{np.mean(flagged):.2%} ({min(flagged):.1%} to {max(flagged):.1%})"
        rows.append([title, *(f"{area:.3f}" for area in areas.mean(axis=1)), f"**{areas.mean():.3f}**", flags])
    table("AUROC per text", ["", *tasks.ALL, "Mean", "Held-out texts at p ≤ 0.01"], rows)


def false_alarms(splits: range) -> None:
    kinds = {"Independent": Traffic.normal, "5% in conversations of 20": Traffic.with_conversations}
    kinds["5% in 30 copies of a message"] = Traffic.with_repeats
    rows = []
    # A small reference's own sampling error is the larger risk, so it gets more references and fewer runs of each.
    for size, references, runs in ((1_000, range(splits.start, splits.start + 10), 1), (6_000, splits, 4)):
        sources = [traffic(name, split, size) for name in tasks.NEAR for split in references] * runs
        rng = np.random.default_rng(splits.start)
        alarms = [
            sum(source.first_alarm(draw(source, RUN, rng)) is not None for source in sources) for draw in kinds.values()
        ]
        rows.append([f"{size:,}", *(f"{count} of {len(sources)}" for count in alarms)])
    table(f"Runs of {RUN:,} same-source texts that alarm", ["Reference", *kinds], rows)


def _episodes(name: str, splits: range, change: str, *arguments: float) -> list[str]:
    """Normal traffic, then drift, then normal traffic again."""
    delays, shares, covered, onsets, ends, starts = [], [], [], [], [], []
    for split in splits:
        source, rng = traffic(name, split), np.random.default_rng(split)
        for _ in range(RUNS_PER_SPLIT):
            drift = getattr(source, change)(DURING, *arguments, rng)
            events = list(source.events(np.concatenate([source.normal(BEFORE, rng), drift, source.normal(AFTER, rng)])))
            delays.append(events[0].seen - BEFORE if events else np.inf)
            starts.append(sum(event.type.endswith("started") for event in events))
            if events:
                low, high = events[0].drifted_share_interval
                shares.append(events[0].drifted_share)
                covered.append(low <= (arguments[0] if arguments else 0.25) <= high)
                onsets.append(abs(events[0].onset - BEFORE))
                ends.append(events[-1].seen - BEFORE - DURING if events[-1].type.endswith("ended") else np.inf)
    return [
        f"{np.median(delays):,.0f}",
        f"{np.median(shares):.1%}",
        f"{np.mean(covered):.0%}",
        f"{np.median(onsets):,.0f}",
        f"{np.median(ends):,.0f} / {max(ends):,.0f}",
        f"{starts.count(1)} of {len(starts)}",
    ]


def delays(splits: range) -> None:
    rows = [
        [f"{share:.0%} new", name, *_episodes(name, splits, "with_new", share)]
        for share in (0.1, 0.2)
        for name in tasks.NEAR
    ]
    rows += [
        ["A class from 33% to 50%", name, *_episodes(name, splits, "with_class_at_half")]
        for name in ("Sports", "World")
    ]
    header = [
        "Delay",
        "Share at `started`",
        "Interval covers",
        "Onset error",
        "`ended` after, median / most",
        "One episode",
    ]
    table("Episodes (medians, in texts)", ["Change", "Task", *header], rows)


def intents(splits: range) -> None:
    """Which intents are left out matters most, so this has many splits. `intents` had no part in tuning."""
    rows = []
    for name in ("banking", "intents"):
        medians = []
        for split in range(splits.start, splits.start + INTENT_SPLITS):
            source, rng = traffic(name, split), np.random.default_rng(split)
            runs = (np.append(source.normal(BEFORE, rng), source.with_new(DURING, 0.1, rng)) for _ in range(15))
            medians.append(np.median([(source.first_alarm(run) or np.inf) - BEFORE for run in runs]))
        rows.append([name, *(f"{delay:,.0f}" for delay in np.quantile(medians, [0, 0.5, 1]))])
    table(
        f"Delay at 10% new on {INTENT_SPLITS} splits, each a median of 15 runs",
        ["Task", "Best", "Median", "Worst"],
        rows,
    )


def dated(splits: range) -> None:
    reviews = tasks.rows("insurance_reviews")
    texts, stars = (np.array([row[field] for row in reviews], object) for field in ("text", "label"))
    good = stars.astype(float) >= 4

    def events_in(order: np.ndarray) -> list[DriftEvent]:
        baseline = Baseline.fit(texts[order[:3_000]], stars[order[:3_000]])
        return list(drift_events(baseline, [baseline.observe(texts[order[3_000:]])[1]]))

    rows = []
    for event in events_in(np.arange(len(texts))):
        row = 3_000 + event.seen
        ratings = f"{good[row - 500 : row].mean():.0%}"
        kind, month = event.type.rpartition(".")[2], reviews[row - 1]["time"][:7]
        rows.append([kind, f"{row:,}", month, ratings, f"{event.drifted_share:.0%}", ", ".join(event.words[:4])])
    title = f"Insurance reviews in date order (good ratings in the reference: {good[:3_000].mean():.0%})"
    table(title, ["Event", "Row", "Month", "Good ratings", "Share", "Words"], rows)
    orders = (np.random.default_rng(split).permutation(len(texts)) for split in splits)
    events = [len(events_in(order)) for order in orders]
    print(f"\nEvents in each shuffled order: {events}")


def main() -> None:
    parts = {"per-text": per_text, "false-alarms": false_alarms, "delays": delays, "intents": intents, "dated": dated}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"{', '.join(parts)}, alibi or evidently (default: all)"
    )
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--first-split", type=int, default=100, help="defaults were tuned on splits below 100")
    parser.add_argument("--plot", type=Path, help="where to draw delay against the false-alarm rate")
    options = parser.parse_args()
    parts["alibi"] = lambda splits: against_alibi(splits.start, options.plot)
    parts["evidently"] = lambda splits: against_evidently(splits.start)
    if unknown := set(options.parts) - set(parts):
        parser.error(f"unknown part: {', '.join(unknown)}")
    memo.remember_embeddings()
    for part in options.parts or parts:
        parts[part](range(options.first_split, options.first_split + options.splits))


if __name__ == "__main__":
    main()
