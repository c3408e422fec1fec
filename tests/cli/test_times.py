"""--times and --round-lines."""

from fractions import Fraction

import pyarrow as pa
import pytest
from oracle import ALL, statistics, with_rates
from support import output, plain, refusal, totals, write_csv

HEADER = ["key", "amount", "rate"]
TIMES = ["--by", "key", "--times", "rate"]


@pytest.mark.parametrize("round_lines", [None, 2])
def test_every_statistic_is_of_the_products(tmp_path, rows, round_lines):
    postings = with_rates(rows)
    path = write_csv(tmp_path / "many.csv", [HEADER, *postings])
    flags = [] if round_lines is None else ["--round-lines", round_lines]
    wanted = statistics(postings, round_lines=round_lines)
    for threads in 1, 4:
        assert totals(path, *TIMES, *ALL, *flags, "--threads", threads) == wanted
    foot = output(path, *TIMES, *ALL, *flags).splitlines()[-1].split()
    assert [foot] == statistics((["Total", *row[1:]] for row in postings), round_lines=round_lines)


@pytest.mark.parametrize("rate_type", [pa.decimal64(12, 5), pa.string()])
def test_parquet(parquet, rows, rate_type):
    postings = with_rates(rows)
    keys, amounts, rates = zip(*postings, strict=True)
    columns = {
        "rate": pa.array(rates).cast(rate_type),
        "amount": pa.array([text or None for text in amounts]).cast(pa.decimal128(30, 10)),
        "key": keys,
    }
    path = parquet(columns, row_group_size=7_000)
    assert totals(path, *TIMES, *ALL, "--threads", 3) == statistics(postings)


@pytest.mark.parametrize("mode", ["half_even", "half_up", "floor"])
@pytest.mark.parametrize("places", [-1, 2, 5])
def test_lines_round_in_the_mode_given(tmp_path, mode, places):
    postings = [["a", "0.25", "0.5"], ["a", "0.25", "0.5"], ["b", "-0.35", "0.5"], ["b", "5", "5"]]
    path = write_csv(tmp_path / "ties.csv", [HEADER, *postings])
    got = totals(path, *TIMES, *ALL, "--round-lines", places, "--rounding", mode)
    assert got == statistics(postings, mode=mode, round_lines=places)


def test_an_exact_total_may_pass_38_digits(tmp_path):
    amount, rate = "9" * 36 + ".5", "0." + "7" * 38
    path = write_csv(tmp_path / "large.csv", [HEADER, ["a", "1", "0"], ["a", amount, rate]])
    assert totals(path, *TIMES) == [["a", "2", plain(Fraction(amount) * Fraction(rate), 39)]]
    message = refusal(path, *TIMES, "--stats", "max")
    assert "line 3:" in message
    assert "--round-lines" in message


def test_products_have_at_most_76_decimals(ledger):
    path = ledger("key,amount,rate\na,1e-40,1e-40\n")
    assert "amount times rate has the scale 80" in refusal(path, *TIMES)
    assert totals(path, *TIMES, "--round-lines", 1, "--rounding", "up") == [["a", "1", "0.1"]]


def test_a_line_that_must_not_round_is_named(ledger):
    path = ledger("key,amount,rate\na,1,0.5\na,0.5,0.5\n")
    assert "line 3:" in refusal(path, *TIMES, "--round-lines", 1, "--rounding", "exact")


@pytest.mark.parametrize(("rate", "cause"), [(" ", "the cell is empty"), ("n/a", '"n/a" is not')])
def test_the_earliest_bad_rate_is_named(tmp_path, parquet, rate, cause):
    postings = [["a", "1", "2"]] * 10 + [["a", "1", rate], ["a", "x", "2"], ["a", "1", ""]]
    path = write_csv(tmp_path / "bad.csv", [HEADER, *postings])
    assert f'line 12, column "rate": {cause}' in refusal(path, *TIMES)
    path = parquet(dict(zip(HEADER, zip(*postings, strict=True), strict=True)), row_group_size=7)
    assert f'row 11, column "rate": {cause}' in refusal(path, *TIMES, "--threads", 2)


def test_a_null_rate_is_named(parquet):
    path = parquet({"key": list("aaa"), "amount": [None, 1, 2], "rate": [None, 3, None]})
    assert 'row 3, column "rate": the cell is empty' in refusal(path, *TIMES)


def test_a_row_without_an_amount_needs_no_rate(ledger, parquet):
    path = ledger("key,amount,rate\na,2,1.5\nb,,\nc,,n/a\nd,,0.001\nTotal,2,\n")
    assert totals(path, *TIMES, "--total-rows", "skip") == [["a", "1", "3.0"]]
    path = parquet({"key": list("ab"), "amount": [2, None], "rate": [3, 4]})
    assert totals(path, *TIMES) == [["a", "1", "6"]]


def test_one_column_may_be_key_amount_and_rate(ledger, parquet):
    for path in ledger("amount\n3\n3\n"), parquet({"amount": [3, 3]}):
        assert totals(path, "--by", "amount", "--times", "amount") == [["3", "2", "18"]]


def test_no_rows_and_no_column(ledger):
    assert totals(ledger("amount,rate\n"), "--times", "rate") == [["0", "0"]]
    assert '--times "fx" names no column' in refusal(ledger("amount,rate\n"), "--times", "fx")


def test_products_of_floats_are_exact(parquet):
    amounts, rates = [0.1, -0.1 * 0.3], [0.3, 1.0]
    path = parquet({"key": list("aa"), "amount": amounts, "rate": rates, "units": [1, 2]})
    wanted = sum(Fraction(a) * Fraction(b) for a, b in zip(amounts, rates, strict=True))
    [[_, count, total]] = totals(path, *TIMES)
    assert (count, float(total)) == ("2", float(wanted))
    assert wanted != 0
    assert "max with --times does not suit" in refusal(path, *TIMES, "--stats", "max")
    assert "--round-lines does not suit" in refusal(path, *TIMES, "--round-lines", 2)
    assert "both are binary floats or neither" in refusal(path, "--times", "units")
