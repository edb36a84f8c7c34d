"""A baseline that follows its file."""

import threading
from pathlib import Path
from weakref import WeakValueDictionary

from textdrift import Baseline, InputError, Records, TextdriftError

from ..status import Status, log

_loaded: WeakValueDictionary[tuple[Path, object, str], Baseline] = WeakValueDictionary()
"""Monitors of one file share its baseline."""
_loading = threading.Lock()


class BaselineFile:
    def __init__(self, status: Status) -> None:
        self._status = status
        self._path = Path(status.watch.baseline)
        self._stamp = self._read_stamp()
        self._load()

    def refresh(self) -> None:
        """Load the file if it has changed. A missing or damaged one leaves the current baseline in place."""
        if (stamp := self._read_stamp()) != self._stamp:
            self._stamp = stamp
            try:
                self._load()
            except (TextdriftError, OSError) as error:
                log.error("%s: keeping baseline %s: %s", self._status.name, self.current.id, error)

    def _load(self) -> None:
        key = self._path.resolve(), self._stamp, self._status.watch.device
        with _loading:
            baseline = _loaded[key] = _loaded.get(key) or Baseline.load(self._path, device=key[-1])
        # A missing model, extra or field must show now, while the baseline before can still be kept.
        given = self._status.watch.probabilities_field is not None
        if baseline.needs_probabilities and not given:
            raise InputError(f"{self._path} was fitted with your model's probabilities. Give --probabilities-field")
        self._status.watch.parts(baseline.parts)
        trial = {part: ["trial"] for part in baseline.parts} or ["trial"]
        baseline.score(Records.of(trial, probabilities=[1] if given else None))
        self.current: Baseline = baseline
        self._status.baseline, self._status.detectors = self.current.id, self.current.detectors

    def _read_stamp(self) -> object:
        try:
            stat = self._path.stat()
        except OSError:
            return None
        return stat.st_ino, stat.st_size, stat.st_mtime_ns
