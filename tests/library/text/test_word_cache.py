import random
import sys

import pytest

from textdrift._text import word_cache
from textdrift._text.steady import steady
from textdrift._text.usable import MAX_CHARACTERS
from textdrift._text.word_batch import WordBatch
from textdrift._text.word_cache import WordCache

SPACES = list(filter(str.isspace, map(chr, range(sys.maxunicode + 1))))
PIECES = [*"ab1Z9#.,-/:@()+", "4821", "www.", "http://", "th", "\0"]


def spelt_out(words):
    return [f"{word} ".encode() for word in words]


@pytest.mark.parametrize("most_words", [300, 200_000])
@pytest.mark.parametrize("only_ascii", [True, False])
def test_a_batch_reads_as_its_words_do_one_by_one_whatever_came_before(only_ascii, most_words, monkeypatch):
    monkeypatch.setattr(word_cache, "_MOST_WORDS", most_words)
    rng, cache = random.Random(0), WordCache(spelt_out)
    pieces = [one for one in [*PIECES * 4, *SPACES, "é", "支", "\u0663", "\u200b"] if one.isascii() or not only_ascii]
    for _ in range(20):
        texts = ["".join(rng.choices(pieces, k=rng.choice([0, 1, 5, 40, 2_500]))) for _ in range(rng.randrange(20))]
        for text, row in zip(texts, cache(WordBatch(texts)).rows(), strict=True):
            assert row.decode().split() == list(filter(None, map(steady, text.lstrip()[:MAX_CHARACTERS].split())))


def test_a_batch_may_have_no_words():
    cache = WordCache(spelt_out)
    assert cache(WordBatch([])).rows() == []
    assert cache(WordBatch(["", " "])).rows() == [b"", b""]


@pytest.mark.parametrize(("limit", "most"), [("_MOST_WORDS", 3), ("_MOST_BYTES", 15)])
def test_a_word_is_computed_again_only_once_the_cache_has_been_full(limit, most, monkeypatch):
    monkeypatch.setattr(word_cache, limit, most)
    asked = []
    cache = WordCache(lambda words: asked.extend(words) or spelt_out(words))
    for text in ("one two", "two one two", "one three"):
        cache(WordBatch([text]))
    assert sorted(asked) == ["one", "three", "two"]
    for text in ("four", "one"):
        cache(WordBatch([text]))
    assert asked[3:] == ["four", "one"]
