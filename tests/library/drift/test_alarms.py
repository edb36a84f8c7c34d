"""When the monitor pages, and when it must not."""

import random
import uuid

import numpy as np
import pytest

from textdrift import Baseline

STARTED, UPDATED, ENDED = (f"textdrift.drift.{kind}" for kind in ("started", "updated", "ended"))


@pytest.fixture(scope="module")
def news(dataset):
    """A baseline of three classes of headlines, and held-out headlines by class."""
    rows = random.Random(0).sample(dataset("ag_news"), 17_000)
    rows = [(row["text"][:120], row["label"]) for row in rows if row["label"] != "Sci/Tech"]
    held_out = {label: [text for text, own in rows[4_000:] if own == label] for _, label in rows[:100]}
    return Baseline.fit(*zip(*rows[:4_000], strict=True)), held_out


def test_same_source_traffic_is_quiet(bank, banking, draw, watch):
    assert watch(bank, draw(100_000, banking.held_out)) == []


def test_an_episode_starts_once_and_ends_after_recovery(bank, banking, draw, watch):
    usual = banking.held_out
    events = watch(bank, draw(3_000, usual) + draw(40_000, usual, banking.novel, 0.2) + draw(4_000, usual))
    started, *updates, ended = events
    assert (started.type, ended.type) == (STARTED, ENDED)
    assert [update.type for update in updates] in ([], [UPDATED], [UPDATED] * 2)
    assert {event.episode for event in events} == {1}
    assert 3_000 < started.seen <= 3_800
    assert started.onset == pytest.approx(3_000, abs=300)
    assert started.drifted_share_interval[0] < 0.2 < started.drifted_share_interval[1]
    assert sum(example.text in banking.novel for example in started.examples) >= 3
    assert 43_000 < ended.seen <= 46_000


def test_weak_drift_is_one_episode_however_long(bank, banking, draw, watch):
    events = watch(bank, draw(100_000, banking.held_out, banking.novel, 0.08))
    assert [event.type for event in events if event.type != UPDATED] == [STARTED]


def test_growth_and_a_change_of_subject_are_updates(bank, banking, corpus, dataset, draw, watch):
    usual, food = banking.held_out, [row["text"] for row in dataset("restaurant_reviews")]
    stream = (
        draw(4_000, usual, banking.novel, 0.15) + draw(4_000, usual, banking.novel, 0.5) + draw(4_000, usual, food, 0.5)
    )
    started, *updates = watch(bank, stream)
    assert {update.type for update in updates} == {UPDATED}
    assert any(
        4_000 < update.seen <= 8_000 and update.drifted_share > started.drifted_share + 0.1 for update in updates
    )
    assert "food" in updates[-1].words


def test_a_second_drift_is_a_second_episode(shop, corpus, draw, watch):
    cycle = draw(1_500, corpus.held_out, corpus.novel, 0.4) + draw(4_000, corpus.held_out)
    events = [event for event in watch(shop, cycle * 2) if event.type != UPDATED]
    assert [(event.type, event.episode) for event in events] == [(STARTED, 1), (ENDED, 1), (STARTED, 2), (ENDED, 2)]
    assert events[2].onset == pytest.approx(5_500, abs=150)


def test_narrowing_to_one_easy_class_fires_mmd(news, draw, watch):
    baseline, held_out = news
    easy = np.array(held_out["Sports"], object)[baseline.score(held_out["Sports"]).p_value > 0.3]
    usual = [text for texts in held_out.values() for text in texts]
    (started, *_) = watch(baseline, draw(2_000, usual) + draw(2_000, easy))
    assert started.tests == ("mmd",)
    assert 2_000 < started.seen <= 2_600
    assert started.drifted_share > 0.6


def test_a_class_growing_from_a_third_to_a_half_fires_mmd(news, draw, watch):
    baseline, held_out = news
    usual = [text for texts in held_out.values() for text in texts]
    (started, *_) = watch(baseline, draw(2_000, usual) + draw(3_000, usual, held_out["Sports"], 0.25))
    assert started.tests == ("mmd",)
    assert started.drifted_share == pytest.approx(0.25, abs=0.1)


def test_the_floor_silences_smaller_drift_only(bank, banking, draw, watch):
    small, large = (draw(20_000, banking.held_out, banking.novel, share) for share in (0.1, 0.4))
    assert watch(bank, small)
    assert watch(bank, small, min_share=0.2) == []
    assert watch(bank, large, min_share=0.2)[0].seen <= 1_000


def test_a_looser_budget_alarms_sooner(bank, banking, draw, watch):
    stream = draw(10_000, banking.held_out, banking.novel, 0.08)
    assert watch(bank, stream, false_alarm_every=5_000)[0].seen < watch(bank, stream, false_alarm_every=10**12)[0].seen


def test_conversations_and_retries_are_not_drift(bank, banking, draw, watch):
    rng = random.Random(0)
    endings = [
        f" {first} {second}"
        for first in ("", "Hello?", "Again,", "Well,")
        for second in ("", "any news?", "thanks", "help", "why?")
    ]
    stream = []
    for text in draw(100, banking.held_out):
        stream += draw(380, banking.held_out) + [text + ending for ending in endings]
    assert watch(bank, stream) == []
    assert watch(bank, [text for text in draw(10_000, banking.held_out) for _ in range(rng.choice((1, 2, 3)))]) == []


def test_one_strange_message_repeated_is_not_drift(bank, banking, corpus, draw, watch):
    stream = [text for odd in corpus.novel[:20] for text in draw(1_000, banking.held_out) + [odd] * 30]
    assert watch(bank, stream) == []


def test_a_key_tells_one_long_conversation_from_a_new_topic(bank, banking, corpus, draw, watch):
    odd = set(corpus.novel[:120])
    stream = draw(2_000, banking.held_out)
    stream += [text for usual in sorted(odd) for text in (usual, *draw(3, banking.held_out))] + draw(
        3_000, banking.held_out
    )
    assert watch(bank, stream)
    assert watch(bank, stream, ["one customer" if text in odd else None for text in stream]) == []


def test_a_key_on_most_messages_does_not_blind_the_monitor(bank, banking, draw, watch):
    stream = draw(4_000, banking.held_out, banking.novel, 0.25)
    assert watch(bank, stream, ["anonymous"] * len(stream))[0].seen <= 1_000


def test_fresh_ids_are_not_drift(bank, banking, draw, watch):
    rng = random.Random(0)
    ids = (
        f"#{rng.randrange(10**5, 10**9)} https://example.com/t/{uuid.UUID(int=rng.getrandbits(128))}"
        for _ in range(10**6)
    )
    assert watch(bank, [f"{text} {next(ids)}" for text in draw(20_000, banking.held_out)]) == []


@pytest.mark.parametrize("known", [False, True], ids=["a new message", "an ordinary message"])
def test_a_flood(bank, banking, draw, watch, known):
    message = banking.reference[0] if known else "Payment gateway timeout, please retry"
    copies = [f"{message} {number}" for number in range(100_000, 101_000)]
    usual = banking.held_out
    started, *_, ended = watch(bank, draw(2_000, usual) + draw(3_000, usual, copies, 0.3) + draw(3_000, usual))
    assert started.tests == ("flood",)
    assert 2_000 < started.seen <= 2_750
    assert started.onset == pytest.approx(2_000, abs=100)
    assert started.drifted_share == pytest.approx(0.3, abs=0.06)
    assert started.examples[0].text == f"{message} [number]"
    assert not {"gateway", "timeout"} & set(started.words)  # one message holds them, however often it comes
    assert ended.type == ENDED


def test_a_few_templates_together_are_a_flood(bank, banking, corpus, draw, watch):
    (started, *_) = watch(bank, draw(2_000, banking.held_out) + draw(3_000, banking.held_out, corpus.novel[:12], 0.24))
    assert started.seen <= 3_500


def test_calm_from_before_the_onset_does_not_end_an_episode(shop, corpus, draw, watch):
    usual = corpus.reference + corpus.held_out  # texts that were fitted on make traffic calmer than calm
    for _ in range(20):
        events = watch(shop, draw(1_500, usual) + draw(2_000, usual, corpus.novel, 0.25))
        assert [event.type for event in events if event.type != UPDATED] == [STARTED]


def test_a_few_canned_messages_on_a_new_topic(bank, banking, corpus, draw, watch):
    events = watch(bank, draw(2_000, banking.held_out) + draw(3_000, banking.held_out, corpus.novel[:15], 0.1))
    assert events[0].seen > 2_000
    assert events[0].drifted_share == pytest.approx(0.1, abs=0.06)


def test_messages_of_the_reference_do_not_hide_new_ones(bank, banking, draw, watch):
    usual = banking.reference + banking.held_out
    events = watch(bank, draw(20_000, usual) + draw(1_500, usual, banking.novel, 0.1))
    assert events[0].seen > 20_000
    low, high = events[0].drifted_share_interval
    assert 0 < low <= 0.1
    assert high > 0.09  # the estimate leans low, and this is one draw of a 95% interval


def test_an_episode_stays_open_while_the_subject_keeps_changing(bank, banking, dataset, watch):
    label = {row["text"]: row["label"] for row in dataset("banking77")}
    events = watch(bank, banking.novel[:500] + sorted(banking.held_out, key=label.get) * 2)
    assert [event.type for event in events if event.type != UPDATED] == [STARTED]


def test_a_flood_at_the_very_end_is_seen(bank, banking, watch):
    assert watch(bank, banking.held_out[:2_000] + ["buy crypto now"] * 249)[0].tests == ("flood",)
