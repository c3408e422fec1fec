"""The command on large CSV and Parquet files, beside DuckDB.

DuckDB is told the column types, so that it is exact too, and runs inside this process. The
command's time includes starting it. Both use every core and write their result as CSV, and the two
results are compared before they are timed. The cases that end in _peers take Polars and PyArrow
instead. Those that end in _gpu need a GPU, and are left out without one.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from race import HEADER, race

LEDGER = """
    select date '2024-01-01' + (i % 366)::int as date, 'J' || i // 2 as journal,
        'ACC-' || lpad((hash(i) % 5000)::text, 5, '0') as account,
        (((hash(i, 1) % 20000000)::bigint - 10000000)::decimal(16, 0) * 0.01)::decimal(18, 2) amount
    from range({rows}) t(i)"""
# A quoted memo in every row, and a line end in one of every ten million.
MEMOS = """
    select *, if(row_number() over () % 10000000 = 5000, E'Two\\nlines',
        'Order ' || hash(journal) % 100000 || ', 2" pipe') as memo from ({ledger})"""
TOTALS = "count(amount) as count, sum(amount) as sum from {ledger}"
BY_ACCOUNT = f"select account, {TOTALS} group by all order by 1"
BY_MONTH = f"""select account, strftime(date, '%Y-%m') as month, {TOTALS}
    where date >= '2024-04-01' group by all order by 1, 2"""
MONTH_FLAGS = "total --where date=2024-04-01.. --by account,date:month"
BY_PERIOD = f"""select strftime(date, '%Y-%m') as month, {TOTALS}
    where date >= '2024-04-01' group by all order by 1"""
PERIOD_FLAGS = "total --where date=2024-04-01.. --by date:month"


@dataclass(frozen=True)
class Case:
    name: str
    kind: str
    tens_of_millions: int  # Of rows, at full size.
    flags: str
    query: str
    copies: int = 1  # The CSV file repeats this many times, which is quicker to make.


CASES = [
    Case("total_csv", "csv", 10, "total --by account --device cpu", BY_ACCOUNT),
    Case("total_csv_gpu", "csv", 40, "total --by account --device gpu", BY_ACCOUNT, 40),
    Case("memos_csv_gpu", "memos.csv", 25, "total --by account --device gpu", BY_ACCOUNT, 25),
    Case("period_csv", "csv", 10, PERIOD_FLAGS + " --device cpu", BY_PERIOD),
    Case("months_csv", "csv", 10, MONTH_FLAGS + " --device cpu", BY_MONTH),
    Case("total_parquet", "parquet", 10, "total --by account", BY_ACCOUNT),
    Case("total_csv_peers", "csv", 10, "total --by account", BY_ACCOUNT),
    Case("total_parquet_peers", "parquet", 10, "total --by account", BY_ACCOUNT),
    Case("period_parquet", "parquet", 10, PERIOD_FLAGS, BY_PERIOD),
    Case("months_parquet", "parquet", 10, MONTH_FLAGS, BY_MONTH),
    Case(
        "check_journals",
        "parquet",
        1,
        "check --by journal",
        f"select journal, {TOTALS} group by all having sum(amount) != 0 order by 1",
    ),
    Case(
        "balance",
        "parquet",
        1,
        "balance --by account --order-by date",
        """select date, journal, account, amount, sum(amount) over (partition by account
            order by date, file_row_number rows unbounded preceding) as balance
        from {ledger} order by file_row_number""",
    ),
]


def ledger_file(folder: Path, kind: str, rows: int, copies: int = 1) -> Path:
    path = folder / f"ledger-{rows}.{kind}"
    if path.exists():
        return path
    if copies > 1:
        header, _, body = ledger_file(folder, kind, rows // copies).read_bytes().partition(b"\n")
        with path.open("wb") as whole:
            whole.writelines([header + b"\n", *[body] * copies])
        return path
    query = LEDGER.format(rows=rows)
    made = duckdb.sql(MEMOS.format(ledger=query) if kind == "memos.csv" else query)
    if kind == "parquet":
        pyarrow.parquet.write_table(pa.table(made), path)
    else:
        made.write_csv(str(path))
    return path


def other_peers(path: Path) -> dict[str, Callable[[], pa.Table]]:
    """Each gives the accounts, their counts and their sums, unsorted and in memory."""
    import polars as pl

    used = ["account", "amount"]
    if path.suffix == ".csv":
        frame = pl.scan_csv(path, schema_overrides={"amount": pl.Decimal(18, 2)})
        types = {"amount": pa.decimal128(18, 2)}
        options = pyarrow.csv.ConvertOptions(include_columns=used, column_types=types)
        read = partial(pyarrow.csv.read_csv, path, convert_options=options)
    else:
        frame = pl.scan_parquet(path)
        read = partial(pyarrow.parquet.read_table, path, columns=used)
    grouped = frame.group_by("account").agg(pl.count("amount").alias("count"), pl.sum("amount"))
    wanted = [("amount", "count"), ("amount", "sum")]
    return {
        "Polars": lambda: grouped.collect(engine="streaming").to_arrow(),
        "PyArrow": lambda: read().group_by("account").aggregate(wanted),
    }


def peak_megabytes(command: list[str]) -> int:
    """In a child of a small process, since a child's peak starts at its parent's size."""
    script = "import os, sys; child = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]); "
    script += "print(os.wait4(child, 0)[2].ru_maxrss)"
    done = subprocess.run([sys.executable, "-c", script, *command], capture_output=True, check=True)
    return int(done.stdout.split()[-1]) * 1024 // 10**6


def measure(case: Case, binary: str, path: Path, scratch: Path, runs: int) -> None:
    ours, theirs = scratch / "crossfoot.csv", scratch / "duckdb.csv"
    name, *flags = shlex.split(case.flags)
    command = [binary, name, str(path), "--amount", "amount", *flags, "--format", "csv"]
    ledger = f"read_parquet('{path}', file_row_number = {case.name == 'balance'})"
    if case.kind != "parquet":
        ledger = f"read_csv('{path}', types = {{'amount': 'decimal(18, 2)'}})"
    statement = f"copy ({case.query.format(ledger=ledger)}) to '{theirs}' (use_tmp_file false)"

    def run() -> None:
        with ours.open("wb") as output:
            done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, check=False)
        if done.returncode > 1:
            raise SystemExit(done.stderr.decode())

    run()
    duckdb.execute(statement)
    if ours.read_bytes().partition(b"\n")[2] != theirs.read_bytes().partition(b"\n")[2]:
        raise SystemExit(f"DuckDB and crossfoot disagree on {case.name}")
    if case.name.endswith("_peers"):
        peers = other_peers(path)
        for peer, call in peers.items():
            rows = sorted(zip(*call().to_pydict().values(), strict=True))
            if [",".join(map(str, row)) for row in rows] != ours.read_text().splitlines()[1:]:
                raise SystemExit(f"{peer} and crossfoot disagree on {case.name}")
        race(case.name, {"crossfoot": run, **peers}, runs)
        return
    race(case.name, {"crossfoot": run, "DuckDB": lambda: duckdb.execute(statement)}, runs)
    peak = peak_megabytes([*command, "--output", os.devnull])
    print(
        f"{case.name}: {peak} MB at the peak, for {path.stat().st_size // 10**6} MB",
        file=sys.stderr,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", nargs="?", default="build/bin/crossfoot")
    parser.add_argument("--size", type=float, default=1, help="1 is 10 or 100 million rows")
    parser.add_argument("--filter", default="", help="a regular expression for the cases")
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the files for the next run")
    chosen = parser.parse_args()
    duckdb.execute(f"set threads = {len(os.sched_getaffinity(0))}")
    duckdb.execute("set enable_progress_bar = false")
    print(HEADER)
    with tempfile.TemporaryDirectory() as scratch:
        for case in CASES:
            can_run = not case.name.endswith("_gpu") or shutil.which("nvidia-smi")
            if can_run and re.search(chosen.filter, case.name):
                rows = round(chosen.size * case.tens_of_millions * 10**7)
                path = ledger_file(Path(chosen.keep or scratch), case.kind, rows, case.copies)
                measure(case, chosen.binary, path, Path(scratch), chosen.runs)


if __name__ == "__main__":
    main()
