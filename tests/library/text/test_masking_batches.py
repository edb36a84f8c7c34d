"""`Masking.each`, whose short cuts must never differ from the rules."""

import random
import uuid

import pytest

from benchmarks.masking_forms import plain, spoken, varied
from benchmarks.masking_forms.values import planted, secrets
from benchmarks.workloads import with_ids
from textdrift import Masking
from textdrift._text.masking import EXCERPT_BYTES, excerpt
from textdrift._text.masking.batch import premasked

ORDINARY = "where is my order please thanks see the parcel it I A B GB OK then dash space to é 你好"
RISKY = (
    "password is pin code back last key token login dot at three four [number] [secret] + ( ) - . , : # @ "
    "12 4821 12/03/2024 £5 %20 &#64; a@b.co www.a.com/x hunter2 \u0663 \xa0 \x1c \u200b"
)


def drawn_id(rng):
    digits = "".join(rng.choices("0123456789", k=rng.choice([5, 6, 7, 8, 9, 12, 16, 30])))
    hexadecimal = "".join(rng.choices("0123456789abcdef", k=rng.choice([11, 12, 13, 32])))
    host = rng.choice(["shop.example", "a1.b2.com", "jo:pw@a.com", "a.com:80", "10.0.0.1", "password.com", "WWW.A.com"])
    path = rng.choice(["", "o/9e37", "?a=b", "x@y", "[path]", "é", "a\uff0cb", "a).", digits])
    value = rng.choice([digits, digits, hexadecimal, uuid.UUID(int=rng.getrandbits(128)), f"https://{host}/{path}"])
    return f"{rng.choice([*[''] * 8, *'##(+-$A'])}{value}{rng.choice([*[''] * 8, *'.,?!):-B'])}"


def drawn_text(rng):
    kinds = rng.choices([ORDINARY, RISKY, None], [7, 1, 2], k=rng.choice([0, 1, 2, 3, 5, 8]))
    words = [rng.choice(kind.split(" ")) if kind else drawn_id(rng) for kind in kinds]
    return "".join(word + rng.choice([*" " * 20, "", "\n", "\t", "\xa0"]) for word in words)[: rng.choice([-1, None])]


@pytest.mark.parametrize("seed", range(2))
def test_a_batch_gives_what_each_text_would(seed):
    rng = random.Random(seed)
    texts = [drawn_text(rng) for _ in range(5_000)]
    assert excerpt.each(texts) == list(map(excerpt, texts))
    hidden, is_settled = premasked(texts)
    assert sum(done and after != text for text, after, done in zip(texts, hidden, is_settled, strict=True)) > 300


@pytest.mark.parametrize("forms", [plain, varied, spoken])
def test_planted_secrets_are_hidden_alike_in_a_batch(forms):
    texts = [text for form in secrets(forms) for _, text in planted(form, 40, seed=1)]
    texts += with_ids(texts)
    assert excerpt.each(texts) == list(map(excerpt, texts))


@pytest.mark.parametrize("masking", [Masking(), Masking(["or.er"]), Masking(offsets_only=True)])
def test_long_and_missing_texts_and_the_settings_hold_in_a_batch(masking):
    fillers = [("ab " * 400)[:size] for size in range(EXCERPT_BYTES - 30, EXCERPT_BYTES + 5)] + ["é " * 250]
    texts = [None, "", *fillers, *(f"https://a.com/b {filler}" for filler in fillers), *["my order"] * 500]
    assert masking.each(texts) == [text and masking(text) for text in texts]
