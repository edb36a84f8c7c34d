"""Where a monitor gets its Kafka clients: its own, or those that it shares with the other monitors of its process."""

import threading
from collections.abc import Callable
from functools import partial
from typing import TypeVar, cast

import msgspec
import xxhash
from confluent_kafka import Consumer

from ..settings import Client, Settings
from ..status import Pulse
from . import agreement
from .client import clients
from .client.cluster import Cluster
from .client.membership import Group, Membership
from .client.publisher import Publisher
from .client.reading import Batches, Reader
from .client.runs import RunSource
from .names import Names, have_own_groups
from .preflight import Preflight
from .sharing.group import Seat, SharedGroup
from .sharing.producer import Outlet, SharedProducer
from .sharing.pump import Pump
from .sharing.reader import SharedReader
from .sharing.tap import Tap
from .wire import Partition

_SCORED_AT_ONCE = 8_000  # records, in a backlog; the more, the fewer of their words are distinct
# Taps have queues too, and what is prefetched is lost at each stop.
_PREFETCH: Client = {"queued.min.messages": 2_000, "queued.max.messages.kbytes": 2_048}

Release = Callable[[Partition], None]
_Pump = TypeVar("_Pump", bound=Pump)


class Connections:
    """Each call makes a new client."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def publisher(self, pulse: Pulse) -> Publisher:
        return Publisher(clients.producer(self._settings.output), pulse)

    def source_reader(self, names: Names) -> tuple[Reader, RunSource]:
        """Return a reader of the watched topics, and what gives its batches."""
        reader = clients.reader(self._settings.kafka, names.scorers, out_of_range="error")
        return reader, Batches(reader, _SCORED_AT_ONCE)

    def output_reader(self, names: Names) -> Reader:
        return clients.reader(self._settings.output, names.watchers)

    def join_scorers(self, names: Names, topics: list[str], release: Release) -> Group:
        return Membership(self._settings.kafka, names.scorers, topics, release)

    def join_watchers(self, names: Names, release: Release) -> Group:
        return Membership(self._settings.output, names.watchers, [names.scored], release)

    def close(self) -> None:
        """Their users close these clients."""


class SharedConnections(Connections):
    def __init__(self, settings: Settings, preflight: Preflight) -> None:
        super().__init__(settings)
        self._preflight, self._lock = preflight, threading.Lock()
        self._pumps: dict[str, Pump] = {}
        self._has_own_groups = have_own_groups(len(settings.monitors))

    def publisher(self, pulse: Pulse) -> Publisher:
        return Publisher(Outlet(self._shared("producer", partial(SharedProducer, self._settings.output))), pulse)

    def source_reader(self, names: Names) -> tuple[Reader, RunSource]:
        connect = partial(clients.reader, _PREFETCH | self._settings.kafka, names.scorers, out_of_range="error")
        tap = self._tap("reader of the watched topics", self._preflight.source, connect)
        return tap, tap

    def output_reader(self, names: Names) -> Reader:
        connect = partial(clients.reader, _PREFETCH | self._settings.output, names.watchers)
        return self._tap("reader of the internal topics", self._preflight.output, connect)

    def join_scorers(self, names: Names, topics: list[str], release: Release) -> Group:
        """Only processes with the same monitors and settings share partitions, so that no monitor misses any."""
        if self._has_own_groups:
            return super().join_scorers(names, topics, release)
        name = f"{self._settings.prefix}.shared-scorers.{self._digest()}"
        group = self._shared(name, partial(SharedGroup, self._settings.kafka, name))
        return Seat(group, topics, release)

    def join_watchers(self, names: Names, release: Release) -> Group:
        """Each monitor has its own scored topic, so one group elects the watchers of any mix of processes."""
        if self._has_own_groups:
            return super().join_watchers(names, release)
        name = f"{self._settings.prefix}.shared-watchers"
        group = self._shared(name, partial(SharedGroup, self._settings.output, name))
        return Seat(group, [names.scored], release)

    def close(self) -> None:
        for pump in self._pumps.values():
            pump.close()

    def _digest(self) -> str:
        digests = {name: agreement.digests(watch) for name, watch in self._settings.monitors.items()}
        return xxhash.xxh32_hexdigest(msgspec.json.encode(digests, order="sorted"))

    def _tap(self, name: str, cluster: Cluster, connect: Callable[[], Consumer]) -> Tap:
        return Tap(self._shared(name, partial(SharedReader, name, cluster, connect)))

    def _shared(self, name: str, make: Callable[[], _Pump]) -> _Pump:
        with self._lock:
            if (pump := self._pumps.get(name)) is None or pump.failure:
                self._pumps[name] = pump = make()
            return cast(_Pump, pump)
