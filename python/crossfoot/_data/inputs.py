"""The one way in for the arrays and columns of every call."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from .arrays import Array, refuse_elements
from .columns import Column
from .libraries import Library, NumPy, library_of
from .to_arrow import is_arrow, is_lazy_frame, library_name, refuse, to_arrow

Values: TypeAlias = Array | Column


def is_single(value: Any) -> bool:
    """Whether `value` can only be one amount."""
    if isinstance(value, str | np.generic):  # Newer NumPy gives its scalars __dlpack__.
        return True
    return not (
        isinstance(value, Iterable)
        or is_arrow(value)
        or is_lazy_frame(value)
        or hasattr(value, "__dlpack__")
        or hasattr(value, "__arrow_c_device_array__")
    )


def as_array(value: Any, *, keys: bool = False) -> Array | None:
    """None for what can only be a column: Arrow data, Python objects, text and masked arrays."""
    if not hasattr(value, "__dlpack__") or isinstance(value, np.generic):
        return None
    of_value: type = type(value)
    library = library_of(of_value)
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "OUTM" or isinstance(value, np.ma.MaskedArray):
            return None
        if value.dtype.kind not in "biuf" or value.itemsize > 8:
            raise refuse_elements(value.dtype.name)
        # DLPack has no other byte order, and no stride that is not whole elements.
        if not (value.dtype.isnative and value.flags.aligned):
            value = value.astype(value.dtype.newbyteorder("="))
        value = np.asarray(value)
    if library is None and is_arrow(value):
        return None
    made = Array(value, library or Library())
    if made.dtype == "bool" and not keys:
        raise refuse_elements(made.dtype)
    return made if library or made.place else Array(made.tensor.to_numpy(), NumPy())


def as_sequence(value: Any) -> Any:
    """What `to_arrow` takes, in host memory."""
    if is_arrow(value) or isinstance(value, np.ndarray | list):
        return value
    if (array := as_array(value, keys=True)) is not None:
        if array.place is not None:
            raise ValueError("an array on a GPU cannot go with columns on the host; move it there")
        return array.tensor.to_numpy()
    if hasattr(value, "__arrow_c_device_array__"):
        raise TypeError(
            "a column on a GPU goes to total, balance, transform and arithmetic; "
            "for this call, bring it back with to_host()"
        )
    if is_lazy_frame(value):
        return value.collect()
    if library_name(value) == "pandas" and isinstance(value, Iterable) and hasattr(value, "dtype"):
        return value  # An index, an extension array, or a series of pandas 2.
    # To iterate over a frame gives the names of its columns, which may well look like amounts.
    is_frame = hasattr(value, "columns") and not hasattr(value, "dtype")
    is_lazy = hasattr(value, "__dask_graph__") and hasattr(value, "chunks")
    if is_frame or is_lazy or is_single(value) or isinstance(value, bytes | bytearray | Mapping):
        raise refuse(value, "an array, a column or a list")
    return list(value)


def load(value: Any) -> Values:
    """Amounts, of any shape."""
    return as_array(value) or Column(as_sequence(value))


def require_vector(operation: str, shape: Sequence[int]) -> None:
    if len(shape) != 1:
        raise ValueError(f"{operation} takes one dimension, not the shape {tuple(shape)}")


def _require_aligned(operation: str, given: list[Any], shapes: list[Sequence[int]]) -> None:
    for shape in shapes:
        require_vector(operation, shape)
        if shape[0] != shapes[0][0]:
            raise ValueError(f"{operation}: the lengths {shapes[0][0]} and {shape[0]} differ")
    require_paired(operation, given)


def require_paired(operation: str, given: list[Any], *loaded: Values) -> None:
    """Rows pair up by position, where pandas would pair them by label, and a set has no order.

    What has been `loaded` of the inputs must lie in one place.
    """
    if any(isinstance(one, set | frozenset) for one in given) and len(given) > 1:
        raise TypeError(f"{operation} pairs rows by position, and a set has none; pass a list")
    labels = [one.index for one in given if library_name(one) == "pandas" and hasattr(one, "index")]
    if not all(labels[0].equals(other) for other in labels[1:]):
        raise ValueError(f"{operation}: the indexes differ; align the series, or reset the indexes")
    if len({one.place for one in loaded}) > 1:
        raise ValueError(
            f"{operation}: one input is on {_name(loaded[0])}, and the other on {_name(loaded[1])}"
        )


def load_pair(operation: str, a: Any, b: Any) -> tuple[Values, Values]:
    """Two vectors whose rows pair up, in one place. Either may be loaded already."""
    left, right = (one if isinstance(one, Array | Column) else load(one) for one in (a, b))
    _require_aligned(operation, [a, b], [left.shape, right.shape])
    require_paired(operation, [], left, right)
    return left, right


def load_columns(operation: str, given: Mapping[str, Any], *amounts: str) -> Any:
    """Vectors whose rows pair up, as an Arrow table. Only `amounts` are read as such."""
    import pyarrow as pa

    columns = {}
    shapes: list[Sequence[int]] = []
    for name, value in given.items():
        try:
            rows = as_sequence(value)
            columns[name] = to_arrow(rows, amounts=name in amounts)
        except (TypeError, ValueError) as failure:
            failure.add_note(f'This is about the column "{name}".')
            raise
        # A column vector is no less in order, but the rows of a matrix would run together.
        is_matrix = isinstance(rows, np.ndarray) and rows.shape[:1] != (rows.size,)
        shapes.append(rows.shape if is_matrix else [len(columns[name])])
    _require_aligned(operation, list(given.values()), shapes)
    return pa.table(columns)


def _name(values: Values) -> str:
    return "GPU {}, stream {:#x}".format(*values.place) if values.place else "the host"
