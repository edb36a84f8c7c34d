"""Processes with so many monitors that they share their clients and groups."""

import psutil
import pytest

from benchmarks import fleet
from tests.support.site import as_json, mixture, until


def test_forty_monitors_need_few_threads_and_descriptors(embedded, corpus, corpus_baseline):
    topics = [f"{embedded.topic}-{tenant % 2}" for tenant in range(40)]
    run = embedded.start(*fleet.configure(embedded, corpus_baseline, topics))
    fleet.send(embedded, topics, corpus.held_out[:20])
    embedded.wait_until_seen(40 * 20)
    process = psutil.Process(run.ready().process.pid)
    assert process.num_threads() <= 100
    assert process.num_fds() <= 300
    assert process.memory_info().rss < 700e6
    run.stop()


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_another_process_takes_over_and_counts_each_text_once(real, corpus, corpus_baseline, ending):
    topics = [real.topic] * 4 + [f"other-{real.topic}"]
    arguments = fleet.configure(real, corpus_baseline, topics)
    first, second = real.start(*arguments).ready(), real.start(*arguments).ready()
    fleet.send(real, topics, mixture(corpus, 600))
    real.send(as_json(mixture(corpus, 1_000, 0.5), tenant=2), fleet.PARTITIONS)
    until(lambda: first.metric("watcher") and second.metric("watcher") and second.metric("messages_total"))
    getattr(first, ending)()
    fleet.send(real, topics, mixture(corpus, 300, seed=1))
    for tenant in range(5):
        real.wait_until_seen(900 + 1_000 * (tenant == 2), monitor=f"m{tenant}")
    started = [event["data"]["monitor"] for event in real.drift_events() if event["type"].endswith("started")]
    assert (started, real.read("rejected")) == (["m2"], [])


def test_counting_goes_on_after_the_broker_crashes(own_broker, make_site, corpus, corpus_baseline):
    site = make_site(own_broker)
    topics = [site.topic] * 5
    run = site.start(*fleet.configure(site, corpus_baseline, topics))
    fleet.send(site, topics, mixture(corpus, 300))
    site.wait_until_seen(5 * 300)
    own_broker.kill()
    until(lambda: run.get("/readyz")[0] == 503)
    assert run.get("/healthz")[0] == 200
    own_broker.start()
    fleet.send(site, topics, mixture(corpus, 300, seed=1))
    site.wait_until_seen(5 * 600)
    run.ready().stop()
