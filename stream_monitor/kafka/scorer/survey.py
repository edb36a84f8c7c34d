"""Slow questions about the watched topics, asked beside the scorer so that they never hold it up."""

from ...status import Status
from ..client.clients import ClusterError
from ..client.cluster import Cluster
from ..crew import Steps
from ..wire import Partition

INTERVAL = 2.0


class Survey:
    def __init__(self, cluster: Cluster, status: Status) -> None:
        self._cluster = cluster
        self.topics = {name: cluster.topic(name) for name in status.watch.topics}
        self.partitions: frozenset[Partition] = frozenset()
        """The partitions whose `ends` the scorer wants."""
        self.ends: dict[Partition, int] = {}
        self.pulse = status.pulse("survey")
        self.pulse.started = True

    def refresh(self) -> bool:
        """Look at the topics again, and return whether that was possible."""
        try:
            self.topics = {name: self._cluster.topic(name) for name in self.topics}
        except ClusterError as error:
            self.pulse.wait_for("the watched topics", str(error))
            return False
        self.pulse.got("the watched topics")
        return True

    def run(self) -> Steps:
        yield INTERVAL
        while not self.pulse.stop.is_set():
            if self.refresh():
                self.ends = self._cluster.ends(self.partitions)
            yield INTERVAL
