"""Read each partition once for all the monitors that are at the same place in it.

In a backlog, those in front wait for those that keep up, or they would all drift apart. A monitor that lags is not
waited for. A further consumer then reads for it until it has caught up with the others, or they with it.
"""

import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass
from statistics import median_low

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition

from ..client.cluster import Cluster
from ..client.reading import BATCH_RECORDS, Batches
from ..client.runs import Run
from ..wire import Partition
from .pump import Pump
from .tap import FED, FULL, HUNGRY, Tap

MOST_CONSUMERS = 3
"""For the monitors that lead in a partition, the next behind them, and the last, who pick up all that they pass."""
_AWAITED_RECORDS = 200_000
"""How far behind, over all partitions, a monitor is still waited for: a few seconds' work."""
PATIENCE_SECONDS = 1.0, 10.0
"""A monitor lags if it takes three times as long over a batch as most do, but within these limits."""
_HANDED_AT_ONCE = 1_000  # records, by which a queue may overshoot
_POLL_SECONDS = 0.02
_FOR_ALL_QUEUES = 12 << 20  # bytes; with many taps, each is fed when it has its share


@dataclass
class _Place:
    """Where a consumer is in a partition."""

    offset: int
    taps: set[Tap]
    """Those that have had all its news since they came here."""


class _Lane:
    def __init__(self, consumer: Consumer) -> None:
        self.consumer, self.batches = consumer, Batches(consumer, _HANDED_AT_ONCE)
        self.places: dict[Partition, _Place] = {}

    def read(self, partition: Partition, place: _Place) -> None:
        self.consumer.incremental_assign([TopicPartition(*partition, place.offset)])
        self.places[partition] = place

    def leave(self, partition: Partition) -> None:
        self.consumer.incremental_unassign([TopicPartition(*partition)])
        del self.places[partition]


class SharedReader(Pump):
    """Only its own thread calls the consumers, since a call from another waits until they are no longer polled."""

    def __init__(self, name: str, cluster: Cluster, connect: Callable[[], Consumer]) -> None:
        self.cluster = cluster
        self._connect, self._lanes = connect, [_Lane(connect())]
        self.fetched_marks: dict[Partition, tuple[int, int]] = {}
        """The watermarks that came with each partition's latest records."""
        self.lock = threading.Lock()
        self.taps: list[Tap] = []
        self.is_placed = True
        """Whether the consumers read what the taps need."""
        super().__init__(name)

    def forget(self, tap: Tap, partition: Partition) -> None:
        self.is_placed = False
        for lane in self._lanes:
            if place := lane.places.get(partition):
                place.taps.discard(tap)

    def _turn(self) -> None:
        with self.lock:
            if not self.is_placed or any(lane.places for lane in self._lanes[1:]):
                self._place()
        for number, lane in enumerate(self._lanes):
            runs = lane.batches.take_runs(0 if number else _POLL_SECONDS)
            with self.lock:
                for run in runs:
                    (self._hand_out_records if run.error is None else self._hand_out_news)(lane, run)

    def _finish(self) -> None:
        for lane in self._lanes:
            lane.consumer.close()

    def _place(self) -> None:
        wanting: dict[Partition, list[Tap]] = {one: [] for lane in self._lanes for one in lane.places}
        for tap in self.taps:
            for partition in tap.wanted:
                wanting.setdefault(partition, []).append(tap)
        self.is_placed = True
        for partition, taps in wanting.items():
            taps_at: dict[int, set[Tap]] = {}
            for tap in taps:
                if tap.load_for(partition) < FULL:
                    taps_at.setdefault(tap.wanted[partition], set()).add(tap)
            awaited = _keeping_up(taps) if len(taps) > 1 else []
            going = {offset: own for offset, own in taps_at.items() if not self._must_wait(partition, offset, awaited)}
            self.is_placed &= len(going) == len(taps_at)
            self._place_in(partition, going)

    def _must_wait(self, partition: Partition, offset: int, awaited: list[Tap]) -> bool:
        """Whether reading on from here would leave one of these taps behind. Near the end, nobody waits."""
        _, end = self.fetched_marks.get(partition, (0, 0))
        if end - offset <= BATCH_RECORDS:
            return False
        for tap in awaited:
            behind = offset - tap.wanted[partition]
            if 0 < behind * len(tap.wanted) <= _AWAITED_RECORDS or (behind == 0 and tap.load >= FED):
                return True
        return False

    def _place_in(self, partition: Partition, taps_at: dict[int, set[Tap]]) -> None:
        reading = [(lane, lane.places[partition]) for lane in self._lanes if partition in lane.places]
        being_read = {place.offset for _, place in reading}
        needed = sorted(
            offset
            for offset, taps in taps_at.items()
            if min(tap.load_for(partition) for tap in taps) < (self._fed(taps) if offset in being_read else HUNGRY)
        )
        last, leading = needed[:1], needed[::-1][: MOST_CONSUMERS - 1]
        chosen = {*last, *leading}
        for lane, place in reading:
            # A tap that has just come may have missed word of the partition's end, so the consumer starts again.
            if place.offset in chosen and taps_at[place.offset] <= place.taps:
                chosen.remove(place.offset)
            else:
                lane.leave(partition)
        for offset in sorted(chosen, reverse=True):
            self._lane_without(partition).read(partition, _Place(offset, taps_at[offset]))

    def _fed(self, taps: Collection[Tap]) -> int:
        """Taps at one place hold the same runs, so they can pool their shares."""
        return min(HUNGRY + _FOR_ALL_QUEUES * len(taps) // max(len(self.taps), 1), FED)

    def _lane_without(self, partition: Partition) -> _Lane:
        if all(partition in lane.places for lane in self._lanes):
            self._lanes.append(_Lane(self._connect()))
        return next(lane for lane in self._lanes if partition not in lane.places)

    def _hand_out_records(self, lane: _Lane, run: Run) -> None:
        partition, place = run.partition, lane.places[run.partition]
        self.fetched_marks[partition] = lane.consumer.get_watermark_offsets(TopicPartition(*partition), cached=True)
        start = place.offset
        moved = self._advance(partition, place, run.next, is_end=False)
        run.is_shared = len(moved) > 1
        for tap, wanted in moved.items():
            # A consumer that was out of range may have gone back, and then its taps go with it.
            tap.put(run if wanted == start else run.since(wanted))

    def _hand_out_news(self, lane: _Lane, news: Run) -> None:
        """The end of a partition, which lies past any transaction markers, or an error."""
        error, topic = news.error, news.partition[0]
        assert error is not None
        if error.fatal() or error.code() == KafkaError._FATAL:
            raise KafkaException(error)
        if (place := lane.places.get(news.partition)) is None:
            taps = [tap for tap in self.taps if tap.load < FULL and any(topic in (own, None) for own, _ in tap.wanted)]
        else:
            is_end = error.code() == KafkaError._PARTITION_EOF
            taps = list(self._advance(news.partition, place, news.first if is_end else place.offset, is_end=is_end))
        for tap in taps:
            tap.put(news)

    def _advance(self, partition: Partition, place: _Place, offset: int, *, is_end: bool) -> dict[Tap, int]:
        """Move a place to `offset`, and the taps on its way that have room. Return those, with where they were."""
        moved = {}
        for tap in self.taps:
            wanted = tap.wanted.get(partition)
            if wanted is None or tap.load_for(partition) >= FULL:
                continue
            if wanted == place.offset or place.offset < wanted < offset:
                moved[tap], tap.wanted[partition] = wanted, offset
                (tap.at_end.add if is_end else tap.at_end.discard)(partition)
        fed = self._fed(moved)
        self.is_placed &= moved.keys() == place.taps and any(tap.load_for(partition) < fed for tap in moved)
        self.is_placed &= all(tap.load < FED for tap in moved)
        place.offset, place.taps = offset, set(moved)
        return moved


def _keeping_up(taps: list[Tap]) -> list[Tap]:
    least, most = PATIENCE_SECONDS
    seconds = [tap.batch_seconds for tap in taps]
    patience = min(max(3 * median_low(seconds), least), most)
    return [tap for tap, own in zip(taps, seconds, strict=True) if own < patience]
