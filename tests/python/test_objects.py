"""Python objects and NumPy's own types keep their values, in every call that takes them."""

import contextlib
import ctypes
import enum
import platform
from datetime import UTC, date, datetime
from decimal import Decimal
from fractions import Fraction

import crossfoot as cf
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from oracle import bits, exact_sum, nearest

NOON = datetime(2026, 1, 15, 12)


def objects(items):
    return pd.Series(items, dtype=object)


def last(table, name):
    return table[name][-1].as_py()


def opened(x):
    zero = 0.0 if any(isinstance(item, float | np.float32) for item in x) else 0
    return last(cf.balance({"x": [zero]}, "x", opening=objects(x).to_frame("x")), "balance")


SUMS = {
    "list": cf.sum,
    "array": lambda x: cf.sum(np.array(x, object)),
    "series": lambda x: cf.sum(objects(x)),
    "cumsum": lambda x: cf.cumsum(x)[-1],
    "group_sum": lambda x: cf.group_sum(["a"] * len(x), x)[1][0],
    "accumulator": lambda x: cf.Accumulator().add(x).total(),
    "total": lambda x: last(cf.total({"x": x}, "x"), "sum"),
    "total-frame": lambda x: last(cf.total(objects(x).to_frame("x"), "x"), "sum"),
    "balance": lambda x: last(cf.balance({"x": x}, "x"), "balance"),
    "balance-frame": lambda x: last(cf.balance(objects(x).to_frame("x"), "x"), "balance"),
    "opening": opened,
}


def ones(keys):
    return [1] * len(keys)


def keyed(keys):
    return pd.DataFrame({"key": objects(keys), "n": 1})


# Each gives the distinct keys, or all of them.
KEYS = {
    "group_sum": lambda keys: cf.group_sum(keys, ones(keys))[0],
    "total": lambda keys: cf.total({"key": keys, "n": ones(keys)}, "n", "key")["key"],
    "total-frame": lambda keys: cf.total(keyed(keys), "n", "key")["key"],
    "categories": lambda keys: cf.total(keyed(keys).astype({"key": _of(keys)}), "n", "key")["key"],
    "balance": lambda keys: cf.balance({"key": keys, "n": ones(keys)}, "n", "key")["key"],
    "balance-frame": lambda keys: cf.balance(keyed(keys), "n", "key")["key"],
    "order-frame": lambda keys: cf.balance(keyed(keys), "n", order_by="key")["key"],
    "index": lambda keys: cf.balance(
        pd.DataFrame({"n": 1}, pd.Index(keys, object, name="key")), "n", "key"
    )["key"],
}


def _of(keys):
    return pd.CategoricalDtype(pd.Index(keys, object))


def each(calls):
    return pytest.mark.parametrize("call", calls.values(), ids=calls)


class Price(Decimal):
    def __str__(self):
        return f"{self:.2f}"


class Code(int, enum.Enum):
    seven = 7


@each(SUMS)
def test_mixed_scalars_count_as_their_values(call):
    assert bits(call([np.uint64(2**63 + 2**62), 0.5])) == bits(float(2**63 + 2**62))
    assert bits(call([np.int8(-3), np.uint8(255), np.float32(0.5), 2**70])) == bits(float(2**70))
    assert bits(call([np.uint64(2**64 - 1), Decimal("0.5")])) == bits(Decimal(f"{2**64 - 1}.5"))
    assert call([np.int64(-(2**63)), np.uint64(2**64 - 1), -3]) == 2**63 - 4
    assert bits(call([Price("0.125"), Code.seven, "1"])) == bits(Decimal("8.125"))
    assert bits(call([Price("0.125"), Code.seven])) == bits(Decimal("7.125"))


@each(SUMS)
@pytest.mark.parametrize(
    ("items", "error", "words"),
    [
        ([np.uint64(2**64 - 1), 0.5], ValueError, str(2**64 - 1)),
        ([0.5, np.int64(2**60 + 1)], ValueError, str(2**60 + 1)),
        ([0.5, 10**400], ValueError, "no float equals it"),
        ([np.timedelta64(5, "s"), 1], TypeError, "timedelta64"),
        ([1.5, True], TypeError, "bool"),
        ([1, np.True_], TypeError, "bool"),
        ([0.5, Decimal(1)], TypeError, "floats cannot be mixed"),
    ],
)
def test_scalars_that_would_change_are_refused(call, items, error, words):
    with pytest.raises(error, match=words):
        call(items)


@given(
    st.lists(
        st.sampled_from(["i1", "u1", "i4", "u4", "i8", "u8", "f4", "f8"]).flatmap(
            lambda name: arrays.from_dtype(np.dtype(name), allow_nan=False, allow_infinity=False)
        ),
        max_size=4,
    )
)
def test_any_numpy_scalars_among_floats_add_exactly_or_are_refused(items):
    values = [item.item() for item in items]
    if all(float(value) == value for value in values):
        assert bits(cf.sum([*items, 0.5])) == bits(nearest(exact_sum([*values, 0.5])))
    else:
        with pytest.raises(ValueError, match="no float equals it"):
            cf.sum([*items, 0.5])


@each(KEYS)
@pytest.mark.parametrize(
    "keys",
    [
        [np.int8(-1), 300, np.uint64(2**64 - 1)],
        [Decimal("0.5"), np.int64(7)],
        [False, True],
        [pd.Timestamp(1), pd.Timestamp(2)],
    ],
)
def test_keys_keep_their_values(call, keys):
    found = call(keys)
    values = [int(key) if isinstance(key, np.integer) else key for key in keys]
    assert (found if isinstance(found, list) else found.to_pylist()) == values


@each(KEYS)
@pytest.mark.parametrize(
    "keys",
    [
        [NOON.date(), NOON],
        [NOON.replace(tzinfo=UTC), NOON],
        [date(1970, 1, 6), 5],
        [NOON, 5],
        [2, True],
        ["1", 1],
    ],
)
def test_keys_of_two_families_are_refused(call, keys):
    with pytest.raises(TypeError, match="cannot mix"):
        call(keys)


@pytest.mark.parametrize(
    ("unit", "seconds"),
    [("10s", 10), ("25ms", Fraction(1, 40)), ("15m", 900), ("h", 3600), ("2D", 2 * 86400),
     ("W", 7 * 86400), ("1000ps", Fraction(1, 10**9))],
)  # fmt: skip
def test_times_keep_the_size_of_their_unit(unit, seconds):
    keys = np.array([3, "NaT", 1, 3], f"datetime64[{unit}]")
    masked = np.ma.array(np.array([3, 9, 1, 3], f">M8[{unit}]"), mask=[0, 1, 0, 0])
    for given_keys in keys, list(keys), masked:
        result = cf.total({"day": given_keys, "n": [1, 2, 4, 8]}, "n", "day")
        nanoseconds = result["day"].cast(pa.timestamp("ns")).cast(pa.int64()).to_pylist()
        assert nanoseconds == [seconds * 10**9, 3 * seconds * 10**9, None]
        assert result["sum"].to_pylist() == [4, 9, 2]
    assert cf.group_sum(keys[2:], [1, 2])[0].tolist() == keys[2:].tolist()


def test_months_durations_missing_times_and_times_that_arrow_cannot_hold():
    quarters = np.array(["2026-04", "2026-01"], "datetime64[3M]")
    result = cf.balance({"q": quarters, "n": [1, 2], "t": np.array([1, 2], "m8[10s]")}, "n")
    assert result["q"].to_pylist() == [date(2026, 4, 1), date(2026, 1, 1)]
    assert [span.seconds for span in result["t"].to_pylist()] == [10, 20]
    assert cf.group_sum([NOON, pd.NaT, None], [1, 2, 4]) == ([NOON, None], [1, 6])
    for unit, count in ("D", 2**32), ("h", 2**62), ("ps", 1):
        with pytest.raises(ValueError, match=rf"datetime64\[{unit}\] in row 1"):
            cf.group_sum(np.array([0, count], f"datetime64[{unit}]"), [1, 2])


def test_a_numpy_scalar_is_a_single_value():
    assert cf.multiply(["1.5", "2"], np.int64(3)) == [Decimal("4.5"), Decimal("6.0")]
    assert sum(cf.allocate(np.int32(10), [1, 2], scale=2)) == 10
    assert cf.group_sum((np.int8(2), np.int8(1)), [3, 4])[1] == [4, 3]


def test_boolean_keys(library):
    flags, amounts = np.array([True, False, True]), np.array([1, 2, 4])
    found, sums = map(library.read, cf.group_sum(library.make(flags), library.make(amounts)))
    assert bits([found.tolist(), sums.tolist()]) == bits([[False, True], [2, 5]])


@pytest.mark.parametrize("hold", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_boolean_keys_of_tables(hold):
    table = hold({"paid": [True, None, False, True], "n": [1, 2, 4, 8]})
    assert bits(cf.total(table, "n", "paid")["paid"].to_pylist()) == bits([False, True, None])
    assert cf.total(table, "n", "paid")["sum"].to_pylist() == [4, 9, 2]
    assert cf.balance(table, "n", "paid")["balance"].to_pylist() == [1, 2, 4, 9]


@contextlib.contextmanager
def subnormals_flushed():
    """Sets the bits of MXCSR that torch.set_flush_denormal does."""
    libm, environment = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
    libm.fegetenv(environment)
    libm.fesetenv((ctypes.c_uint32 * 8)(*environment[:7], environment[7] | 0x8040))
    try:
        yield
    finally:
        libm.fesetenv(environment)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the test sets a register of x86-64")
def test_flushing_subnormals_changes_no_bit():
    x, unit = np.full(2, 70000, "int32").view("float32"), Fraction(1, 2**149)
    one, negative, listed = np.ones(2, "float32"), -x, x[:1].tolist()
    with subnormals_flushed():
        assert float(x[0]) == 0
        numbers = [cf.sum(x), cf.dot(x, one), cf.Accumulator().add(x).total()]
        numbers += [cf.sum(list(x)), -cf.sum(list(negative)), cf.min(x), cf.max(x), cf.mean(x)]
        numbers += cf.cumsum(listed, dtype="float32")
        least = cf.sum([5e-324] * 2), cf.Accumulator().add([5e-324] * 2).total()
        columns = [cf.cumsum(x)[1:], cf.sum(x[None], 1), cf.total({"x": x}, "x")["sum"]]
    assert [Fraction(number) / unit for number in numbers] == [140000] * 5 + [70000] * 4
    assert bits(least) == bits((1e-323, 1e-323))
    assert [np.asarray(column).view("int32").tolist() for column in columns] == [[140000]] * 3
