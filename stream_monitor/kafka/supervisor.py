"""One monitor in one process: its checks, its jobs, and starting it again after a failure."""

import time
import traceback
from typing import NamedTuple

from textdrift import TextdriftError

from ..settings import Settings
from ..status import Pulse, Status, Stopped, log
from .baseline_file import BaselineFile
from .client import own_topics
from .client.clients import Unavailable
from .connections import Connections
from .crew import Crew, Job, Steps
from .names import Names
from .preflight import Preflight
from .scorer.scorer import Scorer
from .scorer.survey import Survey
from .watcher.watcher import Watcher

STOP_SECONDS = 8
"""How long the scorer, and then the watcher, get to finish. What they leave is replayed after a restart."""
RETRY_SECONDS = 15
RETENTION_CHECK_SECONDS = 3_600


class Crews(NamedTuple):
    """They are apart, so that jobs that wait for a cluster cannot keep a supervisor from stopping them."""

    supervisors: Crew
    surveys: Crew
    workers: Crew

    @classmethod
    def of_process(cls) -> "Crews":
        """Scorers and watchers mostly wait, so there are many more threads for them than cores."""
        return cls(Crew("supervisor", 4), Crew("survey", 4), Crew("worker", 32))


class Supervisor:
    def __init__(self, settings: Settings, status: Status, crews: Crews) -> None:
        self._settings, self.status, self._crews = settings, status, crews
        self._names = Names(settings.prefix, status.name)
        self._baseline: BaselineFile | None = None
        self._scorers: list[tuple[Crew, Job]] = []
        self._watchers: list[tuple[Crew, Job]] = []
        self._pulse = Pulse(f"{status.name} supervisor")
        self._own_job: Job | None = None
        self.failure: BaseException | None = None
        """Why the monitor is not running."""

    @property
    def hopeless(self) -> bool:
        """Whether the monitor has failed in a way that waiting is unlikely to cure."""
        return self.failure is not None and not isinstance(self.failure, Unavailable)

    def load(self) -> None:
        """Load the baseline, or note the `failure`."""
        try:
            self._baseline = self._baseline or BaselineFile(self.status)
        except Exception as error:
            self.failure = error

    def prepare(self, preflight: Preflight) -> None:
        """Check the settings against the cluster and create the topics, or note the `failure`."""
        if self._baseline is None:
            return
        name = self.status.name
        try:
            preflight.require_access(name)
            if self._settings.role != "watcher":
                preflight.require_text_field(name, self._baseline.current.parts)
            if created := preflight.create_topics(name):
                log.info("created %s", ", ".join(created))
            self.status.has_topic = not preflight.output.missing([self._names.status])
        except Exception as error:
            self.failure = error
        else:
            self.failure = None

    def start(self, preflight: Preflight, connections: Connections) -> None:
        self._own_job = self._crews.supervisors.start(self._supervise(preflight, connections), self._pulse)

    def stop(self) -> None:
        if self._own_job:
            self._crews.supervisors.stop(self._own_job)

    def join(self, deadline: float) -> None:
        if self._own_job:
            self._own_job.done.wait(max(deadline - time.monotonic(), 0))

    def _supervise(self, preflight: Preflight, connections: Connections) -> Steps:
        stop = self._pulse.stop
        while True:
            if self.failure is None:
                try:
                    yield from self._work(preflight, connections)
                except Exception as error:
                    self._fail(error)
                yield from self._end_jobs()
            if not stop.is_set():
                yield 2  # The service ends the process, with this failure, if no monitor is left. It needs a moment.
            if not stop.is_set():
                self._report_failure()
                yield RETRY_SECONDS
            if not stop.is_set():
                yield from self._prepare_again(preflight)
            if stop.is_set():
                return

    def _prepare_again(self, preflight: Preflight) -> Steps:
        """That may wait for the cluster, so it is no work for a supervisor's thread."""

        def steps() -> Steps:
            self.load()
            yield 0
            self.prepare(preflight)

        job = self._crews.surveys.start(steps(), Pulse(f"{self.status.name} checks"))
        while not (job.done.is_set() or self._pulse.stop.is_set()):
            yield 0.1

    def _work(self, preflight: Preflight, connections: Connections) -> Steps:
        settings, status, baseline, crews = self._settings, self.status, self._baseline, self._crews
        assert baseline is not None
        if settings.role != "watcher":
            survey = Survey(preflight.source, status)
            scorer = Scorer(settings, status, baseline, survey, connections)
            self._scorers += [self._job(crews.surveys, survey), self._job(crews.workers, scorer)]
        if settings.role != "scorer":
            self._watchers.append(self._job(crews.workers, Watcher(settings, status, baseline, connections)))
        status.failed = False
        retention_due = 0.0
        yield 1
        while not self._pulse.stop.is_set() and self.failure is None:
            baseline.refresh()
            if status.verdict and time.monotonic() >= retention_due:
                allowed = own_topics.limit_retention(preflight.output, self._names)
                retention_due = time.monotonic() + RETENTION_CHECK_SECONDS if allowed else float("inf")
            yield 1

    def _job(self, crew: Crew, part: Survey | Scorer | Watcher) -> tuple[Crew, Job]:
        def guarded() -> Steps:
            try:
                yield from part.run()
            except Stopped:
                log.warning("%s: stopping with records unconfirmed; they will be replayed", part.pulse.name)
            except BaseException as error:
                self._fail(error)

        return crew, crew.start(guarded(), part.pulse)

    def _fail(self, error: BaseException) -> None:
        self.failure = self.failure or error
        self.status.failed = True

    def _end_jobs(self) -> Steps:
        # The scorer goes first, so that the watcher counts its last batches before the final snapshot.
        for jobs in (self._scorers, self._watchers):
            deadline = time.monotonic() + STOP_SECONDS
            for crew, job in jobs:
                crew.stop(job)
            while not all(job.done.is_set() for _, job in jobs) and time.monotonic() < deadline:
                yield 0.02
            jobs.clear()
        self.status.forget_threads()

    def _report_failure(self) -> None:
        self.status.failed = True
        log.error("%s has failed, and starts again in %d s: %s", self.status.name, RETRY_SECONDS, told(self.failure))


def told(error: BaseException | None) -> str:
    """Describe a failure. The message of an error that textdrift did not word may quote a record, so it is left out."""
    if isinstance(error, TextdriftError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__ if error else None)
    path = " > ".join(f"{frame.filename.rpartition('/')[2]}:{frame.lineno}" for frame in frames)
    return f"{type(error).__name__} at {path}"
