"""Finds the names of which another may be a mistyped copy."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from difflib import get_close_matches

TYPO_SIMILARITY = 0.85


class Spellings:
    """Comparing two names in full is slow, so it is done only for those that share enough letters."""

    def __init__(self) -> None:
        self._bits: dict[tuple[str, int], int] = {}
        self._by_length = defaultdict[int, list[tuple[str, int]]](list)

    def add(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._by_length[len(key)].append((key, self._letters(key)))

    def near(self, key: str) -> list[str]:
        letters, likely = self._letters(key), []
        for length, others in self._by_length.items():
            needed = int(TYPO_SIMILARITY * (len(key) + length) / 2)
            if needed <= min(len(key), length):
                likely += [other for other, theirs in others if (letters & theirs).bit_count() >= needed]
        return get_close_matches(key, likely, cutoff=TYPO_SIMILARITY)

    def _letters(self, key: str) -> int:
        """One bit for a first a, another for a second a, and so on."""
        occurrences = ((letter, nth) for letter, count in Counter(key).items() for nth in range(count))
        return sum(1 << self._bits.setdefault(each, len(self._bits)) for each in occurrences)
