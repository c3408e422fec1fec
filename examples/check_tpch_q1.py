"""Checks tpch_q1 against the answers in $CROSSFOOT_TEST_DATA/tpch, and exits with 77 without them.

usage: check_tpch_q1.py TPCH_Q1 TPCHGEN_CLI SCALE_FACTOR
"""

import csv
import os
import subprocess
import sys
import tempfile
from fractions import Fraction
from pathlib import Path

from check import output_of

Row = dict[str, str | Fraction]
MEAN_DIGITS = 6


def rows_of(text: str) -> list[Row]:
    return [
        {name: cell if name.startswith("l_") else Fraction(cell) for name, cell in row.items()}
        for row in csv.DictReader(text.splitlines(), delimiter="|")
    ]


def with_rounded_means(row: Row) -> Row:
    """The answers give means as doubles, so these come from the exact sums where there are any."""
    count = Fraction(row["count_order"])
    return row | {
        "avg_qty": round(Fraction(row["sum_qty"]) / count, MEAN_DIGITS),
        "avg_price": round(Fraction(row["sum_base_price"]) / count, MEAN_DIGITS),
        "avg_disc": round(Fraction(row["avg_disc"]), MEAN_DIGITS),
    }


def main(example: str, generator: str, scale: str) -> None:
    data = os.environ.get("CROSSFOOT_TEST_DATA")
    if not data:
        print("skipped: CROSSFOOT_TEST_DATA is not set")
        sys.exit(77)
    answers = Path(data, "tpch", f"sf{scale}", "q01.csv").read_text()
    with tempfile.TemporaryDirectory() as folder:
        options = ["--scale-factor", scale, "--tables", "lineitem", "--output-dir", folder]
        subprocess.run([generator, "parquet", "--quiet", *options], check=True)
        printed = output_of([example, f"{folder}/lineitem.parquet"])
    if rows_of(printed) != [with_rounded_means(row) for row in rows_of(answers)]:
        sys.exit(f"expected:\n{answers}\nprinted:\n{printed}")
    print(printed, end="")


if __name__ == "__main__":
    main(*sys.argv[1:])
