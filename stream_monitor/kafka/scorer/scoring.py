"""From polled messages to the records that a scorer publishes. `run` and the Faust adapter both use it."""

import dataclasses
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, compress
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from textdrift import Baseline, Masking, Observations, Records, Scores

from ...settings import Client, Watch
from ...status import Tally, log
from .. import agreement, wire
from ..client.publisher import Outgoing
from ..client.runs import Run
from ..crew import computed
from ..names import Names
from ..wire import OffsetRange, Partition, Quiet, ScoredBatch, Topic
from .decoding import Decoder, Extracted
from .screen import Screen
from .segment_labels import SegmentLabels

IN_FLIGHT_MS = 500
"""A record may reach the scorer this long after its timestamp and still be merged in order."""
NEARLY_CAUGHT_UP = 32
"""So few records at a partition's end cannot sway a verdict, in whatever order they are counted."""
MANY_TEXTS_A_RECORD = 8
"""Above this, the watcher could not afford to hold a partition's latest records while it checks their timestamps."""
ADVICE_SECONDS = 60


class Polled(NamedTuple):
    runs: list[tuple[OffsetRange, list[Run]]]
    """Ranges of offsets, each with its records in order."""
    quiet: Quiet


def quiet_now(partitions: Iterable[Partition]) -> Quiet:
    """Say that these partitions have nothing more to read."""
    return Quiet.of(partitions, time.time_ns() // 1_000_000 - IN_FLIGHT_MS)


class Scoring:
    def __init__(self, names: Names, watch: Watch, registry: Client) -> None:
        self._names = names
        self._watch = watch
        self._decoder = Decoder(watch, registry, stamps=False)  # the watcher times the rows as it merges them
        self._screen = Screen(watch, self._decoder)
        self._masking = watch.detection().masking
        self._fingerprint = agreement.fingerprint(agreement.digests(watch))
        self._segments = SegmentLabels(watch)
        self._advised = float("-inf")

    def score(
        self, polled: Polled, baseline: Baseline, epoch: int | None, topics: list[Topic]
    ) -> tuple[list[Outgoing], Tally]:
        """Return what to publish, and what became of the messages. Raises `RegistryUnavailable`."""
        now = time.time_ns() // 1_000_000
        ranges = [replace(span, records=sum(map(len, own))) for span, own in polled.runs]
        runs = [run for _, own in polled.runs for run in own]
        offsets = _joined([run.offsets for run in runs], "<i8")
        # No record is from the future, and one that claims to be would wait for that time in the merge.
        timestamps = _joined([run.timestamps for run in runs], "<i8").clip(0, now)
        batch = ScoredBatch(baseline.id, epoch, now, self._watch.sampling_rate, topics, ranges, polled.quiet)
        batch.offsets, batch.timestamps = offsets.tobytes(), timestamps.tobytes()
        batch.settings = self._fingerprint if epoch is None else None

        sampled = _sampled(offsets, self._watch.sampling_rate)
        chosen = sampled & _joined(list(map(self._screen, runs)), "?")
        screened_out = int(np.count_nonzero(sampled & ~chosen))
        self._decoder.skip_objects(screened_out)
        range_of = np.repeat(np.arange(len(ranges)), [span.records for span in ranges])[chosen]
        offsets = offsets[chosen]
        messages = chain.from_iterable(run.messages for run in runs)
        extracted = self._decoder.read(list(compress(messages, chosen.tobytes())), baseline.parts)
        records = extracted.records
        self._advise(extracted)
        tally = Tally(
            scored=len(records),
            rejected=Counter(records.rejected.values()),
            skipped=Counter(
                filtered=screened_out + extracted.filtered,
                sampled_out=int(np.count_nonzero(~sampled)),
                without_text=extracted.without_text,
            ),
        )
        outgoing = [
            pointer(self._names, self._names.rejected, ranges[range_of[index]], int(offsets[index]), reason=reason)
            for index, reason in records.rejected.items()
        ]
        if not (records or records.gaps):
            return [*outgoing, self._scored(wire.encode(batch))], tally

        scores, rows = computed(lambda: baseline.observe(records, masking=self._masking, with_gaps=True))
        row_counts = np.bincount(range_of[rows.position], minlength=len(ranges)).tolist()
        for span, count in zip(ranges, row_counts, strict=True):
            span.rows = count
            span.caught_up |= count > MANY_TEXTS_A_RECORD * span.records
        rows = dataclasses.replace(rows, position=offsets[rows.position])
        range_of, records = (
            range_of[records.positions],
            dataclasses.replace(records, positions=offsets[records.positions]),
        )
        tally.cut = int(scores.cut.sum())
        tally.flagged["combined"] = int(scores.drifted.sum())
        for name, detector in scores.detectors.items():
            tally.flagged[name] = int(detector.drifted.sum())
        if records.segments:
            self._segments.learn(records.segments)
            tally.segment_scored = self._segments.count(records.segments)
            tally.segment_flagged = self._segments.count(compress(records.segments, scores.drifted))
        outgoing += self._scores(scores, baseline.id, [ranges[index] for index in range_of.tolist()], records)
        outgoing += map(self._scored, encode_in_pieces(batch, rows))
        return outgoing, tally

    def _scored(self, value: bytes) -> Outgoing:
        return Outgoing(self._names.scored, self._names.monitor, value, partition=0)

    def _scores(self, scores: Scores, baseline: str, spans: list[OffsetRange], records: Records) -> list[Outgoing]:
        wanted = scores.drifted if self._watch.scores == "flagged" else np.full(len(spans), self._watch.scores == "all")
        return [
            pointer(
                self._names,
                self._names.scores,
                spans[row],
                int(records.positions[row]),
                **({"part": records.parts[row]} if records.parts else {}),
                baseline=baseline,
                score=float(scores.score[row]),
                p_value=float(scores.p_value[row]),
                drifted=bool(scores.drifted[row]),
                detectors={
                    name: {"score": float(detector.score[row]), "p_value": float(detector.p_value[row])}
                    for name, detector in scores.detectors.items()
                },
            )
            for row in np.flatnonzero(wanted).tolist()
        ]

    def _advise(self, extracted: Extracted) -> None:
        if extracted.advice and not extracted.records and time.monotonic() - self._advised > ADVICE_SECONDS:
            self._advised = time.monotonic()
            log.warning("%s: rejecting: %s", self._names.monitor, fit_for_log(extracted.advice, self._watch))


def fit_for_log(advice: str, watch: Watch) -> str:
    """Advice lists the names of a record's fields, which may be personal data too."""
    return Masking(watch.mask)(advice)


def pointer(names: Names, topic: str, span: OffsetRange, offset: int, **fields: object) -> Outgoing:
    """A JSON record about one offset of a watched partition."""
    value = {"monitor": names.monitor, "topic": span.topic, "partition": span.partition, "offset": offset, **fields}
    return Outgoing(topic, f"{span.topic}/{span.partition}", msgspec.json.encode(value))


def _joined(columns: list[NDArray[Any]], kind: str) -> NDArray[Any]:
    return np.concatenate([np.zeros(0, kind), *columns], dtype=kind)


def _sampled(offsets: NDArray[np.int64], rate: float) -> NDArray[np.bool_]:
    """Choose by a hash of the offset, so that a replay chooses the same records."""
    if rate == 1:
        return np.ones(len(offsets), bool)
    mixed = offsets.astype(np.uint64)
    for _ in range(2):
        mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed >> np.uint64(32)) < rate * 2**32


def encode_in_pieces(batch: ScoredBatch, rows: Observations) -> Iterator[bytes]:
    """Encode a batch with its rows, halving it until each piece fits in a Kafka record."""
    value = wire.encode(replace(batch, observations=rows.to_bytes()))
    if len(value) <= wire.MAX_RECORD_BYTES or len(rows) < 2:
        yield value
        return
    half = len(rows) // 2
    first, second = _cut(batch, rows.position, half)
    yield from encode_in_pieces(first, rows[:half])
    yield from encode_in_pieces(second, rows[half:])


def _cut(batch: ScoredBatch, positions: NDArray[np.int64], row: int) -> tuple[ScoredBatch, ScoredBatch]:
    """Cut a batch, whose rows have these offsets, before its `row`."""
    offset = int(positions[row])
    index = int(np.cumsum([span.rows for span in batch.ranges]).searchsorted(row, side="right"))
    before, span, after = batch.ranges[:index], batch.ranges[index], batch.ranges[index + 1 :]
    offsets, timestamps = np.frombuffer(batch.offsets, "<i8"), np.frombuffer(batch.timestamps, "<i8")
    start = sum(one.records for one in before)
    records = int(offsets[start : start + span.records].searchsorted(offset))
    rows = row - sum(one.rows for one in before)
    same_record = int(np.count_nonzero(positions[row - rows : row] == offset))
    head = replace(span, next=offset, records=records, rows=rows, caught_up=False)
    tail = replace(span, first=offset, records=span.records - records, rows=span.rows - rows, restart=False)
    tail.rows_before = same_record + (span.rows_before if offset == span.first else 0)

    def piece(ranges: list[OffsetRange], quiet: Quiet, own: slice) -> ScoredBatch:
        columns = {"offsets": offsets[own].tobytes(), "timestamps": timestamps[own].tobytes()}
        return replace(batch, ranges=ranges, quiet=quiet, **columns)

    border = start + records
    return piece([*before, head], Quiet(), slice(border)), piece([tail, *after], batch.quiet, slice(border, None))
