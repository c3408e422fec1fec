"""The statistics that the command should print, from Python's fractions and decimal."""

import decimal
from decimal import Decimal
from fractions import Fraction

from support import plain

STATS = ["count", "sum", "abs_sum", "min", "max", "mean", "variance", "stddev"]
ALL = ["--stats", ",".join(STATS)]

# So many digits that a value which is not exact here is no tie at any scale that a test asks for.
WIDE = decimal.Context(prec=1500)


def as_decimal(value):
    return WIDE.divide(value.numerator, value.denominator)


def rounded(value, scale, mode):
    unit = Decimal(1).scaleb(-scale)
    return Fraction(value.quantize(unit, getattr(decimal, f"ROUND_{mode.upper()}"), WIDE))


def exact_statistics(values):
    """Fractions for the sum, abs_sum, min and max; long decimals for the rest, or None."""
    count, total = len(values), sum(values)
    ratios = [as_decimal(total / count), None, None]
    if count > 1:
        variance = as_decimal((sum(v * v for v in values) - total**2 / count) / (count - 1))
        ratios[1:] = variance, WIDE.sqrt(variance)
    return [total, sum(map(abs, values)), min(values), max(values)], ratios


def decimals_of(texts):
    return max([0, *(-Decimal(text).as_tuple().exponent for text in texts)])


def statistics(rows, scale=None, mode="half_even", round_lines=None):
    """The output of ALL for rows of text: a key, an amount, and perhaps a rate."""
    rows = [row for row in rows if row[1]]
    own = sum(map(decimals_of, list(zip(*rows, strict=True))[1:]))
    groups = {}
    for key, amount, *rate in rows:
        value = WIDE.multiply(Decimal(amount), Decimal(rate[0] if rate else 1))
        if round_lines is not None:
            value, own = rounded(value, round_lines, mode), round_lines
        groups.setdefault(key, []).append(Fraction(value))
    scales = [own + 6, 2 * own + 6, own + 6] if scale is None else [scale] * 3
    lines = []
    for key in sorted(groups, key=lambda key: (not key, key.encode())):
        exact, ratios = exact_statistics(groups[key])
        line = [key, str(len(groups[key])), *(plain(value, max(own, 0)) for value in exact)]
        for value, places in zip(ratios, scales, strict=True):
            text = "" if value is None else plain(rounded(value, places, mode), max(places, 0))
            line.append(text)
        lines.append(line)
    return lines


def running_balances(rows, order=None):
    """The balances for rows of text: the keys, then an amount. `order` has a value for each."""
    scale = decimals_of(row[-1] for row in rows if row[-1])
    totals, printed = {}, [""] * len(rows)
    for index in sorted(range(len(rows)), key=order.__getitem__ if order else None):
        keys, amount = tuple(rows[index][:-1]), rows[index][-1]
        totals[keys] = totals.get(keys, 0) + Fraction(amount or 0)
        printed[index] = plain(totals[keys], scale)
    return printed


def nearest(value, bits):
    """The nearest float with so many bits, ties to even, for a value in its normal range."""
    value = Fraction(value)
    unit = Fraction(2) ** (value.numerator.bit_length() - value.denominator.bit_length() - bits)
    if abs(value) >= unit * 2**bits:
        unit *= 2
    return float(round(value / unit) * unit)


def with_rates(rows):
    """Account, amount and rate for `many_rows`. Rates are finest early, and amounts late."""
    return [
        [account, amount, f"{Decimal(row * 7919 % 20_011 - 900).scaleb(-5 if row < 99 else -2):f}"]
        for row, (_, account, _, _, amount) in enumerate(rows[1:])
    ]
