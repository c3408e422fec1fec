"""Totals and balances of tables."""

from __future__ import annotations

import dataclasses
import threading
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from . import _core, _executors
from ._columns import (
    is_arrow,
    kind_of,
    library_name,
    refuse_extension,
    refuse_polars_int128,
    to_arrow,
)
from ._inputs import as_sequence
from ._options import (
    EXTRA_DECIMALS,
    FLOATS,
    KINDS,
    Kind,
    checked_scale,
    require_nearest,
    rounding_mode,
)

if TYPE_CHECKING:
    import pyarrow as pa

_FORMAT_VERSION = 1
_RATIOS = {"mean", "variance", "stddev", "population_variance", "population_stddev"}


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


def _reader(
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


def _amount_kind(schema: pa.Schema, amount: str) -> Any:
    """A column that is missing, or there twice, is for the library to refuse."""
    at = schema.get_field_index(amount)
    return kind_of(schema.types[at]) if at >= 0 else "null"


def _to_int64(table: pa.Table, at: int) -> pa.Table:
    import pyarrow as pa

    name = table.column_names[at]
    try:
        return table.set_column(at, name, table.column(at).cast(pa.int64()))
    except pa.ArrowInvalid:
        raise OverflowError(f"a {name} does not fit int64; cast the amounts to decimals") from None


@dataclasses.dataclass(frozen=True)
class _Query:
    amount: str
    by: tuple[str, ...]
    stats: tuple[str, ...]
    scale: int | None
    rounding: str

    def read(self, table: Any) -> tuple[_core.Totals, Kind]:
        reader = _reader(table, self.amount, self.by)
        for field in reader.schema:
            if field.name in self.by:
                refuse_extension(field.type)
        kind, mode = _amount_kind(reader.schema, self.amount), _core.Rounding[self.rounding]
        scale = EXTRA_DECIMALS if self.scale is None else self.scale
        if kind in FLOATS:
            require_nearest(kind, self.scale, mode)
        state = _core.Totals.read(
            _executors.host(),
            reader.__arrow_c_stream__(),
            self.amount,
            self.by,
            [_core.Statistic[name] for name in self.stats],
            None if kind in FLOATS else scale,
            self.scale is None,
            mode,
        )
        return state, kind

    def as_floats(self, nulls: _core.Totals, kind: Kind) -> _core.Totals:
        """Amounts of the null type count as integers, until floats show what they stood for."""
        import pyarrow as pa

        keys = pa.record_batch(nulls.result())
        columns = {name: keys[name] for name in self.by}
        return self.read(pa.table({**columns, self.amount: pa.nulls(len(keys), kind)}))[0]


class Totals:
    """The state of `total`: it takes table after table, merges with others, and pickles.

    No result depends on the order of the rows, or on how they were divided. A call that raises
    leaves the state as it was, and several threads may add at once.
    """

    def __init__(
        self,
        amount: str,
        by: str | Sequence[str] | None = None,
        stats: str | Sequence[str] = ("count", "sum"),
        *,
        scale: int | None = None,
        rounding: str = "half_even",
    ) -> None:
        scale = None if scale is None else checked_scale(scale)
        [amount] = names_of([amount])
        query = _Query(amount, names_of(by), names_of(stats), scale, rounding_mode(rounding).name)
        known = _core.Statistic.__members__
        if not query.stats or not set(query.stats) <= set(known):
            raise ValueError(f"stats are some of {', '.join(known)}, not {stats!r}")
        names = query.by + query.stats
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"the result would have two columns named {twice[0]!r}")
        self._start(query)

    def add(self, table: Any) -> Self:
        """Adds the rows of a table, a dataframe or a stream of record batches."""
        return self._absorb(*self._query.read(table))

    def merge(self, other: Totals) -> Self:
        """Adds the rows that another state, made with the same arguments, has been given."""
        if not isinstance(other, Totals):
            raise TypeError(f"merge takes a Totals, not {type(other).__name__}")
        if other._query != self._query:
            raise ValueError("merge: the states were made with different arguments")
        state = other._state
        if state is None:
            return self
        if self._state in (None, state):  # It would become our own.
            state = _core.Totals.load(_executors.host(), *state.save().__arrow_c_array__())
        return self._absorb(state, other._kind)

    def result(self) -> pa.Table:
        """What `total` gives for all the rows so far."""
        import pyarrow as pa

        query = self._query
        if self._state is None:
            empty = Totals(query.amount, query.by, query.stats, scale=query.scale)
            return empty.add({name: [] for name in (*query.by, query.amount)}).result()
        table = pa.table(pa.record_batch(self._state.result()))
        for at, name in enumerate(query.stats, len(query.by)):
            if self._kind in ("integer", "null") and name not in _RATIOS:
                table = _to_int64(table, at)
        return table

    def __getstate__(self) -> tuple[Any, ...]:
        import pyarrow as pa

        saved = None
        if self._state is not None:
            batch, sink = pa.record_batch(self._state.save()), pa.BufferOutputStream()
            with pa.ipc.new_stream(sink, batch.schema) as writer:
                writer.write_batch(batch)
            saved = sink.getvalue().to_pybytes()
        return _FORMAT_VERSION, dataclasses.astuple(self._query), self._kind, saved

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        import pyarrow as pa

        if state[0] != _FORMAT_VERSION:
            raise ValueError(f"the totals have format version {state[0]}; upgrade crossfoot")
        _, query, kind, saved = state
        self._start(_Query(*query))
        if saved is not None:
            batch = pa.ipc.open_stream(saved).read_next_batch()
            batch.validate(full=True)
            self._absorb(_core.Totals.load(_executors.host(), *batch.__arrow_c_array__()), kind)

    def _start(self, query: _Query) -> None:
        self._query = query
        self._state: _core.Totals | None = None
        self._kind: Kind = "null"
        self._lock = threading.Lock()

    def _absorb(self, state: _core.Totals, kind: Kind) -> Self:
        with self._lock:
            ours = self._state
            if kind == "null" and self._kind in FLOATS:
                state = self._query.as_floats(state, self._kind)
            elif ours is not None and self._kind == "null" and kind in FLOATS:
                ours = self._query.as_floats(ours, kind)
            if ours is not None:
                ours.merge(state)
            self._state = ours or state
            self._kind = max(self._kind, kind, key=KINDS.index)
        return self


Totals.__module__ = "crossfoot"  # The name that pickles hold.


def total(
    table: Any,
    amount: str,
    by: str | Sequence[str] | None = None,
    stats: str | Sequence[str] = ("count", "sum"),
    *,
    scale: int | None = None,
    rounding: str = "half_even",
) -> pa.Table:
    """Exact statistics of the column `amount` for each group of rows, sorted by the keys `by`.

    `stats` are some of count, sum, abs_sum, min, max, mean, variance, stddev, population_variance
    and population_stddev. Floats round once to their own type. Means and spreads of decimals,
    integers and text are decimals, with `scale` and `rounding` as in `mean` and `var`. Their other
    statistics are int64 for integers and otherwise have 38 digits, or raise OverflowError.
    """
    return Totals(amount, by, stats, scale=scale, rounding=rounding).add(table).result()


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
    rows = _reader(table, amount, keys + order, whole=True).read_all()
    if name in rows.column_names:
        raise ValueError(f"the table has a column named {name!r}; give the balances another name=")
    kinds = {_amount_kind(rows.schema, amount)}
    if opening is not None:
        opening = _reader(opening, amount, keys)
        kinds.add(_amount_kind(opening.schema, amount))
        opening = opening.__arrow_c_stream__()
    read, at = rows, -1 if order_by is None else rows.schema.get_field_index(order_by)
    if at >= 0 and (ranks := _ranks(table, rows.column(at))) is not None:
        read, order_by = rows.append_column(name, ranks), name
    made = _core.balance(
        _executors.host(), read.__arrow_c_stream__(), opening, amount, keys, order_by
    )
    result = rows.append_column(name, pa.record_batch(made).column(0))
    return _to_int64(result, rows.num_columns) if kinds <= {"integer", "null"} else result
