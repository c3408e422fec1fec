import copy
import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import crossfoot as cf
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import bits, decimal_lists, exact_sum, floats, nearest, rounded


def totals_by_every_route(parts):
    """One of the states is empty, as a rank with no rows would be."""
    states = [cf.Accumulator(), *(cf.Accumulator().add(part) for part in parts)]
    added, merged = cf.Accumulator(), cf.Accumulator()
    for part in parts:
        added.add(part)
    for state in reversed(states):
        merged.merge(pickle.loads(pickle.dumps(state)))
    reduced = cf.Accumulator.from_lanes(np.sum([state.lanes() for state in states], axis=0))
    routes = [added, merged, reduced, sum(states, cf.Accumulator())]
    return [(route.count, route.total()) for route in routes]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@given(data=st.data())
def test_floats_round_once_by_every_route(library, dtype, data):
    parts = data.draw(st.lists(st.lists(floats(dtype), max_size=8), min_size=1, max_size=5))
    values = [value for part in parts for value in part]
    got = totals_by_every_route([library.make(np.array(part, dtype)) for part in parts])
    assert bits(got) == bits([(len(values), nearest(exact_sum(values), dtype))] * 4)


@given(columns=st.lists(decimal_lists(digits=38, min_size=1), min_size=1, max_size=4))
def test_decimals_take_the_largest_scale(columns):
    parts = [[*values, rounded(Fraction(0), scale)] for values, scale in columns] + [[7]]
    values = [value for part in parts for value in part if value is not None]
    total = rounded(exact_sum(values), max(scale for _, scale in columns))
    assert bits(totals_by_every_route(parts)) == bits([(len(values), total)] * 4)


@pytest.mark.parametrize(
    ("parts", "total"),
    [
        ([], 0),
        ([2**63, [2**63, None], np.int8(-1)], 2**64 - 1),
        ([math.inf, 1.0], math.inf),
        ([-math.inf, [-math.inf]], -math.inf),
        ([math.inf, -math.inf], math.nan),
        ([[1e308] * 3, -1e308, -1e308], 1e308),
        ([np.full(1, 0.1, "float32"), 0.25], float(np.float32(0.1)) + 0.25),
    ],
)
def test_kinds_and_special_values(parts, total):
    assert bits([got for _, got in totals_by_every_route(parts)]) == bits([total] * 4)


def test_a_refused_value_changes_nothing():
    state = cf.Accumulator().add(Decimal("1.50"))
    with pytest.raises(TypeError, match="decimal values cannot take float64"):
        state.add(0.5)
    with pytest.raises(ValueError, match="x"):
        state.add(["1", "x"])
    with pytest.raises(TypeError, match="cannot take"):
        cf.Accumulator.from_lanes(state.lanes() + cf.Accumulator().add(0.5).lanes())
    with pytest.raises(ValueError, match="lanes, not 3"):
        cf.Accumulator.from_lanes([1, 2, 3])
    with pytest.raises(ValueError, match="no sum"):
        cf.Accumulator.from_lanes(state.lanes() + 1 - 2 * (state.lanes() == 0))
    with pytest.raises(TypeError, match="float"):
        cf.Accumulator.from_lanes(state.lanes().astype(float))
    copy.copy(state).add(1)
    assert bits(state.merge(state).total()) == bits(Decimal("3.00"))


def test_lanes_of_the_most_ranks_do_not_wrap():
    ranks = 2**31 - 1
    lanes = cf.Accumulator().add(-5e-324).lanes() * ranks
    assert cf.Accumulator.from_lanes(lanes).total() == -5e-324 * ranks


def test_threads_share_an_accumulator():
    state = cf.Accumulator()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(state.add, [np.full(1000, 0.1)] * 200))
    assert state.total() == nearest(200_000 * Fraction(0.1))


def test_version_1_pickles_open():
    saved = b"ccrossfoot\nAccumulator\n)\x81(K\x01Vdecimal\nK\x02L-125L\nK\x02F0.0\ntb."
    assert bits(pickle.loads(saved).total()) == bits(Decimal("-1.25"))
    with pytest.raises(ValueError, match="version 2"):
        pickle.loads(saved.replace(b"(K\x01", b"(K\x02"))
