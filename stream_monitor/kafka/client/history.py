"""Reading a topic's past, without joining a group or committing anything."""

import heapq
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise, zip_longest

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition

from textdrift import InputError

from ..wire import Partition
from . import clients
from .clients import TIMEOUT, patiently
from .cluster import Cluster
from .reading import Batches
from .runs import size_of

MAX_HELD_BYTES = 256 << 20
_RUNS = 500
"""In how many places a sample is read: about three an hour over a week. Each costs one fetch."""
_RUNS_A_PARTITION = 84
"""One in two hours. A partition's runs are read one after another, at about 0.2 seconds each."""

_Extents = dict[Partition, range]
"""The offsets to read of each partition."""


class History:
    """Every method raises `ClusterError` if the cluster does not answer."""

    def __init__(self, cluster: Cluster, topics: list[str], group: str) -> None:
        self._cluster, self._group = cluster, group
        self.partitions = [(name, index) for name in topics for index in range(cluster.topic(name).partitions)]

    def last(self, count: int, *, each: int | None = None, max_bytes: int = MAX_HELD_BYTES) -> list[Message]:
        """Return the latest `count` records, or as many as fit in `max_bytes`, oldest first.

        It looks at the last `each` offsets of every partition.
        """
        latest: list[tuple[int, int, int, Message]] = []
        held = 0
        with self._reader() as reader:
            for number, message in enumerate(_read(reader, self._tails(reader, each or count))):
                heapq.heappush(latest, (message.timestamp()[1], message.offset() or 0, number, message))
                held += size_of([message])
                while len(latest) > count or (held > max_bytes and len(latest) > 1):
                    held -= size_of([heapq.heappop(latest)[-1]])
        return [entry[-1] for entry in sorted(latest)]

    def stream_last(self, count: int) -> Iterator[Message]:
        """Yield the latest `count` records without holding them, each partition in order. It reads them twice."""
        with self._reader() as reader:
            tails = self._tails(reader, count)
            latest = set(heapq.nlargest(count, map(_recency, _read(reader, tails))))
            firsts = {partition: offset for _, offset, partition in sorted(latest, key=lambda one: -one[1])}
            extents = {partition: range(first, tails[partition].stop) for partition, first in firsts.items()}
            yield from (message for message in _read(reader, extents) if _recency(message) in latest)

    def between(self, since: int | None, until: int | None, limit: int) -> Iterator[Message]:
        """Yield the records with timestamps from `since` up to `until`, in milliseconds."""
        with self._reader() as reader:
            extents = {}
            for partition in self.partitions:
                held = _held(reader, partition)
                start = _offset_at(reader, partition, since, held.stop) if since else held.start
                extents[partition] = range(
                    start, _offset_at(reader, partition, until, held.stop) if until else held.stop
                )
            if (size := sum(map(len, extents.values()))) > limit:
                raise InputError(f"that period has {size:,} records, and the limit is {limit:,}. Choose a shorter one")
            for message in _read(reader, extents):
                if (since or 0) <= message.timestamp()[1] < (until or float("inf")):
                    yield message

    def latest_period(self, milliseconds: int) -> _Extents:
        """Return the offsets of the period that ends with the latest record."""
        ending = self.last(1)
        since = min(ending[0].timestamp()[1], time.time_ns() // 1_000_000) - milliseconds if ending else 0
        with self._reader() as reader:
            ends = {partition: _held(reader, partition).stop for partition in self.partitions}
            return {one: range(_offset_at(reader, one, max(since, 0), end), end) for one, end in ends.items()}

    def sample(self, extents: _Extents, count: int) -> Iterator[Message]:
        """Yield about `count` of these records, in short runs that are spread evenly over each partition."""
        total = sum(map(len, extents.values()))
        runs: dict[Partition, list[range]] = {}
        for number, (partition, offsets) in enumerate(extents.items()):
            if offsets:
                phase = (number + 0.5) / len(extents)  # so that the partitions are read at different times
                pieces = min(math.ceil(_RUNS * len(offsets) / total), _RUNS_A_PARTITION)
                runs[partition] = _spread(offsets, min(count / total, 1), pieces, phase)
        with self._reader() as reader:
            for turn in zip_longest(*runs.values(), fillvalue=range(0)):
                yield from _read(reader, dict(zip(runs, turn, strict=True)))

    def _tails(self, reader: Consumer, count: int) -> _Extents:
        return {partition: _held(reader, partition)[-count:] for partition in self.partitions}

    @contextmanager
    def _reader(self) -> Iterator[Consumer]:
        reader = clients.reader(self._cluster.client, self._group)
        try:
            yield reader
        except KafkaException as error:
            raise clients.failure(f"cannot read from {self._cluster.address}", error) from None
        finally:
            reader.close()


def _spread(offsets: range, share: float, pieces: int, phase: float) -> list[range]:
    """Choose a `share` of the offsets in evenly spaced pieces, the first of them `phase` of a gap from the start."""
    wanted = len(offsets) * share
    skipped = (round((piece + phase) * (len(offsets) - wanted) / pieces) for piece in range(pieces))
    edges = [round(piece * wanted / pieces) for piece in range(pieces + 1)]
    return [offsets[gap + first : gap + last] for gap, (first, last) in zip(skipped, pairwise(edges), strict=True)]


def _recency(message: Message) -> tuple[int, int, Partition]:
    return message.timestamp()[1], message.offset() or 0, clients.partition_of(message)


def _held(reader: Consumer, partition: Partition) -> range:
    return range(*patiently(lambda: reader.get_watermark_offsets(TopicPartition(*partition), TIMEOUT)))


def _offset_at(reader: Consumer, partition: Partition, moment: int, end: int) -> int:
    (answer,) = patiently(lambda: reader.offsets_for_times([TopicPartition(*partition, moment)], TIMEOUT))
    return end if answer.offset < 0 else answer.offset


def _read(reader: Consumer, extents: _Extents) -> Iterator[Message]:
    unread = {partition: offsets for partition, offsets in extents.items() if offsets}
    reader.incremental_assign([TopicPartition(*partition, offsets.start) for partition, offsets in unread.items()])
    batches, heard = Batches(reader), time.monotonic()
    while unread:
        for message in batches.take(0.1):
            partition = clients.partition_of(message)
            if (error := message.error()) and error.code() != KafkaError._PARTITION_EOF:
                clients.raise_if_lasting(error, f"topic {partition[0]}")
            elif partition in unread:
                if error or (message.offset() or 0) >= unread[partition].stop:
                    del unread[partition]
                    reader.incremental_unassign([TopicPartition(*partition)])
                else:
                    yield message
                heard = time.monotonic()
        if time.monotonic() - heard > 3 * TIMEOUT:
            raise KafkaException(KafkaError(KafkaError._TIMED_OUT))
