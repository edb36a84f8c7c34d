"""Read a column of times, however they are spelled."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from dateutil import parser

from textdrift import InputError

_YEAR_LAST = re.compile(r"(\d{1,2})[/.-](\d{1,2})[/.-](\d{4}|\d{2})\b(.*)")
_DIGITS_ONLY_DATE = re.compile(r"(19|20)\d\d[01]\d[0-3]\d(\d{6})?")
_NO_DATE = datetime(1, 1, 1)
_LONGEST = 100
_DAY = 86_400
_SPREADSHEET_1970 = 25_569


def read_times(values: Sequence[Any], file: str, order: str | None = None) -> list[float | None]:
    """Return seconds since 1970, or None for a value that is no time. Times without a zone are UTC.

    `order`, "dmy" or "mdy", says how to read 01/02/2024. Without it the column's other dates must settle that.
    """
    spelled = [_spelling(value) for value in values]
    distinct = list(dict.fromkeys(filter(None, spelled)))
    numbers = {text: number for text in distinct if (number := _number(text)) is not None}
    seconds: dict[str, float | None] = dict(zip(numbers, _from_numbers(list(numbers.values())), strict=True))
    day_first = order == "dmy" if order else _is_day_first(distinct, file)
    seconds.update({text: _from_text(text, day_first) for text in distinct if text not in numbers})
    return [seconds.get(text) for text in spelled]


def _spelling(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal | date):
        return ""
    text = str(value).strip()
    return text if len(text) <= _LONGEST else ""


def _number(text: str) -> float | None:
    with suppress(ValueError):
        if math.isfinite(number := float(text)) and not _DIGITS_ONLY_DATE.fullmatch(text):
            return number
    return None


def _from_numbers(numbers: list[float]) -> list[float]:
    """Choose one unit for the column, from its median, so that the order of its values is kept."""
    typical = sorted(numbers)[len(numbers) // 2] if numbers else 0
    if 20_000 < typical < 80_000:  # a spreadsheet's days, 1954 to 2119
        return [(number - _SPREADSHEET_1970) * _DAY for number in numbers]
    per_second = next((unit for unit in (1, 1e3, 1e6) if typical < 1e11 * unit), 1e9)
    return [number / per_second for number in numbers]


def _is_day_first(texts: list[str], file: str) -> bool:
    dates = [(int(match[1]), int(match[2]), match[0]) for match in map(_YEAR_LAST.match, texts) if match]
    day_first = next((text for first, second, text in dates if second <= 12 < first <= 31), None)
    month_first = next((text for first, second, text in dates if first <= 12 < second <= 31), None)
    unclear = next((text for first, second, text in dates if first != second and max(first, second) <= 12), None)
    if day_first and month_first:
        problem = f"has both {day_first!r} and {month_first!r}"
    elif unclear and not (day_first or month_first):
        problem = f"has dates such as {unclear!r}"
    else:
        return bool(day_first)
    raise InputError(
        f"{file} {problem}, so it is unclear whether the day or the month comes first. "
        "Pass --date-order dmy or --date-order mdy."
    )


def _from_text(text: str, day_first: bool) -> float | None:
    if match := _YEAR_LAST.match(text):
        day, month = (match[1], match[2]) if day_first else (match[2], match[1])
        text = f"{match[3] if len(match[3]) == 4 else '20' + match[3]}-{month:0>2}-{day:0>2}{match[4]}"
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        try:
            # A zone's abbreviation counts as UTC: most have several meanings, and the machine's own must not matter.
            moment = parser.parse(text, default=_NO_DATE, tzinfos=lambda _name, offset: offset or 0)
            moment.utcoffset()  # raises for an impossible offset
        except (ValueError, ArithmeticError):
            return None
    if moment.year == _NO_DATE.year:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
