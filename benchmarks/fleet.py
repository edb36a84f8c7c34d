"""Many monitors of one baseline in one process, on a real broker: `python -m benchmarks.fleet`."""

import argparse
import contextlib
import json
import tempfile
import time
from pathlib import Path

import psutil

import textdrift
from scripts.kafka_broker import Broker
from tests.support.site import Site, as_json, until

from . import workloads
from .table import table

PARTITIONS = 4


def configure(site, baseline, topics):
    """Write the settings of a monitor for each of these topics, which reads the records of its own tenant."""
    monitors = {
        f"m{tenant}": {"baseline": str(baseline), "topics": [topic], "filter": {"tenant": tenant}}
        for tenant, topic in enumerate(topics)
    }
    client = {"bootstrap.servers": site.broker.address, "session.timeout.ms": 6_000}
    path = site.folder / f"{site.prefix}.yaml"
    path.write_text(json.dumps({"kafka": client, "prefix": site.prefix, "monitors": monitors}))
    for topic in set(topics):
        site.create(PARTITIONS, topic)
    return ["--config", path, "--from-beginning"]


def send(site, topics, texts):
    """Give every tenant these texts, a few at a time."""
    for start in range(0, len(texts), 500):
        for tenant, topic in enumerate(topics):
            site.send(as_json(texts[start : start + 500], tenant=tenant), PARTITIONS, topic)


def measure(site, baseline, topics, texts):
    """Work off a backlog, and then stay idle."""
    arguments = configure(site, baseline, topics)
    send(site, topics, texts)
    run, peaks = site.start(*arguments), [0, 0, 0]
    process = psutil.Process(run.process.pid)

    def is_done():
        peaks[:] = map(max, peaks, (process.memory_info().rss / 1e6, process.num_threads(), process.num_fds()))
        time.sleep(1)
        return site.seen() == len(texts) * len(topics)

    until(is_done, "the backlog", 900)
    busy = sum(process.cpu_times()[:2])
    time.sleep(10)
    idle = (sum(process.cpu_times()[:2]) - busy) / 10
    run.stop()
    return [*(f"{peak:,.0f}" for peak in peaks), f"{len(texts) * len(topics) / busy:,.0f}", f"{idle:.0%}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--monitors", type=int, default=40)
    parser.add_argument("--texts", type=int, default=15_000, help="for each monitor")
    options = parser.parse_args()
    rows = workloads.distinct("banking77", 6_000 + options.texts)
    texts, results = [row["text"] for row in rows], []
    with tempfile.TemporaryDirectory() as name, Broker(Path(name)) as broker:
        baseline = Path(name) / "baseline"
        textdrift.Baseline.fit(texts[:6_000], [row["label"] for row in rows[:6_000]]).save(baseline)
        for title, count in (("One topic", 1), ("A topic each", options.monitors)):
            with contextlib.closing(Site(broker, Path(name))) as site:
                topics = [f"{site.topic}-{tenant % count}" for tenant in range(options.monitors)]
                results.append([title, *measure(site, baseline, topics, texts[6_000:])])
    columns = ["", "Peak MB", "Threads", "Descriptors", "Texts per CPU-second", "Of a core when idle"]
    table(f"{options.monitors} monitors in one process", columns, results)


if __name__ == "__main__":
    main()
