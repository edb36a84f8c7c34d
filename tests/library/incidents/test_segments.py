from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
import pytest

from tests.library.incidents.streams import about, events_of, of_type, stored, tracker, usual
from textdrift import Observations
from textdrift._describe.segment_shares import SegmentShare, standing_out
from textdrift._incidents.meaning import centre_of
from textdrift._incidents.segment_changes import explain
from textdrift._incidents.segments import MOST_VALUES, id_of
from textdrift._storage.packing import pack
from textdrift._text.segments import segment_keys

SUBJECTS = ["flight booking", "hotel rooms", "pension savings", "pizza delivery", "train tickets", "garden tools"]
SHARES = np.array([0.5, 0.25, 0.14, 0.1, 0.01, 0.0])
SMALL, NEW = 4, 5


def keys(**fields):
    return np.array(list(segment_keys(fields)), object)


@cache
def _pool():
    return Observations.concatenate([about(subject, 3_000) for subject in [*SUBJECTS, "card declined"]])


def tenants(*periods, seed=0):
    """Each period is a number of rows and the tenants' shares. Each tenant has a subject of its own."""
    rng = np.random.default_rng(seed)
    return np.concatenate([rng.choice(len(shares), rows, p=shares / shares.sum()) for rows, shares in periods])


def traffic(tenant, subject=None):
    subject = tenant if subject is None else subject
    rows = _pool()[subject * 3_000 + np.random.default_rng(1).integers(3_000, size=len(tenant))]
    p_value = np.random.default_rng(2).random(len(tenant), np.float32)
    segment = keys(tenant=[f"t{number}" for number in tenant.tolist()])
    return replace(rows, position=np.arange(len(tenant)), segment=segment, p_value=p_value)


def changed(part, rows=40_000, start=20_000, subject=0):
    """From `start`, a part of the small tenant's texts turn to a subject."""
    tenant = tenants((rows, SHARES))
    is_changed = (tenant == SMALL) & (np.arange(rows) >= start) & (np.random.default_rng(3).random(rows) < part)
    return traffic(tenant, np.where(is_changed, subject, tenant)), np.flatnonzero(tenant[start:] == SMALL) + start


@pytest.mark.parametrize(("part", "most_texts", "severity"), [(1, 40, "page"), (0.15, 200, "notice")])
def test_a_small_tenant_turns_to_what_another_has_every_day(part, most_texts, severity):
    rows, own = changed(part)
    events = events_of(rows)
    (started,) = of_type(events, "started")
    assert np.count_nonzero(own < started.seen) <= most_texts
    assert started.name == SUBJECTS[0]
    assert [(one.field, one.value, one.share) for one in started.segments] == [("tenant", "t4", 1)]
    assert started.segments[0].usual_share == pytest.approx(0.01, abs=0.005)
    assert 'tenant "t4"' in started.summary
    assert events[-1].severity == severity


def test_tenants_that_grow_and_pause_raise_nothing_and_a_new_one_is_one_notice():
    grown, paused, joined = SHARES * [1, 1, 1, 6, 20, 1], SHARES * [0, 1, 1, 1, 1, 1], SHARES + np.eye(6)[NEW] * 0.3
    periods = (15_000, SHARES), (4_000, grown), (4_000, paused), (4_000, SHARES), (15_000, joined)
    tenant = tenants(*periods)
    tenant[[18_000, 21_000, 25_000]] = NEW  # strays
    events = events_of(traffic(tenant))
    assert {(event.incident, event.severity) for event in events} == {(events[0].incident, "notice")}
    assert (events[0].segments[0].value, events[0].name) == ("t5", SUBJECTS[NEW])
    assert 27_000 <= events[0].onset < events[0].seen < 28_000
    assert 'new tenant "t5"' in events[0].summary


def test_a_new_value_that_does_not_differ_is_no_news_and_hides_no_outage():
    rows, outage = usual(16_000), about("card declined")
    chosen = np.arange(16_000)
    chosen[12_000:14_000:20] = 16_000 + np.arange(100)
    rows = Observations.concatenate([rows, outage])[chosen]
    events = events_of(replace(rows, segment=keys(version=["1"] * 8_000 + ["2"] * 8_000)))
    assert [event.name for event in of_type(events, "started")] == ["card declined"]
    assert events[-1].severity == "page"


def test_a_new_subject_in_one_large_tenant_pages_once_and_names_it():
    tenant = tenants((16_000, SHARES))
    is_changed = (tenant == 1) & (np.arange(16_000) >= 12_000) & (np.arange(16_000) % 5 == 0)
    events = events_of(traffic(tenant, np.where(is_changed, 6, tenant)))
    assert len({event.incident for event in events}) == 1
    assert (events[-1].severity, [one.value for one in events[-1].segments]) == ("page", ["t1"])


def test_events_do_not_depend_on_cuts_or_restores():
    rows, rng = changed(1, rows=32_000, start=28_000)[0], np.random.default_rng(0)
    whole, cut, events = tracker(), tracker(), []
    for start, end in pairwise(np.sort([0, *rng.integers(len(rows), size=12), len(rows)])):
        events += cut.advance(rows[start:end])
        cut = tracker(stored(cut.state()))
    assert events == whole.advance(rows) != []
    assert pack(cut.state()) == pack(whole.state())


def test_a_fresh_value_in_every_text_takes_bounded_memory_and_hides_no_tenant():
    rows, _ = changed(1, rows=34_000, start=30_000)
    tenant = [key.split('"')[3] for key in rows.segment]
    running = tracker()
    events = running.advance(replace(rows, segment=keys(request=range(len(rows)), tenant=tenant)))
    assert [one.value for one in events[0].segments] == ["t4"]
    assert len(running.history().stream.segments.values) <= 2 * MOST_VALUES + len(SHARES)


def test_only_segments_that_are_surely_commoner_stand_out():
    traffic = keys(tenant=["a"] * 10 + ["b"] * 90, locale=["en", "fr"] * 50).tolist()
    assert standing_out(traffic[:16], traffic) == (SegmentShare("tenant", "a", 0.625, 0.1),)
    assert standing_out(traffic[::3], traffic) == standing_out([""] * 9, traffic) == ()


def test_the_values_beyond_the_largest_are_followed_as_one():
    rng, count = np.random.default_rng(0), 46_000
    is_small = rng.random(count) < 0.06
    tenant = np.where(is_small, rng.integers(MOST_VALUES, 9_000, count), rng.integers(MOST_VALUES, size=count))
    subject = np.where(is_small, np.where((np.arange(count) >= 42_000) & (rng.random(count) < 0.3), 0, 1), 0)
    (started,) = of_type(events_of(traffic(tenant, subject)), "started")
    assert (started.name, started.seen > 42_000) == (SUBJECTS[0], True)


def test_a_whole_number_is_one_value_in_any_type():
    assert len(set(keys(tenant=[7, 7.0, "7", np.int64(7), " 7"]))) == 1
    assert keys(tenant=[["a"], None, float("nan")]).tolist() == [keys(tenant=["['a']"])[0], "", ""]


@pytest.mark.parametrize("seed", range(3))
def test_a_new_value_among_a_few_templates_that_all_share_is_no_news(seed):
    rng = np.random.default_rng(seed)
    chosen = np.where(rng.random(6_000) < 0.5, 0, 3_000 + rng.integers(3_000, size=6_000))
    rows = replace(_pool()[chosen], position=np.arange(6_000), p_value=rng.random(6_000, np.float32))
    is_new = (np.arange(6_000) >= 2_000) & (rng.random(6_000) < 0.3)
    assert events_of(replace(rows, segment=keys(model=is_new.astype(int)))) == []


def test_a_new_tenant_explains_a_surge_that_was_followed_from_long_before():
    tenant, running = tenants((8_000, SHARES), (400, SHARES + np.eye(6)[NEW] * 0.1)), tracker()
    running.advance(traffic(tenant))
    stream, rows = running._stream, np.flatnonzero((tenant >= SMALL) & (np.arange(8_400) >= 2_000))
    assert np.mean(tenant[rows] == NEW) < 0.5
    assert explain(stream, rows, centre_of(stream.recent.direction[rows]), SHARES[SMALL])[0] == id_of("tenant", "t5")
