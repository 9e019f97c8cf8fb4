"""A door's ``entry``: which factors, alone or together, open it."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Self

COMMON_ENTRIES = (
    *("face", "face_or_pin", "face_or_card", "face_or_card_or_pin", "card", "card_or_pin", "pin"),
    *("face_and_pin", "card_and_face", "card_and_pin", "card_and_face_and_pin"),
)
"""The entries that the panel offers. Other combinations are valid too."""


class Factor(StrEnum):
    """Something by which a member shows who they are."""

    FACE = "face"
    CARD = "card"
    PIN = "pin"

    @property
    def word(self) -> str:
        return "PIN" if self is Factor.PIN else self.value


@dataclass(frozen=True, slots=True)
class Ways:
    """The ways through a door. Each way is a set of factors that one person must show together."""

    ways: tuple[tuple[Factor, ...], ...]

    @classmethod
    @lru_cache
    def parse(cls, text: str) -> Self:
        """``and`` binds more tightly than ``or``, as in ``face_or_card_and_pin``."""
        spelled = "_".join(re.findall(r"[^\s_,]+", text.lower()))
        try:
            ways = tuple(tuple(map(Factor, way.split("_and_"))) for way in spelled.split("_or_"))
        except ValueError:
            raise ValueError(
                'join "face", "card" and "pin" with _or_ and _and_, as in "face_or_card" or "card_and_face"'
            ) from None
        for position, way in enumerate(ways):
            if len(set(way)) < len(way):
                raise ValueError(f'"{_words(way)}" names a factor twice')
            for other in ways[:position] + ways[position + 1 :]:
                if set(other) <= set(way):
                    raise ValueError(f'"{_words(way)}" would never be asked for: "{_words(other)}" is enough')
        return cls(ways)

    def takes(self, factor: Factor) -> bool:
        """Whether any way uses this factor."""
        return any(factor in way for way in self.ways)

    def suffices(self, *factors: Factor) -> bool:
        """Whether these factors are enough to open the door."""
        return any(set(way) <= set(factors) for way in self.ways)

    def lacking(self, *factors: Factor) -> list[set[Factor]]:
        """For each way that uses any of these factors, the factors that it still needs."""
        return [set(way) - set(factors) for way in self.ways if set(way) & set(factors)]

    def beyond(self, *factors: Factor) -> Self:
        """What somebody who has these factors still needs. Needless detours are left out."""
        rests = dict.fromkeys(tuple(factor for factor in way if factor not in factors) for way in self.ways)
        return type(self)(tuple(rest for rest in rests if not any(set(other) < set(rest) for other in rests)))

    @property
    def words(self) -> str:
        """Such as "face or card", or "face, or card and PIN"."""
        return (" or " if all(len(way) == 1 for way in self.ways) else ", or ").join(map(_words, self.ways))

    def __str__(self) -> str:
        return "_or_".join("_and_".join(way) for way in self.ways)


def _words(way: tuple[Factor, ...]) -> str:
    return " and ".join(factor.word for factor in way)
