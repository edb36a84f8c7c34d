"""From decoded values, a file's or a topic's, to `textdrift.Records`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from textdrift import InputError, Records

from . import advice
from .fields import MOST_REPEATS, ONLY_PART, Fields
from .otlp import calls
from .paths import Field, as_name
from .times import Notation
from .values import Bad, Several

OTLP = "otlp"


@dataclass(frozen=True)
class Extracted:
    """Each record that was read has rows in `records`, or is rejected there, or is counted here."""

    records: Records
    filtered: int
    without_text: int = 0
    """OpenTelemetry exports that tell of no call to a model."""
    advice: str | None = None
    """Which setting is probably wrong, if the rejected values show it."""


@dataclass(frozen=True)
class _Values:
    """Decoded values, with the index of each one's record, and the columns that are not inside the records."""

    values: list[Any]
    indexes: NDArray[np.int64]
    beside: Mapping[str, Sequence[Any]]

    def column(self, field: Field) -> list[Any]:
        if field.path in self.beside:
            return list(map(self.beside[field.path].__getitem__, self.indexes.tolist()))
        return list(map(field.get, self.values))

    def count_records(self) -> int:
        return len(set(self.indexes.tolist()))

    def where(self, kept: list[bool]) -> "_Values":
        return _Values(list(compress(self.values, kept)), self.indexes[np.array(kept, bool)], self.beside)


class Extractor:
    """Reads the paths of `fields`. A new column of `Records` needs its path there, and one line here.

    `of_baseline` is as in `Fields.name_parts`. `time` turns the time field's value into the column's. By default each
    value is read on its own, as seconds.
    """

    def __init__(
        self,
        fields: Fields,
        format: str | None,
        of_baseline: Sequence[str] | None,
        time: Callable[[Any], Any] | None = None,
    ) -> None:
        self._is_otlp = format == OTLP
        self.parts = parts_for(fields, format, of_baseline)
        self._fields = fields = _with_otlp_defaults(fields) if self._is_otlp else fields
        self.has_times = fields.time_field is not None
        columns: dict[str, tuple[str | None, Callable[[Any], Any]]] = {
            "times": (fields.time_field, time or Notation(fields.date_order).seconds),
            "conversations": (fields.conversation_field, as_name),
            "labels": (fields.label_field, as_name),
            "probabilities": (fields.probabilities_field, lambda value: value),
        }
        self._columns = {name: (Field(path), read) for name, (path, read) in columns.items() if path is not None}
        self._texts = {name: Field(path) for name, path in self.parts.items()}
        self._segments = list(map(Field, fields.segment_fields))
        self._filter = [
            (Field(path), {spelling(one) for one in (wanted if isinstance(wanted, list) else [wanted])})
            for path, wanted in fields.filter.items()
        ]

    def extract(self, values: list[Any], first: int = 0, beside: Mapping[str, Sequence[Any]] = {}) -> Extracted:
        """Return the records, with positions that count the values from `first`.

        `beside` has a column, with an item for each value, for any path that the source itself answers.
        """
        found = _Values(values, np.arange(len(values)), beside)
        with_text = passed = len(values)
        if self._is_otlp:
            found = self._calls(found)
            with_text = passed = found.count_records()
        if self._filter:
            found = self._filtered(found)
            passed = found.count_records()
        extracted = Extracted(self._records(found, first), with_text - passed, len(values) - with_text)
        return self._with_reasons(extracted, values, first) if extracted.records.rejected else extracted

    def _calls(self, exports: _Values) -> _Values:
        """Take each call out of its export. One that lacks the wanted parts is no fault, so it is left out."""
        pairs = [
            (index, value)
            for index, export in enumerate(exports.values)
            for value in (export if type(export) is Several else [export])
            if type(value) is Bad or any(field.get(value) is not None for field in self._texts.values())
        ]
        return _Values([value for _, value in pairs], np.array([index for index, _ in pairs], np.int64), exports.beside)

    def _filtered(self, found: _Values) -> _Values:
        for field, wanted in self._filter:
            pairs = zip(found.values, found.column(field), strict=True)
            found = found.where([type(value) is Bad or spelling(cell) in wanted for value, cell in pairs])
        return found

    def _records(self, found: _Values, first: int) -> Records:
        texts = {name: field.texts_of(found.values) for name, field in self._texts.items()}
        columns: dict[str, Any] = {
            name: map(read, found.column(field)) for name, (field, read) in self._columns.items()
        }
        if self._segments:
            columns["segments"] = {field.path: _names(found.column(field)) for field in self._segments}
        return Records.of(texts.get(ONLY_PART, texts), found.indexes + first, **columns)

    def _with_reasons(self, extracted: Extracted, values: list[Any], first: int) -> Extracted:
        """Give a `Bad` value its own reason, and reject an export only if none of its texts is usable."""
        records = extracted.records
        usable = set(records.positions.tolist()) if self._is_otlp else ()
        rejected = {
            position: value.value if type(value := values[position - first]) is Bad else reason
            for position, reason in records.rejected.items()
            if position not in usable
        }
        examples = {reason: values[position - first] for position, reason in rejected.items()}
        hint = None if self._is_otlp else advice.about_rejections(self._fields, self.parts.values(), examples)
        return replace(extracted, records=replace(records, rejected=rejected), advice=hint)


def parts_for(fields: Fields, format: str | None, of_baseline: Sequence[str] | None) -> dict[str, str]:
    """Return the path of each part by its name. Raises `InputError` if they do not fit the baseline or the format."""
    parts = fields.name_parts(of_baseline, calls.PARTS if format == OTLP else ())
    if (
        format == OTLP
        and not fields.text_field
        and (unknown := [one for one in parts.values() if one not in calls.PARTS])
    ):
        raise InputError(
            f"OpenTelemetry has the parts prompt and response, and the baseline has {unknown[0]!r}. "
            f"Say which that is, as in --text-field {unknown[0]}=prompt"
        )
    return parts


def _with_otlp_defaults(fields: Fields) -> Fields:
    segments = list(dict.fromkeys([*fields.segment_fields, *calls.SEGMENTS]))[:MOST_REPEATS]
    time, conversation = fields.time_field or calls.TIME, fields.conversation_field or calls.CONVERSATION
    plain = Fields(**{name: getattr(fields, name) for name in Fields.__struct_fields__})
    return structs.replace(plain, segment_field=segments, time_field=time, conversation_field=conversation)


def _names(values: list[Any]) -> list[str | None]:
    """The library tidies strings itself, once for each distinct one."""
    return [value if type(value) is str else as_name(value) for value in values]


def spelling(value: object) -> str | None:
    """Compare filter values as text, since options, the environment and CSV do not keep their types."""
    if value is None or isinstance(value, list | dict):
        return None
    if isinstance(value, float) and value.is_integer():  # pandas makes floats of whole numbers beside a gap
        value = int(value)
    text = str(value)
    return text.lower() if text in ("True", "TRUE", "False", "FALSE") else text
