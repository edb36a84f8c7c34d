"""`textdrift report`: one HTML page about a file, or about a running monitor."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from . import kafka_options as kafka
from . import options
from .reading_options import FileOptions, OptionalFiles

if TYPE_CHECKING:
    from textdrift import Baseline, MonitorSettings

    from ..files import FileReader
    from ..web.report.page import Report


def command(
    baseline_path: options.BaselineArgument,
    files: OptionalFiles = None,
    *,
    output: Annotated[Path, Option("--output", "-o", metavar="OUT.html", help="Where to write the page.")],
    reading: FileOptions,
    false_alarm_every: options.FalseAlarmEvery = None,
    min_share: options.MinShare = None,
    mask: options.Mask = None,
    offsets_only: options.OffsetsOnly = False,
    device: options.Device = None,
    monitor: Annotated[
        str | None, Option(metavar="NAME", help="In place of FILE: the monitor whose output topics to read.")
    ] = None,
    servers: kafka.Servers = None,
    config: kafka.Config = None,
    properties: kafka.Properties = None,
    prefix: kafka.Prefix = None,
) -> None:
    """Write one page that says what changed, from a file or from a monitor's output topics."""
    from textdrift import Baseline, InputError, Masking, write_whole

    from .. import console
    from ..web.pages.verdict import standing

    if (not files) == (monitor is None) or (files and any((servers, config, properties, prefix))):
        raise InputError("give either FILE, or --monitor with --bootstrap-servers or --config.")
    if output.suffix.lower() not in (".html", ".htm") or not output.parent.is_dir():
        raise InputError(f"cannot write {output}. Give -o a path that ends in .html, in a folder that exists.")
    if files:
        masking = Masking(mask or (), offsets_only)
        settings = options.monitor_settings(false_alarm_every=false_alarm_every, min_share=min_share, masking=masking)
        baseline = options.load_baseline(baseline_path, reading.probabilities_field, device)
        report = _from_file(baseline, settings, reading.reader(files, baseline))
    else:
        import logging

        from ..kafka.names import Names
        from ..kafka.process import discreet
        from ..web.report.from_topics import gather

        if mask or offsets_only or false_alarm_every is not None or min_share is not None:
            raise InputError("a monitor's report shows what it published. Give masking and alarm options to `run`.")
        assert monitor is not None
        connection = kafka.settings_from(config, servers=servers, properties=properties, prefix=prefix)
        baseline = Baseline.load(baseline_path)
        with discreet(connection, logging.ERROR):
            report = gather(baseline, connection.output, Names(connection.prefix, monitor))
    write_whole(output, report.html().encode())
    console.say(f"{' '.join(standing(report.history, report.read_at).sentences)} Wrote {output}")


def _from_file(baseline: "Baseline", settings: "MonitorSettings", reader: "FileReader") -> "Report":
    from textdrift import Monitor

    from .. import console
    from ..files.replay import Replay
    from ..web.report.from_file import replay
    from ..web.report.page import Report

    with console.progress(ticking=False) as progress:
        rows = Replay(reader, progress)
        history, traffic, cut = replay(Path(reader.name).name, Monitor(baseline, settings), rows)
    console.note(reader.tally.describe(cut))
    rows.require_enough()
    rows.require_mostly_usable()
    skipped = reader.tally.rejected.total()
    return Report(history, baseline, f"Records skipped as unusable: {skipped:,}." if skipped else "", traffic)
