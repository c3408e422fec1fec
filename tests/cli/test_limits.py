"""Input past a stated limit is refused by that limit's name, and is not read to its end."""

import gzip
import os
import subprocess

import pytest
from support import BINARY, refusal, totals

MIB = 1 << 20
ROW_LIMIT = 16 * MIB
HEADER = b"key,amount\n"
LONG_ROW = "begins a row of more than 16 MiB"

# What comes before a line that never ends, and the message.
STARTS = [
    (b"", LONG_ROW),
    (b'"', LONG_ROW),
    (HEADER + b"a,1.5\n", LONG_ROW),
    (HEADER + b'a,1.5\nb,"', LONG_ROW),
    (b"a title\n", "goes past the first 16 MiB, in which the header must end"),
    (b'a","\n' * 999, LONG_ROW),
]
START_NAMES = ["header", "quoted header", "row", "quoted row", "title", "every line a quote"]


def gigabyte_after(ledger, start):
    path = ledger(start)
    os.truncate(path, 1 << 30)
    return path


@pytest.mark.parametrize(("start", "cause"), STARTS, ids=START_NAMES)
def test_a_gigabyte_without_a_line_end(ledger, start, cause):
    assert cause in refusal(gigabyte_after(ledger, start))


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize(("start", "cause"), STARTS[:4], ids=START_NAMES[:4])
def test_a_pipe_is_left_unread_past_the_limit(start, cause, pack):
    command = [BINARY, "total", "-", "--amount", "amount"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, **pipes) as process:
        with pytest.raises(BrokenPipeError):
            process.stdin.writelines([pack(start), *[pack(b"x" * MIB)] * 1024])
        assert cause in process.stderr.read().decode()
    assert process.returncode == 2


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_the_longest_row(ledger, line_end):
    def with_row_of(size):
        return ledger(line_end.join([b"key,amount", b"x" * (size - 2) + b",1", b"b,2", b""]))

    assert totals(with_row_of(ROW_LIMIT)) == [["2", "3"]]
    for size in ROW_LIMIT + 2, ROW_LIMIT + (1 << 16), 2 * ROW_LIMIT:
        assert f'line 2: "{"x" * 100}..." {LONG_ROW}' in refusal(with_row_of(size))


@pytest.mark.parametrize("size", [ROW_LIMIT + 1, 20_970_751])
def test_a_long_row_that_ends_a_read_with_cr_is_not_the_last(ledger, size):
    path = ledger(b"key,amount\r\n" + b"x" * (size - 2) + b",1\r\nb,2\r\n")
    assert LONG_ROW in refusal(path)


@pytest.mark.parametrize(
    ("amount", "limit"),
    [("1e999999999", "38 digits"), ("1e-999999999", "76 decimals"), ("1" * MIB, "38 digits")],
    ids=["large", "small", "long"],
)
def test_an_amount_far_out_of_range(ledger, parquet, amount, limit):
    for path in ledger(f"amount\n{amount}\n"), parquet({"amount": [amount]}):
        assert f"has more than {limit}" in refusal(path)


def test_the_most_cells(ledger):
    assert totals(ledger("amount" + ",x" * 99_999 + "\n1" + ",y" * 99_999)) == [["1", "1"]]
    assert totals(ledger("amount,x\n1,y" + "," * 99_998)) == [["1", "1"]]
    assert "line 1 has more than 100000 columns" in refusal(ledger("amount" + ",x" * 100_000))
    assert "has more than 100000 cells" in refusal(ledger("amount,x\n1" + "," * 100_000))


@pytest.mark.parametrize("title", [b"a title\n", b"\n"])
def test_the_most_lines_above_the_header(ledger, title):
    assert totals(ledger(title * 999 + HEADER + b"a,1\n")) == [["1", "1"]]
    path = ledger(title * 1000 + HEADER + b"a,1\n")
    assert "ended at line 1000, and takes at most 1000 lines and 1 MiB" in refusal(path)
    assert totals(path, "--header-line", 1001) == [["1", "1"]]


def test_the_most_bytes_above_the_header(ledger):
    title = b"x" * MIB + b"\n"
    assert "at most 1000 lines and 1 MiB" in refusal(ledger(title + HEADER))
    assert totals(ledger(title * 15 + HEADER + b"a,1\n"), "--header-line", 16) == [["1", "1"]]
    path = ledger(title * 17 + HEADER)
    assert "the header must end in the first 16 MiB" in refusal(path, "--header-line", 18)
