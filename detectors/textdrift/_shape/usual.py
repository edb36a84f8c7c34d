"""Learn how common each flag usually is in a stream, and how far that swings."""

from collections import Counter, deque
from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from .._incidents.segments import Ids, ids_of
from .._incidents.statistics import Doubles
from .._storage.shape import Norms, Usual
from . import segments, traits
from .limits import DEVIATIONS, SMALLEST_CHANGE, reach_of
from .recent import Rows
from .signals import CUT, EMPTY_BIT, FLAGS, STEP, Flags, Signal, count_flags, flags_of, is_measured
from .traits import DANGLING, UNFINISHED, Shapes

PERIOD = 500
"""Rows. A page must hold for so long, so this is the scale on which swings matter."""
MEMORY_ROWS = 100 * PERIOD

# These were chosen on the tuning streams of benchmarks/shape.py.
_FAR = 3
_RARE_LANGUAGE = 0.01
_COMMON_CUT = 0.004
_CUT_TEXTS, _MOSTLY_CUT = 5, 0.25  # a cut leaves over half of the texts dangling, and few whole texts are


def learn(shapes: Shapes, in_order: bool, ids: Ids | None = None) -> Usual:
    """From rows that hold at least one measured text. Without an order, nothing is known of swings."""
    measured = is_measured(shapes)
    norms = _norms(shapes[measured])
    flags = flags_of(shapes, norms)
    counts, totals = count_flags(flags, measured)
    shares = counts.sum(axis=0) / totals.sum(axis=0)
    variances, whole = np.zeros_like(shares), len(shapes) // PERIOD * PERIOD
    if in_order and whole > PERIOD:
        counts, totals = _count_periods(flags[-whole:], measured[-whole:])
        variances = _excess_variance(counts, totals, shares).sum(axis=0) / (len(counts) - 1)
    lengths, texts = np.unique(traits.length_of(shapes[shapes & UNFINISHED > 0]), return_counts=True)
    cuts = zip(lengths.tolist(), (texts / measured.sum()).tolist(), strict=True)
    learnt = Usual(
        norms, float(len(shapes)), shares, variances, {at: share for at, share in cuts if share >= _COMMON_CUT}
    )
    if ids is None or not ids.any():
        return learnt
    return replace(learnt, segments=segments.learnt(segments.empty(), ids, flags, measured, frozen=CUT))


def of_reference(rows: Iterable[tuple[int, str]], in_order: bool, gaps: Counter[str], texts: int) -> Usual:
    """From the shape and the segments of a reference's `texts`, or of a sample, and its empty texts by segments."""
    shapes, keys = zip(*deque(rows, MEMORY_ROWS), strict=True)
    learnt = with_empty(
        learn(np.array(shapes, np.uint32), in_order, ids_of(list(keys))), gaps.total() / (gaps.total() + texts)
    )
    if learnt.segments is None or not gaps:
        return learnt
    weights = np.array(list(gaps.values())) * len(shapes) / texts
    return replace(learnt, segments=segments.with_gaps(learnt.segments, ids_of(list(gaps)), weights))


def _count_periods(flags: Flags, measured: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    counts, totals = (one.reshape(-1, PERIOD // STEP, FLAGS).sum(axis=1) for one in count_flags(flags, measured))
    return counts, totals


def relearnt(old: Usual, rows: Rows, open_signals: list[Signal]) -> Usual:
    """Take these rows as usual, but for what the incidents that are still open have changed."""
    learnt = learn(rows.shape, True, rows.ids) if is_measured(rows.shape).any() else with_empty(old, 1)
    for signal in open_signals:
        learnt = with_share(learnt, signal.bit, old.shares[signal.bit], old.variances[signal.bit])
        if signal.measure in ("language", "length", "truncated"):
            learnt = replace(learnt, norms=old.norms)
    return learnt


def with_share(usual: Usual, bit: int, share: float, variance: float = 0.0) -> Usual:
    shares, variances = usual.shares.copy(), usual.variances.copy()
    shares[bit], variances[bit] = share, variance
    return replace(usual, shares=shares, variances=variances)


def with_empty(usual: Usual, share: float) -> Usual:
    return with_share(usual, EMPTY_BIT, share)


def _norms(shapes: Shapes) -> Norms:
    """A length is far from usual if it is both rare and three times, or a third of, the median."""
    low, median, upper, high = np.quantile(traits.length_of(shapes), [0.05, 0.5, 0.75, 0.98]).tolist()
    texts = np.bincount(traits.language_of(shapes), minlength=traits.LANGUAGES)
    texts[0] = 0
    languages = np.flatnonzero(texts >= _RARE_LANGUAGE * len(shapes)).tolist()
    lengths = traits.length_of(shapes)
    dangling = np.bincount(lengths, shapes & DANGLING > 0)
    cuts = np.flatnonzero((dangling >= _CUT_TEXTS) & (dangling >= _MOSTLY_CUT * np.bincount(lengths))).tolist()
    short, long = int(min(low, median / _FAR)), int(max(high, median * _FAR))
    return Norms(short, long, int(texts.argmax()), tuple(languages), 0, int(median), int(upper), tuple(cuts))


def _excess_variance(counts: NDArray[np.intp] | Doubles, totals: NDArray[np.intp], shares: Doubles) -> Doubles:
    """The squared deviation of a period's share, less the binomial variance: the method of moments."""
    totals = np.maximum(totals, 1)
    excess: Doubles = np.square(counts / totals - shares) - shares * (1 - shares) / totals
    return excess * (totals > 1)


def updated(usual: Usual, shapes: Shapes, ids: Ids, frozen: int) -> Usual:
    """Learn from some more periods, but not of the `frozen` flags.

    A share is first clipped to just beyond what is usual, so that one outage does not hide the next.
    """
    flags, measured = flags_of(shapes, usual.norms), is_measured(shapes)
    counts, totals = _count_periods(flags, measured)
    reach = reach_of(usual) + DEVIATIONS * np.sqrt(usual.shares * (1 - usual.shares) / PERIOD) + SMALLEST_CHANGE
    clipped = np.clip(counts, (usual.shares - reach) * totals, (usual.shares + reach) * totals)
    rows = min(usual.rows + len(shapes), MEMORY_ROWS)
    weights = totals / rows * (frozen >> np.arange(FLAGS) & 1 == 0)
    shares = usual.shares + (weights * (clipped / np.maximum(totals, 1) - usual.shares)).sum(axis=0)
    change = _excess_variance(clipped, totals, usual.shares) - usual.variances
    table = usual.segments
    if table or ids.any():
        table = segments.learnt(table or segments.empty(), ids, flags, measured, frozen)
    variances = usual.variances + (weights * change).sum(axis=0)
    return replace(usual, rows=rows, shares=shares, variances=variances, segments=table)
