"""The real scorer and watcher on logs in memory and a simulated clock, for what a broker cannot show quickly:
a day's writes, a crash between two records, compaction, and a process that pauses at a chosen moment.
"""

import json
import time
from collections import Counter, defaultdict
from types import SimpleNamespace

from confluent_kafka import TIMESTAMP_CREATE_TIME, KafkaError, Message

from stream_monitor.kafka import connections
from stream_monitor.kafka.client import clients
from stream_monitor.kafka.names import Names
from stream_monitor.kafka.scorer import scorer
from stream_monitor.kafka.watcher import watcher
from stream_monitor.kafka.wire import Topic
from stream_monitor.settings import Settings, Watch
from stream_monitor.status import Status

NAMES = Names("textdrift", "support")
TICK = 0.25
RECORD_OVERHEAD = 75
"""The bytes that Kafka adds to a record that is alone in its batch."""


class Crash(BaseException):
    """The process dies."""


class Simulation:
    def __init__(self, monkeypatch, partitions=2):
        self.now = 1_900_000_000.0
        self.logs = defaultdict(list)
        """By topic and partition. A record that has been removed is None."""
        self.written = Counter()
        self.before_write = lambda topic, key, value: None
        self.survey = SimpleNamespace(topics={}, ends={}, refresh=lambda: True)
        self.committed = {}
        self.processes = []
        self.use_topic("first-id", partitions)
        monkeypatch.setattr(time, "monotonic", lambda: self.now)
        monkeypatch.setattr(time, "time_ns", lambda: int(self.now * 1e9))
        monkeypatch.setattr(clients, "reader", lambda *_, **__: Reader(self.logs))
        monkeypatch.setattr(clients, "producer", lambda _: SimpleNamespace(produce=self.produce, flush=lambda _: 0))
        monkeypatch.setattr(connections, "Membership", self._join)

    def use_topic(self, topic_id, partitions=2):
        self.survey.topics = {"support": Topic("support", topic_id, partitions)}

    def _join(self, _client, group, topics, release):
        """The watched partitions are shared among the scorers in the group. Every watcher believes it is the one."""

        def poll(_timeout=0):
            if group == NAMES.scorers:
                members = [one.scorer._group for one in self.processes if one.scorer and one.scorer._group]
                numbers = range(self.survey.topics["support"].partitions)[members.index(member) :: len(members)]
                before, member.partitions = member.partitions, {("support", number) for number in numbers}
                for partition in before - member.partitions:
                    release(partition)

        def close():
            for partition in member.partitions:
                release(partition)

        member = SimpleNamespace(group=group, joined=True, partitions={(topics[0], 0)}, poll=poll, close=close)
        member.saved = lambda partitions: {one: self.committed[one] for one in partitions if one in self.committed}
        member.save = lambda offsets: self.committed.update({(one.topic, one.partition): one for one in offsets})
        return member

    def produce(self, topic, value, key=None, partition=0, on_delivery=None, headers=None, timestamp=None):
        self.before_write(topic, key, value)
        partition, key = max(partition, 0), key.encode() if isinstance(key, str) else key
        log = self.logs[topic, partition]
        stamp = (TIMESTAMP_CREATE_TIME, int(self.now * 1_000) if timestamp is None else timestamp)
        log.append(Message(topic=topic, partition=partition, offset=len(log), key=key, value=value, timestamp=stamp))
        if on_delivery:
            self.written[topic] += len(key) + len(value or b"") + RECORD_OVERHEAD
            on_delivery(None, log[-1])

    def send(self, texts, partitions=2, **fields):
        for index, text in enumerate(texts):
            self.produce("support", json.dumps({"text": text, **fields}).encode(), partition=index % partitions)

    def compact(self, topic):
        log = self.logs[topic, 0]
        latest = {message.key(): message for message in log if message is not None}
        log[:] = [one if one is not None and latest[one.key()] is one and one.value() else None for one in log]

    def start(self, baseline, role="both", **settings):
        watch = Watch(baseline="", topics=["support"], from_beginning=True, **settings)
        self.processes.append(Process(self, Settings(role=role), Status("support", watch), baseline))
        return self.processes[-1]

    def run(self, seconds=3):
        for _ in range(round(seconds / TICK)):
            self.now += TICK
            for process in list(self.processes):
                process.step()

    def values(self, topic, start=0):
        return [one.value() for one in self.logs[topic, 0][start:] if one is not None and one.value()]

    def events(self):
        """The events without repeats, as (kind, data)."""
        distinct = {event["id"]: event for event in map(json.loads, self.values(NAMES.events))}.values()
        return [(one["type"].rpartition(".")[2], one["data"]) for one in distinct if ".drift." in one["type"]]

    def changes(self):
        return [kind for kind, _ in self.events() if kind != "updated"]


class Process:
    def __init__(self, simulation, settings, status, baseline):
        self._simulation, self.status, self.baseline = simulation, status, SimpleNamespace(current=baseline)
        status.has_topic = True
        self.scorer = self.watcher = None
        own = connections.Connections(settings)
        if settings.role != "watcher":
            self.scorer = scorer.Scorer(settings, status, self.baseline, simulation.survey, own)
            self.scorer.start()
        if settings.role != "scorer":
            self.watcher = watcher.Watcher(settings, status, self.baseline, own)
            self.watcher.pulse.stop.wait = lambda _: False

    @property
    def seen(self):
        return self.status.verdict.seen

    def step(self):
        try:
            for part in filter(None, (self.scorer, self.watcher)):
                part.step()
        except Crash:
            self.kill()

    def kill(self):
        self._simulation.processes.remove(self)

    def stop(self):
        self.kill()
        if self.watcher:
            self.watcher._step_down((NAMES.scored, 0))


class Reader:
    """As much of a consumer as the scorer and the watcher use. It takes one partition's records after another's."""

    def __init__(self, logs):
        self._logs, self._positions, self._ends = logs, {}, {}

    def assign(self, partitions):
        self.unassign()
        self.incremental_assign(partitions)

    def unassign(self):
        self._positions, self._ends = {}, {}

    def incremental_assign(self, partitions):
        for one in partitions:
            self._positions[one.topic, one.partition] = max(one.offset, 0)
            self._ends.pop((one.topic, one.partition), None)

    def incremental_unassign(self, partitions):
        for one in partitions:
            del self._positions[one.topic, one.partition]

    def get_watermark_offsets(self, partition, timeout=None, cached=False):
        return 0, len(self._logs[partition.topic, partition.partition])

    def poll(self, _timeout):
        return next(iter(self.consume(1, 0)), None)

    def consume(self, count, _timeout):
        messages = []
        for partition, position in self._positions.items():
            log = self._logs[partition]
            while position < len(log) and len(messages) < count:
                messages += [log[position]] * (log[position] is not None)
                self._positions[partition] = position = position + 1
            if len(messages) < count and self._ends.get(partition) != position:
                self._ends[partition], end = position, KafkaError(KafkaError._PARTITION_EOF)
                messages.append(Message(topic=partition[0], partition=partition[1], offset=len(log), error=end))
        return messages
