"""Replay a file through a monitor, and gather the records that `run` would have published."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from textdrift import DriftEvent, Monitor, Observations, Output, Records, Summary, in_processes

from ...cloud_events import cloud_event, topic_record
from ..history.monitor import MonitorHistory
from ..history.records import Topic, decode
from .page import BUDGET_BYTES
from .text_map import MAP_TEXTS

_STEP = 500
"""Rows at a time, so that those that raised an event are still among the latest."""


class Replayed(NamedTuple):
    history: MonitorHistory
    rows: Observations
    """For the map: the file's last, or those of its last episode if that has ended."""
    cut: int
    """How many texts were read only in part."""


def replay(name: str, monitor: Monitor, batches: Iterable[Records]) -> Replayed:
    history, cut = MonitorHistory(name, live=False), 0
    observe = partial(monitor.baseline.observe, masking=monitor.settings.masking, with_gaps=True)

    def steps() -> Iterator[Observations]:
        nonlocal cut
        for scores, rows in in_processes(observe, batches):
            cut += int(scores.cut.sum())
            yield from (rows[start : start + _STEP] for start in range(0, len(rows), _STEP))

    def publish(output: Output) -> None:
        record = cloud_event(output, monitor="file", baseline=monitor.baseline.id, generation=0, locate=None)
        history.add(decode(msgspec.json.encode(record)))

    latest = monitor.baseline.observe([])[1]
    drifting = None
    for rows in steps():
        outputs = monitor.consume(rows)
        latest = Observations.concatenate([latest, rows[rows.usable]])[-MAP_TEXTS:]
        for output in outputs:
            publish(output)
            if isinstance(output, DriftEvent) and output.type != "textdrift.drift.ended":
                drifting = latest
        if not all(isinstance(output, Summary) for output in outputs):
            history.shrink(BUDGET_BYTES)
    view = monitor.view
    history.counted = view.seen
    for incident in view.incidents:
        publish(incident)
    if episode := history.open_episode:
        # An alarm comes as early as it can, on few texts. By now the monitor can say more.
        topics = msgspec.convert([topic_record(topic, None) for topic in monitor.topics()], tuple[Topic, ...])
        episode.event = replace(episode.event, topics=topics or episode.event.topics)
    return Replayed(history, latest if episode or drifting is None else drifting, cut)
