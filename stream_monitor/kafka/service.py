"""One process's share of the work: its monitors, each under a supervisor, the pagers and the metrics server."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Self

from textdrift import TextdriftError

from ..settings import Settings
from ..status import Status
from ..web import metrics
from .connections import Connections, SharedConnections
from .preflight import Preflight
from .supervisor import STOP_SECONDS, Crews, Supervisor, told

if TYPE_CHECKING:
    from ..alerts.pager import Pager

_PREPARED_AT_ONCE = 4  # each waits for a few dozen answers, and opens a client meanwhile


class Service:
    """Checks everything when it is made, works inside a `with` block, and stops cleanly at its end.

    A monitor that fails is started again beside the others. Only when all have failed is there an error.
    """

    def __init__(self, settings: Settings, stop: threading.Event) -> None:
        """`stop` is set when every monitor has failed. Leaving the `with` block then raises the first failure."""
        self._settings, self._stop = settings, stop
        self._failure: TextdriftError | None = None
        self._ended = threading.Event()
        self.statuses = [Status(name, watch) for name, watch in settings.monitors.items()]
        crews = Crews.of_process()
        self._supervisors = [Supervisor(settings, status, crews) for status in self.statuses]
        for supervisor in self._supervisors:
            supervisor.load()
        if failure := self._total_failure():
            raise failure
        self._pagers = self._make_pagers()
        self._preflight = Preflight(settings)
        is_alone = len(settings.monitors) == 1
        self._connections = Connections(settings) if is_alone else SharedConnections(settings, self._preflight)
        with ThreadPoolExecutor(_PREPARED_AT_ONCE) as pool:
            list(pool.map(lambda supervisor: supervisor.prepare(self._preflight), self._supervisors))
        if failure := self._total_failure():
            raise failure

    def __enter__(self) -> Self:
        self._server = metrics.serve(self.statuses, self._settings.metrics_host, self._settings.metrics_port)
        self.port = self._server.server_port
        for supervisor in self._supervisors:
            supervisor.start(self._preflight, self._connections)
        for pager in self._pagers:
            threading.Thread(target=pager.run, args=[self._ended], name=pager.name, daemon=True).start()
        threading.Thread(target=self._stop_on_total_failure, name="service", daemon=True).start()
        return self

    def wait(self, also: Callable[[], None] = lambda: None) -> None:
        """Call `also` about once a second until `stop` is set."""
        while not self._stop.wait(1):
            also()

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        for supervisor in self._supervisors:
            supervisor.stop()
        deadline = time.monotonic() + 2 * STOP_SECONDS + 1
        for supervisor in self._supervisors:
            supervisor.join(deadline)
        self._connections.close()
        self._server.shutdown()
        self._server.server_close()
        if self._failure:
            raise self._failure

    def _make_pagers(self) -> list["Pager"]:
        settings = self._settings
        if not settings.alertmanagers or settings.role == "scorer":
            return []
        from ..alerts.pager import Pager  # httpx is slow to import

        return [
            Pager(url, settings.alertmanager_client, settings.ui_url, self.statuses) for url in settings.alertmanagers
        ]

    def _stop_on_total_failure(self) -> None:
        while not self._ended.wait(0.2):
            if failure := self._total_failure():
                self._failure = failure
                self._stop.set()
                return

    def _total_failure(self) -> TextdriftError | None:
        if not self._supervisors or not all(supervisor.hopeless for supervisor in self._supervisors):
            return None
        first = self._supervisors[0]
        if isinstance(first.failure, TextdriftError):
            return first.failure
        return TextdriftError(f"{first.status.name} has failed: {told(first.failure)}")
