"""Replay a file through a monitor, and keep its story."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from textdrift import DriftEvent, Monitor, Observations, SampleSet

from .story import MAP_TEXTS, Story

_STEP = 500
_WINDOW = 2_000
_FADED = 0.75


def replay(name: str, monitor: Monitor, batches: Iterable[Observations]) -> Story:
    """An alarm comes as early as it can, on few texts, so an episode is described again once more have come."""
    story, recent, peak = Story(name), monitor.baseline.observe([])[1], 0.0

    def describe(*, final: bool = False) -> None:
        nonlocal peak
        assert story.verdict is not None
        topics, episode = monitor.topics(), story.episodes[-1]
        change = sum(abs(topic.share - topic.usual_share) for topic in topics)
        if final or change >= _FADED * peak:
            peak = max(peak, change)
            episode.event = replace(episode.event, topics=topics, drifted_share=story.verdict.drifted_share)
            story.traffic = _on_map(recent, story, monitor.seen - episode.event.onset)

    for rows in (batch[start : start + _STEP] for batch in batches for start in range(0, len(batch), _STEP)):
        recent = Observations.concatenate([recent, rows])[-_WINDOW - _STEP :]
        outputs = [output for output in monitor.consume(rows) if not isinstance(output, SampleSet)]
        for output in outputs:
            story.add(output)
        if story.episodes and story.episodes[-1].ended is None:
            if any(isinstance(output, DriftEvent) for output in outputs):
                peak = 0.0
            if not peak or monitor.seen - story.episodes[-1].event.seen <= _WINDOW:
                describe()
    if story.episodes and story.episodes[-1].ended is None:
        describe(final=True)
    if story.traffic is None:
        story.traffic = recent[-MAP_TEXTS:]
    story.seen = monitor.seen
    return story


def _on_map(recent: Observations, story: Story, since_onset: int) -> Observations:
    shown = np.isin(recent.position, [one.position for topic in story.latest_topics for one in topic.examples])
    shown[-min(max(since_onset, 1), MAP_TEXTS) :] = True
    return recent[shown]
