"""--save and merge."""

import math
import random
import struct
import zlib
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from oracle import ALL, statistics, with_rates
from running import csv_rows, fails, save, succeeds
from support import write_csv

BY_KEY = ["--amount", "amount", "--by", "key"]
SAMPLE = Path(__file__).parent / "version-1.state"
SAMPLE_ROWS = [["a", "19.99"], ["a", "-50"], ["Zürich", "0.125"], ["", "7"]]


def saved(path, *flags):
    state = path.with_suffix(".state")
    succeeds("total", path, *flags, "--save", state)
    return state


@pytest.fixture
def state(ledger):
    return saved(ledger("key,amount\na,1.5\nb,2\n"), *BY_KEY, "--stats", "count,sum,min")


@pytest.mark.parametrize(
    "flags", [[], ["--times", "rate"], ["--times", "rate", "--round-lines", "2"]]
)
def test_months_of_different_scales_merge_into_the_year(tmp_path, rows, flags):
    lines = with_rates(rows)[::20]
    months = [
        write_csv(tmp_path / f"{at}.csv", [["key", "amount", "rate"], *lines[at : at + 1000]])
        for at in (1000, 2000, 0)
    ]
    year, *others = (saved(month, *BY_KEY, *ALL, *flags) for month in months)
    for other in others:
        succeeds("merge", other, year, "--save", year)
    used = lines if flags else [line[:2] for line in lines]
    assert csv_rows("merge", year)[1:] == statistics(used, round_lines=2 if flags[2:] else None)

    whole = tmp_path / "whole.state"
    at_once = succeeds("total", *months, *BY_KEY, *ALL, *flags, "--save", whole, "--threads", "3")
    assert succeeds("merge", year) == at_once
    assert year.read_bytes() == whole.read_bytes()


@pytest.mark.parametrize("kind", [pa.float32(), pa.float64()])
def test_floats_and_subtotals(tmp_path, kind):
    draw = random.Random(2)
    flags = ["--amount", "amount", "--by", "key,desk", "--subtotals", *ALL]
    files = []
    for month, (low, special) in enumerate([(-140, math.inf), (0, math.nan), (60, -0.0)]):
        amounts = [draw.uniform(-1, 1) * 2.0 ** draw.randint(low, low + 40) for _ in range(300)]
        columns = {
            "key": [draw.randrange(12) for _ in amounts] + [month],
            "desk": [draw.choice("xyz") for _ in range(301)],
            "amount": pa.array([*amounts, special], kind),
        }
        files.append(tmp_path / f"{month}.parquet")
        pq.write_table(pa.table(columns), files[-1])
    whole = tmp_path / "whole.parquet"
    pq.write_table(pa.concat_tables(map(pq.read_table, files)), whole)
    states = [saved(file, *flags) for file in files]
    assert succeeds("merge", *states) == succeeds("total", whole, *flags)


def test_names_may_be_typed_in_another_case(state, tmp_path):
    flags = ["--amount", "AMOUNT", "--by", "Key", "--stats", "count,sum,min"]
    other = saved(save(tmp_path, "b.csv", "key,amount\na,0.25\n"), *flags)
    empty = saved(save(tmp_path, "c.csv", "key,amount\n"), *flags)
    assert csv_rows("merge", state, other, empty)[1] == ["a", "2", "1.75", "0.25"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([*BY_KEY], "--stats count,sum, but"),
        (["--amount", "amount", "--stats", "count,sum,min"], "with no --by"),
        (["--amount", "tax", "--by", "key", "--stats", "count,sum,min"], "--amount tax"),
    ],
)
def test_other_options_are_refused(state, tmp_path, flags, cause):
    other = saved(save(tmp_path, "b.csv", "key,amount,tax\na,1,2\n"), *flags)
    assert cause in fails("merge", state, other)


def test_currencies_stay_apart(tmp_path):
    euros = saved(save(tmp_path, "a.csv", "key,amount\na,€1\n"), *BY_KEY)
    message = fails("merge", euros, saved(save(tmp_path, "b.csv", "key,amount\na,$1\n"), *BY_KEY))
    assert '"€" in' in message
    assert '"$" in' in message


def test_damage_anywhere_is_refused(state, tmp_path):
    whole = state.read_bytes()
    damaged = tmp_path / "damaged"
    for at in range(0, len(whole), 61):
        for content in whole[:at], whole[:at] + bytes([whole[at] ^ 16]) + whole[at + 1 :]:
            damaged.write_bytes(content)
            message = fails("merge", damaged)
            assert "damaged" in message or "no saved state" in message
    assert "no saved state" in fails("merge", state.with_suffix(".csv"))


def rewrite(state, cells=None, **metadata):
    """Changes a state, and gives it the checksum that docs/formats.md defines."""
    table = pa.ipc.open_file(state.read_bytes()).read_all()
    if cells:
        table = table.set_column(1, "state", pa.array(cells, pa.binary()))
    named = {key.decode().split(".")[-1]: value for key, value in table.schema.metadata.items()}
    named |= metadata
    fields = [named["version"], named["header"], b"u"]
    fields += [*map(str.encode, table[0].to_pylist()), b"z", *table[1].to_pylist()]
    named["checksum"] = str(zlib.crc32(b"".join(struct.pack("<q", len(f)) + f for f in fields)))
    table = table.replace_schema_metadata({f"crossfoot.totals.{k}": v for k, v in named.items()})
    with pa.ipc.new_file(state, table.schema) as writer:
        writer.write(table)
    return state


def test_a_newer_version_is_named(state):
    assert "format version 2" in fails("merge", rewrite(state, version=b"2"))


def test_a_rewritten_file_is_refused(state):
    assert "the file has no checksum" in fails("merge", rewrite(state))


def measure(flag, first, *words):
    return bytes([flag, first, len(words)]) + struct.pack(f"<{len(words)}q", *words)


@pytest.mark.parametrize(
    "cell",
    [
        b"",
        measure(0, 0, -1) + measure(0, 0, 1) + measure(1, 0, 1),
        measure(0, 0, 1) + measure(0, 200, 1) + measure(1, 0, 1),
        measure(0, 0, 1) + measure(0, 0, 1) + measure(1, 1, 1),
        measure(0, 0, 1) + measure(0, 0, 1) + measure(1, 0, 1)[:-1],
    ],
)
def test_impossible_groups_are_refused(state, cell):
    assert "no rows give" in fails("merge", rewrite(state, [cell, cell]))


@pytest.mark.parametrize("header", [b"", b"11:99999999999,", b"1:0,1:0,1:0,1:0,1:0,1:0,1:0,"])
def test_impossible_headers_are_refused(state, header):
    message = fails("merge", rewrite(state, header=header))
    assert "damaged" in message
    assert "checksum" not in message


def test_version_1_stays_readable(tmp_path):
    more = [["a", "0.0001"], ["b", "3"]]
    state = saved(write_csv(tmp_path / "more.csv", [["key", "amount"], *more]), *BY_KEY, *ALL)
    assert csv_rows("merge", SAMPLE, state)[1:] == statistics(SAMPLE_ROWS + more)
