"""Keep on disk what is the same in every fit with one teacher: its graph, and its embedding of its whole vocabulary."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

import numpy as np
import xxhash
from msgspec import Struct
from numpy.typing import NDArray

from ..._errors import BaselineError, InputError
from ..._storage.packing import pack, unpack
from ..._storage.whole_file import write_whole
from .hub import ModelFiles

_Item = TypeVar("_Item", bound=np.generic)


class _Entry(Struct, frozen=True):
    key: str
    value: NDArray[np.generic]


def cached(kind: str, files: ModelFiles, inputs: object, compute: Callable[[], NDArray[_Item]]) -> NDArray[_Item]:
    """Return what `compute` does. It may depend only on the teacher's weights and on `inputs`.

    A cache that is stale, damaged or read-only costs time and nothing else.
    """
    from huggingface_hub import cached_assets_path

    try:
        folder = cached_assets_path("textdrift", kind)
    except (OSError, ValueError):
        return compute()
    # One file for each teacher, so a folder that is trained again and again does not fill the disk.
    path = folder / xxhash.xxh3_64_hexdigest(files.address.encode())
    key = xxhash.xxh3_128_hexdigest(pack((files.revision, inputs)))
    with suppress(OSError, BaselineError):
        entry = unpack(path.read_bytes(), _Entry, str(path))
        if entry.key == key:
            return cast(NDArray[_Item], entry.value)
    value = compute()
    with suppress(OSError, InputError):
        write_whole(path, pack(_Entry(key, value)))
    return value
