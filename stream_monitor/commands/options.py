"""Arguments and options that several commands share.

The monitor's options default to None, "not given", so that their defaults live in `textdrift.MonitorSettings` alone.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from ..counts import whole_number

if TYPE_CHECKING:
    from textdrift import Baseline, MonitorSettings


def count(text: str) -> int:
    if (number := whole_number(text)) is None:
        raise BadParameter(f"give a whole number, such as 1000000 or 1e6; got {text!r}")
    return number


def _count_or_period(text: str) -> int | str:
    """The library reads a period, and refuses what is neither."""
    number = whole_number(text)
    return text if number is None else number


BaselineArgument = Annotated[Path, Argument(metavar="BASELINE", help="A file written by `textdrift fit`.")]
FalseAlarmEvery = Annotated[
    Any,
    Option(
        "--false-alarm-every",
        metavar="N|TIME",
        parser=_count_or_period,
        help="Accept one false alarm in this many texts, or in a time such as 30d or 12h.",
        show_default="90d or 10,000,000, whichever is more",
    ),
]
MinShare = Annotated[
    float | None,
    Option("--min-share", metavar="S", help="The smallest drifted share worth an alarm.", show_default="0.02"),
]
SampleEvery = Annotated[
    int | None,
    Option(
        "--sample-every",
        metavar="N",
        parser=count,
        help="Publish samples after this many texts.",
        show_default="10,000; more on a busy stream",
    ),
]
Mask = Annotated[
    list[str] | None,
    Option("--mask", metavar="REGEX", help="Hide this too, besides addresses and numbers. May be repeated."),
]
OffsetsOnly = Annotated[
    bool, Option("--offsets-only", help="Point at texts by row or offset, and show no text and no words.")
]
Device = Annotated[
    str | None,
    Option(
        "--device",
        metavar="NAME",
        help="Where transformers run: cpu, or a torch device such as cuda. Needs the torch extra.",
        show_default="cpu",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON Lines, and nothing else, on standard output.")]


def pairs(option: str, items: list[str] | None) -> list[tuple[str, str]]:
    """Split each NAME=VALUE of an option that may be repeated."""
    from textdrift import InputError

    if not all("=" in item for item in items or ()):
        raise InputError(f"{option} takes NAME=VALUE")  # the item is not quoted: it may be a password
    return [(name.strip(), value) for name, _, value in (item.partition("=") for item in items or ())]


def monitor_settings(**options: Any) -> "MonitorSettings":
    """Return the library's settings, with its defaults for the options that were not given."""
    from textdrift import MonitorSettings

    return MonitorSettings(**{name: value for name, value in options.items() if value is not None})


def load_baseline(path: Path, probabilities_field: str | None, device: str | None = None) -> "Baseline":
    """Load a baseline, and check that it and the command agree on whether texts come with probabilities."""
    from textdrift import Baseline, InputError

    baseline = Baseline.load(path, device=device or "cpu")
    if baseline.needs_probabilities and probabilities_field is None:
        raise InputError(f"{path} was fitted with your model's probabilities. Name them with --probabilities-field.")
    if probabilities_field is not None and not baseline.needs_probabilities:
        raise InputError(f"{path} was fitted without probabilities. Give `fit` --probabilities-field too, or neither.")
    return baseline


def part_of(baseline: "Baseline", name: str) -> "Baseline":
    """Return the baseline of one part. A baseline of one text has no name for it."""
    return baseline.part(name) if name else baseline


@contextmanager
def about_part(name: str) -> Iterator[None]:
    """Say in an error which part it is about."""
    from textdrift import InputError

    try:
        yield
    except InputError as error:
        raise InputError(f"in the part {name!r}: {error}") if name else error from None
