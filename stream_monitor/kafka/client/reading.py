"""Taking records from a consumer: in batches of bounded size, or from the end of a topic backwards."""

import time
from collections.abc import Iterator
from typing import Protocol

from confluent_kafka import KafkaError, KafkaException, Message, TopicPartition

from .clients import TIMEOUT
from .runs import Run, runs_in, size_of

BATCH_RECORDS = 2_000
BATCH_BYTES = 8 << 20
_STEP_RECORDS = 100
"""The most that is taken unseen. At Kafka's default limit of 1 MB a record, a batch can overshoot by 100 MB."""


class Reader(Protocol):
    """As much of a `Consumer` as the scorer and the watcher use."""

    def assign(self, partitions: list[TopicPartition], /) -> None: ...
    def unassign(self) -> None: ...
    def incremental_assign(self, partitions: list[TopicPartition], /) -> None: ...
    def incremental_unassign(self, partitions: list[TopicPartition], /) -> None: ...
    def consume(self, count: int, timeout: float, /) -> list[Message]: ...
    def poll(self, timeout: float, /) -> Message | None: ...
    def get_watermark_offsets(
        self, partition: TopicPartition, /, timeout: float = ..., cached: bool = ...
    ) -> tuple[int, int]: ...
    def close(self) -> None: ...


class Batches:
    """Cuts what a consumer has fetched into batches of at most so many `records`, and about `BATCH_BYTES`."""

    def __init__(self, consumer: Reader, records: int = BATCH_RECORDS) -> None:
        self._consumer, self._records = consumer, records
        self._step = 1
        self.drained = True
        """Whether the last batch took all that had been fetched."""

    def take(self, seconds: float) -> list[Message]:
        """Return the next messages, errors included, waiting at most `seconds` for a full batch."""
        deadline = time.monotonic() + seconds
        batch: list[Message] = []
        size, self.drained = 0, False
        while len(batch) < self._records and size < BATCH_BYTES and not self.drained:
            wanted = min(self._step, self._records - len(batch))
            messages = self._consumer.consume(wanted, max(deadline - time.monotonic(), 0))
            self.drained = len(messages) < wanted
            if taken := size_of(messages):
                # A consumer counts only records, so the next step is as many of this size as would fill a batch.
                self._step = min(max(BATCH_BYTES * len(messages) // taken, 1), _STEP_RECORDS)
            batch += messages
            size += taken
        return batch

    def take_runs(self, seconds: float) -> list[Run]:
        return runs_in(self.take(seconds))


def newest_first(consumer: Reader, topic: str) -> Iterator[Message]:
    """Yield the records of a topic's partition 0, from its end. Raises `KafkaException` if it does not answer."""
    low, end = consumer.get_watermark_offsets(TopicPartition(topic, 0), TIMEOUT)
    count = 4
    while end > low:
        start = max(end - count, low)
        yield from reversed(between(consumer, topic, start, end))
        end, count = start, min(2 * count, 64)


def between(consumer: Reader, topic: str, start: int, end: int) -> list[Message]:
    """Return the records of partition 0 from offset `start` up to `end`, but for those that were compacted away."""
    consumer.assign([TopicPartition(topic, 0, start)])
    messages: list[Message] = []
    while not messages or messages[-1].offset() != end - 1:
        message = consumer.poll(TIMEOUT)
        if message is None:
            raise KafkaException(KafkaError(KafkaError._TIMED_OUT))
        if (error := message.error()) and error.code() != KafkaError._PARTITION_EOF:
            raise KafkaException(error)
        if error or (message.offset() or 0) >= end:
            break
        messages.append(message)
    consumer.unassign()
    return messages
