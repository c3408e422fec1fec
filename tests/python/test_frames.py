"""Frames and dicts of columns pass the same guards in every call."""

import io
import itertools
from decimal import Decimal

import crossfoot as cf
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from conftest import optional
from oracle import bits, exact_sum, nearest

TABLE_CALLS = {
    "total": lambda table: cf.total(table, "n", "key"),
    "Totals": lambda table: cf.Totals("n", "key").add(table),
    "balance": lambda table: cf.balance(table, "n", "key"),
    "opening": lambda table: cf.balance({"key": [1], "n": [1]}, "n", "key", opening=table),
}


@pytest.mark.parametrize("call", TABLE_CALLS.values(), ids=TABLE_CALLS)
@pytest.mark.parametrize(
    ("table", "error", "words"),
    [
        ({"key": pd.Series([1, 2]), "n": pd.Series([5, 6], [1, 0])}, ValueError, "indexes differ"),
        ({"key": [1, 2], "n": [5]}, ValueError, "lengths 2 and 1"),
        ({"key": [1, 2], "n": {5, 6}}, TypeError, "a set"),
        ({"key": [1, 2, 3, 4], "n": np.ones((2, 2))}, ValueError, "one dimension"),
        ({"key": [1], "n": [object()]}, TypeError, 'the column "n"'),
        ({"key": [1], "n": np.ones(1, complex)}, TypeError, "complex128"),
        (pd.DataFrame({"key": pd.period_range("2026", periods=1), "n": 1}), TypeError, "period"),
        (pd.DataFrame([[1, 2, 3]], columns=["key", "n", "n"]), ValueError, 'two columns .* "n"'),
        (pd.DataFrame({"key": [1], "N": [1]}), ValueError, 'named "n".*"N"'),
        (pl.LazyFrame({"key": [1], "N": [1]}), ValueError, 'named "n".*"N"'),
        (
            dd.from_pandas(pd.DataFrame({"n": [1]}), 1),
            TypeError,
            r"dask.DataFrame.*crossfoot\.dask",
        ),
    ],
)
def test_every_call_refuses_the_same_tables(call, table, error, words):
    with pytest.raises(error, match=words):
        call(table)


def test_series_with_one_index_pair_up():
    table = {"key": pd.Series([1, 2], ["b", "a"]), "n": pd.Series([5, 6], ["b", "a"])}
    assert cf.total(table, "n", "key")["sum"].to_pylist() == [5, 6]


def test_a_frame_is_not_read_as_the_names_of_its_columns():
    frame = dd.from_pandas(pd.DataFrame({"2026": [1, 2]}), 1)
    for lazy in frame, da.ones(3):
        with pytest.raises(TypeError, match=r"not dask\..*use crossfoot\.dask"):
            cf.sum(lazy)
    assert cf.sum(frame["2026"]) == 3


def test_a_lazy_frame_computes_only_the_columns_that_are_read():
    frame = pl.LazyFrame({"*": ["b", "a", "b"], "n": [1, 2, 4]})
    failing = frame.with_columns(bad=pl.col("n").cast(pl.String).str.to_date("%d/%m/%Y"))
    assert cf.total(failing, "n", "*")["sum"].to_pylist() == [2, 5]
    assert cf.balance(frame, "n", "*")["balance"].to_pylist() == [1, 2, 5]
    assert cf.sum(frame.select("n")) == cf.Accumulator().add(frame.select("n")).total() == 7


def test_a_balance_keeps_the_types_and_the_index_of_a_pandas_frame():
    frame = pd.DataFrame(
        {"n": [Decimal("1.5"), np.nan], "tags": [[1], []], "rate": pd.array([1, None], "Int8")},
        pd.Index(["x", "y"], object, name="id"),
    )
    result = cf.balance(frame, "n")
    assert result.drop_columns("balance") == pa.Table.from_pandas(frame)
    assert result.to_pandas()["n"].to_dict() == {"x": Decimal("1.5"), "y": None}
    assert frame["tags"].tolist() == [[1], []]
    backward = pd.DataFrame({"n": [1, 2]}, pd.RangeIndex(2, 0, -1, name="day"))
    assert cf.balance(backward, "n", order_by="day")["balance"].to_pylist() == [3, 2]


def test_pandas_columns_keep_their_types():
    values = np.array([0.1, 0.2, 1e-9], "float32")
    for series in pd.Series(values), pd.Series([*values, None], dtype="Float32"):
        table = cf.total({"x": series}, "x")
        assert [cf.sum(series), table["sum"][0].as_py()] == [
            nearest(exact_sum(values.tolist()), "float32")
        ] * 2
    assert bits(cf.sum(pd.Series([2**62 + 1, None, 2**62], dtype="Int64"))) == bits(2**63 + 1)
    assert bits(cf.sum(pd.Series(["1.5", None], dtype="string"))) == bits(Decimal("1.5"))


@pytest.mark.parametrize("hold", [pa.array, pd.Categorical, pl.Series])
@pytest.mark.parametrize(
    "texts",
    [
        ["01/02/2026", "15/01/2026"],
        ["01.02.26", "15.01.26"],
        ["01-01-2026", "12-31-2025"],
        ["01/2026", "12/2025"],
        ["2026-10-1", "2026-9-1"],
        ["01 Feb 2026", "15 Jan 2026"],
        ["April", "March"],
        ["Q1 2026", "Q4 2025"],
        ["01:00 PM", "11:00 AM"],
        ["10", "9"],
        ["-1", "-2"],
        ["INV-10", "INV-9"],
    ],
)
def test_text_that_sorts_otherwise_than_it_reads_gets_a_warning(hold, texts):
    with pytest.warns(UserWarning, match=f"'{texts[0]}' counts before '{texts[1]}'") as caught:
        result = cf.balance({"day": hold(texts[::-1]), "n": [1, 2]}, "n", order_by="day")
    assert result["balance"].to_pylist() == [3, 2]
    assert caught[0].filename == __file__


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "texts",
    [
        ["2025-12-31", "2026-01-01"],
        ["2026-01-01 09:00:00.25", "2026-01-01 09:00:00.5"],
        ["INV-09", "INV-10"],
        ["market", "marks"],
        ["15/01/2026", None],
    ],
)
def test_text_that_sorts_as_it_reads_gets_none(texts):
    result = cf.balance({"day": texts[::-1], "n": [1, 2]}, "n", order_by="day")
    assert result["balance"].to_pylist() == [3, 2]


@pytest.mark.parametrize("of", [pa.int64(), pa.decimal128(30, 0)])
def test_an_empty_slice_is_a_chunk_like_any_other(of):
    rows = pa.array([1, 2]).cast(of)
    x = pa.chunked_array([rows, rows.slice(2), rows])
    assert cf.multiply(x, 2).to_pylist() == cf.divide(x, "0.5", 0).to_pylist() == [2, 4, 2, 4]
    assert cf.rescale(x, 1).to_pylist() == cf.allocate(6, x).to_pylist() == [1, 2, 1, 2]
    assert cf.balance(pa.table({"x": x}), "x")["x"].combine_chunks().to_pylist() == [1, 2, 1, 2]


def test_the_kind_of_a_product_does_not_depend_on_the_order_of_its_operands():
    kinds = [
        (pd.Series([2, 4], ["b", "a"]), pd.Series),
        (pd.Index([2, 4]), pd.Series),
        (pl.Series([2, 4]), pl.Series),
        (pa.chunked_array([[2], [4]]), pa.ChunkedArray),
        (pa.array([2, 4]), pa.Array),
        (np.array([2, 4]), pa.Array),
        (np.array([2, 4], object), np.ndarray),
        ([2, 4], list),
    ]
    for (a, kind), (b, _) in itertools.combinations(kinds, 2):
        for result in cf.multiply(a, b), cf.multiply(b, a):
            assert isinstance(result, kind)
            assert cf.sum(result) == 20
            assert a is not kinds[0][0] or list(result.index) == ["b", "a"]
    assert cf.multiply([1], None) == cf.multiply(None, [1]) == cf.divide([1], "", 0) == [None]
    empty = pa.array([], pa.int64())
    assert cf.multiply("1.5", empty).type == cf.multiply(empty, "1.5").type == pa.decimal128(38, 1)


@pytest.mark.parametrize(
    "keys_of",
    [lambda f: [f.desk, f.book], lambda f: f, pl.from_pandas, pa.table, pd.MultiIndex.from_frame],
)
def test_several_keys_in_another_form_ask_for_a_tuple(keys_of):
    keys = keys_of(pd.DataFrame({"desk": [1, 1], "book": [2, 3]}))
    for x in np.ones(2), np.ones((2, 2)):
        with pytest.raises(TypeError, match="go in a tuple"):
            cf.group_sum(keys, x)
        with pytest.raises(TypeError, match="go in a tuple"):
            cf.rolling(x, 1, "sum", by=keys)


def test_a_nan_among_text_keys_is_null():
    keys, sums = cf.group_sum(pd.Series(["a", None, "a"]).to_numpy(), [1, 2, 4])
    assert (list(keys), sums) == (["a", None], [5, 2])


@pytest.mark.parametrize("rows", [1, 2, 3])
def test_a_chunk_whose_keys_are_all_blank(rows):
    totals = cf.Totals("pnl", by="desk", stats="sum").add(pd.DataFrame({"desk": [], "pnl": []}))
    for chunk in pd.read_csv(io.StringIO("desk,pnl\n,0.5\nA,1.5\n,2.5\n"), chunksize=rows):
        totals.add(chunk)
    assert totals.result().to_pydict() == {"desk": ["A", None], "sum": [1.5, 3.0]}


def test_a_dict_of_tensors():
    torch = optional("torch")
    table = {"key": torch.tensor([2, 1, 2]), "x": torch.tensor([1.0, 2, 4], requires_grad=True)}
    assert cf.total(table, "x", "key")["sum"] == pa.chunked_array([[2, 5]], pa.float32())


def test_tensors_with_no_memory_of_their_own_are_refused():
    torch = optional("torch")

    class Wrapper(torch.Tensor):
        """Made as DTensor is."""

        __torch_dispatch__ = classmethod(lambda *_: NotImplemented)

    freed = torch.ones(6)[2:]
    freed.untyped_storage().resize_(0)
    for x in [
        Wrapper._make_wrapper_subclass(Wrapper, (4,), strides=(1,), storage_offset=2),
        Wrapper._make_wrapper_subclass(Wrapper, (4,)),
        freed,
        torch.ones(6, device="meta")[2:],
        torch.ones(6).to_sparse(),
    ]:
        for call in cf.sum, cf.cumsum, lambda x: cf.total({"x": x}, "x"):
            with pytest.raises(TypeError, match="no dense memory of its own"):
                call(x)
