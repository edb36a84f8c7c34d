"""One member of a consumer group for many monitors."""

import threading
import time
from collections.abc import Callable, Iterable

from confluent_kafka import KafkaError, TopicPartition

from ...settings import Client
from ..client.membership import Membership
from ..wire import Partition
from .pump import Pump

_POLL_SECONDS = 0.1
_SETTLE_SECONDS = 0.5
"""Monitors start and stop together, and one rebalance should serve them all."""


class SharedGroup(Pump):
    """Subscribes to the topics of all its seats."""

    def __init__(self, client: Client, group: str) -> None:
        # A monitor learns from its reader that its topic is denied. It is no reason for the others to leave.
        self._member = Membership(client, group, [], lambda _: None, tolerated=[KafkaError.TOPIC_AUTHORIZATION_FAILED])
        self.name, self._lock = group, threading.Lock()
        self._seats: set[Seat] = set()
        self._changed_at = 0.0
        self.partitions: frozenset[Partition] = frozenset()
        self.joined_topics: frozenset[str] = frozenset()
        super().__init__(f"member of {group}")

    def note(self, seat: "Seat", *, is_taken: bool) -> None:
        with self._lock:
            (self._seats.add if is_taken else self._seats.discard)(seat)
            self._changed_at = time.monotonic()

    def _turn(self) -> None:
        member = self._member
        with self._lock:
            topics = sorted({topic for seat in self._seats for topic in seat.topics})
        if topics != member.topics and time.monotonic() - self._changed_at > _SETTLE_SECONDS:
            member.subscribe(topics)
        member.poll(_POLL_SECONDS)
        if member.partitions != self.partitions:
            self.partitions = frozenset(member.partitions)
        if member.joined:
            self.joined_topics = frozenset(member.topics)

    def _finish(self) -> None:
        self._member.close()


class Seat:
    """What one monitor sees of a shared group.

    It learns of a rebalance a moment late. Until then a scorer only repeats some work, and a watcher is fenced.

    It has no offsets, since a group has only one for each partition. A scorer starts where its watcher has counted to.
    (The admin client could commit to each monitor's own group, but its group requests hang after an outage.)
    """

    def __init__(self, shared: SharedGroup, topics: list[str], release: Callable[[Partition], None]) -> None:
        self._shared, self._release = shared, release
        self.group, self.topics = shared.name, frozenset(topics)
        self.partitions: set[Partition] = set()
        self.joined = False
        self._known: frozenset[Partition] = frozenset()
        shared.note(self, is_taken=True)

    def poll(self, timeout: float = 0) -> None:
        self._shared.check()
        self.joined = self.topics <= self._shared.joined_topics
        if (assigned := self._shared.partitions) is not self._known:
            self._known = assigned
            self._hold({partition for partition in assigned if partition[0] in self.topics})
        if timeout:
            time.sleep(timeout)

    def saved(self, _: Iterable[Partition]) -> dict[Partition, TopicPartition]:
        return {}

    def save(self, _: list[TopicPartition]) -> None:
        pass

    def close(self) -> None:
        try:
            self._hold(set())
        finally:
            self._shared.note(self, is_taken=False)

    def _hold(self, partitions: set[Partition]) -> None:
        lost, self.partitions = self.partitions - partitions, partitions
        for partition in lost:
            self._release(partition)
