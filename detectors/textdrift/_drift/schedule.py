"""When summaries and samples are due by count. Events bring their own at once."""

from .._text.times import DAY
from .window import BLOCK, STEP

SUMMARY_EVERY = 500
_SAMPLE_EVERY = 10_000
_SECONDS_A_DAY = DAY // 1_000
_MOST_STRETCH = 32
"""A stream that stops leaves its last summary at most 16,000 texts old."""


def _stretch(seen: int, texts_per_day: float | None) -> int:
    """The factor that keeps a busy stream to one or two summaries a second, since nobody can use more.

    As a power of two, it leaves only counts that were due anyway. It grows with the count, so that a short burst keeps
    all of its summaries.
    """
    summaries_a_second = (texts_per_day or 0) / _SECONDS_A_DAY / SUMMARY_EVERY
    factor = int(min(summaries_a_second, seen / _SAMPLE_EVERY, _MOST_STRETCH))
    return 1 << max(factor.bit_length() - 1, 0)


def due_counts(ends: range, texts_per_day: float | None, sample_every: int | None) -> tuple[set[int], set[int]]:
    """Of the counts at which blocks end, those with a summary and those with samples."""
    steps = {seen: _stretch(seen, texts_per_day) for seen in ends if seen % SUMMARY_EVERY == 0}
    summaries = {STEP, *(seen for seen, stretch in steps.items() if seen % (SUMMARY_EVERY * stretch) == 0)}
    if sample_every is None:
        return summaries, {seen for seen, stretch in steps.items() if seen % (_SAMPLE_EVERY * stretch) == 0}
    return summaries, {seen for seen in ends if seen % sample_every < BLOCK}
