"""What the user asks to have hidden, and the excerpt of a text that may leave a scorer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..byte_rows import sizes
from ..usable import MAX_CHARACTERS
from .batch import premasked
from .patterns import Patterns, check
from .placeholders import HIDDEN
from .rules import are_harmless, mask_once, settled

EXCERPT_BYTES = 600
_NEVER_CUT = EXCERPT_BYTES // 4  # characters, of up to four bytes
_CONTEXT = 130  # characters after a value that can give it away: the rest of its URL's login, or a cue
_HEAD = EXCERPT_BYTES + _CONTEXT + 70  # with room for placeholders that are shorter than their values
_FEWEST_AT_ONCE = 500  # texts, which then save as much as Arrow takes to compile its patterns
_ELLIPSIS = "…"
_LONGEST_PLACEHOLDER = len("[account]")


def _cut(masked: str) -> str:
    encoded = masked.encode()
    if len(encoded) <= EXCERPT_BYTES:
        return masked
    kept = encoded[: EXCERPT_BYTES - len(_ELLIPSIS.encode())].decode(errors="ignore")
    bracket = kept.rfind("[", -_LONGEST_PLACEHOLDER)
    return (kept[:bracket] if bracket > kept.rfind("]") else kept) + _ELLIPSIS


def _excerpt_once(text: str) -> str:
    """The end of a long text is not searched if it would be cut off anyway."""
    if len(text) > _HEAD:
        head = mask_once(text[:_HEAD])
        if len(head) >= EXCERPT_BYTES + _CONTEXT:
            return _cut(head)
    return _cut(mask_once(text))


@dataclass(frozen=True)
class Masking:
    r"""What to hide besides the values that `mask` always hides.

    >>> Masking([r"ORD-\w+"])("Refund ORD-7Q to jo@example.com")
    'Refund [hidden] to [email]'
    """

    patterns: Iterable[str] = ()
    """Regular expressions, whose matches become `[hidden]`. So does a whole text for which they take too long."""
    offsets_only: bool = False
    """Every text becomes `[hidden]`, so outputs point at texts and hold none of their words."""

    def __post_init__(self) -> None:
        patterns = (self.patterns,) if isinstance(self.patterns, str) else tuple(self.patterns)
        object.__setattr__(self, "patterns", patterns)
        check(patterns)

    @cached_property
    def _hide_matches(self) -> Patterns:
        return Patterns(tuple(self.patterns))

    def __call__(self, text: str) -> str:
        """Mask a text, then cut it to `EXCERPT_BYTES`."""
        if self.offsets_only:
            return HIDDEN
        if self.patterns:
            text = self._hide_matches(text[:MAX_CHARACTERS])
        elif len(text) <= _NEVER_CUT and are_harmless(text.split()):
            return text  # as most do
        return settled(_excerpt_once, text[:MAX_CHARACTERS])

    def each(self, texts: Sequence[str | None]) -> list[str | None]:
        """Give what a call would give for each text, in less time if there are many. None and "" stay as they are."""
        if self.patterns or self.offsets_only or len(texts) < _FEWEST_AT_ONCE:
            return [text and self(text) for text in texts]
        short = [text if text and len(text) <= EXCERPT_BYTES else "" for text in texts]
        hidden, is_settled = premasked(short)
        excerpts: list[str | None] = list(hidden)
        lengths = sizes(hidden)
        for row in np.flatnonzero(is_settled & (lengths > _NEVER_CUT)).tolist():
            is_settled[row] = len(hidden[row].encode()) <= EXCERPT_BYTES
        for row in np.flatnonzero(~is_settled | (lengths == 0)).tolist():
            excerpts[row] = (text := texts[row]) and self(text)
        return excerpts


excerpt = Masking()
