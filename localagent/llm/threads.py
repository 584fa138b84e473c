"""How many threads to compute with."""

from localagent.system.processes import usable_cores


def default_threads() -> int:
    """Half the logical cores on a larger machine, since threads that share a core only contend."""
    usable = usable_cores()
    return min(usable, max(4, usable // 2), 16)
