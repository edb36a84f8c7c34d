"""One drift is one episode, and its last event stays true."""

import numpy as np

from textdrift import DriftEvent, Monitor, MonitorSettings, closing_events

STARTED, UPDATED, ENDED = (f"textdrift.drift.{kind}" for kind in ("started", "updated", "ended"))


def events_of(baseline, texts, **settings):
    """Each distinct text is scored once."""
    pool, rows = np.unique(np.array(texts, object), return_inverse=True)
    events = Monitor(baseline, MonitorSettings(**settings)).events(baseline.observe(pool)[1][rows])
    return [event for event in events if isinstance(event, DriftEvent)]


def test_a_steady_drift_that_is_barely_found_does_not_flap(bank, banking, corpus, draw):
    stream = draw(100_000, banking.held_out, corpus.novel, 0.025) + draw(12_000, banking.held_out)
    started, ended = (event for event in events_of(bank, stream) if event.type != UPDATED)
    assert started.seen < 50_000
    assert ended.seen > 99_000


def test_a_weak_drift_against_a_small_reference_does_not_flap(shop, corpus, draw):
    events = events_of(shop, draw(80_000, corpus.held_out, corpus.novel, 0.04))
    assert [event.type for event in events if event.type != UPDATED] == [STARTED]


def test_the_last_event_follows_a_new_topic_that_becomes_a_flood(shop, corpus, draw):
    stream = draw(1_000, corpus.held_out) + draw(2_600, corpus.novel) + ["Gateway timeout, retry"] * 12_000
    last = events_of(shop, stream)[-1]
    assert [(topic.kind, topic.share > 0.9) for topic in last.topics[:1]] == [("repeated", True)]


def test_the_last_event_follows_one_flood_after_another(shop):
    last = events_of(shop, ["Gateway timeout, retry"] * 5_000 + ["Buy cheap watches today"] * 8_000)[-1]
    assert [topic.examples[0].text for topic in last.topics] == ["Buy cheap watches today"]


def test_the_last_event_follows_a_flood_that_stops_inside_an_episode(shop, corpus, draw):
    stream = draw(5_000, corpus.novel, ["Gateway timeout, retry"], 0.3) + draw(8_000, corpus.novel)
    assert "repeated" not in {topic.kind for topic in events_of(shop, stream)[-1].topics}


def test_an_episode_ends_from_a_snapshot_with_the_share_of_its_latest_texts(shop, corpus, draw):
    monitor = Monitor(shop)
    monitor.update(draw(1_500, corpus.held_out, corpus.novel, 0.8) + draw(1_000, corpus.held_out))
    ended = closing_events(monitor.snapshot())[0]
    assert ended.drifted_share < 0.1
    assert ended == monitor.close()[0]


def test_an_episode_ends_though_normal_traffic_differs_a_little_from_the_reference(shop, corpus, draw):
    """So few held-out messages keep `mmd` at about half of its threshold."""
    for share in (0.15, 0.33, 0.33):
        stream = draw(500, corpus.held_out) + draw(1_000, corpus.held_out, corpus.novel, share)
        events = events_of(shop, stream + draw(4_000, corpus.held_out))
        assert [event.type for event in events if event.type != UPDATED] == [STARTED, ENDED]
