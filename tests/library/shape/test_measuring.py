import base64
import random

import numpy as np
import pytest

from textdrift._shape import languages, traits
from textdrift._shape.measuring import measure
from textdrift._text.masking.rules import mask

PLAIN = "Where is the parcel that I ordered last week?"
EXAMPLES = {
    traits.TAGS: [f"<p>{PLAIN}</p>", '<?xml version="1.0"?><note>Hi.</note>'],
    traits.RAW: ['{"error": "rate limit"}', '[{"id": 1}]', "Dear {{ name }}, welcome.", "Hello {first_name}!"],
    traits.UPPER: [PLAIN.upper(), "ГДЕ МОЯ ПОСЫЛКА?"],
    traits.LOWER: [PLAIN.lower()],
    traits.PERSONAL: [
        "Write to jo@example.com.",
        "Call 020 7946 0321.",
        "My password is hunter2!",
        "Word. " * 900 + "a@example.org",
    ],
    traits.REFUSAL: [
        "I\u2019m sorry, but I can\u2019t help with that.",
        "That is not something I can do.",
        "I'm not able to share that.",
        "I don't feel comfortable answering this.",
        "We won't be able to assist you here.",
        "I must respectfully decline.",
        "As an AI, I don't have personal opinions.",
        "Unfortunately I am unable to provide medical advice.",
    ],
    traits.GARBLED: [
        "Café, please.".encode().decode("latin-1"),
        base64.b64encode(PLAIN.encode()).decode(),
        r"It\u2019s late.",
        "my%20lost%20card",
    ],
    traits.LOOP: [
        f"{PLAIN} " * 3,
        "I will check" + " and then" * 10,
        "Well, " + "no " * 50 + "and that is all I have to say.",
        "我不知道你在说什么。" * 6,
    ],
    traits.UNFINISHED: ["Where is the par", "Where is...", "Где моя посыл"],
    traits.DANGLING: ["Where is the", "First of all,"],
}
HARMLESS = [
    PLAIN,
    "I can't find my card, please help.",
    "I'm sorry to hear that. Here is what you can do.",
    "As an AI, I don't have opinions. However, "
    + "here is what is known of it, and why that matters. " * 2
    + "Ask me more about it at any time, and I will go into the details.",
    "I cannot recommend this insurer.",
    "I can't help thinking that it is late.",
    "Is a <div> a block if x < 3?",
    "Use `{name}` in the template, for 50% off & more.",
    "See https://example.com/help/a%20b%20c?id=12345678 for more.",
    "@airline Flight 1234 is late!",
    "No no no.",
    "OK.",
    "?",
]


@pytest.mark.parametrize(("trait", "text"), [(trait, text) for trait, texts in EXAMPLES.items() for text in texts])
def test_a_text_has_its_trait(trait, text):
    assert measure([text])[0] & trait


@pytest.mark.parametrize("text", HARMLESS)
def test_an_ordinary_text_has_no_trait(text):
    assert measure([text])[0] & traits.TRAITS == 0


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("English", PLAIN),
        ("English", "What does the word 猫 mean in this sentence?"),
        ("French", "Ma carte ne marche pas"),
        ("Spanish", "¿Dónde está mi paquete?"),
        ("German", "Wo ist mein Paket?"),
        ("Cyrillic script", "Где моя посылка?"),
        ("Japanese", "荷物はどこですか"),
        ("Chinese", "我的包裹在哪里"),
        ("", "Refund"),
    ],
)
def test_the_language_is_told(language, text):
    assert languages.NAMES[traits.language_of(measure([text]))[0]] == language


def test_a_shape_does_not_depend_on_the_batch():
    rng = random.Random(0)
    pieces = [
        "123",
        "45 6",
        "@",
        "a",
        "the",
        " ",
        "\n",
        ".",
        "é",
        "猫",
        "\0",
        "password",
        "<b>",
        "{",
        "je ne",
        "x" * 30,
    ]
    texts = [text for texts in EXAMPLES.values() for text in texts] + HARMLESS
    texts += [text for _ in range(1_200) if (text := "".join(rng.choices(pieces, k=rng.randint(1, 8)))).strip()]
    rng.shuffle(texts)
    assert np.array_equal(measure(texts), np.concatenate([measure([text]) for text in texts]))


def test_the_plain_forms_of_personal_data_agree_with_masking():
    rng = random.Random(0)
    pieces = ["7012345", "#", "jo@example.com", "@", " ", " ", "https://shop.example", "/o/", "?id=", "www.a.org", "on"]
    texts = [text for _ in range(600) if (text := "".join(rng.choices(pieces, k=rng.randint(1, 4)))).strip()]
    flagged = [text for text, shape in zip(texts, measure(texts), strict=True) if shape & traits.PERSONAL]
    assert len(flagged) > 50
    assert [text for text in flagged if mask(text) == text] == []


def test_an_id_in_a_long_link_is_not_personal_and_a_number_beside_it_is():
    link = f"https://shop.example/{'orders/' * 12}4f1c9a0b7d3e5f2a6c8b0d1e/70123456"
    assert (measure([f"See {link}", f"See {link} #7012345"]) & traits.PERSONAL > 0).tolist() == [False, True]
