"""How long work tells whoever started it how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Hears what is being done, how much of it is done, and the total if that is known."""


def quietly(label: str, done: int, total: int | None) -> None:
    """A `Progress` that shows nothing."""
