"""What `run` makes sure of before it starts, and `check` reports on. Nothing here writes."""

from confluent_kafka import KafkaException, Message, TopicPartition

from textdrift import InputError

from ..settings import Settings
from . import clients
from .cluster import Cluster
from .decoding import Decoded, Decoder, RegistryUnavailable
from .history import History
from .names import Names

PEEK_RECORDS = 500
ENOUGH_TO_REFUSE = 5


class Preflight:
    def __init__(self, settings: Settings) -> None:
        if not settings.monitors:
            raise InputError("nothing to watch: give BASELINE and --topic, or `monitors` in a --config file")
        self._settings = settings
        self.names = {name: Names(settings.prefix, name) for name in settings.monitors}
        own = {topic for names in self.names.values() for topic in names.topics}
        watched = {topic for watch in settings.monitors.values() for topic in watch.topics}
        if clash := own & watched:
            raise InputError(f"textdrift writes to {min(clash)}, so it cannot watch it. Choose another --prefix")
        self.source = Cluster(settings.kafka)
        self.output = Cluster(settings.output_kafka) if settings.output_kafka else self.source

    def require_access(self, monitor: str) -> None:
        """Raise unless the watched topics exist and the ACLs allow the work."""
        names = self.names[monitor]
        for topic in self._settings.monitors[monitor].topics:
            self.source.topic(topic)
            self.source.require("topic", topic, "READ")
        self.source.require("group", names.scorers, "READ")
        self.output.require("group", names.watchers, "READ")
        for topic in set(names.topics).difference(self.output.missing(names.topics)):
            self.output.require("topic", topic, "WRITE", *["READ"] * (topic in names.internal))

    def peek(self, monitor: str) -> tuple[list[Message], Decoded, str | None]:
        """Decode the latest records. If none is usable, also say what is probably wrong."""
        watch = self._settings.monitors[monitor]
        decoder = Decoder(watch, self._settings.schema_registry)
        history = History(self.source, watch.topics, self.names[monitor].scorers)
        messages = history.last(PEEK_RECORDS, each=max(PEEK_RECORDS // len(history.places), 5))
        decoded = decoder.decode(messages)
        return messages, decoded, None if decoded.texts else decoder.advice(decoded)

    def require_text_field(self, monitor: str) -> None:
        """Refuse a new monitor whose text field is in none of the latest records. One that has run never stops."""
        if self._has_run(monitor):
            return
        try:
            _, decoded, advice = self.peek(monitor)
        except RegistryUnavailable:
            return  # the scorer waits for it
        if advice and list(decoded.rejected.values()).count("missing_text") >= ENOUGH_TO_REFUSE:
            raise InputError(f"{monitor}: {advice}")

    def _has_run(self, monitor: str) -> bool:
        reader = clients.reader(self._settings.kafka, self.names[monitor].scorers)
        try:
            first = [TopicPartition(topic, 0) for topic in self._settings.monitors[monitor].topics]
            return any(saved.offset >= 0 for saved in reader.committed(first, clients.TIMEOUT))
        except KafkaException:
            return False
        finally:
            reader.close()
