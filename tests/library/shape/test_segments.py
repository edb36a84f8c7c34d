"""The tracker alone, on rows whose shapes and vectors are made up."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from tests.library.incidents.streams import usual
from textdrift import Baseline, MonitorSettings
from textdrift._incidents.segments import MOST_VALUES, ids_of
from textdrift._shape import traits
from textdrift._shape.tracker import ShapeTracker
from textdrift._shape.usual import learn
from textdrift._storage.packing import pack, unpack
from textdrift._storage.shape import ShapeState
from textdrift._text.segments import segment_keys

SHARES = np.array([0.5, 0.29, 0.1, 0.1, 0.01, 0.0])
SHOUTING, CHATTY, SMALL, NEW = 2, 3, 4, 5
"""The first writes in capitals and the second without any, as usual."""
SUBJECTS = np.random.default_rng(0).normal(size=(len(SHARES), 64))


def traffic(count, shares=SHARES, seed=0, fault=0, among=None, part=1.0, subject=None):
    rng = np.random.default_rng(seed)
    tenant = rng.choice(len(shares), count, p=shares / shares.sum())
    is_hit = (rng.random(count) < part) & np.isin(tenant, range(len(shares)) if among is None else among)
    held = (tenant == SHOUTING) * traits.UPPER | (tenant == CHATTY) * traits.LOWER | is_hit * fault
    about = np.where(is_hit, subject, tenant) if subject is not None else tenant
    return replace(
        usual(50)[np.zeros(count, int)],
        position=np.arange(count),
        fingerprint=rng.integers(2**32, size=count).astype(np.uint64),
        segment=np.array(list(segment_keys({"tenant": [f"t{one}" for one in tenant]})), object),
        p_value=rng.random(count, np.float32),
        vector=(20 * (SUBJECTS[about] + rng.normal(size=(count, 64)))).astype(np.int8),
        shape=traits.packed(held, np.ones(count, int), rng.integers(30, 90, count)),
    )


@pytest.fixture(scope="module")
def tracker(corpus_baseline):
    vocabulary, reference = Baseline.load(corpus_baseline).describer.vocabulary, traffic(10_000, seed=9)
    past = learn(reference.shape, False, ids_of(reference.segment.tolist()))
    return lambda state=None: ShapeTracker(
        state or ShapeTracker.start(reference[:0], past, 0), MonitorSettings(), "", vocabulary
    )


def events_of(running, *periods):
    return [event for rows in periods for _, event in running.advance(rows).events]


def test_tenants_of_other_forms_that_grow_and_pause_raise_nothing(tracker):
    mixes = [1, 1, 6, 1, 1, 1], [1, 1, 0, 6, 20, 1], [1, 1, 3, 0, 1, 1]
    assert events_of(tracker(), *(traffic(6_000, SHARES * mix, seed) for seed, mix in enumerate(mixes))) == []


@pytest.mark.parametrize("fault", [traits.UPPER, traits.GARBLED])
def test_a_new_tenant_of_another_form_is_one_notice(tracker, fault):
    joined = traffic(30_000, SHARES + np.eye(6)[NEW] * 0.4, 1, fault, NEW)
    events = events_of(tracker(), traffic(3_000), joined)
    assert {(event.incident, event.severity) for event in events} == {(events[0].incident, "notice")}
    assert events[0].summary.startswith('100% of the texts of the new tenant "t5" are ')
    assert (events[0].segments[0].value, events[-1].reason) == ("t5", "usual")


def test_a_new_tenant_hides_no_fault_in_the_others(tracker):
    joined = traffic(2_000, SHARES + np.eye(6)[NEW] * 0.4, 1, traits.GARBLED, part=0.2)
    assert "page" in {event.severity for event in events_of(tracker(), traffic(3_000), joined)}


@pytest.mark.parametrize(("part", "most_texts", "severity"), [(1, 40, "page"), (0.2, 200, "notice")])
def test_a_small_tenant_gets_a_fault_that_another_has_every_day(tracker, part, most_texts, severity):
    broken = traffic(15_000, seed=1, fault=traits.UPPER, among=SMALL, part=part)
    events = events_of(tracker(), traffic(5_000), broken, traffic(15_000, seed=2))
    assert len({event.incident for event in events}) == 1
    assert events[0].seen - 5_000 <= most_texts * 100
    assert ' of the texts of tenant "t4" are all in capitals (usually ' in events[0].summary
    assert events[0].share == pytest.approx(0.01 * part, rel=0.6)
    assert (events[-1].severity, events[-1].reason) == (severity, "faded")


def test_a_fault_in_all_tenants_is_one_incident(tracker):
    events = events_of(tracker(), traffic(2_000), traffic(5_000, seed=1, fault=traits.UPPER, part=0.1))
    assert {event.incident for event in events} == {events[0].incident}
    assert events[0].seen <= 2_500
    assert (events[-1].severity, events[-1].name) == ("page", "texts are all in capitals")


def test_a_tenant_that_turns_to_another_subject_and_its_form_is_left_to_a_topic(tracker):
    def events(subject):
        return events_of(tracker(), traffic(5_000), traffic(20_000, SHARES, 1, traits.LOWER, SMALL, subject=subject))

    assert events(CHATTY) == []
    assert events(SMALL)[0].measure == "case"


def test_a_known_subject_that_surges_without_full_stops_is_not_cut_off(tracker):
    def events(subject):
        surge = traffic(2_000, SHARES, 1, traits.UNFINISHED, part=0.1, subject=subject)
        return events_of(tracker(), traffic(3_000), surge)

    assert events(SMALL) == []
    assert events(None)[0].measure == "truncated"


def test_events_depend_on_neither_the_cuts_nor_a_restore(tracker):
    periods = traffic(4_000), traffic(6_000, SHARES + np.eye(6)[NEW] * 0.1, 1, traits.UPPER, [SMALL, NEW])
    rows, whole, cut, events = type(periods[0]).concatenate(periods), tracker(), tracker(), []
    for start, end in pairwise(np.sort([0, *np.random.default_rng(0).integers(len(rows), size=25), len(rows)])):
        events += events_of(cut, rows[start:end])
        cut = tracker(unpack(pack(cut.state()), ShapeState, "the state"))
    assert events == events_of(whole, rows)
    assert len({event.incident for event in events}) == 2
    assert pack(cut.state()) == pack(whole.state())


def test_values_that_come_and_go_take_bounded_memory_and_hide_no_fault(tracker):
    rows = type(traffic(0)).concatenate([traffic(20_000), traffic(1_500, seed=1, fault=traits.GARBLED, part=0.2)])
    sessions, running = np.array(list(segment_keys({"session": np.arange(len(rows)) // 10})), object), tracker()
    assert events_of(running, replace(rows, segment=sessions))[-1].severity == "page"
    assert len(running.state().usual.segments.ids) <= MOST_VALUES + 1 + len(SHARES)


@pytest.mark.parametrize(("factor", "said"), [(1, set()), (0.8, {"shorter"}), (1.2, {"longer"})])
def test_a_new_model_that_says_the_same_at_another_length_is_a_notice(corpus_baseline, factor, said):
    def by_model(rows, is_new):
        lengths = traits.length_of(rows.shape)
        shape = traits.packed(rows.shape & traits.TRAITS, 1, (lengths * np.where(is_new, factor, 1)).astype(int))
        return replace(rows, shape=shape, segment=np.array(list(segment_keys({"model": is_new.astype(int)})), object))

    reference, vocabulary = by_model(traffic(800), np.zeros(800)), Baseline.load(corpus_baseline).describer.vocabulary
    state = ShapeTracker.start(reference[:0], learn(reference.shape, False, ids_of(reference.segment.tolist())), 0)
    running = ShapeTracker(state, MonitorSettings(), "", vocabulary)
    events = events_of(running, by_model(traffic(3_000, seed=1), np.arange(3_000) % 3 == 0))
    assert {event.name.split()[2].strip(",") for event in events} == said
    assert len({event.incident for event in events}) == len(said)
    assert all(event.severity == "notice" and event.segments[0].value == "1" for event in events)
