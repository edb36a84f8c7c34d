"""One producer for many publishers, each of which waits only for its own records."""

import threading
from collections.abc import Callable
from typing import Any

from confluent_kafka import KafkaError, Message

from ...settings import Client
from ..client import clients
from .pump import Pump

_POLL_SECONDS = 0.2
# No flush hurries a shared producer on. Each publisher has one batch under way at most, which bounds the queue.
_DEFAULTS: Client = {"linger.ms": 1, "queue.buffering.max.messages": 0}


class SharedProducer(Pump):
    def __init__(self, client: Client) -> None:
        self.producer = clients.producer(_DEFAULTS | client)
        super().__init__("shared producer")

    def _turn(self) -> None:
        self.producer.poll(_POLL_SECONDS)

    def _finish(self) -> None:
        self.producer.purge()
        self.producer.poll(0)


class Outlet:
    """What one publisher sees of the producer."""

    def __init__(self, shared: SharedProducer) -> None:
        self._shared, self._pending, self._settled = shared, 0, threading.Condition()

    def produce(self, *record: Any, on_delivery: Callable[[KafkaError | None, Message], None], headers: Any) -> None:
        def note(error: KafkaError | None, message: Message) -> None:
            on_delivery(error, message)
            with self._settled:
                self._pending -= 1
                if not self._pending:
                    self._settled.notify()

        with self._settled:
            self._shared.producer.produce(*record, on_delivery=note, headers=headers)  # type: ignore[misc]
            self._pending += 1

    def flush(self, timeout: float) -> int:
        self._shared.check()
        with self._settled:
            self._settled.wait_for(lambda: not self._pending, timeout)
            return self._pending

    def purge(self) -> None:
        """The producer cannot drop one publisher's records alone. Late ones are repeats, or are fenced."""
