"""Whole numbers, floats and fractions."""

import math
import sys
from collections.abc import Callable
from typing import Any

from riddlerlib.native.stand_ins.operations import (
    Operation,
    as_real,
    assume,
    fma,
    is_wide,
    parts,
    python_only,
)

lowest_terms = Operation("lowest_terms")
rational = Operation("rational")  # a fraction, or an int if the last two operands are
tagged = Operation("tagged")
is_short = Operation("is_short")  # whether a float holds it exactly


def power(base: int, exponent: int) -> int:
    assume(exponent >= 0)  # or Python gives a float
    result, square = 1, base + 0  # it must fit a narrow exponent's type, even for a power of 0
    while exponent:
        if exponent & 1:
            result *= square
        exponent >>= 1
        if exponent:
            square *= square
    return result


def gcd(a: int, b: int) -> int:
    while b:
        a, b = b, a % b
    return abs(a)


def comb(n: int, k: int) -> int:
    assume(n >= 0 and k >= 0)
    ways = int(k <= n)
    for taken in range(min(k, n - k, 60)):  # by then it has overflowed
        ways = ways * (n - taken) // (taken + 1)
    return ways


def perm(n: int, k: int) -> int:
    assume(n >= 0 and 0 <= k < 20)
    return math.prod(range(n - k + 1, n + 1)) if k <= n else 0


def is_close(a: Any, b: Any) -> bool:
    x, y = finite(a), finite(b)
    return abs(y - x) <= 1e-9 * max(abs(x), abs(y))


def rounded(x: float, digits: int) -> float:
    """Python rounds the exact decimal. This agrees with it, except near a tie."""
    scale = 10**digits
    whole = round(x * scale)
    assume(abs(whole) < 2**30 and abs(x * scale - whole) < 0.499_999)
    return whole / scale if whole else x * 0.0  # a zero keeps its sign


def hypot(x: float, y: float) -> float:
    """Python's result is correctly rounded, except perhaps near a tie. So is this one."""
    a, b = max(abs(x), abs(y)) + 0.0, min(abs(x), abs(y)) + 0.0
    assume(x == x and y == y)
    if b == 0:
        return a
    assume(b > 1e-100 and a < 1e100)
    root = math.sqrt(fma(a, a, b * b))
    square, first = root * root, a * a
    excess = fma(-b, b, square - first) + fma(root, root, -square) - fma(a, a, -first)
    step = excess / (2 * root)
    assume(root - step * 1.000_001 == root - step * 0.999_999)
    return root - step


def distance(first: Any, second: Any) -> float:
    (a, b), (c, d) = first, second
    return hypot(as_real(a) - as_real(c), as_real(b) - as_real(d))


def same_float(a: Any, b: Any) -> bool:
    assume(a == a and b == b)  # a container finds its own NaN, by identity; and NaN spoils a sort
    return a == b


def finite(x: Any) -> float:
    assume(abs(x) < math.inf)
    return float(x)


# A sum so far is its total, what rounding has lost, and whether it is known to be a float.


add_to = Operation("add_to")


def add_plainly(total: Any, item: Any, state: Any) -> Any:
    return total + item, state[1], state[2]


def add_with_care(total: Any, item: Any, state: Any) -> Any:
    """Neumaier's sum, which Python has used since 3.12 once both sides are floats."""
    python_only()
    _, lost, is_float = state
    after, item = total + item, item + 0
    error = (total - after) + item if abs(total) >= abs(item) else (item - after) + total
    assume(error == 0 or (is_float and is_wide(item) and abs(error) < math.inf))
    return after, lost + error, is_float or is_wide(item)


add_float = add_with_care if sys.version_info >= (3, 12) else add_plainly


def partwise(operation: Operation) -> Callable[..., Any]:
    return lambda z, w: complex(operation(z.real, w.real), operation(z.imag, w.imag))


# Fractions


def fraction(top: int, bottom: int) -> Any:
    assume(bottom != 0)
    common = gcd(top, bottom) if bottom > 0 else -gcd(top, bottom)
    return lowest_terms(top // common, bottom // common)


def made(top: int, bottom: int) -> Any:
    python_only()  # a Fraction would keep NumPy's ints, which overflow
    return fraction(top, bottom)


def add(x: Any, y: Any) -> Any:
    (a, b), (c, d) = parts(x), parts(y)
    common = gcd(b, d)
    return rational(fraction(a * (d // common) + c * (b // common), b // common * d), x, y)


def multiply(x: Any, y: Any) -> Any:
    (a, b), (c, d) = parts(x), parts(y)
    one, other = gcd(a, d), gcd(c, b)
    return rational(lowest_terms(a // one * (c // other), b // other * (d // one)), x, y)


def divide(x: Any, y: Any) -> Any:
    return x * fraction(parts(y)[1], parts(y)[0])


def raised(x: Any, exponent: int) -> Any:
    python_only()
    top, bottom = parts(x if exponent >= 0 else 1 / x)
    return lowest_terms(top ** abs(exponent), bottom ** abs(exponent))


def nearest(x: Any) -> int:
    whole, rest = divmod(parts(x)[0], parts(x)[1])
    twice, bottom = 2 * rest, parts(x)[1]
    return whole + (twice > bottom or twice == bottom and whole % 2 == 1)


def crosswise(operation: Operation) -> Callable[..., Any]:
    return lambda x, y: operation(parts(x)[0] * parts(y)[1], parts(y)[0] * parts(x)[1])


def in_floats(operation: Operation) -> Callable[..., Any]:
    return lambda x, y: operation(float(x), float(y))


def beside_float(operation: Operation) -> Callable[..., Any]:
    """Python compares a fraction with a float exactly. Rounding can only turn that into a tie."""

    def compare(x: Any, y: Any) -> Any:
        assume(float(x) != float(y) or is_short(x) and is_short(y))
        return operation(float(x), float(y))

    return compare
