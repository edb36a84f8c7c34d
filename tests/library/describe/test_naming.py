"""Names that a person can use."""

import random

import pytest

from textdrift._describe.naming import name_topic
from textdrift._describe.words import split_words

FILLERS = ["zebra", "walnut", "piano", "harbour", "violet", "anvil", "meadow", "saddle", "pepper", "tunnel"]


@pytest.fixture
def name(shop):
    def of(*templates, **options):
        texts = [f"{filler} - {template}" for template in templates for filler in FILLERS]
        texts = [f"{text} {'x' * (row + 2)}" for row, text in enumerate(texts)]
        return name_topic(shop.observe(texts)[1], shop.describer.vocabulary, **options)

    return of


def test_a_phrase_stays_whole_and_in_order(name):
    assert name("the Suez Canal has a tanker in it", "is the Suez Canal with that tanker").name == ("suez canal tanker")


def test_contractions_links_and_function_words_name_nothing(name):
    found = name("I didn't, we've and they\u2019ll, dont: the 3rd volcano &amp; https://t.co/abc whereupon")
    assert set(found.words) == {"volcano", "whereupon"}


def test_a_particle_or_a_negation_stays_in_its_phrase(name):
    assert name("I would top up").name == "top up"
    assert name("the turbine not spinning").name == "turbine not spinning"


def test_words_that_never_meet_are_parted_and_forms_of_a_word_are_said_once(name):
    assert name("a volcano", "the volcanoes", "one glacier").name == "volcano, glacier"


def test_the_pieces_of_a_script_without_spaces_grow_together(name):
    assert name("支付失败").name == "支付失败"


def test_another_background_changes_what_stands_out(name):
    found = name("a volcano or a glacier", usual_share=lambda word: 1.0 if word == "volcano" else 0.01)
    assert found.name == "glacier"


@pytest.mark.parametrize(("in_traffic", "expected"), [((), "volcano"), ({"evacuation"}, "volcano evacuation")])
def test_a_lone_word_is_joined_by_a_rarer_one_only_if_that_is_shared_elsewhere(shop, in_traffic, expected):
    texts = ["volcano evacuation", "a volcano evacuation", "the volcano evacuation", "my volcano", "our volcano"]
    assert name_topic(shop.observe(texts)[1], shop.describer.vocabulary, in_traffic=in_traffic).name == expected


def test_words_are_case_folded_as_the_word_lists_are():
    assert split_words("DAẞ daß ΤΗΣ της") == ["dass", "dass", "τησ", "τησ"]


def test_every_topic_of_the_reference_has_a_name(shop):
    names = shop.describer.regions.state.names
    assert names
    assert all(names)


def test_ascii_text_is_split_as_any_other_is():
    rng, parts = random.Random(0), ["Ab", "t", "ve", "s", "'", "'", " ", "1", "_", "[", "[Email]", "[name]", "x" * 29]
    for text in ("".join(rng.choices(parts, k=8)) for _ in range(3_000)):
        assert split_words(text) == split_words(f"{text} é")[:-1], text
