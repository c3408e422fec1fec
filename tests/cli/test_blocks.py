"""No output, message or exit status depends on blocks, threads or the quick way through CSV."""

import csv
import io
import json
import os
import random

import pytest
from running import save
from support import run

HEADER = "date,account,memo,side,currency,amount"
COMMANDS = [
    "total",
    "total --by account,date:month --total-rows skip",
    "total --by account --sign side --minus C --where date=2024-01-10..",
    "check --by account --fill-down account --currency currency",
    "balance --by account --order-by date --total-rows skip",
    "balance --newest-first --input-scale 1",
    "read --total-rows skip --where account!=rent",
]


def odd_ledger(draw):
    """Postings among totals, balances, notes and slips, most of which leave the file valid."""
    lines, total, section = [HEADER], 0, 0
    opening = draw.choice([None, 10_000])
    if opening:
        lines.append("2024-01-01,cash,Opening balance,D,EUR,100.00")

    def money(cents):
        return f"{'-' * (cents < 0)}{abs(cents) // 100}.{abs(cents) % 100:02}"

    for _ in range(draw.randint(1, 14)):
        cents = draw.choice([100, 250, 350, draw.randint(-9999, 99_999)])
        day, key = f"2024-01-{draw.randint(1, 28):02}", draw.choice(["cash", "rent", "fees", ""])
        memo = draw.choice(["x", "", "Total Energies", '"two\nlines"', '"a, b"'])
        posting = f"{day},{key},{memo},{draw.choice('DC')},{draw.choice(['EUR'] * 9 + ['CHF'])},"
        roll = draw.random()
        if roll < 0.7:
            lines.append(posting + money(cents) + draw.choice(["", "", "", ",", "0"]))
            total, section = total + cents, section + cents
        elif roll < 0.8:
            label = draw.choice(["Total,,,,", ",,,,", "Total x,,y,,", "Sum,,,,"])
            lines.append(f"{label},{money(section)}")
            section = 0
        elif roll < 0.95:
            lines.append(draw.choice(["", "A note", ",,goes on", ",,,,,", posting + "-"]))
        else:
            slips = ["bad", "1,234.50,", "£5", "$5", "1e40", '"1,5"', "5,extra"]
            lines.append(draw.choice([posting + draw.choice(slips), "May,cash,x,X,EUR,1.00"]))
    ends = [
        f"Total,,,,,{money(total)}",
        f"All,,,,,{money(total)}",
        "Total,,,,,0.07",
        "2024-01-28,x",
    ]
    if opening:
        lines.append(f"2024-01-31,cash,Closing balance,D,EUR,{money(opening + total)}")
    lines += draw.choice([[], [], ends[:1], ends[1:2], ends[1::-1], ends[2:3], ends[3:]])
    end = draw.choice(["\n", "\r\n", "\r"])
    return end.join(lines) + draw.choice([end, ""])


def outcome(path, command, block_bytes, threads, **settings):
    name, *flags = command.split()
    settings |= {**os.environ, "CROSSFOOT_TEST_BLOCK_BYTES": str(block_bytes)}
    done = run(name, path, "--amount", "amount", *flags, "--threads", threads, env=settings)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


@pytest.mark.parametrize("seed", range(int(os.environ.get("CROSSFOOT_TEST_SEEDS", "42"))))
def test_any_block_size_and_thread_count(tmp_path, seed):
    draw = random.Random(seed)
    path = save(tmp_path, "odd.csv", odd_ledger(draw))
    for command in COMMANDS[seed % len(COMMANDS)], draw.choice(COMMANDS):
        whole = outcome(path, command, 1 << 20, 1, CROSSFOOT_TEST_NO_PLAIN_ROWS="1")
        assert whole[0] in (0, 1, 2)
        for block_bytes, threads in (1, 1), (draw.randint(1, 200), 3):
            assert outcome(path, command, block_bytes, threads) == whole


@pytest.mark.parametrize("seed", range(int(os.environ.get("CROSSFOOT_TEST_SEEDS", "20"))))
def test_plain_rows_give_the_cells_that_python_reads(tmp_path, seed):
    """Past the 64 kB that the search for the header takes, with quotes across every edge."""
    draw = random.Random(seed)
    usual = ["", "a", "x" * 61, '""', '"b"', '"c,d"', '",' + "y" * 70 + '"', "é", '"e""f"', '""""']
    odd = ['e""f', '"g\nh"', 'i"j', '"k"l', '"m\r\n,"', ' "n"']
    end = draw.choice(["\n", "\r\n"])

    def cell():
        return draw.choice(odd if draw.random() < 0.002 else usual)

    text = "key,amount,memo" + end + "".join(f"k{n},{n},x{end}" for n in range(6000))
    text += "".join(f"{cell()},{n},{cell()}{end}" for n in range(1500))
    path = save(tmp_path, "a.csv", text)
    status, printed, _ = outcome(
        path, "read --format json --total-rows count", draw.randint(64, 3000), 2
    )
    wanted = list(csv.reader(io.StringIO(text, newline="")))[1:]
    assert status == 0
    assert [[cell or "" for cell in row.values()] for row in json.loads(printed)] == wanted


@pytest.mark.parametrize("block_bytes", [1, 30, 1 << 20])
@pytest.mark.parametrize(
    ("rows", "result"),
    [
        ("cash,1,234.50,\n", None),
        ("cash,1,234.50,\nbank,2,500.00,\n", None),
        ("cash,1.50,x,\nbank,2.25,y,\nfees,3,12,\n", "3,6.75"),
        ("cash,1,x\nbank,2,y\nfees,3,\nTotal,6,\n", "3,6"),
    ],
)
def test_verdicts_are_for_the_file(tmp_path, block_bytes, rows, result):
    path = save(tmp_path, "a.csv", "account,amount,memo\n" + rows)
    status, printed, _ = outcome(path, "total --format csv", block_bytes, 2)
    assert (status, printed.split()[1:]) == ((0, [result]) if result else (2, []))


@pytest.mark.parametrize("block_bytes", [1, 1 << 20])
@pytest.mark.parametrize(("command", "row"), [("read", "a,1.500"), ("balance", "a,1.5,1.500")])
def test_a_filtered_row_has_its_say_in_the_scale(tmp_path, block_bytes, command, row):
    path = save(tmp_path, "a.csv", "key,amount\na,1.5\nb,2.125\n")
    _, printed, _ = outcome(path, f"{command} --where key=a --format csv", block_bytes, 1)
    assert printed.split()[1:] == [row]
