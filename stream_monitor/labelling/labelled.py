"""Read back a file of samples that has been labelled."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from textdrift import InputError, Labelled

from ..fields import as_name
from ..files import FileReader
from . import label_studio
from .spreadsheet import unguarded

_MOST_BYTES = 256 * 1024**2


def _records(path: Path) -> Iterator[tuple[str, Any, Any]]:
    reader = FileReader(str(path), label="label", importance="importance")
    for batch in reader:
        for row, reason in batch.rejected:  # skipping it would lose a label, and the traffic that it stands for
            raise InputError(f"row {row} is unusable ({reason})")
        for text, label, share in zip(batch.texts, batch.values["label"], batch.values["importance"], strict=True):
            if path.suffix.lower() in (".csv", ".tsv"):  # a spreadsheet may have saved decimal commas
                text, label, share = unguarded(text), label and unguarded(label), str(share).replace(",", ".")
            yield text, label, share


def read_labelled(path: Path) -> list[Labelled]:
    """A sample without a label stays unlabelled: a suggestion is never taken for one."""
    if path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path} is over {_MOST_BYTES // 1024**2} MiB. Give it as a FILE, not with --labelled.")
    try:
        records = label_studio.read(path.read_bytes()) if path.suffix.lower() == ".json" else _records(path)
        return [Labelled(text, as_name(label), float(share)) for text, label, share in records]
    except (InputError, ValueError, TypeError, RecursionError) as error:
        cause = str(error).partition(" Choose one with")[0].rstrip(".")  # these fields have no options
        raise InputError(
            f"cannot read the labelled samples in {path}: {cause}. Give the file of `textdrift sample -o`, in UTF-8 "
            "with its columns text, label and importance, or Label Studio's JSON export of it."
        ) from None
