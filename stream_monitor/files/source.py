"""An open file or standard input, decompressed, with a look at its start."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO, Any

from textdrift import InputError

from ..extract.values import Bad

MAX_RECORD = 16_000_000
"""The most characters in one record."""

_HEAD_BYTES = 1 << 16
_BLOCK = 1 << 13  # characters; a pipe's lines wait until a block is full
_ENCRYPTED = 0x1  # among the flags of a zip archive's member


def _open_zstd(stream: IO[bytes]) -> Any:
    import pyarrow as pa  # slow to import

    return pa.CompressedInputStream(stream, "zstd")


_COMPRESSIONS: dict[str, tuple[bytes, Callable[[Any], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "zstd": (rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", _open_zstd),
    "bzip2": (rb"BZh\d1AY&SY", bz2.open),
    "xz": (rb"\xfd7zXZ\0", lzma.open),
}
"""The pattern that each starts with, and what opens it."""


class _Peeked(io.RawIOBase):
    """A stream whose first bytes can be seen before it is read, even if it is a pipe."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self.head = self._unread = read(_HEAD_BYTES)
        self.position = 0
        self._read = read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self._unread = self._unread[: len(buffer)], self._unread[len(buffer) :]
        data = data or self._read(len(buffer))
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)


class Source:
    """The content of one file. Read it once, through `text`, `blocks`, `lines` or `seekable`."""

    def __init__(self, name: str, file: IO[bytes], encoding: str) -> None:
        self.name = name
        self.encoding = encoding
        self._file = file
        self._is_on_disk = file.seekable() and not isinstance(file, zipfile.ZipExtFile)
        self._size = os.fstat(file.fileno()).st_size if self._is_on_disk else 0
        self._stored = content = _Peeked(file.read)
        starts = (name for name, (start, _) in _COMPRESSIONS.items() if re.match(start, content.head))
        self._compression = next(starts, None)
        if self._compression:
            self._unpacked = _COMPRESSIONS[self._compression][1](io.BufferedReader(content))
            content = _Peeked(self._decompress)
        self.head = content.head
        self._binary = io.BufferedReader(content, _HEAD_BYTES)
        self.characters = 0
        """About how much has been handed out, which each format's reader adds to. It sets the size of a batch."""

    @property
    def position(self) -> int:
        """How many of the file's bytes have been read."""
        return self._stored.position

    def reach(self, done: int, total: int) -> None:
        """Set `position` for a format that is not read from start to end."""
        self._stored.position = self._size * done // max(total, done, 1)

    @cached_property
    def head_text(self) -> str:
        return self._decode(io.BytesIO(self.head), "replace").read()

    @cached_property
    def text(self) -> io.TextIOWrapper:
        """The content, in which bytes that do not decode are lone surrogates, so that only their record is lost."""
        return self._decode(self._binary, "surrogateescape")

    def blocks(self) -> Iterator[str | Bad]:
        """Yield some whole lines at a time, with their endings, which may be LF, CRLF or CR."""
        text = self.text
        while block := text.read(_BLOCK):
            last_line = max(block.rfind("\n"), block.rfind("\r")) + 1
            block += text.readline(MAX_RECORD + 1 - (len(block) - last_line))
            if len(block) - last_line <= MAX_RECORD:
                self.characters += len(block)
                yield block
                continue
            rest = block
            while rest and rest[-1] not in "\r\n":
                rest = text.readline(MAX_RECORD)
            self.characters += last_line
            yield from (block[:last_line], Bad.TOO_LARGE)

    def lines(self) -> Iterator[str | Bad]:
        """Yield each line with its ending."""
        blocks = (io.StringIO(block, newline="") if type(block) is str else [block] for block in self.blocks())
        return chain.from_iterable(blocks)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The content as a real file, for a format that keeps its index at the end."""
        if self._is_on_disk and not self._compression:
            yield self._file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(self._binary, copy)
            copy.flush()
            yield copy

    def not_text(self) -> InputError:
        return InputError(
            f"{self.name} is not {self.encoding} text. Name its encoding, as in --encoding utf-16 or "
            "--encoding cp1252. If it is an archive, unpack it first; if an older workbook, save it as .xlsx."
        )

    def _decompress(self, count: int) -> bytes:
        try:
            return bytes(self._unpacked.read(count))
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            raise InputError(
                f"{self.name} is a damaged or cut-off {self._compression} file ({error}). Copy or export it again."
            ) from None

    def _decode(self, binary: IO[bytes], errors: str) -> io.TextIOWrapper:
        codec = "utf-8-sig" if self.encoding.lower() in ("utf-8", "utf8") else self.encoding
        try:
            return io.TextIOWrapper(binary, codec, errors, newline="")
        except LookupError:
            raise InputError(f"--encoding must be a name such as utf-16 or cp1252; got {self.encoding!r}") from None


def name_of(path: str) -> str:
    return "standard input" if path == "-" else path


@contextmanager
def open_source(path: str, encoding: str = "utf-8") -> Iterator[Source]:
    """Open `path`, or standard input for `-`."""
    with ExitStack() as stack:
        file = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        name = name_of(path)
        if name.lower().endswith(".zip"):
            name, file = stack.enter_context(_only_member(name, file))
        source = Source(name, file, encoding)
        try:
            yield source
        except UnicodeError:
            raise source.not_text() from None


@contextmanager
def _only_member(name: str, file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    """Open the one file in a zip archive, apart from what macOS adds."""
    try:
        with zipfile.ZipFile(file) as archive:
            members = [
                one for one in archive.infolist() if not one.is_dir() and not one.filename.startswith("__MACOSX")
            ]
            if len(members) != 1 or members[0].flag_bits & _ENCRYPTED:
                raise InputError(f"{name} must hold one file, without a password. Unpack it, and give the folder.")
            with archive.open(members[0]) as member:
                yield f"{name}/{members[0].filename}", member
    except (zipfile.BadZipFile, NotImplementedError, EOFError, zlib.error) as error:
        raise InputError(f"{name} cannot be unpacked ({error}). Copy or export it again.") from None
