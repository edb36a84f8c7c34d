"""Hide personal data in text that leaves the product."""

import re

from ._texts import MAX_CHARACTERS

EXCERPT_BYTES = 600

_MAYBE_PRIVATE = re.compile(r"[\d@]|://|www\.", re.IGNORECASE)
_URL = re.compile(
    r"(?P<scheme>\b[a-z][a-z+]{1,15}://|\bwww\.)(?:[^\s/]*@)?(?P<host>[\w.-]*)(?P<rest>[:/?#][!-~]+)?",
    re.IGNORECASE | re.ASCII,
)
_EMAIL = re.compile(r"(?<![\w.+'%-])[\w.+'%-]+@[\w-]+(?:\.[\w-]+)*")
_IBAN = re.compile(r"\b[A-Za-z]{2}\d\d(?:[A-Za-z\d]{11,30}\b|(?: [A-Z]{4})?(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3}\b)?)")
_NUMBER = re.compile(r"(?:\+ ?)?\(?\d(?:[\s./()\u2010-\u2015-]{0,3}\d){5,}")
_DATE = re.compile(r"(?:19|20)\d\d-[01]\d-[0-3]\d")


def _hide_url(match: re.Match[str]) -> str:
    return match["scheme"] + match["host"] + ("/[path]" if match["rest"] else "")


def mask(text: str) -> str:
    """Replace e-mail addresses, all of a URL but its host, IBANs, and numbers of six digits or more."""
    if not _MAYBE_PRIVATE.search(text):
        return text
    if "://" in text or "www." in text.lower():
        text = _URL.sub(_hide_url, text)
    if "@" in text:
        text = _EMAIL.sub("[email]", text)
    text = _IBAN.sub("[account]", text)
    return _NUMBER.sub(lambda match: match[0] if _DATE.fullmatch(match[0]) else "[number]", text)


def excerpt(text: str) -> str:
    """Mask a text, then cut it to `EXCERPT_BYTES`."""
    masked = mask(text[:MAX_CHARACTERS])
    encoded = masked.encode()
    return masked if len(encoded) <= EXCERPT_BYTES else encoded[: EXCERPT_BYTES - 3].decode(errors="ignore") + "…"
