"""The kernel and the detectors that read it, on made-up embeddings."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from textdrift import Recipe
from textdrift._arrays import unit_rows
from textdrift._baseline.detectors.base import Features, Training
from textdrift._baseline.detectors.entropy import Entropy
from textdrift._baseline.detectors.kernel import Kernel
from textdrift._baseline.detectors.neighbours import Neighbours
from textdrift._baseline.detectors.subjects import find_subjects
from textdrift._baseline.detectors.syntactic import Syntactic
from textdrift._baseline.encoders.encoded import Encoded
from textdrift._baseline.encoders.teaching import EmbeddedReference
from textdrift._baseline.tuning import BROAD, FINE
from textdrift._text.lexer import Tokens

WIDTH = 32


def around(centres, classes, rng, noise=0.15):
    return unit_rows((centres[classes] + noise * rng.normal(size=(len(classes), WIDTH))).astype(np.float32))


def fitted(detector, encoded, classes, tuning, subjects=None):
    """Return a function from encoded texts to their raw scores."""
    kernel = Kernel.fit(encoded.embedding, classes, tuning, np.random.default_rng(0))
    training = Training(Features([], None, encoded, kernel), classes, tuning, None, None, [], Recipe(), None, None)
    model = detector.fit(replace(training, subjects=subjects))
    return lambda texts: model(Features([], None, texts, kernel))


def test_the_metric_finds_a_class_between_others_that_loud_noise_would_hide():
    rng, classes = np.random.default_rng(0), np.arange(1_500) % 4
    centres = np.zeros((5, WIDTH))
    centres[:4, :4], centres[4, :4] = 0.5 * np.eye(4), 0.125
    noise = np.where(np.arange(WIDTH) < 4, 0.03, 0.3)
    known, is_new = Encoded.of_directions(around(centres, classes, rng, noise)), np.arange(600) >= 300
    tested = Encoded.of_directions(around(centres, np.where(is_new, 4, classes[:600]), rng, noise))
    plain, stretched = (
        roc_auc_score(
            is_new, fitted(Neighbours, known, classes, replace(FINE, stretch=stretch, prototypes=200))(tested)
        )
        for stretch in (0, 3)
    )
    assert plain < 0.75
    assert stretched > 0.9


def test_topics_that_are_hard_to_tell_apart_are_not_strange_for_that():
    rng, classes = np.random.default_rng(0), np.arange(1_200) % 6
    centres = np.eye(WIDTH)[[0, 0, 1, 2, 3, 4]]  # the first two are the same
    known, tested = (Encoded.of_directions(around(centres, classes, rng)) for _ in range(2))
    uneven, even = (
        fitted(Entropy, known, classes, replace(FINE, evenness=evenness, prototypes=60))(tested) for evenness in (0, 1)
    )
    assert np.median(uneven[classes < 2]) > np.median(uneven[classes >= 2]) + 0.3
    assert np.median(even[classes < 2]) < np.median(even[classes >= 2]) + 0.05


def test_a_vague_text_is_excused_but_no_more_than_the_vaguest_of_the_reference():
    rng, classes = np.random.default_rng(0), np.arange(300) % 3
    embedding = around(np.eye(WIDTH), classes, rng)
    known = Encoded(embedding, rng.uniform(0.4, 0.8, 300).astype(np.float32), np.ones(300, np.float32))
    lengths = np.array([0.7, 0.5, 0.3, 1e-9], np.float32)
    focused, vague, vaguer, empty = fitted(Neighbours, known, classes, FINE)(
        Encoded(embedding[[0] * 4], lengths, np.ones(4, np.float32))
    )
    assert focused > vague > vaguer
    assert empty == pytest.approx(vaguer, abs=1e-5)


def test_a_text_that_leans_towards_a_subject_of_the_language_outranks_one_as_far_off_by_noise():
    rng, classes, axes = np.random.default_rng(0), np.arange(600) % 3, np.eye(WIDTH, dtype=np.float32)
    words = around(axes, np.arange(2_000) % 8, rng, noise=0.05)  # on the three known subjects and five more
    subjects = find_subjects(words, rng.random(2_000), np.ones(2_000, bool), replace(BROAD, subjects=24))
    known, is_new = Encoded.of_directions(around(axes, classes, rng)), np.arange(600) >= 300
    away = np.where(is_new, 3, 20) + np.arange(600) % 5
    tested = Encoded.of_directions(unit_rows(known.embedding + 0.7 * axes[away]))
    plain, leaning = (
        roc_auc_score(is_new, fitted(Neighbours, known, classes, BROAD, given)(tested)) for given in (None, subjects)
    )
    assert plain < 0.6
    assert leaning > 0.7


def as_tokens(rows, size):
    starts, count = np.cumsum([0, *map(len, rows)], dtype=np.int32), len(rows)
    return Tokens(np.concatenate(rows).astype(np.int32), starts, np.zeros(count), np.zeros(count, bool), size)


def test_a_symbol_that_the_reference_lacks_is_stranger_than_one_that_it_uses():
    rng, topics, used, lacking = np.random.default_rng(0), np.arange(1_000) % 2, 40, 41
    rows = [[*20 * topic + rng.integers(20, size=6), used] for topic in topics]
    features, language = Features([], as_tokens(rows, 42), None, None), np.full(42, 1e-4, np.float32)
    training = Training(features, topics, FINE, language, np.arange(42) < used, [], Recipe(), None, None)
    tested = as_tokens([[1, 2, 3, 4, symbol] for symbol in (used, lacking)], 42)
    with_used, with_lacking = Syntactic.fit(training)(Features([], tested, None, None))
    assert with_lacking > with_used


def test_an_encoder_of_the_reference_s_own_tokens_embeds_it_like_one_of_all():
    rng, count, size = np.random.default_rng(0), 120, 500
    ids, starts = rng.integers(size // 5, size=6 * count, dtype=np.int32) * 5, np.arange(count + 1, dtype=np.int32) * 6
    tokens = Tokens(ids, starts, np.arange(count, dtype=np.uint64), np.zeros(count, bool), size)
    prior, targets = (rng.normal(size=(rows, WIDTH)).astype(np.float32) for rows in (size, count))
    language = rng.random(size).astype(np.float32) / 100
    whole = EmbeddedReference("", tokens, np.ones(size, bool), language, unit_rows(targets), None, prior)
    own, (seen, held_out) = whole.with_own_tokens_only(), np.split(np.arange(count), [100])
    assert len(own.prior) <= size // 5
    expected, found = (one.encode(one.fit_encoder(seen, FINE), held_out) for one in (whole, own))
    for column, same in zip(expected, found, strict=True):
        np.testing.assert_allclose(column, same, rtol=1e-3, atol=1e-3)
