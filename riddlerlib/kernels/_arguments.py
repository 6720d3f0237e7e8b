"""The argument checks that the kernels share."""

from numbers import Real
from typing import Any


def whole_number(name: str, value: Any, least: int, most: int | None = None) -> int:
    """Return ``value`` as an int, or raise an error that names the argument."""
    if not isinstance(value, Real) or value % 1 != 0:
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    number = int(value)  # type: ignore[call-overload]
    if number < least:
        raise ValueError(f"{name} must be at least {least:,}, not {number:,}")
    if most is not None and number > most:
        raise ValueError(f"{name} must be at most {most:,}")
    return number
