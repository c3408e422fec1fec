"""Brings the columns of any library, and Python objects, to Arrow."""

import datetime
import functools
import numbers
import sys
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import numpy as np

from ._options import Kind


def is_arrow(value: object) -> bool:
    return hasattr(value, "__arrow_c_stream__") or hasattr(value, "__arrow_c_array__")


def library_name(value: object) -> str:
    """Of the class that a library itself defines, if `value` is of a user's subclass."""
    of_value: type = type(value)
    return _library_of(of_value)


@functools.cache
def _library_of(kind: type) -> str:
    names = [base.__module__.partition(".")[0] for base in kind.__mro__]
    return next((name for name in names if name in ("pandas", "polars")), names[0])


def kind_of(stored: Any) -> Kind:
    """Of an Arrow type. One that holds no amounts is for the library to refuse."""
    import pyarrow as pa

    if pa.types.is_dictionary(stored):
        return kind_of(stored.value_type)
    refuse_extension(stored)
    if pa.types.is_integer(stored):
        return "integer"
    kinds: dict[Any, Kind] = {pa.null(): "null", pa.float32(): "float32", pa.float64(): "float64"}
    return kinds.get(stored, "decimal")


def refuse_extension(stored: Any) -> None:
    """The library would see only the storage, such as the ordinal of a pandas period."""
    import pyarrow as pa

    stored = stored.value_type if pa.types.is_dictionary(stored) else stored
    if isinstance(stored, pa.BaseExtensionType):
        raise TypeError(
            f"a column has the type {stored.extension_name}; cast it to numbers, text or dates"
        )


def refuse_polars_int128(dtypes: Iterable[Any]) -> None:
    """Polars exports them in a format of its own."""
    for name in map(str, dtypes):
        if name in ("Int128", "UInt128"):
            raise TypeError(f"Arrow has no {name}; cast the column to Decimal(38, 0)")


def _from_pandas(value: Any) -> Any:
    """A series, or its Python objects, which Arrow would force into the type of the first."""
    pandas = sys.modules["pandas"]
    if isinstance(value, pandas.DataFrame):
        _require_one_column(value.shape[1])
        value = value.iloc[:, 0]
    elif not isinstance(value, pandas.Series):
        value = pandas.Series(value)
    if value.dtype != object:
        return value
    return np.where(pandas.isna(value), np.array(None), value.to_numpy())


def _require_one_column(count: int) -> None:
    if count != 1:
        raise TypeError(f"the table has {count} columns; pass one, or call total")


def unwrap(value: Any) -> Any:
    """What `to_arrow` reads in place of `value`."""
    return _from_pandas(value) if library_name(value) == "pandas" else value


def to_arrow(value: Any, *, keys: bool = False) -> Any:
    """A chunked array. Python objects are read as amounts, unless they are `keys`."""
    import pyarrow as pa

    value = unwrap(value)
    if hasattr(value, "__arrow_c_stream__"):
        if library_name(value) == "polars":
            refuse_polars_int128(getattr(value, "dtypes", None) or [getattr(value, "dtype", None)])
        data = pa.chunked_array(value)
    elif isinstance(value, np.ndarray) and value.dtype.kind not in "OUT":
        native = value.astype(value.dtype.newbyteorder("="), copy=False)
        data = pa.chunked_array([pa.array(native.ravel())])
    elif isinstance(value, np.ndarray) and value.dtype != object:
        # From NumPy's own text, Arrow would drop all that follows a NUL.
        data = pa.chunked_array([pa.array(value.ravel().tolist(), pa.large_string())])
    elif hasattr(value, "__arrow_c_array__"):
        data = pa.chunked_array([pa.array(value)])
    else:
        items = value.ravel().tolist() if isinstance(value, np.ndarray) else value
        data = pa.chunked_array([_from_keys(items) if keys else _from_amounts(items)])
    if not pa.types.is_struct(data.type):
        return data
    _require_one_column(data.type.num_fields)
    return data.flatten()[0]


def _from_keys(items: list[Any]) -> Any:
    """Left to itself, Arrow cuts times to the unit of the first, and so joins groups."""
    import pyarrow as pa

    made = pa.array(items)
    if not (pa.types.is_date(made.type) or pa.types.is_timestamp(made.type)):
        return made
    times = [item for item in items if isinstance(item, datetime.datetime)]
    if 0 < len(times) < len(made) - made.null_count or len({t.tzinfo is None for t in times}) > 1:
        raise TypeError("keys cannot mix dates, times with a zone and times without one")
    if any(getattr(time, "nanosecond", 0) for time in times):
        return pa.array(items, pa.timestamp("ns", made.type.tz))
    return made


def _from_amounts(items: list[Any]) -> Any:
    import pyarrow as pa

    classes = set(map(type, items)) - {type(None)}
    others = {one for one in classes if one is bool or not issubclass(one, numbers.Integral)}
    floats = {one for one in others if issubclass(one, float | np.float32)}
    exact = {one for one in others if issubclass(one, Decimal | str)}
    if strange := others - floats - exact:
        name = min(one.__name__ for one in strange)
        raise TypeError(f"an amount is a float, an int, a Decimal or text, not {name}")
    if floats and exact:
        raise TypeError("floats cannot be mixed with Decimal or text; convert one to the other")
    if not classes:
        return pa.nulls(len(items))
    if floats:
        return pa.array(items, pa.float64())
    if not exact and all(item is None or -(2**63) <= item < 2**63 for item in items):
        return pa.array(items, pa.int64())
    return pa.array([item if item is None else str(item) for item in items], pa.large_string())
