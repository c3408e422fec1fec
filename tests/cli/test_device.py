"""The choice of device. With CROSSFOOT_REQUIRE_GPU=1, a missing GPU is a failure."""

import os
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from oracle import ALL, running_balances, with_rates
from support import EXAMPLE, balances, expected, output, public_ledger, run, totals, write_csv


def assert_same_bytes(path, *arguments, forms=("table", "csv", "json")):
    for form in forms:
        common = [*arguments, "--format", form, "--device"]
        found, wanted = (output(path, *common, on).splitlines(True) for on in ("gpu", "cpu"))
        # Line by line, since pytest takes minutes to explain how two long texts differ.
        for line, wanted_line in zip(found, wanted, strict=True):
            assert line == wanted_line


@pytest.mark.usefixtures("_gpu")
class TestGpuGivesTheSameBytes:
    def test_example_ledger(self):
        assert_same_bytes(EXAMPLE, "--by", "account", *ALL)

    def test_public_ledger(self):
        assert_same_bytes(public_ledger("crypto-yearn-treasury-2020-08.csv"), "--by", "currency")

    @pytest.mark.parametrize("threads", [1, 5])
    def test_many_blocks(self, tmp_path, rows, threads):
        path = write_csv(tmp_path / "many.csv", rows)
        arguments = ["--by", "desk,account", "--threads", threads]
        assert_same_bytes(path, *arguments, *ALL)
        wanted = expected([row[2], row[1], row[4]] for row in rows[1:])
        assert totals(path, *arguments, "--device", "gpu") == wanted

    def test_workers_end_while_others_add(self, tmp_path, rows):
        """With a stream for each thread, this deadlocks the driver in most runs."""
        path = write_csv(tmp_path / "many.csv", rows)
        arguments = ["total", path, "--amount", "amount", "--by", "desk,account", *ALL]
        on_gpu = [*arguments, "--threads", 5, "--device", "gpu"]
        both = os.environ | {"CROSSFOOT_TEST_PARSER": "gpu"}
        with ThreadPoolExecutor(6) as pool:
            runs = list(pool.map(lambda _: run(*on_gpu, env=both), range(12)))
        wanted = run(*arguments, "--device", "cpu").stdout
        assert [(done.returncode, done.stdout == wanted) for done in runs] == [(0, True)] * 12

    def test_parquet(self, tmp_path, rows):
        amounts = pa.array([row[4] or None for row in rows[1:]]).cast(pa.decimal128(30, 10))
        table = pa.table({"account": [row[1] for row in rows[1:]], "amount": amounts})
        pq.write_table(table, tmp_path / "many.parquet", row_group_size=7_000)
        assert_same_bytes(tmp_path / "many.parquet", "--by", "account", *ALL)

    @pytest.mark.parametrize("flags", ["", "--round-lines 2 --scale 3 --rounding half_up"])
    def test_products(self, tmp_path, rows, flags):
        path = write_csv(tmp_path / "many.csv", [["key", "amount", "rate"], *with_rates(rows)])
        arguments = ["--by", "key", "--times", "rate", "--threads", 3, *ALL, *flags.split()]
        assert_same_bytes(path, *arguments, forms=["table"])

    def test_floats(self, parquet, rows):
        amounts = [float(row[4]) if row[4] else None for row in rows[1:]]
        path = parquet(
            {"key": [row[1] for row in rows[1:]], "amount": amounts}, row_group_size=7_000
        )
        assert_same_bytes(path, "--by", "key", "--threads", 3, *ALL, forms=["table"])

    def test_balance(self, tmp_path, ledger, rows):
        path = write_csv(tmp_path / "many.csv", rows)
        arguments = [
            "--by",
            "desk",
            "--order-by",
            "account",
            "--opening",
            ledger("desk,sum\nfx,7\n"),
        ]
        printed = [
            output(path, *arguments, "--device", on, command="balance") for on in ("gpu", "cpu")
        ]
        assert printed[0] == printed[1]
        wanted = running_balances(
            [["fx", "7"], *([row[2], row[4]] for row in rows[1:])],
            order=[-1, *(int(row[1]) for row in rows[1:])],
        )
        assert [row[-1] for row in balances(path, *arguments, "--device", "gpu")[1:]] == wanted[1:]

    @pytest.mark.parametrize("postings", ["", "a,\n", ("a," + "9" * 38 + "\n") * 11])
    def test_edges(self, ledger, postings):
        assert_same_bytes(ledger("key,amount\n" + postings), "--by", "key")


def test_gpu_without_one_is_an_error():
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    done = run("total", EXAMPLE, "--amount", "amount", "--device", "gpu", env=hidden)
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"use --device cpu" in done.stderr


@pytest.mark.parametrize(
    ("memo", "share"), [('"a, ""b"""', "1 of 1 block (100%)"), ('"a\nb"', "0 of 1 block (0%)")]
)
def test_verbose_names_the_choice(memo, share, tmp_path):
    path = tmp_path / "ledger.csv"
    path.write_text(f"memo,amount\n{memo},1.50\nc,2\n")
    done = run("total", path, "--amount", "amount", "--verbose", "--threads", 3)
    assert done.stderr.decode().splitlines() == [
        "crossfoot: device: cpu, threads: 3",
        f"crossfoot: {path}: the fast path took {share}",
    ]
    assert done.stdout.decode() == output(path)
