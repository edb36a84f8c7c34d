"""Runs of messages. Each call to a `Message` costs time, so a run is asked once for all the monitors that read it."""

import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, Protocol, TypeVar

import numpy as np
from confluent_kafka import Message
from numpy.typing import NDArray

from .clients import partition_of

_MESSAGE_BYTES = 300  # that a message takes besides its key and its value
_Fact = TypeVar("_Fact")


def size_of(messages: Sequence[Message]) -> int:
    """The bytes of their keys and values."""
    return sum(map(len, messages)) + sum(map(len, filter(None, map(Message.key, messages))))


class Run:
    """Records that follow each other in one partition, or else one message with an `error`, such as its end."""

    def __init__(self, messages: list[Message]) -> None:
        self.messages, self.partition, self.error = messages, partition_of(messages[0]), messages[0].error()
        self.first, self.next = messages[0].offset() or 0, (messages[-1].offset() or 0) + 1
        self.is_shared = False
        """Whether several monitors have been given it."""
        self._facts: dict[Hashable, Any] = {}
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self.messages)

    @cached_property
    def size(self) -> int:
        """About how much memory it takes."""
        return size_of(self.messages) + _MESSAGE_BYTES * len(self)

    @cached_property
    def offsets(self) -> NDArray[np.int64]:
        if self.next - self.first == len(self):
            return np.arange(self.first, self.next, dtype=np.int64)
        return np.fromiter(map(Message.offset, self.messages), np.int64, len(self))

    @cached_property
    def timestamps(self) -> NDArray[np.int64]:
        return np.array([stamp for _, stamp in map(Message.timestamp, self.messages)], np.int64)

    def since(self, offset: int) -> "Run":
        """Its records from this offset on, of which there must be one."""
        return Run(self.messages[self.offsets.searchsorted(offset) :])

    def once(self, key: Hashable, find: Callable[[], _Fact]) -> _Fact:
        """Find something out about it, unless another monitor has."""
        with self._lock:
            if key not in self._facts:
                self._facts[key] = find()
            return self._facts[key]  # type: ignore[no-any-return]


class RunSource(Protocol):
    drained: bool
    """Whether the last batch took all that had been fetched."""

    def take_runs(self, seconds: float) -> list[Run]:
        """Return the next batch, waiting at most `seconds` for a full one."""


def runs_in(messages: Iterable[Message]) -> list[Run]:
    runs = []
    for (_, _, are_records), own in groupby(messages, lambda one: (one.topic(), one.partition(), one.error() is None)):
        group = list(own)
        runs += [Run(group)] if are_records else [Run([message]) for message in group]
    return runs
