"""95% intervals, and the paired comparison of two runs."""

import math
import statistics
from collections.abc import Sequence

Z = statistics.NormalDist().inv_cdf(0.975)


def interval(values: Sequence[float], binary: bool) -> tuple[float, float]:
    """Wilson's interval for a rate, or for values with no spread. Otherwise the normal one."""
    n, mean = len(values), statistics.fmean(values)
    if not 0 <= min(values) <= max(values) <= 1:  # A reward may have any scale.
        spread = Z * statistics.stdev(values) / math.sqrt(n) if n > 1 else 0.0
        return mean - spread, mean + spread
    if binary or min(values) == max(values):
        centre = (mean + Z**2 / (2 * n)) / (1 + Z**2 / n)
        spread = Z * math.sqrt(mean * (1 - mean) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    else:
        centre, spread = mean, Z * statistics.stdev(values) / math.sqrt(n)
    return max(0.0, centre - spread), min(1.0, centre + spread)


def paired_interval(gained: int, lost: int, n: int) -> tuple[float, float]:
    """Agresti and Min's interval for a difference of rates on the same `n` tasks."""
    total, difference = n + 2, gained - lost
    spread = Z * math.sqrt(gained + lost + 1 - difference**2 / total) / total
    return max(-1.0, difference / total - spread), min(1.0, difference / total + spread)


def mcnemar(gained: int, lost: int) -> float:
    """The exact two-sided chance of so uneven a split, if the runs were equally good."""
    tail = sum(math.comb(gained + lost, count) for count in range(min(gained, lost) + 1))
    return min(1.0, 2 * tail / (1 << (gained + lost)))
