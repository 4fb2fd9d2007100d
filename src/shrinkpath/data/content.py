"""A file's bytes or lines, unpacked if it is gzipped, within a limit on size."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from pathlib import Path

from shrinkpath.data.foreign import TELLING, refuse_foreign
from shrinkpath.errors import InputError, option

File = str | os.PathLike[str]

MAX_BYTES, MAX_LINES = 4 << 30, 20_000_000
STEP = 32 << 20


def read_bytes(file: File) -> bytes:
    if not isinstance(file, str | os.PathLike):
        raise InputError(f"file must be the path of a file, not a {type(file).__name__}.")
    try:
        with Path(file).expanduser().open("rb", buffering=0) as stream:
            refuse_foreign(start := stream.read(TELLING), file)
            refuse_size(file, os.fstat(stream.fileno()).st_size, MAX_BYTES)
            if stream.seekable():  # unlike a pipe. This spares a copy
                stream.seek(0)
                start = b""
            content = start + stream.read()
        return _unpacked(content, file) if content.startswith(b"\x1f\x8b") else content
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {file}: {getattr(error, 'strerror', None) or error}.") from error


def as_utf8(content: bytes, file: File, encoding: str) -> bytes:
    remedy = f"Save it as UTF-8, or set {option('encoding')}, such as to 'cp1252' or 'utf-16'."
    try:
        if encoding != "utf-8":
            content = content.decode(encoding).encode()
        elif not content.isascii():
            stream = io.TextIOWrapper(io.BytesIO(content), encoding, newline="\n")
            while stream.read(1 << 16):  # in parts, since the text itself is not needed
                pass
    except LookupError as error:
        raise InputError(f"{option('encoding')} is {encoding!r}, which is no text encoding.") from error
    except UnicodeError as error:
        raise InputError(f"{file} is not a text file in {encoding.upper()}. {remedy}") from error
    if b"\0" in content:
        raise InputError(f"{file} is not a text file in {encoding.upper()}. {remedy}")
    return content


def each_line(utf8: bytes) -> Iterator[str]:
    """With a line feed at its end, whichever ending it had. The last may have none."""
    return io.TextIOWrapper(io.BytesIO(utf8), "utf-8-sig")


def lines_of(content: bytes, file: File, encoding: str) -> list[str]:
    refuse_lines(file, content.count(b"\n"))
    return list(each_line(as_utf8(content, file, encoding)))


def refuse_size(file: File, size: float, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{file} holds about {size / 2**30:,.1f} GiB of data, and the limit is {limit / 2**30:g} GiB. "
            "Keep fewer rows or columns, or pass the numbers to shrinkpath.fit as an array."
        )


def refuse_lines(file: File, count: int) -> None:
    if count > MAX_LINES:
        raise InputError(f"{file} has more than the limit of {MAX_LINES:,} lines. Keep fewer.")


def _unpacked(content: bytes, file: File) -> bytes:
    """A gzip file states its size only modulo 4 GiB, so the whole is judged by the part unpacked so far."""
    packed, result = io.BytesIO(content), io.BytesIO()
    with gzip.open(packed) as stream:
        refuse_foreign(start := stream.read(TELLING), file)
        result.write(start)
        while result.write(stream.read(STEP)):
            refuse_size(file, result.tell() * len(content) / packed.tell(), MAX_BYTES)
    return result.getvalue()
