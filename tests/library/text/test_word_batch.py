import random
import sys

import pytest

from textdrift._text.steady import steady
from textdrift._text.usable import MAX_CHARACTERS
from textdrift._text.word_batch import WordBatch

SPACES = list(filter(str.isspace, map(chr, range(sys.maxunicode + 1))))
PIECES = [*"ab1Z9#.,-/:@()+", "4821", "www.", "http://", "th", "\0"]


@pytest.mark.parametrize("only_ascii", [True, False])
def test_a_batch_reads_as_its_words_do_one_by_one(only_ascii):
    rng = random.Random(0)
    pieces = [one for one in [*PIECES * 4, *SPACES, "é", "支", "\u0663", "\u200b"] if one.isascii() or not only_ascii]
    texts = ["".join(rng.choices(pieces, k=rng.choice([0, 1, 5, 40, 2_500]))) for _ in range(200)]
    batch = WordBatch(texts)
    joined = batch.joined([f"{word} ".encode() for word in batch.distinct]).rows()
    for text, row in zip(texts, joined, strict=True):
        assert row.decode().split() == list(filter(None, map(steady, text.lstrip()[:MAX_CHARACTERS].split())))


def test_a_batch_may_have_no_words():
    assert WordBatch([]).joined([]).rows() == []
    blank = WordBatch(["", " "])
    assert blank.joined([b""] * len(blank.distinct)).rows() == [b"", b""]
