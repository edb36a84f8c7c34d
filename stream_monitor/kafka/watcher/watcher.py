"""The watcher: whichever process holds partition 0 of the scored topic runs the stream tests and publishes."""

import contextlib
import time

from confluent_kafka import KafkaException

from ...settings import Settings
from ...status import Status, log
from ..baseline_file import BaselineFile
from ..client import clients
from ..connections import Connections
from ..crew import BUSY, Steps, rest
from ..names import Names
from ..wire import Partition
from .store import Fenced
from .term import POLL_RECORDS, POLL_SECONDS, Term

DRAIN_SECONDS = 3


class Watcher:
    """Stands by in the watchers' group, and holds a `Term` while it has the scored topic."""

    def __init__(self, settings: Settings, status: Status, baseline: BaselineFile, connections: Connections) -> None:
        self.pulse = status.pulse("watcher")
        self._status, self._baseline, self._rest = status, baseline, rest(len(settings.monitors))
        self._names = names = Names(settings.prefix, status.name)
        self._publisher = connections.publisher(self.pulse)
        self._reader = connections.output_reader(names)
        self._group = connections.join_watchers(names, self._step_down)
        self._term: Term | None = None

    def run(self) -> Steps:
        try:
            while not self.pulse.stop.is_set():
                yield BUSY if self.step() == POLL_RECORDS else self._rest
            deadline = time.monotonic() + DRAIN_SECONDS
            while self._term and self.step() and time.monotonic() < deadline:
                pass
            self._step_down((self._names.scored, 0))
        finally:
            self._end_term()  # after a failure its outputs may not have arrived, so it must not be saved
            self._group.close()
            self._reader.close()

    def step(self) -> int:
        """Do what is due, and return how many records had arrived in the scored log."""
        self.pulse.beat()
        self._group.poll(0 if self._term else POLL_SECONDS)
        heard = 0
        try:
            if self._term:
                heard = self._term.step()
            elif (self._names.scored, 0) in self._group.partitions:
                self._term = Term(self._names, self._status, self.pulse, self._publisher, self._reader, self._baseline)
            else:
                self.pulse.started |= self._group.joined
            self.pulse.got("its snapshot")
        except Fenced:
            log.warning("%s: another process has acted as the watcher; stepping down", self.pulse.name)
            self._end_term()
            self.pulse.stop.wait(1)  # for the group to say who is the watcher
        except KafkaException as error:
            clients.raise_if_lasting(clients.cause(error), f"topic {self._names.snapshots}")
            self.pulse.wait_for("its snapshot", clients.cause(error).str())
            self._end_term()
            self.pulse.stop.wait(0.2)
        return heard

    def _step_down(self, partition: Partition) -> None:
        if partition[1] == 0 and (term := self._term):
            self._end_term()
            with contextlib.suppress(Fenced, KafkaException):  # its successor goes on from the snapshot before
                term.finish()

    def _end_term(self) -> None:
        self._term = self._status.verdict = self._status.dropping_since = None
        self._reader.unassign()
