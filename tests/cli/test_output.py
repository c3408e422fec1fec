"""The output formats."""

import json

import pytest
from support import output, refusal, totals, write_csv

LEDGER = "date,key,amount\nMay,東京,1000.5\nMay,b,-2\nMay,,0.25\nJune,b,1\n"


def test_table_is_aligned_and_has_a_grand_total(ledger):
    assert output(ledger(LEDGER), "--by", "key,date").splitlines() == [
        "key      date  count      sum",
        "-------  ----  -----  -------",
        "b        June      1     1.00",
        "b        May       1    -2.00",
        "東京     May       1  1000.50",
        "(blank)  May       1     0.25",
        "-------  ----  -----  -------",
        "Total              4   999.75",
    ]


def test_table_without_keys(ledger):
    assert output(ledger(LEDGER)) == "count     sum\n-----  ------\n    4  999.75\n"


def test_json_has_amounts_as_strings(ledger):
    assert json.loads(output(ledger(LEDGER), "--by", "key", "--format", "json")) == [
        {"key": "b", "count": 2, "sum": "-1.00"},
        {"key": "東京", "count": 1, "sum": "1000.50"},
        {"key": None, "count": 1, "sum": "0.25"},
    ]


def test_json_refuses_a_repeated_field(ledger):
    assert '"sum"' in refusal(ledger("sum,amount\na,1\n"), "--by", "sum", "--format", "json")


@pytest.mark.parametrize(
    ("key", "in_csv"),
    [
        ("=1+1", "'=1+1"),
        (" @SUM(A1)", "'@SUM(A1)"),
        ("+1+1", "'+1+1"),
        ("-", "'-"),
        ("-12.5", "-12.5"),
        ('a,"b"\tc\nd', 'a,"b"\tc\nd'),
        ("a\x1b[2J\x07\x9b\u202eb\rc", r"a\x1b[2J\x07\u009b\u202eb\rc"),
        ("back\\slash", "back\\slash"),
    ],
)
def test_text_stays_text(tmp_path, key, in_csv):
    path = write_csv(tmp_path / "keys.csv", [["key", "amount"], [key, "1"]])
    assert totals(path, "--by", "key") == [[in_csv, "1", "1"]]

    table = output(path, "--by", "key").split("\n")
    assert len(table) == 6
    as_json = output(path, "--by", "key", "--format", "json")
    assert json.loads(as_json)[0]["key"] == key.strip()
    assert all(line.isprintable() for line in table + as_json.split("\n"))
