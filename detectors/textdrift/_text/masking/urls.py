"""URLs and connection strings, of which only the scheme and the host stay."""

import re
from collections.abc import Iterable, Iterator

from ..usable import MARKS, UNSPACED
from .placeholders import PATH
from .spans import Span, places_of

LETTER = rf"(?:[^\W{UNSPACED}{MARKS}]|[{MARKS}])"
"""A letter or digit of a script with spaces."""
URL_REST = r"[^\s\u3000-\u303f\uff01\uff0c\uff1f]+"
"""Up to a space, or the punctuation of scripts without spaces."""

_NAMED_HOST = r"(?:[a-z\d-]{1,63}+\.){1,8}[a-z]{2,24}(?::\d{1,5})?/\S"
_LOCAL_HOST = r"(?:localhost|\d{1,3}(?:\.\d{1,3}){3})(?::\d{1,5})?/\d{0,9}[a-z]"  # with digits alone, it is a number
_BARE_HOST = rf"(?<![a-z\d@/-])(?<![^.]\.)(?={_NAMED_HOST}|{_LOCAL_HOST})"
_URL = re.compile(
    rf"(?:(?<=[a-z\d])://(?P<login>[^\s/:@]*+:(?!\d+/)[^\s?]{{1,128}}@(?![^\s/]*@)|[^\s/]*@)?|\bwww\.|{_BARE_HOST})"
    rf"(?:\[[\da-f:]+\]|\[number\]|(?:{LETTER}|[.-])*)(?P<rest>[:/?#]{URL_REST})?",
    re.IGNORECASE,
)
_QUERY = re.compile(rf"(?<=\S)[?&#][\w.%\[\]-]++={URL_REST}")
_HIDDEN_PATH = f"/{PATH}"

SIGN = re.compile(r"://|(?i:www\.|localhost)|\.\w[\w:]{0,30}/|[?&#][\w.%\[\]-]++=")
"""Every word with a private part shows this."""


def private_parts(text: str, words: Iterable[str]) -> Iterator[Span]:
    """No URL has a space, so only these `words` are searched: all of the text's that show the `SIGN`, in order."""
    for start, end in places_of(words, text):
        for match in _URL.finditer(text, start, end):
            if match["login"]:
                yield Span(*match.span("login"), "")
            if match["rest"] and match["rest"] != _HIDDEN_PATH:
                yield Span(*match.span("rest"), _HIDDEN_PATH)
        if "=" in text:
            yield from (Span(*match.span(), _HIDDEN_PATH) for match in _QUERY.finditer(text, start, end))
