"""Warn of times, segments and conversations that cannot do their job, since nothing else would show it."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from ._describe.segment_shares import count_segments
from ._observations import Observations
from ._storage.baseline import BaselineInfo

_log = logging.getLogger("textdrift")

_ROWS = 500
_EVERY = 100_000  # rows; a producer may change at any time
_NEARLY_ALL = 0.99  # of 500 texts, as when a field has over 25,000 equally common values


def _about_fresh_values(keys: Sequence[str]) -> Iterator[str]:
    """A warning for each field in which hardly two of these texts have the same value."""
    segments = count_segments(keys)
    texts, values = Counter[str](), Counter(field for field, _ in segments)
    for (field, _), count in segments.items():
        texts[field] += count
    for field, count in texts.items():
        if 2 * count >= _ROWS and values[field] >= _NEARLY_ALL * count:
            yield (
                f"the segment field {field!r} has a fresh value in nearly every record, so none of its segments has a "
                "past to be judged by. Name a field with few values, such as a tenant or a locale"
            )


def _about_absent(info: BaselineInfo, rows: Observations) -> Iterator[str]:
    fitted = "the baseline was fitted with"
    present = {field for field, _ in count_segments(rows.segment.tolist())}
    for field in sorted(set(info.segment_fields) - present):
        yield (
            f"{fitted} the segment field {field!r}, which these texts lack. A change in one segment may be missed, and "
            "one that grows may page. Give --segment-field, or segments= in Python"
        )
    if info.has_conversations and not rows.conversation.any():
        yield (
            f"{fitted} conversations, which these texts lack. One long conversation may be taken for an incident. "
            "Give --conversation-field, or conversations= in Python"
        )
    if info.texts_per_day is not None and not rows.time.any():
        yield (
            f"{fitted} times, which these texts lack. What recurs each day may be taken for an incident. "
            "Give --time-field, or times= in Python"
        )


class ColumnCheck:
    """Looks at the first rows of the first part, and at some more now and then. It logs each warning once."""

    def __init__(self, baseline: str, info: BaselineInfo) -> None:
        self._baseline, self._info = baseline, info
        self._gathered: list[Observations] = []
        self._skipped = _EVERY
        self._said: set[str] = set()

    def __call__(self, rows: Observations) -> None:
        self._skipped += len(rows)
        if self._skipped < _EVERY or not rows:
            return
        self._gathered.append(rows[np.flatnonzero(rows.part == 0)[:_ROWS]])
        if sum(map(len, self._gathered)) < _ROWS:
            return
        rows, self._gathered, self._skipped = Observations.concatenate(self._gathered), [], 0
        if not (rows := rows[rows.usable]):
            return
        for warning in *_about_absent(self._info, rows), *_about_fresh_values(rows.segment.tolist()):
            if warning not in self._said:
                self._said.add(warning)
                _log.warning("Warning for the baseline %s: %s.", self._baseline, warning)
