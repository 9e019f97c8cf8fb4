"""How long work reports its progress, whichever interface shows it."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the number of steps done and the number there are in all."""


def unwatched(done: int, total: int) -> None:
    """The progress of work that nobody is watching."""
