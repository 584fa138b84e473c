"""How many threads to compute with."""

import os


def default_threads() -> int:
    """Half the logical cores on a larger machine, since threads that share a core only contend."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, max(4, (usable or 1) // 2), 16)
