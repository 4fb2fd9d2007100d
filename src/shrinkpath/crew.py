"""Loops inside a kernel, shared with threads that wait for them by spinning.

Such a loop takes some tens of microseconds, which is too short to wake a thread. The kernel posts it on a
board and takes parts of it like any other thread, so it never waits for one that has not begun.
"""

import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from shrinkpath.arrays import Ints
from shrinkpath.jit import helper, kernel
from shrinkpath.threads import Threads

HANDS, LEFT, DONE, TASK, ARGUMENTS, LENGTH, STRIDE = range(7)
MOST_HANDS = 7
SPINS = 10_000  # after so many idle looks a thread naps, in case others need its core
TASK_TYPES = (types.int64,) * 3


@contextmanager
def helped(threads: Threads) -> Iterator[None]:
    """Meanwhile the pool takes parts of what the calling thread shares on its board."""

    def attend() -> None:
        while serve(threads.board):
            time.sleep(0)

    threads.board[HANDS] = hands = min(threads.count - 1, MOST_HANDS)
    try:
        for _ in range(hands):
            threads.start(attend)
        yield
    finally:
        threads.board[HANDS] = 0


@helper
def share(board: Ints, task: Any, arguments: Any, length: int, least: int) -> None:
    """Covers range(length) with calls of task(start, stop, *arguments), cut at multiples of `least`."""
    function, address = _package(task, arguments)
    if not board[HANDS] or length <= least:
        _call(function, address, 0, length)
        return
    stride = least * -(-length // (least * (board[HANDS] + 1)))
    parts = -(-length // stride)
    board[TASK], board[ARGUMENTS], board[LENGTH], board[STRIDE], board[DONE] = (
        function,
        address,
        length,
        stride,
        0,
    )
    _exchange(board, LEFT, parts)
    while _take_part(board):
        pass
    while _read(board, DONE) < parts:
        _pause()


@kernel
def serve(board: Ints) -> bool:
    """Until it has been idle for a while. Says whether it is still needed."""
    idle = 0
    while idle < SPINS and _read(board, HANDS):
        idle = 0 if _take_part(board) else idle + 1
        _pause()
    return idle == SPINS


@helper
def _take_part(board: Ints) -> bool:
    """Holding a part keeps the loop from ending, so what the board says of it stays true."""
    left = _add(board, LEFT, -1) if _read(board, LEFT) > 0 else 0
    if left <= 0:
        return False
    start = (left - 1) * board[STRIDE]
    _call(board[TASK], board[ARGUMENTS], start, min(start + board[STRIDE], board[LENGTH]))
    _add(board, DONE, 1)
    return True


@intrinsic
def _package(typing_context: Any, task: Any, arguments: Any) -> Any:
    """The addresses of a function that `_call` takes, and of the arguments in the caller's frame."""
    inner = typing_context.resolve_function_type(task, (types.int64, types.int64, *arguments), {})

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        stored, convention = cgutils.alloca_once_value(builder, values[1]), context.call_conv
        kind = convention.get_function_type(types.none, TASK_TYPES)
        function = ir.Function(builder.module, kind, f"{builder.function.name}.task")
        function.attributes.add("noinline")  # one copy of the arithmetic, however it is shared
        body = ir.IRBuilder(function.append_basic_block())
        address, start, stop = convention.decode_arguments(body, TASK_TYPES, function)
        loaded = body.load(body.inttoptr(address, stored.type), typ=values[1].type)
        context.get_function(task, inner)(body, [start, stop, *cgutils.unpack_tuple(body, loaded)])
        convention.return_native_none(body)
        addresses = [builder.ptrtoint(pointer, ir.IntType(64)) for pointer in (function, stored)]
        return context.make_tuple(builder, signature.return_type, addresses)

    return types.UniTuple(types.int64, 2)(task, arguments), generate


@intrinsic
def _call(typing_context: Any, function: Any, arguments: Any, start: Any, stop: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = context.call_conv.get_function_type(types.none, TASK_TYPES)
        function = builder.inttoptr(values[0], kind.as_pointer())
        context.call_conv.call_function(builder, function, types.none, TASK_TYPES, values[1:])

    return types.void(types.int64, *TASK_TYPES), generate


@intrinsic
def _pause(typing_context: Any) -> Any:
    """Leaves the core to its other hardware thread for a moment."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if platform.machine() in ("x86_64", "AMD64"):
            kind = ir.FunctionType(ir.VoidType(), [])
            builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.x86.sse2.pause"), [])

    return types.void(), generate


def _entry(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, values[0]).data, [values[1]])


@intrinsic
def _read(typing_context: Any, board: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(
            _entry(context, builder, signature, values), "acquire", 8, typ=ir.IntType(64)
        )

    return types.int64(board, types.int64), generate


def _atomic(operation: str) -> Any:
    """It returns the value from before."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.atomic_rmw(
            operation, _entry(context, builder, signature, values), values[2], "acq_rel"
        )

    return intrinsic(
        lambda context, board, at, value: (types.int64(board, types.int64, types.int64), generate)
    )


_add, _exchange = _atomic("add"), _atomic("xchg")
