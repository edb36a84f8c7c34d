"""Hide personal data in text that leaves the product."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ._errors import InputError
from ._texts import MARKS, MAX_CHARACTERS, UNSPACED

EXCERPT_BYTES = 600
HIDDEN = "[hidden]"
PLACEHOLDER = r"\[(?:email|number|account|path|hidden)\]"
_MOST_PATTERNS = 100

_MAYBE_PRIVATE = re.compile(r"[\d@\uff20=]|://|www\.|\w\.[a-z]+/", re.IGNORECASE)
_LETTER = rf"(?:[^\W{UNSPACED}{MARKS}]|[{MARKS}])"
_URL_REST = r"[^\s\u3000-\u303f\uff01\uff0c\uff1f]+"  # up to a space, or the punctuation of scripts without spaces
_BARE_HOST = r"(?<![a-z\d.@/-])(?=(?:[a-z\d-]+\.)+[a-z]{2,}(?::\d+)?/\S)"
_URL = re.compile(
    rf"(?P<scheme>[a-z][a-z\d+]{{1,15}}://|\bwww\.|{_BARE_HOST})(?:[^\s/]*@)?"
    rf"(?P<host>\[[\da-f:]+\]|(?:{_LETTER}|[.-])*)(?P<rest>[:/?#]{_URL_REST})?",
    re.IGNORECASE,
)
_QUERY = re.compile(rf"(?<=\S)[?&#]\w+={_URL_REST}")
# Where a script has no spaces, the start of a name cannot be seen, so a few letters before the @ go.
_EMAIL = re.compile(
    rf"(?:(?<!{_LETTER})(?<![.+'%-])(?:{_LETTER}|[.+'%-])+|[{UNSPACED}]{{1,6}})"
    rf"(?:[@\uff20]|%40)(?:{_LETTER}|-)+(?:\.(?:{_LETTER}|-)+)*"
)
_IBAN = re.compile(r"\b[A-Za-z]{2}\d\d(?:[A-Za-z\d]{11,30}\b|(?: [A-Z]{4})?(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3}\b)?)")
_NUMBER = re.compile(
    r"\d{4}(?:[,:] ?\d{4}){2,}|(?:\+ ?)?\(?\d(?:[\s./()_*\u200b\u2010-\u2015\u2212\u30fc\uff0d-]{0,5}\d){5,}"
)
_DATE = re.compile(r"(?:19|20)\d\d-[01]\d-[0-3]\d")


def _hide_url(match: re.Match[str]) -> str:
    return match["scheme"] + match["host"] + ("/[path]" if match["rest"] else "")


def mask(text: str) -> str:
    """Replace e-mail addresses, all of a URL but its host, IBANs, and numbers of six digits or more."""
    if not _MAYBE_PRIVATE.search(text):
        return text
    if "/" in text or "www." in text.lower():
        text = _URL.sub(_hide_url, text)
    if "=" in text:
        text = _QUERY.sub("/[path]", text)
    if "@" in text or "\uff20" in text or "%40" in text:
        text = _EMAIL.sub("[email]", text)
    text = _IBAN.sub("[account]", text)
    return _NUMBER.sub(lambda match: match[0] if _DATE.fullmatch(match[0]) else "[number]", text)


@dataclass(frozen=True)
class Masking:
    """What to hide besides the values that `mask` always hides."""

    patterns: Iterable[str] = ()
    """Regular expressions, whose matches become `[hidden]`."""
    offsets_only: bool = False
    """Every text becomes `[hidden]`, so outputs point at texts and hold none of their words."""

    def __post_init__(self) -> None:
        patterns = (self.patterns,) if isinstance(self.patterns, str) else tuple(self.patterns)
        object.__setattr__(self, "patterns", patterns)
        if len(patterns) > _MOST_PATTERNS:
            raise InputError(
                f"there are {len(patterns):,} mask patterns and the limit is {_MOST_PATTERNS}; join with |"
            )
        for number, pattern in enumerate(patterns, 1):
            try:  # the pattern is not quoted: it may spell out what it hides
                re.compile(pattern).search("")
            except (re.error, TypeError, OverflowError, RecursionError) as error:
                raise InputError(f"mask pattern {number} is not a regular expression: {error}") from None

    @cached_property
    def _compiled(self) -> list[re.Pattern[str]]:
        return [re.compile(pattern) for pattern in self.patterns]

    def _hide_matches(self, text: str) -> str:
        spans = [match.span() for pattern in self._compiled for match in pattern.finditer(text) if match[0]]
        if not spans:
            return text
        hidden = bytearray(len(text))
        for start, end in spans:
            hidden[start:end] = b"\1" * (end - start)
        # With a part of it hidden, the rest of an address or a number would no longer be recognised.
        for pattern in (_URL, _QUERY, _EMAIL, _IBAN, _NUMBER, re.compile(PLACEHOLDER)):
            for match in pattern.finditer(text):
                if any(hidden[match.start() : match.end()]):
                    hidden[match.start() : match.end()] = b"\1" * len(match[0])
        runs = re.finditer(b"\0+|\1+", hidden)
        return "".join(HIDDEN if hidden[run.start()] else text[run.start() : run.end()] for run in runs)

    def __call__(self, text: str) -> str:
        """Mask a text, then cut it to `EXCERPT_BYTES`."""
        if self.offsets_only:
            return HIDDEN
        masked = mask(self._hide_matches(text[:MAX_CHARACTERS]) if self.patterns else text[:MAX_CHARACTERS])
        encoded = masked.encode()
        return masked if len(encoded) <= EXCERPT_BYTES else encoded[: EXCERPT_BYTES - 3].decode(errors="ignore") + "…"


excerpt = Masking()
