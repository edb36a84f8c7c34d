"""BERTopic and textdrift on one slice of the headlines, which holds two of the well-known events."""

import json
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from ..table import table
from . import measures, streams
from .watchers import Alarm, Textdrift

PEER = Path(__file__).parents[1] / "peers" / "topic_model.py"
FIRST, REFERENCE, WATCHED, BATCH = 12_000, 3_000, 3_000, 500


def _bertopic(texts: list[str]) -> tuple[list[Alarm], float]:
    with tempfile.TemporaryDirectory() as folder:
        job, result = Path(folder, "job.json"), Path(folder, "result.json")
        job.write_text(json.dumps({"texts": texts, "reference": REFERENCE, "batch": BATCH}))
        subprocess.run(["uv", "run", "--quiet", "--script", PEER, job, result], check=True)
        found = json.loads(result.read_text())
    topics = enumerate(found["topics"])
    return [Alarm(str(number), one["seen"], tuple(one["words"]), False, False) for number, one in topics], found["cpu"]


def _textdrift(stream: streams.Stream) -> tuple[list[Alarm], float]:
    """Its time includes scoring, as BERTopic's does."""
    watcher = Textdrift(stream.baseline)
    watcher.learn([stream.rows[:REFERENCE]])
    started = time.process_time()
    rows = stream.baseline.observe(stream.rows.text[REFERENCE:].tolist())[1]
    return watcher.watch(replace(rows, time=stream.rows.time[REFERENCE:])), time.process_time() - started


def bertopic() -> None:
    whole = streams.real("nyt_headlines")
    stream = replace(whole, rows=whole.rows[FIRST : FIRST + REFERENCE + WATCHED], reference=REFERENCE)
    events = {pattern: rows for pattern, rows in streams.known_events(stream).items() if len(rows)}
    results = {"textdrift": _textdrift(stream), "BERTopic": _bertopic(stream.rows.text.tolist())}
    header = ["", "Incidents or new topics", *(f"Texts until `{one.pattern}`" for one in events), "CPU-seconds"]
    rows = (
        [name, measures.count(alarms)[0], *measures.until_named(alarms, events), f"{cpu:.2f}"]
        for name, (alarms, cpu) in results.items()
    )
    table(f"{WATCHED:,} headlines, after {REFERENCE:,} others", header, rows)
