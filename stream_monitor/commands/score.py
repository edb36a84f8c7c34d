"""`textdrift score`: how strange each text of a file is."""

import sys
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from . import options
from .reading_options import FileOptions, FilesArgument

if TYPE_CHECKING:
    from textdrift import Baseline, Records, Scores

_HEADING = f"{'row':>7}  {'score':>7}  {'p':>7}  drifted  text"


def command(
    baseline_path: options.BaselineArgument,
    files: FilesArgument,
    reading: FileOptions,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Score each text of a file against a baseline."""
    from textdrift import FLAG_LEVEL, in_processes

    from .. import console

    baseline = options.load_baseline(baseline_path, reading.probabilities_field, device)
    reader = reading.reader(files, baseline)
    drifted = cut = 0
    scoring = partial(_scored, baseline, as_json)
    with console.progress(enabled=not sys.stdout.isatty(), ticking=False) as report:
        batches = reader.reporting(report, "Scoring")
        # Processes read ahead, which would hold back the results of a pipe that stays open.
        for number, result in enumerate(map(scoring, batches) if reader.is_pipe else in_processes(scoring, batches)):
            drifted, cut = drifted + result.drifted, cut + result.cut
            if isinstance(result.output, bytes):
                console.write_bytes(result.output)
            else:
                console.write_lines([_HEADING] * (number == 0) + result.output)
    console.note(reader.tally.describe(cut))
    usable = reader.tally.texts
    chance = f" About {FLAG_LEVEL:.0%} do by chance in traffic like the reference."
    rule = chance if baseline.info.threshold == "conformal" else " The thresholds are three-sigma."
    console.note(f"{drifted:,} of {usable:,} texts drifted ({drifted / usable:.1%}).{rule}")


class _Scored(NamedTuple):
    output: bytes | list[str]
    """JSON Lines, or lines for people."""
    drifted: int
    cut: int


def _scored(baseline: "Baseline", as_json: bool, batch: "Records") -> _Scored:
    from ..console import json_lines

    records: list[dict[str, Any]] = [{"row": row, "rejected": reason} for row, reason in batch.rejected.items()]
    drifted = cut = 0
    if batch.texts:
        scores = baseline.score(batch)
        drifted, cut = int(scores.drifted.sum()), int(scores.cut.sum())
        records = sorted(records + _records(batch, scores), key=itemgetter("row"))
    return _Scored(json_lines(records) if as_json else _lines(records, batch), drifted, cut)


def _records(batch: "Records", scores: "Scores") -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = [
        {"row": row, "score": score, "p_value": p_value, "drifted": drifted, "detectors": {}}
        for row, score, p_value, drifted in zip(
            batch.positions.tolist(),
            scores.score.tolist(),
            scores.p_value.tolist(),
            scores.drifted.tolist(),
            strict=True,
        )
    ]
    if batch.parts:
        records = [{"row": one["row"], "part": part} | one for one, part in zip(records, batch.parts, strict=True)]
    for name, detector in scores.detectors.items():
        for record, score, p_value in zip(records, detector.score.tolist(), detector.p_value.tolist(), strict=True):
            record["detectors"][name] = {"score": score, "p_value": p_value}
    return records


def _lines(records: list[dict[str, Any]], batch: "Records") -> list[str]:
    from ..console import printable

    texts = map("{}: {}".format, batch.parts, batch.texts) if batch.parts else iter(batch.texts)
    return [
        f"{record['row']:>7}  rejected: {record['rejected']}"
        if "rejected" in record
        else f"{record['row']:>7}  {record['score']:>7.2f}  {record['p_value']:>7.4f}  "
        f"{'yes' if record['drifted'] else 'no':<7}  {printable(next(texts), 80)}"
        for record in records
    ]
