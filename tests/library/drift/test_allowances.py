"""What the stream tests allow for the reference's error and for bursts."""

from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from textdrift import DriftEvent, Monitor
from textdrift._drift import classes, mmd, novelty
from textdrift._drift.allowance import Allowance
from textdrift._drift.blocks import Blocks
from textdrift._drift.expectation import Expectation
from textdrift._drift.swing import swing_of
from textdrift._drift.window import Window
from textdrift._storage.drift import AllowanceState, Swing


def levels_of_novelty(shop, p_value, size, budget, step=2_000):
    """Distinct texts with these p-values, against a reference of `size` texts. The test starts afresh once it fires."""
    rng, ranks = np.random.default_rng(0), np.arange(1, size + 1, dtype=np.float32) / size
    uniform = {"p_value": ranks, "unseen_weight": np.full(size, 1 / size), "unseen_size": size}
    expectation = Expectation(structs.replace(shop.expectation.state, **uniform))
    rows = shop.observe(["hello there"])[1][np.zeros(step, int)]
    rows = replace(rows, vector=rng.integers(-40, 40, rows.vector.shape, dtype=np.int8))
    test, window = novelty.Novelty(), Window.empty(rows)
    for part in p_value.astype(np.float32).reshape(-1, step):
        new = replace(rows, p_value=part, fingerprint=rng.integers(2**63, size=step, dtype=np.uint64))
        window = window.between(window.end - step, window.end).extended(new)
        yield (level := test.advance(Blocks(window, window.end - step, expectation, budget, Swing())).level)
        if max(level) >= 1:
            test, window = novelty.Novelty(), Window.empty(rows)


@pytest.mark.parametrize("size", [1_000, 6_000])
def test_the_bets_keep_their_budget_on_average_over_references(shop, size):
    """Each stream has a reference of its own, whose ranks are its p-values."""
    rng, streams, texts, budget, alarms = np.random.default_rng(size), 100, 10_000, 20_000, 0
    for _ in range(streams):
        p_value = (np.sort(rng.random(size)).searchsorted(rng.random(texts)) + 1) / (size + 1)
        alarms += sum(max(level) >= 1 for level in levels_of_novelty(shop, p_value, size, budget))
    assert 0 < alarms < streams * texts / (2 * budget)


def test_calm_traffic_makes_up_for_an_unlucky_reference(shop):
    """Texts pay 6.5% more than the reference says, which is nearly three of its standard errors."""
    p_value = np.random.default_rng(0).random(300_000) / 1.085
    assert max(map(max, levels_of_novelty(shop, p_value, 6_000, 10**7))) < 1


def test_a_weak_drift_from_the_first_text_on_is_not_taken_for_the_error_of_the_reference(shop):
    rng = np.random.default_rng(0)
    p_value = rng.random(10_000) * np.where(rng.random(10_000) < 0.02, 0.01, 1)
    assert max(map(max, levels_of_novelty(shop, p_value, 6_000, 10**7))) >= 1


@pytest.mark.parametrize(("excess", "errors"), [(-5.0, 1), (0.0, 1), (0.1, 2), (5.0, 2.8)])
def test_what_is_learnt_stays_within_the_error_of_the_reference(excess, errors):
    allowance = Allowance(AllowanceState(), mean=5, variance=100, size=10_000, threshold=12)
    at_first = allowance(0.1)
    allowance.add(excess * 1e9, 1e9, is_calm=False)
    assert allowance(0.1) == at_first
    allowance.add(0, 0, is_calm=True)
    assert allowance(0.1) == pytest.approx(errors * 0.1, rel=1e-3)


def test_only_broad_classes_get_an_axis_and_texts_vary_by_one_along_it():
    rng = np.random.default_rng(0)
    labels = rng.choice(4, 4_000, p=[0.5, 0.3, 0.15, 0.05])
    features = (rng.normal(size=(4_000, 16)) + 2 * np.eye(16)[labels]).astype(np.float32) / 16
    centred, weight, covariance = features - features.mean(axis=0), np.full(4_000, 1 / 4_000), np.cov(features.T)
    along = centred @ classes.fit_axes(centred, labels, weight, covariance) / classes.FIXED_POINT
    assert along.std(axis=0) == pytest.approx([1, 1, 1], abs=0.01)
    assert [along[labels == label].mean(axis=0).argmax() for label in range(3)] == [0, 1, 2]
    assert classes.fit_axes(centred, np.arange(4_000) % 11, weight, covariance) is None


def test_a_class_that_grows_is_found_sooner_along_its_axis_unless_the_swing_covers_it(shop):
    state, rng = shop.expectation.state, np.random.default_rng(0)
    features, grown = (
        shop.expectation.features(state.vector),
        state.vector[:, 5] > np.quantile(state.vector[:, 5], 0.67),
    )
    centred = features - state.feature_mean
    axes = classes.fit_axes(centred, grown.astype(int), state.weight, np.cov(features.T))
    picks = np.where(rng.random(2_000) < 0.3, rng.choice(np.flatnonzero(grown), 2_000), rng.choice(len(grown), 2_000))
    rows = shop.observe(["hello there"])[1][np.zeros(2_000, int)]
    rows = replace(rows, vector=state.vector[picks], fingerprint=np.arange(2_000, dtype=np.uint64) << np.uint64(8))

    def level(class_axes, swing):
        expectation = Expectation(structs.replace(state, class_axes=class_axes))
        blocks = Blocks(Window.empty(rows).extended(rows), 0, expectation, 10**7, swing_of(0, [swing] * 5, 0, 0))
        return max(mmd.Mmd().advance(blocks).level)

    assert level(axes, 0) > 1.5 * level(None, 0) > 0
    assert level(axes, np.linalg.norm(centred[grown].mean(axis=0)) * 0.3) < 0.1


def test_bursts_before_a_shift_make_mmd_wait_for_more_evidence(shop, corpus):
    rows, rng = shop.observe(corpus.reference)[1][: shop.info.distinct], np.random.default_rng(0)
    rows = replace(rows, vector=shop.expectation.state.vector, p_value=np.full(len(rows), 0.5, np.float32))
    nearest = np.argsort(-rows.vector.astype(np.float32) @ rows.vector.T.astype(np.float32), axis=1)

    def delay(bursts):
        usual = rng.integers(len(rows), size=(40, 50))
        usual[:bursts, :20] = nearest[rng.integers(len(rows), size=bursts), :20]
        shifted = np.where(rng.random(2_000) < 0.33, rng.choice(nearest[0, :150], 2_000), rng.choice(len(rows), 2_000))
        stream = rows[np.append(rng.permutation(usual), shifted)]
        stream = replace(stream, fingerprint=rng.integers(2**63, size=len(stream), dtype=np.uint64))
        started = next(event for event in Monitor(shop).events(stream) if isinstance(event, DriftEvent))
        assert started.tests == ("mmd",)
        return started.seen - 2_000

    calm, bursty = (np.median([delay(bursts) for _ in range(5)]) for bursts in (0, 12))
    assert 0 < calm < 0.85 * bursty
