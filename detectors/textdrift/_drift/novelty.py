"""The `novelty` test: a CUSUM of bets that a share of the texts is stranger than the reference allows.

Each text pays 1 / max(p, 0.02) for its p-value. A bet puts the share `stake` of its wealth on that payoff, at a fixed
price. With `most` the highest mean payoff that normal traffic may have, it gives up what it could then expect to gain:

    evidence = max(0, evidence + log(1 + stake * (payoff / price - 1)) - stake * (most / price - 1))

`most` is the reference's mean, plus the swing, plus the `Allowance` for the error of that mean.

This is the CUSUM of Page (1954, "Continuous inspection schemes") on a betting martingale over conformal p-values
(Vovk et al. 2021, "Retrain or not retrain: conformal test martingales for change-point detection").
"""

from dataclasses import dataclass, field
from math import log, sqrt

import numpy as np
from numpy.typing import NDArray

from .._storage.drift import NoveltyState
from .allowance import Allowance, first_price
from .blocks import Blocks, Readings, running_totals, trailing_sums
from .expectation import Expectation
from .recovery import RECOVERY_STEP, Noise, advance_recovery, begin_recovery, has_recovered
from .window import BLOCK, RECENT, Window

STAKES = np.array([0.035, 0.09, 0.22])
"""Each bet is best against about this share of new text. At steps of 2.5, one is always near the best."""
_SMALLEST_P = 0.02
"""The smallest reference has 100 texts, and so only two below this: it says too little to pay more for rarer ones."""
_FIXED_POINT = 1024
"""Payoffs are added up as whole numbers, so that a sum is the same in any batch."""

# benchmarks/tuning/drift.py measures what each of these buys in false alarms, and what it costs in delay.
_TEXTS_PER_CHANCE = 120
"""Without drift, the best bet reaches h less than once in this many times exp(h) texts; about 200 with no bursts."""
_MOST_PER_BLOCK = 3.8
"""Just under a third of the default threshold of 12, so that it takes four blocks to fire."""
_ALIKE = 0.7
"""The cosine from which two texts may be one conversation."""
_ALIKE_COUNTED = 3
_CALM_DEVIATIONS = 2.5
"""Normal traffic is below this more than 99% of the time."""


def payoff(p_value: NDArray[np.floating]) -> NDArray[np.float64]:
    return 1 / np.maximum(p_value.astype(np.float64), _SMALLEST_P)


def threshold(false_alarm_every: int) -> float:
    """The evidence at which the test fires. It has half of the budget."""
    return max(log(2 * false_alarm_every / _TEXTS_PER_CHANCE), 0.5)


def excess_payoff(period: Window, expectation: Expectation) -> tuple[float, float]:
    """How far a period's mean payoff lies above the reference's, and the standard error of that."""
    ((mean, variance),) = expectation.moments(payoff)
    paid = payoff(period.rows.p_value[expectation.unseen(period)])
    if not len(paid):
        return 0.0, 0.0
    return float(paid.mean()) - mean, sqrt(variance * period.clumping() / len(paid))


def _burst_weights(window: Window, strange: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Within a block, strange texts that are much alike share the weight of a few. They may be one conversation."""
    blocks = np.arange(len(strange))[:, None]
    strange_first = np.argsort(~strange, axis=1, kind="stable")[:, : strange.sum(axis=1).max()]
    vectors = window.rows.vector[blocks * BLOCK + strange_first].astype(np.float32)
    products = vectors @ np.ascontiguousarray(vectors.transpose(0, 2, 1))
    scaled_lengths = np.sqrt(np.diagonal(products, axis1=1, axis2=2) * np.float32(_ALIKE))
    are_alike = products >= scaled_lengths[:, :, None] * scaled_lengths[:, None, :]
    alike = np.zeros(strange.shape)
    alike[blocks, strange_first] = np.einsum("bij,bj->bi", are_alike, strange[blocks, strange_first], dtype=np.uint8)
    return np.where(strange, _ALIKE_COUNTED / np.maximum(alike, _ALIKE_COUNTED), 1.0)


def _log_gains(new: Window, counted: NDArray[np.bool_], price: float) -> NDArray[np.float64]:
    """What each bet (columns) wins or loses in each block (rows), at this price."""
    returns = payoff(new.rows.p_value).reshape(-1, BLOCK) / price - 1
    returns *= counted * _burst_weights(new, counted & (returns > 0))
    gains: NDArray[np.float64] = np.log1p(returns[:, None, :] * STAKES[:, None]).sum(axis=2)
    return gains


class _Payoffs:
    """The payoffs of the new blocks and the recent ones before, less what the reference pays."""

    def __init__(self, blocks: Blocks) -> None:
        ((self._mean, self._variance),) = blocks.expectation.moments(payoff)
        self._blocks, self._window = blocks, blocks.window.between(blocks.start - RECENT, blocks.window.end)
        self.counted = blocks.expectation.unseen(self._window).reshape(-1, BLOCK)
        paid = (payoff(self._window.rows.p_value) * _FIXED_POINT).astype(np.int64).reshape(-1, BLOCK) * self.counted
        self._totals = running_totals(np.column_stack([paid.sum(axis=1), self.counted.sum(axis=1)]))

    def calm(self) -> list[bool]:
        """After each new block, whether the recent payoffs are within chance of normal."""
        blocks = self._blocks
        paid, count = trailing_sums(self._totals, RECENT // BLOCK, len(blocks.ends)).T
        count = np.maximum(count, 1)
        excess = paid / _FIXED_POINT / count - self._mean - blocks.swing.new
        error = np.sqrt(self._variance * (blocks.clumping / count + 1 / blocks.expectation.state.unseen_size))
        return list((excess < _CALM_DEVIATIONS * error).tolist())

    def by_block(self) -> list[tuple[float, int]]:
        """The sum, and the number of texts that count, of each new block."""
        paid, count = trailing_sums(self._totals, 1, len(self._blocks.ends)).T
        return list(zip((paid / _FIXED_POINT - self._mean * count).tolist(), count.tolist(), strict=True))

    def between(self, start: int, end: int) -> tuple[NDArray[np.float64], int]:
        """The sum, and the number of texts that count, over at most `RECENT` texts."""
        first, last = (max(count - self._window.start, 0) // BLOCK for count in (max(start, end - RECENT), end))
        paid, count = (self._totals[last] - self._totals[first]).tolist()
        return np.array([paid / _FIXED_POINT - self._mean * count]), count

    def noise(self) -> Noise:
        """The share s of texts that pay x more adds s * x to the mean, and s * x^2 to the variance."""
        size, largest_excess = self._blocks.expectation.state.unseen_size, 1 / _SMALLEST_P - self._mean
        return Noise(self._variance, self._variance, size, self._blocks.swing.new, largest_excess)


@dataclass
class Novelty:
    state: NoveltyState = field(default_factory=lambda: NoveltyState([0.0] * len(STAKES), [0] * len(STAKES)))

    def advance(self, blocks: Blocks) -> Readings:
        state, payoffs, needed = self.state, _Payoffs(blocks), threshold(blocks.false_alarm_every)
        ((mean, variance),) = blocks.expectation.moments(payoff)
        size, usual = blocks.expectation.state.unseen_size, mean + blocks.swing.new
        price = first_price(usual, variance, size)
        gains = _log_gains(blocks.new, payoffs.counted[-len(blocks.ends) :], price).tolist()
        allowance = Allowance(state.allowance, mean, variance, size, needed)
        evidence, since, most, stakes = state.evidence, state.since, 2 * needed, STAKES.tolist()
        onsets: list[int] = []
        readings, noise = Readings([], [], onsets.__getitem__, []), payoffs.noise()
        columns = blocks.ends, gains, payoffs.by_block(), payoffs.calm(), blocks.clumping.tolist()
        for end, block_gains, (excess, count), calm, clumping in zip(*columns, strict=True):
            discount = max(clumping / 2, 1)  # the burst weights and the cap already allow for conversations of two
            for bet, (stake, gain) in enumerate(zip(stakes, block_gains, strict=True)):
                net_gain = gain - count * stake * ((usual + allowance(stake)) / price - 1)
                total = evidence[bet] + min(net_gain, _MOST_PER_BLOCK) / discount
                # Old evidence is dropped once traffic is calm, or it would take as long to lose as it was large.
                if total <= 0 or (calm and end - since[bet] > RECENT):
                    total, since[bet] = 0.0, end
                evidence[bet] = total if total < most else most
            best = max(evidence)
            onset = since[evidence.index(best)]
            if state.recovery is not None and end % RECOVERY_STEP == 0:
                latest = payoffs.between(end - RECOVERY_STEP, end)
                state.recovery = advance_recovery(state.recovery, *latest, calm, clumping, noise)
            elif state.recovery is None and best >= needed:
                state.recovery = begin_recovery(*payoffs.between(onset, end))
            if state.recovery is None:
                allowance.add(excess / clumping, count / clumping, is_calm=evidence[0] == 0)
            else:
                allowance.drop_pending()
            quiet, recovered = calm and best < needed, has_recovered(state.recovery)
            if quiet and recovered:
                state.recovery = None
            readings.level.append(best / needed)
            readings.quiet.append(quiet)
            onsets.append(onset)
            readings.recovered.append(recovered)
        return readings
