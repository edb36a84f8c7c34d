"""The application around the demo's monitor: it writes to the watched topic, and prints the events."""

import threading
import time
from typing import Self

import msgspec
from confluent_kafka import OFFSET_BEGINNING, TopicPartition

from textdrift import TextdriftError

from ..console import IncidentLog, progress, say, show_event
from ..kafka.client import clients
from ..kafka.client.embedded import EmbeddedBroker
from ..kafka.names import Names
from ..settings import Settings
from ..status import Status
from .help_desk import Arrival

TOPIC = "support"
_REPLAYED_PER_SECOND = 400  # a pace that can be followed
_PATIENCE_SECONDS = 120
_TICK_SECONDS = 0.1
_EXAMPLES_SHOWN = 3


class Player:
    def __init__(self, settings: Settings, status: Status, stop: threading.Event) -> None:
        self._status, self._stop = status, stop
        self._producer = clients.producer(settings.kafka)
        self._reader = clients.reader(settings.kafka, "demo")
        events = Names(settings.prefix, TOPIC).events
        self._partitions = [TopicPartition(events, one, OFFSET_BEGINNING) for one in range(EmbeddedBroker.PARTITIONS)]
        self._reader.assign(self._partitions)
        self._sent = self._read = 0
        self._incidents = IncidentLog()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._producer.flush(clients.TIMEOUT)
        self._reader.close()

    def play(self, arrivals: list[Arrival], live_rate: float | None = None) -> None:
        """Send the messages with their own times, or else now at `live_rate` a second, and show what comes of them."""
        rate, before, allowed = live_rate or _REPLAYED_PER_SECOND, self._sent, 0.0
        goal, deadline = before + len(arrivals), time.monotonic() + len(arrivals) / rate + _PATIENCE_SECONDS
        with progress() as report:
            while (seen := self._status.verdict.seen if self._status.verdict else 0) < goal:
                if time.monotonic() > deadline:
                    raise TextdriftError(f"the monitor counted only {seen:,} of {goal:,} messages in time")
                if self._stop.wait(_TICK_SECONDS):
                    return
                allowed += 0 if self._status.unready() else rate * _TICK_SECONDS
                for arrival in arrivals[self._sent - before : int(allowed)]:
                    self._send(arrival.message.text, time.time() if live_rate else arrival.time)
                report("Messages", seen - before, len(arrivals))
                self._show_events(0)
            published = sum(self._reader.get_watermark_offsets(one, clients.TIMEOUT)[1] for one in self._partitions)
            while self._read < published and time.monotonic() < deadline:
                self._show_events(_TICK_SECONDS)
        self._show_verdict()

    def _send(self, text: str, sent_at: float) -> None:
        self._producer.produce(TOPIC, msgspec.json.encode({"text": text}), partition=0, timestamp=int(sent_at * 1_000))
        self._producer.poll(0)
        self._sent += 1

    def _show_events(self, timeout: float) -> None:
        for message in self._reader.consume(100, timeout):
            if message.error() is None:
                self._read += 1
                event = msgspec.json.decode(message.value() or b"")
                data = event["data"]
                if self._incidents.add(event) or event["type"].endswith(".ended"):
                    show_event({**event, "data": {**data, "examples": data["examples"][:_EXAMPLES_SHOWN]}})

    def _show_verdict(self) -> None:
        if self._status.verdict and (view := self._status.verdict.view):
            incidents = ", ".join(f'"{incident.name}"' for incident in view.incidents) or "none"
            line = (
                f"After {view.seen:,} messages: {'drift' if view.episode else 'no drift'}. Open incidents: {incidents}."
            )
            say(line, "red" if view.episode or view.incidents else "green", indent=3)
