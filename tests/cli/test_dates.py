"""The spellings of dates under --order-by."""

import random
from datetime import datetime, timedelta

import pytest
from oracle import running_balances
from running import csv_rows, fails
from support import write_csv

FLAGS = ["--amount", "amount", "--order-by", "when"]


def dated(folder, texts, name="ledger.csv"):
    rows = [[text, str(10**row) if row < 9 else "0"] for row, text in enumerate(texts)]
    return write_csv(folder / name, [["when", "amount"], *rows])


def balances(*arguments):
    return [row[-1] for row in csv_rows("balance", *arguments, *FLAGS)[1:]]


@pytest.mark.parametrize(
    ("spelling", "flags"),
    [
        ("%Y%m%d", []),
        ("%Y/%m/%d %H:%M", []),
        ("%d/%m/%Y", []),
        ("%-m/%-d/%Y", []),
        ("%-m/%-d/%Y %-I:%M:%S %p", []),
        ("%d.%m.%Y %H:%M:%S.%f", []),
        ("%-d %b %Y", []),
        ("%d-%b-%y", []),
        ("%B %-d, %Y", []),
        ("%m/%d/%y", ["--date-order", "mdy"]),
        ("%y.%m.%d", ["--date-order", "ymd"]),
    ],
)
def test_spellings(tmp_path, spelling, flags):
    draw = random.Random(4)
    start = datetime.fromisoformat("1999-11-01")
    texts = [(start + timedelta(draw.uniform(0, 130))).strftime(spelling) for _ in range(600)]
    amounts = [str(draw.randrange(10**6)) for _ in texts]
    path = write_csv(tmp_path / "l.csv", [["when", "amount"], *zip(texts, amounts, strict=True)])
    order = [datetime.strptime(text, spelling.replace("%-", "%")) for text in texts]
    assert balances(path, *flags) == running_balances([[a] for a in amounts], order=order)


@pytest.mark.parametrize(
    ("last", "wanted"), [("31/12/2024", ["11", "10"]), ("12/31/2024", ["1", "11"])]
)
def test_the_last_row_may_decide(tmp_path, last, wanted):
    path = dated(tmp_path, ["01/02/2024", "02/01/2024", *["05/05/2024"] * 200_000, last])
    assert balances(path)[:2] == wanted


def test_dates_that_could_swap_need_the_flag(tmp_path):
    path = dated(tmp_path, ["01/02/2024", "02/01/2024"])
    assert "--date-order" in fails("balance", path, *FLAGS)
    assert balances(path, "--date-order", "dmy") == ["11", "10"]
    assert balances(path, "--date-order", "mdy") == ["1", "11"]
    assert balances(dated(tmp_path, ["02/02/2024", "01/01/2024"])) == ["11", "10"]


@pytest.mark.parametrize("order", ["dmy", "mdy", "ymd"])
def test_the_flag_lets_no_date_sort_as_a_number(tmp_path, order):
    for cell in "31012024", "01022024", "1022024", "310124", "31.01":
        message = fails("balance", dated(tmp_path, [cell]), *FLAGS, "--date-order", order)
        assert f'line 2, column "when": "{cell}" is a number, but --date-order' in message
    assert balances(dated(tmp_path, ["20240201", "20240131"]), "--date-order", order) == [
        "11",
        "10",
    ]


def test_each_file_decides_for_itself(tmp_path):
    files = [
        dated(tmp_path, ["03/02/2024", "31/12/2024"], "a.csv"),
        dated(tmp_path, ["02/04/2024", "1/31/2024"], "b.csv"),
        dated(tmp_path, ["20240101"], "c.csv"),
    ]
    assert balances(*files) == ["12", "23", "13", "11", "1"]
    assert "is a number" in fails("balance", files[0], dated(tmp_path, ["17"]), *FLAGS)


@pytest.mark.parametrize(
    ("cell", "flags", "cause"),
    [
        ("01/31/2024", [], 'the month first, but the earlier "31/01/2024"'),
        ("01/31/2024", ["--date-order", "dmy"], "in the order of --date-order"),
        ("30/02/2024", [], "is no date"),
        ("31/01.2024", [], "is no date"),
        ("31/01/2024 13:00 PM", [], "is no date"),
        ("31/01/2024 22: 20", [], "is no date"),
        ("31/01/2024 22:20 :15", [], "is no date"),
        ("31/01/2024 22:2 0", [], "is no date"),
        ("31/01/24", [], "--date-order"),
    ],
)
def test_a_bad_date_names_its_line(tmp_path, cell, flags, cause):
    message = fails("balance", dated(tmp_path, ["31/01/2024", cell]), *FLAGS, *flags)
    assert 'line 3, column "when"' in message
    assert cause in message
