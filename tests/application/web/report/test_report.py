"""`textdrift report`, as Chromium shows it."""

import csv
import html
import json
import random
import re
import resource
import time

import numpy as np
import pytest

from stream_monitor.web.report.from_file import replay
from stream_monitor.web.report.layout import lay_out
from stream_monitor.web.report.page import Report
from tests.support.browser import overflow
from tests.support.published import Publisher
from tests.support.site import as_json
from textdrift import Baseline, Monitor, Records

MARKUP = '</title></svg><img src=x onerror="document.title=1"><script>1</script> {{7*7}} &amp; \x00'
NEW_YEAR = 1_767_225_600


def texts(page, selector):
    return page.locator(selector).all_text_contents()


@pytest.fixture
def write(cli, corpus_baseline, tmp_path):
    """`write(*arguments)` writes a report, and returns its path."""

    def run(*arguments):
        done = cli("report", corpus_baseline, *arguments, "-o", tmp_path / "report.html")
        assert done.returncode == 0, done.stderr
        return tmp_path / "report.html"

    return run


@pytest.fixture
def report(write, visit):
    def look(*arguments):
        page = visit(write(*arguments).as_uri())
        assert page.locator("script, img, link, iframe, [onerror], [src]").count() == 0
        assert overflow(page) == 0
        return page

    return look


def test_drift_in_a_file_is_told_as_scan_tells_it(report, cli, corpus_baseline, save, drifting):
    page = report(path := save(drifting))
    verdict = re.search(r"About [2-4]\d% of traffic is drifting", cli("scan", corpus_baseline, path).stdout)[0]
    assert verdict in page.inner_text("#monitor > header")
    assert re.search(r"The drift began near text [45]\d\d\.", page.inner_text("#monitor > header"))
    assert all(topic.startswith("New") for topic in texts(page, ".topics h3"))
    assert {"ticket", "tickets", "battery", "recall"} & {word.lower() for word in texts(page, "mark")}
    assert page.locator("#map circle").count() > 1_400
    shade, plot = (page.locator(f".drift-chart {one}").bounding_box() for one in (".shade", ".plot"))
    assert (shade["x"] - plot["x"]) / plot["width"] == pytest.approx(500 / len(drifting), abs=0.08)

    page.click("text=Samples to label")
    with page.expect_download() as download:
        page.click(".episode a[download]")
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert len(rows) >= 10
    assert sum(row["text"] == drifting[int(row["row"])] for row in rows) > 0.7 * len(rows)  # others are masked


def test_incidents_in_a_file_are_those_of_scan(report, cli, json_lines, corpus_baseline, corpus, save, draw):
    recall = [text for text in corpus.novel if "recall" in text.lower()]
    path = save(draw(6_000, corpus.reference + corpus.held_out) + draw(700, corpus.held_out, recall, 0.15))
    events = [one["data"] for one in json_lines(cli("scan", corpus_baseline, path, "--json"))]
    severities = {data["incident"]: data["severity"] for data in events if "incident" in data}
    paging = next(name for name, severity in severities.items() if severity == "page")
    page = report(path)
    assert page.locator(".rows li").count() == len(severities)
    assert page.is_hidden(f"#incident-{paging}")
    page.click(f".rows a[href='#incident-{paging}']")
    assert page.is_hidden("#monitor")
    assert "recall" in page.inner_text(f"#incident-{paging} h1")
    assert re.search(r"Began\s+text [56],\d\d\d", page.inner_text(f"#incident-{paging} .facts"))
    assert overflow(page) == 0


def test_times_are_used_where_there_are_any(report, save, drifting):
    records = [{"text": text, "at": NEW_YEAR + 60 * row} for row, text in enumerate(drifting)]
    page = report(save(records), "--time-field", "at")
    assert re.search(r"The drift began near 1 Jan 2026, 0[789]:\d\d UTC\.", page.inner_text("#monitor > header"))
    assert "12:00" in texts(page, ".drift-chart .ticks span")


def test_an_episode_that_ended_is_still_described(report, save, drifting, corpus):
    page = report(save(drifting + random.Random(0).choices(corpus.held_out, k=4_000)), "--offsets-only")
    assert "No drift now. There was 1 episode before." in page.inner_text("#monitor > header")
    assert texts(page, ".topics h3")
    assert all(re.fullmatch(r"\[hidden\] row \d+", quote) for quote in texts(page, "blockquote"))
    assert not re.search("battery|recall|ticket", page.content(), re.IGNORECASE)


def test_no_drift(report, save, corpus):
    page = report(save([*corpus.held_out, ""]))
    assert page.inner_text("h1") == "No drift in 499 texts."
    assert "skipped as unusable: 1" in page.inner_text("header")
    assert not texts(page, "blockquote")


def test_message_text_stays_text(report, embedded, shop):
    """From the topics, since a file's markup is cleaned away before it is published."""
    now, text = time.time(), f"{MARKUP} {'w' * 200}"
    monitor, examples = Publisher("shop", now - 600), [{"text": text, "row": 1}]
    topic = {"kind": "appeared", "name": text, "words": [text], "share": 0.1, "usual_share": 0, "examples": examples}
    incident = monitor.incident("started", MARKUP, now - 500, now, text, examples=examples, baseline=shop.id)
    records = {
        "events": [incident, monitor.drift("started", now - 500, now, topics=[topic], examples=examples)],
        "samples": [],
        "metrics": [monitor.verdict(now + 9, 0.1, baseline=shop.id)],
    }
    for kind, published in records.items():
        embedded.create(topic=f"{embedded.prefix}.{kind}")
        embedded.send([value for value, _ in published], topic=f"{embedded.prefix}.{kind}", key="shop")
    page = report("--bootstrap-servers", embedded.broker.address, "--prefix", embedded.prefix, "--monitor", "shop")
    for shown in (texts(page, "blockquote"), texts(page, "#map .dots title"), texts(page, ".incident h1")):
        assert shown
        assert all(one.startswith(MARKUP[:-1]) for one in shown)


def test_a_files_name_stays_text_and_its_addresses_are_masked(report, save, corpus):
    page = report(save([f"{text} zq@example.com" for text in corpus.novel * 2], "<img src=x>.jsonl"))
    assert "<img src=x>.jsonl" in page.inner_text("#monitor > header")
    assert texts(page, "blockquote")
    assert "zq@" not in page.content()


def test_only_published_texts_reach_the_page(write, save, drifting):
    """Each message names another person, and only publishing hides those."""
    rng = random.Random(0)
    people = ["Zor" + "".join(rng.choices("aeioulmnrt", k=6)) for _ in drifting]
    messages = [f"My name is {name}. {text}" for name, text in zip(people, drifting, strict=True)]
    page = html.unescape(write(save(messages)).read_text("utf-8"))
    assert "My name is" in page
    assert not [name for name in people if name in page]


def test_parts_have_a_chart_each(visit, corpus, drifting, tmp_path):
    baseline = Baseline.fit({"prompt": corpus.reference[:500], "response": corpus.reference[500:]})
    usual = random.Random(0).choices(corpus.held_out, k=len(drifting))
    records = Records.of({"prompt": usual, "response": drifting})
    history, traffic, _ = replay("chat", monitor := Monitor(baseline), [records])
    assert (history.seen, history.verdict.drifted_share) == (monitor.view.seen, monitor.view.summary.drifted_share)
    (tmp_path / "two.html").write_text(Report(history, baseline, traffic=traffic).html(), "utf-8")
    page = visit((tmp_path / "two.html").as_uri())
    assert "of traffic is drifting in response." in page.inner_text("#monitor > header")
    assert texts(page, ".drift-chart b") == ["Drift of prompt", "Drift of response"]
    assert [chart.locator(".shade").count() for chart in page.locator(".drift-chart").all()] == [0, 1]


def test_from_a_monitors_topics(report, embedded, cli, refusal, corpus_baseline, drifting, tmp_path):
    embedded.create()
    run = embedded.run(corpus_baseline).ready()
    embedded.send(as_json(drifting))
    embedded.wait_until_seen(len(drifting))
    run.stop()
    topics = [event for event in embedded.read("events") if ".drift." in event["type"]][-1]["data"]["topics"]
    embedded.send([b"not JSON", b'{"data": 1}'], topic=f"{embedded.prefix}.events", key=embedded.topic)
    place = "--bootstrap-servers", embedded.broker.address, "--prefix", embedded.prefix
    page = report(*place, "--monitor", embedded.topic)
    assert "of traffic is drifting." in page.inner_text("#monitor > header")
    assert len(texts(page, ".topics h3")) == len(topics) > 0
    assert all(f"{embedded.topic}/0, offset " in quote for quote in texts(page, "blockquote"))
    assert len(texts(page, "#map .dots title")) >= 20
    wrong = cli("report", corpus_baseline, *place, "--monitor", "other", "-o", tmp_path / "other.html")
    assert "no verdict of the monitor other" in refusal(wrong)


def test_a_quiet_monitor_is_not_lost_among_busy_ones(write, embedded, shop):
    now = time.time()
    quiet, busy = Publisher("quiet", now - 600), Publisher("busy", now - 600)
    for kind in ("events", "samples", "metrics"):
        embedded.create(topic=f"{embedded.prefix}.{kind}")
    event = json.loads(quiet.drift("started", now - 500, now - 400, baseline=shop.id, topics=[])[0])
    event["data"] |= {"drifted_share_interval": [0.1, 0.14]}
    events, metrics = f"{embedded.prefix}.events", f"{embedded.prefix}.metrics"
    embedded.send([json.dumps(event).encode()], topic=events, key="quiet")
    embedded.send([quiet.verdict(now - 400, 0.12, baseline=shop.id)[0]], topic=metrics, key="quiet")
    embedded.send([busy.record("drift.updated", now)[0]] * 2_100, topic=events, key="busy")
    page = write("--bootstrap-servers", embedded.broker.address, "--prefix", embedded.prefix, "--monitor", "quiet")
    assert "<b>Episode 1</b>" in page.read_text("utf-8")


def test_refusals_write_nothing(cli, refusal, save, corpus_baseline, corpus, tmp_path):
    few, out = save(corpus.held_out[:100]), tmp_path / "out.html"
    assert "too little data" in refusal(cli("report", corpus_baseline, few, "-o", out))
    assert "either FILE" in refusal(cli("report", corpus_baseline, "-o", out))
    assert "ends in .html" in refusal(cli("report", corpus_baseline, few, "-o", few))
    assert not out.exists()


def test_a_failed_write_keeps_the_previous_report(cli, refusal, save, corpus_baseline, corpus, tmp_path):
    (out := tmp_path / "out.html").write_text("yesterday's")

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    done = cli("report", corpus_baseline, save(corpus.held_out), "-o", out, preexec_fn=fill_the_disk)
    assert f"cannot write {out}" in refusal(done)
    assert out.read_text() == "yesterday's"


def test_the_map_keeps_neighbours_together(shop, corpus):
    places, labels = lay_out(shop.observe(corpus.reference)[1].vector), np.array(corpus.labels)
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(axis=1)[:, 1]
    chance = sum(np.mean(labels == label) ** 2 for label in set(labels))
    assert np.mean(labels[nearest] == labels) > 3 * chance
