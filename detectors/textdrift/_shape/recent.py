"""The latest rows, in the few bytes each that a change of shape is judged by."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from .._incidents.recent import Queue
from .._incidents.segments import Ids, ids_of
from .._observations import Observations
from .._storage.shape import RecentShapes
from .traits import Shapes


class Rows(NamedTuple):
    """The columns of `RecentShapes`, and the ids of the segments."""

    shape: Shapes
    message: NDArray[np.uint32]
    conversation: NDArray[np.uint32]
    time: NDArray[np.int64]
    segment: NDArray[np.object_]
    sketch: NDArray[np.uint8]
    ids: Ids


def light(rows: Observations) -> RecentShapes:
    message, conversation = rows.fingerprint.astype(np.uint32), rows.conversation.astype(np.uint32)
    return RecentShapes(
        rows.shape, message, conversation, rows.time, rows.segment, np.packbits(rows.vector > 0, axis=1)
    )


def with_ids(rows: RecentShapes) -> Rows:
    return Rows._make((*astuple(rows), ids_of(rows.segment.tolist())))


class Recent:
    def __init__(self, state: RecentShapes) -> None:
        self._queues = [Queue(np.asarray(column)) for column in with_ids(state)]

    def state(self) -> RecentShapes:
        return RecentShapes(*(queue.values.copy() for queue in self._queues[:-1]))

    def push(self, new: Rows, start: int, end: int) -> None:
        for queue, column in zip(self._queues, new, strict=True):
            queue.push(np.asarray(column)[start:end])

    def trim(self, kept: int) -> None:
        for queue in self._queues:
            queue.pop(max(len(queue.values) - kept, 0))

    def latest(self, count: int) -> Rows:
        return Rows._make(queue.values[-count:] for queue in self._queues)
