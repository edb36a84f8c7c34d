"""textdrift's scorer as an agent in a faust-streaming app. Needs the `faust` extra."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Sequence
from os import PathLike
from typing import Any

import faust
from confluent_kafka import TIMESTAMP_CREATE_TIME, Message

from .kafka.baseline_file import BaselineFile
from .kafka.client.publisher import Publisher
from .kafka.client.reading import BATCH_RECORDS
from .kafka.client.runs import Run
from .kafka.connections import Connections
from .kafka.crew import Crew
from .kafka.names import Names
from .kafka.preflight import Preflight
from .kafka.scorer.decoding import RegistryUnavailable
from .kafka.scorer.scorer import HEARTBEAT_SECONDS
from .kafka.scorer.scoring import NEARLY_CAUGHT_UP, Polled, Scoring, quiet_now
from .kafka.scorer.survey import Survey
from .kafka.wire import OffsetRange, Partition, Quiet
from .settings import Client, Settings, validate
from .status import Status, Stopped

_BATCH_SECONDS = 0.1


def attach(
    app: faust.App,
    baseline: str | PathLike[str],
    topic: str,
    *,
    monitor: str | None = None,
    kafka: Client | None = None,
    output_kafka: Client | None = None,
    schema_registry: Client | None = None,
    prefix: str = "textdrift",
    **options: Any,
) -> None:
    """Score `topic` inside `app`, for a watcher started with `textdrift run --role watcher`.

    The arguments are those of the settings file, and `options` are a monitor's. `kafka` holds librdkafka
    properties; its `bootstrap.servers` defaults to the app's brokers.
    """
    brokers = ",".join(f"{url.host}:{url.port or 9092}" for url in app.conf.broker if url.host)
    settings = validate(
        {
            "kafka": {"bootstrap.servers": brokers, **(kafka or {})},
            "output_kafka": output_kafka,
            "schema_registry": schema_registry or {},
            "prefix": prefix,
            "monitors": {monitor or topic: {"baseline": str(baseline), "topics": [topic], **options}},
        }
    )
    scorer = _Scorer(app, settings)
    channel = app.topic(topic, key_serializer="raw", value_serializer="raw", allow_empty=True)

    async def score(stream: Any) -> None:
        async for events in stream.noack_take(BATCH_RECORDS, within=_BATCH_SECONDS):
            await scorer.score([event.message for event in events])
            for event in events:  # only now, so that Faust commits nothing that was not delivered
                await stream.ack(event)

    async def heartbeat() -> None:
        await scorer.report_quiet_partitions()

    app.agent(channel, name=f"textdrift.{monitor or topic}")(score)
    app.timer(HEARTBEAT_SECONDS)(heartbeat)
    app.on_partitions_revoked.connect(scorer.forget_positions, weak=False)
    app.on_before_shutdown.connect(scorer.stop, weak=False)


class _Scorer:
    def __init__(self, app: faust.App, settings: Settings) -> None:
        self._app, self._settings = app, settings
        ((name, watch),) = settings.monitors.items()
        (self._topic,) = watch.topics
        self._names = Names(settings.prefix, name)
        self._status = status = Status(name, watch)
        self._pulse = status.pulse("scorer")
        self._baseline = BaselineFile(status)
        self._scoring = Scoring(self._names, watch, settings.schema_registry)
        self._connection: tuple[Survey, Publisher] | None = None
        self._lock = asyncio.Lock()
        self._next: dict[Partition, int] = {}
        self._ends: dict[Partition, int] = {}
        self._heard: dict[Partition, float] = {}

    async def score(self, messages: Sequence[Any]) -> None:
        runs: dict[Partition, list[Message]] = defaultdict(list)
        for one in messages:
            run = runs[one.topic, one.partition]
            if not run or one.offset > (run[-1].offset() or 0):  # a rebalance can repeat some
                stamp = (TIMESTAMP_CREATE_TIME, int((one.timestamp or 0) * 1_000))
                headers = list(one.headers or ())
                run.append(Message(offset=one.offset, key=one.key, value=one.value, headers=headers, timestamp=stamp))
        ranges = []
        for partition, run in runs.items():
            first, following = run[0].offset() or 0, (run[-1].offset() or 0) + 1
            span = OffsetRange(*partition, min(self._next.get(partition, first), first), following)
            span.caught_up = self._ends.get(partition, 0) - following <= NEARLY_CAUGHT_UP
            ranges.append((span, [Run(run)]))
            self._next[partition], self._heard[partition] = following, time.monotonic()
        await self._publish(Polled(ranges, Quiet()))

    async def report_quiet_partitions(self) -> None:
        consumer = self._app.consumer
        quiet = []
        for partition in () if self._app.rebalancing else consumer.assignment():
            if partition.topic == self._topic and (end := consumer.highwater(partition)) is not None:
                self._ends[partition] = end
                silent = time.monotonic() - self._heard.get(partition, 0) > HEARTBEAT_SECONDS
                if silent and (await consumer.position(partition) or 0) >= end:
                    quiet.append(partition)
        if quiet:
            await self._publish(Polled([], quiet_now(quiet)))

    async def forget_positions(self, *_: object, **__: object) -> None:
        self._next.clear()

    def stop(self, *_: object, **__: object) -> None:
        self._pulse.stop.set()

    async def _publish(self, polled: Polled) -> None:
        async with self._lock:
            await asyncio.to_thread(self._deliver, polled)

    def _deliver(self, polled: Polled) -> None:
        if self._connection is None:
            preflight = Preflight(self._settings)
            preflight.create_topics(self._names.monitor)
            survey = Survey(preflight.source, self._status)
            survey.pulse.stop = self._pulse.stop
            Crew("survey", 1).start(survey.run(), survey.pulse)
            self._connection = survey, Connections(self._settings).publisher(self._pulse)
        survey, publisher = self._connection
        self._baseline.refresh()
        while not self._pulse.stop.is_set():
            try:
                records, _ = self._scoring.score(polled, self._baseline.current, None, list(survey.topics.values()))
            except RegistryUnavailable as error:
                self._pulse.wait_for("the Schema Registry", str(error))
                self._pulse.stop.wait(1)
            else:
                self._pulse.got("the Schema Registry")
                publisher.deliver(records)
                return
        raise Stopped
