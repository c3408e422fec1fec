"""The one way in for the tables of every call, which become streams of Arrow batches."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .._data.inputs import load_columns
from .._data.to_arrow import (
    is_arrow,
    is_lazy_frame,
    library_name,
    refuse,
    refuse_extension,
    refuse_polars_int128,
)

if TYPE_CHECKING:
    import pyarrow as pa


def names_of(names: str | Sequence[str] | None) -> tuple[str, ...]:
    listed = (names,) if isinstance(names, str) else tuple(() if names is None else names)
    for name in listed:
        if not isinstance(name, str):
            raise TypeError(f"a name is a str, not {type(name).__name__}: {name!r}")
    return tuple(map(str.__str__, listed))  # A subclass, such as NumPy's, would get into pickles.


def require_columns(names: Iterable[str], columns: Iterable[Any]) -> None:
    columns = list(columns)
    for name in names:
        if name not in columns:
            listed = ", ".join(f'"{column}"' for column in columns)
            raise ValueError(f'no column is named "{name}"; the columns are {listed}')
        if columns.count(name) > 1:
            raise ValueError(f'two columns are named "{name}"; rename one')


def _from_polars(frame: Any, names: list[str], whole: bool) -> Any:
    columns = frame.collect_schema().names()
    require_columns(names, columns)
    if not whole:  # By place, since Polars reads some names as patterns.
        frame = frame.select(sys.modules["polars"].nth(list(map(columns.index, names))))
    frame = frame.collect() if is_lazy_frame(frame) else frame
    refuse_polars_int128(frame.dtypes)
    return frame


def _holds_objects(column: Any) -> bool:
    return bool(getattr(column.dtype, "categories", column).dtype == object)


def _whole_pandas_frame(
    operation: str, frame: Any, amounts: Sequence[str], keys: Sequence[str]
) -> pa.Table:
    """Arrow lays out the columns and the index, but is given None for every Python object."""
    import pyarrow as pa

    pandas = sys.modules["pandas"]
    columns = [frame.iloc[:, at] for at in range(frame.shape[1])]
    levels = list(map(frame.index.get_level_values, range(frame.index.nlevels)))
    plain, nulls = frame.copy(deep=False), pandas.Index([None] * len(frame), object)
    for at, column in enumerate(columns):
        if _holds_objects(column):
            plain.isetitem(at, None)
    if any(map(_holds_objects, levels)):
        blanked = [nulls.rename(one.name) if _holds_objects(one) else one for one in levels]
        plain.index = pandas.MultiIndex.from_arrays(blanked)
    reads_index = not {*amounts, *keys} <= set(frame.columns)
    table = pa.Table.from_pandas(plain, preserve_index=reads_index or None)
    for at, (name, column) in enumerate(zip(table.column_names, columns + levels, strict=False)):
        if _holds_objects(column):
            # Amounts come back as decimals, unless there is text among them.
            texts = name in amounts and name not in keys and str in map(type, column)
            loaded = load_columns(operation, {name: column}, *([name] if texts else []))
            table = table.set_column(at, name, loaded[0])
    return table


def _from_pandas(
    operation: str, frame: Any, amounts: Sequence[str], keys: list[str], whole: bool
) -> Any:
    """A column wins over a level of the index that has its name."""
    names, levels = [*keys, *amounts], {*frame.index.names} - {*frame.columns, None}
    require_columns(names, [*(map(str, frame.columns) if whole else frame.columns), *levels])
    if whole:
        return _whole_pandas_frame(operation, frame, amounts, keys)
    level = frame.index.get_level_values
    return {name: level(name) if name in levels else frame[name] for name in names}


def _untype_blank_keys(table: pa.Table, keys: Sequence[str]) -> pa.Table:
    """pandas gives a column with no value the type float64, which no key may have."""
    import pyarrow as pa

    for at, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if name in keys and pa.types.is_floating(column.type) and column.null_count == len(column):
            table = table.set_column(at, name, pa.nulls(len(column)))
    return table


def open_table(
    operation: str,
    table: Any,
    amounts: Sequence[str],
    by: Sequence[str],
    order: Sequence[str] = (),
    *,
    whole: bool = False,
) -> pa.RecordBatchReader:
    """Unless the table is wanted `whole`, only the columns that are named get converted."""
    import pyarrow as pa

    keys = [*by, *order]
    names = list(dict.fromkeys([*keys, *amounts]))
    is_table = isinstance(table, Mapping) or is_arrow(table) or is_lazy_frame(table)
    if not is_table or type(table).__name__.endswith(("Series", "Array")):
        raise refuse(table, "a table or a dataframe")
    if library_name(table) == "polars":
        table = _from_polars(table, names, whole)
    elif library_name(table) == "pandas":
        table = _from_pandas(operation, table, amounts, keys, whole)
    if isinstance(table, Mapping):
        require_columns(names, table)
        needed = table if whole else {name: table[name] for name in names}
        table = load_columns(operation, needed, *(one for one in amounts if one not in keys))
        table = table if whole else _untype_blank_keys(table, by)
    elif not hasattr(table, "__arrow_c_stream__"):
        table = pa.record_batch(table)
    # A reader keeps the exceptions of its Python source, which a capsule turns into messages.
    is_reader = isinstance(table, pa.RecordBatchReader)
    reader = table if is_reader else pa.RecordBatchReader.from_stream(table)
    require_columns(names, reader.schema.names)
    for name in by:
        refuse_extension(reader.schema.field(name).type)
    schema = reader.schema
    for at, field in enumerate(schema):
        if field.name in amounts and pa.types.is_float16(field.type):
            schema = schema.set(at, field.with_type(pa.float32()))
    return reader if schema == reader.schema else reader.cast(schema)


def to_int64(table: pa.Table, at: int) -> pa.Table:
    import pyarrow as pa

    name = table.column_names[at]
    try:
        return table.set_column(at, name, table.column(at).cast(pa.int64()))
    except pa.ArrowInvalid:
        raise OverflowError(f"a {name} does not fit int64; cast the amounts to decimals") from None
