"""How common each flag usually is in each segment.

The largest values of a field have a row each in one table. All its other values share a row, whose id has no value.
"""

from functools import cached_property

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from .._incidents.segments import EARLIER_TEXTS, MOST_VALUES, STRAYS, Ids, field_of, largest, look_up_ids, rest_of
from .._incidents.statistics import FEWEST_OWN_TEXTS, Doubles
from .._storage.shape import SegmentShapes, Usual
from .limits import DEVIATIONS, Limits, limits_of, raised_odds, signal_counts, swing_of
from .signals import BITS, EMPTY_BIT, FLAGS, SIGNALS, Flags

_FEWEST_TEXTS = 3  # of the rows that are learnt at once; rarer values stay with the rest
_LEAST_SWING = 2.0  # a factor on the odds: one tenant's texts come from few people, and swing more than all traffic
_MEMORY_TEXTS = 5_000  # a share is then known to under a point
_KEPT = 0.995  # at each learning; a segment that pauses keeps half its past for 350,000 texts
_RISING_SCORE = 2.0  # one unusual text gives less
_ARRIVED_TEXTS, _ARRIVED_GROWTH = 5, 5
_MOST_NEWCOMERS = 20  # with more at once, values come and go all the time, as sessions do


def empty() -> SegmentShapes:
    flags = np.zeros((0, FLAGS), np.float32)
    return SegmentShapes(np.zeros(0, np.int64), flags, flags, np.zeros((0, len(SIGNALS)), np.float32))


def _places(table: SegmentShapes, ids: Ids) -> NDArray[np.intp]:
    """The table's row for each id; -1 for no id, and for a field that it lacks."""
    places, found = look_up_ids(table.ids, ids)
    if not found.all():
        others = np.flatnonzero(~found)
        rests, has_field = look_up_ids(table.ids, rest_of(ids[others]))
        places[others] = np.where(has_field & (ids[others] != 0), rests, -1)
    return places


def _columns(ids: Ids) -> list[Ids]:
    return [column for column in ids.T if column.any()]


def _count(table: SegmentShapes, ids: Ids, flags: Flags, measured: NDArray[np.bool_]) -> tuple[Doubles, Doubles]:
    """For each segment and each flag: the texts that have it, and those that could."""
    size = len(table.ids) + 1  # the first row takes the texts without a segment
    rows, bits = np.divmod(np.flatnonzero(np.unpackbits(flags.view(np.uint8), bitorder="little").view(bool)), 32)
    counts, totals = np.zeros((size, FLAGS)), np.zeros((size, FLAGS))
    for column in _columns(ids):
        places = _places(table, column) + 1
        counts += np.bincount(places[rows] * FLAGS + bits, minlength=size * FLAGS).reshape(size, FLAGS)
        totals += np.bincount(places, measured, size)[:, None]
    totals[:, EMPTY_BIT] += counts[:, EMPTY_BIT]
    return counts[1:], totals[1:]


def _texts(table: SegmentShapes) -> NDArray[np.float32]:
    texts: NDArray[np.float32] = table.totals.max(axis=1)
    return texts


def _with_values(table: SegmentShapes, ids: Ids) -> SegmentShapes:
    """Give a row to each value that is common enough among these, and keep the largest of each field."""
    values, texts = np.unique(ids[ids != 0], return_counts=True)
    every = np.union1d(table.ids, np.append(values[texts >= _FEWEST_TEXTS], rest_of(values)))
    places, is_old = look_up_ids(table.ids, every)
    places[~is_old] = len(table.ids)
    latest, is_recent = look_up_ids(values, every)
    sizes = np.append(_texts(table), 0)[places] + np.append(texts, 0)[latest] * is_recent
    kept = largest(every, np.where(every == rest_of(every), np.inf, sizes), MOST_VALUES + 1)
    columns = (np.pad(column, [(0, 1), (0, 0)])[places[kept]] for column in (table.counts, table.totals, table.sums))
    return SegmentShapes(every[kept], *columns)


def learnt(table: SegmentShapes, ids: Ids, flags: Flags, measured: NDArray[np.bool_], frozen: int) -> SegmentShapes:
    """Learn from more rows. Not of the `frozen` flags, nor of those that are on the move in a segment."""
    table = _with_values(table, ids)
    counts, totals = _count(table, ids, flags, measured)
    is_moving = (table.sums >= _RISING_SCORE) @ (BITS[:, None] == np.arange(FLAGS)) & (table.totals >= FEWEST_OWN_TEXTS)
    is_learnt = ~is_moving & (frozen >> np.arange(FLAGS) & 1 == 0)
    counts, totals = table.counts + counts * is_learnt, table.totals + totals * is_learnt
    kept = np.minimum(_KEPT, _MEMORY_TEXTS / np.maximum(totals, 1))
    return replace(table, counts=(counts * kept).astype(np.float32), totals=(totals * kept).astype(np.float32))


def with_gaps(table: SegmentShapes, ids: Ids, texts: Doubles) -> SegmentShapes:
    """Add so many empty texts of these segments."""
    counts, totals = table.counts.copy(), table.totals.copy()
    for column in _columns(ids):
        gaps = np.bincount(_places(table, column) + 1, texts, len(table.ids) + 1)[1:]
        counts[:, EMPTY_BIT] += gaps
        totals[:, EMPTY_BIT] += gaps
    return replace(table, counts=counts, totals=totals)


class Segments:
    """What a stream's `Usual` says of its segments."""

    def __init__(self, usual: Usual, table: SegmentShapes, pooled: Limits) -> None:
        self.table, self._usual, self._pooled = table, usual, pooled
        self._counts, self._totals = signal_counts(table.counts, table.totals)

    @cached_property
    def limits(self) -> Limits:
        """A row for each segment. A share starts as that of all traffic, which counts for one text.

        Its limit is the upper end of Wilson's interval (1927), which is wide for a short past: with k of n texts,
        (k + z^2 / 2 + z sqrt(k (n - k) / n + z^2 / 4)) / (n + z^2).
        """
        counts, totals, z = self._counts, self._totals, DEVIATIONS
        shares = (counts + self._pooled.shares) / (totals + 1)
        spread = np.sqrt(np.maximum(counts * (totals - counts), 0) / np.maximum(totals, 1) + z**2 / 4)
        upper = (counts + z**2 / 2 + z * spread) / (totals + z**2)
        return limits_of(shares, np.maximum(upper + swing_of(self._usual)[BITS], raised_odds(shares, _LEAST_SWING)))

    def places(self, ids: Ids) -> list[NDArray[np.intp]]:
        """For each field, the table's row for each text, or -1."""
        return [_places(self.table, column) for column in _columns(ids)]

    def place_of(self, segment: int) -> int:
        return int(_places(self.table, np.array([segment]))[0])

    def scan(self, ids: Ids, flags: Flags, measured: NDArray[np.bool_]) -> NDArray[np.float32]:
        """Return the CUSUMs after these rows."""
        counts, totals = signal_counts(*_count(self.table, ids, flags, measured))
        gains = counts * self.limits.gain - totals * self.limits.cost
        sums: NDArray[np.float32] = np.maximum(self.table.sums + gains, 0).astype(np.float32)
        return sums

    def mixed(self, places: list[NDArray[np.intp]], signal: int, counted: NDArray[np.bool_]) -> Doubles:
        """For the latest 1, 2, 3... rows, the share that the mix of their segments accounts for; 0 without any."""
        shares = np.append(self.limits.shares[:, signal], self._pooled.shares[signal])
        texts, highest = np.maximum(np.cumsum(counted[::-1]), 1), np.zeros(len(counted))
        for field in places:
            np.maximum(highest, np.cumsum((shares[field] * counted)[::-1]) / texts, out=highest)
        return highest

    def added_error(self, places: list[NDArray[np.intp]], signal: int) -> float:
        """By how much the share of this mix is less well known than that of all traffic, in deviations that matter.

        With the weights w, the variance is sum(w^2 p (1 - p) / n): a small segment that has grown is hardly known.
        """
        totals, pooled = self._totals[:, signal] + 1, self._pooled.shares[signal]
        variances = self.limits.shares[:, signal] * (1 - self.limits.shares[:, signal]) / totals
        weights = (np.bincount(field + 1, minlength=len(totals) + 1)[1:] / max(len(field), 1) for field in places)
        error = max((np.sqrt(np.square(one) @ variances) for one in weights), default=0.0)
        return DEVIATIONS * max(float(error - np.sqrt(pooled * (1 - pooled) / self._usual.rows)), 0)

    def newcomers(self, ids: Ids) -> list[int]:
        """The values without a past that have surely arrived among these rows."""
        table = self.table
        found: list[int] = []
        past, fields = _texts(table), field_of(table.ids)
        values, texts = np.unique(ids[ids != 0], return_counts=True)
        places, is_listed = look_up_ids(table.ids, values)
        earlier = np.append(past, 0)[places] * is_listed
        for field in set(field_of(values[(earlier < STRAYS) & (texts >= _ARRIVED_TEXTS)]).tolist()):
            history = float(past[fields == field].sum())
            least = np.maximum(_ARRIVED_GROWTH * earlier * len(ids) / max(history, 1), _ARRIVED_TEXTS)
            new = values[(field_of(values) == field) & (earlier < STRAYS) & (texts >= least)].tolist()
            found += new if history >= EARLIER_TEXTS and len(new) <= _MOST_NEWCOMERS else []
        return sorted(found)


def with_share(table: SegmentShapes, places: list[int], bit: int, share: float, texts: int) -> SegmentShapes:
    """Take a flag's share of so many texts as all that is known of it in some segments."""
    counts, totals, sums = table.counts.copy(), table.totals.copy(), table.sums.copy()
    counts[places, bit], totals[places, bit] = share * texts, texts
    sums[places] *= bit != BITS
    return SegmentShapes(table.ids, counts, totals, sums)
