"""The integer dot product at the heart of a scan, as portable vector code.

LLVM's own vectorizer leaves it at half width with a scalar tail. Written out, it becomes one
multiply-add-pairs instruction per vector register of rows.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 4
SPARSE_LANES = 4
WIDTH = 32
RUN = 32  # bytes of genotype calls that are spread at a time
ONE_COPY = 127  # of an allele, in 8-bit codes


@intrinsic
def code_dots(typing_context: Any, codes: Any, levels: Any, start: Any, stop: Any) -> Any:
    """codes[start:stop] @ levels[lane, start:stop] for every lane, from int8 or int16, and int16.

    It reads on to the next multiple of WIDTH, so `levels` must be zero there, and `codes` readable.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        code_array, level_array = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args[:2], arguments[:2], strict=True)
        )
        first, last = arguments[2:]
        length = builder.extract_value(level_array.shape, 1)
        int32 = ir.IntType(32)
        halves = ir.VectorType(int32, WIDTH // 2)
        floats = ir.VectorType(ir.FloatType(), WIDTH // 2)

        def load(array: Any, at: Any, bits: int) -> Any:
            vector = ir.VectorType(ir.IntType(bits), WIDTH)
            address = builder.bitcast(builder.gep(array.data, [at]), vector.as_pointer())
            return builder.sext(builder.load(address, align=1, typ=vector), ir.VectorType(int32, WIDTH))

        def every_other(vector: Any, offset: int) -> Any:
            return builder.shuffle_vector(vector, vector, halves(list(range(offset, WIDTH, 2))))

        totals = [cgutils.alloca_once_value(builder, halves(None)) for _ in range(LANES)]
        with cgutils.for_range_slice(builder, first, last, first.type(WIDTH)) as (row, _):
            code = load(code_array, row, codes.dtype.bitwidth)
            for lane, total in enumerate(totals):
                level = load(level_array, builder.add(row, builder.mul(length, length.type(lane))), 16)
                products = builder.mul(code, level)
                pairs = builder.add(every_other(products, 0), every_other(products, 1))
                builder.store(builder.add(builder.load(total), pairs), total)

        add_up = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(floats.element, [floats.element, floats]),
            f"llvm.vector.reduce.fadd.v{floats.count}f32",
        )
        lanes = (builder.sitofp(builder.load(total), floats) for total in totals)
        sums = [builder.call(add_up, [floats.element(0), lane], fastmath=("fast",)) for lane in lanes]
        return context.make_tuple(builder, signature.return_type, sums)

    return types.UniTuple(types.float32, LANES)(codes, levels, types.int64, types.int64), generate


@intrinsic
def spread_calls(typing_context: Any, calls: Any, start: Any, stand_in: Any, codes: Any, to: Any) -> Any:
    """Writes RUN bytes of calls as 8-bit codes for the copies less one: all first calls, then all second."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), RUN)
        packed = builder.load(_address(context, builder, calls, arguments[:2], vector), align=1, typ=vector)
        first = builder.insert_element(vector(None), arguments[2], cgutils.int32_t(0))
        missing = builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, RUN)(None))
        values = {0: vector([ONE_COPY] * RUN), 1: missing, 3: vector([-ONE_COPY] * RUN)}
        for k in range(4):
            bits, spread = builder.and_(packed, vector([3 << 2 * k] * RUN)), vector(None)
            for code, value in values.items():
                found = builder.icmp_unsigned("==", bits, vector([code << 2 * k] * RUN))
                spread = builder.select(found, value, spread)
            at = builder.add(arguments[4], arguments[4].type(k * RUN))
            builder.store(spread, _address(context, builder, codes, (arguments[3], at), vector), align=1)

    return types.void(calls, types.int64, types.int8, codes, types.int64), generate


@intrinsic
def word_at(typing_context: Any, array: Any, start: Any) -> Any:
    """Eight bytes from any address, as one integer."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        return builder.load(_address(context, builder, array, arguments, word), align=1, typ=word)

    return types.int64(array, types.int64), generate


@intrinsic
def popcount(typing_context: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, arguments: builder.ctpop(*arguments)


def _address(context: Any, builder: Any, kind: Any, place: Any, of: Any) -> Any:
    array, at = place
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), of.as_pointer())


@intrinsic
def add_lanes(typing_context: Any, sums: Any, amount: Any, lanes: Any, row: Any) -> Any:
    """sums + amount * lanes[row], for a tuple of SPARSE_LANES sums."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(ir.DoubleType(), SPARSE_LANES)
        totals, amounts, index = vector(None), vector(None), ir.IntType(32)
        for lane, total in enumerate(cgutils.unpack_tuple(builder, arguments[0])):
            totals = builder.insert_element(totals, total, index(lane))
            amounts = builder.insert_element(amounts, arguments[1], index(lane))
        rows = builder.bitcast(
            context.make_array(lanes)(context, builder, arguments[2]).data, vector.as_pointer()
        )
        loaded = builder.load(builder.gep(rows, [arguments[3]], source_etype=vector), align=8, typ=vector)
        totals = builder.fadd(totals, builder.fmul(amounts, loaded))
        return context.make_tuple(
            builder, sums, [builder.extract_element(totals, index(k)) for k in range(SPARSE_LANES)]
        )

    return sums(sums, types.float64, lanes, types.uint64), generate


@intrinsic
def prefetch(typing_context: Any, array: Any, row: Any, column: Any) -> Any:
    """Starts loading array[row, column] into the cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(array)(context, builder, arguments[0])
        address = builder.bitcast(
            cgutils.get_item_pointer(context, builder, array, view, arguments[1:]), cgutils.voidptr_t
        )
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        read, keep, data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"),
            [address, read, keep, data],
        )

    return types.void(array, types.int64, types.int64), generate


def _finite_binary(name: str) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        double = ir.DoubleType()
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(double, [double] * 2), name)
        return builder.call(function, arguments, fastmath=("fast",))

    return intrinsic(lambda context, a, b: (types.float64(types.float64, types.float64), generate))


# For finite numbers only. Unlike `min` and `max`, they let a loop vectorize.
lesser, greater = _finite_binary("llvm.minnum.f64"), _finite_binary("llvm.maxnum.f64")
