"""Which languages a reference is in, and how common each token is in those languages at large."""

import gzip
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from msgspec import Raw, msgpack

from .._arrays import Floats
from .lexer import Lexer
from .usable import UNSPACED

UNLISTED = "und"
"""Stands for languages that have no word list, such as Thai."""

_SAMPLE = 600  # texts, which give each share to within 2 points (one standard error)
_READ = 400  # characters, or some 60 words
_COMMON_CENTIBELS = 430  # words down to a frequency of 1 in 20,000
_FUNCTION_WORDS = 100  # about half of all running words, by Zipf's law
_SMALLEST_SHARE = 0.08  # five times the most that short English texts lose to all other languages together
_HEAD_START = 200  # centibels: a text in ASCII is taken to be 100 times likelier in English than in another language
_PIECE = re.compile(rf"[{UNSPACED}]|[^\s\d!-@\[-`{{-~{UNSPACED}]+")


@cache
def _common_words() -> dict[str, dict[str, int]]:
    """For each common word, how far it stands above the cut-off in each language, in centibels."""
    import wordfreq

    common: dict[str, dict[str, int]] = {}
    for language, path in sorted(wordfreq.available_languages("small").items()):
        # wordfreq's own reader would also decode the rare words, which are nearly all of each list.
        _header, *by_centibels = msgpack.decode(gzip.decompress(Path(path).read_bytes()), type=list[Raw])
        for centibels, words in enumerate(by_centibels[:_COMMON_CENTIBELS]):
            for word in msgpack.decode(words):
                common.setdefault(word, {})[language] = _COMMON_CENTIBELS - centibels
    return common


def _language_of(text: str) -> str:
    """Naive Bayes on words: a language gains each word's log frequency there, above the cut-off of the lists."""
    pieces = _PIECE.findall(text[:_READ].casefold())
    common = _common_words()
    votes: Counter[str] = Counter()
    for piece in pieces:
        votes.update(common.get(piece, {}))
    if text.isascii():
        votes["en"] += _HEAD_START  # a few words of jargon are no reason to doubt English
    elif not any(not piece.isascii() and piece in common for piece in pieces):
        letters = "".join(filter(str.isalpha, "".join(pieces)))
        if sum(map(str.isascii, letters)) < len(letters) / 2:
            return UNLISTED
    return max(votes, key=votes.__getitem__, default="en")


def identify(texts: Sequence[str]) -> dict[str, float]:
    """Return the share of the texts in each main language, largest first."""
    sample = texts[:: max(1, len(texts) // _SAMPLE)]
    counts = Counter(map(_language_of, sample)).most_common()
    main = {language: count for language, count in counts if count >= min(_SMALLEST_SHARE * len(sample), counts[0][1])}
    return {language: count / sum(main.values()) for language, count in main.items()}


def function_words(languages: dict[str, float]) -> list[str]:
    """The commonest words of these languages, which name no topic, in the forms that `str.casefold` gives them."""
    import wordfreq

    words: set[str] = set()
    for language in languages.keys() - {UNLISTED}:
        listed = wordfreq.top_n_list(language, _FUNCTION_WORDS, "small")
        words.update(chain.from_iterable(map(_turkish_forms, listed)) if language == "tr" else listed)
    return sorted(words)


def _turkish_forms(word: str) -> set[str]:
    """wordfreq folds the dotted and the dotless capital I by Turkish rules, which `str.casefold` does not know."""
    capitals = word.replace("i", "\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}").upper()
    return {word, capitals.casefold(), capitals[0].casefold() + word[1:]}


def token_frequencies(languages: dict[str, float], lexer: Lexer, own_counts: Floats) -> Floats:
    """Each token's share of all tokens. For a language without a word list, the reference's `own_counts` serve."""
    import wordfreq

    result = np.zeros(lexer.vocabulary_size, np.float32)
    for language, share in languages.items():
        counts = own_counts
        if language != UNLISTED:
            words = wordfreq.get_frequency_dict(language, "small")
            counts = lexer(list(words)).counts.T @ np.fromiter(words.values(), np.float32)
        result += share * counts / max(counts.sum(), 1e-12)
    return result
