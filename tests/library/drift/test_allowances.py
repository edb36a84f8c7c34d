"""What the stream tests allow for the reference's error and for bursts."""

from dataclasses import replace

import numpy as np
import pytest

from textdrift import DriftEvent, Monitor
from textdrift._drift import novelty


@pytest.mark.parametrize("size", [1_000, 6_000])
def test_the_bets_keep_their_budget_on_average_over_references(size):
    """Each stream has a reference of its own, whose ranks are its p-values."""
    rng, streams, blocks, budget = np.random.default_rng(size), 150, 200, 20_000
    needed, ranks = novelty.threshold(budget), np.arange(1, size + 2) / (size + 1)
    usual = novelty.payoff(ranks)
    price, gains = novelty.price(usual.mean(), usual.var(), size), []
    for _ in range(streams):
        paid = usual[np.sort(rng.random(size)).searchsorted(rng.random((blocks, 50, 1)))]
        gains.append(np.log1p(novelty.STAKES * (paid / price - 1)).sum(axis=1))
    evidence, alarms = np.zeros((streams, len(novelty.STAKES))), 0
    for block_gains in np.stack(gains, axis=1):
        evidence = np.maximum(evidence + block_gains, 0)
        fired = evidence.max(axis=1) >= needed
        alarms, evidence[fired] = alarms + fired.sum(), 0
    allowed = streams * blocks * 50 / (2 * budget)
    assert 0 < alarms < allowed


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
