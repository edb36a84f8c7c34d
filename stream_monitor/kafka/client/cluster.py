"""Questions to a cluster."""

import contextlib
import difflib
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from typing import Any

from confluent_kafka import IsolationLevel, KafkaError, KafkaException, TopicCollection, TopicPartition
from confluent_kafka.admin import AclOperation, OffsetSpec  # type: ignore[attr-defined]

from ...settings import Client
from ..wire import Partition, Topic
from . import clients
from .clients import TIMEOUT, ClusterError, cause

_NO_ID = "A" * 22
"""The topic id that brokers before Kafka 2.8 give."""
_PROBE_SECONDS = 2.0


class Cluster:
    """A connection that has been shown to work."""

    def __init__(self, client: Client) -> None:
        self.client = client
        self.address = client["bootstrap.servers"]
        errors: list[KafkaError] = []
        self.admin = clients.admin(client, lambda error: errors.append(error) if len(errors) < 100 else None)
        try:
            metadata = self.admin.list_topics(timeout=TIMEOUT)
        except KafkaException as error:
            self.admin.poll(0)
            reasons = [seen for seen in errors if seen.code() != KafkaError._ALL_BROKERS_DOWN] or [cause(error)]
            raise ClusterError(
                f"cannot reach Kafka at {self.address}: {reasons[-1].str()}. "
                "Check the address, and the security.protocol, sasl.* and ssl.* properties"
            ) from None
        self._retired, self._renewing = self.admin, threading.Lock()
        self._visible = list(metadata.topics)
        # librdkafka's in-process broker has no controller, and so no topic ids, ACLs or requests to create topics.
        self.managed = metadata.controller_id in metadata.brokers

    def topic(self, name: str) -> Topic:
        """Describe a topic as it is now."""
        self.admin.poll(0)
        try:
            return clients.patiently(lambda: self._describe(name))
        except KafkaException as error:
            clients.raise_if_lasting(cause(error), f"topic {name}")
            if cause(error).code() != KafkaError.UNKNOWN_TOPIC_OR_PART:
                raise clients.failure(f"Kafka at {self.address} does not answer", error) from None
            similar = [other for other in difflib.get_close_matches(name, self._visible) if other != name]
            advice = f"Did you mean {' or '.join(similar)}?" if similar else "Create it, or correct its name"
            raise MissingTopic(f"topic {name} does not exist at {self.address}. {advice}") from None

    def _describe(self, name: str) -> Topic:
        if self.managed:
            with self._renewed_on_timeout():
                found = self.admin.describe_topics(TopicCollection([name]), request_timeout=TIMEOUT)[name].result()
            topic_id = str(found.topic_id)
            return Topic(name, "" if topic_id == _NO_ID else topic_id, len(found.partitions))
        listed = self.admin.list_topics(name, timeout=TIMEOUT).topics[name]
        if listed.error:
            raise KafkaException(listed.error)
        return Topic(name, "", len(listed.partitions))

    def ends(self, partitions: Iterable[Partition]) -> dict[Partition, int]:
        """Return the offset after the last committed record of each partition that answers."""
        ends: dict[Partition, int] = {}
        for partition, answer in self._ask_offsets(partitions, OffsetSpec.latest()).items():  # type: ignore[no-untyped-call]
            with contextlib.suppress(KafkaException):
                ends[partition] = answer.result().offset
        return ends

    def watermarks(self, partition: Partition) -> tuple[int, int]:
        """Return a partition's first offset and its end. Raises `KafkaException` if it does not answer."""
        try:
            return self._watermarks(partition)
        except KafkaException as error:
            if not clients.passes(cause(error)) or cause(error).code() == KafkaError._TIMED_OUT:
                raise
        self._describe(partition[0])  # after an election, nothing else tells this client of the new leader
        return self._watermarks(partition)

    def _watermarks(self, partition: Partition) -> tuple[int, int]:
        specs = OffsetSpec.earliest(), OffsetSpec.latest()  # type: ignore[no-untyped-call]
        low, high = [self._ask_offsets([partition], spec)[partition] for spec in specs]
        with self._renewed_on_timeout():
            return low.result().offset, high.result().offset

    @contextlib.contextmanager
    def _renewed_on_timeout(self) -> Iterator[None]:
        """A client that once heard of no live broker may wait for ever. It is replaced if a new one gets an answer."""
        admin = self.admin
        try:
            yield
        except KafkaException as error:
            if cause(error).code() == KafkaError._TIMED_OUT and admin is self.admin and self._renewing.acquire(False):
                try:
                    self._renew()
                finally:
                    self._renewing.release()
            raise

    def _renew(self) -> None:
        admin = clients.admin(self.client, lambda _: None)
        with contextlib.suppress(KafkaException):
            if admin.list_topics(timeout=_PROBE_SECONDS).brokers:
                self._retired, self.admin = self.admin, admin  # other threads may still wait for its answers

    def _ask_offsets(self, partitions: Iterable[Partition], spec: OffsetSpec) -> dict[Partition, Future[Any]]:
        if not (request := {TopicPartition(*one): spec for one in partitions}):
            return {}
        answers = self.admin.list_offsets(
            request, isolation_level=IsolationLevel.READ_COMMITTED, request_timeout=TIMEOUT
        )
        return {(one.topic, one.partition): answer for one, answer in answers.items()}

    def missing(self, topics: Iterable[str]) -> list[str]:
        absent = []
        for name in topics:
            try:
                self.topic(name)
            except MissingTopic:
                absent.append(name)
        return absent

    def require(self, kind: str, name: str, *operations: str) -> None:
        """Raise unless this client may do `operations` to a `topic` or a `group`."""
        if not self.managed:
            return
        options = {"request_timeout": TIMEOUT, "include_authorized_operations": True}
        try:
            if kind == "topic":
                answers = self.admin.describe_topics(TopicCollection([name]), **options)
            else:
                answers = self.admin.describe_consumer_groups([name], **options)
            allowed = answers[name].result().authorized_operations
        except KafkaException as error:
            clients.raise_if_lasting(cause(error), f"{kind} {name}")
            return  # a group that nobody has joined yet
        denied = [operation for operation in operations if allowed and AclOperation[operation] not in allowed]
        if denied:
            raise ClusterError(f"{' and '.join(denied)} on {kind} {name} is denied. docs/kafka.md lists the ACLs")


class MissingTopic(ClusterError):
    """A topic that does not exist."""
