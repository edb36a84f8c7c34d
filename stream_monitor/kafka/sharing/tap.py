"""What one scorer or watcher sees of a shared reader: a consumer with its own positions and its own queue."""

import threading
import time
from collections import deque
from typing import TYPE_CHECKING

from confluent_kafka import Message, TopicPartition

from ..client.reading import BATCH_BYTES
from ..client.runs import Run
from ..wire import Partition

if TYPE_CHECKING:
    from .reader import SharedReader

HUNGRY, FED, FULL = 1 << 18, 4 << 20, 8 << 20
"""Bytes in a queue. A partition is read from when one tap is hungry until all are fed. A full one drops behind."""


class Tap:
    """Its attributes are guarded by the reader's lock."""

    def __init__(self, shared: "SharedReader") -> None:
        self._shared = shared
        self._queue: deque[Run] = deque()
        self._arrived = threading.Condition(shared.lock)
        self.wanted: dict[Partition, int] = {}
        """The offset that the queue needs next."""
        self.at_end: set[Partition] = set()
        """Those of which it last heard the end. Its user takes them to be quiet, so they must go on being read."""
        self.load = 0
        """About how many bytes the queue holds."""
        self.drained = True
        self._taken_at, self._batch_seconds, self._has_batch = time.monotonic(), 0.0, False
        with shared.lock:
            shared.taps.append(self)

    def load_for(self, partition: Partition) -> int:
        return 0 if partition in self.at_end else self.load

    @property
    def batch_seconds(self) -> float:
        """How long its user took over the last batch, or has been away since, if that is longer."""
        return max(self._batch_seconds, time.monotonic() - self._taken_at)

    def put(self, run: Run) -> None:
        self._queue.append(run)
        self.load += run.size
        self._arrived.notify()

    def take_runs(self, seconds: float) -> list[Run]:
        """Return whole runs, so that what one monitor finds out about them serves the others."""
        self._shared.check()
        with self._arrived:
            if self._has_batch:
                self._batch_seconds = time.monotonic() - self._taken_at
            self._arrived.wait_for(lambda: self.load >= HUNGRY, seconds)
            self.drained = self.load < HUNGRY
            runs, size = [], 0
            while self._queue and size < BATCH_BYTES:
                runs.append(self._queue.popleft())
                size += runs[-1].size
            self._lighten(size)
            self._taken_at, self._has_batch = time.monotonic(), bool(runs)
        return runs

    def consume(self, count: int, timeout: float) -> list[Message]:
        self._shared.check()
        queue, taken = self._queue, list[Message]()
        with self._arrived:
            self._arrived.wait_for(lambda: self.load >= HUNGRY or sum(map(len, queue)) >= count, timeout)
            while queue and (room := count - len(taken)):
                run = queue.popleft()
                taken += run.messages[:room]
                if len(run) > room:
                    queue.appendleft(Run(run.messages[room:]))
                    self.load += queue[0].size
                self._lighten(run.size)
        return taken

    def poll(self, timeout: float) -> Message | None:
        return next(iter(self.consume(1, timeout)), None)

    def assign(self, partitions: list[TopicPartition]) -> None:
        self.unassign()
        self.incremental_assign(partitions)

    def unassign(self) -> None:
        self.incremental_unassign([TopicPartition(*one) for one in list(self.wanted)])

    def incremental_assign(self, partitions: list[TopicPartition]) -> None:
        with self._arrived:
            self.wanted |= {(one.topic, one.partition): one.offset for one in partitions}
            self._shared.is_placed = False

    def incremental_unassign(self, partitions: list[TopicPartition]) -> None:
        dropped = {(one.topic, one.partition) for one in partitions}
        with self._arrived:
            for partition in dropped:
                del self.wanted[partition]
                self.at_end.discard(partition)
                self._shared.forget(self, partition)
            kept = [run for run in self._queue if run.partition not in dropped]
            self._queue.clear()
            self._queue += kept
            self._lighten(self.load - sum(run.size for run in kept))

    def get_watermark_offsets(
        self, partition: TopicPartition, timeout: float = -1, cached: bool = False
    ) -> tuple[int, int]:
        """The cluster has its usual time to answer."""
        key = partition.topic, partition.partition
        return self._shared.fetched_marks[key] if cached else self._shared.cluster.watermarks(key)

    def close(self) -> None:
        self.unassign()
        with self._arrived:
            self._shared.taps.remove(self)

    def _lighten(self, size: int) -> None:
        before, self.load = self.load, self.load - size
        if self.load < HUNGRY <= before:
            self._shared.is_placed = False
