"""Columns that come by Arrow's capsule interface, or as Python objects."""

import numbers
import sys
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

import numpy as np

from . import _core, _executors
from ._options import FLOATS, Kind


def is_arrow(value: object) -> bool:
    return hasattr(value, "__arrow_c_stream__") or hasattr(value, "__arrow_c_array__")


def library_name(value: object) -> str:
    """Of the class that a library itself defines, if `value` is of a user's subclass."""
    names = [base.__module__.partition(".")[0] for base in type(value).__mro__]
    return next((name for name in names if name in ("pandas", "polars")), names[0])


def kind_of(stored: Any) -> Kind:
    """Of an Arrow type. One that holds no amounts is for the library to refuse."""
    import pyarrow as pa

    if pa.types.is_dictionary(stored):
        return kind_of(stored.value_type)
    if pa.types.is_integer(stored):
        return "integer"
    kinds: dict[Any, Kind] = {pa.null(): "null", pa.float32(): "float32", pa.float64(): "float64"}
    return kinds.get(stored, "decimal")


def to_arrow(value: Any, *, keys: bool = False) -> Any:
    """A chunked array. Python objects are read as amounts, unless they are `keys`."""
    import pyarrow as pa

    if hasattr(value, "__arrow_c_stream__"):
        data = pa.chunked_array(value)
    elif isinstance(value, np.ndarray) and value.dtype != object:
        data = pa.chunked_array([pa.array(value.ravel())])
    elif hasattr(value, "__arrow_c_array__"):
        data = pa.chunked_array([pa.array(value)])
    else:
        items = value.ravel().tolist() if isinstance(value, np.ndarray) else value
        data = pa.chunked_array([pa.array(items) if keys else _from_amounts(items)])
    if not pa.types.is_struct(data.type):
        return data
    if data.type.num_fields != 1:
        raise TypeError(f"the table has {data.type.num_fields} columns; pass one, or call total")
    return data.flatten()[0]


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


def _all_integers(value: Any) -> bool:
    """Whether `value` is a sequence of ints, of which one may have been too large for int64."""
    items = value.flat if isinstance(value, np.ndarray) else value
    return not is_arrow(value) and all(isinstance(item, numbers.Integral | None) for item in items)


def from_arrow(result: Any, like: Any) -> Any:
    """An Arrow array as the kind of column that `like` is."""
    import pyarrow as pa

    library = library_name(like)
    if library == "polars":
        return sys.modules["polars"].Series(getattr(like, "name", ""), result)
    if library == "pandas":
        pandas = sys.modules["pandas"]
        plain = isinstance(getattr(like, "dtype", None), np.dtype) and result.null_count == 0
        made = result.to_pandas(types_mapper=None if plain else pandas.ArrowDtype)
        return made.rename(getattr(like, "name", None))
    if isinstance(like, np.ndarray):
        if result.null_count != 0:
            return np.array(result.to_pylist(), dtype=object)
        return result.to_numpy(zero_copy_only=False, writable=True)
    if not is_arrow(like):
        return result.to_pylist()
    return pa.chunked_array([result]) if hasattr(like, "__arrow_c_stream__") else result


def result_array(result: _core.Column) -> Any:
    import pyarrow as pa

    return pa.record_batch(result.to_arrow()).column(0)


class Column:
    """A column of amounts on the host."""

    place = None

    def __init__(self, value: Any) -> None:
        self.value = value
        self.data = to_arrow(value)
        self.kind = kind_of(self.data.type)
        if self.kind == "decimal" and _all_integers(value):
            self.kind = "integer"
        self.on = _executors.host()
        self.shape = list(value.shape) if isinstance(value, np.ndarray) else [len(self.data)]

    def column(self) -> _core.Column:
        """In its chunks. Only text, dictionaries, and small or unsigned integers are copied."""
        return _core.Column.from_arrow(self.on, self.data.__arrow_c_stream__())

    def pieces(self) -> Iterator[_core.Column]:
        yield self.column()

    def create(self, kind: Kind, scale: int, write: Callable[[_core.Column], None]) -> Any:
        """`rows` of new totals. PyArrow's pool has memory at hand that needs no page faults."""
        import pyarrow as pa

        name = kind if kind in FLOATS else "int64"
        stored = pa.decimal128(38, scale) if kind == "decimal" else pa.type_for_alias(name)
        memory = pa.allocate_buffer(len(self.data) * stored.byte_width)
        result = pa.Array.from_buffers(stored, len(self.data), [None, memory])
        write(Column(result).column())
        return self.rows(result)

    def rows(self, result: Any) -> Any:
        """An Arrow array with a row for each of these, as the caller's kind of column."""
        made = from_arrow(result, self.value)
        if library_name(self.value) == "pandas":
            return made.set_axis(getattr(self.value, "index", made.index))
        return made
