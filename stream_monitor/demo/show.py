"""Fit a baseline, start a broker, and play a help desk's days through the code of `run`."""

import itertools
import logging
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from textdrift import Baseline

from ..console import progress, say
from ..kafka.client.embedded import EmbeddedBroker
from ..kafka.process import discreet, stop_on_signals
from ..kafka.service import Service
from ..settings import Settings, Watch
from .help_desk import DAY, INCIDENTS, REFERENCE_TEXTS, HelpDesk
from .player import TOPIC, Player

CALM_DAYS = 3
LIVE_TEXTS_PER_SECOND = 2  # slow enough for a surge to hold the five minutes that a page needs


def run_demo(*, keep_running: bool, metrics_port: int | None, ui_port: int) -> None:
    """The simulated days end at the present, so that live traffic can follow them."""
    desk, today = HelpDesk(), time.time() - DAY
    first_day = today - CALM_DAYS * DAY
    say(f"1. Fitting a baseline on a day of {REFERENCE_TEXTS} model-written messages to a shop's help desk.", "bold")
    baseline = _fit(desk, first_day - DAY)
    with ExitStack() as stack:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "demo.baseline")
        baseline.save(path)
        broker, stop = EmbeddedBroker(), stop_on_signals()
        broker.create_topic(TOPIC)
        settings = Settings(
            kafka={"bootstrap.servers": broker.address},
            monitors={TOPIC: Watch(baseline=str(path), topics=[TOPIC], from_beginning=True)},
            metrics_port=metrics_port,
        )
        stack.enter_context(discreet(settings, logging.WARNING))
        service = stack.enter_context(Service(settings, stop))
        say(f"2. Watching the topic `{TOPIC}` on an embedded Kafka broker at {broker.address}.", "bold")
        say(f"Metrics: http://{settings.metrics_host}:{service.port}/metrics", indent=3)
        page = _serve_page(settings, ui_port, stop, stack) if keep_running else None
        player = stack.enter_context(Player(settings, service.statuses[0], stop))

        say(f"3. Playing {CALM_DAYS} normal days: busy by day, quiet by night, and with other subjects then.", "bold")
        player.play([arrival for day in range(CALM_DAYS) for arrival in desk.day(first_day + day * DAY)])
        if not stop.is_set():
            say("4. Playing a day with a battery recall, and then a data breach as well.", "bold")
            player.play(desk.day(today, INCIDENTS))
        if page and not stop.is_set():
            say(f"5. Going on in real time until Ctrl-C. Open {page}", "bold")
            days = itertools.cycle([()] * CALM_DAYS + [INCIDENTS])
            while not stop.is_set():
                player.play(desk.day(today, next(days)), live_rate=LIVE_TEXTS_PER_SECOND)
    if not keep_running:
        say("To see this on the live page: textdrift demo --keep-running")
    say("Next: textdrift fit FILE -o my.baseline, then textdrift run my.baseline --bootstrap-servers HOSTS --topic T")


def _fit(desk: HelpDesk, start: float) -> Baseline:
    times, messages = zip(*desk.reference(start), strict=True)
    with progress() as report:
        return Baseline.fit(
            [one.text for one in messages], [one.label for one in messages], times=times, progress=report
        )


def _serve_page(settings: Settings, port: int, stop: threading.Event, stack: ExitStack) -> str:
    from ..web.ui.access import Access
    from ..web.ui.site import live_site

    address = stack.enter_context(live_site(settings, Access(port=port), stop))
    say(f"Live page: {address}", indent=3)
    return address
