"""The settings of `run`: a YAML file, then the environment, then the command line, each overriding the one before."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from textdrift import InputError, Masking, MonitorSettings

from .counts import whole_number
from .extract.extractor import OTLP, parts_for
from .extract.fields import DEFAULT_TEXT_FIELD, Fields, Scalar

ENVIRONMENT_PREFIX = "TEXTDRIFT__"
KEY, HEADER = "@key", "@header."
"""The path of a record's key, and the start of the path of one of its headers."""

Client = dict[str, Scalar]
"""Properties of a librdkafka or Schema Registry client, by their own names."""

_Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9._-]{1,110}$")]
_Topic = Annotated[str, Meta(pattern=r"^[A-Za-z0-9._-]{1,249}$")]
_Url = Annotated[str, Meta(pattern=r"^https?://\S+$")]
_Seconds = Annotated[float, Meta(gt=0)]
_CLIENT_SECTIONS = ("kafka", "output_kafka", "schema_registry")
_LISTS = ("topics", "text_field", "segment_field", "alertmanager")
"""Settings of which a variable gives several, between commas. A mask may hold a comma itself."""
_SECRET = re.compile(r"password|secret|passphrase|token$|key\.pem|jaas|user\.info|oauthbearer\.config")
_PASSWORD_IN_URL = re.compile(r"://[^/:]*:([^/]*)@")
_DETECTION = MonitorSettings()


def _needs_fields(path: str) -> bool:
    return path.partition(".")[0] != DEFAULT_TEXT_FIELD and path != KEY and not path.startswith(HEADER)


class Source(Fields, Struct, kw_only=True, forbid_unknown_fields=True):
    """Where texts come from, and how a record becomes one."""

    topics: Annotated[list[_Topic], Meta(min_length=1)]
    format: Literal["auto", "json", "text", "otlp", "avro", "protobuf", "json-schema"] = "auto"
    conversation_key: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.conversation_field and self.conversation_key:
            raise ValueError("give conversation_field or conversation_key, not both")
        if self.format == "text" and (path := next(filter(_needs_fields, self.paths(self.text_fields)), None)):
            raise ValueError(f"plain text has no fields, so it has no {path!r}")
        self.topics = list(dict.fromkeys(self.topics))

    @property
    def has_own_times(self) -> bool:
        """Whether texts are timed by what is in the values, and not by the records' timestamps."""
        return self.time_field is not None or self.format == OTLP

    def parts(self, of_baseline: Sequence[str] | None) -> dict[str, str]:
        """Return the path of each part by its name. Raises `InputError` if the fields do not fit the baseline."""
        return parts_for(self, self.format, of_baseline)


class Watch(Source, kw_only=True, forbid_unknown_fields=True):
    """One monitor: a source, its baseline and its alarm settings."""

    baseline: str
    from_beginning: bool = False
    sampling_rate: Annotated[float, Meta(gt=0, le=1)] = 1.0
    scores: Literal["flagged", "all", "none"] = "flagged"
    false_alarm_every: int | str | None = None
    min_share: float = _DETECTION.min_share
    sample_every: int | None = None
    mask: list[str] = []
    offsets_only: bool = False
    device: str = "cpu"
    idle_after: _Seconds = 300.0
    stall_after: _Seconds = 120.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if isinstance(self.false_alarm_every, str):  # as YAML gives 1e6, and the environment every value
            self.false_alarm_every = whole_number(self.false_alarm_every) or self.false_alarm_every
        self.detection()

    def detection(self) -> MonitorSettings:
        return MonitorSettings(
            false_alarm_every=self.false_alarm_every,
            min_share=self.min_share,
            sample_every=self.sample_every,
            masking=Masking(self.mask, self.offsets_only),
        )


class AlertmanagerClient(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How to log in to Alertmanager, and whom to trust."""

    username: str | None = None
    password: str | None = None
    token: str | None = None
    ca_file: str | None = None
    cert_file: str | None = None
    key_file: str | None = None

    def __repr__(self) -> str:
        return "AlertmanagerClient(...)"


class Settings(Struct, kw_only=True, forbid_unknown_fields=True):
    """Settings of `textdrift run`, described in docs/settings.md."""

    kafka: Client = {}
    output_kafka: Client | None = None
    schema_registry: Client = {}
    monitors: dict[_Name, Watch] = {}
    prefix: _Name = "textdrift"
    role: Literal["both", "scorer", "watcher"] = "both"
    workers: Annotated[int, Meta(ge=1, le=256)] = 1
    metrics_host: str = "127.0.0.1"
    metrics_port: Annotated[int, Meta(ge=0, le=65_000)] | None = None
    alertmanager: Annotated[list[_Url], Meta(max_length=8)] | _Url = []
    alertmanager_client: AlertmanagerClient = AlertmanagerClient()
    ui_url: _Url | None = None

    def __repr__(self) -> str:
        return f"Settings(monitors={list(self.monitors)})"

    @property
    def output(self) -> Client:
        """The client of the cluster that textdrift writes to."""
        return self.output_kafka or self.kafka

    @property
    def alertmanagers(self) -> list[str]:
        return [self.alertmanager] if isinstance(self.alertmanager, str) else self.alertmanager

    def redact(self, message: str) -> str:
        """Return `message` without the secrets in these settings, which client libraries sometimes quote."""
        for secret in sorted(filter(None, self._secrets()), key=len, reverse=True):
            message = message.replace(secret, "[hidden]")
        return message

    def _secrets(self) -> Iterator[str]:
        for section in _CLIENT_SECTIONS:
            for name, value in (getattr(self, section) or {}).items():
                if _SECRET.search(name):
                    yield str(value)
                yield from _PASSWORD_IN_URL.findall(str(value))
        for url in self.alertmanagers:
            yield from _PASSWORD_IN_URL.findall(url)
        yield from filter(None, (self.alertmanager_client.password, self.alertmanager_client.token))


def read_settings(path: Path | None, environment: Mapping[str, str] = os.environ) -> dict[str, Any]:
    """Return the file's settings with the environment's on top, not yet validated."""
    raw = {} if path is None else _read_file(path)
    for variable, value in environment.items():
        if variable.startswith(ENVIRONMENT_PREFIX):
            _override(raw, variable, value)
    return raw


def validate(raw: Mapping[str, Any]) -> Settings:
    try:
        settings = msgspec.convert(raw, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"bad settings: {error}. docs/settings.md lists what is allowed") from None
    for section in ("kafka", "output_kafka"):
        client = getattr(settings, section)
        if client is not None and not client.get("bootstrap.servers"):
            option = "--bootstrap-servers" if section == "kafka" else "--output-bootstrap-servers"
            raise InputError(f"no broker is named: give {option} HOST:PORT, or bootstrap.servers under `{section}`")
    return settings


def _read_file(path: Path) -> dict[str, Any]:
    import yaml

    try:
        raw = yaml.safe_load(path.read_bytes()) or {}
    except (yaml.YAMLError, RecursionError) as error:
        # The parser's own message quotes the line, which may hold a password.
        mark = getattr(error, "problem_mark", None)
        raise InputError(f"{path} is not valid YAML" + (f": see line {mark.line + 1}" if mark else "")) from None
    if not isinstance(raw, dict):
        raise InputError(f"{path} must hold a mapping with keys such as `kafka` and `monitors`")
    monitors = raw.get("monitors")
    for monitor in monitors.values() if isinstance(monitors, dict) else ():
        if isinstance(monitor, dict) and isinstance(monitor.get("baseline"), str):
            monitor["baseline"] = str(path.parent / monitor["baseline"])
    return raw


def _override(raw: dict[str, Any], variable: str, value: str) -> None:
    """Apply a variable such as TEXTDRIFT__KAFKA__SASL_PASSWORD, which sets `sasl.password` under `kafka`."""
    steps = variable.removeprefix(ENVIRONMENT_PREFIX).split("__")
    lowered = [step.lower() for step in steps]
    is_filter = len(steps) > 3 and (lowered[0], lowered[2]) == ("monitors", "filter")
    section = raw
    for parent in lowered[:3] if is_filter else lowered[:-1]:
        key = _existing_key(section, parent) or parent
        section = section.setdefault(key, {})
        if not isinstance(section, dict):
            raise InputError(f"{variable} cannot be applied: `{key}` is not a mapping")
    name = lowered[-1]
    if is_filter:  # a path is the records' own spelling, case and all
        path = ".".join(steps[3:])
        section[path if path in section else _existing_key(section, path) or _as_meant(path, variable)] = value
    elif lowered[0] in _CLIENT_SECTIONS:
        section[name.replace("_", ".") if len(steps) > 1 else name] = value
    else:
        section[name] = value.split(",") if name in _LISTS else [value] if name == "mask" else value


def _existing_key(section: dict[str, Any], step: str) -> str | None:
    """Return the key that a variable's step stands for. Its name cannot hold a dot or a hyphen."""

    def loose(name: object) -> str:
        return re.sub(r"[.-]", "_", str(name).lower())

    return next((key for key in section if loose(key) == loose(step)), None)


def _as_meant(path: str, variable: str) -> str:
    """A variable that is all in capitals, by custom, says nothing about case."""
    return path.lower() if variable.isupper() else path
