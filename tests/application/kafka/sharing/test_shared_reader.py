"""Taps on one reader, against a broker."""

import itertools
import random
from functools import partial

import pytest
from confluent_kafka import KafkaError, TopicPartition

from stream_monitor.kafka.client import clients
from stream_monitor.kafka.client.cluster import Cluster
from stream_monitor.kafka.sharing import reader, tap
from stream_monitor.kafka.sharing.reader import SharedReader
from stream_monitor.kafka.sharing.tap import Tap
from tests.support.site import until

RECORDS = 3_000
END = "end"


@pytest.fixture
def shared(embedded, monkeypatch):
    """Queues are small here. `fetched` counts the records that its consumers have taken from the broker."""
    for module in (reader, tap):
        for name, size in (("HUNGRY", 50_000), ("FED", 200_000), ("FULL", 400_000)):
            monkeypatch.setattr(module, name, size)
    monkeypatch.setattr(reader, "_HANDED_AT_ONCE", 100)
    hand_out = SharedReader._hand_out_records

    def counting(self, lane, run):
        self.fetched += len(run)
        hand_out(self, lane, run)

    monkeypatch.setattr(SharedReader, "_hand_out_records", counting)
    embedded.create()
    client = {"bootstrap.servers": embedded.broker.address}
    one = SharedReader("reader", Cluster(client), partial(clients.reader, client, "test", out_of_range="error"))
    one.fetched = 0
    yield one
    one.close()
    assert one.failure is None


def opened(shared, topic, offset=0, partitions=1):
    one = Tap(shared)
    one.assign([TopicPartition(topic, number, offset) for number in range(partitions)])
    return one


def take(one, heard, count=100):
    """Note each partition's offsets, and say whether the latest word of each was its end."""
    for message in one.consume(count, 0.002):
        heard.setdefault(message.partition(), []).append(END if message.error() else message.offset())
    return bool(heard) and all(own[-2:] == [RECORDS - 1, END] or own[-2:] == [END, END] for own in heard.values())


def offsets(heard):
    return [offset for offset in heard if offset != END]


def drain(taps, heard):
    for _ in range(30_000):
        at_end = [take(one, own) and RECORDS - 1 in own[0][-9:] for one, own in zip(taps, heard, strict=True)]
        if all(at_end):
            return
    raise AssertionError("a tap never came to the end")


def test_a_topic_is_read_once_for_all_that_keep_up(embedded, shared):
    taps, heard = [opened(shared, embedded.topic) for _ in range(8)], [{} for _ in range(8)]
    embedded.send([b"x"] * RECORDS)
    drain(taps, heard)
    assert all(offsets(own[0]) == list(range(RECORDS)) for own in heard)
    assert shared.fetched == RECORDS


def test_in_a_backlog_the_quick_wait_for_those_that_keep_up(embedded, shared, monkeypatch):
    monkeypatch.setattr(reader, "BATCH_RECORDS", 100)
    monkeypatch.setattr(reader, "PATIENCE_SECONDS", (60, 60))
    taps, heard = [opened(shared, embedded.topic) for _ in range(3)], [[] for _ in range(3)]
    with shared.lock:
        embedded.send([b"x"] * RECORDS)
    for number in itertools.islice(itertools.cycle([0] * 20 + [1, 0, 2]), 100_000):
        runs = taps[number].take_runs(0.002)
        heard[number] += [offset for run in runs if not run.error for offset in run.offsets]
        if sum(map(len, heard)) == 3 * RECORDS:
            break
    assert heard == [list(range(RECORDS))] * 3
    assert shared.fetched == RECORDS


def test_one_that_lags_holds_up_no_other_and_catches_up(embedded, shared, monkeypatch):
    monkeypatch.setattr(reader, "BATCH_RECORDS", 100)
    quick, slow, heard = opened(shared, embedded.topic), opened(shared, embedded.topic), {}
    embedded.send([b"x"] * RECORDS)
    until(lambda: any(run.next == RECORDS for run in quick.take_runs(0.01) if not run.error), "the quick one to finish")
    assert slow.wanted[embedded.topic, 0] < RECORDS / 2
    drain([slow], [heard])
    assert offsets(heard[0]) == list(range(RECORDS))
    until(lambda: sum(len(lane.places) for lane in shared._lanes) == 1, "both to share a consumer again")


@pytest.mark.parametrize("seed", range(3))
def test_each_tap_gets_its_own_stretch_whatever_the_others_do(embedded, shared, seed):
    rng = random.Random(seed)
    embedded.send([b"x"] * (2 * RECORDS), 2)
    starts = [rng.randrange(RECORDS) for _ in range(7)]
    taps, heard = [opened(shared, embedded.topic, start, 2) for start in starts], [{} for _ in starts]
    for _ in range(600):
        number = rng.randrange(len(taps))
        take(taps[number], heard[number], rng.choice([1, 10, 100]))
        if rng.random() < 0.02:
            starts[number], heard[number] = rng.randrange(RECORDS), {}
            taps[number].assign([TopicPartition(embedded.topic, one, starts[number]) for one in range(2)])
    for one, own in zip(taps, heard, strict=True):
        until(partial(lambda one, own: take(one, own, RECORDS) and len(own) == 2, one, own))
    for start, own in zip(starts, heard, strict=True):
        assert offsets(own[0]) == offsets(own[1]) == list(range(start, RECORDS))
    assert len(shared._lanes) <= reader.MOST_CONSUMERS


def test_an_offset_out_of_range_is_told_only_to_its_tap(embedded, shared):
    embedded.send([b"x"] * RECORDS)
    sound, lost, heard = opened(shared, embedded.topic), opened(shared, embedded.topic, 10 * RECORDS), {}
    assert lost.poll(60).error().code() == KafkaError._AUTO_OFFSET_RESET
    drain([sound], [heard])
    assert heard[0][:RECORDS] == list(range(RECORDS))


def test_a_full_tap_still_hears_that_a_quiet_partition_is_no_longer(embedded, shared):
    one = opened(shared, embedded.topic, partitions=2)
    until(lambda: len(one.at_end) == 2)
    with shared.lock:
        one.load += tap.FULL
    embedded.send([b"x"], partition=1)
    until(lambda: one.wanted[embedded.topic, 1] == 1)
    assert [message.value() for message in one.consume(100, 0) if not message.error()] == [b"x"]
