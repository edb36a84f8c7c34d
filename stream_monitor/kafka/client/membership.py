"""Membership of a consumer group: which partitions are ours, and their saved offsets.

The group's consumer reads nothing. A separate reader does, so that no rebalance can fall in the middle of a batch.
"""

import contextlib
from collections.abc import Callable, Container, Iterable
from typing import Protocol

from confluent_kafka import OFFSET_END, Consumer, KafkaException, TopicPartition

from ...settings import Client
from ...status import log
from ..wire import Partition
from . import clients


class Group(Protocol):
    group: str
    partitions: set[Partition]
    joined: bool

    def poll(self, timeout: float = 0) -> None: ...

    def saved(self, partitions: Iterable[Partition], /) -> dict[Partition, TopicPartition]:
        """Return the committed offsets that exist. Raises `KafkaException` if the cluster does not answer."""

    def save(self, offsets: list[TopicPartition], /) -> None:
        """Have these offsets committed within a second, and before any hand-over."""

    def close(self) -> None: ...


class Membership:
    def __init__(
        self,
        client: Client,
        group: str,
        topics: list[str],
        release: Callable[[Partition], None],
        tolerated: Container[int] = (),
    ) -> None:
        """`release` is called, from `poll` or `close`, before a partition passes to another process."""
        self.group = group
        self.partitions: set[Partition] = set()
        self._release, self._tolerated = release, tolerated
        self._consumer = clients.member(client, group)
        self.subscribe(topics)

    def subscribe(self, topics: list[str]) -> None:
        self.topics, self.joined = topics, False
        if topics:
            self._consumer.subscribe(topics, on_assign=self._assigned, on_revoke=self._revoked)
        else:
            self._consumer.unsubscribe()

    def _assigned(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        consumer.incremental_assign([TopicPartition(one.topic, one.partition, OFFSET_END) for one in partitions])
        consumer.pause(partitions)
        self.partitions |= {(one.topic, one.partition) for one in partitions}
        self.joined = True

    def _revoked(self, _: Consumer, partitions: list[TopicPartition]) -> None:
        for partition in self.partitions & {(one.topic, one.partition) for one in partitions}:
            self.partitions.remove(partition)
            self._release(partition)

    def poll(self, timeout: float = 0) -> None:
        message = self._consumer.poll(timeout)
        if message is not None and (error := message.error()):
            if error.code() not in self._tolerated:
                clients.raise_if_lasting(error, f"group {self.group}")
            log.warning("group %s: %s", self.group, error.str())

    def saved(self, partitions: Iterable[Partition]) -> dict[Partition, TopicPartition]:
        answers = self._consumer.committed([TopicPartition(*one) for one in partitions], clients.TIMEOUT)
        for answer in answers:
            if answer.error:
                raise KafkaException(answer.error)
        return {(answer.topic, answer.partition): answer for answer in answers if answer.offset >= 0}

    def save(self, offsets: list[TopicPartition]) -> None:
        with contextlib.suppress(KafkaException):  # a partition that was just lost: its new owner repeats a little
            self._consumer.store_offsets(offsets=offsets)

    def close(self) -> None:
        self._consumer.close()
