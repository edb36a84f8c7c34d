"""The slower checks of one text, which only the few candidates of a batch get."""

import re

_JSON_START = re.compile(r"""\s*(?:```json\s*)?(?:(?:\[\s*)?\{\s*["'][^"'\n]*["']\s*:|\[\s*"[^"]*"\s*[,\]]|\{\}\s*$)""")
_TEMPLATE = re.compile(
    r"\{\{ ?[\w.|\- ]{1,60}\}\}|\{%-? \w"
    r"|(?<![\w\\^}{])\$?\{[A-Za-z_][\w.]{2,40}\}|%\(\w+\)s|(?<!\S)%s\b|\[object Object\]"
)
_MISDECODED = re.compile(
    "[\xc2\xc3\xd0\xd1][\x80-\xbf\u0152-\u0192\u02c6\u02dc\u2013-\u2122]|\xe2[\u20ac\x80]|\xf0[\u0178\x9f]|\ufffd"
)
MISDECODED_STARTS = re.compile("[\xc2\xc3\xd0\xd1\xe2\xf0\ufffd]")
_ESCAPED = re.compile(
    r"[\0-\x08\x0e-\x1a]|\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|n\\n|r\\n)|&(?:#\d{2,5}|#x[\da-fA-F]{2,4}|quot|apos|lt|amp;\w+);"
    r"|=[CDE][\dA-F]=[89AB][\dA-F]"
)
_PERCENT_ENCODED = re.compile(r"(?<!\S)(?![^\s%]*[/=])[^\s%]*%[\dA-F]{2}[^\s%]*%[\dA-F]{2}")
# Every match of the pattern of its name holds one of these, which `re` finds some ten times as fast.
_TEMPLATE_SIGN = re.compile(r"\{|%[(s]|\[object")
_PERCENT_SIGN = re.compile(r"%[\dA-F]{2}")
_BASE64_TEXT = re.compile(r"(?=.*[a-z])(?=.+[A-Z].*[A-Z])(?:[A-Za-z\d+/_-]{4}){3,}(?:[\w+/-]{2,3}=*)?|[\da-f]{48,}")
_BASE64_RUN = re.compile(r"(?<![^\s,:\"'])[A-Za-z\d+/]{76}")  # a line of it, as MIME wraps it

PROBE = 12  # characters, or some two words, that are looked for again
SHORTEST_LOOP = 30  # characters; "no no no" is emphasis
_TURNS = 2.5  # three copies, less whatever ends the last


def is_raw(text: str) -> bool:
    """Whether a text is JSON, or holds a template's placeholder outside of code."""
    if _JSON_START.match(text):
        return True
    return bool("`" not in text and _TEMPLATE_SIGN.search(text) and _TEMPLATE.search(text))


def is_misdecoded(text: str) -> bool:
    """Whether UTF-8 was read as Latin-1 or Windows-1252, or bytes were replaced."""
    return bool(_MISDECODED.search(text))


def is_escaped(text: str) -> bool:
    return bool(_ESCAPED.search(text) or (_PERCENT_SIGN.search(text) and _PERCENT_ENCODED.search(text)))


def is_base64(text: str) -> bool:
    return bool(_BASE64_TEXT.fullmatch(text.strip()[:400]) or _BASE64_RUN.search(text))


def loops_until(text: str, end: int) -> bool:
    """Whether the same phrase comes about three times in a row, just before `end`."""
    start = end - PROBE
    earlier = text.rfind(text[start:end], 0, end - 1)
    if earlier < 0:
        return False
    period = start - earlier
    first = end - max(int(_TURNS * period), SHORTEST_LOOP)
    phrase = text[end - period : end]
    is_words = (
        any(map(str.isalpha, phrase)) and period > 1 and (" " in phrase or "\n" in phrase or not phrase.isascii())
    )
    return is_words and first >= 0 and text[first : end - period] == text[first + period : end]
