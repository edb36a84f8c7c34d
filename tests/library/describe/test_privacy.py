"""What many people write is a topic; what one person writes is theirs."""

import dataclasses
import random
from itertools import islice, permutations, product
from pathlib import Path

import numpy as np
import pytest
import xxhash
from msgspec import msgpack

from textdrift import Baseline, DriftEvent, Masking, Monitor, MonitorSettings, SampleSet, sample

PASSWORD = "quokkafjord"


def variants(count, word=PASSWORD):
    """Distinct sentences that all hold a word, with no cue by which masking could know it for a secret."""
    things = ["volcano", "glacier", "comet", "lagoon", "tundra", "geyser", "canyon", "nebula", "monsoon", "meteor"]
    return [f"a {word} in the {' or the '.join(places)}" for places in islice(permutations(things, 3), count)]


def drift_events(baseline, texts, keys=None, **settings):
    events = Monitor(baseline, MonitorSettings(**settings)).update(texts, keys)
    return [event for event in events if isinstance(event, DriftEvent)]


def wording(events):
    """All that events say besides their examples."""
    assert events
    topics = [topic for event in events for topic in event.topics]
    return repr([(event.summary, event.words) for event in events] + [(one.name, one.words) for one in topics])


def published(outputs):
    events = [output for output in outputs if isinstance(output, DriftEvent)]
    groups = [
        [one for output in outputs if isinstance(output, SampleSet) for one in output.samples],
        [one for event in events for one in event.examples],
        [one for event in events for topic in event.topics for one in topic.examples],
    ]
    assert all(groups)
    return [one.text for group in groups for one in group]


def test_one_conversation_names_nothing_and_many_do(shop, corpus, mixed):
    texts = corpus.held_out[:250] + mixed(corpus.held_out[250:], variants(500))
    keys = ["one person" if PASSWORD in text else row for row, text in enumerate(texts)]
    events = drift_events(shop, texts, keys)
    assert PASSWORD not in wording(events)
    assert "new topic with words kept private" in events[0].summary
    assert PASSWORD in drift_events(shop, texts, range(len(texts)))[0].summary


@pytest.mark.parametrize(("people", "is_shared"), [(4, False), (5, True)])
def test_a_word_needs_five_conversations(shop, corpus, people, is_shared):
    texts = corpus.held_out[:300] + variants(90) + corpus.held_out[300:]
    keys = [f"person {row % people}" if PASSWORD in text else row for row, text in enumerate(texts)]
    monitor = Monitor(shop)
    monitor.update(texts + corpus.novel, keys + [None] * len(corpus.novel))
    assert monitor.topics()
    assert any(PASSWORD in topic.words for topic in monitor.topics()) == is_shared


def test_a_flood_is_told_by_its_copies_and_only_its_examples_have_its_text(shop, corpus, mixed):
    spam = variants(1)[0]
    texts = mixed(corpus.held_out, [spam] * 500)
    event = drift_events(shop, texts, range(len(texts)))[0]
    assert PASSWORD not in wording([event])
    assert event.words == ()
    flood = event.topics[0]
    assert (flood.kind, flood.words, flood.examples[0].text) == ("repeated", (), spam)
    assert flood.copies == texts[event.spans[0].first : event.seen].count(spam)
    assert f"repeated {flood.copies} times" in event.summary


def test_copies_of_four_messages_are_not_five_messages(shop, corpus, mixed):
    texts = mixed(corpus.held_out, variants(4) * 100)
    assert PASSWORD not in wording(drift_events(shop, texts, range(len(texts))))


def test_a_baseline_holds_only_shared_words_readably(corpus, tmp_path):
    own = {"fourfjord": 4, "fivefjord": 5, PASSWORD: 50}
    texts = corpus.reference[:200] + [text for word, count in own.items() for text in variants(count, word)]
    keys = ["one person" if PASSWORD in text else row for row, text in enumerate(texts)]
    Baseline.fit(texts, conversations=keys).save(tmp_path / "baseline")
    content = (tmp_path / "baseline").read_bytes()
    assert [word for word in own if word.encode() in content] == ["fivefjord"]


def test_texts_are_masked_again_and_lose_their_names_whatever_they_were_scored_with(shop, corpus):
    names = ["".join(letters).title() for letters in product(["ka", "zu", "mor", "vel", "dri", "pon", "tek"], repeat=3)]
    texts = [f"{text} Mail jo@example.com. My name is {name}." for text, name in zip(corpus.novel, names, strict=False)]
    rows = dataclasses.replace(shop.observe(texts * 2)[1], text=np.array(texts * 2, object))
    for text in published(Monitor(shop).consume(rows)):
        assert text.endswith(("Mail [email]. My name is [name].", "Mail [email]. My name is [secret]."))


def test_a_name_that_many_share_stays_in_samples(shop, corpus):
    texts = [f"{text}, says Jennifer Lopez" for text in variants(30, "fjord")]
    own = "The lava flowed uphill, and my name is Priya Raman"
    found = [one.text for one in sample(shop, [*corpus.held_out, *texts, *[own] * 40], 10)]
    assert "The lava flowed uphill, and my name is [name]" in found
    assert any(text.endswith("says Jennifer Lopez") for text in found)


def test_the_published_sampler_hides_names_too(needs, shop):
    needs("umap")
    texts = [f"{text}, and my name is Priya Raman" for text in variants(4)]
    assert [one.text[-17:] for one in sample(shop, texts, 2, sampler="umap")] == ["my name is [name]"] * 2


def test_the_references_words_are_not_shown_past_a_new_mask(shop, corpus):
    describer, masking = shop.describer, Masking([r"(?i)my \w+"])
    assert describer.region_name(0, Masking()).name
    assert describer.region_name(0, masking) == describer.region_name(0, Masking(offsets_only=True)) == ("", ())
    assert Baseline.fit(corpus.reference[:200], masking=masking).describer.region_name(0, masking).name


@pytest.mark.parametrize("seed", range(5))
def test_every_published_word_has_five_messages_of_five_conversations(shop, corpus, seed):
    rng = random.Random(seed)
    rare = ["".join(rng.choices("bdgkpt", k=3)) + "ozu" for _ in range(rng.choice((8, 30)))]
    spoken = [(word, person) for word in rare for person in range(rng.randint(1, 6))]
    posts = [(rng.choice(variants(rng.choice((3, 90)), word)), f"{word} {who}") for word, who in spoken * 4]
    posts += [(text, None) for text in corpus.novel]
    rng.shuffle(posts)
    events = drift_events(shop, *zip(*posts, strict=True))
    said = wording(events)
    for word in (word for word in rare if word in said):
        holding = [post for post in posts if word in post[0]]
        assert min(len(set(column)) for column in zip(*holding, strict=True)) >= 5


@pytest.mark.parametrize("conversation_size", [1, 5])
def test_a_format_1_baseline_keeps_only_the_words_that_must_have_been_shared(tmp_path, conversation_size):
    """Format 1 has no keys, so of a reference with conversations even a word of 20 messages may be one person's."""
    stored = (Path(__file__).parents[2] / "formats" / "1" / "baseline").read_bytes()
    start = len(b"textdrift baseline\n") + 2
    plain = msgpack.decode(stored[start + 8 :])
    profile, own = plain["profile"], {"fourfjord": 4, "twentyfjord": 20}
    profile["vocabulary"]["counts"] |= own
    profile["regions"]["words"][0] = ["didn", *own]
    profile["size"] /= conversation_size
    body = msgpack.encode(plain)
    (tmp_path / "old").write_bytes(stored[:start] + xxhash.xxh3_64_digest(body) + body)

    baseline = Baseline.load(tmp_path / "old")
    baseline.save(tmp_path / "new")
    shared = ["twentyfjord"] if conversation_size == 1 else []
    assert [word for word in own if word.encode() in (tmp_path / "new").read_bytes()] == shared
    assert list(baseline.describer.region_name(0, Masking()).words) == shared


def test_other_punctuation_makes_no_other_message(shop, corpus, mixed):
    flood = [f"Siobhan Thornton has {PASSWORD} disease{end}" for end in ("", "!", "!!", ".", "?", "...")] * 100
    texts = corpus.reference + corpus.held_out[:250] + mixed(corpus.held_out[250:], flood)
    events = Monitor(shop).update(texts, range(len(texts)))
    assert events
    assert PASSWORD not in repr([(event.summary, event.words) for event in events])
    assert "Thornton" not in repr(events)
