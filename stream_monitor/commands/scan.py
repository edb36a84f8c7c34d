"""`textdrift scan`: replay a file through the monitor that `run` uses."""

from itertools import chain
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from . import options
from .reading_options import FileOptions, FilesArgument

if TYPE_CHECKING:
    from textdrift import View

DRIFT_FOUND = 3


def command(
    baseline_path: options.BaselineArgument,
    files: FilesArgument,
    reading: FileOptions,
    false_alarm_every: options.FalseAlarmEvery = None,
    min_share: options.MinShare = None,
    mask: options.Mask = None,
    offsets_only: options.OffsetsOnly = False,
    fail_on_drift: Annotated[
        bool,
        Option(
            "--fail-on-drift",
            help=f"Exit with status {DRIFT_FOUND} if there was any drift, or an incident reached page.",
        ),
    ] = False,
    device: options.Device = None,
    as_json: options.Json = False,
) -> None:
    """Replay a file, in order, as a stream, and report incidents and drift."""
    from textdrift import Masking, Monitor

    from .. import console
    from ..cloud_events import cloud_event
    from ..files.replay import Replay

    masking = Masking(mask or (), offsets_only)
    settings = options.monitor_settings(false_alarm_every=false_alarm_every, min_share=min_share, masking=masking)
    baseline = options.load_baseline(baseline_path, reading.probabilities_field, device)
    monitor = Monitor(baseline, settings)
    reader = reading.reader(files, baseline)
    name = "stdin" if files == ["-"] else console.printable(PurePath(files[0]).name.partition(".")[0]) or "file"
    incidents = console.IncidentLog()
    with console.progress(ticking=False) as report:
        rows = Replay(reader, report)
        # `watch` reads ahead, which would hold back the events of a pipe that stays open.
        events = (
            chain.from_iterable(map(monitor.update, rows)) if reader.is_pipe else monitor.watch(rows, processes=True)
        )
        for raised in events:
            event = cloud_event(raised, monitor=name, baseline=baseline.id, generation=0, locate=None)
            is_news = incidents.add(event)
            console.write_json([event]) if as_json else console.show_event(event, brief=not is_news)

    tally = reader.tally
    console.note(tally.describe(monitor.cut))
    rows.require_enough()
    view = monitor.view
    verdict = _incidents(view, incidents.count, incidents.pages)
    if view.episodes or not tally.mostly_rejected:  # a few usable texts cannot vouch for the rest
        verdict += _drift(view) + _swing(view)
    if verdict:
        (console.note if as_json else console.say)(verdict.strip())
    if (view.episodes or incidents.pages) and fail_on_drift:
        raise Exit(DRIFT_FOUND)
    rows.require_mostly_usable()


def _incidents(view: "View", count: int, pages: int) -> str:
    if not count:
        return ""
    return f"{count:,} incident{'s' * (count > 1)}: {pages:,} reached page, {len(view.incidents):,} still open. "


def _drift(view: "View") -> str:
    if not view.episodes:
        return f"No drift in {view.seen:,} texts."
    state = f"About {view.episode.drifted_share:.0%} of traffic is drifting" if view.episode else "It had stopped"
    return f"{view.episodes} episode{'s' * (view.episodes > 1)} of drift in {view.seen:,} texts. {state} at the end."


def _swing(view: "View") -> str:
    swing = view.summary.swing if view.summary else None
    return f" Normal swing: {swing}." if swing and swing.learning else ""
