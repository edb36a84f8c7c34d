"""PINs, one-time codes and short keys: values that only a cue nearby tells from any other number or word."""

import re
from collections.abc import Iterator

from . import cues
from .cues import Cues
from .placeholders import NUMBER, PLACEHOLDER, SECRET
from .spans import Rule, Span

# In characters. A cue usually comes first, with up to a clause between.
_CUE_BEFORE = 80
_CUE_AFTER = 50

_UNITS = (
    "dollars?|bucks|euros?|pounds?|usd|eur|gbp|times|days?|hours?|hrs|minutes?|mins?|seconds?|ms|years?|miles|points"
    "|lines|characters|chars|bits?|bytes|[kmg]b"
)
_SHORT_NUMBER = re.compile(
    r"\d(?<![\d$£€¥₹]\d)(?<!\d[.,:/-]\d)(?<!cv[vc]\d)"
    r"(?:\d?/\d\d(?:\d\d)?|(?:[ -]?\d){2,7}+|(?:(?:, ?|\.)\d){3,7})"
    rf"(?![\d%$£€]|[.,:/-]\d|st\b|nd\b|rd\b|th\b| ?(?:{_UNITS}|€)\b)",
    re.IGNORECASE,
)
_TELLING_DIGITS = (
    "zero|three|four|five|six|seven|eight|nine|cero|tres|cuatro|cinco|seis|siete|ocho|nueve"
    "|zéro|trois|quatre|cinq|sept|huit|neuf|eins|zwei|drei|vier|fünf|sechs|sieben|acht|neun"
)
_DIGIT_WORDS = f"{_TELLING_DIGITS}|one|two|oh|uno|dos|un|deux|null|double|triple"
_SPELLED = re.compile(rf"\W(?:{_DIGIT_WORDS})(?:[\s,.-]{{1,3}}(?:{_DIGIT_WORDS}|\d{{1,4}})\b){{2,}}")
_PUBLIC_CODE = re.compile(r"(?:error|status|exit|response|http|flight|port|line|version|order)(?: code)?\W{1,3}$")

_WORD = re.compile(r"[!-~£€§\xc0-\u024f\u0400-\u04ff]{4,}")
_LABEL = re.compile(r"[(\[{<\"'`*]*(?:[A-Za-z_.-]{2,40}[\"']?[:=][\"']?)?")
_MIXED = re.compile(r"[^\W\d_][_.-]?\d|\d[_-]?[^\W\d_]|\w[!#$%^&*+~]+\w|\d[!#$%^&*]+[^\W\d]|[^\W\d][#$%^&*]$")
_HARMLESS = re.compile(
    rf"[\d.,:$£€-]+-?(?:st|nd|rd|th|[ap]m|[kmhsx]|digits?|factor|step|{_UNITS})|v?\d+(?:\.\w+)+|[\d:-]+T[\d:.]+Z?"
    r"|(?:sha|md|rsa|aes|base|utf|oauth|auth|wpa|cvv|cvc|win|windows|ios|iphone|python|ipv|[hr]s|int|float|covid)-?[\d.]+"
    r"|.*(?:\w\(|[{}]|</|&\w+;|\w@\w+\.\w).*|at&t",  # code, markup and e-mail addresses
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(PLACEHOLDER)
_LONGEST_WORD = 128


_PASSWORDS = cues.OTHER_SECRETS, *(wording.cues for wording in cues.WORDINGS.values())
_CARD_CUES = Cues(cues.CARD_CODES)
_NUMBER_CUES = Cues(cues.CARD_CODES, cues.CODES, *_PASSWORDS)
_MIXED_CUES = Cues(cues.CODES, cues.KEYS, cues.LOGINS, cues.PHRASES, *_PASSWORDS)


def _is_cued(cue: Cues, lowered: str, start: int, end: int) -> bool:
    reach = max(0, start - _CUE_BEFORE)
    found = cue.pattern.search(lowered, reach, end + _CUE_AFTER + 1)  # one more shows whether its word ends
    return found is not None and found.end() <= end + _CUE_AFTER and not _PUBLIC_CODE.search(lowered[reach:start][-20:])


def _short_numbers(text: str) -> Iterator[Span]:
    lowered = ""
    for match in _SHORT_NUMBER.finditer(text):
        lowered = lowered or cues.lowered(text)
        only_on_cards = "/" in match[0] or sum(map(str.isdigit, match[0])) == 3
        if _is_cued(_CARD_CUES if only_on_cards else _NUMBER_CUES, lowered, *match.span()):
            yield Span(*match.span(), NUMBER)


def _spelled_numbers(text: str) -> Iterator[Span]:
    """Four digits in words need no cue."""
    lowered = cues.lowered(text)
    for match in _SPELLED.finditer(f" {lowered}"):
        start, end = match.start(), match.end() - 1
        if len(re.findall(r"\w+", match[0])) > 3 or _is_cued(_NUMBER_CUES, lowered, start, end):
            yield Span(start, end, NUMBER)


def _mixed_words(text: str) -> Iterator[tuple[int, int]]:
    """Where letters are mixed with digits or signs, without a label before them or punctuation after."""
    for word in _WORD.finditer(text):
        if word[0].isalpha() or len(word[0]) > _LONGEST_WORD:
            continue
        label = _LABEL.match(word[0])
        start = word.start() + (label.end() if label else 0)
        value = text[start : word.end()].rstrip(".,;:?)]}>\"'`")
        if (
            len(value) >= 4
            and _MIXED.search(value)
            and not (_HARMLESS.fullmatch(value) or _PLACEHOLDER.search(word[0]))
        ):
            yield start, start + len(value)


def _cued_words(text: str) -> Iterator[Span]:
    lowered = cues.lowered(text)
    if _MIXED_CUES.pattern.search(lowered):
        yield from (Span(*place, SECRET) for place in _mixed_words(text) if _is_cued(_MIXED_CUES, lowered, *place))


RULES = (
    Rule(_short_numbers, re.compile(r"\d").search, _NUMBER_CUES.is_keyword, needs_both=True),
    Rule(_spelled_numbers, keyword=frozenset(_TELLING_DIGITS.split("|")).__contains__),
    Rule(_cued_words, lambda word: any(_mixed_words(word)), _MIXED_CUES.is_keyword, needs_both=True),
)
