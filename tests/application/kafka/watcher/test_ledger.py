"""The watcher as a pure function of the scored log, on real scores."""

import json
import random

import numpy as np
import pytest
from confluent_kafka import Message

import textdrift
from stream_monitor.kafka import agreement, format_1, wire
from stream_monitor.kafka.client.runs import Run
from stream_monitor.kafka.names import Names
from stream_monitor.kafka.scorer import scoring
from stream_monitor.kafka.watcher import merge
from stream_monitor.kafka.watcher.ledger import Ledger
from stream_monitor.kafka.watcher.state import Announcement, Snapshot
from stream_monitor.kafka.wire import NewEpoch, OffsetRange, Quiet, ScoredBatch, Topic
from stream_monitor.settings import Watch
from tests.support.site import mixture

NAMES = Names("p", "m")
TOPICS = [Topic("t", "id", 3)]
EPOCH = 1_700_000_000 * 10**9
WATCH = Watch(baseline="", topics=["t"])
SETTINGS = agreement.digests(WATCH)


@pytest.fixture(scope="module")
def partitions(baseline, corpus):
    """Three partitions of 4,000 texts in all, with sparse offsets, tied and wrong times, and late drift."""
    rng, texts = np.random.default_rng(0), np.array(mixture(corpus, 2_000) + mixture(corpus, 2_000, 0.4), object)
    owner = rng.choice(3, len(texts), p=[0.6, 0.3, 0.1])
    times = 10**12 + np.arange(len(texts)) // 20 + rng.integers(2, size=len(texts))
    times[rng.choice(len(times), 30)] += rng.choice([300_000, -300_000, -(10**12)], 30)
    own = [owner == partition for partition in range(3)]
    return [(times[rows], baseline.observe(texts[rows], position=2 * np.arange(rows.sum()))[1]) for rows in own]


def batch_of(baseline, span, times, rows, quiet=()):
    columns = rows.position.tobytes(), times.tobytes()
    return ScoredBatch(baseline.id, EPOCH, 10**12, 1.0, TOPICS, [span], Quiet.of(quiet, 2 * 10**12), *columns)


def scored_log(baseline, partitions, seed):
    """Cut the partitions into batches at random, going back now and then as a restarted scorer does."""
    rng, cursors = random.Random(seed), dict.fromkeys(range(3), 0)
    log = [wire.encode(NewEpoch(baseline.id, EPOCH, SETTINGS))]
    while cursors:
        partition = rng.choice(list(cursors))
        times, rows = partitions[partition]
        start = max(cursors[partition] - (rng.randrange(200) if rng.random() < 0.2 else 0), 0)
        cursors[partition] = end = min(start + rng.randrange(1, 300), len(rows))
        span = OffsetRange("t", partition, 2 * start, 2 * end, end - start, end - start)
        if end == len(rows):
            del cursors[partition]
        batch = batch_of(baseline, span, times[start:end], rows[start:end], [("t", partition)] * (end == len(rows)))
        log += scoring.encode_in_pieces(batch, rows[start:end])
    return log


def snapshot_of(ledger):
    return Snapshot(ledger.saved_state(), Announcement(), ledger.monitor.snapshot())


def watch(baseline, log, crash=lambda: False):
    """Apply the log, going on from a snapshot whenever `crash` says so."""
    ledger, records = Ledger(NAMES, baseline, WATCH), []
    while (offset := ledger.next_offset or 0) < len(log):
        records += ledger.apply(offset, log[offset])
        if ledger.current and offset >= (ledger.state.covers or 0) and crash():
            ledger = Ledger(NAMES, baseline, WATCH, snapshot_of(ledger))
    return ledger, records


@pytest.fixture(scope="module")
def expected(baseline, partitions):
    ledger, records = watch(baseline, scored_log(baseline, partitions, 0))
    assert ledger.state.seen == 4_000
    assert NAMES.events in {record.topic for record in records}
    return records


@pytest.mark.parametrize("seed", range(1, 6))
def test_outputs_do_not_depend_on_batches_repeats_or_restarts(baseline, partitions, expected, seed, monkeypatch):
    monkeypatch.setattr(wire, "MAX_RECORD_BYTES", 10_000)
    log, rng = scored_log(baseline, partitions, seed), random.Random(seed)
    assert max(map(len, log)) <= 10_000
    assert watch(baseline, log, lambda: rng.random() < 0.2)[1] == expected


@pytest.mark.parametrize("seed", range(3))
def test_records_of_more_texts_than_fit_in_a_batch_are_counted_once(baseline, corpus, seed, monkeypatch):
    monkeypatch.setattr(wire, "MAX_RECORD_BYTES", 10_000)
    rng, offsets = random.Random(seed), np.arange(3)
    rows = baseline.observe(mixture(corpus, 500), position=np.repeat(offsets, [200, 1, 299]))[1]
    quiet = Quiet.of([("t", number) for number in range(3)], 2 * 10**12)
    span, columns = OffsetRange("t", 0, 0, 3, 3, 500), (offsets.tobytes(), (10**12 + offsets).tobytes())
    pieces = list(
        scoring.encode_in_pieces(ScoredBatch(baseline.id, EPOCH, 0, 1.0, TOPICS, [span], quiet, *columns), rows)
    )
    assert max(map(len, pieces)) <= 10_000
    log = [wire.encode(NewEpoch(baseline.id, EPOCH, SETTINGS))]
    log += [*pieces[: rng.randrange(len(pieces))], *pieces[: rng.randrange(len(pieces))], *pieces, *pieces]
    ledger, records = watch(baseline, log, lambda: rng.random() < 0.3)
    assert (ledger.state.seen, ledger.merge.buffered, ledger.lost) == (500, 0, 0)
    assert records == watch(baseline, [log[0], *pieces])[1]


def test_a_partition_that_never_reports_cannot_fill_the_memory(baseline, partitions, monkeypatch):
    monkeypatch.setattr(merge, "MAX_BUFFERED", 500)
    log = scored_log(baseline, partitions, 0)
    ledger, _ = watch(baseline, [log[0], *(one for one in log[1:] if format_1.read_scored(one).ranges[0].partition)])
    assert 0 < ledger.merge.buffered <= 500
    assert ledger.state.seen + ledger.merge.buffered == len(partitions[1][0]) + len(partitions[2][0])


def test_a_restart_with_another_baseline_ends_the_episode_and_ignores_old_scores(baseline, other_baseline, partitions):
    log = scored_log(baseline, partitions, 0)
    before, _ = watch(baseline, log)
    ledger = Ledger(NAMES, other_baseline, WATCH, snapshot_of(before))
    record, *_ = ledger.apply(len(log), wire.encode(NewEpoch(other_baseline.id, EPOCH + 1, SETTINGS)))
    event = json.loads(record.value)
    assert (event["type"], event["data"]["baseline"]) == ("textdrift.drift.ended", baseline.id)
    times, rows = partitions[0]
    late = batch_of(baseline, OffsetRange("t", 0, 0, 10**6, len(rows), len(rows)), times, rows)
    late.observations = rows.to_bytes()
    assert ledger.apply(len(log) + 1, wire.encode(late)) == []
    assert ledger.merge.progress() == before.merge.progress()


def test_an_unreadable_batch_stops_the_count_instead_of_leaving_a_hole(baseline, partitions):
    log = scored_log(baseline, partitions, 0)
    ledger, records = watch(baseline, [*log[:5], log[5][:-10], *log[6:]])
    assert not ledger.current
    assert NAMES.rejected not in {record.topic for record in records}


def test_the_record_key_reaches_the_watcher_as_the_conversation(baseline, corpus):
    watch = Watch(baseline="", topics=["t"], conversation_key=True, scores="none")
    keys = [b"a", b"b", None, b"a"]
    messages = [Message(offset=n, key=key, value=corpus.held_out[n].encode()) for n, key in enumerate(keys)]
    polled = scoring.Polled([(OffsetRange("t", 0, 0, 4), [Run(messages)])], Quiet())
    (record,), _ = scoring.Scoring(NAMES, watch, {}).score(polled, baseline, EPOCH, TOPICS)
    a, b, none, again = textdrift.Observations.from_bytes(format_1.read_scored(record.value).observations).conversation
    assert a == again != b
    assert a and b and not none
