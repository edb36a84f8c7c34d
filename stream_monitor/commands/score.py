"""`textdrift score`: how strange each text of a file is."""

import sys
from typing import TYPE_CHECKING, Any

from . import options

if TYPE_CHECKING:
    from textdrift import Scores

    from ..files import Batch

_HEADING = f"{'row':>7}  {'score':>7}  {'p':>7}  drifted  text"


def command(
    baseline_path: options.BaselineArgument,
    file: options.FileArgument,
    text_field: options.TextField = "text",
    probabilities_field: options.ProbabilitiesField = None,
    file_format: options.FileFormat = None,
    encoding: options.Encoding = "utf-8",
    as_json: options.Json = False,
) -> None:
    """Score each text of a file against a baseline."""
    from textdrift import FLAG_LEVEL

    from .. import console
    from ..files import FileReader

    baseline = options.load_baseline(baseline_path, probabilities_field)
    reader = FileReader(file, text_field, format=file_format, encoding=encoding, probabilities=probabilities_field)
    drifted = cut = 0
    with console.progress(enabled=not sys.stdout.isatty()) as report:
        for number, batch in enumerate(reader):
            records: list[dict[str, Any]] = [{"row": row, "rejected": reason} for row, reason in batch.rejected]
            if batch.texts:
                scores = baseline.score(batch.texts, probabilities=batch.values.get("probabilities"))
                drifted += int(scores.drifted.sum())
                cut += int(scores.cut.sum())
                records = sorted(records + _records(batch, scores), key=lambda record: record["row"])
            if as_json:
                console.write_json(records)
            else:
                console.write_lines([_HEADING] * (number == 0) + _lines(records, batch))
            report("Scoring", *reader.progress)
    console.note(reader.tally.describe(cut))
    usable = reader.tally.usable
    chance = f" About {FLAG_LEVEL:.0%} do by chance in traffic like the reference."
    rule = chance if baseline.info.threshold == "conformal" else " The thresholds are three-sigma."
    console.note(f"{drifted:,} of {usable:,} texts drifted ({drifted / usable:.1%}).{rule}")


def _records(batch: "Batch", scores: "Scores") -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = [
        {"row": row, "score": score, "p_value": p_value, "drifted": drifted, "detectors": {}}
        for row, score, p_value, drifted in zip(
            batch.rows, scores.score.tolist(), scores.p_value.tolist(), scores.drifted.tolist(), strict=True
        )
    ]
    for name, detector in scores.detectors.items():
        for record, score, p_value in zip(records, detector.score.tolist(), detector.p_value.tolist(), strict=True):
            record["detectors"][name] = {"score": score, "p_value": p_value}
    return records


def _lines(records: list[dict[str, Any]], batch: "Batch") -> list[str]:
    from ..console import printable

    texts = iter(batch.texts)
    return [
        f"{record['row']:>7}  rejected: {record['rejected']}"
        if "rejected" in record
        else f"{record['row']:>7}  {record['score']:>7.2f}  {record['p_value']:>7.4f}  "
        f"{'yes' if record['drifted'] else 'no':<7}  {printable(next(texts), 80)}"
        for record in records
    ]
