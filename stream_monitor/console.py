"""What people see in a terminal. Nothing printed here is read as markup or reaches the terminal as a control code."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any

import msgspec

if TYPE_CHECKING:
    from rich.console import Console

Report = Callable[[str, int, int], None]
"""Takes a stage's name, the work done and its total, which is 0 if unknown."""

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_HEADINGS = {
    "textdrift.drift.started": ("Drift started", "bold red"),
    "textdrift.drift.updated": ("Drift changed", "bold yellow"),
    "textdrift.drift.ended": ("Drift ended", "bold green"),
    "textdrift.incident.started": ("Incident started", "bold red"),
    "textdrift.incident.updated": ("Incident changed", "bold yellow"),
    "textdrift.incident.ended": ("Incident ended", "bold green"),
}


@cache
def _console(*, stderr: bool) -> "Console":
    from rich.console import Console  # slow to import, and plain output does not need it

    # When both streams are the terminal, one console must draw both, or results would overwrite the progress bar.
    if not stderr and sys.stdout.isatty() and sys.stderr.isatty():
        return _console(stderr=True)
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def printable(text: str, width: int | None = None) -> str:
    """Return `text` on one line, with control characters spelled out, cut to `width` characters."""
    line = " ".join(text[: 10 * width if width else None].split())
    if width is not None and len(line) > width:
        line = line[: width - 3] + "..."
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], line)


def say(line: str = "", style: str = "", *, indent: int = 0) -> None:
    """Print one line of a result on standard output."""
    line = " " * indent + printable(line)
    if style or sys.stdout.isatty():
        _console(stderr=False).print(line, style=style)
    else:
        write_lines([line])


def say_styled(pieces: Iterable[tuple[str, str]]) -> None:
    """Print texts, each in its own style, as one line on standard output. Pass users' text through `printable`."""
    from rich.text import Text

    line = Text(" ").join(Text(text, style) for text, style in pieces)
    line.rstrip()
    _console(stderr=False).print(line)


def write_lines(lines: Iterable[str]) -> None:
    """Print many lines on standard output, far faster than `say`. Pass any text in them through `printable`."""
    sys.stdout.write("".join(f"{line}\n" for line in lines))
    sys.stdout.flush()


def json_lines(records: Iterable[Any]) -> bytes:
    return msgspec.json.Encoder().encode_lines(records)


def write_json(records: Iterable[Any]) -> None:
    """Print records as JSON Lines on standard output, in UTF-8 whatever the locale."""
    write_bytes(json_lines(records))


def write_bytes(output: bytes) -> None:
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()


def note(message: str) -> None:
    """Print a remark, warning or error on standard error."""
    for line in message.splitlines():
        print(printable(line), file=sys.stderr)


@contextmanager
def progress(*, enabled: bool = True, ticking: bool = True) -> Iterator[Report]:
    """Show a bar for the current stage on standard error, if that is a terminal.

    Unless it is `ticking`, it has no thread, and moves only with each report.
    """
    if not (enabled and sys.stderr.isatty()):
        yield lambda stage, done, total: None
        return
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    screen = _console(stderr=True)
    with Progress(
        *columns, console=screen, transient=True, redirect_stdout=False, auto_refresh=ticking, refresh_per_second=5
    ) as bars:

        def report(stage: str, done: int, total: int) -> None:
            name = printable(stage)
            if [task.description for task in bars.tasks] != [name]:
                for task in bars.task_ids:
                    bars.remove_task(task)
                bars.add_task(name, total=total or None)
            bars.update(bars.task_ids[0], completed=done, total=total or None, refresh=not ticking)

        yield report


def show_part(name: str) -> None:
    """Head the results of one of several parts."""
    if name:
        say(f"Part: {name}", "bold")


def _at(time: datetime | str | None) -> str:
    """An event holds a `datetime`, which is a string once it has been through JSON."""
    return f", at {datetime.fromisoformat(str(time)):%Y-%m-%d %H:%M} UTC" if time else ""


class IncidentLog:
    """The incidents that a run of events has told of."""

    def __init__(self) -> None:
        self._severity: dict[tuple[str | None, str], str] = {}

    @property
    def count(self) -> int:
        return len(self._severity)

    @property
    def pages(self) -> int:
        return list(self._severity.values()).count("page")

    def add(self, event: Mapping[str, Any]) -> bool:
        """Return whether the event is worth showing in full. An incident is at its start, and when it pages."""
        data = event["data"]
        if not event["type"].startswith("textdrift.incident."):
            return True
        incident = data.get("part"), data["incident"]
        before, self._severity[incident] = self._severity.get(incident), data["severity"]
        return bool(before != data["severity"])


def show_event(event: Mapping[str, Any], *, brief: bool = False) -> None:
    """Print a drift or incident event, given as `cloud_events.cloud_event` builds it; if `brief`, only its summary."""
    data, is_incident = event["data"], event["type"].startswith("textdrift.incident.")
    heading, style = _HEADINGS[event["type"]]
    heading += f" in {data['part']}" if data.get("part") else ""
    which = f"{data['severity']}, {data['incident']}" if is_incident else f"episode {data['episode']}"
    say(f"{heading} after {data['seen']:,} texts{_at(event.get('time'))} ({which})", style)
    if event["type"] == "textdrift.drift.ended":
        return
    say(data["summary"], indent=2)
    if brief or event["type"] == "textdrift.incident.ended":
        return
    since = f"since about text {data['onset']:,}{_at(data.get('onset_time'))}"
    if is_incident:
        say(f"Going on {since}", indent=2)  # its summary has the share
    else:
        low, high = data["drifted_share_interval"]
        say(f"Share: {data['drifted_share']:.0%} of traffic ({low:.0%} to {high:.0%}), {since}", indent=2)
        say(f"Tests: {', '.join(data['tests'])}", indent=2)
    if segments := data.get("segments"):
        shown = (
            f"{one['field']} {one['value']}: {one['share']:.0%} ({one['usual_share']:.1%} of all traffic)"
            for one in segments
        )
        say(f"Segments: {'; '.join(shown)}", indent=2)
    if data["words"]:
        say(f"Words: {', '.join(data['words'])}", indent=2)
    if data["examples"]:
        say("Examples:", indent=2)
        show_samples(data["examples"])


def show_samples(samples: Iterable[Mapping[str, Any]]) -> None:
    """Print samples, given as `cloud_events.sample_record` builds them."""
    for sample in samples:
        place = f"row {sample['row']}" if "row" in sample else f"offset {sample['partition']}:{sample['offset']}"
        text = printable(sample["text"], 160) or "(empty)"
        say(f"{sample['rank']}. {text} ({place}; stands for {sample['size']:,})", indent=4)
