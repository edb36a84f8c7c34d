"""Drop HTML and XML, and decode entities. Text that only talks about tags, or holds code, is not markup."""

import html
import re
from collections.abc import Mapping
from functools import lru_cache

_PARAGRAPHS = frozenset("blockquote h1 h2 h3 h4 h5 h6 hr ol p pre table ul".split())  # noqa: SIM905
_INLINE = frozenset("a abbr b big code em font i img mark s small span strong sub sup u wbr".split())  # noqa: SIM905
_OTHERS = "article body br center div footer head header html li main meta nav section style tbody td th title tr"
_NAME = "|".join([*sorted(_PARAGRAPHS | _INLINE), *_OTHERS.split(), "script", "o:p"])

_DOCUMENT = re.compile(r"<(?:!doctype html|\?xml |html[\s>]|body[\s>])", re.IGNORECASE)
_FIRST_TAG = re.compile(r"\s*<(?:!--|([A-Za-z][\w:.-]{0,40})(?:\s[^<>]*)?/?>)")
_HTML_TAG = re.compile(rf"</?(?:{_NAME})(?:\s[^<>]*)?/?>", re.IGNORECASE)
_OTHER_BRACKET = re.compile(rf"<(?!/?(?:{_NAME})[\s/>]|!--)", re.IGNORECASE)
# What writing in a rich-text box leaves inside a text: a break or a block that touches a word, or formatted words.
_RICH_TEXT = re.compile(
    r"<(?:(?<=[\w.,!?]<)(?:br ?/?|div|p)>|br ?/?>(?:\w|\s?<br)"
    r"|(b|i|u|em|strong|a|span|font)(?: [^<>]*)?>[^<>]+</\1>)",
    re.IGNORECASE,
)
_CDATA = re.compile(r"<!\[CDATA\[|\]\]>")
_ENTITY = re.compile(r"&(?:amp;){0,3}(#\d{1,7};|#[xX][\da-fA-F]{1,6};|[A-Za-z][A-Za-z\d]{1,30};)")

_LINE_START = re.compile(r"\n(?!\n)")
_INVISIBLE = frozenset({"script", "style", "template"})
_HIDDEN_STYLE = re.compile(r"display: ?none", re.IGNORECASE)
_ASIDE_NAME = re.compile(r"(?<!has.)(?<!with.)(?<!no.)(?:signature|footer|disclaimer|yahoo_quoted)", re.IGNORECASE)

# The parser searches all open elements for each closing tag, so it starts afresh when too many are open.
_DEEPEST = 256  # libxml2's own limit for a tree
_FED_AT_ONCE = re.compile(r".{1,2048}[^<]*", re.DOTALL)  # up to the start of a tag


def is_markup(text: str) -> bool:
    """Whether a text is written in HTML or XML.

    >>> is_markup("<p>Hello</p>"), is_markup("Hello<br>there"), is_markup("Is a <div> a block if x < 3?")
    (True, True, False)
    """
    if "<" not in text:
        return False
    if (first := _FIRST_TAG.match(text)) and _is_continued(first, text):
        return True
    if _DOCUMENT.match(text.lstrip()):
        return True
    if "`" in text and _has_code(text):
        return False
    return bool(_RICH_TEXT.search(text) or (text.rstrip()[-7:].lower() in ("</html>", "</body>")))


def _is_continued(first: re.Match[str], text: str) -> bool:
    """Whether the tag that opens a text is in use. One that is talked about, as in "<div> is a block", stays open."""
    if f"</{first[1] or ''}" in text:
        return True
    is_subject = text.startswith(" ", first.end()) and text[first.end() + 1 : first.end() + 2].islower()
    return not is_subject and bool(_HTML_TAG.match(first[0].lstrip()))


def _has_code(text: str) -> bool:
    return "```" in text or any("<" in quoted for quoted in text.split("`")[1:-1:2])


def decode_entities(text: str) -> str:
    """Also those that were escaped again. Only one that ends in ";" counts, so `?a=1&copy=2` stays."""
    return _ENTITY.sub(lambda entity: _character(entity[1]), text)


@lru_cache(maxsize=256)
def _character(name: str) -> str:
    once = "&" + name
    decoded = html.unescape(once)
    is_unknown = len(decoded) > 2  # `unescape` reads "&notes;" as "&not" and "es;"
    return once if is_unknown else decoded.replace("\xa0", " ")


class _Reader:
    """A target for lxml's parser, which then builds no tree. It lays the text out as a mail client's plain part."""

    def __init__(self, is_page: bool) -> None:
        self.shown: list[str] = []
        self.asides: list[str] = []
        """Text that is hidden, or marked as a signature or a footer."""
        self.open: list[tuple[list[str] | None, bool]] = []
        """For each open element, where the text around it goes, and whether that is quoted."""
        self._invisible = _INVISIBLE | {"title"} if is_page else _INVISIBLE
        self._into: list[str] | None = self.shown
        self._quoted = False
        self._breaks = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.open.append((self._into, self._quoted))
        self._quoted |= tag == "blockquote"
        if tag in self._invisible:
            self._into = None
        elif self._into is self.shown and tag not in ("html", "body") and _is_aside(tag, attributes):
            self._into = self.asides
        if tag == "br":
            self._breaks = min(self._breaks + 1, 2)
        elif tag not in _INLINE:
            self._break_at(tag)

    def end(self, tag: str) -> None:
        if self.open:
            self._into, self._quoted = self.open.pop()
        if tag not in _INLINE:
            self._break_at(tag)

    def _break_at(self, tag: str) -> None:
        self._breaks = max(self._breaks, 2 if tag in _PARAGRAPHS else 1)

    def data(self, text: str) -> None:
        if self._into is None:
            return
        if self._breaks:
            if not (text := text.lstrip()):
                return
            text, self._breaks = "\n" * self._breaks + text, 0
        self._into.append(_LINE_START.sub("\n> ", text) if self._quoted else text)

    def close(self) -> None:
        self.open.clear()
        self._into, self._quoted = self.shown, False


def _is_aside(tag: str, attributes: Mapping[str, str]) -> bool:
    if tag in ("footer", "nav"):
        return True
    if not attributes:
        return False
    names = f"{attributes.get('class', '')} {attributes.get('id', '')}"
    return bool(_ASIDE_NAME.search(names) or _HIDDEN_STYLE.search(attributes.get("style", "")))


def drop_markup(text: str) -> str:
    r"""Return what a reader would see. It may be blank.

    >>> drop_markup("<style>p {color: red}</style><p>Fish &amp; <b>chips</b></p><p>for two</p>")
    'Fish & chips\n\nfor two'
    """
    from lxml import etree  # type: ignore[import-untyped]

    is_page = bool(_DOCUMENT.search(text))
    if not (is_page or _FIRST_TAG.match(text)):
        text = _OTHER_BRACKET.sub("&lt;", text)  # in loose rich text, <jo@example.com> and List<Item> are words
    text = _CDATA.sub("", text).replace("\0", " ")
    reader = _Reader(is_page and not text.lstrip().startswith("<?xml"))
    parser = etree.HTMLParser(target=reader, encoding="utf-8")
    for piece in _FED_AT_ONCE.findall(text):
        if len(reader.open) > _DEEPEST:
            parser.close()
        parser.feed(piece.encode())
    parser.close()
    return ("".join(reader.shown).strip() or "".join(reader.asides).strip()).replace("\xa0", " ")
