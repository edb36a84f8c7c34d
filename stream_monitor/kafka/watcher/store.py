"""Snapshots on a compacted topic: of any size, safe against a crash at any point, and fenced.

A snapshot is some parts and then a commit, all under keys that are never used twice, so compaction cannot harm the
snapshot before. That one's keys are deleted only once the commit is confirmed.

A watcher begins by writing a claim, and from then on knows the offset at which each of its records must land. If a
successor has written a claim meanwhile, they land elsewhere. The commit is then void for every reader, and the writer
learns that it is `Fenced`. This needs no transactions, which not every service offers.
"""

import zlib
from functools import partial

from confluent_kafka import TopicPartition
from msgspec import msgpack

from textdrift import BaselineError

from .. import format_1
from ..client import reading
from ..client.clients import TIMEOUT
from ..client.publisher import Outgoing, Publisher
from ..crew import computed
from ..names import Names
from ..wire import MAX_RECORD_BYTES
from .state import Announcement, Commit, Extent, Snapshot, WatcherState

_CLAIM = msgpack.encode({"format": 2})
_FASTEST = 1


class Fenced(Exception):
    """Another process has acted as the watcher, so this one's state may be out of date."""


def damaged(names: Names, error: Exception) -> BaselineError:
    return BaselineError(
        f"the snapshot on {names.snapshots} is damaged or from a newer release ({error}). "
        "Upgrade textdrift, or delete that topic to start afresh"
    )


def _compressed(content: bytes) -> bytes:
    """Most of a snapshot is vectors and hashes, in which a search for repeated strings finds little but runs."""
    compressor = zlib.compressobj(_FASTEST, strategy=zlib.Z_RLE)
    return compressor.compress(content) + compressor.flush()


class SnapshotStore:
    """Methods that read raise `KafkaException` if the cluster does not answer."""

    def __init__(self, names: Names, publisher: Publisher, reader: reading.Reader) -> None:
        self._names, self._publisher, self._reader = names, publisher, reader
        self._claim = self._record(f"{names.monitor}/claim", _CLAIM)
        self._end = 0
        """The offset at which our next record lands, unless someone else writes."""
        self._monitor: Extent | None = None
        self._keys: set[str] = set()
        """Those that have a value, but for the claim."""

    @property
    def has_monitor(self) -> bool:
        """Whether `save` may be called without one."""
        return self._monitor is not None

    def take_over(self) -> Snapshot | None:
        """Fence every earlier watcher, and return the latest snapshot that is valid."""
        self._end = self._publisher.deliver([self._claim]) + 1
        self._monitor, self._keys = None, set()
        try:
            return self._latest()
        except (ValueError, zlib.error) as error:
            raise damaged(self._names, error) from None

    def check(self) -> None:
        """Raise `Fenced` if anyone else has written since we did."""
        _, end = self._reader.get_watermark_offsets(TopicPartition(self._names.snapshots, 0), TIMEOUT)
        if end != self._end:
            raise Fenced

    def save(self, state: WatcherState, announcement: Announcement, monitor: bytes | None = None) -> int:
        """Write a snapshot, which keeps the last one's monitor unless it is given another. Return the bytes written."""
        records: list[Outgoing] = []
        monitor_extent = self._monitor if monitor is None else self._add_parts(records, monitor)
        assert monitor_extent is not None
        state_extent = self._add_parts(records, msgpack.encode((state, announcement)))
        obsolete = sorted(self._keys.difference(monitor_extent.keys))
        commit = Commit(2, self._end + len(records), state_extent, monitor_extent, obsolete)
        records.append(self._record(f"{self._names.monitor}/{self._end}/commit", msgpack.encode(commit)))
        self._append(records)
        self._monitor, self._keys = monitor_extent, {*monitor_extent.keys, *(record.key for record in records)}
        # A claim goes last, because a release that knows only format 1 would take a tombstone for "no snapshot".
        self._append([*(self._record(key, None) for key in obsolete), self._claim])
        return sum(len(record.value or b"") for record in records)

    def _record(self, key: str, value: bytes | None) -> Outgoing:
        return Outgoing(self._names.snapshots, key, value, partition=0)

    def _add_parts(self, records: list[Outgoing], content: bytes) -> Extent:
        packed, first = computed(partial(_compressed, content)), len(records)
        for start in range(0, len(packed), MAX_RECORD_BYTES):
            key = f"{self._names.monitor}/{self._end}/{len(records)}"
            records.append(self._record(key, packed[start : start + MAX_RECORD_BYTES]))
        return Extent(self._end + first, [record.key for record in records[first:]])

    def _append(self, records: list[Outgoing]) -> None:
        if self._publisher.deliver(records) != self._end + len(records) - 1:
            raise Fenced
        self._end += len(records)

    def _latest(self) -> Snapshot | None:
        deleted = {self._claim.key}
        for message in reading.newest_first(self._reader, self._names.snapshots):
            key, value = (message.key() or b"").decode(errors="replace"), message.value()
            if value is None or key in deleted:
                deleted.add(key)
                continue
            self._keys.add(key)
            if key == self._names.monitor:
                return format_1.read_snapshot(value)
            if key.endswith("/commit") and (commit := msgpack.decode(value, type=Commit)).offset == message.offset():
                self._monitor = commit.monitor
                self._keys |= {*commit.state.keys, *commit.monitor.keys, *commit.obsolete} - deleted
                state, announcement = msgpack.decode(self._read(commit.state), type=tuple[WatcherState, Announcement])
                return Snapshot(state, announcement, self._read(commit.monitor))
        return None

    def _read(self, extent: Extent) -> bytes:
        parts = reading.between(self._reader, self._names.snapshots, extent.first, extent.first + len(extent.keys))
        return zlib.decompress(b"".join(part.value() or b"" for part in parts))
