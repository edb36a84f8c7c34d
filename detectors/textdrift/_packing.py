"""Plain data as checksummed bytes: MessagePack, with one extension type for numeric arrays."""

from typing import Any

import numpy as np
import xxhash
from msgspec import msgpack

from ._errors import BaselineError

_ARRAY = 1
_CHECKSUM_BYTES = 8


def _write_array(value: object) -> msgpack.Ext:
    if not isinstance(value, np.ndarray) or value.dtype.kind not in "biuf":
        raise NotImplementedError(f"{type(value).__name__} is not plain data")
    return msgpack.Ext(_ARRAY, msgpack.encode((value.dtype.str, value.shape, value.tobytes())))


def _read_array(_code: int, data: memoryview) -> Any:
    dtype, shape, content = msgpack.decode(data)
    return np.frombuffer(content, dtype).reshape(shape)


def pack(value: object) -> bytes:
    body = msgpack.encode(value, enc_hook=_write_array)
    return xxhash.xxh3_64_digest(body) + body


def unpack(data: bytes | memoryview, what: str) -> Any:
    """Read what `pack` wrote. Arrays come back read-only. `what` names the data in the error."""
    body = memoryview(data)[_CHECKSUM_BYTES:]
    if xxhash.xxh3_64_digest(body) != data[:_CHECKSUM_BYTES]:
        raise BaselineError(f"{what} is damaged: its checksum does not match")
    try:
        return msgpack.decode(body, ext_hook=_read_array)
    except (ValueError, TypeError, RecursionError) as error:
        raise BaselineError(f"{what} is damaged: {error}") from error
