"""How long work reports its progress."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Takes the fraction done. Each call is also a sign of life, so call it every few seconds."""


def silent(fraction: float) -> None:
    """The progress callback of callers who do not watch."""
