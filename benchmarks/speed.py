"""Every speed figure in docs/benchmarks.md, each beside its peer in the same run: `python -m benchmarks.speed`."""

import argparse
import compileall
import contextlib
import os
import statistics
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from scripts import kafka_broker
from textdrift import Baseline, Monitor

from . import speed_kafka, workloads
from .stopwatch import Peer, Timing, call, command, median
from .table import table
from .versus import run_peer

DATA = {"banking77": 400_000, "ag_news": 200_000, "insurance_reviews_fr": 100_000}
"""Short, long and French texts, and how many of each make a large input."""
TRANSFORMER = "sentence-transformers/all-MiniLM-L6-v2"
Rows = Iterator[tuple[str, str]]


class Case:
    """One data set: its files, its baseline, and the peer's speed on it."""

    def __init__(self, name: str, folder: Path, peer: Peer, static_peer: Peer) -> None:
        self.folder, self.peer, self.static_peer, self.name = folder, peer, static_peer, name
        rows = workloads.shuffled(name)
        self.real, large = [row["text"] for row in rows], workloads.distinct(name, DATA[name])
        self.texts = [row["text"] for row in large]
        inputs = {
            "reference": rows[:6_000],
            "real": rows,
            "large": large,
            "tenth": large[: len(large) // 10],
            "ten": rows[:10],
        }
        self.files = {kind: workloads.write(folder / f"{kind}.jsonl", part) for kind, part in inputs.items()}
        self.baseline = folder / "baseline"
        self.encoding = peer.encode(self.real[:6_000])
        os.environ["HF_ASSETS_CACHE"] = str(folder / "assets")  # so the first fit has no embedded vocabulary
        fit = "fit", self.files["reference"], "--label-field", "label", "-o", self.baseline
        self.first_fit, self.second_fit = command(*fit, runs=1), command(*fit, runs=1)

    def rate(self, count: int, timing: Timing) -> str:
        return f"{count / timing.wall:,.0f}/s, **{count / timing.wall * self.encoding.wall / 6_000:,.1f}x**"


def files(case: Case) -> Rows:
    yield "The peer", f"{6_000 / case.encoding.wall:,.0f}/s"
    yield "`fit` on 6,000 texts, against the peer's time for them", _took(case.first_fit, case.encoding)
    yield "The same, once the teacher's vocabulary is cached", _took(case.second_fit, case.encoding)
    yield "`scan`, the data set itself", case.rate(len(case.real), command("scan", case.baseline, case.files["real"]))
    yield "`scan`, large input", case.rate(len(case.texts), command("scan", case.baseline, case.files["large"]))
    yield (
        "`score --json`, large input",
        case.rate(len(case.texts), command("score", case.baseline, case.files["large"], "--json", runs=1)),
    )
    yield (
        "`score` on 10 texts, against the peer's start",
        _took(command("score", case.baseline, case.files["ten"]), case.peer.start),
    )
    yield "`--help`, against the peer's start", _took(command("--help"), case.peer.start)


def growth(case: Case) -> Rows:
    def grown(small: Timing, big: Timing) -> str:
        return f"{big.wall / small.wall:.1f}x time, {small.megabytes:.0f} to {big.megabytes:.0f} MB"

    page = ["-o", case.folder / "report.html"]
    for name, *more in (["score", "--json"], ["scan"], ["compare"], ["sample"], ["report", *page]):
        timings = (command(name, case.baseline, case.files[kind], *more, runs=1) for kind in ("tenth", "large"))
        yield f"`{name}`, large input against a tenth of it", grown(*timings)
    rows = workloads.distinct(case.name, 24_000)  # beyond this, `fit` takes a sample
    references = (workloads.write(case.folder / "other.jsonl", rows[:count]) for count in (2_400, 24_000))
    fits = (command("fit", path, "--label-field", "label", "-o", case.folder / "other", runs=1) for path in references)
    yield "`fit`, 24,000 texts against 2,400", grown(*fits)


@cache
def _alibi_seconds() -> float:
    """The test's time depends on the number and size of the embeddings alone, so one run serves every data set."""
    points = np.random.default_rng(0).normal(size=(11_000, 384)).astype(np.float32)
    return float(run_peer(reference=points[:6_000], batch=points[6_000:])["seconds"])


def batch(case: Case) -> Rows:
    rows = [{"text": text, "label": ""} for text in case.texts[:5_000]]
    ours = command("compare", case.baseline, workloads.write(case.folder / "batch.jsonl", rows), "--json").wall
    test, embedding = _alibi_seconds(), case.encoding.wall * 5_000 / 6_000
    yield (
        "`compare` on 5,000 texts, against Alibi Detect's MMD test with its embedding",
        f"{ours:.2f} s against {test:.0f} + {embedding:.0f} s, **{(test + embedding) / ours:.0f}x**",
    )


def large(case: Case) -> Rows:
    part = workloads.write(case.folder / "part.jsonl", [{"text": text, "label": ""} for text in case.texts[:100_000]])
    sampling, scanning = (
        command(name, case.baseline, part, *more, runs=1) for name, *more in (("sample", "-n", 50), ("scan",))
    )
    yield "`sample -n 50` from 100,000 texts, against `scan`", _took(sampling, scanning)
    million = case.folder / "million.jsonl"
    million.write_bytes(case.files["large"].read_bytes() * -(-1_000_000 // len(case.texts)))
    fitting = command("fit", million, "--label-field", "label", "-o", case.folder / "other", runs=1)
    yield (
        "`fit` on a million rows, against the peer on 6,000",
        f"{_took(fitting, case.encoding)}, {fitting.megabytes:,.0f} MB",
    )


def python(case: Case) -> Rows:
    count = len(case.texts)
    yield "`Baseline.score`", case.rate(count, call(lambda: Baseline.load(case.baseline).score(case.texts)))
    updating = call(lambda: Monitor(Baseline.load(case.baseline)).update(case.texts))
    yield "`Monitor.update`", case.rate(count, updating)
    encoding = median(lambda: case.static_peer.encode(case.texts))
    yield (
        "The same, against model2vec",
        f"{count / encoding.wall:,.0f}/s for it, **{encoding.wall / updating.wall:.2f}x**",
    )
    baseline = Baseline.load(case.baseline)
    ours = statistics.median(call(lambda text=text: baseline.score([text]), 1).wall for text in case.real[:300])
    theirs = statistics.median(case.peer.encode([text]).wall for text in case.real[:100])
    yield "One text through `Baseline.score`", f"{ours * 1e3:.2f} ms, **{theirs / ours:.0f}x**"
    slow = Baseline.fit(case.real[:1_000], encoder=TRANSFORMER)
    slow.score(case.real[:1])
    yield "`Baseline.score`, transformer encoder", case.rate(2_000, call(lambda: slow.score(case.real[1_000:3_000]), 1))


def _broker(case: Case) -> kafka_broker.Broker:
    if reason := kafka_broker.unavailable():
        raise SystemExit(reason)
    return kafka_broker.Broker(Path(tempfile.mkdtemp(dir=case.folder)))


def watcher(case: Case) -> Rows:
    """A scorer's share is what is left of `run` without its start and its watcher."""
    alike, baseline, count = workloads.distinct(case.name, 6_000, seed=1), case.folder / "calm", len(case.texts)
    Baseline.fit(*([row[field] for row in alike] for field in ("text", "label"))).save(baseline)
    drifting = case.texts.copy()
    drifting[::5] = [row["text"] for row in workloads.distinct("clinc150", count // 5)]
    with _broker(case) as broker:
        start = speed_kafka.starting(broker, case.folder, baseline)
        for title, texts in (("without drift", case.texts), ("with 20% new texts", drifting)):
            site = speed_kafka.filled(broker, case.folder, texts)
            whole = speed_kafka.backlog(site, baseline, count, 1).cpu
            own = speed_kafka.watching(site, baseline, count).cpu
            figure = f"{count / own:,.0f}/s, **{(whole - own - start) / own:.1f}** scorers"
            yield f"The watcher {title}, per CPU-second", f"{figure}; episodes: {site.changes().count('started')}"


def kafka(case: Case) -> Rows:
    with _broker(case) as broker:
        count = len(case.texts)
        sites = {workers: speed_kafka.filled(broker, case.folder, case.texts) for workers in (1, 2)}
        timings = [speed_kafka.backlog(site, case.baseline, count, workers) for workers, site in sites.items()]
        for title, timing in zip(("`run`", "`run --workers 2`"), timings, strict=True):
            ratio = count / timing.cpu * case.encoding.cpu / 6_000
            yield (
                f"{title}, per CPU-second",
                f"{count / timing.cpu:,.0f}/s, **{ratio:.0f}x**, {timing.megabytes:.0f} MB",
            )
        site = speed_kafka.filled(broker, case.folder, workloads.with_ids(case.texts))
        cpu = speed_kafka.backlog(site, case.baseline, count, 1).cpu
        yield "`run`, with an order number and a URL in each text, per CPU-second", f"{count / cpu:,.0f}/s"
        yield "Two workers against one, beside the broker", f"{timings[0].wall / timings[1].wall:.2f}x as fast"
        half = count / timings[0].cpu / 2
        delays = speed_kafka.latencies(broker, case.folder, case.baseline, case.texts[: int(10 * half)], half)
        yield (
            "From arrival to score at half load, median and 99%",
            "{:.0f} and {:.0f} ms".format(*np.percentile(delays, [50, 99])),
        )


def _took(ours: Timing, theirs: Timing) -> str:
    return f"{ours.wall:.2f} s, **{ours.wall / theirs.wall:.2f}** of it"


def main() -> None:
    parts = {
        "files": files,
        "growth": growth,
        "batch": batch,
        "large": large,
        "python": python,
        "kafka": kafka,
        "watcher": watcher,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--data", nargs="+", choices=DATA, default=list(DATA))
    options = parser.parse_args()
    results: dict[str, list[str]] = {}
    for package in ("detectors", "stream_monitor"):  # as an installer does, and as the peers are
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    with (
        contextlib.closing(Peer("sentence_encoder.py")) as peer,
        contextlib.closing(Peer("static_encoder.py")) as static_peer,
    ):
        for name in options.data:
            with tempfile.TemporaryDirectory() as folder:
                case = Case(name, Path(folder), peer, static_peer)
                for part in options.parts:
                    for title, figure in parts[part](case):
                        results.setdefault(title, []).append(figure)
                        print(f"{name}: {title}: {figure}", file=sys.stderr)
    table("Texts a second, and times the peer", ["", *options.data], ([title, *row] for title, row in results.items()))


if __name__ == "__main__":
    main()
