"""The user's own patterns and the offsets-only mode, wherever text leaves the product."""

import json
import random

import pytest

from tests.kafka.harness import as_json
from textdrift import InputError, Masking, Monitor, MonitorSettings

SECRET = r"(?i)agent \w+"


@pytest.fixture(scope="module")
def private(corpus):
    return [f"{text} Agent Zorblax" for text in corpus.novel * 2]


@pytest.mark.parametrize(
    ("patterns", "text", "masked"),
    [
        ([r"ORD-\d+"], "ORD-12345678 from a@b.org", "[hidden] from [email]"),
        (["smith"], "ask john.smith@example.com, or smith", "ask [hidden], or [hidden]"),
        (["1111"], "card 4000 1111 2222 3333 now", "card [hidden] now"),
        (["ab", "bcd", "x*"], "abcde", "[hidden]e"),
        ("王小明", "我是王小明。", "我是[hidden]。"),
    ],
)
def test_patterns(patterns, text, masked):
    assert Masking(patterns)(text) == masked


def test_masking_twice_changes_nothing_and_no_match_survives():
    rng, masking = random.Random(0), Masking([r"id\w*", r"e\d"])
    for _ in range(500):
        once = masking("".join(rng.choices(["id", "e", "7", " ", "x", "é", "."], k=12)))
        assert masking(once) == once
        assert "id" not in once.replace("[hidden]", "")


@pytest.mark.parametrize("patterns", [["ok", "Zorblax("], [7], [b"bytes"], ["a"] * 101])
def test_bad_patterns_are_refused_without_quoting_them(patterns):
    with pytest.raises(InputError, match="mask pattern") as refused:
        Masking(patterns)
    assert "Zorblax" not in str(refused.value)


def test_words_and_snapshots_are_masked_too(shop, private):
    assert "zorblax" in Monitor(shop).update(private)[0].words
    monitor = Monitor(shop, MonitorSettings(masking=Masking([SECRET])))
    (event,) = monitor.update(private)
    assert event.words
    assert "zorblax" not in (repr(event) + event.summary).lower()
    assert "hidden" not in event.words
    assert b"Zorblax" not in monitor.snapshot()


def test_new_settings_cover_texts_that_were_scored_before(shop, private):
    before = Monitor(shop)
    before.update(private)
    after = Monitor.restore(shop, before.snapshot(), MonitorSettings(masking=Masking([SECRET])))
    assert "Zorblax" in repr(before.topics())
    assert "zorblax" not in repr(after.topics()).lower()


def test_offsets_only_changes_no_verdict_and_no_sample(shop, drifting):
    usual = Monitor(shop).update(drifting)[0]
    bare = Monitor(shop, MonitorSettings(masking=Masking(offsets_only=True))).update(drifting)[0]
    assert (bare.seen, bare.drifted_share) == (usual.seen, usual.drifted_share)
    assert [one.position for one in bare.examples] == [one.position for one in usual.examples]
    assert {one.text for topic in bare.topics for one in topic.examples + bare.examples} == {"[hidden]"}
    assert not bare.words
    assert not any(topic.words for topic in bare.topics)


@pytest.mark.parametrize("command", ["scan", "sample"])
def test_commands(cli, save, refusal, corpus_baseline, private, command):
    arguments = command, corpus_baseline, save(private)
    assert "[hidden]" in (shown := cli(*arguments, "--mask", SECRET).stdout)
    assert "zorblax" not in shown.lower()
    assert "mask pattern 1" in refusal(cli(*arguments, "--mask", "("))


@pytest.mark.parametrize("options", [("--mask", SECRET), ("--offsets-only",)])
def test_nothing_hidden_reaches_any_topic(embedded, cli, corpus_baseline, private, validate, options, tmp_path):
    embedded.create()
    run = embedded.run(corpus_baseline, *options).ready()
    embedded.send(as_json(private))
    embedded.wait_until_seen(len(private))
    assert run.metric("estimated_accuracy") < 0.3
    run.stop()
    kinds = ["events", "samples", "metrics", *(f"{kind}.{embedded.topic}" for kind in ("scored", "snapshots"))]
    published = {kind: b"".join(message.value() for message in embedded.messages(kind)).lower() for kind in kinds}
    assert all(value and b"zorblax" not in value for value in published.values())
    assert any(b"battery" in value for value in published.values()) == (options[0] == "--mask")
    for kind in kinds[:3]:
        validate(kind, json.loads(embedded.messages(kind)[0].value()))
    place = "--bootstrap-servers", embedded.broker.address, "--prefix", embedded.prefix, "--monitor", embedded.topic
    assert cli("report", corpus_baseline, *place, "--no-umap", "-o", tmp_path / "a.html").returncode == 0
    assert ("There is no map" in (tmp_path / "a.html").read_text("utf-8")) == (options[0] == "--offsets-only")
