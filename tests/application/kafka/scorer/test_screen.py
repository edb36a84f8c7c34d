"""Monitors that share a run decode it once, and each gets what it would have got alone."""

import json
import random

import pytest
from confluent_kafka import Message

from stream_monitor.kafka import format_1
from stream_monitor.kafka.client.runs import Run
from stream_monitor.kafka.names import Names
from stream_monitor.kafka.scorer import decoding
from stream_monitor.kafka.scorer.scoring import Polled, Scoring
from stream_monitor.kafka.wire import OffsetRange, Quiet
from stream_monitor.settings import Watch
from tests.support.site import BAD_VALUES

TENANTS = [1, 1.0, "1", 2, "acme", True, None, [1], {"a": 1}]


def drawn_messages(texts, damaged):
    rng = random.Random(0)
    for offset, text in enumerate(texts):
        value = json.dumps({"text": text, "tenant": rng.choice(TENANTS), "meta": {"plan": rng.choice("ab")}}).encode()
        value = rng.choice([*(bad for bad, _ in BAD_VALUES), b'"a text"']) if rng.random() < damaged else value
        yield Message(offset=2 * offset, key=rng.choice([b"x", b"y", None]), value=value)


def scored(baseline, run, **settings):
    scoring = Scoring(Names("p", "m"), Watch(baseline="", topics=["t"], scores="all", **settings), {})
    (*pointers, batch), tally = scoring.score(
        Polled([(OffsetRange("t", 0, 0, run.next), [run])], Quiet()), baseline, 1, []
    )
    batch = format_1.read_scored(batch.value)
    return pointers, batch.ranges, batch.offsets, batch.observations, tally


@pytest.mark.parametrize("damaged", [0.1, 0.6])
@pytest.mark.parametrize(
    "settings",
    [
        {"filter": {"tenant": 1}},
        {"filter": {"tenant": "nobody"}},
        {"filter": {"tenant": ["acme", True], "meta.plan": "a"}, "format": "json"},
        {"filter": {decoding.KEY: "x"}, "sampling_rate": 0.5},
    ],
)
def test_sharing_a_run_changes_no_result(shop, corpus, settings, damaged):
    messages = list(drawn_messages(corpus.held_out[:200], damaged))
    alone, shared = Run(messages), Run(messages)
    shared.is_shared = True
    assert scored(shop, shared, **settings) == scored(shop, alone, **settings)


def test_a_record_is_decoded_once_for_all_and_once_by_its_own_monitor(shop, corpus, monkeypatch):
    decoded, decode = [], decoding.decode_json
    monkeypatch.setattr(decoding, "decode_json", lambda content: decoded.append(content) or decode(content))
    values = [json.dumps({"text": text, "tenant": n % 10}).encode() for n, text in enumerate(corpus.held_out[:100])]
    run = Run([Message(offset=offset, value=value) for offset, value in enumerate(values)])
    run.is_shared = True
    assert [scored(shop, run, filter={"tenant": tenant})[-1].scored for tenant in range(10)] == [10] * 10
    assert len(decoded) == 200
