"""The monitor as a piece of machinery: batches, snapshots, bad input and bounds."""

import itertools
import random

import numpy as np
import pytest

from textdrift import (
    Baseline,
    BaselineError,
    DriftEvent,
    IncidentEvent,
    InputError,
    Monitor,
    MonitorSettings,
    Observations,
    SampleSet,
    Summary,
    closing_events,
)


@pytest.fixture
def stream(corpus, draw):
    usual = corpus.held_out
    return (
        draw(1_500, usual)
        + draw(2_500, usual, corpus.novel, 0.3)
        + draw(1_000, usual, ["help"], 0.5)
        + draw(3_533, usual)
    )


@pytest.mark.parametrize("seed", range(3))
def test_outputs_do_not_depend_on_batches_or_restarts(shop, stream, seed):
    rng, settings = random.Random(seed), MonitorSettings(sample_every=1_111)
    keys = [rng.choice((None, row // 3)) if seed and 2_000 < row < 3_000 else None for row in range(len(stream))]
    rows = shop.observe([text + " " + "and so on " * 40 * (seed == 2) for text in stream], conversations=keys)[1]
    expected = Monitor(shop, settings).consume(rows)
    assert {type(output) for output in expected} == {DriftEvent, IncidentEvent, SampleSet, Summary}

    monitor, outputs = Monitor(shop, settings), []
    while monitor.seen < len(rows):
        batch = rows[monitor.seen : monitor.seen + rng.choice((0, 1, 49, 50, 333, 2_100))]
        outputs += monitor.consume(Observations.from_bytes(batch.to_bytes()))
        if rng.random() < 0.3:
            monitor = Monitor.restore(shop, monitor.snapshot(), settings)
    assert outputs == expected


def test_update_gives_the_same_events_in_any_batches(shop, stream):
    monitor = Monitor(shop)
    pieces = [event for start in range(0, len(stream), 77) for event in monitor.update(stream[start : start + 77])]
    whole = Monitor(shop).update(iter(stream))
    assert (
        [(event.type, event.seen, event.onset) for event in pieces] == [(e.type, e.seen, e.onset) for e in whole] != []
    )


def test_too_little_data_is_no_verdict(shop, corpus):
    monitor = Monitor(shop)
    monitor.update(corpus.held_out[: Monitor.MIN_TEXTS - 1])
    assert monitor.summary is None
    monitor.update(corpus.held_out[-1:])
    assert monitor.summary.drift_active is False


def test_unusable_texts_are_counted_and_positions_still_point_home(shop, corpus):
    texts = [None, "", " ", 7, ["a"], "\ud800", *corpus.novel, *corpus.novel]
    monitor = Monitor(shop)
    events = monitor.update(texts)
    assert monitor.rejected == {"missing_text": 1, "empty_text": 2, "not_text": 2, "undecodable": 1}
    assert monitor.seen == len(texts) - 6
    examples = [example for event in events for example in event.examples]
    assert examples
    assert all(texts[example.position][:6] == example.text[:6] for example in examples)


def test_events_mask_private_values(shop, corpus):
    event, *others = Monitor(shop).update([f"{text} zyxwvu@example.com, +44 20 7946 0958" for text in corpus.novel * 2])
    assert all(example.text.endswith("[email], [number]") for example in event.examples)
    assert "zyxwvu" not in repr([event, others])


def test_snapshots_stay_bounded_under_long_strange_texts(shop):
    rng, monitor, sizes = np.random.default_rng(0), Monitor(shop), []
    for count in (3_049, 3_000):
        monitor.update("".join(map(chr, rng.integers(0x4E00, 0x5E00, 300))) for _ in range(count))
        sizes.append(len(monitor.snapshot()))
    assert sizes[1] < min(1.5 * sizes[0], 10_000_000)


def test_close_ends_the_open_episode(shop, corpus):
    monitor = Monitor(shop)
    assert monitor.close() == []
    monitor.update(corpus.novel * 2)
    assert monitor.close()[0].type == "textdrift.drift.ended"
    assert monitor.summary.drift_active is False


def test_a_snapshot_must_be_whole_and_of_this_baseline(shop, bank):
    snapshot = Monitor(shop).snapshot()
    with pytest.raises(BaselineError, match="damaged"):
        Monitor.restore(shop, snapshot[:-1])
    with pytest.raises(BaselineError, match=shop.id):
        Monitor.restore(bank, snapshot)


@pytest.mark.parametrize(
    "settings", [{"false_alarm_every": 0}, {"sample_every": 2.5}, {"min_share": 5}, {"min_share": float("nan")}]
)
def test_bad_settings_are_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        MonitorSettings(**settings)


@pytest.fixture(scope="module")
def surge(corpus):
    """Normal messages, of which every fourth is about one subject."""
    about = [f"Since the volcano erupted near the depot: {text}" for text in corpus.reference[:150]]
    return [
        text for row, text in enumerate(corpus.held_out[:450]) for text in [text, *about[row // 3 :][: row % 3 == 0]]
    ]


def incidents(events):
    return [event for event in events if isinstance(event, IncidentEvent)]


def test_an_ordered_reference_seeds_the_history(shop, corpus, surge):
    times = 1_800_000_000 + 60 * np.arange(len(corpus.reference))
    seeded = Baseline.fit(corpus.reference, times=times)
    started = incidents(Monitor(seeded).update(surge))[0]
    assert "volcano" in started.words
    assert started.seen < min([event.seen for event in incidents(Monitor(shop).update(surge))], default=len(surge))


def test_a_new_baseline_keeps_the_history_and_ends_what_was_open(shop, other_baseline, corpus, surge):
    monitor = Monitor(shop)
    monitor.update(corpus.reference + corpus.held_out)
    successor = Monitor.succeeding(other_baseline, monitor.snapshot())
    assert successor.seen == 0
    started = incidents(successor.update(surge))[0]
    assert "volcano" in started.words
    assert started.seen < min(
        [one.seen for one in incidents(Monitor(other_baseline).update(surge))], default=len(surge)
    )

    (still_open,) = successor.view.incidents
    assert [level.incident for level in successor.summary.incidents] == [started.incident] == [still_open.incident]
    assert [(one.type, one.incident) for one in incidents(closing_events(successor.snapshot()))] == [
        ("textdrift.incident.ended", started.incident)
    ]


def test_update_agrees_with_rows_from_a_scorer_and_stores_nothing_private(shop, corpus, surge):
    texts = [f"{text} zyxwvu{row}@example.com" for row, text in enumerate(corpus.reference + corpus.held_out + surge)]
    monitor = Monitor(shop)
    events = monitor.update(texts[:-7])
    assert incidents(events)
    assert events == Monitor(shop).events(shop.observe(texts[:-7])[1])
    assert b"zyxwvu" not in monitor.snapshot() + repr([events, monitor.view]).encode()


def test_watch_yields_the_events_of_update_before_its_texts_run_out(shop, stream):
    expected = Monitor(shop).update(stream)
    endless = itertools.chain(stream, itertools.cycle(stream[:1_500]))
    assert expected
    assert list(itertools.islice(Monitor(shop).watch(endless), len(expected))) == expected


@pytest.mark.parametrize("texts_a_day", [1_500, 10**9])
def test_times_too_coarse_for_five_minutes_hold_back_no_page(shop, corpus, draw, texts_a_day):
    texts = draw(1_500, corpus.held_out) + draw(1_450, corpus.held_out, [""], 0.3)
    dates = [1_800_000_000 + row // texts_a_day * 86_400 for row in range(len(texts))]
    events = Monitor(shop).update(texts, times=dates)
    assert [event for event in events if isinstance(event, IncidentEvent) and event.severity == "page"]
