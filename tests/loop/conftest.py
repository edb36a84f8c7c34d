import json
import random

import pytest

from tests.cli.conftest import json_lines, refusal, save  # noqa: F401
from tests.kafka.conftest import embedded, make_site  # noqa: F401
from textdrift import Baseline


@pytest.fixture(scope="session")
def shop(corpus_baseline):
    return Baseline.load(corpus_baseline)


@pytest.fixture(scope="session")
def bank(banking_baseline):
    return Baseline.load(banking_baseline)


@pytest.fixture(scope="session")
def intent_of(dataset):
    return {row["text"]: row["label"] for row in dataset("banking77")}


@pytest.fixture(scope="session")
def mixed():
    """`mixed(usual, other)` is both lists in a seeded order."""
    return lambda usual, other: random.Random(0).sample([*usual, *other], len(usual) + len(other))


@pytest.fixture(scope="session")
def drifting(corpus, mixed):
    """500 normal messages of the demo corpus, then 750 of which a third are new."""
    return (corpus.held_out + corpus.held_out[:1]) + mixed(corpus.held_out, corpus.novel)


@pytest.fixture(scope="session")
def validate(pytestconfig):
    import jsonschema

    return lambda name, record: jsonschema.validate(
        record, json.loads((pytestconfig.rootpath / "schemas" / f"{name}.json").read_text())
    )
