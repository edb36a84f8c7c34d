"""From a topic's messages to records: bytes become values here, and the extractor does the rest."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from confluent_kafka import Message

from textdrift import BAD_PROBABILITIES, REJECT_REASONS, InputError, Records

from ...extract import otlp
from ...extract.extractor import OTLP, Extracted, Extractor
from ...extract.json_value import decode_json
from ...extract.values import Bad, Several
from ...recent import RecentShare
from ...settings import HEADER, KEY, Client, Source
from .framing import RegistryUnavailable, has_prefix, header, schema_header

if TYPE_CHECKING:
    from .registry import RegistryParser

__all__ = ["REASONS", "SKIP_REASONS", "Decoder", "Extracted", "RegistryUnavailable"]

REASONS = (*REJECT_REASONS, Bad.TOMBSTONE.value, Bad.SCHEMA_FRAMED.value, Bad.UNKNOWN_SCHEMA.value, BAD_PROBABILITIES)
SKIP_REASONS = ("filtered", "sampled_out", "without_text")

_Parser = Callable[[bytes, Message], Any]
_MOSTLY = 0.75
_STRUCTURED = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\{|\[\s*[{\["])')
_CONTROLS = re.compile(rb"[\x00-\x08\x0e-\x1a]")


class Decoder:
    def __init__(self, source: Source, registry: Client, *, stamps: bool = True) -> None:
        """With `stamps`, a text whose value holds no time gets its record's timestamp."""
        self._source, self._stamps = source, stamps
        self._extractors: dict[Sequence[str] | None, Extractor] = {}
        self._beside = list(filter(is_beside, source.paths(())))
        self._objects = RecentShare()
        self._parse = {"json": _parse_json, "text": _parse_text, OTLP: _parse_otlp}.get(source.format)
        self._registry = None if self._parse or source.format == "auto" else _registry_parser(source, registry)

    def read(self, messages: Sequence[Message], parts: tuple[str, ...] | None = None) -> Extracted:
        """Return the records, whose positions are indexes into `messages`. Raises `RegistryUnavailable`.

        `parts` are the baseline's, or None while it is being fitted.
        """
        if parts not in self._extractors:
            self._extractors[parts] = Extractor(self._source, self._source.format, parts)
        extractor = self._extractors[parts]
        beside = {path: [beside_value(message, path) for message in messages] for path in self._beside}
        extracted = extractor.extract(self._values(messages, self._parse), beside=beside)
        records = extracted.records
        kept = records.positions.tolist()
        if self._stamps and not extractor.has_times:
            stamps = [messages[index].timestamp()[1] for index in kept]
            records = replace(records, times=[stamp / 1_000 if stamp > 0 else None for stamp in stamps])
        if self._source.conversation_key:
            records = replace(records, conversations=[messages[index].key() for index in kept])
        return replace(extracted, records=records, advice=extracted.advice or self._advice(messages, records))

    def objects(self, messages: Sequence[Message]) -> list[dict[str, Any] | None]:
        """Return the values that are objects, whatever was read before them. Raises `RegistryUnavailable`."""
        return [
            value if type(value) is dict else None for value in self._values(messages, self._parse or _parse_either)
        ]

    def skip_objects(self, count: int) -> None:
        """Note that so many records, which are not to be read, were objects."""
        self._objects.add(count, count)

    def _values(self, messages: Sequence[Message], parse: _Parser | None) -> list[Any]:
        contents = list(map(Message.value, messages))
        if self._registry:
            parsed = iter(self._registry.parse([message for message in messages if len(message)]))
            return [next(parsed) if content else _without_value(content) for content in contents]
        parse = parse or self._choose(contents)
        pairs = zip(contents, messages, strict=True)
        return [parse(content, message) if content else _without_value(content) for content, message in pairs]

    def _choose(self, contents: list[bytes | None]) -> _Parser:
        """Among JSON objects, a value that is not JSON is damage. Elsewhere it is the text."""
        starts = [content[0] for content in contents if content]
        self._objects.add(starts.count(ord("{")), len(starts))
        return _parse_json if self._objects.share >= _MOSTLY else _parse_either

    def _advice(self, messages: Sequence[Message], records: Records) -> str | None:
        if Bad.SCHEMA_FRAMED.value in records.rejected.values():
            return "the values are framed for a Schema Registry. Set --format to avro, protobuf or json-schema"
        if Bad.UNKNOWN_SCHEMA.value in records.rejected.values():
            return f"the Schema Registry has no {self._source.format} schema for the values. Check --format and its URL"
        undecodable = (messages[index] for index, reason in records.rejected.items() if reason == Bad.UNDECODABLE.value)
        if (example := next(undecodable, None)) is None:
            return None
        if self._source.format == OTLP:
            return "the values are no OpenTelemetry exports. Check --format, and the exporter's `encoding`"
        return otlp.ADVICE if _is_otlp(example.value() or b"") else None


def _registry_parser(source: Source, registry: Client) -> "RegistryParser":
    if not registry.get("url"):
        raise InputError(f"format {source.format} needs --schema-registry URL, or url under `schema_registry`")
    try:
        from .registry import RegistryParser
    except ImportError as error:
        raise InputError(f"format {source.format} needs the `registry` extra: {error.name} is not installed") from None
    return RegistryParser(source.format, registry, source.topics)


def is_beside(path: str) -> bool:
    """Whether a path leads to a record's key or one of its headers."""
    return path == KEY or path.startswith(HEADER)


def beside_value(message: Message, path: str) -> str | None:
    found = message.key() if path == KEY else header(message, path.removeprefix(HEADER))
    return None if found is None else found.decode(errors="backslashreplace")


def _is_otlp(content: bytes) -> bool:
    return content.startswith(b"\n") and type(otlp.from_protobuf(content)) is Several


def _without_value(content: bytes | None) -> Bad:
    return Bad.TOMBSTONE if content is None else Bad.EMPTY


def _unreadable(content: bytes, message: Message) -> Bad:
    return Bad.SCHEMA_FRAMED if has_prefix(content) or schema_header(message) else Bad.UNDECODABLE


def _parse_json(content: bytes, message: Message) -> Any:
    try:
        return decode_json(content)
    except (ValueError, RecursionError):
        return _unreadable(content, message)


def _parse_text(content: bytes, message: Message) -> str | Bad:
    if _CONTROLS.search(content) or schema_header(message):
        return _unreadable(content, message)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return _unreadable(content, message)


def _parse_otlp(content: bytes, message: Message) -> Several | Bad:
    """Protobuf starts with the tag of its first field, which is the byte of a line break."""
    return otlp.from_protobuf(content) if content.startswith(b"\n") else otlp.from_json(_parse_json(content, message))


def _parse_either(content: bytes, message: Message) -> Any:
    is_quoted = content[0] == content[-1] == ord('"')  # a JSON serialiser's form of a bare text
    if is_quoted and type(text := _parse_json(content, message)) is not Bad:
        return text
    return (_parse_json if _STRUCTURED.match(content) else _parse_text)(content, message)
