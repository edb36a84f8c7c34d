"""When summaries and samples are due by count. Events bring their own at once."""

from .._text.times import DAY
from .window import BLOCK, STEP

SUMMARY_EVERY = 500
_SAMPLE_EVERY = 10_000
_SAMPLE_SECONDS = 20  # nobody can label sets that come faster
_MOST_STRETCH = 32


def _sample_interval(seen: int, texts_per_day: float | None) -> int:
    """The default, which is longer on a stream so busy that sets would be under `_SAMPLE_SECONDS` apart.

    It grows by powers of two, which leaves only counts that were due anyway, and with the count, so that a short burst
    keeps all of its samples.
    """
    texts_a_second = (texts_per_day or 0) / (DAY / 1_000)
    stretch = int(min(texts_a_second * _SAMPLE_SECONDS / _SAMPLE_EVERY, seen / _SAMPLE_EVERY, _MOST_STRETCH))
    return _SAMPLE_EVERY << max(stretch.bit_length() - 1, 0)


def due_counts(ends: range, texts_per_day: float | None, sample_every: int | None) -> tuple[set[int], set[int]]:
    """Of the counts at which blocks end, those with a summary and those with samples."""
    summaries = {STEP, *(seen for seen in ends if seen % SUMMARY_EVERY == 0)}
    if sample_every is None:
        by_default = (seen for seen in summaries if seen % _SAMPLE_EVERY == 0)
        return summaries, {seen for seen in by_default if seen % _sample_interval(seen, texts_per_day) == 0}
    return summaries, {seen for seen in ends if seen % sample_every < BLOCK}
