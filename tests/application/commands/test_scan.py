import random
import re
from datetime import datetime

import pytest
from typer import BadParameter

from stream_monitor.commands.options import count
from textdrift import Baseline, DriftEvent, Monitor, MonitorSettings


@pytest.fixture
def drifting(corpus):
    """Normal messages, then only new topics."""
    return corpus.held_out + corpus.novel


def test_a_fifth_of_new_intents_starts_one_episode(cli, json_lines, banking_baseline, banking, save):
    rng = random.Random(0)
    after = rng.sample(rng.sample(banking.held_out, 2_400) + banking.novel[:600], 3_000)
    events = json_lines(cli("scan", banking_baseline, save(banking.held_out[:3_000] + after), "--json"))
    (started,) = (event for event in events if event["type"] == "textdrift.drift.started")
    assert started["data"]["seen"] > 3_000


def test_events_are_the_librarys_and_point_at_rows(cli, json_lines, corpus_baseline, drifting, save):
    records = [{"text": None}] * 7 + drifting
    result = cli("scan", corpus_baseline, save(records), "--json", "--fail-on-drift")
    events = json_lines(result, status=3)
    expected = Monitor(Baseline.load(corpus_baseline)).update(drifting)
    assert [(event["type"], event["data"]["seen"]) for event in events] == [(one.type, one.seen) for one in expected]
    examples = events[0]["data"]["examples"]
    assert examples
    assert all(records[example["row"]][:8] == example["text"][:8] for example in examples)
    assert "7 missing_text (rows 0, 1, 2, 3, 4, ...)" in result.stderr
    assert json_lines(cli("scan", corpus_baseline, save(records), "--json")) == events


def test_a_long_file_gives_what_it_gives_through_a_pipe(cli, json_lines, corpus_baseline, corpus, save):
    """A file's batches are larger, and are scored in other processes."""
    rng = random.Random(0)
    texts = rng.choices([*corpus.held_out, " ", "long " * 500], k=11_000) + rng.choices(corpus.novel, k=1_500)
    path = save(texts)
    from_file = cli("scan", corpus_baseline, path, "--json")
    from_pipe = cli("scan", corpus_baseline, "-", "--json", input=path.read_text())
    told = [[event["data"] | {"monitor": ""} for event in json_lines(result)] for result in (from_file, from_pipe)]
    assert told[0]
    assert told[0] == told[1]
    assert from_file.stderr.replace(str(path), "standard input") == from_pipe.stderr


def test_an_events_time_is_that_of_the_text_that_raised_it(cli, json_lines, corpus_baseline, drifting, save):
    start = 1_700_000_000
    records = [{"text": text, "at": start + 60 * row, "live": True} for row, text in enumerate(drifting)]
    noise = [{"text": "a load test", "at": start, "live": False}] * 1_900
    options = "--time-field", "at", "--filter", "live=true", "--json"
    events = json_lines(cli("scan", corpus_baseline, save(records + noise), *options))
    assert events
    for event in events:
        assert datetime.fromisoformat(event["time"]).timestamp() == records[event["data"]["seen"] - 1]["at"]

    newest_first = json_lines(cli("scan", corpus_baseline, save(noise + records[::-1]), *options))
    assert [(one["type"], one["time"]) for one in newest_first] == [(one["type"], one["time"]) for one in events]
    example = newest_first[0]["data"]["examples"][0]
    assert (noise + records[::-1])[example["row"]]["text"][:8] == example["text"][:8]


def test_plain_output_tells_the_story(cli, corpus_baseline, drifting, save):
    result = cli("scan", corpus_baseline, save(drifting))
    assert result.returncode == 0
    for part in (
        "Drift started after",
        "Share:",
        "Words:",
        "Examples:",
        f"1 episode of drift in {len(drifting)} texts",
    ):
        assert part in result.stdout


def test_an_incident_that_reaches_page_is_shown_and_fails(cli, corpus_baseline, corpus, save):
    rng, usual = random.Random(0), corpus.reference + corpus.held_out
    surge = rng.sample(rng.sample(usual, 1_400) + [f"{text} #outage" for text in corpus.novel[:100]], 1_500)
    file = save(rng.choices(usual, k=6_000) + surge)
    result = cli("scan", corpus_baseline, file, "--fail-on-drift")
    assert result.returncode == 3
    assert re.search(r"Incident \w+ after [\d,]+ texts \(page, ", result.stdout)
    assert re.match(r"\d+ incidents?: [1-9]\d* reached page", result.stdout.splitlines()[-1])


def test_normal_traffic_passes(cli, corpus_baseline, corpus, save):
    result = cli("scan", corpus_baseline, save(corpus.held_out), "--fail-on-drift")
    assert (result.returncode, result.stdout) == (0, f"No drift in {len(corpus.held_out)} texts.\n")


@pytest.mark.parametrize(
    ("option", "settings"),
    [
        (["--false-alarm-every", "1e2"], {"false_alarm_every": 100}),
        (["--min-share", 0.99], {"min_share": 0.99}),
        (["--conversation-field", "chat"], {}),
    ],
)
def test_each_option_reaches_the_monitor(cli, json_lines, corpus_baseline, corpus, drifting, save, option, settings):
    chats = [None] * len(corpus.held_out) + [number // 50 for number in range(len(corpus.novel))]
    file = save({"text": text, "chat": chat} for text, chat in zip(drifting, chats, strict=True))
    baseline = Baseline.load(corpus_baseline)

    def raised(settings, conversations):
        events = Monitor(baseline, MonitorSettings(**settings)).update(drifting, conversations)
        return [(event.seen, list(event.tests)) for event in events if isinstance(event, DriftEvent)]

    events = json_lines(cli("scan", corpus_baseline, file, "--json", *option))
    printed = [(event["data"]["seen"], event["data"]["tests"]) for event in events if ".drift." in event["type"]]
    assert printed == raised(settings, None if settings else chats)
    assert printed != raised({}, None)


def test_bad_options_are_refused(cli, refusal, corpus_baseline, drifting, save):
    file = save(drifting)
    assert "min_share" in refusal(cli("scan", corpus_baseline, file, "--min-share", 5))
    assert "Its fields are: text" in refusal(cli("scan", corpus_baseline, file, "--conversation-field", "chat"))


def test_counts_are_read_as_people_type_them():
    assert set(map(count, ["1500000", "1,500,000", "1_500_000", "1.5e6", "1.5E+6"])) == {1_500_000}
    for text in ("1,5", "2.5", "1e999", "nan", "many", ""):
        with pytest.raises(BadParameter, match="whole number"):
            count(text)


def test_too_little_data_is_no_verdict(cli, refusal, corpus_baseline, corpus, save):
    message = refusal(cli("scan", corpus_baseline, save(corpus.held_out[:20])))
    assert "too little data" in message
    assert f"the minimum is {Monitor.MIN_TEXTS:,}" in message


def test_a_mostly_rejected_file_is_an_incident_and_an_error(cli, corpus_baseline, corpus, save):
    result = cli("scan", corpus_baseline, save(corpus.held_out + [{"text": 1}] * 2_000))
    assert result.returncode == 2
    assert "1 reached page" in result.stdout and "No drift" not in result.stdout
    assert "2,000 not_text" in result.stderr
    assert "was rejected" in result.stderr
