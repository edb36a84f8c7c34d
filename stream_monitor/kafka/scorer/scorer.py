"""The scorer: reads its share of the watched partitions, scores them, and commits what was delivered."""

import time
from dataclasses import dataclass

from confluent_kafka import KafkaError, KafkaException, TopicPartition

from ...settings import Settings
from ...status import Status, log
from .. import agreement
from ..baseline_file import BaselineFile
from ..client import clients
from ..client.membership import Group
from ..client.runs import Run
from ..connections import Connections
from ..crew import BUSY, Steps, rest
from ..names import Names
from ..wire import OffsetRange, Partition, Progress
from .decoding import RegistryUnavailable
from .follower import Follower
from .scoring import NEARLY_CAUGHT_UP, Polled, Scoring, quiet_now
from .survey import Survey

BATCH_SECONDS = 0.05
HEARTBEAT_SECONDS = 0.5
"""While the watcher holds texts back for want of news. Otherwise it names a longer time itself."""
LEAD_RECORDS = 120_000
"""How far, over all partitions together, scorers may be ahead of what the watcher has counted."""
LEAD_PER_PARTITION = (2_000, 30_000)


@dataclass
class Cursor:
    """Our position in one partition: everything below `offset` has been delivered."""

    offset: int
    topic_id: str
    epoch: int
    """The offset means nothing under another topic id, or in another epoch."""
    flowing: bool = False
    at_end: bool = False
    reported: bool = False
    """The watcher has been told of this offset."""
    restart: bool = False

    @property
    def metadata(self) -> str:
        """What is committed with the offset."""
        return f"{self.topic_id} {self.epoch}"


class Scorer:
    def __init__(
        self, settings: Settings, status: Status, baseline: BaselineFile, survey: Survey, connections: Connections
    ) -> None:
        self.pulse = status.pulse("scorer")
        self._settings, self._status, self._baseline, self._survey = settings, status, baseline, survey
        self._names = names = Names(settings.prefix, status.name)
        self._digests = agreement.digests(status.watch)
        self._scoring = Scoring(names, status.watch, settings.schema_registry)
        self._publisher = connections.publisher(self.pulse)
        self._connections = connections
        self._reader, self._batches = connections.source_reader(names)
        self._feed = connections.output_reader(names)
        self._watcher = Follower(names, self._feed)
        self._group: Group | None = None
        self._cursors: dict[Partition, Cursor] = {}
        self._epoch: int | None = None
        self._topics = survey.topics
        """As they were when the cursors were last placed."""
        self._reported_at = float("-inf")
        self._reported_quiet = quiet_now([])
        self._awaited_time = 0
        """When we last delivered records, which the watcher holds until the other partitions were quiet."""
        self._delivered: dict[Partition, int] = {}
        """Offsets that we had reached at `status.unreceived_since`."""

    def run(self) -> Steps:
        try:
            self.start()
            while not self.pulse.stop.is_set():
                is_behind = self.step() and not self._batches.drained
                yield BUSY if is_behind else rest(len(self._settings.monitors))
        finally:
            self._leave()
            self._reader.close()
            self._feed.close()

    def start(self) -> None:
        while not self.pulse.stop.is_set():
            try:
                self._watcher.start()
            except KafkaException as error:
                clients.raise_if_lasting(clients.cause(error), f"topic {self._names.progress}")
                self.pulse.wait_for("the output cluster", clients.cause(error).str())
                self.pulse.stop.wait(0.2)
            else:
                return self.pulse.got("the output cluster")

    def step(self) -> bool:
        """Do what is due, and return whether there were records."""
        self.pulse.beat()
        self._watcher.poll(0 if self._group and self._watcher.progress else BATCH_SECONDS)
        progress = self._watcher.progress
        if progress and not self._agrees(progress):
            self._leave()  # so that the processes that agree get its partitions
            return False
        if self._group is None:
            self._group = self._connections.join_scorers(self._names, self._status.watch.topics, self._forget)
        self._group.poll()
        if not progress:
            return False
        self._place_cursors(self._group, progress.epoch)
        had_records = self._score(self._group, progress)
        self._check_receipt(progress)
        return had_records

    def _agrees(self, progress: Progress) -> bool:
        status, only_scoring = self._status, self._settings.role == "scorer"
        differing = agreement.differences(self._digests, progress.settings or {}, only_scoring=only_scoring)
        if differing and status.disagreeing_since is None:
            what = f"other settings of {', '.join(differing)}" if progress.settings else "an earlier release"
            log.warning(
                "%s: scoring nothing while the watcher's last word shows %s. That ends when this process or one like "
                "it is the watcher. To watch something else, use another --monitor name",
                self.pulse.name,
                what,
            )
            status.disagreeing_since, self.pulse.started = time.monotonic(), True
        elif not differing and status.disagreeing_since is not None:
            log.info("%s: the watcher has this process's settings", self.pulse.name)
            status.disagreeing_since = None
        return not differing

    def _leave(self) -> None:
        if group := self._group:
            self._group = self._status.lag = self._status.unreceived_since = None
            group.close()

    def _score(self, group: Group, progress: Progress) -> bool:
        baseline = self._baseline.current
        self._status.baseline_mismatch = baseline.id != progress.baseline
        self._pace(progress, allowed=not self._status.baseline_mismatch)
        polled, out_of_range = self._poll()
        has_records = any(own for _, own in polled.runs)
        if self._cursors and (polled.runs or self._heartbeat_due(polled, progress)):
            try:
                outgoing, tally = self._scoring.score(polled, baseline, progress.epoch, list(self._topics.values()))
            except RegistryUnavailable as error:
                self.pulse.wait_for("the Schema Registry", str(error))
                self._pace(progress, allowed=False)
                self.pulse.stop.wait(1)
                return False
            # The order that loses nothing: first the cluster confirms the results, then the offsets move.
            self._publisher.deliver(outgoing)
            self._advance(group, polled)
            self._status.count(tally)
        if has_records or not self._cursors:
            self.pulse.got("the Schema Registry")
        for partition in out_of_range:
            self._recover(partition)
        self._show(group, advanced=has_records)
        return has_records

    def _heartbeat_due(self, polled: Polled, progress: Progress) -> bool:
        awaited = max(self._awaited_time, self._watcher.awaited_time)
        has_news = polled.quiet.bits != self._reported_quiet.bits or self._reported_quiet.until < awaited
        interval = HEARTBEAT_SECONDS if has_news and polled.quiet.bits else progress.heartbeat_seconds
        return time.monotonic() - self._reported_at >= interval

    def _place_cursors(self, group: Group, epoch: int) -> None:
        if self._epoch not in (None, epoch):
            self._survey.refresh()  # a new epoch may be due to a new topic id, which we must not contradict
        self._epoch = epoch
        self._topics = topics = self._survey.topics
        for partition, cursor in list(self._cursors.items()):
            if (cursor.topic_id, cursor.epoch) != (topics[partition[0]].id, epoch):
                self._forget(partition)
        if new := group.partitions - self._cursors.keys():
            try:
                saved = group.saved(new)
                for partition in new:
                    cursor = Cursor(0, topics[partition[0]].id, epoch)
                    cursor.offset = self._start(partition, cursor, saved.get(partition))
                    self._cursors[partition] = cursor
            except KafkaException as error:
                clients.raise_if_lasting(clients.cause(error), f"group {group.group}")
                self.pulse.wait_for("its offsets", clients.cause(error).str())
                return
        self.pulse.got("its offsets")

    def _start(self, partition: Partition, cursor: Cursor, saved: TopicPartition | None) -> int:
        """Choose where to read from."""
        watcher, from_beginning = self._watcher, self._status.watch.from_beginning
        if saved and saved.metadata in (cursor.metadata, None, ""):  # one without metadata was set by an operator
            return saved.offset
        counted, _ = watcher.offsets(partition, cursor.topic_id)
        if counted is not None:
            return counted
        if (
            watcher.progress
            and partition[0] in watcher.progress.topics
            and not watcher.knows(partition, cursor.topic_id)
        ):
            return 0  # a partition that was added, or recreated, while the monitor existed
        if saved and str(saved.metadata).split(" ")[0] == cursor.topic_id and not from_beginning:
            return saved.offset
        low, high = self._reader.get_watermark_offsets(TopicPartition(*partition), clients.TIMEOUT)
        return low if from_beginning else high

    def _pace(self, progress: Progress, *, allowed: bool) -> None:
        """Hold back partitions that are far ahead of the watcher, which bounds its merge buffer."""
        fewest, most = LEAD_PER_PARTITION
        partitions = sum(len(topic.counted) for topic in progress.topics.values())
        lead = min(max(LEAD_RECORDS // max(partitions, 1), fewest), most)
        for partition, cursor in self._cursors.items():
            counted, _ = self._watcher.offsets(partition, cursor.topic_id)
            ahead = 0 if counted is None else cursor.offset - counted
            self._flow(partition, allowed and ahead < (lead if cursor.flowing else lead // 2))

    def _flow(self, partition: Partition, wanted: bool) -> None:
        cursor = self._cursors[partition]
        if wanted != cursor.flowing:
            change = self._reader.incremental_assign if wanted else self._reader.incremental_unassign
            change([TopicPartition(*partition, cursor.offset)])
            cursor.flowing, cursor.at_end = wanted, False

    def _forget(self, partition: Partition) -> None:
        if partition in self._cursors:
            self._flow(partition, False)
            del self._cursors[partition]

    def _poll(self) -> tuple[Polled, list[Partition]]:
        """Return what has arrived, and the partitions whose cursors lie outside them."""
        runs: dict[Partition, list[Run]] = {partition: [] for partition in self._cursors}
        ends: dict[Partition, int] = {}
        out_of_range = []
        for run in self._batches.take_runs(BATCH_SECONDS):
            if (error := run.error) is None:
                runs[run.partition].append(run)
            elif error.code() == KafkaError._PARTITION_EOF:
                ends[run.partition] = run.first
            elif error.code() == KafkaError._AUTO_OFFSET_RESET:
                out_of_range.append(run.partition)
            else:
                clients.raise_if_lasting(error, f"topic {run.partition[0]}")
                log.warning("%s: %s", self.pulse.name, error.str())
        news, quiet = [], []
        for partition, cursor in self._cursors.items():
            own, end = runs[partition], ends.get(partition, -1)
            following = own[-1].next if own else cursor.offset
            if own or partition in ends:
                cursor.at_end = end >= following
            if cursor.at_end and self._batches.drained:  # behind a full batch, more of it may be queued
                quiet.append(partition)
            # The end can lie past the last message, after transaction markers and aborted records.
            following = max(following, end)
            if following > cursor.offset or not cursor.reported:
                caught_up = bool(own) and self._fetched_end(partition) - following <= NEARLY_CAUGHT_UP
                span = OffsetRange(*partition, cursor.offset, following, caught_up=caught_up, restart=cursor.restart)
                news.append((span, own))
        return Polled(news, quiet_now(quiet)), out_of_range

    def _fetched_end(self, partition: Partition) -> int:
        return self._reader.get_watermark_offsets(TopicPartition(*partition), cached=True)[1]

    def _advance(self, group: Group, polled: Polled) -> None:
        for span, _ in polled.runs:
            cursor = self._cursors[span.topic, span.partition]
            cursor.offset, cursor.reported, cursor.restart = span.next, True, False
        # With a heartbeat all are committed again, which keeps a silent partition's offset from expiring.
        moved = [(span.topic, span.partition) for span, _ in polled.runs] or list(self._cursors)
        group.save([TopicPartition(*one, self._cursors[one].offset, self._cursors[one].metadata) for one in moved])
        self._reported_at, self._reported_quiet = time.monotonic(), polled.quiet
        if polled.runs:
            self._awaited_time = time.time_ns() // 1_000_000

    def _show(self, group: Group, *, advanced: bool) -> None:
        status, ends = self._status, self._survey.ends
        self._survey.partitions = frozenset(self._cursors)
        status.lag = sum(max(ends.get(one, 0) - cursor.offset, 0) for one, cursor in self._cursors.items())
        if advanced or not status.lag:
            status.kept_up = time.monotonic()
        self.pulse.started |= group.joined and self._cursors.keys() == group.partitions

    def _check_receipt(self, progress: Progress) -> None:
        """Note since when the watcher has failed to confirm what we delivered, whatever the cause."""
        if self._status.unreceived_since is None or not any(map(self._is_unreceived, self._delivered.items())):
            self._delivered = {partition: cursor.offset for partition, cursor in self._cursors.items()}
            waiting = any(map(self._is_unreceived, self._delivered.items()))
            # The watcher may take a heartbeat to confirm.
            self._status.unreceived_since = time.monotonic() + progress.heartbeat_seconds if waiting else None

    def _is_unreceived(self, delivered: tuple[Partition, int]) -> bool:
        partition, offset = delivered
        if (cursor := self._cursors.get(partition)) is None:
            return False
        _, received = self._watcher.offsets(partition, cursor.topic_id)
        return received is None or received < min(offset, cursor.offset)

    def _recover(self, partition: Partition) -> None:
        """Move a cursor that lies outside its partition. The watcher sees the jump, and reports it."""
        if partition not in self._cursors:
            return
        self._flow(partition, False)
        cursor = self._cursors[partition]
        if not self._survey.refresh() or self._survey.topics[partition[0]].id != cursor.topic_id:
            return
        try:
            low, high = self._reader.get_watermark_offsets(TopicPartition(*partition), clients.TIMEOUT)
        except KafkaException:
            return  # the next fetch fails in the same way, and this is tried again
        if cursor.offset < low:
            cursor.offset = low
        elif cursor.offset > high:
            # With the same id, the log was truncated. Without ids, it has most likely been recreated.
            cursor.offset, cursor.restart = high if cursor.topic_id else low, True
        cursor.reported = False
