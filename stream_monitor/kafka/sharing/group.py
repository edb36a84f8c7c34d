"""One member of a consumer group for many monitors."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterable
from concurrent import futures

from confluent_kafka import ConsumerGroupTopicPartitions, KafkaError, KafkaException, TopicPartition
from confluent_kafka.admin import AdminClient

from ...settings import Client
from ..client.clients import TIMEOUT
from ..client.membership import Membership, existing
from ..wire import Partition
from .pump import Pump

_POLL_SECONDS = 0.1
_SETTLE_SECONDS = 0.5
"""Monitors start and stop together, and one rebalance should serve them all."""
_COMMIT_SECONDS = 1.0


class SharedGroup(Pump):
    """Subscribes to the topics of all its seats."""

    def __init__(self, client: Client, group: str) -> None:
        # A monitor learns from its reader that its topic is denied. It is no reason for the others to leave.
        self._member = Membership(client, group, [], lambda _: None, tolerated=[KafkaError.TOPIC_AUTHORIZATION_FAILED])
        self._lock = threading.Lock()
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
    """What one monitor sees of a shared group. Its offsets stay in its own `group`, which has no members.

    It learns of a rebalance a moment late. Until then a scorer only repeats some work, and a watcher is fenced.
    """

    def __init__(
        self,
        shared: SharedGroup,
        admin: AdminClient,
        group: str,
        topics: list[str],
        release: Callable[[Partition], None],
    ) -> None:
        self._shared, self._admin, self._release = shared, admin, release
        self.group, self.topics = group, frozenset(topics)
        self.partitions: set[Partition] = set()
        self.joined = False
        self._known: frozenset[Partition] = frozenset()
        self._unsaved: dict[Partition, TopicPartition] = {}
        self._commit: futures.Future[object] | None = None
        self._commit_due = 0.0
        shared.note(self, is_taken=True)

    def poll(self, timeout: float = 0) -> None:
        self._shared.check()
        self.joined = self.topics <= self._shared.joined_topics
        if (assigned := self._shared.partitions) is not self._known:
            self._known = assigned
            self._hold({partition for partition in assigned if partition[0] in self.topics})
        elif time.monotonic() >= self._commit_due and (self._commit is None or self._commit.done()):
            self._send_offsets()
        if timeout:
            time.sleep(timeout)

    def saved(self, partitions: Iterable[Partition]) -> dict[Partition, TopicPartition]:
        question = ConsumerGroupTopicPartitions(self.group, [TopicPartition(*one) for one in partitions])
        answer = self._admin.list_consumer_group_offsets([question], request_timeout=TIMEOUT)[self.group]
        return existing(answer.result().topic_partitions)

    def save(self, offsets: list[TopicPartition]) -> None:
        self._unsaved |= {(one.topic, one.partition): one for one in offsets}

    def close(self) -> None:
        try:
            self._hold(set())
            if self._commit:
                futures.wait([self._commit], TIMEOUT)
        finally:
            self._shared.note(self, is_taken=False)

    def _hold(self, partitions: set[Partition]) -> None:
        lost, self.partitions = self.partitions - partitions, partitions
        self._send_offsets()
        for partition in lost:
            self._release(partition)

    def _send_offsets(self) -> None:
        """If this fails, the next owner repeats a little, and the watcher drops it."""
        if self._unsaved:
            request = ConsumerGroupTopicPartitions(self.group, list(self._unsaved.values()))
            with contextlib.suppress(KafkaException):
                self._commit = self._admin.alter_consumer_group_offsets([request], request_timeout=TIMEOUT)[self.group]
            self._unsaved, self._commit_due = {}, time.monotonic() + _COMMIT_SECONDS
