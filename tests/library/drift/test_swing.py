"""Episodes on streams with a daily rhythm, and after labelling."""

import random
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from textdrift import Baseline, DriftEvent, Labelled, Monitor, MonitorSettings, Summary, sample

DAY = 86_400
MONDAY = 1_704_067_200
STARTED = "textdrift.drift.started"


class Rhythm:
    """The demo corpus with times. For a third of each day, three of its 15 intents are most of the traffic."""

    def __init__(self, corpus, shop):
        self.corpus, self.pool = corpus, corpus.held_out + corpus.novel
        self.nightly = np.isin(corpus.labels, sorted(set(corpus.labels))[:3])
        self.pool_nightly = np.isin(shop.classify(corpus.held_out), sorted(set(corpus.labels))[:3])

    def baseline(self, days, **options):
        rng = np.random.default_rng(0)
        at_night = rng.random(len(self.nightly)) < np.where(self.nightly, 0.8, 0.1)
        hours = np.where(at_night, 0, 8) + rng.random(len(at_night)) * np.where(at_night, 8, 16)
        times = MONDAY + rng.integers(days, size=len(hours)) * DAY + hours * 3_600
        return Baseline.fit(self.corpus.reference, self.corpus.labels, times=times, **options)

    def traffic(
        self, baseline, days, per_day=6_000, new_from=np.inf, new_until=np.inf, new_share=0.2, new=None, seed=1
    ):
        rng, usual = np.random.default_rng(seed), len(self.corpus.held_out)
        day = np.arange(int(days * per_day)) / per_day
        favoured = rng.random(len(day)) < np.where(day % 1 < 1 / 3, 0.67, 0.05)
        rows = np.where(favoured, *(rng.choice(np.flatnonzero(self.pool_nightly == side), len(day)) for side in (1, 0)))
        is_new = (day >= new_from) & (day < new_until) & (rng.random(len(day)) < new_share)
        pool = self.pool if new is None else self.corpus.held_out + new
        rows[is_new] = rng.integers(usual, len(pool), size=is_new.sum())
        times = np.rint((MONDAY + (7 + day) * DAY) * 1_000).astype(np.int64)
        return replace(baseline.observe(pool)[1][rows], time=times)


@pytest.fixture(scope="module")
def rhythm(corpus, shop):
    return Rhythm(corpus, shop)


@pytest.fixture(scope="module")
def week(rhythm):
    return rhythm.baseline(days=7)


@pytest.fixture(scope="module")
def instant(corpus):
    """A reference from two seconds of a busy topic."""
    return Baseline.fit(corpus.reference, corpus.labels, times=MONDAY + np.linspace(0, 2, len(corpus.reference)))


def distinct(rows):
    """As if no two were the same message. The corpus is so small that a busy night would be a flood."""
    return replace(rows, fingerprint=np.random.default_rng(0).integers(2**63, size=len(rows), dtype=np.uint64))


def starts(monitor, rows):
    return [event for event in monitor.events(rows) if event.type == STARTED]


def test_the_daily_rhythm_is_drift_only_for_a_reference_without_times(shop, week, rhythm):
    assert shop.info.swing is None
    assert starts(Monitor(shop), rhythm.traffic(shop, 2))
    monitor = Monitor(week)
    assert starts(monitor, rhythm.traffic(week, 4)) == []
    assert monitor.summary.swing == week.info.swing
    assert (week.info.swing.shifted_share > 0.2, week.info.swing.learning) == (True, False)


def test_a_wide_swing_in_the_mix_does_not_hide_a_new_topic(week, rhythm):
    (started,) = starts(Monitor(week), distinct(rhythm.traffic(week, 2, new_from=1, new_share=0.15)))
    assert 6_000 < started.seen <= 7_000
    assert started.tests == ("novelty",)


def test_a_normal_shift_does_not_lift_new_text_over_the_floor(week, rhythm):
    monitor = Monitor(week, MonitorSettings(min_share=0.3))
    assert starts(monitor, distinct(rhythm.traffic(week, 2, new_from=1, new_share=0.12))) == []


def test_one_small_subject_is_an_episode_only_if_it_stays(week, rhythm):
    things = [f"{size} {kind}" for size in ("old", "big", "small", "red", "new", "cheap") for kind in ("", "wooden")]
    verbs = ["tune", "play", "learn", "restring", "practise", "teach", "study", "master"]
    subject = [f"{verb} the {thing} violin in an orchestra concerto" for verb in verbs for thing in things]
    common = {"per_day": 24_000, "new_from": 0.4, "new_share": 0.055, "new": subject}
    monitor = Monitor(week)
    outputs = monitor.consume(distinct(rhythm.traffic(week, 1, new_until=0.65, **common)))
    assert max(output.levels["novelty"] for output in outputs if isinstance(output, Summary)) >= 1
    assert monitor.view.episodes == 0
    held_back = 0
    for seed in range(5):  # chance may make the other texts look new too, and then nothing is held back
        (started,) = starts(Monitor(week), distinct(rhythm.traffic(week, 1.2, seed=seed, **common)))
        held_back += started.onset < 0.45 * 24_000 < 0.8 * 24_000 < started.seen
    assert held_back >= 4


def test_a_short_reference_leaves_the_swing_to_the_first_week(instant, rhythm):
    assert instant.info.swing.learning
    assert "still being learnt" in str(instant.info.swing)
    monitor = Monitor(instant)
    started = starts(monitor, distinct(rhythm.traffic(instant, 11, per_day=4_500)))
    assert all(event.seen < 3 * 4_500 for event in started)
    assert not monitor.summary.swing.learning
    assert monitor.summary.swing.mmd > instant.info.swing.mmd


def test_drift_that_stays_through_the_first_week_is_not_learnt(instant, rhythm):
    monitor = Monitor(instant)
    events = monitor.events(rhythm.traffic(instant, 10, per_day=2_000, new_from=1))
    assert monitor.summary.drift_active
    assert monitor.summary.swing.new_share < 0.05
    assert all(event.seen < 2_500 for event in events if event.type == "textdrift.drift.ended")


def test_a_mix_that_creeps_away_in_the_first_week_is_not_learnt(instant, rhythm):
    rng, day = np.random.default_rng(0), np.arange(18_000) / 2_000
    rows = rng.integers(len(rhythm.pool_nightly), size=len(day))
    rows = np.where(rng.random(len(day)) < day / 9, rng.choice(np.flatnonzero(rhythm.pool_nightly), len(day)), rows)
    times = np.rint((MONDAY + day * DAY) * 1_000).astype(np.int64)
    monitor = Monitor(instant)
    monitor.events(replace(instant.observe(rhythm.pool)[1][rows], time=times))
    assert "mmd" in monitor.view.episode.tests
    assert monitor.summary.swing.mmd <= instant.info.swing.mmd


@pytest.mark.parametrize("wrong", [0, 1, -400 * DAY * 1_000, 400 * DAY * 1_000])
def test_wrong_times_raise_no_alarm_and_do_not_end_the_first_week(week, instant, rhythm, wrong):
    def spoilt(rows):
        bad = (np.arange(len(rows)) % 5 == 0) | (np.arange(len(rows)) // 700 % 6 == 3)
        return distinct(replace(rows, time=np.where(bad, rows.time + wrong if abs(wrong) > 1 else wrong, rows.time)))

    assert starts(Monitor(week, MonitorSettings(false_alarm_every="365d")), spoilt(rhythm.traffic(week, 2))) == []
    monitor = Monitor(instant)
    monitor.events(spoilt(rhythm.traffic(instant, 4, per_day=3_000)))
    assert monitor.summary.swing.learning


def test_the_budget_follows_the_rate_of_the_stream(shop, rhythm):
    rows = rhythm.traffic(shop, 0.003, per_day=1_000_000)
    for budget, texts in ((None, 90_000_000), (timedelta(days=2), 2_000_000), (5_000, 5_000)):
        monitor = Monitor(shop, MonitorSettings(false_alarm_every=budget))
        monitor.events(rows)
        assert monitor.summary.false_alarm_every == pytest.approx(texts, rel=0.01)


def test_learning_does_not_depend_on_batches_or_restarts(instant, rhythm):
    def of_drift(outputs):
        return [output for output in outputs if isinstance(output, DriftEvent | Summary)]

    rng, rows = random.Random(0), rhythm.traffic(instant, 9, per_day=1_500, new_from=3, new_until=4)
    monitor, outputs = Monitor(instant), []
    while monitor.seen < len(rows):
        outputs += monitor.consume(rows[monitor.seen : monitor.seen + rng.choice((1, 49, 333, 500, 2_100))])
        monitor = Monitor.restore(instant, monitor.snapshot())
    assert of_drift(outputs) == of_drift(Monitor(instant).consume(rows))
    assert (monitor.view.episodes > 0, monitor.summary.swing.learning) == (True, False)


def test_subjects_that_come_and_go_make_new_text_normal(corpus, week):
    """Each intent has a fortnight of its own."""
    fortnight = np.unique(corpus.labels, return_inverse=True)[1]
    baseline = Baseline.fit(corpus.reference, times=MONDAY + fortnight * 14 * DAY)
    assert baseline.info.swing.new_share > 0.15
    assert week.info.swing.new_share < 0.05


def test_a_labelled_shift_in_the_mix_is_accepted_and_no_other(shop, corpus, draw, watch):
    intents, names = np.array(shop.classify(corpus.held_out)), sorted(set(corpus.labels))
    grown, other = (np.array(corpus.held_out)[np.isin(intents, some)].tolist() for some in (names[:4], names[-3:]))
    shifted = draw(6_000, corpus.held_out, grown, 0.5)
    assert watch(shop, shifted)[0].tests == ("mmd",)
    labelled = [Labelled(one.text, None, one.importance, one.repeated) for one in sample(shop, shifted, 40)]
    refitted = Baseline.fit(corpus.reference, corpus.labels, labelled=labelled)
    assert watch(refitted, draw(3_000, corpus.held_out) + shifted + draw(3_000, corpus.held_out)) == []
    assert watch(refitted, draw(3_000, corpus.held_out, other, 0.9))


def test_labelled_samples_do_not_widen_the_swing(rhythm, corpus, week):
    labelled = [Labelled(text, None, 0.003) for text in corpus.novel[:100]]
    swing, before = rhythm.baseline(7, labelled=labelled).info.swing, week.info.swing
    assert swing.mmd == pytest.approx(before.mmd, rel=0.35)
    assert swing.shifted_share == pytest.approx(before.shifted_share, abs=0.15)
