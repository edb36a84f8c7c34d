"""What the user decides about alarms."""

import re
from datetime import timedelta
from numbers import Integral, Real

from msgspec import Struct

from ._errors import InputError
from ._text.masking import Masking

DEFAULT_TEXTS = 10_000_000
"""The false-alarm budget without times, and the loosest that the default becomes with them."""
DEFAULT_DURATION = timedelta(days=90)
"""The default time between chance pages or episodes: one a quarter, so that each is still taken seriously."""
NOTICE_DURATION = timedelta(days=1)
"""The time between chance notices, which wake nobody."""

_FEWEST_TEXTS = 50  # the tests give one reading in this many texts
_MOST_TEXTS = 10**15  # 3,000 years at 10,000 texts a second
_SHORTEST, _LONGEST = timedelta(minutes=1), timedelta(days=365_000)
_DAY = timedelta(days=1)
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3_600, "d": 86_400, "w": 7 * 86_400, "y": 365 * 86_400}
_DURATION = re.compile(r"(\d{1,15}(?:\.\d{1,15})?) ?([smhdwy])")


class MonitorSettings(Struct, frozen=True):
    """How readily a `Monitor` alarms, and what it publishes.

    >>> settings = MonitorSettings(false_alarm_every="30d", min_share=0.05)
    >>> settings.texts_per_false_alarm(texts_per_day=20_000)
    600000
    >>> Monitor(baseline, settings).update(normal)
    []
    """

    false_alarm_every: int | timedelta | str | None = None
    """The false-alarm budget: at most one chance page or episode in this many texts, or in this much event time.

    A duration is a `timedelta`, or a number and one of s, m, h, d, w and y, as in "30d". None means 90 days or ten
    million texts, whichever is more. While the texts have no times, a duration counts as ten million texts.
    """
    min_share: float = 0.02
    """The smallest drifted share of traffic that is worth an alarm."""
    sample_every: int | None = None
    """Samples go out once in this many texts, drifting or not. None means 10,000, or more from 1,000 texts a second."""
    masking: Masking = Masking()
    """What to hide in examples, samples and words."""

    def __post_init__(self) -> None:
        if self.false_alarm_every is not None:
            read_budget(self.false_alarm_every)
        if self.sample_every is not None and not _is_count(self.sample_every):
            raise InputError(
                f"sample_every must be a whole number of texts from 50 to 10^15; got {self.sample_every!r}"
            )
        if not isinstance(self.masking, Masking):
            raise InputError(f"masking must be a textdrift.Masking; got a {type(self.masking).__name__}")
        if not isinstance(self.min_share, Real) or not 0 <= self.min_share < 1:
            raise InputError(f"min_share must be at least 0 and below 1, such as 0.05 for 5%; got {self.min_share!r}")

    def texts_per_false_alarm(self, texts_per_day: float | None = None) -> int:
        """The budget for pages and episodes, in texts, at a rate of traffic. None is an unknown rate."""
        if self.false_alarm_every is None:
            return max(_in_texts(DEFAULT_DURATION, texts_per_day), DEFAULT_TEXTS)
        budget = read_budget(self.false_alarm_every)
        return budget if isinstance(budget, int) else _in_texts(budget, texts_per_day)

    def texts_per_false_notice(self, texts_per_day: float | None = None) -> int:
        """The budget for notices: a day or ten million texts, whichever is more, and never stricter than for pages.

        A budget that was given in texts holds for notices too.
        """
        for_pages = self.texts_per_false_alarm(texts_per_day)
        if isinstance(self.false_alarm_every, Integral):
            return for_pages
        return min(max(_in_texts(NOTICE_DURATION, texts_per_day), DEFAULT_TEXTS), for_pages)


def read_budget(budget: int | timedelta | str) -> int | timedelta:
    """Check a false-alarm budget, and return it as a count of texts or as a duration."""
    if isinstance(budget, str) and (written := _DURATION.fullmatch(budget.strip())):
        seconds = float(written[1]) * _UNIT_SECONDS[written[2]]
        if _SHORTEST.total_seconds() <= seconds <= _LONGEST.total_seconds():
            return timedelta(seconds=seconds)
    if isinstance(budget, timedelta) and _SHORTEST <= budget <= _LONGEST:
        return budget
    if not isinstance(budget, str | timedelta) and _is_count(budget):
        return int(budget)
    raise InputError(
        "false_alarm_every must be a whole number of texts from 50 to 10^15, or a duration from a minute to 1,000 "
        f"years, such as '30d' or '12h'; got {budget!r:.60}"
    )


def _is_count(value: object) -> bool:
    return isinstance(value, Integral) and _FEWEST_TEXTS <= int(value) <= _MOST_TEXTS


def _in_texts(duration: timedelta, texts_per_day: float | None) -> int:
    if not texts_per_day:
        return DEFAULT_TEXTS
    return round(min(max(duration / _DAY * texts_per_day, _FEWEST_TEXTS), _MOST_TEXTS))
