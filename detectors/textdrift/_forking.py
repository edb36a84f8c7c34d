"""Workers that are copies of this process, so that they share its models and no interpreter's lock."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

_NEURAL_RUNTIMES = ("onnxruntime", "torch")  # they start threads that Python does not know of
_NICENESS = 3  # half the parent's claim on a core, since all workers wait for the parent
_work: Callable[[Any], Any]
"""Set only in a worker."""


def pool(workers: int, work: Callable[[Any], Any]) -> ProcessPoolExecutor | None:
    """Submit `inherited_work` to it. Jobs and results are pickled, and `work` is not. None if it cannot be had."""
    if not _is_safe():
        return None
    try:
        return ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _become_worker, (work,))
    except (OSError, NotImplementedError):  # no shared semaphores, as without /dev/shm
        return None


def has_neural_runtime() -> bool:
    return any(name in sys.modules for name in _NEURAL_RUNTIMES)


def _is_safe() -> bool:
    """A copy has only the thread that made it, and would wait for ever on another's lock or work."""
    is_alone = threading.active_count() == 1 and not has_neural_runtime()
    return sys.platform == "linux" and is_alone and not multiprocessing.current_process().daemon


def inherited_work(job: Any) -> Any:
    return _work(job)


def _become_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    gc.freeze()  # a collection would touch, and so copy, every inherited object
    os.nice(_NICENESS)
    os.environ["TOKENIZERS_PARALLELISM"] = "false"  # its threads were not copied
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the parent answers it
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that was killed has not shut its pool down."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
