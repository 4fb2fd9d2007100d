"""A file's bytes or lines, unpacked if it is gzipped, within a limit on size."""

import gzip
import io
import os
import zlib
from itertools import islice
from pathlib import Path

from shrinkpath.errors import InputError

File = str | os.PathLike[str]

MAX_BYTES, MAX_LINES = 4 << 30, 20_000_000
STEP = 32 << 20


def read_bytes(file: File) -> bytes:
    if not isinstance(file, str | os.PathLike):
        raise InputError(f"file must be the path of a file, not a {type(file).__name__}.")
    try:
        with Path(file).expanduser().open("rb") as stream:
            refuse_size(file, os.fstat(stream.fileno()).st_size, MAX_BYTES)
            content = stream.read()
        return _unpacked(content, file) if content.startswith(b"\x1f\x8b") else content
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {file}: {getattr(error, 'strerror', None) or error}.") from error


def lines_of(content: bytes, file: File, encoding: str) -> list[str]:
    """Each with a line feed at its end, whichever ending it had. The last may have none."""
    remedy = "Save it as UTF-8, or set encoding, such as to 'cp1252' or 'utf-16'."
    try:
        lines = list(islice(io.TextIOWrapper(io.BytesIO(content), encoding), MAX_LINES + 1))
    except LookupError as error:
        raise InputError(f"encoding is {encoding!r}, which is not the name of a text encoding.") from error
    except UnicodeError as error:
        raise InputError(f"{file} is not a text file in {encoding.upper()}. {remedy}") from error
    if any("\0" in line for line in lines):
        raise InputError(f"{file} is not a text file in {encoding.upper()}. {remedy}")
    if len(lines) > MAX_LINES:
        raise InputError(f"{file} has more than the limit of {MAX_LINES:,} lines. Keep fewer.")
    return [line.removeprefix("\N{BYTE ORDER MARK}") for line in lines[:1]] + lines[1:]


def refuse_size(file: File, size: float, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{file} holds about {size / 2**30:,.1f} GiB of data, and the limit is {limit / 2**30:g} GiB. "
            "Keep fewer rows or columns, or pass the numbers to shrinkpath.fit as an array."
        )


def _unpacked(content: bytes, file: File) -> bytes:
    """A gzip file states its size only modulo 4 GiB, so the whole is judged by the part unpacked so far."""
    packed, result = io.BytesIO(content), io.BytesIO()
    with gzip.open(packed) as stream:
        while result.write(stream.read(STEP)):
            refuse_size(file, result.tell() * len(content) / packed.tell(), MAX_BYTES)
    return result.getvalue()
