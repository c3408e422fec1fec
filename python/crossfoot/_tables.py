"""Reads tables and dataframes as streams of Arrow batches."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ._inputs import as_sequence
from ._options import Kind
from ._to_arrow import is_arrow, kind_of, library_name, refuse_polars_int128, to_arrow

if TYPE_CHECKING:
    import pyarrow as pa


def names_of(names: str | Sequence[str] | None) -> tuple[str, ...]:
    listed = (names,) if isinstance(names, str) else tuple(() if names is None else names)
    for name in listed:
        if not isinstance(name, str):
            raise TypeError(f"a name is a str, not {type(name).__name__}")
    return listed


def _is_column(value: Any) -> bool:
    return type(value).__name__.endswith(("Series", "Array"))


def _select(table: Any, names: list[str]) -> Any:
    """With a name missing, the whole table, whose columns the error will list."""
    if isinstance(table, Mapping):
        return {name: table[name] for name in names} if set(names) <= set(table) else table
    if library_name(table) == "polars":
        return table[names] if set(names) <= set(table.columns) else table
    if library_name(table) != "pandas" or not set(names) <= {*table.columns, *table.index.names}:
        return table
    level = table.index.get_level_values
    return {name: table[name] if name in table.columns else level(name) for name in names}


def open_table(
    table: Any, amount: str, keys: Sequence[str], *, whole: bool = False
) -> pa.RecordBatchReader:
    """A dataframe converts every column that it exports, so it is asked only for those needed."""
    import pyarrow as pa

    if not isinstance(table, Mapping) and (not is_arrow(table) or _is_column(table)):
        raise TypeError(f"expected a table or a dataframe, not {type(table).__name__}")
    if not whole:
        table = _select(table, list(dict.fromkeys([*keys, amount])))
    if isinstance(table, Mapping):
        as_key = {name: name != amount or name in keys for name in table}
        table = pa.table({k: to_arrow(as_sequence(v), keys=as_key[k]) for k, v in table.items()})
    elif not hasattr(table, "__arrow_c_stream__"):
        table = pa.record_batch(table)
    elif library_name(table) == "polars":
        refuse_polars_int128(table.dtypes)
    return pa.RecordBatchReader.from_stream(table)


def amount_kind(schema: pa.Schema, amount: str) -> Kind:
    """A column that is missing, or there twice, is for the library to refuse."""
    at = schema.get_field_index(amount)
    return kind_of(schema.types[at]) if at >= 0 else "null"


def to_int64(table: pa.Table, at: int) -> pa.Table:
    import pyarrow as pa

    name = table.column_names[at]
    try:
        return table.set_column(at, name, table.column(at).cast(pa.int64()))
    except pa.ArrowInvalid:
        raise OverflowError(f"a {name} does not fit int64; cast the amounts to decimals") from None
