"""Sums, grouped sums and running totals of Arrow data in memory, beside DuckDB, Polars and PyArrow.

Each peer gets the data in its own form beforehand, and all use every core. Decimal results are
compared before they are timed.
"""

import argparse
import os
from collections.abc import Callable
from typing import Any

import crossfoot as cf
import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from race import HEADER, race

Work = dict[str, Callable[[], Any]]


def amounts(rows: int) -> Any:
    """Up to ten million either way, in cents."""
    cents = np.random.default_rng(1).integers(-(10**9), 10**9, rows)
    limbs = np.stack([cents, cents >> 63], axis=1)
    return pa.Array.from_buffers(pa.decimal128(38, 2), rows, [None, pa.py_buffer(limbs)])


def query(table: Any, text: str) -> Callable[[], Any]:
    database = duckdb.connect(config={"threads": len(os.sched_getaffinity(0))})
    database.execute("set enable_progress_bar = false")
    database.from_arrow(table).create("ledger")
    return lambda: database.sql(text).to_arrow_table()


def sums(x: Any) -> Work:
    series, run = pl.Series(x), query(pa.table({"amount": x}), "select sum(amount) from ledger")
    work: Work = {
        "crossfoot": lambda: cf.sum(x),
        "DuckDB": lambda: run()[0][0].as_py(),
        "Polars": series.sum,
        "PyArrow": lambda: pc.sum(x).as_py(),
    }
    assert pa.types.is_floating(x.type) or len({call() for call in work.values()}) == 1
    return work


def grouped_sums(x: Any, groups: int) -> Work:
    table = pa.table({"key": np.random.default_rng(2).integers(0, groups, len(x)), "amount": x})
    frame = pl.DataFrame(table)
    work: Work = {
        "crossfoot": lambda: cf.total(table, "amount", "key", ["sum"]),
        "DuckDB": query(table, "select key, sum(amount) from ledger group by key"),
        "Polars": lambda: frame.group_by("key").agg(pl.col("amount").sum()),
        "PyArrow": lambda: table.group_by("key").aggregate([("amount", "sum")]),
    }
    ours, *theirs = (pa.table(call()).sort_by("key").columns for call in work.values())
    assert all(columns == ours for columns in theirs)
    return work


def running_totals(x: Any) -> Work:
    """PyArrow has none for decimals."""
    series = pl.Series(x)
    text = "select sum(amount) over (rows unbounded preceding) from ledger"
    assert cf.cumsum(x) == series.cum_sum().to_arrow()
    return {
        "crossfoot": lambda: cf.cumsum(x),
        "DuckDB": query(pa.table({"amount": x}), text),
        "Polars": series.cum_sum,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=50_000_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--filter", default="", help="only the cases whose name holds this")
    chosen = parser.parse_args()
    x = amounts(chosen.rows)
    cases: dict[str, Callable[[], Work]] = {
        "sum_decimal128": lambda: sums(x),
        "sum_double": lambda: sums(pa.array(np.random.default_rng(3).normal(0, 1e4, len(x)))),
        "group_decimal128_100": lambda: grouped_sums(x, 100),
        "group_decimal128_10k": lambda: grouped_sums(x, 10_000),
        "group_decimal128_1m": lambda: grouped_sums(x, 1_000_000),
        "scan_decimal128": lambda: running_totals(x),
    }
    print(HEADER)
    for case, prepare in cases.items():
        if chosen.filter in case:
            race(case, prepare(), chosen.runs)


if __name__ == "__main__":
    main()
