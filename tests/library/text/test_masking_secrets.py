"""Secrets, keys and numbers, which are hidden before a text leaves a scorer."""

import base64
import random
import re
import string

import pytest

from textdrift import mask
from textdrift._text.masking import EXCERPT_BYTES, PLACEHOLDER, excerpt, rules

BASE62 = string.ascii_letters + string.digits


def drawn(rng, length, alphabet=BASE62):
    return "".join(rng.choices(alphabet, k=length))


@pytest.mark.parametrize(
    "sentence",
    [
        *("my password is {} and it fails", "Password: {}", "pw {}", "DB_PASSWORD={}", '{{"password": "{}"}}'),
        *("<password>{}</password>", "I changed my password to {} today", "{} is my new password"),
        *("I typed {} but it says wrong password", "my password, {}, fails", "the password you gave me is {}"),
        *("my mother's maiden name is {}", "login: admin / {}", "redis-cli -a {} hangs", "client_secret={}"),
        *("mi contraseña es {}", "mon mot de passe est {}", "mein Passwort lautet {}", "мой пароль {}"),
        *("我的密码是{}。", "パスワードは{}です", "şifrem {} ama olmuyor"),
    ],
)
@pytest.mark.parametrize("password", ["sunshine", "Butterfly", "hunter2", "p@ss!w0rd"])
def test_a_password_after_a_cue_goes_and_the_sentence_stays(sentence, password):
    assert mask(sentence.format(password)) == sentence.format("[secret]")


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("password is correct horse battery staple", "password is [secret]"),
        (
            "my seed phrase is able ozone about crater, absurd lava and it fails",
            "my seed phrase is [secret] and it fails",
        ),
        ("my password is either sunshine or dragon", "my password is either [secret] or [secret]"),
        ("my password is password", "my password is [secret]"),
        ("it rejects Tr0ub4dor&3.", "it rejects [secret]."),
        ("my PIN is 4821, or 4 8 1 2", "my PIN is [number], or [number]"),
        ("48213 is the code you texted", "[number] is the code you texted"),
        ("exp 12/27 cvv 482", "exp [number] cvv [number]"),
        ("the digits on the back are four eight two", "the digits on the back are [number]"),
        ("my passport is AB1234", "my passport is [secret]"),
        ("amqp://guest:p@ss/w0rd@rabbit fails", "amqp://rabbit fails"),
        ('secretAccessKey: "sunshine"', 'secretAccessKey: "[secret]"'),
        ("it wants Q9ABCD-EFG2HI-JKLMNO", "it wants [secret]"),
        ("it takes 4RY6-XY4-DW79", "it takes [secret]"),
        ("Is xX_moon_Xx long for a password?", "Is [secret] long for a password?"),
        ("Server=db;Pwd=sunshine;", "Server=db;Pwd=[secret];"),
        ("http://192.168.1.1/admin", "http://[number]/[path]"),
    ],
)
def test_other_secrets(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        *("my password is not working", "I forgot my password and the app is slow", "password reset link expired"),
        *("how do I reset my password to log in", "My passcode is blocked. Can I get a new one?"),
        *("mein Passwort funktioniert nicht", "no recuerdo mi contraseña, necesito ayuda", "my PIN is blocked"),
        *("error code 5003 at checkout", "I paid 1500 dollars with the code", "the key point is that python3 is fine"),
        *("look at example.com for that", "thanks @shop. Bye", ".@shop at this point it is late"),
        *("getElementById fails on iPhone15Pro", "std::vector and x[1::2]", "internationalization"),
        *("on 2026-03-01, 10:30", "it costs $125,250,000.50 or 12.50, 13.75, 9.99", "in 2019, 2020, 2021"),
    ],
)
def test_talk_of_secrets_stays_readable(text):
    assert mask(text) == text


def test_random_keys_go_whole_without_a_cue():
    rng = random.Random(0)
    alphabets = BASE62, BASE62 + "+/", BASE62 + "-_", "0123456789abcdef", string.ascii_uppercase + string.digits
    keys = [
        rng.choice(["", "acme_", "zz-"]) + "k" + drawn(rng, rng.randint(20, 64), rng.choice(alphabets))
        for _ in range(999)
    ]
    assert sum(mask(f"it rejects {key} now") == "it rejects [secret] now" for key in keys) >= 0.99 * len(keys)


@pytest.mark.parametrize("line_break", ["\n", r"\n", " "])
def test_tokens_and_private_keys(line_break):
    rng = random.Random(0)
    token = ".".join(
        base64.urlsafe_b64encode(part).decode() for part in (b'{"alg":"none"} ', b"{ }", rng.randbytes(33))
    )
    first, last = (f"-----{edge} EC {'private key'.upper()}-----" for edge in ("BEGIN", "END"))
    key = line_break.join([first, drawn(rng, 64), "short", last])
    assert mask(f"use {token} or {key} please") == "use [secret] or [secret] please"
    assert mask(f"use {key.removesuffix(last)}") == "use [secret]"


@pytest.mark.parametrize(
    "value",
    [
        *("10.0.0.1", "10[.]0[.]0[.]1", "2001:db8::8a2e:7334", "fe80::1", "2a01:4f8:c0c:1:0:0:0:ab"),
        *("aa:bb:cc:dd:ee:ff", "0A-1B-2C-3D-4E-5F", "0a1b.2c3d.4e5f", "QQ 12 34 56 C", "four one five five two"),
    ],
)
def test_network_addresses_and_ids(value):
    assert mask(f"it is {value}, I think") == "it is [number], I think"


@pytest.mark.parametrize(
    "gap",
    ["&nbsp;", "&#160;", "&amp;nbsp;", "+", ",", ", ", r"\n", r"\r\n", r"\u00a0", "%20", "<br>", " and ", " " * 7],
)
@pytest.mark.parametrize("groups", [("415", "555", "0132"), ("4111", "1111", "1111", "1111")])
def test_split_numbers(groups, gap):
    assert mask(f"use {gap.join(groups)} now") == "use [number] now"


@pytest.mark.parametrize(
    "address",
    [
        *("jo&#64;example.com", "jo&#x40;example&period;com", r"jo\u0040example.com", r"jo\n@example.com"),
        *("jo @ example.com", "jo@ example.com", "jo @example.be", "jo@example . co . uk", "jo@example,com"),
        *("jo+@+example.com", "jo&nbsp;@&nbsp;example.com", "jo dot lee at example dot com", "jo[at]example[.]org"),
        *("jo (AT) example (DOT) de", "jo_at_example_dot_com", "jolee at example.com", "j o @ e x . d e"),
    ],
)
def test_split_and_spelled_email_addresses(address):
    assert mask(f"use {address} now") == "use [email] now"


def test_masking_twice_changes_nothing_and_tears_no_placeholder():
    rng = random.Random(0)
    pieces = [
        *("password", "is", ":", "=", "pin", "1234", "12", ",", ".", "-", "/", "@", "at", "dot", "com", "example.com"),
        *("http://", "?a=b", "&#64;", r"\n", "%20", "[secret]", "sunshine", "hunter2", "or", '"', "(", "12/03/2024"),
        *("::", "fe80", "key", "login", "密码", "İ", "three", "Ab3dE9fG7h", "\n"),
    ]
    for length in [12] * 1_500 + [250] * 20:
        once = excerpt("".join(piece + rng.choice(["", " ", " "]) for piece in rng.choices(pieces, k=length)))
        assert excerpt(once) == mask(once) == once
        assert len(once.encode()) <= EXCERPT_BYTES
        assert not set("[]") & set(re.sub(PLACEHOLDER, "", once))


def test_a_cue_beyond_the_cut_still_counts():
    for padding in range(EXCERPT_BYTES - 20, EXCERPT_BYTES):
        assert "48" not in excerpt("x" * padding + " 4821 is what I use as my PIN. " + "More words. " * 50)


def test_a_text_of_nothing_but_cues_is_not_read_to_its_end():
    assert mask("password " * 100 + "it goes on").endswith("password [secret]")


def test_the_cache_of_words_is_bounded_and_changes_no_result(monkeypatch):
    monkeypatch.setattr(rules, "_CACHE_WORDS", 5)
    rng = random.Random(0)
    for _ in range(20):
        word = drawn(rng, 6, string.ascii_lowercase)
        assert excerpt(f"{word} has the pin 4821") == f"{word} has the pin [number]"
        assert len(rules._harmless) <= 5


def test_a_word_that_only_starts_like_a_cue_is_none():
    for padding in range(35, 55):
        text = f"In 1944 {'x' * padding} tanks came, the last 4 of them. {'More words. ' * 8}My pin broke."
        assert "1944" in mask(text)


def test_an_id_and_a_link_in_every_text_hide_nothing_else():
    text = "Parcel (3f2a9c1e-77b0-4c1d-9e55-0a1b2c3d4e5f), see https://shop.example/o/9f8e7d6c5b4a and a.com/x a.com/xy"
    assert mask(text) == "Parcel ([secret]), see https://shop.example/[path] and a.com/[path] a.com/[path]"


@pytest.mark.parametrize("separator", [",", ";", "\t", " | "])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_column_of_passwords(separator, ending):
    rows = [
        ["site", "Password", "owner"],
        *([f"shop{n}", word, "sales"] for n, word in enumerate(["tulip", "house"] * 9)),
    ]
    masked = mask(ending.join(["Our list:", *map(separator.join, rows), "", "Yes, the house, thanks"]))
    assert "tulip" not in masked and masked.count("house") == 1
    assert separator.join(["shop17", "[secret]", "sales"]) in masked


@pytest.mark.parametrize(
    "wording", ["Password not accepted (ticket {}). I typed in marzipan", "my password is {} marzipan tulip"]
)
def test_an_id_beside_a_cue_does_not_pass_for_the_password(wording):
    assert "marzipan" not in mask(wording.format("3f2a9c1e-77b0-4c1d-9e55-0a1b2c3d4e5f"))


def test_a_link_is_hidden_though_an_earlier_word_holds_it():
    assert {mask("see /bit.ly/john or bit.ly/john") for _ in range(2)} == {"see /bit.ly/john or bit.ly/[path]"}
