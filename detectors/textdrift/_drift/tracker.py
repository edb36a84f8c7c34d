"""Run the stream tests on whole blocks, and report episodes, samples and verdicts."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

import numpy as np
from msgspec.structs import replace

from .._baseline.scores import FLAG_LEVEL
from .._describe import overview, topics
from .._describe.describer import Describer
from .._describe.share import drifted_share, new_share
from .._observations import Observations
from .._outputs import DriftEvent, Output, SampleSet, Summary, Topic
from .._settings import MonitorSettings
from .._storage.drift import DriftState, TestState
from . import mmd
from .blocks import Blocks, Readings
from .episodes import CLOSING_TEXTS, Episodes, StreamHead
from .expectation import Expectation
from .flood import Flood
from .limits import Limits
from .novelty import Novelty
from .schedule import SUMMARY_EVERY, due_counts
from .window import BLOCK, STEP, WINDOW, Window

MIN_TEXTS = STEP
_SUSPICIOUS = 0.3
"""The level of `novelty` from which a share is estimated outside an episode. Normal traffic seldom reaches it."""
_TIMED_BLOCKS = 2_000
"""An onset up to 100,000 texts ago has its time, for 16 kB of state."""


class StreamTest(Protocol):
    """Made without arguments to start afresh, or from the state in a snapshot."""

    @property
    def state(self) -> TestState: ...

    def advance(self, blocks: Blocks, /) -> Readings: ...


TESTS: dict[str, Callable[..., StreamTest]] = {"novelty": Novelty, "mmd": mmd.Mmd, "flood": Flood}
"""A new test needs its file, its struct in `TestState`, and an entry here."""


class DriftTracker:
    """Changes `state` in place, so that it is always whole."""

    def __init__(
        self,
        state: DriftState,
        baseline: str,
        expectation: Expectation,
        describer: Describer,
        settings: MonitorSettings,
    ) -> None:
        self._state, self._expectation, self._describer, self._settings = state, expectation, describer, settings
        self._tests = {name: test(state.tests[name]) if name in state.tests else test() for name, test in TESTS.items()}
        state.tests = {name: test.state for name, test in self._tests.items()}
        self._episodes = Episodes(state.episodes, baseline, describer, settings)
        self._limits = Limits(state.limits, expectation)

    def advance(self, rows: Observations, periodic: bool) -> list[Output]:
        """Take whole blocks. Unless `periodic`, leave out the samples and summaries that are only due by count."""
        state = self._state
        window, outputs = Window.of(state.window).extended(rows), []
        last_summary = max(window.end // SUMMARY_EVERY * SUMMARY_EVERY, MIN_TEXTS)
        # The limits change only at counts that were fixed beforehand, so no verdict depends on the batches.
        while (start := state.window.end) < window.end:
            end = min(self._limits.next_revision(start), window.end)
            blocks = self._blocks(window.between(start - WINDOW, end), start)
            outputs += self._judge(blocks, None if periodic else last_summary)
            state.window = window.between(end - WINDOW, end).state
            self._limits.advance(blocks, in_episode=state.episodes.open is not None)
        if len(rows) > WINDOW:  # a view would keep the whole batch and its texts alive
            state.window = Window.of(state.window).copied().state
        return outputs

    def _blocks(self, window: Window, start: int) -> Blocks:
        budget = self._settings.texts_per_false_alarm(self._limits.texts_per_day)
        return Blocks(window, start, self._expectation, budget, self._limits.swing)

    def _judge(self, blocks: Blocks, only_summary: int | None) -> list[Output]:
        """With `only_summary`, no samples are due by count, and only the summary after that many texts."""
        state, summaries, samples = self._state, {only_summary or 0}, set[int]()
        if only_summary is None:
            summaries, samples = due_counts(blocks.ends, self._limits.texts_per_day, self._settings.sample_every)
        block_times = np.append(state.block_times, blocks.new.rows.time[::BLOCK])
        readings = {name: test.advance(blocks) for name, test in self._tests.items()}
        highest = list(map(max, *(test.level for test in readings.values())))
        quiet = list(map(all, zip(*(test.quiet for test in readings.values()), strict=True)))

        outputs: list[Output] = []
        for block, seen in enumerate(blocks.ends):
            sample_due, summary_due = seen in samples, seen in summaries
            if episode := state.episodes.open:
                other_test = any(test.level[block] >= 1 for name, test in readings.items() if name not in episode.tests)
                may_change = other_test or quiet[block] or seen % STEP == 0
            else:
                may_change = highest[block] >= 1
            if seen < MIN_TEXTS or not (may_change or sample_due or summary_due):
                continue
            firing = {name: partial(test.onset, block) for name, test in readings.items() if test.level[block] >= 1}
            times_so_far = block_times[: len(state.block_times) + block + 1][-_TIMED_BLOCKS:]
            over = quiet[block] and self._has_recovered(readings, block)
            head = StreamHead(blocks, seen, firing, over, times_so_far, self._limits.texts_per_day)
            raised = self._episodes.step(head)
            outputs += raised
            if sample_due and not any(isinstance(output, SampleSet) for output in raised):
                outputs.append(self._sample(head))
            if raised or summary_due:
                state.summary = self._summarise(head, {name: test.level[block] for name, test in readings.items()})
                outputs.append(state.summary)
        state.block_times = block_times[-_TIMED_BLOCKS:]
        return outputs

    def _has_recovered(self, readings: dict[str, Readings], block: int) -> bool:
        """Ask the test that started the episode. One that fired later saw the drift less clearly."""
        episode = self._state.episodes.open
        return episode is None or readings[episode.tests[0]].recovered[block]

    def topics(self) -> tuple[Topic, ...]:
        if (episode := self._state.episodes.open) is None:
            return ()
        since = self._now().since(episode.onset)
        return topics.topics(since, self._describer, self._settings.masking, episode.onset, episode.onsets).topics

    def close(self) -> list[DriftEvent]:
        state = self._state
        if state.episodes.open is None or state.summary is None:
            return []
        state.summary = replace(state.summary, drift_active=False)
        return [self._episodes.end(self._now())]

    def state_to_store(self) -> DriftState:
        """The state, with what it takes to end its episode once the baseline has gone."""
        state = self._state
        if (episode := state.episodes.open) is None:
            return state
        share = drifted_share(self._now().since(state.window.end - CLOSING_TEXTS), self._expectation)
        return replace(state, episodes=replace(state.episodes, open=replace(episode, closing_share=share)))

    def _now(self) -> StreamHead:
        window = Window.of(self._state.window)
        return StreamHead(self._blocks(window, window.end), window.end, {}, True, self._state.block_times)

    def _sample(self, head: StreamHead) -> SampleSet:
        episodes = self._state.episodes
        window = head.since(episodes.open.onset if episodes.open else 0)
        number = episodes.count if episodes.open else None
        return SampleSet(
            head.seen, number, overview.samples(window, self._describer, self._settings.masking), window.time
        )

    def _summarise(self, head: StreamHead, levels: dict[str, float]) -> Summary:
        episode, classifier = self._state.episodes.open, self._describer.classifier
        latest = head.since(head.seen - SUMMARY_EVERY)
        share, accuracy = episode.share.value if episode else 0.0, None
        if not episode and levels["novelty"] >= _SUSPICIOUS:
            # Only as much as is certain, so that healthy traffic reads 0.
            share = new_share(head.since(0), self._expectation).low
        if classifier:
            rows, window = head.rows_since(episode.onset if episode else 0), head.blocks.window
            accuracy = classifier.accuracy_on(window.rows.p_value[rows][window.first_copy[rows]])
        return Summary(
            seen=head.seen,
            drift_active=episode is not None,
            drifted_share=round(share, 4),
            flagged_share=round(int(np.count_nonzero(latest.rows.p_value <= FLAG_LEVEL)) / len(latest), 4),
            mmd=round(mmd.distance(head.blocks.sums_of(latest), self._expectation), 5),
            levels={name: round(level, 3) for name, level in levels.items()},
            estimated_accuracy=accuracy,
            time=latest.time,
            swing=self._limits.normal_swing,
            false_alarm_every=head.blocks.false_alarm_every,
        )
