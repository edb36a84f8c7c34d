from itertools import cycle, islice

import pytest

from textdrift import Baseline, Monitor

COUNT = 1_200
COLUMNS = {
    "times": ("--time-field", range(1_700_000_000, 1_700_000_000 + COUNT)),
    "conversations": ("--conversation-field", range(COUNT)),
    "segments": ("'tenant'", {"tenant": [row % 3 for row in range(COUNT)]}),
}


@pytest.fixture(scope="module")
def baseline(corpus):
    columns = {"times": COLUMNS["times"][1][:200], "conversations": range(200), "segments": {"tenant": [0, 1] * 100}}
    return Baseline.fit(corpus.reference[:200], **columns)


def warnings_of(baseline, corpus, caplog, **columns):
    Monitor(baseline).update(list(islice(cycle(corpus.held_out), COUNT)), **columns)
    return caplog.messages


@pytest.mark.parametrize("absent", [None, *COLUMNS])
def test_a_column_that_only_the_reference_had_is_warned_of(baseline, corpus, caplog, absent):
    columns = {name: values for name, (_, values) in COLUMNS.items() if name != absent}
    warnings = warnings_of(baseline, corpus, caplog, **columns)
    assert [COLUMNS[absent][0] in warning for warning in warnings] == ([True] if absent else [])


def test_a_fresh_value_in_every_text_is_warned_of_once_however_small_the_calls(corpus_baseline, corpus, caplog):
    monitor = Monitor(Baseline.load(corpus_baseline))
    for call in range(12):
        monitor.update(
            corpus.held_out[:100], segments={"request": range(100 * call, 100 * call + 100), "a": ["b"] * 100}
        )
    (warning,) = caplog.messages
    assert "'request' has a fresh value in nearly every record" in warning
