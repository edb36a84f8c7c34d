"""Which segments get metrics of their own. The series are capped, whatever values the records hold."""

from collections import Counter
from collections.abc import Iterable

from textdrift import Masking, split_key

from ...settings import Watch

OTHER = "[other]"
MOST_VALUES = 50
WINDOW = 2_000
FEWEST_TEXTS = 10
"""A value earns a label with this many of a window's texts: 0.5%, the smallest segment whose incidents page alone."""

Segment = tuple[str, str]
"""A field and the label of a value."""


class SegmentLabels:
    """Covers only the fields that the user named. A label, once given, stays until the process ends."""

    def __init__(self, watch: Watch) -> None:
        self._masking = Masking(watch.mask)
        self._labels: dict[str, dict[str, str]] = {field: {} for field in watch.segment_fields}
        self._window = {field: Counter[str]() for field in watch.segment_fields}

    def learn(self, keys: Iterable[str]) -> None:
        """Take the segment keys of the next texts."""
        for field, values in self._values(keys).items():
            labels, window = self._labels[field], self._window[field]
            window.update(values)
            for value, _ in values.most_common():
                if window[value] >= FEWEST_TEXTS and value not in labels and len(labels) < MOST_VALUES:
                    labels[value] = self._masking(value)
            if window.total() >= WINDOW:
                window.clear()

    def count(self, keys: Iterable[str]) -> Counter[Segment]:
        counts: Counter[Segment] = Counter()
        for field, values in self._values(keys).items():
            for value, texts in values.items():
                counts[field, self._labels[field].get(value, OTHER)] += texts
        return counts

    def _values(self, keys: Iterable[str]) -> dict[str, Counter[str]]:
        values = {field: Counter[str]() for field in self._labels}
        for key, texts in Counter(keys).items() if values else ():
            for field, value in split_key(key).items():
                if field in values:
                    values[field][value] += texts
        return values
