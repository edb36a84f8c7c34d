"""Phones, cards, accounts and national ids: any long number that is not a date or an amount."""

import re
from collections.abc import Iterator

from .placeholders import ACCOUNT, NUMBER
from .spans import Rule, Span, matches_of

# Groups of four may as well be words: one of the first three must be all digits, and only capitals may trail.
_IBAN = re.compile(
    r"[A-Za-z]{2}\d\d(?<![A-Za-z\d].{4})(?:[A-Za-z\d]{11,30}|(?=(?:[\s,+-]\w{4}){0,2}[\s,+-]\d{4})"
    r"(?:[\s,+-][A-Za-z\d]{4}){1,7}[\s,+-][A-Za-z]{0,3}\d[A-Za-z\d]{0,25}(?: [A-Z]{1,4}){0,2})(?![A-Za-z\d])"
)
_NATIONAL_INSURANCE = re.compile(r"\b[A-Z]{2} \d\d \d\d \d\d [A-D]\b", re.IGNORECASE)  # British

_GAP = r"[\s./()_*\xad\xb7\u200b-\u200f\u2010-\u2015\u2022\u2212\u30fb\u30fc\uff08\uff09\uff0d\uff0e-]"
_NUMBER = re.compile(rf"\d(?:{_GAP}{{0,5}}\d){{5,}}")
# These gaps also stand between small numbers of ordinary text, so it takes a digit more: a local phone number.
_LOOSE_GAP = rf"(?:{_GAP}|[,+:;|~#\\\[\]\u3001]|dash|hyphen|dot|space|then)"
_LOOSE_NUMBER = re.compile(rf"\d(?:{_LOOSE_GAP}{{0,8}}+\d){{6,}}")
# The groups of a card or a phone number, with any one thing between them.
_GROUPS = re.compile(r"\d(?<!\d\d)(?:\d{3}(?<!19\d\d|20\d\d)(\D{1,12})\d{4}\1\d{4}\1|\d\d(\D{1,12})\d{3}\2)\d{4}(?!\d)")
_SIX_DIGITS = re.compile(r"\d(?:\D{0,12}+\d){5}")  # one quick search that all of these need to pass
_LEAD = re.compile(r"(?:\b[A-Z]{1,2}-?|\b(?![AIOT][A-Z]|MY|NO|BY|UP|WE|US|ME)[A-Z]{2} |(?:\+ ?)?\(?)\Z")
_TAIL = re.compile(r"(?:-?[A-Z]{1,2}| [B-HJ-Z])\b(?![.'\u2019-]\w)")

_DAY, _MONTH, _YEAR = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])", r"20[2-9]\d"
# Years before 2020 are hidden, since they may date a birth.
# With dots or dashes, three pairs of digits are as likely a sort code or a local phone number as a date.
_DATE = "|".join(
    rf"{_YEAR}{gap}{_MONTH}{gap}{_DAY}|(?:{_DAY}{gap}{_MONTH}|{_MONTH}{gap}{_DAY}){gap}{year}"
    for gap, year in (("/", rf"(?:{_YEAR}|2\d)"), ("-", _YEAR), (r"\. ?", _YEAR))
)
_MOMENT = rf"(?:(?<=\d:)[0-5]\d )?\(?(?:{_DATE})(?: (?:- )?[0-2]?\d(?=:[0-5]\d| ?[apAP][mM]\b))?"
_PERIOD = re.compile(rf"{_MOMENT}(?: ?[\u2013-] ?{_MOMENT})?(?!{_GAP}{{0,5}}\d)")

_TIME = r"[0-2]?\d(?::[0-5]\d){1,2}(?:[.,]\d{1,3})?(?:[+-]\d\d:?[03]0)?"
_AMOUNT = r"[1-9]\d?(?:,\d{3}){1,2}(?:\.\d\d?)?|[1-9]\d{0,2},\d{3}(?:\.\d\d?)?|\d{1,3}\.\d\d?"
_PLAIN_ITEM = rf"\(?(?>(?:{_DATE}|{_TIME}|{_AMOUNT}|(?:{_DAY}, )?(?:19|20)\d\d)(?!\d))\)?"
_SMALL_ITEM = r"\d\d?"
_LIST_GAP = r"(?:[,;.]?\s|\s?[\u2013/-]\s?)"
_PLAIN_LIST = re.compile(
    rf"(?:{_SMALL_ITEM}{_LIST_GAP})?{_PLAIN_ITEM}(?:{_LIST_GAP}{_PLAIN_ITEM})*(?:{_LIST_GAP}{_SMALL_ITEM})?"
)
_LARGE_AMOUNT = re.compile(r"(?<=[$£€¥₹])\d{1,3}(?:,\d{2,3})+(?:\.\d\d)?")


def _with_lead(digits: re.Match[str]) -> Span:
    """A phone number's plus sign and opening bracket go with it, and so do the letters of an id."""
    lead = _LEAD.search(digits.string, max(0, digits.start() - len("+ (")), digits.start())
    tail = _TAIL.match(digits.string, digits.end())
    return Span((lead or digits).start(), (tail or digits).end(), NUMBER)


def _long_numbers(text: str) -> Iterator[Span]:
    """A date stays only if it is the whole run of digits, so none can shelter a part of a longer number."""
    first = _SIX_DIGITS.search(text)
    if first is None:
        return
    hidden = set()
    for match in _NUMBER.finditer(text, first.start()):
        if insurance := _NATIONAL_INSURANCE.match(text, max(0, match.start() - len("AB "))):
            yield Span(*insurance.span(), NUMBER)
        if not _PERIOD.match(text, match.start()):
            hidden.add(match.span())
            yield _with_lead(match)
    for match in _LOOSE_NUMBER.finditer(text, first.start()):
        if match.span() in hidden:
            continue
        if not (_PLAIN_LIST.fullmatch(match[0]) or _LARGE_AMOUNT.fullmatch(text, *match.span())):
            yield _with_lead(match)
    for match in _GROUPS.finditer(text, first.start()):
        yield _with_lead(match)


RULES = (
    Rule(matches_of(_IBAN, ACCOUNT), re.compile(r"(?<![A-Za-z\d])[A-Za-z]{2}\d\d").search),
    Rule(_long_numbers, re.compile(r"\d").search),
)
