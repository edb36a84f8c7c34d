"""Match the fields that the user asked for to the ones that a file has."""

import re
from collections.abc import Iterable, Sequence

from textdrift import InputError

_MOST_LISTED = 40


def _loose(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def matching(path: str, columns: Sequence[str]) -> list[int]:
    """Return the columns named `path`: exactly if there are any, or else apart from case, spaces, `_` and `-`."""
    exact = [index for index, column in enumerate(columns) if column == path]
    return exact or [index for index, column in enumerate(columns) if _loose(column) == _loose(path)]


def find_column(file: str, role: str, path: str, columns: Sequence[str]) -> int:
    """Return the one column named `path`."""
    found = matching(path, columns)
    if not found:
        raise no_such_field(file, role, path, columns)
    if len(found) > 1:
        names = " and ".join(repr(columns[index]) for index in found[:2])
        raise InputError(f"{file} has the columns {names}. Rename one, or give its exact name with --{role}-field.")
    return found[0]


def no_such_field(file: str, role: str, path: str, existing: Iterable[str], advice: str = "") -> InputError:
    """Build the error for a wrong `--ROLE-field`."""
    names = [name.strip()[:60] for name in existing if name.strip()]
    if not names:
        return InputError(f"{file} holds texts without fields, so it has no {path!r}. Leave out --{role}-field.")
    listed = ", ".join(names[:_MOST_LISTED]) + (", ..." if len(names) > _MOST_LISTED else "")
    return InputError(
        f"{file} has no field {path!r}. Its fields are: {listed}. Choose one with --{role}-field.{advice}"
    )
