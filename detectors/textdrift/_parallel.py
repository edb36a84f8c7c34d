"""Use every core by running whole jobs side by side.

That scales better than threads inside each small matrix product, which also burn CPU while they wait.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache
from itertools import chain, islice
from math import ceil
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

_MOST_THREADS = 8  # beyond this, Python's share of the work leaves threads idle; start more processes instead
_MOST_PROCESSES = 4  # about as many as one process can read for and judge for
_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_lock = threading.Lock()
_limit = ExitStack()
_users = 0
_cores = threading.Lock()
"""Held by the one pool that is open. Other callers, its own threads among them, then work on their own thread."""


def _free_cores() -> None:
    """A forked child has none of its parent's pools."""
    global _cores
    _cores = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_free_cores)


def _threads() -> int:
    if _cores.locked():
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_THREADS)


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep matrix products on the calling thread. The host program's setting returns when the last user leaves."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_blas().limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


def shares(count: int, fewest: int, most: int) -> list[slice]:
    """Cut `count` items into even jobs of at most `most`: one for each core, if each then has `fewest`."""
    jobs = max(min(_threads(), count // fewest), ceil(count / most), 1)
    return [slice(count * job // jobs, count * (job + 1) // jobs) for job in range(jobs)]


def in_order(
    work: Callable[[_Job], _Result], jobs: Iterable[_Job], count: int | None = None, *, is_caller_busy: bool = False
) -> Iterator[_Result]:
    """Yield each job's result. Only a few jobs are drawn ahead, so memory stays level.

    If drawing a job fails, the results of those before it come first. A caller that is busy keeps a core to itself.
    """
    threads = _threads() if count is None else min(_threads(), count)
    if threads <= 1 or not (cores := _cores).acquire(blocking=False):
        yield from map(work, jobs)
        return
    try:
        yield from _through(threads - is_caller_busy, threads, work, jobs)
    finally:
        cores.release()


def in_processes(work: Callable[[_Job], _Result], jobs: Iterable[_Job]) -> Iterator[_Result]:
    """Yield each job's result in order, from forked copies of this process, which share no interpreter's lock.

    Jobs and results are pickled, and whatever else `work` changes is lost. A few jobs are drawn ahead. The first is
    done here, so that what it loads or compiles is copied too. Threads take the place of the copies outside Linux, and
    in a program that has other threads or has loaded ONNX Runtime or torch.

    >>> [len(scores) for scores in in_processes(baseline.score, [normal[:10], novel[:5]])]
    [10, 5]
    """
    from . import _forking

    def on_one_core(job: _Job) -> _Result:
        with _cores:
            return work(job)

    remaining, workers = iter(jobs), min(_threads(), _MOST_PROCESSES)
    first = list(map(work, islice(remaining, 1)))
    with _forking.forked(on_one_core, workers) if workers > 1 else nullcontext() as elsewhere:
        if elsewhere:
            yield from _through(workers, workers, elsewhere, remaining, first)
        else:  # a transformer's batch takes seconds, and shares itself among the cores
            yield from chain(first, in_order(work, remaining, 1 if _forking.has_neural_runtime() else None))


def _through(
    threads: int, cores: int, work: Callable[[_Job], _Result], jobs: Iterable[_Job], done: Iterable[_Result] = ()
) -> Iterator[_Result]:
    """Yield what is `done` already, once a job for each core and one more are drawn, and then the results."""
    pool = ThreadPoolExecutor(threads)
    futures = _submitted(pool, work, jobs)
    try:
        running = deque(islice(futures, cores + 1))
        yield from done
        for future in futures:
            running.append(future)
            yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _submitted(pool: Executor, work: Callable[[_Job], _Result], jobs: Iterable[_Job]) -> Iterator[Future[_Result]]:
    try:
        for job in jobs:
            yield pool.submit(work, job)
    except Exception as error:
        failed: Future[_Result] = Future()
        failed.set_exception(error)
        yield failed
