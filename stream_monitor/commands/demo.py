"""`textdrift demo`."""

from typing import Annotated

from typer import Option


def command(
    keep_running: Annotated[
        bool, Option("--keep-running", help="Go on, alternating normal and drifting traffic, until Ctrl-C.")
    ] = False,
    metrics_port: Annotated[
        int | None, Option(metavar="PORT", help="The port for /metrics.", show_default="9464")
    ] = None,
) -> None:
    """See the whole product at work, on an embedded broker and a corpus that ships with it."""
    from ..demo.show import run_demo

    run_demo(keep_running=keep_running, metrics_port=metrics_port)
