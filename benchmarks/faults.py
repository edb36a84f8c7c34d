"""Fault and soak runs of `textdrift run` on a real broker. Each fails if its promise is broken.

python -m benchmarks.faults kills     1,000,000 records, 3 processes, 20 kills and a broker restart
python -m benchmarks.faults memory    10,000,000 texts with fresh ids
python -m benchmarks.faults outage    the output cluster is down for a minute
python -m benchmarks.faults writes    megabytes a day from a slow or idle monitor, in simulated time
"""

import argparse
import contextlib
import json
import random
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import textdrift
from benchmarks.tasks import task
from benchmarks.workloads import with_ids
from scripts.kafka_broker import Broker
from tests.support.simulation import Simulation
from tests.support.site import BAD_VALUES, Site, as_json, mixture, until

PARTITIONS = 8
FAST_HAND_OVER = ["-X", "session.timeout.ms=6000"]


def kills(site, split, baseline, *, records=1_000_000, kill_count=20, seed=0):
    """Send records, 1% of them bad, with one stretch of drift, while processes and the broker come and go."""
    rng = random.Random(seed)
    site.create(PARTITIONS)
    running = [site.run(baseline, *FAST_HAND_OVER) for _ in range(3)]
    for run in running:
        run.ready()
    faults = ["kill"] * kill_count + ["leave"] * (kill_count // 5 + 1) + ["broker"]
    rng.shuffle(faults)
    step, drift = records // len(faults), range(records * 4 // 10, records * 6 // 10)
    usable = onset = 0
    for number, fault in enumerate(faults):
        values = []
        for index in range(number * step, records if number == len(faults) - 1 else (number + 1) * step):
            onset = usable if index == drift.start else onset
            if rng.random() < 0.01:
                values.append(rng.choice(BAD_VALUES)[0])
            else:
                usable += 1
                values += as_json(
                    [rng.choice(split.novel if index in drift and rng.random() < 0.2 else split.held_out)]
                )
        before = sum(run.metric("messages_total") or 0 for run in running)
        site.send(values, PARTITIONS)
        # Strike while there is work in hand.
        until(lambda: sum(run.metric("messages_total") or 0 for run in running) > before)  # noqa: B023
        time.sleep(rng.uniform(0, step / 20_000))
        if fault == "broker":
            until(lambda: all(run.get("/healthz")[0] for run in running))  # without a broker, none could start
            site.broker.kill()
            site.broker.start()
            continue
        watchers = [run for run in running if run.metric("watcher")]
        victim = rng.choice(watchers if watchers and rng.random() < 0.5 else running)
        victim.kill() if fault == "kill" else victim.ready().stop()
        running[running.index(victim)] = site.run(baseline, *FAST_HAND_OVER)
    site.wait_until_seen(usable, seconds=1_800)
    until(lambda: not any(run.metric("consumer_lag") for run in running))
    assert site.seen() == usable

    summaries = site.distinct("metrics")
    assert len({record["data"]["generation"] for record in summaries}) == 1
    assert {record["data"]["seen"] for record in summaries} >= set(range(500, usable + 1, 500))
    rejected = site.read("rejected")
    assert "lost_offsets" not in {record["reason"] for record in rejected}
    assert len({(record["partition"], record["offset"]) for record in rejected}) == records - usable
    assert site.changes() == ["started", "ended"]
    delay = site.drift_events()[0]["data"]["seen"] - onset
    assert delay > 0
    repeats = len(site.messages("metrics")) - len(summaries)
    return {"usable": usable, "counted": site.seen(), "changes": site.changes(), "delay": delay, "repeats": repeats}


def memory(site, split, baseline, *, records=10_000_000):
    """Send texts that each have a fresh order number and URL, and follow the process's resident memory."""
    site.create(PARTITIONS)
    run = site.run(baseline, "--scores", "none").ready()
    process, step, megabytes = psutil.Process(run.process.pid), records // 100, []
    for start in range(0, records, step):
        site.send(as_json(with_ids(mixture(split, step, seed=start), start)), PARTITIONS)
        until(lambda: site.seen() >= start, seconds=600)  # noqa: B023
        megabytes.append(process.memory_info().rss / 1e6)
    site.wait_until_seen(records, seconds=600)
    first, later = max(megabytes[:11]), max(megabytes[11:])
    result = {
        "peak MB in the first tenth": round(first),
        "peak MB later": round(later),
        "texts per CPU-second": round(records / sum(process.cpu_times()[:2])),
        "episodes": site.changes().count("started"),
    }
    assert later < 1.1 * first, result
    return result


def outage(site, split, baseline, *, seconds=60):
    """Stop the output cluster while drifting traffic arrives."""
    site.create(2)
    run = site.run(baseline).ready()
    site.send(as_json(mixture(split, 2_000)), 2)
    site.wait_until_seen(2_000)
    site.output.kill()
    down = time.monotonic()
    site.send([*as_json(mixture(split, 3_000, 0.3, seed=1)), None], 2)
    until(lambda: "waiting for the output cluster" in run.get("/readyz")[1])
    noticed = time.monotonic() - down
    while time.monotonic() - down < seconds:
        assert (run.get("/readyz")[0], run.get("/healthz")[0]) == (503, 200)
        assert run.metric("state", state="waiting") == 1
        time.sleep(1)
    site.output.start()
    back = time.monotonic()
    site.wait_until_seen(5_000)
    recovered = time.monotonic() - back
    run.ready()
    assert site.changes() == ["started"]
    assert site.read("metrics")[-1]["data"]["seen"] == 5_000
    assert [record["reason"] for record in site.read("rejected")] == ["tombstone"]
    return {"seconds to not ready": round(noticed, 1), "seconds to deliver all after its return": round(recovered, 1)}


def writes(monkeypatch, baseline, texts, *, partitions, hours):
    """Return the megabytes a day on each topic, with one of `texts` every 5 seconds, after a warm-up."""
    simulation, rng = Simulation(monkeypatch, partitions), random.Random(0)
    process = simulation.start(baseline)
    simulation.send(rng.choices(texts, k=3_000) if texts else [], partitions)
    simulation.run(10)
    simulation.written.clear()
    count = round(hours * 720)
    for _ in range(count):
        if texts:
            simulation.produce("support", as_json([rng.choice(texts)])[0], partition=rng.randrange(partitions))
        simulation.run(5)
    assert process.seen == (3_000 + count if texts else 0) and not process.status.unready()
    return {topic.split(".")[1]: round(size / 1e6 * 24 / hours, 1) for topic, size in simulation.written.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("run", choices=["kills", "memory", "outage", "writes"])
    name = parser.parse_args().run
    banking = task("banking", 0)
    split = SimpleNamespace(held_out=banking.same, novel=banking.new)
    if name == "writes":
        fitted = textdrift.Baseline.fit(banking.reference, banking.labels)
        for texts, partitions, hours in ((banking.same, 4, 8), ([], 4, 2), ([], 400, 1)):
            with pytest.MonkeyPatch.context() as monkeypatch:
                result = writes(monkeypatch, fitted, texts, partitions=partitions, hours=hours)
            print(
                json.dumps({"idle": not texts, "partitions": partitions, "hours": hours, "MB a day": result}),
                flush=True,
            )
        return
    with contextlib.ExitStack() as stack:
        folder, other = (Path(stack.enter_context(tempfile.TemporaryDirectory())) for _ in range(2))
        textdrift.Baseline.fit(banking.reference, banking.labels).save(baseline := folder / "banking.baseline")
        output = stack.enter_context(Broker(other)) if name == "outage" else None
        site = stack.enter_context(contextlib.closing(Site(stack.enter_context(Broker(folder)), folder, output)))
        began = time.monotonic()
        result = {"kills": kills, "memory": memory, "outage": outage}[name](site, split, baseline)
    print(json.dumps({**result, "seconds": round(time.monotonic() - began)}))


if __name__ == "__main__":
    main()
