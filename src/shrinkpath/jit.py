"""The one place where Numba is configured.

Kernels release the GIL and never allocate. Without allocation they need no reference counts, which makes
both compiling them and passing them records of arrays much cheaper.
"""

import gc
import inspect
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

import numba
import numba.experimental.function_type
from numba.core import event
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import models, overload_method, register_jitable, register_model, typeof_impl

from shrinkpath.machine_code import MachineCode

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)

# Sums may be reordered, so that loops vectorize, but NaN and infinity keep their meaning.
FAST = {"reassoc", "contract", "nsz"}
OPTIONS = {"fastmath": FAST, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: F, **options: Any) -> F:
    """Compiles a function on its first call from Python, and keeps the machine code on disk."""
    compiled = numba.njit(nogil=True, **{**OPTIONS, **options})(function)
    compiled._cache = MachineCode(function)
    return compiled


class _LinkOnly(JITCodeLibrary):
    """Code that only runs as part of a kernel, which optimizes it and turns it into machine code.

    Numba would also do both for each function on its own, with all of its callees, at every level of calls.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()
        for module, linkage in (
            (self._shared_module, "linkonce_odr"),
            (self._final_module, "available_externally"),
        ):
            for function in module.functions:
                if not function.is_declaration:
                    function.linkage = linkage
        super()._finalize_final_module()


class _CalleeCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        super().__init__(typing, target, library or _LinkOnly(target.codegen(), "callee"), *rest)


CALLEE = {**OPTIONS, "pipeline_class": _CalleeCompiler}


def helper(function: F) -> F:
    """Lets kernels call a function."""
    return register_jitable(**CALLEE)(function)


def ordered_helper(function: F) -> F:
    """A helper whose arithmetic stays in the order written, and which is always inlined."""
    return register_jitable(**{**CALLEE, "fastmath": {"contract"}, "forceinline": True})(function)


def inlined(method: F) -> F:
    """Marks a record's method whose call, which passes every field, would cost more than its body."""
    vars(method)["inlined"] = True
    return method


@helper
def copy(source: Any, target: Any) -> None:
    """Numba's own assignment to a slice may allocate."""
    for i in range(len(source)):
        target[i] = source[i]


def pointer(function: Any, signature: Any) -> Any:
    """A function that kernels take as an argument without being compiled anew for it."""
    wrapped = numba.types.CompileResultWAP(function.get_compile_result(signature))
    wrapped._numba_type_ = numba.typeof(wrapped)  # or each call would work it out again
    return wrapped


def pointer_kernel(function: F) -> F:
    """A kernel that `pointer` accepts."""
    return kernel(function, no_cfunc_wrapper=False)


class RecordType(numba.types.NamedTuple):
    """A type of our own, so that our methods never hide the fields of other people's tuples."""


register_model(RecordType)(models.TupleModel)
_methods: dict[str, dict[type, Any]] = {}
_fields: set[str] = set()


def record(cls: C) -> C:
    """Makes the methods of a NamedTuple kernels that Python and other kernels call alike.

    Numba's cache tells records apart by class name, so names must be unique. Methods that share a name
    must share their parameters, and no record may have a field of that name.
    """
    typeof_impl.register(cls)(lambda value, c: RecordType([typeof_impl(item, c) for item in value], cls))
    for name, method in list(vars(cls).items()):
        if isinstance(method, FunctionType) and not name.startswith("_"):
            if name not in _methods:
                _declare_method(name, method)
            _methods[name][cls] = method
            setattr(cls, name, _OnFirstUse(cls, name))
    _fields.update(vars(cls)["_fields"])
    assert not _fields & _methods.keys(), f"Both a field and a method: {_fields & _methods.keys()}"
    return cls


class _OnFirstUse:
    """Makes a method's kernel when Python first asks for it. Most are only ever called by other kernels."""

    def __init__(self, cls: type, name: str) -> None:
        self._cls, self._name = cls, name

    def __get__(self, instance: Any, owner: type) -> Any:
        setattr(self._cls, self._name, kernel(_methods[self._name][self._cls]))
        return getattr(owner if instance is None else instance, self._name)


def _declare_method(name: str, method: FunctionType) -> None:
    by_class = _methods[name] = {}

    def choose(self: Any, *arguments: Any) -> Any:
        return by_class.get(self.instance_class)

    vars(choose)["__signature__"] = inspect.signature(method)
    options = {**CALLEE, "forceinline": hasattr(method, "inlined")}
    overload_method(RecordType, name, strict=False, jit_options=options)(choose)


class _Compiling(event.Listener):
    """Explains the wait, once per process, and pauses the garbage collector, which would lengthen it."""

    explained, depth, collects = False, 0, False

    def on_start(self, started: Any) -> None:
        if self._is_ours(started):
            if not self.explained:
                print("shrinkpath: compiling for this machine; later runs reuse the result.", file=sys.stderr)
            self.collects = self.collects if self.depth else gc.isenabled()
            self.explained, self.depth = True, self.depth + 1
            gc.disable()

    def on_end(self, ended: Any) -> None:
        if self._is_ours(ended):
            self.depth -= 1
            if self.collects and not self.depth:
                gc.enable()

    def _is_ours(self, compiling: Any) -> bool:
        return str(compiling.data["dispatcher"].py_func.__module__).startswith("shrinkpath.")


event.register("numba:compile", _Compiling())
