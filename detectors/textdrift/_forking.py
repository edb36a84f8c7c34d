"""Workers that are copies of this process, so that they share its models and no interpreter's lock.

Each has a pipe of its own. Those of `ProcessPoolExecutor` share one, which hangs if a worker is killed as it writes.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from ._errors import TextdriftError

_NEURAL_RUNTIMES = ("onnxruntime", "torch")  # they start threads that Python does not know of
_NICENESS = 3  # half the parent's claim on a core, since all workers wait for the parent
_Work = Callable[[Any], Any]


@contextmanager
def forked(work: _Work, count: int) -> Iterator[_Work | None]:
    """Give a `work` that runs in one of `count` workers, for as many threads to call. None if they cannot be had.

    Jobs and results are pickled, and `work` is not.
    """
    with ExitStack() as ending:
        idle = _start(work, count, ending) if _is_safe() else None
        yield partial(_ask, idle) if idle else None


def has_neural_runtime() -> bool:
    return any(name in sys.modules for name in _NEURAL_RUNTIMES)


def _is_safe() -> bool:
    """A copy has only the thread that made it, and would wait for ever on another's lock or work."""
    is_alone = threading.active_count() == 1 and not has_neural_runtime()
    return sys.platform == "linux" and is_alone and not multiprocessing.current_process().daemon


def _start(work: _Work, count: int, ending: ExitStack) -> SimpleQueue[Connection] | None:
    """Ctrl-C reaches the whole group, and only the parent answers it: the workers keep it blocked."""
    context, pipes, idle = multiprocessing.get_context("fork"), [], SimpleQueue[Connection]()
    blocked_before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        for _ in range(count):
            ours, theirs = context.Pipe()
            pipes.append(ours)
            worker = context.Process(target=_serve, args=(work, theirs, pipes), daemon=True)
            with theirs:
                worker.start()
            ending.callback(worker.join)
            ending.callback(worker.kill)
            idle.put(ours)
    except OSError:  # as at a limit on processes
        ending.close()
        return None
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked_before)
    return idle


def _ask(idle: SimpleQueue[Connection], job: Any) -> Any:
    pipe = idle.get()
    try:
        pipe.send(job)
        result, error = pipe.recv()
    except (EOFError, OSError):
        raise TextdriftError("a scoring process was killed, perhaps for lack of memory") from None
    finally:
        idle.put(pipe)
    if error:
        raise error
    return result


def _serve(work: _Work, pipe: Connection, parents_ends: list[Connection]) -> None:
    for end in parents_ends:
        end.close()  # so that the pipes close when the parent ends, however it does
    gc.freeze()  # a collection would touch, and so copy, every inherited object
    os.nice(_NICENESS)
    os.environ["TOKENIZERS_PARALLELISM"] = "false"  # its threads were not copied
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_outcome(work, pipe.recv()))


def _outcome(work: _Work, job: Any) -> tuple[Any, Exception | None]:
    try:
        return work(job), None
    except Exception as error:
        error.add_note(traceback.format_exc())  # a traceback is not pickled
        return None, error
