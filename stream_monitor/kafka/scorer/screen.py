"""Which records of a run may pass a monitor's filter, found once for all the monitors that share the run.

Without it, each tenant's monitor would decode the records of every other tenant. It drops only what the extractor's
filter surely would, so it changes no result.
"""

from collections import defaultdict
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ...extract.extractor import OTLP, spelling
from ...extract.paths import Field
from ...settings import Source
from ..client.runs import Run
from .decoding import Decoder, beside_value, is_beside

_NO_OBJECT = ...
"""Stands for the value of a record that the monitor's own decoder must judge."""


class Screen:
    def __init__(self, source: Source, decoder: Decoder) -> None:
        self._decoder, self._reading = decoder, (source.format, tuple(source.topics))
        self._wanted = {
            path: [_NO_OBJECT, *map(spelling, wanted if isinstance(wanted, list) else [wanted])]
            for path, wanted in source.filter.items()
            if source.format not in (OTLP, "text")
        }

    def __call__(self, run: Run) -> NDArray[np.bool_]:
        """Raises `RegistryUnavailable`."""
        may_pass = np.ones(len(run), bool)
        for path, wanted in self._wanted.items() if run.is_shared else ():
            by_value = run.once((self._reading, path), partial(self._by_value, run, path))
            matches = np.zeros(len(run), bool)
            matches[[index for value in wanted for index in by_value.get(value, ())]] = True
            may_pass &= matches
        return may_pass

    def _by_value(self, run: Run, path: str) -> dict[object, list[int]]:
        """The indexes of the records that have each value at `path`."""
        objects = self._decoder.objects(run.messages)
        if is_beside(path):
            cells = [beside_value(message, path) for message in run.messages]
        else:
            cells = list(map(Field(path).get, objects))
        by_value: dict[object, list[int]] = defaultdict(list)
        for index, (found, cell) in enumerate(zip(objects, cells, strict=True)):
            by_value[_NO_OBJECT if found is None else spelling(cell)].append(index)
        return by_value
