"""No output, message or exit status depends on whether a device parses CSV in bulk.

Its jobs run on both back ends, and small blocks bring the edges of stretches into small files.
"""

import csv
import io
import json
import os
import random
import re
import shlex

import pytest
from running import save
from support import expected, public_ledger, run

SEEDS = int(os.environ.get("CROSSFOOT_TEST_SEEDS", "40"))
VERBOSE = re.compile(r"(?m)^crossfoot: (device: |.*: the (fast path took|device parsed) ).*\n")


@pytest.fixture(params=["cpu", "gpu"])
def parser(request):
    if request.param == "gpu":
        request.getfixturevalue("_gpu")
    return request.param


def outcome(arguments, **settings):
    """The status, output and messages, and the percentage of the lines that a device parsed."""
    named = {f"CROSSFOOT_TEST_{name.upper()}": str(value) for name, value in settings.items()}
    done = run(*arguments, "--format", "csv", "--verbose", env=os.environ | named)
    said = done.stderr.decode()
    share = re.search(r"the device parsed .*\((\d+)%\)", said)
    return (done.returncode, done.stdout.decode(), VERBOSE.sub("", said)), share and int(share[1])


def compared(arguments, parser, block_bytes, threads=2):
    """The `outcome`, which must be that of the general parser."""
    wanted, _ = outcome([*arguments, "--threads", 1], no_plain_rows=1)
    found = outcome([*arguments, "--threads", threads], parser=parser, block_bytes=block_bytes)
    assert found[0] == wanted
    return found


def spelled(cents, mark=".", group=""):
    whole = f"{abs(cents) // 100:,}".replace(",", group)
    return f"{'-' * (cents < 0)}{whole}{mark}{abs(cents) % 100:02}"


def as_csv(rows, delimiter=",", end="\n", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end, quoting=quoting).writerows(rows)
    return text.getvalue()


ACCOUNTS = ["cash", "rent", "Zürich", "東京", 'the "big" one', "a long name, with a comma", ""]
HEADER = ["date", "account", "memo", "side", "amount", "debit", "credit"]
MONEY = {
    "amount": "--amount amount",
    "sign": "--amount amount --sign side --minus C",
    "sides": "--debit debit --credit credit",
}


def posting(draw, money, cents, account, memo, spell):
    """`cents` is what the row adds under `MONEY[money]`."""
    side = "C" if cents < 0 else "D"
    size = spell(abs(cents))
    cells = {
        "amount": ["x", spell(cents), "y", "z"],
        "sign": [side, size, "y", "z"],
        "sides": [side, "y", "", size] if cents < 0 else [side, "y", size, ""],
    }
    return [f"2024-{draw.randint(1, 3):02}-{draw.randint(1, 28):02}", account, memo, *cells[money]]


@pytest.mark.parametrize(
    ("money", "mark", "group", "dialect"),
    [
        ("amount", ".", "", {}),
        ("amount", ".", ",", {"end": "\r\n"}),
        ("amount", ",", ".", {"delimiter": ";", "quoting": csv.QUOTE_ALL}),
        ("sign", ",", " ", {"delimiter": "\t"}),
        ("sides", ".", "'", {"end": "\r\n", "quoting": csv.QUOTE_ALL}),
    ],
)
def test_ordinary_files_are_parsed_on_the_device(tmp_path, parser, money, mark, group, dialect):
    draw = random.Random(1)
    rows, kept = [HEADER], []
    for number in range(20_000):
        cents, account = draw.randint(-(10**9), 10**9), draw.choice(ACCOUNTS)
        memo = draw.choice([f"Invoice {number}", 'a 2" pipe, bent', "Totally new", "Büro"])
        rows.append(posting(draw, money, cents, account, memo, lambda c: spelled(c, mark, group)))
        if account != "rent":
            kept.append([account, rows[-1][0][:7], spelled(cents)])
    path = save(tmp_path, "a.csv", as_csv(rows, **dialect))
    flags = f"{MONEY[money]} --by account,date:month --where account!=rent".split()
    (status, printed, _), share = compared(["total", path, *flags], parser, 2000, 3)
    assert (status, list(csv.reader(io.StringIO(printed)))[1:]) == (0, expected(kept))
    assert share >= 85


ODD_CELLS = [
    *["", " ", " cash ", "Cash", "\tcash", "Zu\u0308rich", "*", "Total Energies", "Rent total"],
    *["two\nlines", "a\r\n2024-01-01,cash,x,D,1.00,1.00,\nb", "one\rtwo", "\0", "x" * 300],
]
ODD_AMOUNTS = ["", "-", " 5", "+7", "007", "-0", "1e2", "(3)", "4-", "£5", "9" * 17, "9" * 21]
SLIPS = ["bad", "1,23", "1.234", "1,234", "0,123", "1.2.3", "5 CR", "$5", "1e37", "12 34", "5."]
ODD_LINES = ["", "A note", ",,goes on", ",,,,,,", 'a"b,"c"d, "e",D,0,0,0']
BAD_LINES = ['2024-01-01,"open', "2024-01-01,x", "a,b,c,D,1,1,1,1", "May,\udce9,x,X,1,1,1"]
COMMANDS = [
    "total",
    "total --by account --stats count,sum,min,max,debit,credit",
    "total --by account,date:month --total-rows skip",
    "total --by memo --total-rows count --where account!=rent",
    "total --by account --where date=2024-02-01.. --where account=cash,Zürich",
    "check --by account,side",
]


def odd_ledger(draw, money):
    """Runs of plain postings between totals, odd cells and slips. Most such files are valid."""
    mark, group, delimiter = draw.choice([(".", "", ","), ".,,", ",.;", ", ;"])
    end = draw.choice(["\n", "\r\n"])

    def line(cents, account="cash", memo="x", spell=lambda cents: spelled(cents, mark, group)):
        return posting(draw, money, cents, account, memo, spell)

    def text(row):
        quoting = draw.choice([csv.QUOTE_MINIMAL] * 4 + [csv.QUOTE_ALL])
        return as_csv([row], delimiter, "\r\n", quoting).removesuffix("\r\n")

    def summing(cents, *cells):
        row = ["" if cell in ("x", "y", "z") else cell for cell in line(cents)]
        return text([*cells, *row[3:]])

    lines, total, section = [text(HEADER)], 0, 0
    has_balances, may_fail = draw.random() < 0.2, draw.random() < 0.4
    if has_balances:
        lines.append(text(line(500, memo="Opening balance")))
    for _ in range(draw.randint(50, 400)):
        cents = draw.randint(-(10 ** draw.randint(1, 7)), 10 ** draw.randint(1, 7))
        row, roll = line(cents, draw.choice(ACCOUNTS[:-1]), draw.choice(ACCOUNTS)), draw.random()
        if roll < 0.01:
            label = draw.choice(["Total", " TOTAL: ", "Summe", "合计", "Total x", "", "Rent"])
            lines.append(summing(section, *draw.choice([(label, "", ""), ("", "", label)])))
            total, section = total + section * (label == "Rent"), 0
        elif roll < 0.02:
            lines.append(draw.choice(ODD_LINES).replace(",", delimiter))
        elif roll < 0.025 and may_fail:
            odd = draw.choice(ODD_AMOUNTS + SLIPS)
            bad = draw.choice(BAD_LINES).replace(",", delimiter)
            lines.append(draw.choice([bad, *[text(line(cents, spell=lambda _, odd=odd: odd))] * 3]))
        else:
            if roll < 0.06:
                row[draw.randint(1, 2)] = draw.choice(ODD_CELLS)
            elif roll < 0.08:
                row, cents = line(0, "no amount", spell=lambda _: ""), 0
            lines.append(text(row))
            total, section = total + cents, section + cents
    if has_balances:
        lines.append(text(line(500 + total, memo="Closing balance")))
    lines += draw.choice(
        [[], [], [summing(total, "Total", "", "")], [summing(total, "All", "", "")]]
    )
    lines += [text(line(0, spell=lambda _: ""))] * draw.choice([0, 0, 30])
    return (end.join(lines) + draw.choice([end, ""])).encode(errors="surrogateescape")


@pytest.mark.parametrize("seed", range(SEEDS))
def test_odd_rows_across_every_edge(ledger, parser, seed):
    draw = random.Random(seed)
    money = draw.choice(list(MONEY))
    name, *flags = COMMANDS[seed % len(COMMANDS)].split()
    arguments = [name, ledger(odd_ledger(draw, money)), *MONEY[money].split(), *flags]
    compared(arguments, parser, draw.choice([3, 8, 20, 70]), draw.randint(1, 3))


def test_every_spelling_of_a_total_word_is_left_to_the_host(tmp_path, parser):
    """Under `skip` each such row is left out, and the device would have added it."""
    spaces = " \t\u00a0\u1680\u2000\u200a\u202f\u205f\u3000"
    words = ["Total", "SUB-TOTAL", "Summe:", "Total\uff1a", "ИТОГО", "Összesen", "合计"]
    words += [form for space in spaces for form in (space + "Total", "Total" + space)]
    rows = [["account", "memo", "amount"]]
    for word in words:
        rows += [["cash", "x", "9.00"]] * 40 + [[word, "1", "1.00"]]
    path = save(tmp_path, "a.csv", as_csv(rows))
    flags = ["--amount", "amount", "--total-rows", "skip"]
    (_, printed, _), share = compared(["total", path, *flags], parser, 15)
    assert printed.split()[1] == f"{40 * len(words)},{360 * len(words)}.00"
    assert share >= 50


@pytest.mark.parametrize("last", ["é", "\udce9"])
def test_the_host_takes_over_a_column_of_many_or_bad_values(ledger, parser, last):
    count = 70_000 if last == "é" else 5000
    text = "key,amount\n" + "".join(f"k{n},{n % 7}\n" for n in range(count)) + f"{last},1\nk0,1\n"
    path = ledger(text.encode(errors="surrogateescape"))
    arguments = ["total", path, "--amount", "amount", "--by", "key"]
    (status, printed, said), _ = compared(arguments, parser, 1000, 1)
    if last == "é":
        assert (status, printed.count("\n")) == (0, count + 2)
    else:
        assert status == 2
        assert f"line {count + 2}" in said


@pytest.mark.parametrize("kind", ["ledgers", "exports"])
def test_public_files(parser, kind):
    manifest = public_ledger("manifest.json", kind)
    for entry in json.loads(manifest.read_text(encoding="utf-8")):
        if kind == "exports":
            flags = [*shlex.split(entry["flags"]), "--by", entry["by"]]
        else:
            flags = ["--amount", entry["amount_column"], "--by", entry["key_column"]]
            flags += ["--encoding", entry["encoding"]] * (entry["encoding"] != "utf-8")
        path = manifest.with_name(entry["file"])
        compared(["total", path, *flags], parser, max(path.stat().st_size // 500, 16))


def test_the_host_stands_in_for_a_gpu_that_cannot_be_used(ledger, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    path = ledger("amount\n" + "1.50\n" * 1000)
    (status, printed, said), _ = outcome(["total", path, path, "--amount", "amount"], parser="gpu")
    assert (status, printed.split()) == (0, ["count,sum", "2000,3000.00"])
    assert said.count("note: the GPU cannot be used, so the CPU does its work: ") == 1


# The first amount lets the device take those of three digits.
POSTINGS = "d,a,m,n,245.00\n" + "d,a,m,n,5.00\n" * 59
SECTION = "d,a,m,n,9.00\n" * 20


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        (POSTINGS + "d,,m,n,540.00\n" + "d,a,m,n,\n" * 40, "--by key", "last row equals the sum"),
        ("d,a,,,9\n" * 60 + ",,1,2,7\n" + "d,a,,,9\n" * 60, "", "looks like a total row"),
        (POSTINGS + "*,a,m,,540.00\n" + POSTINGS, "", "may be their total"),
        ((SECTION + "d,a,,,180.00\n") * 3 + SECTION, "", "may be subtotals"),
        (POSTINGS + "d,a,m,n,12345678901\n" + POSTINGS + "d,a,m,n,1e-30\n", "", "in line 62"),
        ("d,a,m,n,9999.000\n" * 60 + 'd,a,m,n,"1,234"\n' + "d,a,m,n,1\n" * 60, "", ""),
        (
            "d,a,m,n,9999\nd,a,m,n,9.000\n" * 30 + 'd,a,m,n,"1,234"\n' + "d,a,m,n,1\n" * 60,
            "",
            "may have three",
        ),
        (POSTINGS + "e,A,m,n,1.00\n" * 9 + POSTINGS, "--by key --where day=d", ""),
        (POSTINGS + 'd,a,"m\n' + POSTINGS + 'm",n,1.00\n' + POSTINGS, "", "has swallowed"),
    ],
    ids=["last", "bare", "star", "sparse", "wide", "group", "mark", "filtered", "swallowed"],
)
def test_a_row_that_looks_plain_still_meets_its_rule(ledger, parser, rows, flags, message):
    path = ledger("day,key,memo,note,amount\n" + rows)
    for block_bytes in 5, 100:
        arguments = ["total", path, "--amount", "amount", *flags.split()]
        (_, _, said), _ = compared(arguments, parser, block_bytes, 1)
        assert message in said if message else "warning" not in said
