"""Ledgers as people save them: the clean file's result, or a message that names the cause."""

import csv
import gzip
import io
import json
import os
import pty
import random
import subprocess
from decimal import Decimal

import pyarrow as pa
import pytest
from support import (
    BINARY,
    EXAMPLE,
    balances,
    expected,
    output,
    public_ledger,
    refusal,
    run,
    totals,
    write_csv,
)

SPELLINGS = {
    "-1.5": "-1.5",
    "\u22121.5": "-1.5",
    "1.5-": "-1.5",
    "- 1.5": "-1.5",
    "(1.50)": "-1.50",
    "$ (1,234.50)": "-1234.50",
    "(1,50) €": "-1.50",
    ".5": "0.5",
    ",5": "0.5",
    "1.2E-9": "0.0000000012",
    "1,2e3": "1200",
    "£1,234.56": "1234.56",
    "-£1,234.56": "-1234.56",
    "1.234,56 €": "1234.56",
    "-R$ 1.234,56": "-1234.56",
    "C$(5.50)": "-5.50",
    "5.50- US$": "-5.50",
    "-1,300,000円": "-1300000",
    "1 234,56": "1234.56",
    "1\u202f234\u00a0567,8": "1234567.8",
    "1'234.56": "1234.56",
    "1\u2019234": "1234",
    "1,00,000": "100000",
    "₹12,34,567.00": "1234567.00",
    "1.234.567": "1234567",
    "0000069,60": "69.60",
    "12,50": "12.50",
    "0,123": "0.123",
    "1234,567": "1234.567",
    "1.200,-": "1200",
    "1'200.-": "1200",
    "12.-": "12",
    "€ 12,-": "12",
    "12,-- €": "12",
    "12,\u2013": "12",
    "12.\u2014": "12",
    "12,\u2212": "12",
    "-12,-": "-12",
    "(12,-)": "-12",
    "12-": "-12",
}


def noted(path, *arguments):
    """The rows of the CSV output, and the notes."""
    done = run("total", path, "--format", "csv", *arguments)
    assert done.returncode == 0, done.stderr
    return list(csv.reader(io.StringIO(done.stdout.decode())))[1:], done.stderr.decode()


@pytest.mark.parametrize(("cell", "value"), SPELLINGS.items())
def test_spelling(ledger, cell, value):
    assert totals(ledger(f"key;amount\na;{cell}\n")) == [["1", value]]
    assert balances(ledger(f'key,amount\na,"{cell}"\n'))[1] == ["a", value, value]


@pytest.mark.parametrize(
    "cell",
    [
        *["1,23,4", "12,34.5", "1.2.3", "01,234.5", "1,234 567", "1 2", "1,.5", "1.000,5.5"],
        *["1,234E3.", "1.00.000", "1,0000,000", "1_000"],
        *["--1", "-(1)", "(1", "1)", "-1-", "1 CR-", "(1) CR", "$1€", "1 USD", "5%"],
        *["12,---", "12, -", "12,- -", "12,-5", "12,-e3", "1.200.-", ",-", "12\u2013"],
        *["1e", "e5", "--", "$", ".", "NaN", "0x10", "\uff11"],
    ],
)
def test_what_is_no_amount(ledger, cell):
    path = ledger(f'key,Amount\na,1\nb,"{cell}"\n')
    assert f'{path}: line 3, column "Amount": "{cell}" ' in refusal(path)


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("decimals", range(10))
def test_amounts_of_every_length(ledger, mark, decimals):
    draw = random.Random(decimals)
    units = [draw.randint(-(10**size), 10**size) for size in [22, *range(22)] for _ in range(20)]
    amounts = [f"{Decimal(unit).scaleb(-decimals):f}" for unit in units]
    path = ledger("key;amount\n" + "".join(f"{n};{n.replace('.', mark)}\n" for n in amounts))
    assert totals(path, "--by", "key") == expected([amount, amount] for amount in amounts)


@pytest.mark.parametrize("cell", ["1234/50", "12:4.50", "1234.5:", "12\x8034.50", "1234\x0050"])
def test_a_slip_among_usual_amounts(ledger, cell):
    path = ledger(("amount\n" + "99999999.50\n" * 9 + cell + "\n").encode("latin-1"))
    assert "line 11," in refusal(path)


def test_cr_is_negative_with_a_note_but_not_beside_debit_and_credit(ledger):
    path = ledger("key,amount,credit\na,1.50 CR,\nb,4Dr,\n")
    rows, notes = noted(path, "--amount", "amount")
    assert rows == [["2", "2.50"]]
    assert "CR count as negative" in notes
    done = run("total", path, "--debit", "amount", "--credit", "credit")
    assert done.returncode == 2
    assert b"line 2" in done.stderr


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize(("last", "total"), [("0,5", "246800000.5"), ("0.5", "246800.500")])
def test_a_late_value_decides_the_mark_for_a_file_and_a_pipe(ledger, threads, last, total):
    text = "key;amount\n" + "a;1.234\n" * 200_000 + f"a;{last}\n"
    assert totals(ledger(text), "--threads", threads) == [["200001", total]]
    arguments = ["total", "-", "--amount", "amount", "--format", "csv", "--threads", threads]
    assert run(*arguments, input=text.encode()).stdout.decode() == f"count,sum\n200001,{total}\n"


def test_an_undecided_mark(ledger):
    assert totals(ledger("key,amount\na,1.234\n")) == [["1", "1.234"]]
    assert totals(ledger("amount\n1.234\n")) == [["1", "1.234"]]
    for text in "key;amount\na;1.234\n", 'key,amount\na,"1,234"\n', "amount\n1,234\n":
        assert "--decimal-mark" in refusal(ledger(text))
    assert totals(ledger("key;amount\na;1.234\n"), "--decimal-mark", ",") == [["1", "1234"]]
    assert "but --decimal-mark is a comma" in refusal(ledger("amount\n1.5"), "--decimal-mark", ",")


def test_a_declared_delimiter_leaves_the_mark_of_one_column_open(ledger):
    text = "amount\n1.234\n500\n"
    for start in "sep=;\n", '\ufeff"SEP=;"\r\n', "sep=\t\n":
        assert "--decimal-mark" in refusal(ledger(start + text))
        assert totals(ledger(start + text), "--decimal-mark", ",") == [["2", "1734"]]
    assert "--decimal-mark" in refusal(ledger(text), "--delimiter", ";")
    assert totals(ledger("sep=,\n" + text)) == [["2", "501.234"]]
    assert totals(ledger(f"sep=;\n{text}0,5\n")) == [["3", "1734.5"]]


@pytest.mark.parametrize("threads", [1, 4])
def test_a_value_that_contradicts_the_mark(ledger, threads):
    path = ledger("key;amount\na;1\na;1,5\n" + "a;7\n" * 200_000 + "a;2.5\n" * 200_000)
    assert (
        'line 200004, column "amount": "2.5" needs a decimal point, but "1,5" in line 3'
        in refusal(path, "--threads", threads)
    )


def test_currencies_stay_out_of_one_total(ledger):
    path = ledger("key,amount\na,£1\nb,$2\n" + "a,£1\n" * 100_000 + "b,3\n")
    assert 'line 3, column "amount": "$2" is in $, but "£1" in line 2' in refusal(path)
    rows, _ = noted(path, "--amount", "amount", "--by", "key")
    assert rows == [["a", "100001", "100001"], ["b", "2", "5"]]


def test_debit_minus_credit(ledger, parquet):
    arguments = ["--debit", "dr", "--credit", "cr", "--by", "key"]
    wanted = [["a", "3", "-0.625"]]
    assert noted(ledger("key;dr;cr\na;1,5;\na;;2,125\na;3;3\nb;;\n"), *arguments)[0] == wanted
    for kind in Decimal, float, str:
        sides = {"dr": ["1.5", None, "0", None], "cr": [None, "2.125", "0", None]}
        columns = {name: [cell and kind(cell) for cell in side] for name, side in sides.items()}
        assert noted(parquet({"key": list("aaab"), **columns}), *arguments)[0] == wanted
    done = run("total", ledger(f"key,dr,cr\na,{'9' * 38},-{'9' * 38}\n"), *arguments)
    assert (done.returncode, b"more than 38 digits" in done.stderr) == (2, True)


POSTINGS = "date,key,memo,amount\nMay,a,x,1.50\nMay,a,x,2\n"


@pytest.mark.parametrize(
    "row", [",,,", "Total,,,", ",,TOTAL:,", ",Grand Total,,", "Total for May,,,", "a Total,,,"]
)
def test_a_total_row_foots_or_gives_both_figures(ledger, row):
    rows, notes = noted(ledger(f"{POSTINGS}{row}3.500\nA note\n"), "--amount", "amount")
    assert rows == [["2", "3.50"]]
    assert "foots: its total row in line 4" in notes
    message = refusal(ledger(f"{POSTINGS}{row}3.6\nMay,a,x,bad\n"))
    assert all(part in message for part in ["line 4", "3.60", "3.50", "--total-rows"])


@pytest.mark.parametrize("threads", [1, 3])
def test_nested_totals_across_blocks(ledger, threads):
    section = "May,a,x,0.25\n" * 30_000 + "Total a,,,7500\n"
    year = section * 2 + "Total year,,,15000\n"
    path = ledger(f"date,key,memo,amount\nTotal,,,30000\n{year * 2},,,30000\n")
    rows, notes = noted(path, "--amount", "amount", "--threads", threads)
    assert rows == [["120000", "30000.00"]]
    assert "its 8 total rows" in notes


def test_a_last_row_that_may_be_a_total_in_any_language(ledger):
    path = ledger(POSTINGS + "Yhteensä,,,3.50\n")
    assert "line 4" in refusal(path)
    assert totals(path, "--total-rows", "count") == [["3", "7.00"]]


def test_subtotals_of_a_narrow_file(ledger):
    rows = "A,May,1\nA,June,2\nA Total,,3\nB,May,4\nB Total,,4\nGrand Total,,7\n"
    path = ledger("key,date,amount\n" + rows)
    assert noted(path, "--amount", "amount")[0] == [["3", "7"]]
    assert totals(path, "--total-rows", "skip") == [["3", "7"]]


@pytest.mark.parametrize(
    ("text", "line", "counted", "skipped"),
    [
        ("key,amount\nSales,100\nFees,50\nTotal Income,150\nRent,30\n", 4, "330", "180"),
        (
            "key,day,amount,in\na,May,1,EUR\na,May,2,EUR\na Total,,3,EUR\nb,May,5,EUR\n",
            4,
            "11",
            "8",
        ),
        (
            ",key,n,amount,in\n,40,1,12,EUR\n,40,2,2-,EUR\n*,40,,10,EUR\n,50,3,5,EUR\n",
            4,
            "25",
            "15",
        ),
        ("date,text,amount\nMay,a,10\nMay,b,20\nYhteensä,,30\n", 4, "60", "30"),
        ("key,day,amount\na,May,1\na,May,2\na Sum,,3\nb,May,4\nb Sum,,4\nAll,,7\n", 7, "21", "14"),
    ],
)
def test_a_row_whose_amount_suggests_a_total(ledger, text, line, counted, skipped):
    path = ledger(text)
    message = refusal(path)
    assert f"line {line}" in message
    assert "--total-rows count" in message
    assert totals(path, "--total-rows", "count")[0][1] == counted
    rows, notes = noted(path, "--amount", "amount", "--total-rows", "skip")
    assert rows[0][1] == skipped
    assert f"line {line}: this" in notes
    assert ("subtotals" in notes) == ("a Sum" in text)


def test_a_hint_of_a_label_alone_makes_no_total(ledger):
    assert totals(ledger("key,amount\nRent,30\nTOTAL FOODS,12\nFees,1\n")) == [["3", "43"]]


def test_rows_of_other_widths(ledger):
    text = 'key,amount,memo\ra,1\rA note\nb,2,x,,""\r"Two\nlines"\n,\nc,4,\nd,bad\n'
    assert "line 9," in refusal(ledger(text))
    assert totals(ledger(text.replace("bad", "8"))) == [["4", "15"]]
    assert totals(ledger("amount,key\n1,a\nA note\n2,b\n")) == [["2", "3"]]
    for row in "a,1,234.50,", "a;1;x", '"a,1,x"':
        assert "line 3" in refusal(ledger(f"key,amount,memo\nb,2,x\n{row}\n"))


def test_finding_the_header(ledger):
    assert totals(ledger('Amount\nA "title\nsep=;\n\nkey;amount\na;1\n')) == [["1", "1"]]
    path = ledger("May,,\nkey,memo,\na,x,1\nb,y,2\n")
    assert noted(path, "--amount", "#3", "--header-line", "2")[0] == [["2", "3"]]
    path = ledger("a,1\nb,2\n")
    assert "--header-line 0" in refusal(path, amount="#2")
    assert noted(path, "--amount", "#2", "--header-line", "0")[0] == [["2", "3"]]
    assert "line 1 has an amount" in noted(ledger("a,1\nkey,amount\nb,2"), "--amount", "amount")[1]
    assert '"key", "value"' in refusal(ledger("A title\nkey;value\na;1\n"))
    assert totals(ledger("key:amount\na:1\n"), "--delimiter", ":") == [["1", "1"]]


@pytest.mark.parametrize("summary", ["Amount,3.75", "Amount,,3.75"])
def test_a_summary_above_the_header_asks_for_its_line(ledger, summary):
    path = ledger(f"{summary}\ndate,key,amount\nMay,a,1.50\nMay,b,2.25\n")
    assert '"3.75" is a summary above the header, give --header-line' in refusal(path)
    assert totals(path, "--header-line", 2) == [["2", "3.75"]]
    assert "--header-line" not in refusal(ledger("key,2023,2024\na,1,x\n"), amount="2024")


def test_encodings(ledger):
    text = "key\tamount\n" + "Zürich €\t1\n" * 50_000
    for encoding in "cp1252", "utf-16":
        path = ledger(text.encode(encoding))
        assert "--encoding" in refusal(path, "--by", "key")
        rows = totals(path, "--by", "key", "--encoding", encoding)
        assert rows == [["Zürich €", "50000", "50000"]]
    assert totals(ledger(text.encode("cp1252"))) == [["50000", "50000"]]
    assert "line 2: the byte 0x81" in refusal(ledger(b"amount\n\x81\n"), "--encoding", "cp1252")
    assert "--encoding" in refusal(ledger(text.encode("utf-16")[:-1]), "--encoding", "utf-16")
    assert "unknown" in refusal(path, "--encoding", "ascii//IGNORE")


def test_compressed_and_arrow_files_and_pipes(tmp_path, ledger, parquet, rows):
    clean = write_csv(tmp_path / "clean.csv", rows)
    wanted = output(clean, "--by", "account")
    table = pa.table(dict(zip(rows[0], zip(*rows[1:], strict=True), strict=True)))
    contents = [
        gzip.compress(clean.read_bytes(), 1),
        pa.compress(clean.read_bytes(), "zstd", asbytes=True),
        parquet(table).read_bytes(),
    ]
    for writer in pa.ipc.new_file, pa.ipc.new_stream:
        with io.BytesIO() as sink:
            with writer(sink, table.schema) as file:
                file.write_table(table, 7000)
            contents.append(sink.getvalue())
    for content in contents:
        assert output(ledger(content), "--by", "account") == wanted
        done = run("total", "-", "--amount", "amount", "--by", "account", input=content)
        assert done.stdout.decode() == wanted
        assert "ledger.csv" in refusal(ledger(content[: len(content) // 2]))


@pytest.mark.parametrize("digits", [5, 9, 12, 18, 19, 27, 38])
def test_parquet_decimals_of_every_width(parquet, digits):
    draw = random.Random(digits)
    limit = 10**digits - 1
    units = [draw.choice([limit, -limit, -1, draw.randint(-limit, limit)]) for _ in range(5000)]
    cells = [
        (str(n % 50), f"{unit}E-2" if n % 7 and n < 4000 else "") for n, unit in enumerate(units)
    ]
    amounts = pa.array([Decimal(c) if c else None for _, c in cells], pa.decimal128(digits, 2))
    for encoded in True, False:
        columns = {"key": [key for key, _ in cells], "amount": amounts}
        path = parquet(columns, use_dictionary=encoded, data_page_size=500, row_group_size=3000)
        assert totals(path, "--by", "key") == expected(cells)
        assert totals(path) == expected([cell] for _, cell in cells)


def test_input_scale_takes_floats_as_they_print(parquet):
    path = parquet({"amount": [0.1, 0.2, 2.675, None]})
    assert totals(path, "--input-scale", 3) == [["3", "2.975"]]
    assert totals(path, "--input-scale", 2) == [["3", "2.98"]]
    assert "row 3" in refusal(path, "--input-scale", 2, "--rounding", "exact")
    assert "row 1" in refusal(parquet({"amount": [float("nan")]}), "--input-scale", 2)


def test_a_terminal_shows_progress_while_a_pipe_is_slow():
    terminal, screen = pty.openpty()
    command = [BINARY, "total", "-", "--amount", "amount", "--format", "csv"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": screen}
    with subprocess.Popen(command, **pipes) as process:
        os.close(screen)
        process.stdin.write(b"amount\n" + b"1\n" * 100_000)
        process.stdin.flush()
        assert b"standard input [" in os.read(terminal, 100)
        assert process.communicate()[0] == b"count,sum\n100000,100000\n"
    os.close(terminal)


@pytest.mark.parametrize("seed", range(24))
def test_the_example_saved_another_way(ledger, seed):
    draw = random.Random(seed)
    with EXAMPLE.open(newline="") as file:
        names, *postings = csv.reader(file)
    group, mark = draw.choice([("", "."), (",", "."), (".", ","), ("\u00a0", ","), ("'", ".")])
    sign = draw.choice(["-{}", "({})", "{}-", "\u2212{} €"])
    date = draw.choice(["{0}-{1}-{2}", "{0}{1}{2}", "{2}.{1}.{0}", "{1}/{2}/{0}"])
    money, day = names.index("amount"), names.index("date")
    for row in postings:
        size = f"{abs(Decimal(row[money])):,}".translate({ord(","): group, ord("."): mark})
        row[money] = sign.format(size) if row[money].startswith("-") else size
        row[day] = date.format(*row[day].split("-"))
    blank = [""] * len(names)
    total = [f"0{mark}00" if name == "amount" else "" for name in names]
    total[0] = draw.choice(["", "Total"])
    rows = [["General ledger"], blank, [f" {name.upper()} " for name in names]]
    rows += [*postings[:7], [], blank, *postings[7:], total, ["End of report", *blank[1:]]]
    text = io.StringIO()
    end = draw.choice(["\n", "\r\n", "\r"])
    style = {"delimiter": draw.choice(",;\t|"), "quoting": draw.choice([0, csv.QUOTE_ALL])}
    csv.writer(text, lineterminator=end, **style).writerows(rows)
    path = ledger(draw.choice(["", "\ufeff"]) + text.getvalue())

    arguments = ["--amount", "amount", "--by", "account"]
    assert noted(path, *arguments)[0] == totals(EXAMPLE, "--by", "account")
    done = run("balance", path, *arguments, "--order-by", "date", "--format", "csv")
    printed = list(csv.reader(io.StringIO(done.stdout.decode())))
    wanted = balances(EXAMPLE, "--by", "account", "--order-by", "date")
    assert [row[1:] for row in printed[1:]] == [row[1:] for row in wanted[1:]], done.stderr


def test_public_ledgers():
    manifest = public_ledger("manifest.json")
    for entry in json.loads(manifest.read_text(encoding="utf-8")):
        path = manifest.with_name(entry["file"])
        arguments = ["--amount", entry["amount_column"], "--by", entry["key_column"]]
        arguments += [] if entry["encoding"] == "utf-8" else ["--encoding", entry["encoding"]]
        if any("DAMAGED" in quirk for quirk in entry["quirks"]):
            assert b"line 2:" in run("total", path, *arguments).stderr
            assert b"line 739," in run("total", path, *arguments, "--total-rows", "skip").stderr
            continue
        rows, _ = noted(path, *arguments, "--strict")
        assert len(rows) == entry["groups"]
        assert sum(int(row[1]) for row in rows) == entry["rows"]
        assert sum(Decimal(row[2]) for row in rows) == Decimal(entry["total"])
