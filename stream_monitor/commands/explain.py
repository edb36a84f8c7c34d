"""`textdrift explain`: which words make a text strange."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from . import options

if TYPE_CHECKING:
    from textdrift import Explanation

_SHADES = ((0.8, "bold white on red"), (0.55, "black on bright_red"), (0.3, "black on yellow"))
_BAR = 10
_WORD_WIDTH = 24


def command(
    baseline_path: options.BaselineArgument,
    text: Annotated[str, Argument(metavar="TEXT", help="One text. Put -- before it if it starts with a dash.")],
    probabilities: Annotated[
        str | None, Option(metavar="JSON", help="Your model's probabilities, if the baseline was fitted with them.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Show how much each word of a text adds to its score."""
    from textdrift import Baseline, InputError

    from .. import console

    baseline = Baseline.load(baseline_path)
    if baseline.needs_probabilities and probabilities is None:
        raise InputError("this baseline was fitted with your model's probabilities. Give --probabilities '[0.9, 0.1]'.")
    explanation = baseline.explain(text, probabilities=probabilities)
    console.write_json([explanation]) if as_json else _show(explanation)
    if explanation.cut:
        console.note("The text is long, so only its start was read.")


def _heights(shares: list[float | None]) -> list[float]:
    """Each share from 0 for the text's least to 1 for its greatest."""
    values = [share or 0.0 for share in shares]
    low, high = min(values, default=0.0), max(values, default=0.0)
    return [(value - low) / (high - low) if high > low else 0.0 for value in values]


def _shade(height: float) -> str:
    return next((style for floor, style in _SHADES if height >= floor), "")


def _show(explanation: "Explanation") -> None:
    from rich.cells import set_cell_size

    from ..console import printable, say, say_styled

    verdict, style = ("Drifted", "bold red") if explanation.drifted else ("Not drifted", "bold green")
    say(f"{verdict}: score {explanation.score:.2f}, p = {explanation.p_value:.2g}", style)
    words = [printable(word.word, _WORD_WIDTH) for word in explanation.words]
    kinds = {kind: [getattr(word, kind) for word in explanation.words] for kind in ("syntactic", "semantic")}
    kinds = {kind: shares for kind, shares in kinds.items() if None not in shares}
    heights = {kind: _heights(shares) for kind, shares in kinds.items()}
    for kind in kinds:
        say_styled([(f"{kind.capitalize() + ':':<10}", "bold"), *zip(words, map(_shade, heights[kind]), strict=True)])
    say()
    say_styled([(f"{'word':<{_WORD_WIDTH}}", "bold"), *((f"{kind:<{_BAR + 7}}", "bold") for kind in kinds)])
    for row, word in enumerate(words):
        cells = [(set_cell_size(word, _WORD_WIDTH), "")]
        for kind, shares in kinds.items():
            cells += [(f"{shares[row]:>6.1%}", ""), (f"{'#' * round(_BAR * heights[kind][row]):<{_BAR}}", "red")]
        say_styled(cells)
