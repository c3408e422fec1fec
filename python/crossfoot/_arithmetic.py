"""Decimal arithmetic on single amounts and on whole columns."""

from collections.abc import Callable, Iterable
from typing import Any

from . import _core
from ._columns import Column, result_array, to_list
from ._inputs import Values, load, require_pair, require_vector
from ._options import FLOATS, checked_scale, rounding_mode
from ._to_arrow import is_arrow

_Operation = Callable[[_core.Column, _core.Column, bool, _core.Type, _core.Rounding], _core.Column]


def is_single(value: Any) -> bool:
    if isinstance(value, str):
        return True
    return not (isinstance(value, Iterable) or is_arrow(value) or hasattr(value, "__dlpack__"))


def _load(operation: str, value: Any) -> Values:
    values = Column([value]) if is_single(value) else load(value)
    require_vector(operation, values)
    return values


def _load_exact(operation: str, value: Any) -> Values:
    values = _load(operation, value)
    if values.kind in FLOATS:
        raise TypeError(f"{operation} takes no {values.kind}; rescale it to a decimal first")
    return values


def _one_chunk(values: Values) -> _core.Column:
    if isinstance(values, Column) and values.data.num_chunks > 1:
        return Column(values.data.combine_chunks()).column()
    return values.column()


def _give(result: _core.Column, like: Values, single: bool) -> Any:
    array = result_array(result)
    if single:
        return to_list(array)[0]
    return like.rows(array) if isinstance(like, Column) else array


def _decimal(scale: int) -> _core.Type:
    return _core.Type.decimal128(checked_scale(scale))


def _combine(run: _Operation, a: Any, b: Any, scale: int | None, rounding: str) -> Any:
    name, mode = run.__name__, rounding_mode(rounding)
    left, right = _load_exact(name, a), _load_exact(name, b)
    like = right if is_single(a) else left
    if is_single(a) and not is_single(b):
        left = Column([a] * right.shape[0])
    if not is_single(b):
        require_pair(name, left, right)
    rows, others = _one_chunk(left), _one_chunk(right)
    result = _decimal(rows.type.scale + others.type.scale if scale is None else scale)
    made = run(rows, others, is_single(b), result, mode)
    return _give(made, like, is_single(a) and is_single(b))


def multiply(a: Any, b: Any, scale: int | None = None, rounding: str = "half_even") -> Any:
    """The products, row by row: exact, or rounded once to `scale` decimals.

    Each operand is a column or a single value, of decimals, integers or text. The result is a
    column of decimals like the first column, null where an operand is, or a single Decimal. An
    array has no decimals, so it gives a pyarrow.Array. Past 38 digits this raises OverflowError.
    """
    return _combine(_core.multiply, a, b, scale, rounding)


def divide(a: Any, b: Any, scale: int, rounding: str = "half_even") -> Any:
    """The quotients, rounded once to `scale` decimals. See `multiply`."""
    return _combine(_core.divide, a, b, checked_scale(scale), rounding)


def rescale(x: Any, scale: int, rounding: str = "half_even") -> Any:
    """The values, rounded once to `scale` decimals. See `multiply`.

    A float counts as its exact binary value, as in `Decimal(2.675)`, which lies below 2.675.
    """
    values = _load("rescale", x)
    made = _core.rescale(_one_chunk(values), _decimal(scale), rounding_mode(rounding))
    return _give(made, values, is_single(x))


def allocate(amount: Any, weights: Any, scale: int | None = None) -> Any:
    """Parts in proportion to `weights` that add up to `amount` exactly, as a column like them.

    The parts have `scale` decimals, by default those of `amount`. Leftover units go to the largest
    remainders, and among equal ones to the earliest rows.
    """
    if not is_single(amount) or is_single(weights):
        raise TypeError("allocate takes a single amount and a column of weights")
    whole, shares = _load_exact("allocate", amount).column(), _load_exact("allocate", weights)
    result = _decimal(whole.type.scale if scale is None else scale)
    whole = _core.rescale(whole, result, _core.Rounding.exact)
    return _give(_core.allocate(whole, _one_chunk(shares)), shares, single=False)
