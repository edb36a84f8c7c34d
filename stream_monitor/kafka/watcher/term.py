"""One process's time as the watcher, from its claim until it steps down or is fenced. It owns the order of writes."""

import time
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from confluent_kafka import OFFSET_BEGINNING, KafkaError, Message, TopicPartition

from textdrift import Monitor, View

from ...status import Pulse, Status, Verdict, log
from .. import wire
from ..baseline_file import BaselineFile
from ..client import clients
from ..client.publisher import Outgoing, Publisher
from ..client.reading import Reader
from ..crew import computed
from ..names import Names
from ..wire import NewEpoch
from .feed import Feed
from .ledger import Ledger
from .schedule import Schedule
from .state import Announcement, WatcherState
from .store import SnapshotStore

POLL_RECORDS = 20
POLL_SECONDS = 0.1
EPOCH_SECONDS = 10
"""The least time between two requests for a new epoch, while the first has not ended the need."""
PAUSE_SECONDS = 3
"""After a longer pause, a watcher makes sure that it still is one. By default, no broker ends a session this soon."""
MAX_HEARTBEAT_SECONDS = 30


class _Counts(NamedTuple):
    seen: int
    lost: int
    accepted: int
    dropped: int
    horizon: int

    @classmethod
    def of(cls, ledger: Ledger) -> "_Counts":
        return cls(ledger.state.seen, ledger.lost, ledger.accepted, ledger.dropped, ledger.merge.horizon)


class Term:
    """Its methods raise `Fenced`, or `KafkaException` if the snapshots topic cannot be read. Either ends it."""

    def __init__(
        self, names: Names, status: Status, pulse: Pulse, publisher: Publisher, reader: Reader, baseline: BaselineFile
    ) -> None:
        self._names, self._status, self._pulse, self._baseline = names, status, pulse, baseline
        self._publisher, self._reader = publisher, reader
        self._sure_at = time.monotonic()
        self._store = SnapshotStore(names, publisher, reader)
        snapshot = self._store.take_over()
        self._ledger = ledger = Ledger(names, baseline.current, status.watch, snapshot)
        self._saved = snapshot.state if snapshot else WatcherState()
        self._deliver(ledger.unsent)
        start = OFFSET_BEGINNING if ledger.next_offset is None else ledger.next_offset
        reader.assign([TopicPartition(names.scored, 0, start)])
        now = time.monotonic()
        self._heartbeat_seconds = min(status.watch.stall_after / 4, MAX_HEARTBEAT_SECONDS)
        self._schedule, self._feed = Schedule(now), Feed(names, self._heartbeat_seconds)
        self._viewed: tuple[Monitor | None, int] = None, 0
        self._advanced = self._unblocked = now
        self._asked_at = self._dropped_at = float("-inf")
        log.info("%s: watching from text %d", status.name, ledger.state.seen)

    def step(self) -> int:
        """Apply what has arrived in the scored log, and return how many records that was."""
        ledger = self._ledger
        ledger.baseline = self._baseline.current
        before = _Counts.of(ledger)
        self._make_sure()
        messages = self._reader.consume(POLL_RECORDS, POLL_SECONDS)
        outputs, heard = computed(partial(self._apply, messages)) if messages else ([], 0)

        # The order that loses nothing: outputs, then the snapshot that covers them, then word to the scorers.
        self._publish(outputs)
        now = time.monotonic()
        if ledger.current and self._snapshot_due(now, urgent=ledger.lost > before.lost):
            self._save()
        if ledger.current:
            self._deliver(self._feed.news(ledger, now))
        self._ask_for_epoch(now)
        self._note_health(before, now)
        self._show(now)
        return heard

    def finish(self) -> None:
        if self._ledger.current:
            self._save()

    def _apply(self, messages: list[Message]) -> tuple[list[Outgoing], int]:
        ledger, outputs, heard = self._ledger, [], 0
        for message in messages:
            if (error := message.error()) is None:
                outputs += ledger.apply(message.offset() or 0, message.value() or b"")
                heard += 1
                self._schedule.note_read(len(message))
                self._pulse.beat()
            elif error.code() != KafkaError._PARTITION_EOF:
                clients.raise_if_lasting(error, f"topic {self._names.scored}")
            elif (message.offset() or 0) < (ledger.next_offset or 0) or ledger.replaying_past(message.offset() or 0):
                ledger.lose_track("the log has shrunk")
                ledger.next_offset = message.offset()
        return outputs, heard

    def _publish(self, outputs: list[Outgoing]) -> None:
        """From the first event on, outputs are announced before they go out.

        A successor with another baseline or other settings cannot replay its way to them, and would otherwise never end
        an episode that started just before a crash. The announcement also fences: a stale watcher cannot write one.
        """
        ledger, events = self._ledger, self._names.events
        first = next((index for index, output in enumerate(outputs) if output.topic == events), len(outputs))
        self._deliver(outputs[:first])
        if not (unsent := outputs[first:]):
            return
        announcement = None
        if ledger.current and self._snapshot_due(time.monotonic(), urgent=True):
            self._save(unsent)
            announcement = Announcement()
        elif self._store.has_monitor:
            announcement = Announcement(ledger.next_offset or 0, closing=ledger.closing())
            self._store.save(self._saved, Announcement(announcement.covers, unsent, announcement.closing))
        self._deliver(unsent)
        if announcement:
            self._store.save(self._saved, announcement)

    def _snapshot_due(self, now: float, *, urgent: bool) -> bool:
        state = self._ledger.state
        return self._began_anew() or self._schedule.due(now, counted=state.rows != self._saved.rows, urgent=urgent)

    def _began_anew(self) -> bool:
        state, saved = self._ledger.state, self._saved
        return (state.epoch, state.generation) != (saved.epoch, saved.generation) or not self._store.has_monitor

    def _save(self, unsent: Sequence[Outgoing] = ()) -> None:
        ledger = self._ledger
        assert ledger.monitor is not None
        changed = self._began_anew() or ledger.state.rows != self._saved.rows
        state, monitor = ledger.saved_state(), computed(ledger.monitor.snapshot) if changed else None
        self._make_sure()
        size = self._store.save(state, Announcement(unsent=list(unsent)), monitor)
        self._saved = state
        self._schedule.note_saved(time.monotonic(), size)

    def _ask_for_epoch(self, now: float) -> None:
        """The watcher's baseline and settings are the monitor's. They take effect when read back from the log."""
        ledger, names = self._ledger, self._names
        if not ledger.needs_epoch:
            if self._status.dropping_since is None:
                self._asked_at = float("-inf")
        elif now - self._asked_at > EPOCH_SECONDS:
            self._store.check()
            epoch = NewEpoch(ledger.baseline.id, time.time_ns(), ledger.settings)
            self._deliver([Outgoing(names.scored, names.monitor, wire.encode(epoch), partition=0)])
            self._asked_at = now

    def _make_sure(self) -> None:
        if time.monotonic() - self._sure_at > PAUSE_SECONDS:
            self._store.check()
        self._sure_at = time.monotonic()

    def _deliver(self, records: Sequence[Outgoing]) -> None:
        if records:
            self._make_sure()
            self._publisher.deliver(records)

    def _note_health(self, before: _Counts, now: float) -> None:
        ledger, status = self._ledger, self._status
        after = _Counts.of(ledger)
        if after.lost > before.lost:
            status.lost, status.lost_at = status.lost + after.lost - before.lost, now
        if after.seen != before.seen:
            self._advanced = self._unblocked = now
        elif after.accepted > before.accepted and (not ledger.merge.buffered or after.horizon > before.horizon):
            self._unblocked = now
        # Batches are dropped for a moment in every change of epoch, so only a gap that goes on is reported.
        if after.dropped > before.dropped:
            status.dropping_since, self._dropped_at = status.dropping_since or now, now
        elif after.accepted > before.accepted and now - self._dropped_at > 2 * self._heartbeat_seconds:
            status.dropping_since = None

    def _view(self) -> View | None:
        """Make the view again only when it can have changed, which is not ten times a second on a quiet stream."""
        monitor, shown = self._ledger.monitor, self._status.verdict
        if monitor and shown and self._viewed == (monitor, self._ledger.state.rows):
            return shown.view
        self._viewed = monitor, self._ledger.state.rows
        return monitor.view if monitor else None

    def _show(self, now: float) -> None:
        ledger = self._ledger
        self._make_sure()
        self._pulse.started |= ledger.current and not ledger.needs_epoch
        self._status.verdict = Verdict(
            view=self._view(),
            current=ledger.current,
            made=self._sure_at,
            paged=ledger.state.paged,
            buffered=ledger.merge.buffered,
            texts_per_second=ledger.texts_per_second,
            advanced=self._advanced,
            unblocked=self._unblocked,
        )
        if self._status.has_topic and ledger.state.baseline:
            states = [name for name, holds in self._status.states().items() if holds]
            self._deliver(self._feed.status(ledger.state, states, now))
