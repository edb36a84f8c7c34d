"""What a command that talks to Kafka sets up for its whole process: logging, signals and memory."""

import ctypes
import logging
import os
import platform
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from textdrift import TextdriftError

from ..console import printable
from ..settings import Settings
from ..status import log

CLIENT_LOG_SECONDS = 30
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8  # from its malloc.h


class _ClientNoise(logging.Filter):
    """Passes each kind of librdkafka message now and then, since an outage brings dozens a second."""

    def __init__(self) -> None:
        # One set of properties serves producers and consumers, and each would warn about the other's.
        self._muted_until = {"CONFWARN": float("inf")}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.name == log.name or record.levelno == logging.DEBUG:
            return True
        kind = record.getMessage().partition(" ")[0]
        if record.created < self._muted_until.get(kind, 0):
            return False
        self._muted_until[kind] = record.created + CLIENT_LOG_SECONDS
        return True


@contextmanager
def discreet(settings: Settings, level: int = logging.INFO) -> Iterator[None]:
    """Log to standard error, a line at a time, and keep the settings' secrets out of both logs and errors."""

    class Formatter(logging.Formatter):
        def format(self, record: logging.LogRecord) -> str:
            return printable(settings.redact(super().format(record)))

    handler = logging.StreamHandler()
    handler.setFormatter(Formatter("%(asctime)s %(levelname)s %(message)s"))
    handler.addFilter(_ClientNoise())
    log.addHandler(handler)
    level_before = log.level
    log.setLevel(logging.DEBUG if "debug" in {**settings.kafka, **settings.output} else level)
    try:
        yield
    except TextdriftError as error:
        raise type(error)(settings.redact(str(error))) from None
    finally:
        log.removeHandler(handler)
        log.setLevel(level_before)


def stop_on_signals() -> threading.Event:
    """Return an event that SIGTERM and Ctrl-C set."""
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        # From a thread, because the handler may interrupt the main thread while that holds the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    return stop


def share_one_heap() -> None:
    """By default glibc gives threads heaps of their own, and each grows to the most that its threads ever needed.

    Work moves between threads here, so the process would grow for hours. Call this before starting any.
    """
    if _GLIBC and "MALLOC_ARENA_MAX" not in os.environ:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def return_free_memory() -> None:
    """By itself glibc returns only the end of its heap, and not the gaps between the states of many monitors."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
