import base64
import json
import random
from dataclasses import replace
from itertools import pairwise

import msgspec
import numpy as np
import pytest

from textdrift import Baseline, IncidentEvent, Masking, Monitor, MonitorSettings, Observations, Records, Summary
from textdrift._baseline.part import Part
from textdrift._monitor import closing_events
from textdrift._shape.traits import UPPER
from textdrift._storage.packing import unpack
from textdrift._storage.snapshot import MonitorState

START = 1_700_000_000
FRENCH = ["Je ne trouve pas", "Pourquoi vous ne livrez pas", "Je suis sans nouvelles de", "Merci de me rembourser"]
THINGS = ["ma commande", "mon colis", "ma veste", "mes chaussures", "la facture", "le paquet", "ma robe"]
WHEN = ["depuis lundi", "pour mon fils", "dans la semaine", "ce matin", "avec le code"]
BREAKS = {
    "blank": ("empty", lambda text, rng: rng.choice(["", None, 7])),
    "short": ("length", lambda text, rng: " ".join(text.split()[:2])),
    "cut": ("truncated", lambda text, rng: text[:35]),
    "french": ("language", lambda text, rng: " ".join(map(rng.choice, (FRENCH, THINGS, WHEN))) + "."),
    "capitals": ("case", lambda text, rng: text.upper()),
    "loop": ("repetition", lambda text, rng: text + f" {' '.join(text.split()[-3:])}" * 10),
    "json": ("markup", lambda text, rng: json.dumps({"content": text})),
    "base64": ("garbled", lambda text, rng: base64.b64encode(text.encode()).decode()),
    "address": ("personal_data", lambda text, rng: f"{text} Write to jo{rng.randrange(999)}@example.com."),
    "refusal": ("refusal", lambda text, rng: "I'm sorry, but I can't help with that."),
}


@pytest.fixture(scope="module")
def baseline(corpus_baseline):
    return Baseline.load(corpus_baseline)


@pytest.fixture(scope="module")
def traffic(corpus):
    def texts(count, way=None, share=0.1, seed=0):
        rng = random.Random(seed)
        usual = rng.choices(corpus.held_out, k=count)
        return [BREAKS[way][1](text, rng) if way and rng.random() < share else text for text in usual]

    return texts


def incidents(events, ending=""):
    return [event for event in events if isinstance(event, IncidentEvent) and event.type.endswith(ending)]


def shapes(events, ending=""):
    return [event for event in incidents(events, ending) if event.kind == "shape"]


@pytest.mark.parametrize("way", BREAKS)
def test_a_break_is_one_incident_of_its_own_measure(baseline, traffic, way):
    events = Monitor(baseline).update(traffic(1_000) + traffic(1_200, way, seed=1))
    (started,) = incidents(events, "started")
    assert (started.kind, started.measure) == ("shape", BREAKS[way][0])
    assert 1_000 < started.seen <= 1_500
    assert 900 <= started.onset <= 1_200
    assert all(example.position >= 900 for example in started.examples) and started.examples
    assert incidents(events)[-1].severity == "page"


def test_an_incident_is_said_plainly_and_ends_under_its_id(baseline, traffic):
    events = shapes(Monitor(baseline).update(traffic(1_000, "french", 0.3) + traffic(1_500)))
    assert " of texts are in French (usually under 0.1%)" in events[0].summary
    assert len({event.incident for event in events}) == 1
    assert (events[-1].type, events[-1].reason) == ("textdrift.incident.ended", "faded")


def test_texts_in_tags_score_the_same_and_are_one_incident(baseline, traffic):
    plain = traffic(1_500)
    tagged = [f"<p>{text}</p>" for text in plain]
    assert np.array_equal(baseline.score(tagged).score, baseline.score(plain).score)
    events = Monitor(baseline).update(tagged)
    assert {(event.incident, event.measure) for event in events} == {(events[0].incident, "markup")}
    assert "markup" in events[0].summary


def test_a_stream_of_nothing_but_empty_texts_pages(baseline):
    monitor = Monitor(baseline)
    events = monitor.update([""] * 700)
    assert (events[-1].measure, events[-1].severity, events[-1].share) == ("empty", "page", 1.0)
    assert monitor.seen == 0
    assert [event.reason for event in closing_events(monitor.snapshot())] == ["closed"]


def test_a_blank_part_counts_for_its_own_part(baseline, traffic):
    state = baseline.models[""].state
    two = Baseline("two", {name: Part(state, number, "cpu") for number, name in enumerate(["prompt", "response"])})
    texts, times = {"prompt": traffic(700), "response": [None] * 700}, range(START, START + 700)
    events = Monitor(two).update(texts, times=times)
    assert {(event.part, event.measure) for event in events} == {("response", "empty")}
    assert (events[-1].severity, events[-1].onset_time.timestamp()) == ("page", START)
    assert Monitor(two).events(two.observe(Records.of(texts, times=times), with_gaps=True)[1]) == events


def test_a_page_waits_five_minutes(baseline, traffic):
    events = shapes(Monitor(baseline).update(traffic(2_000, "capitals"), times=START + np.arange(2_000) / 5))
    assert 1_500 <= next(event.seen for event in events if event.severity == "page") <= 1_600


def test_one_conversation_is_no_incident(baseline, traffic):
    texts = traffic(500) + traffic(150, "json", 1) + traffic(500)
    keys = ["pasting" if 500 <= row < 650 else row for row in range(len(texts))]
    assert not shapes(Monitor(baseline).update(texts, keys))
    assert shapes(Monitor(baseline).update(texts))


def test_one_message_in_capitals_is_only_repeated(baseline, traffic):
    texts = ["CLAIM YOUR JACKPOT" if row % 10 == 0 else text for row, text in enumerate(traffic(1_000, seed=1))]
    assert {event.kind for event in incidents(Monitor(baseline).update(traffic(1_500) + texts))} == {"repeated"}


def test_a_new_subject_without_capitals_is_only_a_topic(baseline, traffic):
    rng, words = random.Random(0), ["erupts", "lava", "crater", "basalt", "magma", "ash", "geology", "tremor"]
    texts = [f"the volcano {' '.join(rng.sample(words, 4))}" if rng.random() < 0.2 else one for one in traffic(1_500)]
    assert {event.kind for event in incidents(Monitor(baseline).update(traffic(1_500, seed=1) + texts))} == {"topic"}


def test_the_segment_is_named(baseline, traffic):
    tenants = [f"t{row % 8}" for row in range(600)]
    texts = ["" if tenant == "t3" else text for tenant, text in zip(tenants, traffic(600), strict=True)]
    event = shapes(Monitor(baseline).update(texts, segments={"tenant": tenants}))[-1]
    assert event.summary.endswith('From tenant "t3" (100%).')


def test_a_small_segment_that_is_all_empty_pages(baseline, traffic):
    tenants = ["small" if row % 100 == 0 else "large" for row in range(4_500)]
    texts = ["" if tenant == "small" else text for tenant, text in zip(tenants, traffic(4_500), strict=True)]
    assert shapes(Monitor(baseline).update(texts, segments={"tenant": tenants}))[-1].severity == "page"
    assert shapes(Monitor(baseline).update(texts))[-1].severity == "notice"


def test_outputs_depend_on_neither_the_cuts_nor_a_restore(baseline, traffic):
    texts = (
        traffic(1_200) + traffic(900, "french", seed=1) + traffic(700, "blank", 0.4, 2) + traffic(900, "cut", seed=3)
    )
    records = Records.of(texts + traffic(900), times=START + np.arange(len(texts) + 900))
    rows = baseline.observe(records, with_gaps=True)[1]
    whole = Monitor(baseline).consume(rows)
    assert {event.measure for event in shapes(whole)} == {"language", "empty", "truncated"}
    cuts, outputs, monitor = sorted(random.Random(0).sample(range(len(rows)), 30)), [], Monitor(baseline)
    for start, end in pairwise([0, *cuts, len(rows)]):
        outputs += monitor.consume(Observations.from_bytes(rows[start:end].to_bytes()))
        monitor = Monitor.restore(baseline, monitor.snapshot())
    assert outputs == whole
    assert incidents(Monitor(baseline).update(records)) == incidents(whole)


@pytest.fixture(scope="module")
def slow_fault(baseline, traffic):
    """Capitals in 1.5% of the texts, from row 12,000 in 30%, and from row 16,000 in none."""
    texts = traffic(12_000, "capitals", 0.015) + traffic(4_000, "capitals", 0.3, seed=1) + traffic(4_000, seed=2)
    return baseline.observe(texts)[1]


def timed(rows, per_second):
    return replace(rows, time=START * 1_000 + rows.position * 1_000 // per_second) if per_second else rows


@pytest.mark.parametrize(("per_second", "pages_by", "ends_by"), [(None, 12_750, 17_500), (1, 12_500, 17_700)])
def test_an_old_incident_still_pages_and_ends_in_time(baseline, slow_fault, per_second, pages_by, ends_by):
    events = shapes(Monitor(baseline).events(timed(slow_fault, per_second)))
    assert events[0].seen < 3_000
    assert 12_000 < next(event.seen for event in events if event.severity == "page") <= pages_by
    assert events[-1].reason == "faded" and 16_000 < events[-1].seen <= ends_by
    capitals = np.flatnonzero(slow_fault.shape & UPPER)
    assert events[-1].texts == np.count_nonzero((capitals >= events[0].onset // 50 * 50) & (capitals < events[-1].seen))


@pytest.mark.parametrize("per_second", [None, 20, 5_000])
def test_the_reviews_of_an_old_incident_depend_on_neither_the_cuts_nor_a_restore(baseline, slow_fault, per_second):
    rows = timed(slow_fault, per_second)
    cuts, outputs, monitor = sorted(random.Random(0).sample(range(len(rows)), 24)), [], Monitor(baseline)
    for number, (start, end) in enumerate(pairwise([0, *cuts, len(rows)])):
        outputs += monitor.consume(rows[start:end])
        monitor = monitor if number % 4 else Monitor.restore(baseline, monitor.snapshot())
    assert outputs == Monitor(baseline).consume(rows)


def test_a_share_that_has_long_been_suspect_starts_as_soon_as_it_jumps_however_the_stream_is_cut(baseline, traffic):
    """Four conversations make it suspect, and are too few for an incident."""
    texts, keys = traffic(2_000) + traffic(1_000, "json", 0.2, seed=1), [None] * 3_000
    for row in range(800, 2_000, 40):
        texts[row], keys[row] = json.dumps({"content": texts[row]}), f"user {row // 40 % 4}"
    rows, monitor = baseline.observe(texts, conversations=keys)[1], Monitor(baseline)
    outputs = [output for start in range(0, 2_000, 125) for output in monitor.consume(rows[start : start + 125])]
    assert "raw" in unpack(monitor.snapshot(), MonitorState, "it").parts[""].shape.lingering
    outputs += Monitor.restore(baseline, monitor.snapshot()).consume(rows[2_000:])
    assert 2_000 < shapes(outputs, "started")[0].seen <= 2_100
    assert outputs == Monitor(baseline).consume(rows)


def test_a_second_fault_starts_as_soon_beside_an_open_one_that_has_side_effects(baseline, traffic):
    """The open fault's texts are two words each, so most of them lack a full stop."""
    first, second = traffic(4_000, "short", 0.2), traffic(1_000, "short", 0.2, seed=1)
    second[::5] = [text.upper() for text in traffic(200, seed=2)]
    started = shapes(Monitor(baseline).update(first + second), "started")
    assert [event.measure for event in started] == ["length", "case"]
    assert 4_000 < started[1].seen <= 4_150


def test_a_summary_has_each_share_and_the_open_incident(baseline, traffic):
    outputs = Monitor(baseline).consume(baseline.observe(Records.of(traffic(1_600, "blank", 0.3)), with_gaps=True)[1])
    summary = [output for output in outputs if isinstance(output, Summary)][-1]
    assert summary.shape.keys() == {measure for measure, _ in BREAKS.values()}
    assert summary.shape["empty"] == pytest.approx(0.3, abs=0.05)
    assert [level.incident for level in summary.incidents] == [shapes(outputs)[0].incident]


@pytest.mark.parametrize("masking", [Masking(), Masking(offsets_only=True)])
def test_personal_data_is_counted_and_never_shown(baseline, traffic, masking):
    monitor = Monitor(baseline, MonitorSettings(masking=masking))
    events = shapes(monitor.update(traffic(620, "address", 0.3)))
    assert events[0].measure == "personal_data"
    assert b"@example.com" not in msgspec.json.encode(events) + monitor.snapshot()


def without_usual_shape(baseline):
    return Baseline("other", {"": Part(msgspec.structs.replace(baseline.models[""].state, shape=None), 0, "cpu")})


def test_what_is_usual_is_learnt_from_traffic_and_outlives_the_baseline(baseline, traffic):
    monitor = Monitor(without_usual_shape(baseline))
    assert not shapes(monitor.update(traffic(1_500, "json", 1)))
    successor = Monitor.succeeding(baseline, monitor.snapshot())
    assert not shapes(successor.update(traffic(300, "json", 1)))
    (fall,) = shapes(successor.update(traffic(300, "json", 0.8)), "started")
    assert (fall.measure, fall.name) == ("markup", "texts are without markup such as JSON")


def test_a_lasting_change_becomes_usual(baseline, traffic):
    monitor, rows = Monitor(baseline), baseline.observe(traffic(3_000, "capitals", 0.5))[1]
    events = shapes(event for _ in range(10) for event in monitor.events(rows))
    assert len(shapes(events, "started")) == 1
    assert events[-1].reason == "usual"


def test_fit_learns_how_many_texts_are_empty(corpus, traffic):
    fitted = Baseline.fit([text for usable in corpus.reference[:200] for text in (usable, "")])
    assert not shapes(Monitor(fitted).update(traffic(1_000, "blank", 0.5)))
