"""Measure what each tuned number of the stream tests buys: `python -m benchmarks.tuning.drift [PART...]`.

Each number is varied alone, around its default. All of it uses splits and seeds that the reported figures do not.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import ModuleType
from unittest import mock

import numpy as np
from msgspec.structs import replace

from textdrift import Observations
from textdrift._describe import share
from textdrift._drift import allowance, classes, mmd, novelty, passing, recovery
from textdrift._drift.expectation import Expectation
from textdrift._drift.swing import swing_of
from textdrift._drift.window import BLOCK, WINDOW, Window
from textdrift._parallel import serial_blas

from .. import memo, swing
from ..table import table
from ..traffic import NEW_TOPIC, TAXES, USUAL, Traffic, drift_events, simulated_month, traffic

TASKS = ("banking", "CLINC", "World")
SMALL = 1_000
LOOSE_BUDGET, NORMAL_TEXTS = 20_000, 20_000
BEFORE, DURING, RUNS = 2_000, 6_000, 4
SWEEPS = [
    (allowance, "_LEAST_MARGIN", (0.0, 2.2)),
    (allowance, "_MOST", (2.2, 5.0)),
    (allowance, "_ERROR_FACTOR", (1.0, 2.0)),
    (novelty, "_MOST_PER_BLOCK", (2.5, 100.0)),
    (novelty, "_ALIKE_COUNTED", (1, BLOCK)),
    (novelty, "_ALIKE", (0.5, 0.9)),
    (mmd, "_TRAFFIC_ALLOWANCE", (1.0, 2.5)),
    (mmd, "_LEAST_ALLOWANCE", (1.0, 1.9)),
    (mmd, "_CLASS_ALLOWANCE", (1.0, 1.9)),
    (classes, "_MOST_PER_BLOCK", (2.5, 100.0)),
    (mmd, "_FEW_BLOCKS", (1.0, 2.0)),
    (mmd, "_ALONG_A_TOPIC", (4.0, 40.0)),
    (mmd, "_REFERENCE_ALLOWANCE", (1.0, 2.5)),
    (mmd, "_MOST_PER_BLOCK", (1.1, 100.0)),
    (mmd, "_LOOKS_PER_WINDOW", (1, 16)),
]


@contextmanager
def _set(module: ModuleType, name: str, value: float) -> Iterator[None]:
    with mock.patch.object(module, name, value):
        mmd._thresholds.cache_clear()
        yield
    mmd._thresholds.cache_clear()


def _sources() -> list[Traffic]:
    """A small reference's own error is the larger risk, so there are more of those."""
    return [traffic(name, 0) for name in TASKS] + [traffic(name, split, SMALL) for name in TASKS for split in (0, 1)]


def chances() -> None:
    """`novelty._TEXTS_PER_CHANCE`: run the bets on uniform p-values, at a price with no error and no margin."""
    paid = novelty.payoff(np.random.default_rng(0).random((400, 200, BLOCK)))  # blocks, streams, texts
    gains = np.stack([np.log1p(stake * (paid / paid.mean() - 1)).sum(axis=2) for stake in novelty.STAKES], axis=2)
    rows = []
    for needed in (3.0, 5.0, 7.0):
        evidence, alarms = np.zeros(gains.shape[1:]), 0
        for block_gains in np.minimum(gains, novelty._MOST_PER_BLOCK):
            evidence = np.maximum(evidence + block_gains, 0)
            fired = evidence.max(axis=1) >= needed
            alarms, evidence[fired] = alarms + int(fired.sum()), 0
        rows.append([needed, alarms, f"{paid.size / max(alarms, 1) / np.exp(needed):,.0f}"])
    table("The bets without drift", ["h", "Alarms", "Texts per alarm, over exp(h)"], rows)


@cache
def _normal_streams() -> list[list[tuple[Traffic, Observations]]]:
    rng = np.random.default_rng(0)
    independent = [(source, source.scored[source.normal(NORMAL_TEXTS, rng)]) for source in _sources()]
    return [independent, [(source, source.with_conversations(NORMAL_TEXTS, rng)) for source in _sources()]]


def _false_alarms(source: Traffic, stream: Observations) -> int:
    """The monitor starts afresh after each."""
    alarms = position = 0
    while seen := source.first_alarm(stream[position:], false_alarm_every=LOOSE_BUDGET):
        alarms, position = alarms + 1, position + seen
    return alarms


def _median_delay(names: tuple[str, ...], change: str, *arguments: float) -> str:
    rng, delays = np.random.default_rng(0), []
    for source in [traffic(name, 0) for name in names] * (RUNS * len(TASKS) // len(names)):
        stream = np.append(source.normal(BEFORE, rng), getattr(source, change)(DURING, *arguments, rng))
        delays.append((source.first_alarm(stream) or len(stream)) - BEFORE)
    return f"{np.median(delays):,.0f}"


def _alarms_and_delays() -> list[object]:
    alarms = [sum(_false_alarms(*pair) for pair in kind) for kind in _normal_streams()]
    return [*alarms, _median_delay(TASKS, "with_new", 0.1), _median_delay(("World",), "with_class_at_half")]


def tests() -> None:
    """The allowances behind the false-alarm promise. The budget is loose, so that there are alarms to count."""
    rows = [["Defaults", "", *_alarms_and_delays()]]
    for module, name, values in SWEEPS:
        for value in values:
            title = f"`{module.__name__.rpartition('.')[2]}.{name}`, {getattr(module, name):g}"
            with _set(module, name, value):
                rows.append([title, f"{value:g}", *_alarms_and_delays()])
    budget = len(_sources()) * NORMAL_TEXTS // LOOSE_BUDGET
    header = ["Number, default", "Tried", "Independent", "With conversations", "Delay, 10% new", "Delay, class to 50%"]
    table(f"False alarms, where the budget allows {budget}, and delays at the default budget", header, rows)


def ending() -> None:
    """`recovery._THRESHOLD`: a barely detectable drift must not flap, and a clear one must end soon."""
    source, rows = traffic("banking", 0), []
    for needed in (0.0, 4.0, 6.0, recovery._THRESHOLD, 12.0):
        rng = np.random.default_rng(0)
        with _set(recovery, "_THRESHOLD", needed):
            weak = [len(swing.starts(source.events(source.with_new(100_000, 0.05, rng)))) for _ in range(3)]
            clear = (np.append(source.with_new(DURING, 0.1, rng), source.normal(DURING, rng)) for _ in range(9))
            ends = [list(source.events(stream))[-1].seen - DURING for stream in clear]
        rows.append([f"{needed:g}", weak, f"{np.median(ends):,.0f}"])
    table("Recovery", ["Threshold", "Episodes in 100,000 texts at 5% new", "Ends after, at 10% new"], rows)


def shares() -> None:
    """`share._DOUBTFUL_SHIFT`: the root mean square error of the share over 1,000 texts."""
    source, rng, rows = traffic("World", 0), np.random.default_rng(0), []
    kinds = {
        0.0: [source.normal(1_000, rng) for _ in range(30)],
        0.1: [source.with_new(1_000, 0.1, rng) for _ in range(30)],
        0.25: [source.with_class_at_half(1_000, rng) for _ in range(30)],
    }
    for weight in (0.0, share._DOUBTFUL_SHIFT, 0.6, 1.0):
        errors = []
        for truth, streams in kinds.items():
            windows = (Window.empty(source.scored).extended(source.scored[stream]) for stream in streams)
            with _set(share, "_DOUBTFUL_SHIFT", weight):
                found = np.array([share.drifted_share(one, source.baseline.expectation).value for one in windows])
            errors.append(f"{np.sqrt(np.mean((found - truth) ** 2)):.1%}")
        rows.append([weight, *errors])
    table("Error of the drifted share", ["Weight of a doubtful shift", "No drift", "10% new", "Class to 50%"], rows)


def smallest() -> None:
    """What `fit` says, beside the least share of the task's new texts that four of seven runs find."""
    rng, rows = np.random.default_rng(0), []
    for source in (traffic("banking", 0), traffic("banking", 0, SMALL), traffic("World", 0)):
        found = next(
            part
            for part in np.arange(0.02, 1, 0.01)
            if sum(source.first_alarm(source.with_new(10_000, part, rng)) is not None for _ in range(7)) >= 4
        )
        rows.append([source.baseline.info.texts, f"{source.baseline.info.smallest_share:.1%}", f"{found:.0%}"])
    table("The smallest share: banking twice, then World", ["Reference", "`fit` says", "Found"], rows)


def _scaled(expectation: Expectation, factor: float) -> Expectation:
    learnt = expectation.state.swing
    old = learnt.swing
    new = swing_of(old.new * factor, np.multiply(old.mix, factor).tolist(), old.repeats * factor, old.shifted_share)
    return Expectation(replace(expectation.state, swing=replace(learnt, swing=new)))


def margins() -> None:
    """`swing.MARGIN`: scale the whole swing that `fit` has learnt."""
    (news, headlines), bank, rows = swing.stream("nyt_headlines"), swing.month_baseline(0, 7), []
    in_2019, month = headlines.time < np.datetime64("2020", "ms").astype(np.int64), simulated_month()[1]
    for factor in (0, 1 / 3, 2 / 3, 1, 4 / 3, 2):
        events = list(drift_events(news, [headlines], _scaled(news.expectation, factor)))
        inside = swing.inside_episodes(events, len(headlines))[in_2019].mean()
        later = next((f"{one.time:%Y-%m-%d}" for one in swing.starts(events) if one.time.year == 2020), "None")
        benign = swing.starts(drift_events(bank, month.observed(bank), _scaled(bank.expectation, factor)))
        rows.append([f"{factor:.2f}", f"{inside:.0%}", later, len(benign)])
    table("The swing", ["Times the default", "2019 in an episode", "First start in 2020", "The month's episodes"], rows)


def subjects() -> None:
    """The numbers of `passing`: how often a window of the month's texts passes for one small subject."""
    baseline, month, rng = swing.month_baseline(0, 7), simulated_month(new_topics=True)[1], np.random.default_rng(0)
    scored, labels = baseline.observe(month.pool)[1], np.array(month.pool_labels)
    usual, taxes, new = (np.unique(month.rows[month.kinds == kind]) for kind in (USUAL, TAXES, NEW_TOPIC))
    pools = {"One at 5%": (taxes, 0.05)}
    pools |= {f"{n} at 10%": (new[np.isin(labels[new], np.unique(labels[new])[:n])], 0.1) for n in (1, 3, 8)}

    def window(pool: np.ndarray, part: float) -> Window:
        rows = np.where(rng.random(WINDOW) < part, rng.choice(pool, WINDOW), rng.choice(usual, WINDOW))
        return Window.empty(scored).extended(scored[rows])

    windows, rows = [[window(*kind) for _ in range(40)] for kind in pools.values()], []
    sweeps = {"_SAME_SUBJECT": (0.4, 0.55, 0.7), "_LARGEST_SHARE": (0.04, 0.08), "_DEVIATIONS": (2.0, 4.0)}
    sweeps["_LEAST_REST"] = (1 / 3, 0.7)
    for name, values in sweeps.items():
        for value in values:
            with _set(passing, name, value):
                held = [
                    sum(passing.is_one_small_subject(one, baseline.expectation, 0) for one in kind) for kind in windows
                ]
            rows.append([f"`{name}`", value, *held])
    table("Of 40 windows, those that are held back", ["Number", "Value", *pools], rows)


@serial_blas()
def main() -> None:
    parts = {part.__name__: part for part in (chances, tests, ending, shares, smallest, margins, subjects)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(parts)} (default: all)")
    chosen = parser.parse_args().parts
    if unknown := set(chosen) - set(parts):
        parser.error(f"unknown part: {', '.join(unknown)}")
    memo.remember_embeddings()
    for part in chosen or parts:
        parts[part]()


if __name__ == "__main__":
    main()
