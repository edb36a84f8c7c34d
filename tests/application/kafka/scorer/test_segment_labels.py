"""Metrics by segment: only for named fields, masked, and capped."""

import json

from confluent_kafka import Message
from prometheus_client import generate_latest

from stream_monitor.kafka.client.runs import Run
from stream_monitor.kafka.names import Names
from stream_monitor.kafka.scorer import segment_labels
from stream_monitor.kafka.scorer.scoring import Polled, Scoring
from stream_monitor.kafka.scorer.segment_labels import OTHER, SegmentLabels
from stream_monitor.kafka.wire import OffsetRange, Quiet
from stream_monitor.settings import Watch
from stream_monitor.status import Status
from stream_monitor.web.metrics import _Monitors

WATCH = Watch(baseline="", topics=["t"], segment_field=["tenant", "request"])


def test_texts_and_flags_by_segment_reach_the_metrics(shop, corpus):
    tenants = ["acme"] * 30 + ['a"b\njo@example.com'] * 20 + ["rare"]
    texts = corpus.held_out[:30] + corpus.novel[:21]
    values = [
        json.dumps({"text": text, "tenant": tenant}).encode() for text, tenant in zip(texts, tenants, strict=True)
    ]
    messages = [Message(offset=offset, value=value) for offset, value in enumerate(values)]
    polled = Polled([(OffsetRange("t", 0, 0, 51), [Run(messages)])], Quiet())
    status = Status("m", WATCH)
    status.count(Scoring(Names("p", "m"), WATCH, {}).score(polled, shop, 1, [])[1])
    page = generate_latest(_Monitors([status])).decode()
    assert 'textdrift_segment_messages_total{field="tenant",monitor="m",value="acme"} 30.0' in page
    assert 'textdrift_segment_messages_total{field="tenant",monitor="m",value="[other]"} 1.0' in page
    assert "example.com" not in page and "rare" not in page
    assert status.tally.segment_flagged.total() == status.tally.flagged["combined"] > 0


def test_series_are_capped():
    labels, segments = SegmentLabels(WATCH), set()
    for batch in range(10):
        values = (
            {"tenant": f"t{batch}-{row % 20}", "request": f"r{batch}-{row}", "model": "x"} for row in range(1_000)
        )
        keys = list(map(json.dumps, values))
        labels.learn(keys)
        segments |= labels.count(keys).keys()
    assert {value for field, value in segments if field != "tenant"} == {OTHER}
    assert len(segments) == segment_labels.MOST_VALUES + 2
