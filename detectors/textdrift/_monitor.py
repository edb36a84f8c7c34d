"""Watch a stream of texts."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import call, itemgetter, length_hint
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from msgspec.structs import replace

from . import _extras
from ._baseline.baseline import Baseline
from ._baseline.recipe import STATIC, UMAP
from ._baseline.scores import Scores
from ._column_check import ColumnCheck
from ._drift import tracker
from ._drift.episodes import open_episode
from ._errors import BaselineError
from ._observations import Observations
from ._outputs import SampleSet, Summary, Topic
from ._papers.umap_sampler import PURPOSE
from ._parallel import in_order, in_processes, serial_blas
from ._part_monitor import Event, Output, PartMonitor, closing_events_of, kept_shape, longer_history
from ._settings import MonitorSettings
from ._storage.packing import pack, unpack
from ._storage.snapshot import MonitorState
from ._text.records import ONLY_PART, Records, Texts, in_batches
from ._view import View

TESTS = tuple(tracker.TESTS)
"""The names of the stream tests."""
_BATCH = 16_000
_Output = TypeVar("_Output", bound=Output)


class _Observed(NamedTuple):
    rows: Observations
    cut: int
    rejected: Counter[str]
    end: int
    """The position after that of the batch's last record."""

    @classmethod
    def of(cls, records: Records, scores: Scores, rows: Observations) -> Self:
        end = 1 + max([-1, *records.positions[-1:].tolist(), *records.rejected])
        return cls(rows, int(scores.cut.sum()), Counter(records.rejected.values()), end)


class Monitor:
    """Follows one stream, and reports incidents and episodes of drift. Use it from one thread at a time.

    Its outputs depend only on the texts and their order, not on how they were cut into calls.

    >>> monitor = Monitor(baseline)
    >>> monitor.update(normal)
    []
    >>> "textdrift.drift.started" in [event.type for event in monitor.update(novel)]
    True
    """

    MIN_TEXTS = tracker.MIN_TEXTS
    """There is no verdict on fewer texts."""

    def __init__(self, baseline: Baseline, settings: MonitorSettings | None = None) -> None:
        if baseline.info.sampler == UMAP:
            _extras.require(PURPOSE, "umap")
        self.baseline = baseline
        self.settings = settings or MonitorSettings()
        self.rejected: Counter[str] = Counter()
        """How many texts `update` has skipped, by reason."""
        self.cut = 0
        """How many texts `update` has read only in part."""
        self._check_columns = ColumnCheck(baseline.id, next(iter(baseline.models.values())).state.info)
        no_rows = baseline.observe([])[1]
        self._resume(MonitorState(baseline.id, {name: PartMonitor.first_state(no_rows) for name in baseline.models}))

    @classmethod
    def restore(cls, baseline: Baseline, snapshot: bytes, settings: MonitorSettings | None = None) -> Self:
        """Continue exactly where `snapshot` was taken."""
        state = unpack(snapshot, MonitorState, "the snapshot")
        if state.baseline != baseline.id:
            raise BaselineError(f"the snapshot was taken with the baseline {state.baseline}, not with {baseline.id}")
        monitor = cls(baseline, settings)
        monitor._resume(state)
        return monitor

    @classmethod
    def succeeding(cls, baseline: Baseline, snapshot: bytes, settings: MonitorSettings | None = None) -> Self:
        """Start afresh on the same stream, with any baseline, and keep what the snapshot knows of the stream's past."""
        old, no_rows = unpack(snapshot, MonitorState, "the snapshot"), baseline.observe([])[1]
        parts = {}
        for name, part in baseline.models.items():
            change = old.parts.get(name), part, old.baseline == baseline.id
            parts[name] = PartMonitor.first_state(no_rows, longer_history(*change), kept_shape(*change))
        monitor = cls(baseline, settings)
        monitor._resume(MonitorState(baseline.id, parts))
        return monitor

    def _resume(self, state: MonitorState) -> None:
        self._records = state.records
        self._parts = {
            name: PartMonitor(state.parts[name], self.baseline.id, part, self.settings)
            for name, part in self.baseline.models.items()
        }

    @property
    def seen(self) -> int:
        """Usable texts so far, in all parts together. An output's `seen` counts those of its own part."""
        return sum(part.seen for part in self._parts.values())

    @property
    def summary(self) -> Summary | None:
        """The current verdict, or None while there is too little data for one."""
        name = self._most_drifted()
        summary = self._parts[name].drift_state.summary
        return summary and _named(summary, name)

    @property
    def view(self) -> View:
        drift = {name: part.drift_state for name, part in self._parts.items()}
        return View(
            seen=self.seen,
            summary=self.summary,
            episodes=sum(state.episodes.count for state in drift.values()),
            episode=open_episode(drift[self._most_drifted()].episodes),
            incidents=tuple(_named(one, name) for name, part in self._parts.items() for one in part.open_incidents()),
            summaries=tuple(_named(state.summary, name) for name, state in drift.items() if state.summary),
        )

    def _most_drifted(self) -> str:
        def gravity(name: str) -> tuple[bool, float]:
            summary = self._parts[name].drift_state.summary
            return (summary.drift_active, summary.drifted_share) if summary else (False, -1.0)

        return max(self._parts, key=gravity)

    def topics(self) -> tuple[Topic, ...]:
        """Describe the view's open episode from the latest texts, which may be more than its last event had."""
        return self._parts[self._most_drifted()].drift.topics()

    def update(
        self,
        texts: Texts,
        conversations: Iterable[Any] | None = None,
        probabilities: Iterable[Any] | None = None,
        *,
        times: Iterable[Any] | None = None,
        segments: Mapping[str, Iterable[Any]] | None = None,
    ) -> list[Event]:
        """Score the next texts and return the events that they raise. Unusable texts are skipped and counted.

        The other arguments are columns of `Records`, with one item per text.
        """
        return list(self.watch(texts, conversations, probabilities, times=times, segments=segments))

    def watch(
        self,
        texts: Texts,
        conversations: Iterable[Any] | None = None,
        probabilities: Iterable[Any] | None = None,
        *,
        times: Iterable[Any] | None = None,
        segments: Mapping[str, Iterable[Any]] | None = None,
        processes: bool = False,
    ) -> Iterator[Event]:
        """Like `update`, but yield the events as they are raised.

        Read it to its end: it draws a few batches ahead, and those are not counted if it is closed early.

        With `processes`, a long stream is scored as by `in_processes`, which is faster than in threads.
        """
        columns = {"conversations": conversations, "probabilities": probabilities, "times": times, "segments": segments}
        start = max(self._records, *(part.seen for part in self._parts.values()))
        batches = in_batches(texts, _BATCH, start, **columns)
        is_lone = isinstance(texts, Records) or 0 < length_hint(texts) <= _BATCH
        if is_lone or self.baseline.info.encoder != STATIC:  # each batch is shared among the cores
            observed: Iterator[_Observed] = map(self._observe, batches)
        elif processes:
            observed = in_processes(self._observe, batches)
        else:  # threads that read words too would spend their time in trading the interpreter's lock
            observed = in_order(call, map(self._read_to_observe, batches), is_caller_busy=True)
        for batch in observed:
            self.cut += batch.cut
            self.rejected.update(batch.rejected)
            self._records = max(start, batch.end)
            yield from self.events(batch.rows)

    def _observe(self, records: Records) -> _Observed:
        """The trackers mask the few texts that they read or store."""
        observed = self.baseline._observe_unmasked(records, self.settings.masking, with_gaps=True, by_detector=False)
        return _Observed.of(records, *observed)

    def _read_to_observe(self, records: Records) -> Callable[[], _Observed]:
        compute = self.baseline._read_to_observe(records, self.settings.masking)
        return lambda: _Observed.of(records, *compute())

    def consume(self, observations: Observations) -> list[Output]:
        """Take rows from `Baseline.observe`, and return events, samples and summaries in order."""
        return list(self._outputs(observations, periodic=True))

    def events(self, observations: Observations) -> list[Event]:
        """Like `consume`, but faster, since it makes only the events."""
        return [
            output
            for output in self._outputs(observations, periodic=False)
            if not isinstance(output, SampleSet | Summary)
        ]

    def close(self) -> list[Event]:
        """End the open episode and incidents, as when this monitor is about to be replaced."""
        return [_named(event, name) for name, part in self._parts.items() for event in part.close()]

    def snapshot(self) -> bytes:
        """Return the state. Its texts are masked by this monitor's settings, whatever they were scored with."""
        return pack(
            MonitorState(self.baseline.id, {name: part.state() for name, part in self._parts.items()}, self._records)
        )

    def _outputs(self, rows: Observations, periodic: bool) -> Iterator[Output]:
        self._check_columns(rows)
        for start in range(0, len(rows), _BATCH):
            yield from self._advance(rows[start : start + _BATCH], periodic)

    @serial_blas()
    def _advance(self, rows: Observations, periodic: bool) -> list[Output]:
        """Give each part its rows, and order the outputs by the rows that gave rise to them."""
        if ONLY_PART in self._parts:
            return [output for _, output in self._parts[ONLY_PART].advance(rows, periodic)]
        raised: list[tuple[int, Output]] = []
        for number, (name, part) in enumerate(self._parts.items()):
            own = np.flatnonzero(rows.part == number)
            raised += ((own[row], _named(output, name)) for row, output in part.advance(rows[own], periodic))
        return [output for _, output in sorted(raised, key=itemgetter(0))]


def _named(output: _Output, part: str) -> _Output:
    return output if part == ONLY_PART else replace(output, part=part)


def closing_events(snapshot: bytes) -> list[Event]:
    """Return the events that end whatever is open in a snapshot, as it was masked. They need no baseline.

    >>> monitor = Monitor(baseline)
    >>> _ = monitor.update(normal + novel)
    >>> closing_events(monitor.snapshot())[0].type
    'textdrift.drift.ended'
    """
    state = unpack(snapshot, MonitorState, "the snapshot")
    return [
        _named(event, name) for name, part in state.parts.items() for event in closing_events_of(part, state.baseline)
    ]
