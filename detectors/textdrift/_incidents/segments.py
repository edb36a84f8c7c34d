"""Each segment's own past: how many texts it has had, and a sample of their directions.

A segment is one value of one field, and is known by a hash of the two.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

import numpy as np
import xxhash
from numpy.typing import NDArray

from .._arrays import Floats, look_up
from .._storage.incidents import SegmentsState
from .._text.segments import MOST_FIELDS, split_key
from .recent import DIMENSIONS, LONGEST, Queue, Rows
from .statistics import PSEUDO_COUNT, Doubles, surge_score, uniform_draws

Ids = NDArray[np.int64]
_Result = TypeVar("_Result")

MOST_VALUES = 1_000
"""Of each field. The others are followed as one segment, the field's rest."""
_SAMPLE, _SAMPLE_SLACK = LONGEST, LONGEST // 5
_FEWEST_TEXTS = 10  # so that a field with a fresh value in every text does not fill the sample
_RANKED_TEXTS = 5  # until the largest values have so many, the rest is whichever came late, and its subjects shift
_VALUE_BITS, _FIELD_BITS = 48, 15
_REST = 2  # the id of a value is odd
_SLOTS, _SLOTS_FROM = 1 << 14, 300
STRAYS = 10
"""A segment with fewer earlier texts has no past."""
EARLIER_TEXTS = 150
"""A value is new only after so many texts with others."""
_ARRIVAL_SCORE = 12.0  # a chance of 1 in a million


def id_of(field: str, value: str) -> int:
    field_hash: int = xxhash.xxh3_64_intdigest(field.encode(errors="replace"))
    value_hash: int = xxhash.xxh3_64_intdigest(value.encode(errors="replace"))
    return field_hash % (1 << _FIELD_BITS) << _VALUE_BITS | value_hash % (1 << _VALUE_BITS) | 1


def field_of(ids: Ids) -> Ids:
    return ids >> _VALUE_BITS


def rest_of(ids: Ids) -> Ids:
    """The id that stands for all the values of a field that are too small to be followed."""
    return field_of(ids) << _VALUE_BITS | _REST


def is_value(ids: Any) -> Any:
    """Whether an id, or each of some, is that of one value."""
    return ids & 1 == 1


def look_up_ids(ordered: Ids, ids: Ids) -> tuple[Rows, NDArray[np.bool_]]:
    """Return each id's place in a sorted array, and whether it is there. The place of one that is not means nothing.

    Ids are hashes, so their low bits find most of them at once, in a fifth of the time of a binary search.
    """
    if len(ids) < _SLOTS_FROM or not len(ordered):
        return look_up(ordered.view(np.uint64), ids.view(np.uint64))  # no id is negative
    slots, in_slot = ordered & _SLOTS - 1, np.zeros(_SLOTS, np.int32)
    in_slot[slots] = np.arange(len(ordered))
    in_slot[slots[in_slot[slots] != np.arange(len(ordered))]] = -1  # several have this slot
    places = in_slot.take(ids & _SLOTS - 1).astype(np.intp)
    shared = np.flatnonzero(places < 0)
    places[shared] = ordered.searchsorted(ids[shared])
    places.clip(max=len(ordered) - 1, out=places)
    return places, ordered.take(places) == ids


def used_columns(ids: Ids) -> Ids:
    width = ids.shape[1]
    while width and not ids[:, width - 1].any():
        width -= 1
    return ids[:, :width]


def largest(ids: Ids, sizes: Doubles, most: int) -> Rows:
    """The places of the largest of some sorted ids, up to `most` of each field."""
    fields = field_of(ids)
    rank = np.arange(len(ids)) - fields.searchsorted(fields)
    return np.sort(np.lexsort((-sizes, fields))[rank < most])


@lru_cache(maxsize=20_000)
def _packed_ids(key: str) -> bytes:
    ids = [id_of(field, value) for field, value in split_key(key).items()]
    return np.array(ids + [0] * (MOST_FIELDS - len(ids)), np.int64).tobytes()


def ids_of(keys: list[str]) -> Ids:
    """A row for each text, with 0 for each segment that it lacks."""
    if not any(keys):
        return np.zeros((len(keys), MOST_FIELDS), np.int64)
    return np.frombuffer(b"".join(map(_packed_ids, keys)), np.int64).reshape(-1, MOST_FIELDS)


class Segments:
    def __init__(self, state: SegmentsState) -> None:
        self._recent = Queue(state.recent)
        self._entries = int(np.count_nonzero(state.recent))
        self._values, self._counts, self._fields = state.values, state.counts.copy(), dict(state.fields)
        self._set_sample(state.sample.astype(np.float32), state.sample_ids, state.draws)
        self._remembered: tuple[int, object] = -1, None

    def _set_sample(self, directions: Floats, ids: Ids, draws: Doubles) -> None:
        self._sample, self._sample_ids, self._draws = Queue(directions), Queue(ids), Queue(draws)

    @staticmethod
    def empty() -> SegmentsState:
        ids, sample = np.zeros(0, np.int64), np.zeros((0, DIMENSIONS), np.int8)
        return SegmentsState(np.zeros((0, 0), np.int64), ids, np.zeros(0), {}, sample, ids, np.zeros(0))

    def state(self) -> SegmentsState:
        return SegmentsState(
            recent=used_columns(self.recent).copy(),
            values=self._values,
            counts=self._counts.copy(),
            fields=dict(self._fields),
            sample=self.sample.astype(np.int8),
            sample_ids=self.sample_ids.copy(),
            draws=self._draws.values.copy(),
        )

    def __bool__(self) -> bool:
        """Whether any recent row has a segment."""
        return self._entries > 0

    @property
    def recent(self) -> Ids:
        """A row for each recent row, with its segments in any order, and zeros."""
        return self._recent.values

    @property
    def sample(self) -> Floats:
        return self._sample.values

    @property
    def sample_ids(self) -> Ids:
        return self._sample_ids.values

    def remembered(self, key: int, compute: Callable[[], _Result]) -> _Result:
        """A result that stays the same until the key changes. It is no part of the state."""
        if self._remembered[0] != key:
            self._remembered = key, compute()
        return cast(_Result, self._remembered[1])

    def holds(self, segment: int) -> NDArray[np.bool_]:
        """Which of the recent rows are of a segment."""
        is_held = np.zeros(len(self.recent), bool)
        for column in self.recent.T:
            is_held |= column == segment
        return is_held

    def counts(self, segments: Ids) -> Doubles:
        """How many texts each has had before the recent rows."""
        places, found = look_up_ids(self._values, segments)
        return self._counts.take(places, mode="clip") * found if len(self._counts) else np.zeros(len(segments))

    def texts_with_field(self, segment: int, first: int) -> float:
        """How many texts before the recent row `first` had any value in a segment's field."""
        field, ids = segment >> _VALUE_BITS, self.recent[:first]
        return self._fields.get(field, 0.0) + int(np.count_nonzero((field_of(ids) == field) & is_value(ids)))

    def since_arrival(self, segment: int) -> Rows:
        """If a segment has surely arrived among the recent rows, its rows since then, without earlier strays."""
        rows = np.flatnonzero(self.holds(segment))
        strays = self.counts(np.array([segment]))[0] + np.arange(min(len(rows), STRAYS))
        strays = strays[strays < STRAYS]
        if not (len(strays) and is_value(segment)):
            return rows[:0]
        firsts = rows[: len(strays)]
        earlier = np.maximum(self.texts_with_field(segment, int(rows[0])) + (firsts - rows[0]), 1)
        history = earlier / (len(self.recent) - firsts)
        scores = surge_score(len(rows) - np.arange(len(firsts)), (strays + PSEUDO_COUNT) / history, history)
        best = int(scores.argmax())
        return rows[best:] if scores[best] >= _ARRIVAL_SCORE and earlier[0] >= EARLIER_TEXTS else rows[:0]

    def push(self, keys: list[str], leaving: NDArray[np.int8], row: int) -> None:
        """Add the segments of new rows. `leaving` are the directions of those that end at `row`, and make way."""
        new = self._with_rests(used_columns(ids_of(keys))) if any(keys) else np.zeros((len(keys), 0), np.int64)
        if (more := new.shape[1] - self.recent.shape[1]) > 0:
            self._recent = Queue(np.pad(self.recent, [(0, 0), (0, more)]))
        self._recent.push(np.pad(new, [(0, 0), (0, -more)]) if more < 0 else new)
        old = self._recent.pop(len(leaving))
        self._entries += int(np.count_nonzero(new)) - int(np.count_nonzero(old))
        rows, columns = np.nonzero(old)
        if len(rows):
            ids = old[rows, columns]
            self._count(ids)
            self._add_to_sample(ids, leaving, rows, uniform_draws(row - len(leaving) + rows))

    def _with_rests(self, ids: Ids) -> Ids:
        """Add the rest of its field beside each value that is not among the largest."""
        if len(self._values) <= MOST_VALUES:
            return ids
        rests, fields = np.zeros_like(ids), field_of(self._values)
        for field in self._fields:
            counts = self._counts[(fields == field) & is_value(self._values)]
            smallest = np.partition(counts, -MOST_VALUES)[-MOST_VALUES] if len(counts) > MOST_VALUES else 0
            if smallest >= _RANKED_TEXTS:
                inside = field_of(ids) == field
                rests[inside] = rest_of(ids[inside]) * (self.counts(ids[inside]) < smallest)
        return used_columns(np.hstack([ids, rests]))

    def _count(self, ids: Ids) -> None:
        values, counts = np.unique(ids, return_counts=True)
        fields = field_of(values)
        for field in set(fields.tolist()):
            self._fields[field] = self._fields.get(field, 0.0) + int(counts[(fields == field) & is_value(values)].sum())
        places, found = look_up_ids(self._values, values)
        self._counts[places[found]] += counts[found]
        if found.all():
            return
        places = self._values.searchsorted(values[~found])
        self._values = np.insert(self._values, places, values[~found])
        self._counts = np.insert(self._counts, places, counts[~found])
        if np.unique(field_of(self._values), return_counts=True)[1].max() > 2 * MOST_VALUES:
            kept = largest(self._values, self._counts, MOST_VALUES + 2)  # with the rest, and the largest of that
            self._values, self._counts = self._values[kept], self._counts[kept]

    def _add_to_sample(self, ids: Ids, leaving: NDArray[np.int8], rows: Rows, draws: Doubles) -> None:
        """Keep the texts whose draw times their segment's count is lowest, so all segments get about as many."""
        counts = self.counts(ids)
        taken = np.flatnonzero((counts >= _FEWEST_TEXTS) & (draws * counts < self._quota()))
        taken = taken[leaving[rows[taken]].any(axis=1)]
        self._sample.push(leaving[rows[taken]])
        self._sample_ids.push(ids[taken])
        self._draws.push(draws[taken])
        if len(self.sample_ids) > _SAMPLE + _SAMPLE_SLACK:
            counts = self.counts(self.sample_ids)
            priority = np.where(counts > 0, self._draws.values * counts, np.inf)
            kept = np.flatnonzero(priority < np.partition(priority, _SAMPLE)[_SAMPLE])
            self._set_sample(self.sample[kept], self.sample_ids[kept], self._draws.values[kept])

    def _quota(self) -> float:
        """How many texts of the sample a segment gets, once the smaller ones have all of theirs."""
        counts = np.sort(self._counts[self._counts >= _FEWEST_TEXTS])
        quotas = (_SAMPLE - (counts.cumsum() - counts)) / np.arange(len(counts), 0, -1)
        return float(quotas.max()) if counts.sum() > _SAMPLE else np.inf

    def fade(self, kept: float) -> None:
        """Let the past weigh less, by the share that is `kept` of it."""
        self._counts *= kept
        self._draws.values /= kept
        self._fields = {field: count * kept for field, count in self._fields.items() if count * kept >= 1}
        alive = self._counts >= 0.1
        self._values, self._counts = self._values[alive], self._counts[alive]
