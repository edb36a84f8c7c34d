"""A bounded number of threads for any number of long jobs."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent import futures
from dataclasses import dataclass, field
from operator import attrgetter
from typing import TypeVar

from ..status import Pulse

Steps = Iterator[float]
"""A job, which yields the seconds until its next step. It must not raise."""
BUSY = -1.0
"""From a job with work at hand, which goes before those that have waited for less than a second."""

_Result = TypeVar("_Result")
_TURN_SECONDS = 2.0


def rest(monitors: int) -> float:
    """Seconds to pause after catching up. Any step costs milliseconds, so many monitors take larger ones."""
    return min(0.01 * (monitors - 1), 1.0)


class _Computing:
    """Does heavy work on one of a few threads, since each piece that is under way takes tens of megabytes.

    If slow monitors hold them all, so that no piece ends for too long, it is done on the caller's thread after all.
    """

    def __init__(self, threads: int) -> None:
        self._pool, self._ended = futures.ThreadPoolExecutor(threads, "computing"), 0

    def __call__(self, work: Callable[[], _Result]) -> _Result:
        future, ended = self._pool.submit(self._counted, work), -1
        while ended != self._ended and not future.done():
            ended = self._ended
            futures.wait([future], _TURN_SECONDS)
        return work() if future.cancel() else future.result()

    def _counted(self, work: Callable[[], _Result]) -> _Result:
        try:
            return work()
        finally:
            self._ended += 1


computed = _Computing(4)


@dataclass(eq=False)
class Job:
    steps: Steps
    pulse: Pulse
    due: float = 0.0
    done: threading.Event = field(default_factory=threading.Event)


class Crew:
    """Each job has a thread to itself until there are `most`. From then on they take turns."""

    def __init__(self, name: str, most: int) -> None:
        self._name, self._most = name, most
        self._changed = threading.Condition()
        self._waiting: list[Job] = []
        self._jobs = self._threads = 0

    def start(self, steps: Steps, pulse: Pulse) -> Job:
        job = Job(steps, pulse)
        with self._changed:
            self._jobs += 1
            self._queue(job, 0)
            self._changed.notify()
            if self._threads < min(self._jobs, self._most):
                self._threads += 1
                threading.Thread(target=self._work, name=self._name, daemon=True).start()
        return job

    def stop(self, job: Job) -> None:
        """Ask a job to end, and cut its pause short."""
        with self._changed:
            job.pulse.stop.set()
            job.due = min(job.due, time.monotonic() + BUSY)
            self._changed.notify()

    def _queue(self, job: Job, pause: float) -> None:
        job.due, job.pulse.is_queued = time.monotonic() + pause, True
        self._waiting.append(job)

    def _work(self) -> None:
        with self._changed:
            while self._threads <= self._jobs:
                job = min(self._waiting, key=attrgetter("due"), default=None)
                if job is None or job.due > time.monotonic():
                    self._changed.wait(None if job is None else job.due - time.monotonic())
                else:
                    self._step(job)
            self._threads -= 1
            self._changed.notify()

    def _step(self, job: Job) -> None:
        """Is called with the lock, and gives it up meanwhile."""
        self._waiting.remove(job)
        if self._waiting:
            self._changed.notify()  # another thread must now mind the next that is due
        job.pulse.beat()
        job.pulse.is_queued, was_stopping = False, job.pulse.stop.is_set()
        self._changed.release()
        try:
            pause = next(job.steps, None)
        finally:
            self._changed.acquire()
        if pause is None:
            self._jobs -= 1
            job.done.set()
        else:
            self._queue(job, BUSY if job.pulse.stop.is_set() and not was_stopping else pause)
