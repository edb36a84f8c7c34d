"""`textdrift sample`: the texts of a file that are most worth labelling."""

from typing import Annotated, Literal

from typer import Option

from . import options


def command(
    baseline_path: options.BaselineArgument,
    file: options.FileArgument,
    count: Annotated[int, Option("-n", "--count", metavar="N", help="The most texts to pick.")] = 20,
    sampler: Annotated[
        Literal["coverage", "umap"] | None, Option(help="umap is the published way.", show_default="the baseline's")
    ] = None,
    text_field: options.TextField = "text",
    probabilities_field: options.ProbabilitiesField = None,
    mask: options.Mask = None,
    offsets_only: options.OffsetsOnly = False,
    file_format: options.FileFormat = None,
    encoding: options.Encoding = "utf-8",
    as_json: options.Json = False,
) -> None:
    """Pick representatives of what drifted in a file, best first, with private details masked."""
    from textdrift import Masking, sample

    from .. import console
    from ..files import FileReader
    from ..files.columns import columns
    from ..records import sample_record

    masking = Masking(mask or (), offsets_only)
    baseline = options.load_baseline(baseline_path, probabilities_field)
    reader = FileReader(file, text_field, format=file_format, encoding=encoding, probabilities=probabilities_field)
    with console.progress() as report:
        texts, probabilities = columns(reader, report, baseline.needs_probabilities)
        found = sample(baseline, texts, count, probabilities=probabilities, sampler=sampler, masking=masking)
    console.note(reader.tally.describe())
    records = [sample_record(one, None) for one in found]
    console.write_json(records) if as_json else console.show_samples(records)
    if not records:
        console.note(f"Nothing in {reader.name} stands out from the reference.")
