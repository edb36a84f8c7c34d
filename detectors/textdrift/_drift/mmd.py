"""The `mmd` test: has the mix of texts shifted? It looks at sliding windows of several lengths.

The maximum mean discrepancy (Gretton et al. 2012, "A kernel two-sample test") is the distance between the mean kernel
features of traffic and of the reference. With s[b] the sum of block b's features less the reference's mean, and n[b]
its number of texts, the estimate that uses only pairs of texts from different blocks is

    MMD^2 = (|sum of s[b]|^2 - sum of |s[b]|^2) / ((sum of n[b])^2 - sum of n[b]^2) - variance / reference size

so that a burst within one block is no evidence. The test is on (MMD - swing)^2. By the triangle inequality, traffic
within the swing passes a threshold no more often than traffic drawn from the reference itself.

If the reference has broad classes, the same windows are also measured along each one's axis; see `classes`.
"""

from dataclasses import dataclass, field
from functools import lru_cache
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from .._storage.drift import MmdState
from . import classes
from .accepted import unaccepted_distance
from .blocks import Blocks, Readings, running_totals, trailing_sums
from .bootstrap import excess_quantile
from .expectation import BlockSums, Expectation
from .flood import SHORTFALL_SHARE, popular_shortfall
from .recovery import RECOVERY_STEP, Noise, advance_recovery, begin_recovery, has_recovered
from .window import BLOCK, LENGTHS, RECENT, STEP, WINDOW, Window

_FEWEST_TEXTS = 2 * BLOCK
"""Fewer may have no pairs from different blocks."""
_FIXED_POINT = 4096
"""Features are added up as whole numbers, so that a sum is the same in any batch."""
_WELL_BELOW = 0.75
"""Real traffic always differs a little from the reference, so a level under this is quiet. It need not be near 0."""
_CALM = 0.4
"""A drift that can make the test fire at all seldom stays below this level for long."""

# benchmarks/tuning/drift.py measures what each of these buys in false alarms, and what it costs in delay.
_LOOKS_PER_WINDOW = 4
"""Windows that overlap by more than three quarters are hardly a new chance to fire."""
_MOST_PER_BLOCK = 1.5
"""The longest sum of a block, in lengths that independent texts would give it."""
_TRAFFIC_ALLOWANCE = 1.9
"""Real traffic is burstier along a topic than its overall variance shows."""
_LEAST_ALLOWANCE = 1.3
"""What a window of middling length gets while blocks vary no more than independent texts would make them."""
_CLASS_ALLOWANCE = 1.15
"""The same along a class's axis, where each block's pull is bounded far more tightly."""
_FEW_BLOCKS = 1.3
"""A further factor for the shortest window, which three or four conversations on related subjects can fill."""
_USUAL_SCATTER = 1.05
"""Chance, or a change inside the window, makes blocks vary up to so much more than independent texts would."""
_ALONG_A_TOPIC = 12.0
"""The first bursts add this many times as much to the variance along a topic as to the overall one."""
_REFERENCE_ALLOWANCE = 1.7
"""The reference's error is there at every look, so it counts for more than its variance."""

_MIDDLE = 700
_WINDOWS = tuple(sorted((*LENGTHS, _MIDDLE)))
"""A shift that is too weak for one window must nearly fill the next, so a common delay gets one more in between."""
_SWINGS = np.searchsorted(LENGTHS, _WINDOWS, "right") - 1
_RECENT = _WINDOWS.index(RECENT)

# The columns of a block's row in `MmdState.history`, and of sums of such rows.
_COUNT, _SQUARED_COUNT, _SQUARED_LENGTH, _SUM = 0, 1, 2, slice(3, None)


@lru_cache(maxsize=64)
def _thresholds(variances: bytes, axes: int, false_alarm_every: int) -> NDArray[np.float64]:
    """Of the MMD and of the classes, as a column with a row for each window. They all share half of the budget."""
    values = np.frombuffer(variances, np.float32)
    texts_per_alarm = 2 * len(_WINDOWS) * false_alarm_every * (2 if axes else 1)
    chances = [length / _LOOKS_PER_WINDOW / texts_per_alarm for length in _WINDOWS]
    pairs = [(excess_quantile(values, chance), classes.threshold(max(axes, 1), chance)) for chance in chances]
    return np.transpose(pairs)[..., None]


def _rows(sums: NDArray[np.float64], counts: NDArray[np.int64]) -> NDArray[np.int64]:
    whole = np.rint(sums * _FIXED_POINT).astype(np.int64)
    return np.column_stack([counts, counts**2, (whole**2).sum(axis=1), whole])


def _between_blocks(totals: NDArray[np.int64]) -> NDArray[np.float64]:
    """From sums of `_rows`, the squared distance of traffic from the reference's mean, as that was sampled."""
    pairs = np.maximum(totals[..., _COUNT] ** 2 - totals[..., _SQUARED_COUNT], 1)
    products = np.einsum("...i,...i", totals[..., _SUM], totals[..., _SUM]) - totals[..., _SQUARED_LENGTH]
    squared: NDArray[np.float64] = products / pairs / _FIXED_POINT**2
    return squared


def _squared_mmd(totals: NDArray[np.int64], expectation: Expectation) -> NDArray[np.float64]:
    return np.maximum(_between_blocks(totals) - expectation.variance / expectation.state.size, 0)


def _bounded_rows(blocks: Blocks) -> NDArray[np.int64]:
    """The new blocks, each cut to a length that one burst cannot exceed."""
    sums, counts = blocks.sums
    limit = _MOST_PER_BLOCK * np.sqrt(blocks.expectation.variance * counts) + blocks.swing.mix[0] * counts
    return _rows(sums * np.minimum(1, limit / np.maximum(np.linalg.norm(sums, axis=1), 1e-9))[:, None], counts)


def _scatter(longest: NDArray[np.int64], squared: NDArray[np.float64], expectation: Expectation) -> NDArray[np.float64]:
    """How much more than independent texts the `longest` window's blocks vary about their mean of `squared` length."""
    scatter = longest[:, _SQUARED_LENGTH] / _FIXED_POINT**2 - squared * longest[:, _SQUARED_COUNT]
    ratio: NDArray[np.float64] = np.maximum(scatter / np.maximum(longest[:, _COUNT], 1) / expectation.variance, 1)
    return ratio


def _burstiness(scatter: NDArray[np.float64], least: float, at: tuple[int, ...]) -> NDArray[np.float64]:
    """By how much traffic may vary more along one topic than independent texts do, for each window and new block.

    The `scatter` misses rare bursts, a few of which fill the shortest window, and slow changes, which add up in the
    longest. So those two always get the whole allowance, and it falls to the `least` for windows `at` some lengths.
    """
    calm = np.interp(_WINDOWS, (STEP, *at, WINDOW), (_TRAFFIC_ALLOWANCE, *[least] * len(at), _TRAFFIC_ALLOWANCE))
    along_a_topic = calm[:, None] + _ALONG_A_TOPIC * np.maximum(scatter - _USUAL_SCATTER, 0)
    burstiness: NDArray[np.float64] = np.minimum(along_a_topic, _TRAFFIC_ALLOWANCE * scatter)
    burstiness[0] *= _FEW_BLOCKS
    return burstiness


def _window_totals(running: NDArray[np.int64], blocks: Blocks) -> NDArray[np.int64]:
    """From `running_totals`, those of each window (first axis) after each new block (second axis)."""
    return np.stack([trailing_sums(running, length // BLOCK, len(blocks.ends)) for length in _WINDOWS])


def _class_excess(
    axes: NDArray[np.int64], history: NDArray[np.int64], counts: NDArray[np.int64], blocks: Blocks
) -> NDArray[np.float64]:
    """How far each window lies beyond the swing along any class's axis, in a text's standard deviations.

    Traffic within the swing moves along an axis by at most the swing times the axis's length.
    """
    lengths = np.linalg.norm(axes, axis=0) / classes.FIXED_POINT
    sums = classes.along(axes, history[:, _SUM], np.sqrt(history[:, _COUNT]) * _FIXED_POINT)
    means = _window_totals(running_totals(sums), blocks) / counts[..., None] / (_FIXED_POINT * classes.FIXED_POINT)
    beyond = np.abs(means) - np.array(blocks.swing.mix)[_SWINGS, None, None] * lengths
    furthest: NDArray[np.float64] = beyond.max(axis=2, initial=0)
    return furthest


def _shift_levels(history: NDArray[np.int64], totals: NDArray[np.int64], blocks: Blocks) -> NDArray[np.float64]:
    """The squared distance beyond the swing, over its noise and threshold, for each window (rows) and new block."""
    expectation, counts = blocks.expectation, np.maximum(totals[..., _COUNT], 1)
    axes, variances = expectation.state.class_axes, expectation.state.feature_variances.tobytes()
    for_mmd, for_classes = _thresholds(variances, 0 if axes is None else axes.shape[1], blocks.false_alarm_every)
    squared = _squared_mmd(totals, expectation)
    scatter = _scatter(totals[-1], squared[-1], expectation)

    def noise(least: float, *at: int) -> NDArray[np.float64]:
        burstiness = np.maximum(_burstiness(scatter, least, at), blocks.clumping)
        variance: NDArray[np.float64] = burstiness / counts + _REFERENCE_ALLOWANCE / expectation.state.size
        return variance

    distances = np.sqrt(squared)
    if (accepted := expectation.state.accepted) is not None:
        distances = unaccepted_distance(accepted, totals[..., _SUM] / counts[..., None] / _FIXED_POINT, squared)
    beyond = np.maximum(distances - np.array(blocks.swing.mix)[_SWINGS, None], 0)
    levels = beyond**2 / noise(_LEAST_ALLOWANCE, _MIDDLE) / for_mmd
    if axes is not None:
        beyond = _class_excess(axes, history, counts, blocks)
        levels = np.maximum(levels, beyond**2 / noise(_CLASS_ALLOWANCE, 500, 1_000) / for_classes)
    return np.where(counts >= _FEWEST_TEXTS, levels, 0)


def _shortfall_levels(blocks: Blocks) -> NDArray[np.float64]:
    """Dropping repeats hides from the features that popular messages have become rare, so that is tested apart."""
    if blocks.expectation.state.popular_share.sum() < SHORTFALL_SHARE:
        return np.zeros(len(blocks.ends))
    recent = (blocks.window.between(end - RECENT, end) for end in blocks.ends)
    lost = np.array([popular_shortfall(rows, blocks.expectation).certain for rows in recent])
    levels: NDArray[np.float64] = (lost - blocks.swing.repeats) / SHORTFALL_SHARE
    return levels


def _since_change(running: NDArray[np.int64], swing: float) -> NDArray[np.int64]:
    """Totals of the latest 1, 2, ... blocks, up to those that best explain the shift: sqrt(n) * (MMD - swing) peaks."""
    latest = running[-1] - running[-2 : -WINDOW // BLOCK - 2 : -1]
    counts = np.maximum(latest[:, _COUNT], 1)
    between_blocks = np.maximum((latest[:, _SUM] ** 2).sum(axis=1) - latest[:, _SQUARED_LENGTH], 0)
    beyond = np.sqrt(between_blocks) / counts / _FIXED_POINT - swing
    since_change: NDArray[np.int64] = latest[: (np.sqrt(counts) * beyond).argmax() + 1]
    return since_change


def _sum_and_count(total: NDArray[np.int64]) -> tuple[NDArray[np.float64], int]:
    return total[_SUM] / _FIXED_POINT, int(total[_COUNT])


@dataclass
class Mmd:
    state: MmdState = field(default_factory=MmdState)

    def advance(self, blocks: Blocks) -> Readings:
        state, expectation, new = self.state, blocks.expectation, _bounded_rows(blocks)
        history = np.vstack([state.history, new]) if len(state.history) else new
        state.history = history[-WINDOW // BLOCK :].copy()
        running = running_totals(history)
        totals = _window_totals(running, blocks)

        variances = expectation.state.feature_variances
        shift_levels = _shift_levels(history, totals, blocks)
        levels = np.maximum(shift_levels, _shortfall_levels(blocks))
        level = levels.max(axis=0)
        quiet = ((level < 1) & (levels[_RECENT] < _WELL_BELOW)).tolist()

        def since_change(block: int) -> NDArray[np.int64]:
            return _since_change(running[: len(running) - len(new) + block + 1], blocks.swing.mix[-1])

        noise = Noise(float(variances[0]), expectation.variance, expectation.state.size, blocks.swing.mix[-1])
        shifted, recovered = (shift_levels.max(axis=0) >= 1).tolist(), []
        for block, (end, clumping) in enumerate(zip(blocks.ends, blocks.clumping.tolist(), strict=True)):
            if state.recovery is not None and end % RECOVERY_STEP == 0:
                latest = _sum_and_count(totals[_WINDOWS.index(RECOVERY_STEP), block])
                calm = quiet[block] and levels[_RECENT, block] < _CALM
                state.recovery = advance_recovery(state.recovery, *latest, calm, clumping, noise)
            elif state.recovery is None and shifted[block]:
                state.recovery = begin_recovery(*_sum_and_count(since_change(block)[-1]))
            recovered.append(has_recovered(state.recovery))
            if quiet[block] and recovered[block]:
                state.recovery = None
        return Readings(
            level.tolist(), quiet, lambda block: blocks.ends[block] - BLOCK * len(since_change(block)), recovered
        )


def distance(blocks: BlockSums, expectation: Expectation) -> float:
    """The unbiased estimate of the MMD between some blocks and the reference, and 0 where that is negative."""
    return sqrt(_squared_mmd(_rows(*blocks).sum(axis=0), expectation))


def squared_distances(period: Window, expectation: Expectation) -> list[tuple[NDArray[np.float64], ...]]:
    """For each of `LENGTHS`, every such stretch's squared distance from the reference's mean, and its standard error.

    Without drift, the estimate from n texts has the variance 2 * sum(eigenvalues^2) / n^2 (Gretton et al. 2012).
    """
    running = running_totals(_rows(*expectation.block_sums(period)))
    spread = sqrt(2) * float(np.linalg.norm(expectation.state.feature_variances)) * period.clumping()
    stretches = (running[length // BLOCK :] - running[: -length // BLOCK] for length in LENGTHS)
    return [(_between_blocks(totals), spread / np.maximum(totals[:, _COUNT], 1)) for totals in stretches]
