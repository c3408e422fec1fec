"""Totals of CSV files."""

import pytest
from support import EXAMPLE, expected, public_ledger, read_columns, run, totals, write_csv


@pytest.mark.parametrize("by", [["account"], ["journal"], ["currency", "date", "description"]])
def test_example_ledger(by):
    assert totals(EXAMPLE, "--by", ",".join(by)) == expected(read_columns(EXAMPLE, *by, "amount"))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_many_blocks_with_any_thread_count(tmp_path, rows, line_end):
    path = write_csv(tmp_path / "many.csv", rows, line_end)
    wanted = expected([row[2], row[1], row[4]] for row in rows[1:])
    for threads in 1, 2, 7:
        assert totals(path, "--by", "desk,account", "--threads", threads) == wanted


@pytest.mark.parametrize(
    "amounts",
    [
        ["0.1", "0.2"],
        ["+.5", "5.", "-0", "0000069.60"],
        ["9.961595914E-09", "1e3", "-1.50e+1"],
        ["9" * 38] * 11,
        ["-" + "9" * 20 + "." + "9" * 18] * 3 + ["1e-18"],
        ["0", "0." + "0" * 75 + "1"],
        ["0e999", "0" * 60 + "1"],
    ],
)
def test_amounts_are_exact(ledger, amounts):
    path = ledger("amount\n" + "\n".join(amounts))
    assert totals(path) == expected([amount] for amount in amounts)


def test_scale_comes_from_the_last_row(ledger):
    path = ledger("key,amount\n" + "a,1\n" * 300_000 + "b,0.001\n")
    assert totals(path, "--by", "key") == [["a", "300000", "300000.000"], ["b", "1", "0.001"]]


def test_keys_are_trimmed_composed_text(ledger):
    keys = ["0100", "100", " 100\t", "\u00a0100 ", "caf\u00e9", "cafe\u0301", "Z", "  ", ""]
    path = ledger("date,key,amount\n" + "".join(f"May,{key}, 1 \n" for key in keys))
    counts = [("0100", 1), ("100", 3), ("Z", 1), ("caf\u00e9", 2), ("", 2)]
    assert totals(path, "--by", "key") == [[key, str(n), str(n)] for key, n in counts]


def test_blank_lines_and_empty_amounts_make_no_group(ledger):
    path = ledger('\ufeff\n \nkey,amount\n\na,1\n  \n,\nb,\nc," "\r\n\r\na,2')
    assert totals(path, "--by", "key") == [["a", "2", "3"]]


@pytest.mark.parametrize("content", ["key,amount", "key,amount\r\n", "key,amount\na,\n"])
def test_no_postings(ledger, content):
    assert totals(ledger(content), "--by", "key") == []
    assert totals(ledger(content)) == [["0", "0"]]


def test_names_match_without_case_and_spacing_and_print_as_typed(ledger):
    path = ledger(' Net  Amount ,"KOSTEN\nSTÄTTE",x,x\n1.5,a,b,c\n')
    done = run("total", "--by", "kostenstätte,#4", path, "--amount", "netamount", "--format", "csv")
    assert done.stdout.decode() == "kostenstätte,#4,count,sum\na,c,1,1.5\n"


def test_a_row_may_be_longer_than_a_block(ledger):
    path = ledger('memo,amount\n"' + "word\n" * 400_000 + '",1\nb,2\n')
    assert totals(path) == [["2", "3"]]


def test_postings_that_resemble_totals(ledger):
    rows = ["May,TOTAL FOODS,,1", "May,,rent,1", "20240501,,,1", "May,Totalizer,sum,1", ",,rent,1"]
    assert totals(ledger("\n".join(["date,key,memo,amount", *rows])), "--by", "key") == [
        ["TOTAL FOODS", "1", "1"],
        ["Totalizer", "1", "1"],
        ["", "3", "3"],
    ]


def test_total_rows_are_skipped_or_counted_on_request(ledger):
    path = ledger("date,key,amount\nMay,a,1\nMay,b,2\nTotal,,3.000\n")
    assert totals(path, "--total-rows", "skip") == [["2", "3"]]
    assert totals(path, "--total-rows", "count") == [["3", "6.000"]]


def test_public_ledger_with_18_decimals():
    path = public_ledger("crypto-yearn-treasury-2020-08.csv")
    assert totals(path, "--by", "currency") == expected(read_columns(path, "currency", "amount"))


@pytest.mark.parametrize("length", range(24, 32))
def test_a_zero_byte_hides_no_line_end(ledger, length):
    # The long title makes the first block large enough for Arrow's vector search.
    path = ledger("t" * 300_000 + "\namount,memo\n" + f"1,{'m' * length}\0\n" * 30_000)
    assert totals(path) == [["30000", "30000"]]


@pytest.mark.parametrize("length", range(300, 308))
def test_a_zero_byte_hides_no_quote(ledger, length):
    path = ledger("amount,memo,more\n" + f'1,{"m" * length}\0,"two\n{"m" * 900}"\n' * 1000)
    assert totals(path) == [["1000", "1000"]]
