"""Remove from a word what is fresh in every message: ids, numbers and URLs."""

import re

# Each pattern starts only at the start of a run of its characters, so that matching takes linear time.
_ADDRESS = re.compile(r"(?:https?://|www\.)[!-~]*|(?<![\w.+-])[\w.+-]+@[\w.-]+", re.ASCII | re.IGNORECASE)
_CODE = re.compile(r"[#+]?[A-Za-z\d]+(?:[-_/:.,=][A-Za-z\d]+)*")
_PLAIN_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--") | {0x2026: "..."}
_DIGITS = re.compile(r"\d+")
_ORDINAL = re.compile(r"\d+[a-z]+")  # also "10days"
_DIALLING_CODE = re.compile(r"\(\+?\d{2,4}\)|\+\d{1,3}")
_MAYBE_VOLATILE = re.compile(r"[\d@]|://|www\.", re.IGNORECASE)


def _steady_code(match: re.Match[str]) -> str:
    code = match[0]
    digits = sum(map(str.isdigit, code))
    runs = len(_DIGITS.findall(code))
    mixed = digits > 0 and code.isalnum() and (len(code) >= 8 or code.isupper() or not code[-1].isdigit())
    is_id = digits >= 4 or (len(code) >= 6 and (runs >= 2 or (mixed and not _ORDINAL.fullmatch(code))))
    return "" if is_id else _DIGITS.sub("2", code)


def steady(word: str) -> str:
    """Small numbers all become the same number.

    >>> [steady(word) for word in ("3rd", "(#1234567),", "https://example.com/a")]
    ['2rd', ',', '']
    """
    if not word.isascii():
        word = word.translate(_PLAIN_PUNCTUATION)
    if not _MAYBE_VOLATILE.search(word):
        return word
    rest = "" if _DIALLING_CODE.fullmatch(word) else _CODE.sub(_steady_code, _ADDRESS.sub("", word))
    if rest == word or any(map(str.isalnum, rest)):
        return rest
    return "".join(filter(".,?!".__contains__, rest))  # brackets and signs went with the id
