import random
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pytest

from textdrift import InputError, Monitor, Records, compare, sample, split_key
from textdrift._text.records import in_batches
from textdrift._text.times import milliseconds

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


def test_columns_stay_in_line_however_the_rows_are_cut():
    rng = random.Random(0)
    texts = [rng.choice([f"text {row}", f"text {row}", " ", None, 7]) for row in range(500)]
    for size in (1, 7, 499, 500, 501):
        batches = list(in_batches(iter(texts), size, 10, labels=iter(range(500))))
        rows = [row for one in batches for row in zip(one.positions.tolist(), one.texts, one.labels, strict=True)]
        assert rows == [(row + 10, text, row) for row, text in enumerate(texts) if text == f"text {row}"]
        assert sum(len(one.rejected) for one in batches) == 500 - len(rows)


@pytest.mark.parametrize("length", [0, 9, 11])
@pytest.mark.parametrize("kind", [list, iter])
def test_a_column_of_another_length_is_refused(kind, length):
    with pytest.raises(InputError, match="texts and times must have the same length"):
        list(in_batches(kind(["a"] * 10), 5, times=kind(range(length))))


def test_columns_beside_records_are_refused():
    with pytest.raises(InputError, match="inside the Records"):
        list(in_batches(Records.of(["a"]), 5, times=[1]))


def test_long_texts_come_in_smaller_batches():
    assert max(map(len, in_batches(["x" * 1_000_000] * 100, 4_000))) <= 32


@pytest.mark.parametrize(
    "time",
    [
        NOON,
        NOON.replace(tzinfo=None),
        NOON.astimezone(timezone(timedelta(hours=-5))),
        NOON.timestamp(),
        *(int(NOON.timestamp()) * 1_000**power for power in range(4)),
        "2026-03-01T13:00:00+01:00",
        " 2026-03-01 12:00 ",
        np.datetime64("2026-03-01T12:00", "ns"),
    ],
    ids=repr,
)
def test_every_form_of_a_time_agrees(time):
    assert milliseconds([time]).tolist() == [NOON.timestamp() * 1_000]


def test_a_date_is_its_midnight():
    assert milliseconds([date(2026, 3, 1)]).tolist() == [(NOON.timestamp() - 12 * 3_600) * 1_000]


@pytest.mark.parametrize("time", [None, 0, -5, float("nan"), float("inf"), 1e300, "", "soon", np.datetime64("NaT"), []])
def test_what_is_no_time_is_unknown(time):
    assert milliseconds([time, NOON]).tolist() == milliseconds([time, NOON.timestamp()]).tolist()
    assert milliseconds([time]).tolist() == [0]


def test_events_say_when(shop, drifting):
    times = [NOON + timedelta(minutes=row) for row in range(len(drifting))]
    events = Monitor(shop).update(drifting, times=times)
    assert events
    assert [(one.time, one.onset_time) for one in events] == [(times[one.seen - 1], times[one.onset]) for one in events]
    assert {(one.time, one.onset_time) for one in Monitor(shop).update(drifting)} == {(None, None)}


def test_every_call_reads_records_as_it_reads_plain_texts(shop, drifting):
    texts = [*drifting[:700], None, *drifting[700:]]
    batches = list(in_batches(texts, 333))
    assert Monitor(shop).update(batches) == Monitor(shop).update(texts)
    assert sample(shop, iter(batches), 5) == sample(shop, texts, 5)
    assert compare(shop, Records.of(texts)) == compare(shop, texts)


def test_an_e_mail_address_is_no_segments_name():
    values = ["jo@example.com", "Ann <ann@example.com>", "claude-3@20240229", "7001234"]
    names = [split_key(key)["user"] for key in Records.of(["hello"] * 4, segments={"user": values}).segments]
    assert "example" not in "".join(names) and len(set(names)) == 4
    assert names[2:] == values[2:]
