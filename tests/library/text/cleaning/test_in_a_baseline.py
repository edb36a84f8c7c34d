"""Wrapped texts, from `fit` to a monitor's events. The wrappers are model-written."""

import random

import numpy as np
import pytest
import wordfreq

from textdrift import Baseline, DriftEvent, InputError, Masking, Monitor, MonitorSettings, compare, sample
from textdrift._baseline.encoders import hub

RULES = "You are the assistant of a small shop, and you follow rule {0} of the nightjar handbook to the letter. "
PROMPT = "".join(RULES.format(word) for word in "abcdefghijklm")
FOOTER = "\n\nOur autumn offer is here. Visit our shop on the high street!"


def in_helpdesk(text):
    return (
        f"<html><style>td {{color: red}}</style><td>Ticket #{len(text)}</td><p>{text}</p><p>View it online</p></html>"
    )


def in_mail(text):
    return f"Hello,\n\n{text}\n\nKind regards,\nJo Doe\nBuyer\n\nOn 3 May, Sam wrote:\n> The roof is mended."


@pytest.fixture(scope="module")
def small(corpus):
    return Baseline.fit(corpus.reference[:300])


def test_paragraph_tags_and_padding_change_no_score(shop, unseen):
    expected = shop.score(unseen).score
    for template in ("<p>{}</p>", " " * 2_100 + "{}"):
        scores = shop.score([template.format(text) for text in unseen])
        assert np.array_equal(scores.score, expected)
        assert not scores.cut.any()


def test_padded_texts_compare_as_they_score(shop, corpus):
    padded = [" " * 2_100 + text for text in corpus.held_out]
    assert compare(shop, padded) == compare(shop, corpus.held_out)


@pytest.mark.parametrize(
    "wrap",
    [in_helpdesk, in_mail, lambda text: f"{PROMPT[:600]} {text}", lambda text: f"{PROMPT}\n\n{text}"],
    ids=["helpdesk HTML", "e-mail", "a prompt of 600 characters", "a prompt of 1,300 characters"],
)
def test_a_wrapped_reference_scores_and_shows_what_a_bare_one_does(small, corpus, unseen, wrap, tmp_path):
    Baseline.fit(list(map(wrap, corpus.reference[:300]))).save(tmp_path / "baseline")
    scores, rows = Baseline.load(tmp_path / "baseline").observe(list(map(wrap, unseen)))
    bare_scores, bare_rows = small.observe(unseen)
    assert np.array_equal(scores.score, bare_scores.score)
    has_no_cue = ["password" not in text for text in unseen]  # near one, the wrapper's words can get more hidden
    assert rows.text[has_no_cue].tolist() == bare_rows.text[has_no_cue].tolist()


def test_a_new_footer_is_no_drift_and_a_new_topic_is_found_as_fast(shop, corpus, draw, watch):
    mails = [in_mail(text).replace("\n\nOn 3", FOOTER + "\n\nOn 3") for text in corpus.held_out]
    footed = draw(3_000, corpus.held_out, mails + [text + FOOTER for text in corpus.held_out], 0.2)
    assert watch(shop, footed) == []
    drifting = draw(3_000, corpus.held_out, corpus.novel, 0.2)
    assert watch(shop, list(map(in_mail, drifting)))[0].seen == watch(shop, drifting)[0].seen


def test_new_questions_after_long_context_alarm(corpus, draw):
    words = wordfreq.top_n_list("en", 3_000)[300:]

    def ask(questions):
        """As with a retriever, one question always gets the same context."""
        return [f"{' '.join(random.Random(one).choices(words, k=360))}.\n\n{one}" for one in questions]

    monitor = Monitor(Baseline.fit(ask(corpus.reference)))
    assert not any(isinstance(event, DriftEvent) for event in monitor.update(ask(draw(1_000, corpus.held_out))))
    events = monitor.update(ask(draw(2_000, corpus.held_out, corpus.novel, 0.2)))
    started = next(event for event in events if isinstance(event, DriftEvent))
    is_new = [example.text.endswith(tuple(corpus.novel)) for example in started.examples]
    assert sum(is_new) > len(is_new) / 2, is_new


def test_values_split_by_entities_are_masked(shop):
    texts = [
        "<p>Please ring me on 555&nbsp;010&nbsp;2345 about the plumber</p>",
        "<p>The garden centre refused 4111&nbsp;1111&nbsp;1111&nbsp;1111 today</p>",
        "<p>Send the wedding photos to jo.doe&#64;example.com</p>",
    ]
    assert shop.observe(texts)[1].text.tolist() == [
        "Please ring me on [number] about the plumber",
        "The garden centre refused [number] today",
        "Send the wedding photos to [email]",
    ]


def test_a_pattern_is_stored_in_the_baseline(small, corpus, unseen, tmp_path):
    def logged(texts):
        return [f"{noise} said=({text}) {noise}" for noise, text in zip(corpus.novel * 9, texts, strict=False)]

    Baseline.fit(logged(corpus.reference[:300]), extract=r"said=\((.*)\) ").save(tmp_path / "baseline")
    assert np.array_equal(Baseline.load(tmp_path / "baseline").score(logged(unseen)).score, small.score(unseen).score)


def test_a_teacher_that_cannot_read_the_reference_is_refused():
    rng = random.Random(0)
    words = "包裹 衣服 鞋子 快递 退货 发货 地址 破损 物流 颜色 客服 订单 取消 优惠".split()  # noqa: SIM905
    with pytest.raises(InputError, match=r"cannot read \d+% of the reference's tokens, which is in zh"):
        Baseline.fit(["".join(rng.sample(words, 5)) for _ in range(200)], teacher=hub.ENGLISH)


def test_no_output_holds_a_value_whose_label_was_dropped(corpus):
    rng, masking = random.Random(0), Masking([r"Diagnosis: \w+"])

    def forms(texts):
        illnesses = ["gout" if rng.random() < 0.1 else "".join(rng.sample("bdfgklmaeiou", 8)) for _ in texts]
        return [f"Diagnosis: {illness}\nProblem: {text}" for illness, text in zip(illnesses, texts, strict=True)]

    baseline = Baseline.fit(forms(corpus.reference[:300]), masking=masking)
    traffic = [f"Diagnosis: gout {row}\nProblem: {text}" for row, text in enumerate(corpus.novel * 3)]
    events = Monitor(baseline, MonitorSettings(masking=masking)).update(traffic)
    samples = sample(baseline, traffic, 10, masking=masking)
    assert events
    assert samples
    assert "gout" not in f"{events} {list(samples)} {baseline.observe(traffic, masking=masking)[1].text.tolist()}"
    assert "gout" not in baseline.describer.vocabulary.shared
