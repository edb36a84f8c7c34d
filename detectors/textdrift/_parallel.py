"""Use every core by running whole jobs side by side.

That scales better than threads inside each small matrix product, which also burn CPU while they wait.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

_MOST_THREADS = 8  # beyond this, Python's share of the work leaves threads idle; start more processes instead
_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_lock = threading.Lock()
_limit = ExitStack()
_users = 0


def _threads() -> int:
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


def in_order(work: Callable[[_Job], _Result], jobs: Iterable[_Job], count: int) -> Iterator[_Result]:
    """Yield the result of each of `count` jobs. Only a few are drawn ahead, so memory stays level."""
    threads = min(_threads(), count)
    if threads <= 1:
        yield from map(work, jobs)
        return
    running: deque[Future[_Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for job in jobs:
            running.append(pool.submit(work, job))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
