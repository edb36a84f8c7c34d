"""Sending records, and knowing that they arrived."""

import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from confluent_kafka import KafkaError, KafkaException, Message, Producer

from ...status import Pulse, Stopped
from . import clients
from .clients import ClusterError

if TYPE_CHECKING:
    from ..sharing.producer import Outlet

PATIENCE = 3.0
"""Seconds without confirmation after which the monitor is not ready, and a stopping process gives up."""


class Outgoing(NamedTuple):
    """A record to publish."""

    topic: str
    key: str
    value: bytes | None
    partition: int = -1
    content_type: str | None = None


class Publisher:
    def __init__(self, producer: "Producer | Outlet", pulse: Pulse) -> None:
        self._producer = producer
        self._pulse = pulse
        self._failure: str | None = None
        self._last_offset = -1

    def deliver(self, records: Iterable[Outgoing]) -> int:
        """Wait until the cluster has confirmed every record, however long that takes. Return the last one's offset."""
        for record in records:
            try:
                self._send(record)
            except BufferError:
                self._confirm()
                self._send(record)
        self._confirm()
        return self._last_offset

    def _send(self, record: Outgoing) -> None:
        headers = {"content-type": record.content_type} if record.content_type else None
        try:
            self._producer.produce(
                record.topic,
                record.value,
                record.key,
                record.partition,
                on_delivery=self._note,
                headers=headers,  # type: ignore[arg-type]
            )
        except KafkaException as error:
            raise ClusterError(f"cannot write to {record.topic}: {clients.cause(error).str()}") from None

    def _note(self, error: KafkaError | None, message: Message) -> None:
        if error is None:
            offset = message.offset()
            self._last_offset = -1 if offset is None else offset
        else:
            self._failure = f"cannot write to {message.topic()}: {error.str()}. `textdrift check` tests the access"

    def _confirm(self) -> None:
        began = time.monotonic()
        while self._producer.flush(0.25) and not self._failure:
            if time.monotonic() - began > PATIENCE:
                if self._pulse.stop.is_set():
                    self._producer.purge()
                    raise Stopped
                self._pulse.wait_for("the output cluster", "it has not confirmed the latest records")
        if self._failure:
            raise ClusterError(self._failure)
        self._pulse.got("the output cluster")
