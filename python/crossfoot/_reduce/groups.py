"""Sums by key, of values or of whole rows."""

from typing import Any

import numpy as np

from .. import _core
from .._data.arrays import Array
from .._data.axes import Missing, as_matrix
from .._data.columns import Column, from_arrow, result_array
from .._data.inputs import (
    Values,
    as_array,
    as_sequence,
    is_single,
    load,
    load_columns,
    require_paired,
    require_vector,
)
from .._data.missing import screen
from .._data.to_arrow import kind_of, refuse_extension, to_arrow
from .._options import ELEMENTS, element_name, result_kind
from .._table.totals import total
from .lines import results

_CONVERT = "convert it to integers if it is whole, and otherwise to text"


class _ArrayKey:
    """Integers or booleans that the library reads where they lie."""

    def __init__(self, labels: Array) -> None:
        self.codes: Values = labels
        self.labels = labels

    def distinct(self, found: _core.Column) -> Any:
        labels = self.labels
        made = labels.adopt([len(found)], labels.stored, found)
        return labels.library.pack(made, "bool") if labels.dtype == "bool" else made


class _HostKey:
    """Any other keys, as their ranks among the distinct ones, with null last."""

    def __init__(self, operation: str, given: Any) -> None:
        import pyarrow as pa
        import pyarrow.compute as pc

        self.given = given
        rows = as_sequence(given)
        if isinstance(rows, np.ndarray):
            require_vector(operation, rows.shape)
        data = to_arrow(rows, amounts=False)
        refuse_extension(data.type)
        if pa.types.is_dictionary(data.type):
            parts = [_plain(chunk.dictionary).take(chunk.indices) for chunk in data.chunks]
            data = pa.chunked_array(parts, _plain(pa.array([], data.type.value_type)).type)
        data = _plain(data)
        if pa.types.is_floating(data.type) or pa.types.is_nested(data.type):
            raise TypeError(f"{operation}: {data.type} cannot be a key; {_CONVERT}")
        distinct = pc.unique(data)
        self.sorted = distinct.take(pc.sort_indices(distinct))
        self.codes: Values = Column(pc.index_in(data, self.sorted).combine_chunks())

    def distinct(self, found: _core.Column) -> Any:
        return from_arrow(self.sorted.take(result_array(found)), self.given)


def _plain(data: Any) -> Any:
    """PyArrow can neither sort nor gather string views."""
    return data.cast("large_string") if str(data.type) == "string_view" else data


def _integer_keys(operation: str, given: Any) -> Array | None:
    labels = as_array(given, keys=True)
    if labels is not None and labels.kind != "integer":
        raise TypeError(f"{operation}: {labels.dtype} cannot be a key; {_CONVERT}")
    return None if labels is None or (labels.place is None and labels.dtype == "uint64") else labels


def _load_key(
    operation: str, given: Any, x: Any, values: Values, length: int
) -> _ArrayKey | _HostKey:
    """Keys on the host go with values anywhere."""
    labels = _integer_keys(operation, given)
    key: _ArrayKey | _HostKey
    if labels is not None and (labels.place is not None or values.place is None):
        require_paired(operation, [given, x], labels, values)
        key = _ArrayKey(labels)
    else:
        require_paired(operation, [given, x])
        key = _HostKey(operation, given)
    require_vector(operation, key.codes.shape)
    if key.codes.shape != [length]:
        raise ValueError(f"{operation}: the lengths {key.codes.shape[0]} and {length} differ")
    return key


def _holds_columns(keys: Any) -> bool:
    """Whether it is a list of sequences, a frame of several columns or a MultiIndex."""
    if isinstance(keys, list):
        return bool(keys) and not (is_single(keys[0]) or isinstance(keys[0], bytes))
    shape: Any = getattr(keys, "shape", ())
    is_frame = len(shape) == 2 and hasattr(keys, "columns") and shape[1] > 1
    return is_frame or getattr(keys, "nlevels", 1) > 1


def _are_several(keys: Any) -> bool:
    """Several key columns must come in a tuple, because a list of them could be a list of rows."""
    if _holds_columns(keys):
        raise TypeError('several key columns go in a tuple, such as (frame["desk"], frame["book"])')
    return isinstance(keys, tuple) and bool(keys) and not any(map(is_single, keys))


def load_keys(
    operation: str, keys: Any, x: Any, values: Values, axis: int = 0
) -> list[_ArrayKey | _HostKey]:
    """One key column or a tuple of them, with a key for each place on an axis of `values`."""
    columns = keys if _are_several(keys) else [keys]
    return [_load_key(operation, one, x, values, values.shape[axis]) for one in columns]


def group_sum(keys: Any, x: Any, *, missing: Missing = None, dtype: Any = None) -> tuple[Any, Any]:
    """The distinct keys in ascending order, and the exact sum of `x` for each.

    There is a key for each place on the first axis of `x`, so a matrix of trades by scenarios gives
    one of books by scenarios. A tuple of several key columns gives a tuple, sorted by each in turn.

    Each result is an array or a column like its input. Keys are integers or booleans; on the host
    they may also be text, dates or null, which comes last. The sums have the types of `cumsum`.
    `missing` is as for `sum`.
    """
    several = _are_several(keys)
    if not several and missing is None and _is_table(keys, x):
        return _group_table(keys, x, dtype)
    values = load(x)
    if not values.shape:
        raise ValueError("group_sum takes at least one dimension, not the shape ()")
    loaded = load_keys("group_sum", keys, x, values)
    kind, policy = result_kind(values.kind, dtype), screen(missing, x=values)
    matrix = as_matrix(values, [0], range(1, len(values.shape)))
    exact = _core.Type.decimal128(matrix.type.scale)
    result = exact if kind == "decimal" else ELEMENTS[element_name(kind)]
    found, sums = _core.group_sum([key.codes.column() for key in loaded], matrix, result, policy)
    distinct = tuple(key.distinct(one) for key, one in zip(loaded, found, strict=True))
    cube = results(values, [len(found[0]), *values.shape[1:]], kind, sums)
    return distinct if several else distinct[0], cube


def _is_table(keys: Any, x: Any) -> bool:
    """Whether they are two columns on the host, and not both arrays that the library reads."""
    labels, values = _integer_keys("group_sum", keys), as_array(x)
    if values is not None and (labels is not None or values.place is not None):
        return False
    shape = getattr(x, "shape", ())
    return len(shape) < 2 or (labels is None and tuple(shape[1:]) == (1,))


def _group_table(keys: Any, x: Any, dtype: Any) -> tuple[Any, Any]:
    table = load_columns("group_sum", {"keys": keys, "x": x}, "x")
    kind = kind_of(table["x"].type)
    if result_kind(kind, dtype) != kind:
        raise TypeError("group_sum takes a dtype only for arrays with integer keys")
    found, sums = (one.combine_chunks() for one in total(table, "x", "keys", ["sum"]).columns)
    return from_arrow(found, keys), from_arrow(sums, x)
