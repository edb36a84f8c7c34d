"""The examples that `fit` learns from, out of a topic's past."""

import logging
from collections import Counter
from datetime import UTC, datetime
from itertools import islice
from operator import itemgetter

from textdrift import InputError

from ..console import Report, note
from ..fields import Field, as_name
from ..files.reference import Example
from ..settings import Settings
from .cluster import Cluster
from .decoding import Decoder
from .history import History
from .names import Names
from .process import discreet

DEFAULT_LAST = 50_000
MAX_RECORDS = 2_000_000
_BATCH = 2_000


def from_topic(
    settings: Settings, last: int | None, since: str | None, until: str | None, label_field: str | None, report: Report
) -> tuple[list[Example], list[float], Counter[str]]:
    """Return the examples and their times in seconds, oldest first, and the rejected records by reason."""
    if len(settings.monitors) != 1:
        raise InputError("say which monitor of --config to fit for, with --monitor NAME")
    if last and (since or until):
        raise InputError("give --last, or --since and --until, not both")
    if (last or 0) > MAX_RECORDS:
        raise InputError(f"--last may be at most {MAX_RECORDS:,}")
    period = (_milliseconds("--since", since), _milliseconds("--until", until)) if since or until else None
    with discreet(settings, logging.ERROR):
        return _read(settings, last or DEFAULT_LAST, period, label_field, report)


def _read(
    settings: Settings, last: int, period: tuple[int | None, int | None] | None, label_field: str | None, report: Report
) -> tuple[list[Example], list[float], Counter[str]]:
    ((name, watch),) = settings.monitors.items()
    decoder = Decoder(watch, settings.schema_registry)
    history = History(Cluster(settings.kafka), watch.topics, Names(settings.prefix, name).scorers)
    stage = f"Reading {', '.join(watch.topics)}"
    report(stage, 0, 0)
    messages = history.between(*period, MAX_RECORDS) if period else iter(history.last(last))

    label = Field(label_field) if label_field else None
    timed: list[tuple[float, Example]] = []
    rejected, advice = Counter[str](), None
    while batch := list(islice(messages, _BATCH)):
        decoded = decoder.decode(batch)
        rejected.update(decoded.rejected.values())
        advice = advice or decoder.advice(decoded)
        keys = decoder.conversations(batch, decoded) or [None] * len(decoded.kept)
        given = decoded.probabilities or [None] * len(decoded.kept)
        for index, text, record, key, own in zip(
            decoded.kept, decoded.texts, decoded.records, keys, given, strict=True
        ):
            example = Example(text, as_name(label.get(record)) if label else None, as_name(key or None), own)
            timed.append((batch[index].timestamp()[1] / 1_000, example))
        report(stage, len(timed), 0)
    if not timed:
        raise InputError(advice or f"{', '.join(watch.topics)} has no usable record there. `textdrift check` shows why")
    if label and not any(example.label for _, example in timed):
        raise InputError(f"no record has the field {label_field!r}. Correct --label-field, or leave it out")
    if rejected:
        note(f"Skipped {', '.join(f'{count:,} {reason}' for reason, count in rejected.items())}.")
    timed.sort(key=itemgetter(0))
    return [example for _, example in timed], [time for time, _ in timed], rejected


def _milliseconds(option: str, text: str | None) -> int | None:
    if text is None:
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f"{option} takes a time such as 2025-03-01 or 2025-03-01T09:30Z; got {text!r}") from None
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1_000)
