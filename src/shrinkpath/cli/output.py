"""What the commands leave on disk."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from shrinkpath.atomic import replacing
from shrinkpath.checks import listing
from shrinkpath.errors import InputError


@contextmanager
def guarding(folder: Path, names: Collection[str], inputs: Iterable[Path]) -> Iterator[None]:
    """Refuses outputs that cannot or must not be written before the work starts.

    If the work fails, its message says that the outputs which exist are not its own.
    """
    present = [name for name in names if os.path.isfile(folder / name)]  # noqa: PTH113  (never raises)
    sources = [file for file in inputs if os.path.exists(file)]  # noqa: PTH110
    for name in present:
        if any(map((folder / name).samefile, sources)):
            raise InputError(f"{folder / name} is an input, and would be overwritten. Choose another --out.")
    nearest = next(filter(os.path.exists, [folder.absolute(), *folder.absolute().parents]))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"Cannot write in {folder}: {nearest} is no writable folder. Choose another --out.")
    try:
        yield
    except InputError as error:
        if not present:
            raise
        raise InputError(
            f"{error} Nothing was written: {folder / present[0]} is of an earlier run."
        ) from error


def require_same_target(
    folder: Path, names: Sequence[str], earlier: Sequence[str], targets: Sequence[str], replace: bool
) -> None:
    """A run replaces the files of an earlier one only if both predict the same, or if it is asked to."""
    if not replace and list(earlier) != list(targets):
        raise InputError(
            f"{folder} holds results for {listing(earlier) or 'another target'}, and these are for "
            f"{listing(targets)}. Choose another --out, or give --replace to lose {', '.join(names)}."
        )


def write_all(folder: Path, files: Mapping[str, bytes], stale: Iterable[str] = ()) -> None:
    """No file is replaced until all are written. Then the `stale` ones are deleted."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as drafts:
            for name, content in files.items():
                stream = drafts.enter_context(replacing(folder / name))
                stream.write(content)
                stream.flush()
            for name in stale:
                (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}. Choose another --out.") from error
