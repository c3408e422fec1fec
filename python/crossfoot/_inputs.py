"""Tells arrays from columns."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from ._arrays import Array, refuse_elements
from ._columns import Column
from ._libraries import Library, NumPy, library_of
from ._to_arrow import is_arrow, library_name

Values: TypeAlias = Array | Column


def as_array(value: Any) -> Array | None:
    """None for what can only be a column: Arrow data, Python objects, text and masked arrays."""
    if not hasattr(value, "__dlpack__"):
        return None
    of_value: type = type(value)
    library = library_of(of_value)
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "OUTM" or isinstance(value, np.ma.MaskedArray):
            return None
        if value.dtype.kind not in "iuf" or value.itemsize > 8:
            raise refuse_elements(value.dtype.name)
        # DLPack has no other byte order, and no stride that is not whole elements.
        if not (value.dtype.isnative and value.flags.aligned):
            value = value.astype(value.dtype.newbyteorder("="))
        value = np.asarray(value)
    if library is not None:
        return Array(value, library)
    if is_arrow(value):
        return None
    made = Array(value, Library())
    return made if made.place is not None else Array(np.from_dlpack(value), NumPy())


def as_sequence(value: Any) -> Any:
    """What `to_arrow` takes."""
    if is_arrow(value) or isinstance(value, np.ndarray | list):
        return value
    if library_name(value) == "pandas" and isinstance(value, Iterable) and hasattr(value, "dtype"):
        return value  # An index or an extension array.
    if isinstance(value, str | bytes | bytearray | Mapping) or not isinstance(value, Iterable):
        raise TypeError(f"expected an array, a column or a list, not {type(value).__name__}")
    return list(value)


def load(value: Any) -> Values:
    return as_array(value) or Column(as_sequence(value))


def require_vector(operation: str, values: Values) -> None:
    if len(values.shape) != 1:
        raise ValueError(f"{operation} takes one dimension, not the shape {tuple(values.shape)}")


def require_pair(operation: str, a: Values, b: Values) -> None:
    require_vector(operation, a)
    require_vector(operation, b)
    if a.shape != b.shape:
        raise ValueError(f"{operation}: the lengths {a.shape[0]} and {b.shape[0]} differ")
    if isinstance(a, Column):
        require_aligned(operation, a.value, b.value)
    if a.place != b.place:
        raise ValueError(f"{operation}: one input is on {_name(a)}, and the other on {_name(b)}")


def require_aligned(operation: str, a: Any, b: Any) -> None:
    """Rows pair up by position, where pandas would pair them by label."""
    labelled = all(library_name(one) == "pandas" and hasattr(one, "index") for one in (a, b))
    if labelled and not a.index.equals(b.index):
        raise ValueError(
            f"{operation}: the indexes differ; align the series, or reset both indexes"
        )


def _name(values: Values) -> str:
    return "GPU {}, stream {:#x}".format(*values.place) if values.place else "the host"
