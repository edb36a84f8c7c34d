import numpy as np

from textdrift._incidents.terms import TERM, term_of, terms_of


def words(packed):
    return np.frombuffer(packed, TERM).tolist()[:-1]


def test_terms_ignore_order_case_endings_ids_and_links():
    first, second = terms_of(["My card was declined", "declines: CARDS was my my #A93812X https://example.com/a"])
    assert words(first) == words(second) == sorted(map(term_of, ["my", "card", "was", "decline"]))


def test_terms_do_not_depend_on_the_batch():
    texts = ["12345", "two words", "", "支払いが拒否された", "word " * 500 + "last"]
    assert terms_of(texts).tolist() == [terms_of([text])[0] for text in texts]
    assert len(terms_of([])) == 0


def test_both_ends_of_a_long_text_are_read():
    (packed,) = terms_of(["first " + "filler " * 100 + "middle " + "filler " * 100 + "last"])
    assert words(packed) == sorted(map(term_of, ["first", "filler", "last"]))
