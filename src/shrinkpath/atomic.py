"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from shrinkpath.errors import InputError


@contextmanager
def replacing(file: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A stream whose content replaces `file` if the block ends without an error."""
    target = Path(file).resolve()
    draft = target.parent / f".shrinkpath-{os.urandom(8).hex()}.tmp"
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"Cannot write {file}: it is not a regular file.")
        with draft.open("xb") as stream:
            try:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
                stream.close()
                draft.replace(target)
            finally:
                stream.close()
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror or error}.") from error
