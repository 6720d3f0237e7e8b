"""Counting in any base, as a way to list outcomes."""


def digits(number: int, base: int, width: int = 0) -> list[int]:
    """Return the digits of ``number`` in ``base``, most significant first.

    It compiles inside rules.

    >>> digits(52, base=6), digits(52, base=6, width=5)
    ([1, 2, 4], [0, 0, 1, 2, 4])

    :param number: A whole number, 0 or more.
    :param base: 2 or more.
    :param width: Pad with leading zeros to exactly this many digits. A number that needs more is
        refused. The default, 0, gives as many digits as the number needs.
    """
    if number < 0 or number % 1 != 0:
        raise ValueError("number must be a whole number, 0 or more")
    if base < 2 or base % 1 != 0:
        raise ValueError("base must be a whole number, 2 or more")
    if width < 0 or width % 1 != 0:
        raise ValueError("width must be a whole number, 0 or more")
    found = [int(number % base)]
    while number >= base or len(found) < width:
        number //= base
        found.append(int(number % base))
    if 0 < width < len(found):
        raise ValueError("number has more digits than width allows")
    return found[::-1]
