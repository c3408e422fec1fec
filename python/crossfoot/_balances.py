"""A running balance for each row of a table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from . import _core, _executors
from ._tables import amount_kind, names_of, open_table, to_int64
from ._to_arrow import library_name

if TYPE_CHECKING:
    import pyarrow as pa


def _ranks(table: Any, column: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """The places of the rows among their categories, if those have an order of their own."""
    import pyarrow as pa

    if not pa.types.is_dictionary(column.type):
        return None
    # DuckDB's dictionaries are its enums, which it orders but does not mark so.
    if not (column.type.ordered or library_name(table).endswith("duckdb")):
        return None
    chunks = [chunk for chunk in column.chunks if chunk.null_count < len(chunk)]
    if not all(chunk.dictionary.equals(chunks[0].dictionary) for chunk in chunks):
        raise ValueError("balance: the ordered categories of order_by differ from chunk to chunk")
    return pa.chunked_array([chunk.indices for chunk in column.chunks], column.type.index_type)


def balance(
    table: Any,
    amount: str,
    by: str | Sequence[str] | None = None,
    order_by: str | None = None,
    *,
    opening: Any = None,
    name: str = "balance",
) -> pa.Table:
    """The rows of `table`, in their order, with a column `name` of exact running balances.

    Each group of the keys `by` has its own balance. Rows count in the order of the column
    `order_by`, or of its categories if they are ordered, and otherwise in their own. `opening` is a
    table of keys and amounts that count before all rows. The balances have the types of `cumsum`.
    """
    import pyarrow as pa

    keys = names_of(by)
    order = names_of(None if order_by is None else [order_by])
    rows = open_table(table, amount, keys + order, whole=True).read_all()
    if name in rows.column_names:
        raise ValueError(f"the table has a column named {name!r}; give the balances another name=")
    kinds = {amount_kind(rows.schema, amount)}
    if opening is not None:
        opening = open_table(opening, amount, keys)
        kinds.add(amount_kind(opening.schema, amount))
        opening = opening.__arrow_c_stream__()
    read, at = rows, -1 if order_by is None else rows.schema.get_field_index(order_by)
    if at >= 0 and (ranks := _ranks(table, rows.column(at))) is not None:
        read, order_by = rows.append_column(name, ranks), name
    made = _core.balance(
        _executors.host(), read.__arrow_c_stream__(), opening, amount, keys, order_by
    )
    result = rows.append_column(name, pa.record_batch(made).column(0))
    return to_int64(result, rows.num_columns) if kinds <= {"integer", "null"} else result
