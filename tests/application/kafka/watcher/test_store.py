"""Snapshots that span records, under crashes, compaction and a stale writer."""

import random

import pytest

from stream_monitor.kafka.client import clients
from stream_monitor.kafka.client.publisher import Publisher
from stream_monitor.kafka.watcher import schedule
from stream_monitor.kafka.watcher.state import Announcement, WatcherState
from stream_monitor.kafka.watcher.store import Fenced, SnapshotStore
from stream_monitor.status import Pulse
from tests.support.simulation import NAMES, Crash
from textdrift import BaselineError

DAY = 86_400


def take_over(client=None):
    store = SnapshotStore(NAMES, Publisher(clients.producer(client), Pulse("test")), clients.reader(client, "test"))
    return store, store.take_over()


def save(store, seen, size=2_000_000):
    store.save(WatcherState(seen=seen), Announcement(), random.Random(seen).randbytes(size))


def test_a_snapshot_larger_than_a_record_on_a_broker(site):
    client = {"bootstrap.servers": site.broker.address}
    site.create(topic=NAMES.snapshots)
    first, nothing = take_over(client)
    save(first, 1)
    first.save(WatcherState(seen=1, covers=9), Announcement())
    _, snapshot = take_over(client)
    assert (nothing, snapshot.state.covers, snapshot.monitor) == (None, 9, random.Random(1).randbytes(2_000_000))
    with pytest.raises(Fenced):
        save(first, 2, 1_000)
    assert take_over(client)[1].state.seen == 1


@pytest.mark.parametrize("survivors", range(11))
@pytest.mark.parametrize("fault", ["crash", "successor"])
def test_an_interrupted_snapshot_leaves_a_whole_one_and_no_litter(simulation, fault, survivors):
    store, _ = take_over()
    save(store, 1)
    countdown, successors = iter(range(survivors, -99, -1)), []

    def interrupt(*_):
        if next(countdown) == 0:
            if fault == "crash":
                raise Crash
            successors.append(take_over())

    simulation.before_write = interrupt
    with pytest.raises((Crash, Fenced)):
        save(store, 2)
    simulation.compact(NAMES.snapshots)
    store, snapshot = take_over()
    assert snapshot.state.seen == (2 if survivors >= 5 else 1)  # three parts, the state and the commit
    assert snapshot.monitor == random.Random(snapshot.state.seen).randbytes(2_000_000)
    assert all(found == snapshot for _, found in successors)

    save(store, 3, 10)
    simulation.compact(NAMES.snapshots)
    assert sum(map(len, simulation.values(NAMES.snapshots))) < 1_000


@pytest.mark.parametrize("key", ["support", "support/7/commit"])
def test_a_damaged_or_newer_snapshot_is_refused(simulation, key):
    simulation.produce(NAMES.snapshots, b"\x81\xa6format\x03", key)
    with pytest.raises(BaselineError, match=r"textdrift\.snapshots\.support"):
        take_over()


@pytest.mark.parametrize("size", [300_000, 1_000_000, 10_000_000])
def test_a_week_of_one_text_in_five_seconds_with_an_event_every_ten_minutes(size):
    plan, saves = schedule.Schedule(0), [0]
    for now in range(5, 7 * DAY, 5):
        plan.note_read(1_500)
        if plan.due(now, counted=True, urgent=now % 600 == 0):
            plan.note_saved(now, size)
            saves.append(now)
    assert len(saves) * size / 7 < 65e6
    assert max(later - earlier for earlier, later in zip(saves, saves[1:], strict=False)) <= 4 * 3_600  # noqa: RUF007


def test_heavy_traffic_is_saved_every_five_seconds():
    plan = schedule.Schedule(0)
    plan.note_saved(0, 1_000_000)
    plan.note_read(5_000_000)
    assert (plan.due(4, counted=True), plan.due(5, counted=True)) == (False, True)
