"""The `textdrift` command. Each module in `commands/` imports the library inside its function, for a fast start."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from .commands import check, compare, demo, explain, fit, report, run, sample, scan, score, ui
from .commands.groups import with_groups

app = typer.Typer(
    help="Find out when text has stopped looking like its reference, how much of it changed, and what to label.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

for module in (fit, score, scan, compare, sample, explain, report, check, run, ui, demo):
    app.command(module.__name__.rpartition(".")[2])(with_groups(module.command))


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"textdrift {version('textdrift')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


def _explain(error: Exception) -> str | None:
    """Return the message for an error that the user can fix, or None for a bug."""
    from textdrift import TextdriftError

    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error) if isinstance(error, TextdriftError | OSError) else None


def main() -> None:
    """Run the command line. Typer itself ends quietly on Ctrl-C and on a closed pipe."""
    # The library runs whole jobs side by side, so the thread pools of others would only cost time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    gc.set_threshold(50_000)  # imports and batches of records make many objects, and few cycles
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a text may have characters that the locale lacks
    try:
        app(prog_name="textdrift")
    except Exception as error:
        if (message := _explain(error)) is None:
            raise
        from .console import note

        note(f"Error: {message}")
        sys.exit(2)
    finally:
        if "torch" not in sys.modules:  # which reports what is not freed as a leak
            gc.freeze()  # spares the interpreter a search of every object as it ends
