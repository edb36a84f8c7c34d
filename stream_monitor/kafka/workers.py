"""`run` as one process, or several on one machine."""

import multiprocessing
import os
import sys
from multiprocessing.process import BaseProcess

from msgspec.structs import replace

from textdrift import TextdriftError

from ..settings import Settings
from ..web.metrics import DEFAULT_PORT
from .process import discreet, return_free_memory, share_one_heap, stop_on_signals
from .service import Service


def run(settings: Settings) -> None:
    """Monitor until a signal comes. If one worker ends, they all do, and the supervisor can start them again."""
    share_one_heap()
    stop = stop_on_signals()
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    workers: list[BaseProcess] = []

    def follow_other_processes() -> None:
        parent = multiprocessing.parent_process()
        if parent and not parent.is_alive():
            stop.set()
        for worker in workers:
            if worker.exitcode == 0:
                stop.set()
            elif worker.exitcode is not None:
                raise TextdriftError(f"{worker.name} ended with status {worker.exitcode}; its log is above")

    def each_second() -> None:
        follow_other_processes()
        if len(settings.monitors) > 1:
            return_free_memory()

    try:
        with discreet(settings), Service(settings, stop) as service:
            for number in range(1, settings.workers):
                port = service.port + number if service.port in (settings.metrics_port, DEFAULT_PORT) else 0
                own = replace(settings, workers=1, metrics_port=port)
                context = multiprocessing.get_context("spawn")
                workers.append(context.Process(target=_work, args=(own,), name=f"worker {number}"))
                workers[-1].start()
            try:
                service.wait(each_second)
            finally:
                for worker in workers:
                    worker.terminate()
    finally:
        for worker in workers:
            worker.join()


def _work(settings: Settings) -> None:
    try:
        run(settings)
    except TextdriftError as error:
        sys.exit(f"Error: {error}")
