"""Totals of Parquet files."""

from datetime import date
from decimal import Decimal
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import balances, expected, output, refusal, totals


@pytest.mark.parametrize("amount_type", [pa.decimal128(30, 10), pa.string()])
@pytest.mark.parametrize("use_dictionary", [True, False])
def test_row_groups_with_any_thread_count(parquet, rows, amount_type, use_dictionary):
    _, accounts, desks, _, amounts = zip(*rows[1:], strict=True)
    columns = {
        "nested": [{"a": 1, "b": 2}] * len(amounts),
        "amount": pa.array([text or None for text in amounts]).cast(amount_type),
        "account": accounts,
        "desk": [desk or None for desk in desks],
    }
    path = parquet(columns, row_group_size=7_000, use_dictionary=use_dictionary)
    wanted = expected(zip(desks, accounts, amounts, strict=True))
    for threads in 1, 4:
        assert totals(path, "--by", "desk,account", "--threads", threads) == wanted


@pytest.mark.parametrize(
    "key_type",
    [pa.string(), pa.large_string(), pa.string_view(), pa.dictionary(pa.int8(), pa.string())],
)
def test_text_keys_are_read_as_in_csv(parquet, key_type):
    keys = pa.array([" a", "a", "e\u0301", "\u00e9", "", None], key_type)
    path = parquet({"key": keys, "amount": [1, 2, 4, 8, 16, 32]})
    assert totals(path, "--by", "key") == [["a", "2", "3"], ["\u00e9", "2", "12"], ["", "2", "48"]]


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_row_groups_may_store_their_keys_differently(parquet, version):
    size = 70_000  # More than a batch.
    few = [None if row % 7 == 0 or 3000 < row < 6000 else f"k{row % 13}" for row in range(size)]
    too_many_for_a_dictionary = [f"k{row % 5000}" for row in range(size)]
    keys = [*few, *[None] * size, *too_many_for_a_dictionary, *few[::-1]]
    amounts = range(len(keys))
    path = parquet(
        {"key": keys, "amount": amounts},
        row_group_size=size,
        dictionary_pagesize_limit=2000,
        data_page_size=3000,
        data_page_version=version,
    )
    wanted = expected([key or "", str(amount)] for key, amount in zip(keys, amounts, strict=True))
    assert totals(path, "--by", "key") == wanted


def test_dictionaries_that_nearly_repeat(parquet):
    keys = ["ab", "c", "a", "bc", "a", "bd", "a", "bd", "a", " ", "a", "bd", "bd", "a"]
    amounts = [str(2**row) for row in range(len(keys))]
    path = parquet({"key": keys, "amount": amounts}, row_group_size=2)
    wanted = expected(zip(map(str.strip, keys), amounts, strict=True))
    assert totals(path, "--by", "key", "--threads", 1) == wanted


def test_columns_without_nulls(tmp_path):
    fields = [("key", pa.string()), ("amount", pa.decimal128(9, 2))]
    schema = pa.schema(pa.field(*field, nullable=False) for field in fields)
    columns = {"key": ["b", "a", "b"], "amount": [Decimal("1.25"), Decimal(-2), Decimal(4)]}
    pq.write_table(pa.table(columns, schema), tmp_path / "full.parquet")
    wanted = [["a", "1", "-2.00"], ["b", "2", "5.25"]]
    assert totals(tmp_path / "full.parquet", "--by", "key") == wanted


@pytest.mark.parametrize(
    ("keys", "shown"),
    [
        (pa.array([10, None, -9], pa.int8()), ["-9", "10"]),
        (pa.array([2**64 - 1, None, 2], pa.uint64()), ["2", str(2**64 - 1)]),
        (pa.array([date(2024, 1, 31), None, date(1969, 2, 1)]), ["1969-02-01", "2024-01-31"]),
        (pa.array([Decimal("10"), None, Decimal("1e-8")]), ["0.00000001", "10.00000000"]),
    ],
)
def test_other_keys_sort_by_value(parquet, keys, shown):
    path = parquet({"key": keys, "amount": [1, 2, 3]})
    assert totals(path, "--by", "key") == [
        [shown[0], "1", "3"],
        [shown[1], "1", "1"],
        ["", "1", "2"],
    ]


@pytest.mark.parametrize("as_integer", [True, False])
@pytest.mark.parametrize(
    "amount_type",
    [pa.decimal32(9, 2), pa.decimal64(18, 3), pa.decimal128(12, 2), pa.decimal128(38, 0)],
)
def test_largest_amounts_of_each_type(parquet, amount_type, as_integer):
    most = f"{'9' * amount_type.precision}e-{amount_type.scale}"
    texts = [most] * 12 + ["-" + most]
    amounts = pa.array(map(Decimal, texts), amount_type)
    path = parquet({"amount": amounts}, store_decimal_as_integer=as_integer)
    assert totals(path) == expected([text] for text in texts)


def test_amount_may_be_a_key(parquet):
    path = parquet({"amount": [2, 3, 2]})
    assert totals(path, "--by", "amount") == [["2", "2", "4"], ["3", "1", "3"]]


def test_no_rows(parquet):
    path = parquet({"key": pa.array([], pa.string()), "amount": pa.array([], pa.int32())})
    assert totals(path, "--by", "key") == []
    assert totals(path) == [["0", "0"]]


def test_errors_name_the_row(parquet):
    columns = {"key": [b"a"] * 20 + [b"\xff"] * 10, "amount": ["1"] * 24 + ["x"] * 6}
    path = parquet(columns, row_group_size=7)
    assert 'row 25, column "amount": "x"' in refusal(path, "--threads", 4)
    assert r'row 21, column "key": "\xff"' in refusal(path, "--by", "key", "--threads", 4)


def test_bad_utf8_does_not_ask_for_a_flag_of_csv(parquet):
    path = parquet({"key": [b"\xff"], "amount": [1]})
    for message in refusal(path, "--by", "key"), refusal(path, amount="key"):
        assert message.endswith("is not UTF-8; convert the column to UTF-8 text\n")


def test_columns_of_other_types_are_refused(parquet):
    path = parquet({"amount": [1], "rate": [0.5], "tags": [["a"]]})
    assert '"rate" has the type double' in refusal(path, "--by", "rate")
    assert '"tags" has the type list' in refusal(path, amount="tags")
    assert '"tags" has the type list' in refusal(path, "--by", "tags")
    assert '"amount", "rate", "tags"' in refusal(path, "--by", "desk")


def test_an_unknown_extension_type_is_refused_where_it_would_show(parquet):
    month = pa.field("month", pa.int64(), metadata={"ARROW:extension:name": "example.period"})
    path = parquet(pa.table([[648], [1]], schema=pa.schema([month, ("amount", pa.int64())])))
    cause = '"month" has the unknown extension type "example.period"; cast it'
    assert cause in refusal(path, "--by", "month")
    assert cause in refusal(path, amount="month")
    assert cause in refusal(path, command="balance")
    assert totals(path) == [["1", "1"]]


@pytest.mark.parametrize("store_schema", [True, False])
def test_balance_prints_uuids_and_json(parquet, tmp_path, store_schema):
    key = UUID("00112233-4455-6677-8899-aabbccddeeff")
    ids, memos = pa.array([key.bytes, None], pa.uuid()), pa.array(["[1]", None], pa.json_())
    columns = {"id": ids, "memo": memos, "amount": [1, 2]}
    path = parquet(columns, store_schema=store_schema, row_group_size=1)
    assert balances(path)[1:] == [[str(key), "[1]", "1", "1"], ["", "", "2", "3"]]
    output(path, "--output", tmp_path / "out.parquet", command="balance")
    assert pq.read_table(tmp_path / "out.parquet")["id"].to_pylist() == [key, None]
    assert "extension<arrow.uuid>" in refusal(path, "--by", "id")


def test_truncated_file(parquet):
    path = parquet({"amount": list(range(1000))})
    path.write_bytes(path.read_bytes()[:-100])
    assert str(path) in refusal(path)
