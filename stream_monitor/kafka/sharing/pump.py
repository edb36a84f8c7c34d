"""The thread that serves one shared client."""

import threading
from abc import ABC, abstractmethod
from types import TracebackType

from confluent_kafka import KafkaException

from ..client import clients
from ..client.clients import TIMEOUT


class Pump(ABC):
    """Turns until it is closed or fails. Its users then fail too, and get a new one when they start again."""

    def __init__(self, name: str) -> None:
        self.failure: Exception | None = None
        self._origin: TracebackType | None = None
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    @abstractmethod
    def _turn(self) -> None:
        """Serve the client, waiting a moment if it has nothing."""

    @abstractmethod
    def _finish(self) -> None: ...

    def check(self) -> None:
        if self.failure:
            raise self.failure.with_traceback(self._origin)

    def close(self) -> None:
        self._closed.set()
        self._thread.join(TIMEOUT)

    def _run(self) -> None:
        try:
            while not self._closed.is_set():
                self._turn()
        except KafkaException as error:
            self.failure = clients.failure(f"the {self._thread.name} has failed", error)
        except Exception as error:
            self._origin, self.failure = error.__traceback__, error
        self._finish()
