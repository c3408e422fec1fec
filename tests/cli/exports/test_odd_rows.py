"""Rows whose cells hold something else than the header says."""

import pytest
from export_support import AMOUNT, SIDES
from running import csv_rows, fails, said
from support import refusal, run, totals


@pytest.mark.parametrize(
    "flags", ["--where name=Müller,ACME", "--where name!=Müller", "--sign name --minus Müller"]
)
def test_a_value_cannot_match_text_of_another_encoding(tmp_path, flags):
    path = tmp_path / "windows.csv"
    path.write_bytes("name;amount\nMüller;100\n".encode("cp1252"))
    assert "--encoding" in refusal(path, *flags.split())
    assert run("total", path, *AMOUNT, *flags.split(), "--encoding", "cp1252").returncode == 0


def test_a_row_that_is_excluded_by_name_needs_no_amount(ledger):
    path = ledger("day,what,amount\nMay,a,10\nday,what,amount\nMay,b,20\n")
    assert "--where" in refusal(path)
    rows, notes = said("total", path, *AMOUNT, "--where", "day!=day", "--strict")
    assert (rows, "1 of 3 rows" in notes) == ([["2", "30"]], True)


def test_words_for_an_amount_suggest_leaving_the_row_out(ledger):
    assert "--where" in refusal(ledger("key,amount\na,1\nShare,Percentage of total\n"))


@pytest.mark.parametrize("dash", ["-", " -   ", " £-   ", "- €", "R$ -", "\u2013", "$ \u2014"])
def test_a_lone_dash_is_no_amount(ledger, dash):
    assert totals(ledger(f'key,amount\na,5\nb,"{dash}"\n'), "--by", "key") == [["a", "1", "5"]]


def test_a_row_that_continues_a_description(ledger):
    path = ledger("day,at,what,out,in\nMay,1,card,20.00,\n,,corner shop\nMay,2,pay,,75.00\n")
    assert csv_rows("total", path, *SIDES)[1:] == [["2", "55.00"]]
    assert "line 3" in fails("total", ledger("day,at,what,out,in\nMay,1,x,2,\n,,12.50\n"), *SIDES)


@pytest.mark.parametrize("sides", ["debit,credit", "credit,debit"])
def test_a_mistyped_amount_in_a_short_row_is_no_description(ledger, sides):
    path = ledger(f"date,memo,{sides}\nMay,rent,1,\n,and fees\n,,12x4\nMay,tax,,2\n")
    message = fails("total", path, "--debit", "debit", "--credit", "credit")
    assert 'line 4: ",,12x4" has 3 of the header' in message
