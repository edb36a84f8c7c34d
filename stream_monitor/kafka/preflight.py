"""What `run` makes sure of before it starts, and `check` reports on."""

from typing import NamedTuple

from confluent_kafka import KafkaException, TopicPartition

from textdrift import InputError

from ..settings import Settings
from ..status import log
from .client import clients, own_topics
from .client.clients import Unavailable
from .client.cluster import Cluster
from .client.history import History
from .names import Names, have_own_groups
from .scorer.decoding import Decoder, Extracted, RegistryUnavailable
from .scorer.scoring import fit_for_log

PEEK_RECORDS = 500
PEEK_BYTES = 16 << 20
ENOUGH_TO_REFUSE = 5
NO_CONVERSATIONS = "none of the latest records names a conversation. Check --conversation-field or --conversation-key"


class Peek(NamedTuple):
    """What became of a topic's latest records."""

    records: int
    extracted: Extracted
    conversations: int | None
    """How many the texts belong to, if the monitor names conversations."""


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

    def latest(self, monitor: str, parts: tuple[str, ...]) -> Peek:
        """Decode the latest records of the watched topics, for a baseline with these parts."""
        watch = self._settings.monitors[monitor]
        decoder = Decoder(watch, self._settings.schema_registry)
        history = History(self.source, watch.topics, self.names[monitor].scorers)
        each = max(PEEK_RECORDS // len(history.partitions), 5)
        messages = history.last(PEEK_RECORDS, each=each, max_bytes=PEEK_BYTES)
        extracted = decoder.read(messages, parts)
        keys = extracted.records.conversations
        return Peek(len(messages), extracted, None if keys is None else len(set(filter(None, keys))))

    def create_topics(self, monitor: str, *, dry_run: bool = False) -> list[str]:
        """Create those of the monitor's topics that are missing, and return their names."""
        return own_topics.create(self.output, self.names[monitor], dry_run=dry_run)

    def require_text_field(self, monitor: str, parts: tuple[str, ...]) -> None:
        """Refuse a new monitor whose text field is in none of the latest records. One that has run never stops."""
        if self._has_run(monitor):
            return
        try:
            _, extracted, conversations = self.latest(monitor, parts)
        except (RegistryUnavailable, Unavailable):
            return  # the scorer waits for it
        reasons = list(extracted.records.rejected.values())
        if extracted.records.texts:
            if conversations == 0:
                log.warning("%s: %s", monitor, NO_CONVERSATIONS)
        elif extracted.advice and reasons.count("missing_text") >= ENOUGH_TO_REFUSE:
            raise InputError(f"{monitor}: {fit_for_log(extracted.advice, self._settings.monitors[monitor])}")

    def _has_run(self, monitor: str) -> bool:
        if not have_own_groups(len(self.names)):  # they commit no offsets
            progress = self.names[monitor].progress, 0
            return not self.output.missing(progress[:1]) and self.output.ends([progress]).get(progress) != 0
        reader = clients.reader(self._settings.kafka, self.names[monitor].scorers)
        try:
            first = [TopicPartition(topic, 0) for topic in self._settings.monitors[monitor].topics]
            return any(
                saved.offset >= 0 for saved in clients.patiently(lambda: reader.committed(first, clients.TIMEOUT))
            )
        except KafkaException as error:
            return clients.passes(clients.cause(error))  # it may have, so it must not be refused
        finally:
            reader.close()
