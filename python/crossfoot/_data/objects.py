"""Brings Python objects and NumPy's own types to Arrow, with no change in any value.

Left to itself, Arrow forces every object into the type of the first, and NumPy's scalars into
types that they overflow.
"""

import datetime
import math
import numbers
import sys
from decimal import Decimal
from typing import Any

import numpy as np

# For each of NumPy's units of time that Arrow lacks, the nearest that it has.
_TIME_UNITS = {
    **dict.fromkeys(["Y", "M", "W"], "D"),
    **dict.fromkeys(["h", "m", "generic"], "s"),
    **dict.fromkeys(["ps", "fs", "as"], "ns"),
}


def _is_integer(of: type) -> bool:
    return issubclass(of, numbers.Integral) and not issubclass(of, bool | np.timedelta64)


def to_float(item: Any) -> float | None:
    if item is None or isinstance(item, float):
        return item
    if isinstance(item, np.float32):
        # A cast would give zero for a subnormal if the processor is set to flush them.
        sign, size = divmod(int(item.view(np.uint32)), 2**31)
        return math.copysign(math.ldexp(size, -149), -sign) if size < 2**23 else float(item)
    if abs(whole := int(item)) > sys.float_info.max or float(whole) != whole:
        raise ValueError(f"the integer {Decimal(whole)} is among floats, and no float equals it")
    return float(whole)


def _from_floats(items: list[Any], classes: set[type]) -> Any:
    import pyarrow as pa

    return pa.array(items if classes == {float} else list(map(to_float, items)), pa.float64())


def from_amounts(items: list[Any]) -> Any:
    """Floats, int64, or text that has every digit."""
    import pyarrow as pa

    classes: set[type] = set(map(type, items)) - {type(None)}
    floats = {one for one in classes if issubclass(one, float | np.float32)}
    exact = {one for one in classes if issubclass(one, Decimal | str)}
    if strange := classes - floats - exact - {one for one in classes if _is_integer(one)}:
        name = min(one.__name__ for one in strange)
        raise TypeError(f"an amount is a float, an int, a Decimal or text, not {name}")
    if floats and exact:
        raise TypeError("floats cannot be mixed with Decimal or text; convert one to the other")
    if not classes:
        return pa.nulls(len(items))
    if floats:
        return _from_floats(items, classes)
    if not exact and all(item is None or -(2**63) <= item < 2**63 for item in items):
        return pa.array(items, pa.int64())
    if not classes <= {Decimal, str}:  # A subclass may print as anything.
        items = [item if isinstance(item, str | None) else _to_decimal(item) for item in items]
    texts = [str(item) if isinstance(item, Decimal) else item for item in items]
    return pa.array(texts, pa.large_string())


def _to_decimal(item: Any) -> Decimal:
    return Decimal(item if isinstance(item, Decimal) else int(item))


def _family(item: Any) -> str:
    """Objects of one family have an Arrow type in common."""
    if isinstance(item, np.datetime64 | np.timedelta64):
        return str(item.dtype)
    if isinstance(item, datetime.datetime):
        return "times without a zone" if item.utcoffset() is None else "times with a zone"
    if _is_integer(type(item)) or isinstance(item, float | np.floating | Decimal):
        return "numbers"
    for family, of in _FAMILIES.items():
        if isinstance(item, of):
            return family
    return "other objects"


_FAMILIES: dict[str, Any] = {"text": str, "booleans": bool | np.bool_, "dates": datetime.date}
_TIMES = datetime.datetime | np.datetime64 | np.timedelta64


def _is_nan(item: Any) -> bool:
    return isinstance(item, float) and math.isnan(item)


def from_values(items: list[Any]) -> Any:
    """Keys, or any other column that is not totalled, in the type that holds them all."""
    import pyarrow as pa

    samples = list(dict(zip(map(type, items), items, strict=True)).values())
    if any(isinstance(item, _TIMES) for item in samples):  # Their class does not tell the family.
        samples = items = [None if item != item else item for item in items]  # NaT is null.
    families = {_family(item) for item in samples if item is not None}
    if len(families) > 1 and any(map(_is_nan, items)):  # pandas marks missing text with NaN.
        return from_values([None if _is_nan(item) else item for item in items])
    if len(families) > 1:
        raise TypeError(f"a column cannot mix {' and '.join(sorted(families))}; convert to one")
    classes = set(map(type, samples)) - {type(None)}
    if families == {"numbers"}:
        return _from_numbers(items, classes)
    if classes & {np.datetime64, np.timedelta64}:
        return from_numpy(np.array(items, families.pop()))
    made = pa.array(items)
    if pa.types.is_timestamp(made.type) and any(getattr(one, "nanosecond", 0) for one in items):
        return pa.array(items, pa.timestamp("ns", made.type.tz))
    return made


def _from_numbers(items: list[Any], classes: set[type]) -> Any:
    import pyarrow as pa

    if len(classes) == 1 and all(issubclass(one, np.number) for one in classes):
        return pa.array(items)
    if not all(_is_integer(one) or issubclass(one, Decimal) for one in classes):
        return from_amounts(items)
    if all(map(_is_integer, classes)) and pa.types.is_integer((made := from_amounts(items)).type):
        return made
    return pa.array([None if item is None else _to_decimal(item) for item in items])


def from_numpy(array: Any, *, amounts: bool = False) -> Any:
    """The elements of any array, masked or not, in row-major order."""
    import pyarrow as pa

    array = array.ravel()
    if array.dtype == object:
        return (from_amounts if amounts else from_values)(array.tolist())
    if array.dtype.kind in "UT":  # From NumPy's own text, Arrow would drop all that follows a NUL.
        return pa.array(array.tolist(), pa.large_string())
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.dtype.kind in "mM":
        return _from_times(array)
    try:
        return pa.array(array)
    except pa.ArrowNotImplementedError:
        raise TypeError(f"a column cannot hold {array.dtype}; convert it to another type") from None


def _from_times(array: Any) -> Any:
    """Arrow would ignore the 10 of datetime64[10s], and cut a count of days to 32 bits."""
    import pyarrow as pa

    no_time: Any = np.array("NaT", array.dtype)
    array = np.ma.filled(array, no_time)
    unit = np.datetime_data(array.dtype)[0]
    unit = _TIME_UNITS.get(unit, unit)
    unit = "s" if (array.dtype.kind, unit) == ("m", "D") else unit
    wanted, present = f"{array.dtype.kind}8[{unit}]", ~np.isnat(array)
    try:
        # astype takes 1000ps to be ns already, and keeps that name, which Arrow refuses.
        plain = array.astype(wanted, copy=False).view(wanted)
        lost = plain.astype(array.dtype, copy=False) != array
    except OverflowError:  # Newer NumPy raises and names no row, so blame the largest value.
        sizes = np.abs(array.view(np.int64))
        plain, lost = array, sizes == sizes.max()
    if unit == "D":
        lost |= plain.view(np.int64) != plain.view(np.int64).astype(np.int32)
    if (rows := np.flatnonzero(lost & present)).size:
        raise ValueError(f"Arrow has no type that holds the {array.dtype} in row {rows[0]}")
    return pa.array(plain)
