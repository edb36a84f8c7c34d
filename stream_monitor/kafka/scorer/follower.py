"""A scorer's view of the progress topic."""

from confluent_kafka import Message, TopicPartition

from ...status import log
from .. import format_1
from ..client import clients, reading
from ..names import Names
from ..wire import Partition, Progress, Reminder


class Follower:
    def __init__(self, names: Names, reader: reading.Reader) -> None:
        self._names, self._reader = names, reader
        self.progress: Progress | None = None
        self.awaited_time = 0
        """The watcher holds texts until it hears which partitions were quiet at this time."""

    def start(self) -> None:
        """Begin with the watcher's latest word. Raises `KafkaException` if the cluster does not answer."""
        _, end = self._reader.get_watermark_offsets(TopicPartition(self._names.progress, 0), clients.TIMEOUT)
        for message in reading.newest_first(self._reader, self._names.progress):
            self._take(message)
            if self.progress:
                break
        self._reader.assign([TopicPartition(self._names.progress, 0, end)])

    def poll(self, seconds: float) -> None:
        latest = {}
        for message in self._reader.consume(1_000, seconds):
            if error := message.error():
                clients.raise_if_lasting(error, f"topic {self._names.progress}")
            else:
                latest[message.key()] = message
        for message in latest.values():
            self._take(message)

    def _take(self, message: Message) -> None:
        try:
            record = format_1.read_progress(message.value() or b"")
        except ValueError:
            log.warning("%s: ignoring an unreadable record on %s", self._names.monitor, self._names.progress)
            return
        if isinstance(record, Reminder):
            self.awaited_time = record.until
        else:
            self.progress = record

    def knows(self, partition: Partition, topic_id: str) -> bool:
        topic = self.progress.topics.get(partition[0]) if self.progress else None
        return topic is not None and topic.id == topic_id and partition[1] < len(topic.counted)

    def offsets(self, partition: Partition, topic_id: str) -> tuple[int | None, int | None]:
        """The first offset that the watcher has not counted, and the first that it has not received, if it knows."""
        if self.progress is None or not self.knows(partition, topic_id):
            return None, None
        topic = self.progress.topics[partition[0]]
        return topic.counted[partition[1]], topic.received[partition[1]]
