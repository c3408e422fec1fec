"""Statistics for each group of the rows of tables."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from .. import _core, _executors, _pickles
from .._data.axes import Missing
from .._interrupts import Shared, interruptibly, read_stream
from .._options import FLOATS, KINDS, Kind
from . import device_tables
from .query import Names, Query, make_query
from .tables import open_table, to_int64

if TYPE_CHECKING:
    import pyarrow as pa


class _State(NamedTuple):
    """The rows so far, in parts that no call changes and that merge without a refusal.

    To add is to append a part, which is either done or not when an interrupt comes. Parts of like
    size are merged beforehand, so a small table does not pay for a copy of a large state.
    """

    kinds: tuple[Kind, ...]  # For each input of the query.
    parts: tuple[_core.Totals, ...] = ()

    def compacted(self) -> _State:
        """Each part has less than half the groups of the one before it."""
        parts: list[_core.Totals] = []
        for part in sorted(self.parts, key=len, reverse=True):
            parts.append(part)
            while len(parts) > 1 and len(parts[-2]) <= 2 * len(parts[-1]):
                parts[-2:] = [_merged(parts[-2:])]
        return _State(self.kinds, tuple(parts))


def _merged(parts: Sequence[_core.Totals]) -> _core.Totals:
    if len(parts) == 1:
        return parts[0]
    return interruptibly(sum(map(len, parts)), lambda: functools.reduce(_core.Totals.merged, parts))


def _read(query: Query, table: Any) -> _State:
    if (
        there := device_tables.as_device_table("total", table, (*query.by, *query.inputs))
    ) is not None:
        kinds = query.kinds_in(there.schema)
        return _State(kinds, (_core.Totals.read_on_device(there._columns, query.compiled(kinds)),))
    reader = open_table("total", table, query.inputs, query.by)
    kinds = query.kinds_in(reader.schema)
    asked, on = query.compiled(kinds), _executors.host()
    return _State(kinds, (read_stream(reader, lambda rows: _core.Totals.read(rows, on, asked)),))


def _joined(query: Query, ours: _State, theirs: _State) -> _State:
    kinds = tuple(max(pair, key=KINDS.index) for pair in zip(ours.kinds, theirs.kinds, strict=True))
    left, right = _parts_as(query, kinds, ours), _parts_as(query, kinds, theirs)
    if all(itertools.starmap(_core.Totals.can_merge, itertools.product(left, right))):
        return _State(kinds, left + right)
    return _State(kinds, (_merged(left + right),))  # This widens their keys, or raises.


def _parts_as(query: Query, kinds: Sequence[Kind], state: _State) -> tuple[_core.Totals, ...]:
    """Amounts of the null type count as integers, until floats show what they stood for."""
    import pyarrow as pa

    if set(state.kinds) != {"null"} or not set(kinds) & set(FLOATS) or not state.parts:
        return state.parts
    keys = pa.record_batch(_merged(state.parts).result())
    keys = keys.slice(0, 0) if query.missing == "raise" else keys  # It has met no rows.
    columns = {name: keys[name] for name in query.by}
    for name, kind in zip(query.inputs, kinds, strict=True):
        columns[name] = pa.nulls(len(keys), kind if kind in FLOATS else None)
    return _read(query, pa.table(columns)).parts


class Totals(Shared[_State]):
    """The state of `total`: it takes table after table, merges with others, and pickles.

    No result depends on the order of the rows, or on how they were divided. A call that raises
    leaves the state as it was, and several threads may add at once. The totals of a table on a GPU
    stay there, and merge with those from anywhere else.
    """

    def __init__(
        self,
        amount: Names,
        by: Names | None = None,
        stats: Names = ("count", "sum"),
        *,
        times: str | None = None,
        round_lines: int | None = None,
        subtotals: bool = False,
        scale: int | None = None,
        rounding: str = "half_even",
        dtype: Any = None,
        missing: Missing = None,
    ) -> None:
        self._query = make_query(
            amount, by, stats, scale, rounding, times, round_lines, subtotals, dtype, missing
        )
        self._start(_State(tuple("null" for _ in self._query.inputs)))

    def add(self, table: Any) -> Self:
        """Adds the rows of a table, a dataframe or a stream of record batches."""
        return self._absorb(_read(self._query, table))

    def merge(self, other: Totals) -> Self:
        """Adds the rows that another state, made with the same arguments, has been given."""
        if not isinstance(other, Totals):
            raise TypeError(f"merge takes a Totals, not {type(other).__name__}")
        for name, ours in vars(self._query).items():
            if (theirs := getattr(other._query, name)) != ours:
                raise ValueError(
                    f"merge: the states were made with different arguments: {name} is {ours!r} "
                    f"in one, and {theirs!r} in the other"
                )
        return self._absorb(other._state)

    def result(self) -> pa.Table:
        """What `total` gives for all the rows so far."""
        import pyarrow as pa

        query, (kinds, parts) = self._query, self._state
        whole = _merged(parts or _read(query, {one: [] for one in query.by + query.inputs}).parts)
        finish = whole.result_with_subtotals if query.subtotals else whole.result
        table = pa.table(pa.record_batch(interruptibly(len(whole), finish)))
        for name in query.integer_results(kinds):
            table = to_int64(table, table.column_names.index(name))
        return table

    def __getstate__(self) -> tuple[Any, ...]:
        import pyarrow as pa

        saved, (kinds, parts) = None, self._state
        if parts:
            whole, sink = _merged(parts), pa.BufferOutputStream()
            batch = pa.record_batch(interruptibly(len(whole), whole.save))
            with pa.ipc.new_stream(sink, batch.schema) as writer:
                writer.write_batch(batch)
            saved = sink.getvalue().to_pybytes()
        return _pickles.seal(dataclasses.astuple(self._query), kinds, saved)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        import pyarrow as pa

        query, kinds, saved = _pickles.unseal(state)[1]
        parts = []
        if saved is not None:
            batch = pa.ipc.open_stream(saved).read_next_batch()
            batch.validate(full=True)
            parts.append(_core.Totals.load(_executors.host(), *batch.__arrow_c_array__()))
        self._query = Query(*query)
        listed: Any = (kinds,) if isinstance(kinds, str) else kinds  # Version 1 has one kind.
        self._start(_State(listed, tuple(parts)))

    def _absorb(self, added: _State) -> Self:
        self._update(_State.compacted)
        return self._update(lambda ours: _joined(self._query, ours, added))


Totals.__module__ = "crossfoot"  # The name that pickles hold.


def total(
    table: Any,
    amount: Names,
    by: Names | None = None,
    stats: Names = ("count", "sum"),
    *,
    times: str | None = None,
    round_lines: int | None = None,
    subtotals: bool = False,
    scale: int | None = None,
    rounding: str = "half_even",
    dtype: Any = None,
    missing: Missing = None,
) -> pa.Table:
    """Exact statistics of the column `amount` for each group of rows, sorted by the keys `by`.

    `stats` are some of count, sum, abs_sum, min, max, mean, variance, stddev, population_variance
    and population_stddev. Floats round once to their own type. Means and spreads of decimals,
    integers and text are decimals, with `scale` and `rounding` as in `mean` and `var`. Their other
    statistics are int64 for integers and otherwise have 38 digits, or raise OverflowError.

    With a list of amounts, the results are named `<amount>_<statistic>`. With `times`, they are of
    the products with that column: exact, or each rounded to `round_lines` decimals. `subtotals`
    adds a row for each prefix of the keys. `dtype` is that of sums, means and spreads of floats.
    `missing="skip"` leaves out NaNs as well as nulls, and "raise" names the first of either.
    """
    state = Totals(
        amount,
        by,
        stats,
        times=times,
        round_lines=round_lines,
        subtotals=subtotals,
        scale=scale,
        rounding=rounding,
        dtype=dtype,
        missing=missing,
    )
    return state.add(table).result()
