from decimal import Decimal
from fractions import Fraction

import crossfoot as cf
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import MODES, bits, decimal, decimal_lists, rounded, units

modes = st.sampled_from(MODES)
scales = st.integers(0, 10)


@given(column=decimal_lists(digits=14), factor=units(8).filter(bool), scale=scales, mode=modes)
def test_products_and_quotients_round_once(column, factor, scale, mode):
    values, places = column
    rate = decimal(factor, 6)
    x = pa.chunked_array([values[:3], values[3:]], pa.decimal128(38, places))

    def expected(compute, scale):
        return bits(
            [v if v is None else rounded(compute(Fraction(v)), scale, mode) for v in values]
        )

    for other in rate, [rate] * len(values):
        if values:
            products = cf.multiply(x, other).to_pylist()
            assert bits(products) == expected(lambda v: v * Fraction(rate), places + 6)
        products = cf.multiply(x, other, scale, mode).to_pylist()
        assert bits(products) == expected(lambda v: v * Fraction(rate), scale)
        quotients = cf.divide(x, other, scale, mode).to_pylist()
        assert bits(quotients) == expected(lambda v: v / Fraction(rate), scale)
    assert bits(cf.rescale(x, scale, mode).to_pylist()) == expected(lambda v: v, scale)


@given(value=st.floats(-1e20, 1e20), scale=scales, mode=modes)
def test_a_float_counts_as_its_exact_value(value, scale, mode):
    assert bits(cf.rescale(value, scale, mode)) == bits(rounded(Fraction(value), scale, mode))


@given(amount=units(30), weights=st.lists(st.integers(0, 10**9), min_size=1).filter(any))
def test_parts_go_by_largest_remainder(amount, weights):
    shares = [divmod(abs(amount) * weight, sum(weights)) for weight in weights]
    order = sorted(range(len(weights)), key=lambda row: -shares[row][1])
    lucky = order[: abs(amount) - sum(part for part, _ in shares)]
    sign = -1 if amount < 0 else 1
    parts = [decimal(sign * (part + (row in lucky)), 2) for row, (part, _) in enumerate(shares)]
    assert bits(cf.allocate(decimal(amount, 2), weights)) == bits(parts)


def test_single_values_and_each_kind_of_column():
    assert bits(cf.multiply("19.99", 3)) == bits(Decimal("59.97"))
    assert bits(cf.divide(1, 3, 37)) == bits(Decimal("0." + "3" * 37))
    assert cf.divide(1, pl.Series([2, 4]), 2).to_list() == [0.5, 0.25]
    assert cf.multiply(None, 2) is None
    parts = cf.allocate(100, pd.Series([1, 1, 1], index=list("abc")), scale=2)
    assert parts.astype(str).to_dict() == {"a": "33.34", "b": "33.33", "c": "33.33"}


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: cf.divide([1, 1], [1, 0], 2), ZeroDivisionError, "row 1"),
        (lambda: cf.allocate(1, [0, 0]), ZeroDivisionError, "no weight"),
        (lambda: cf.multiply([1, 10**20], 10**20), OverflowError, "row 1"),
        (lambda: cf.rescale(["1.005"], 2, "exact"), ValueError, "row 0"),
        (lambda: cf.allocate("1.005", [1], 2), ValueError, "1.005"),
        (lambda: cf.multiply([1], 0.1), TypeError, "float64"),
        (lambda: cf.multiply([1], [1, 2]), ValueError, "lengths"),
        (lambda: cf.rescale([1], 10**10), ValueError, "76"),
        (lambda: cf.rescale([float("nan")], 2), ValueError, "row 0"),
        (lambda: cf.allocate([1], [1]), TypeError, "single amount"),
    ],
)
def test_failures_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()
