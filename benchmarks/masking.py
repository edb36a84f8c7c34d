"""How many planted secrets and people masking hides, how many ordinary words go with them, and what it costs.

A value counts as hidden only if none of its letters and digits is left. The held-out forms are for reporting: never
tune a rule on them.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from importlib import import_module

from textdrift._text.masking import excerpt, hide_people, mask

from .masking_forms.values import Form, is_hidden, people, planted, secrets
from .stopwatch import call
from .table import table
from .tasks import rows

PLANTED = 500
DATA_SETS = ("banking77", "clinc150", "fashion_reviews", "airline_tweets", "slack_chat", "nyt_headlines")
BATCH = 8_000  # as a scorer takes from a backlog
SAMPLE = 25_000  # all of banking77 and CLINC


def published(text: str) -> str:
    return hide_people(excerpt(text))


def rates(title: str, forms: Sequence[Form], hide: Callable[[str], str], show_misses: bool) -> None:
    found = {}
    for form in forms:
        misses = [text for sentence, text in planted(form, PLANTED, seed=0) if not is_hidden(sentence, hide(text))]
        found[form.kind] = 1 - len(misses) / PLANTED
        for text in list(dict.fromkeys(misses))[: 12 if show_misses else 0]:
            print(f"{text!r} -> {hide(text)!r}")
    found["All"] = sum(found.values()) / len(found)
    table(title, ["Kind", "Hidden"], [(kind, f"{rate:.1%}") for kind, rate in found.items()])


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", text))


def ordinary_text(name: str) -> list[str]:
    """No word counts as shared, so this is the most that can be hidden."""
    texts = [row["text"][:500] for row in rows(name) if isinstance(row["text"], str)]
    texts = random.Random(0).sample(texts, min(SAMPLE, len(texts)))
    masked = [mask(text) for text in texts]
    shown: list[str] = []
    scorer = call(lambda: [excerpt.each(texts[start : start + BATCH]) for start in range(0, len(texts), BATCH)]).cpu
    publishing = call(lambda: shown.extend(map(hide_people, masked)), runs=1).cpu
    total = sum(words(text).total() for text in texts)
    lost = [sum((words(a) - words(b)).total() for a, b in zip(texts, after, strict=True)) for after in (masked, shown)]
    return [
        name,
        *(f"{n / total:.2%}" for n in lost),
        *(f"{cpu / len(texts) * 1e6:.1f}" for cpu in (scorer, publishing)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "part", choices=["plain", "varied", "spoken", "held_out", "ordinary"], help="a set of forms, or real text"
    )
    parser.add_argument("--misses", action="store_true", help="print some of the values that were not hidden")
    options = parser.parse_args()
    if options.part == "ordinary":
        header = ["Data", "Words hidden in a scorer", "When published", "µs a text in a scorer", "µs to publish"]
        table("Ordinary text", header, map(ordinary_text, DATA_SETS))
    else:
        forms = import_module(f".masking_forms.{options.part}", __package__)
        rates("Before a text leaves a scorer", secrets(forms), excerpt, options.misses)
        rates("Before a text is published", people(forms), published, options.misses)


if __name__ == "__main__":
    main()
