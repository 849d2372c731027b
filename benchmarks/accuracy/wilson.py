"""How far a share measured on a sample may lie from the true one."""

from math import sqrt
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


def interval(part: int, whole: int) -> tuple[float, float]:
    """Wilson's, at 95%."""
    middle, reach = part + _Z**2 / 2, _Z * sqrt(part * (whole - part) / whole + _Z**2 / 4)
    return max(0.0, middle - reach) / (whole + _Z**2), (middle + reach) / (whole + _Z**2)
