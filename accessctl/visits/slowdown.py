"""Makes a door wait longer and longer between attempts that fail."""

from collections import deque

FREE_FAILURES = 5
MEMORY_SECONDS = 120.0
LONGEST_PAUSE = 16.0


class Slowdown:
    """It counts for the whole door, since nothing tells one stranger from the next."""

    def __init__(self) -> None:
        self._failures: deque[float] = deque()

    def note_failure(self, time: float) -> None:
        while self._failures and not 0 <= time - self._failures[0] <= MEMORY_SECONDS:
            self._failures.popleft()
        self._failures.append(time)

    def is_holding(self, time: float) -> bool:
        """Whether a new attempt must wait: 2 s after the fifth failure, and twice as long after each more."""
        excess = len(self._failures) - FREE_FAILURES
        return excess >= 0 and 0 <= time - self._failures[-1] < min(2 << excess, LONGEST_PAUSE)
