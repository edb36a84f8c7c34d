"""What may leave the product. What many people write is a topic; what one person writes is theirs."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from .._observations import Observations
from .._outputs import Sample
from .._text.masking import Masking, hide_people
from .words import split_words

FEWEST_AUTHORS = 5
"""A word is shared once this many distinct messages, of distinct conversations, hold it. It is a policy, not fitted."""


def authors_of(rows: Observations) -> NDArray[np.uint64]:
    """An id for who wrote each row: the conversation of its message's first copy, or without a key the message itself.

    So rows with distinct authors are distinct messages of distinct conversations.
    """
    _, first, copy_of = np.unique(rows.fingerprint, return_index=True, return_inverse=True)
    author: NDArray[np.uint64] = np.where(rows.conversation != 0, rows.conversation, rows.fingerprint)[first]
    return author[copy_of]


def one_author_a_wording(texts: Iterable[Iterable[str]], authors: NDArray[np.uint64]) -> list[int]:
    """Give texts with the same words the author of the first: other punctuation makes no other message."""
    first: dict[tuple[str, ...], int] = {}
    return [first.setdefault(tuple(words), author) for words, author in zip(texts, authors.tolist(), strict=True)]


def count_authors(texts: Sequence[Iterable[str]], authors: NDArray[np.uint64]) -> Counter[str]:
    """How many distinct authors use each word or phrase, given those of each text."""
    used: dict[int, set[str]] = {}
    for author, words in zip(one_author_a_wording(texts, authors), texts, strict=True):
        used.setdefault(author, set()).update(words)
    return Counter(chain.from_iterable(used.values()))


class SharedWords:
    """Tells whether some rows share a word, or words that stand in a row: `"suez canal" in shared`.

    It reads only the texts that an answer needs, since few words are ever asked about. With a `masking`, what that
    hides is no evidence.
    """

    def __init__(self, rows: Observations, masking: Masking | None = None) -> None:
        self._rows, self._masking = rows, masking
        self._answers: dict[str, bool] = {}
        self._wordings: dict[str, str] = {}

    @cached_property
    def _texts(self) -> list[tuple[int, str, str]]:
        held = self._rows[self._rows.text.astype(bool)]
        return list(zip(authors_of(held).tolist(), held.text, map(str.casefold, held.text), strict=True))

    def __contains__(self, phrase: object) -> bool:
        if not isinstance(phrase, str):
            return False
        if phrase not in self._answers:
            self._answers[phrase] = self._is_shared(split_words(phrase))
        return self._answers[phrase]

    def _is_shared(self, words: list[str]) -> bool:
        if not words:
            return False
        wanted, clue = _spaced(words), max((word.partition("'")[0] for word in words), key=len)
        author_of: dict[str, int] = {}
        authors: set[int] = set()
        for author, text, folded in self._texts:
            if clue in folded and author not in authors:
                wording = self._wording(text)
                if wanted in wording:
                    authors.add(author_of.setdefault(wording, author))
                if len(authors) == FEWEST_AUTHORS:
                    return True
        return False

    def _wording(self, text: str) -> str:
        if text not in self._wordings:
            self._wordings[text] = _spaced(split_words(self._masking(text) if self._masking else text))
        return self._wordings[text]


def _spaced(words: list[str]) -> str:
    return f" {' '.join(words)} "


@dataclass(frozen=True)
class _Either:
    first: Container[str]
    second: Container[str]

    def __contains__(self, word: object) -> bool:
        return word in self.first or word in self.second


def publish(text: str, masking: Masking, in_traffic: Container[str], in_reference: Container[str] = ()) -> str:
    """Mask a text as it leaves, whatever it was scored with, and hide the people whose names are not shared words.

    It costs as much as scoring ten texts, so it is for the few texts that are finally shown.
    """
    return hide_people(masking(text), _Either(in_traffic, in_reference))


def publish_samples(
    samples: Iterable[Sample], masking: Masking, in_traffic: Container[str], in_reference: Container[str]
) -> tuple[Sample, ...]:
    """Apply `publish` to the text of each sample."""
    return tuple(replace(one, text=publish(one.text, masking, in_traffic, in_reference)) for one in samples)
