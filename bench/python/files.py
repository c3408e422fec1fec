"""`crossfoot total` on a CSV and a Parquet file, beside DuckDB, Polars and PyArrow.

The peers are told the column types, so that they are exact too, and run inside this process; the
command's time includes starting it. All use every core.
"""

import argparse
import csv
import io
import subprocess
import tempfile
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from race import HEADER, race

LEDGER = """
    select date '2024-01-01' + (i % 366)::int as date, 'J' || i // 2 as journal,
        'ACC-' || lpad((hash(i) % 5000)::text, 5, '0') as account,
        (((hash(i, 1) % 20000000)::bigint - 10000000)::decimal(16, 0) * 0.01)::decimal(18, 2) amount
    from range({rows}) t(i)"""


def ours(binary: str, path: Path) -> dict[str, Decimal]:
    command = [binary, "total", str(path), "--amount", "amount", "--by", "account"]
    text = subprocess.check_output([*command, "--format", "csv"], text=True)
    return {row["account"]: Decimal(row["sum"]) for row in csv.DictReader(io.StringIO(text))}


def peers(path: Path) -> dict[str, Callable[[], Any]]:
    """Each gives an Arrow table of the accounts, their sums and their counts."""
    used = ["account", "amount"]
    if path.suffix == ".csv":
        source = f"read_csv('{path}', types = {{'amount': 'decimal(18, 2)'}})"
        frame = pl.scan_csv(path, schema_overrides={"amount": pl.Decimal(18, 2)})
        types = {"amount": pa.decimal128(18, 2)}
        options = pyarrow.csv.ConvertOptions(include_columns=used, column_types=types)
        read = partial(pyarrow.csv.read_csv, path, convert_options=options)
    else:
        source, frame = f"'{path}'", pl.scan_parquet(path)
        read = partial(pyarrow.parquet.read_table, path, columns=used)
    query = f"select account, sum(amount), count(amount) from {source} group by account"
    grouped = frame.group_by("account").agg(pl.sum("amount"), pl.count("amount").alias("count"))
    return {
        "DuckDB": lambda: pa.table(duckdb.sql(query)),
        "Polars": lambda: grouped.collect(engine="streaming").to_arrow(),
        "PyArrow": lambda: (
            read().group_by("account").aggregate([("amount", "sum"), ("amount", "count")])
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", nargs="?", default="build/bin/crossfoot")
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the files for the next run")
    chosen = parser.parse_args()
    print(HEADER)
    with tempfile.TemporaryDirectory() as scratch:
        for kind in "csv", "parquet":
            path = Path(chosen.keep or scratch) / f"ledger-{chosen.rows}.{kind}"
            if not path.exists():
                rows = duckdb.sql(LEDGER.format(rows=chosen.rows))
                if kind == "csv":
                    rows.write_csv(str(path))
                else:
                    pyarrow.parquet.write_table(pa.table(rows), path)
            work = peers(path)
            for name, call in work.items():
                accounts, sums, _ = call().to_pydict().values()
                if dict(zip(accounts, sums, strict=True)) != ours(chosen.binary, path):
                    raise SystemExit(f"{name} and crossfoot disagree on {path}")
            command = [chosen.binary, "total", str(path), "--amount", "amount", "--by", "account"]
            run = partial(subprocess.check_output, command)
            race(f"total_{kind}", {"crossfoot": run, **work}, chosen.runs)


if __name__ == "__main__":
    main()
