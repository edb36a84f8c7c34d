import ast
from pathlib import Path

import numpy as np
import pytest

import textdrift
from textdrift._masking import EXCERPT_BYTES, excerpt, mask
from textdrift._stream.bootstrap import excess_quantile


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("write to a.b+c@mail.example.org.", "write to [email]."),
        ("card 4111-1111-1111-1111, not 4111 1111 1111 1112", "card [number], not [number]"),
        ("call +1 (555) 010-0199 or 01.23.45.67.89", "call [number] or [number]"),
        ("GB82 WEST 1234 5698 7654 32 or DE89370400440532013000", "[account] or [account]"),
        ("see https://me:pw@example.com/reset?token=abc now", "see https://example.com/[path] now"),
        ("电话13800138000谢谢", "电话[number]谢谢"),
        (
            "card 4111,1111,1111,4176 or 4111_1111_1111_4176 or 555\u2212010\u22120199",
            "card [number] or [number] or [number]",
        ),
        ("請聯絡我john@example.com謝謝", "請聯絡我[email]謝謝"),
        ("john%40example.com john\uff20example.com", "[email] [email]"),
        ("open example.com/reset?token=abc and/or wait", "open example.com/[path] and/or wait"),
        ("paid 1,250,000 at 10:30:15", "paid 1,250,000 at 10:30:15"),
        ("https://example.com/café?token=abc x", "https://example.com/[path] x"),
        (
            "https://пример.test/поиск?token=abc https://[::1]/a?t=abc",
            "https://пример.test/[path] https://[::1]/[path]",
        ),
        ("example.com?token=abc example.com:8080/r?t=abc", "example.com/[path] example.com/[path]"),
        ("link_s3://bucket/key?sig=abc 10.0.0.1/r?t=abc", "link_s3://bucket/[path] 10.0.0.1/r/[path]"),
        ("田中@example.jp राम@example.in jose\u0301.garcia@example.com", "[email] [email] [email]"),
        ("paid 12.50 on 2026-03-01 for 3 mugs", "paid 12.50 on 2026-03-01 for 3 mugs"),
    ],
)
def test_masking(text, masked):
    assert mask(text) == masked


def test_a_cut_never_uncovers_part_of_a_private_value():
    for padding in range(EXCERPT_BYTES - 25, EXCERPT_BYTES):
        shown = excerpt("x" * padding + " zq@example.com 4111 1111 1111 1111")
        assert len(shown.encode()) <= EXCERPT_BYTES
        assert "zq" not in shown
        assert "4" not in shown


@pytest.mark.parametrize("decay", [0.1, 0.7, 0.98])
@pytest.mark.parametrize("chance", [0.05, 0.001])
def test_the_saddlepoint_quantile_agrees_with_bootstrap_draws(decay, chance):
    variances = (decay ** np.arange(30)).astype(np.float32)
    draws = (np.random.default_rng(0).normal(size=(300_000, 30)) ** 2 - 1) @ variances
    assert np.mean(draws > excess_quantile(variances, chance)) == pytest.approx(chance, rel=0.2)


def test_the_library_imports_nothing_of_the_application():
    imported = set()
    for path in Path(textdrift.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    assert "numpy" in imported
    assert not imported & {"stream_monitor", "confluent_kafka", "prometheus_client", "typer", "rich", "time", "pickle"}
