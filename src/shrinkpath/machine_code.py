"""Numba's machine code on disk, a file for each kernel and signature.

Numba's own cache misses edits to a callee in another file, starts anew for each place that a package is
installed in, and numbers its files through an index that two processes can get wrong together. It also
imports the whole compiler before it loads anything.
"""

import contextlib
import hashlib
import inspect
import pickle
import sys
import uuid
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.misc.appdirs import user_cache_dir


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _folder() -> Path:
    """One for each version of Python, of Numba and of the sources that it compiles."""
    sources = (file.read_bytes() for file in sorted(Path(__file__).parent.rglob("*.py")))
    compiled = b"".join(text for text in sources if b"shrinkpath.jit" in text or b"numba" in text)
    versions = f"{sys.implementation.cache_tag} {numba.__version__}".encode()
    return Path(numba.config.CACHE_DIR or user_cache_dir("shrinkpath", False), _digest(versions + compiled))


FOLDER = _folder()


class MachineCode(NullCache):
    """Where a file cannot be read or written, the kernel is compiled anew."""

    def __init__(self, function: Any) -> None:
        self._name, self._source = (
            f"{function.__module__}.{function.__qualname__}",
            Path(inspect.getfile(function)),
        )

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            saved = pickle.loads(self._file(signature, context).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        return CompileResult._rebuild(context, *saved)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        assert not compiled.library.has_dynamic_globals, f"{self._name} holds an address of this process"
        draft = FOLDER / uuid.uuid4().hex
        with contextlib.suppress(OSError):
            file = self._file(signature, compiled.target_context)
            FOLDER.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(numba.core.serialize.dumps(compiled._reduce()))
            draft.replace(file)

    def _file(self, signature: Any, context: Any) -> Path:
        """The source counts for a kernel from outside the package, such as a caller's own loss."""
        key = f"{signature} {context.codegen().magic_tuple()}".encode() + self._source.read_bytes()
        return FOLDER / f"{self._name}-{_digest(key)}"
