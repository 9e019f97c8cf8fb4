"""Sorts faces into the people whom they show. Faces are given as templates, and named by their indexes."""

from collections.abc import Iterable, Sequence

from accessctl.recognition.consistency import is_somebody_else
from accessctl.recognition.model import Model


def joining(
    model: Model, known: Sequence[bytes], templates: Sequence[bytes], among: Iterable[int]
) -> set[int]:
    """Which of these faces show the person of the ``known`` ones.

    A face that joins helps to judge the rest, so the order of the files does not decide.
    """
    known, joined, waiting = list(known), set[int](), list(among)
    while waiting:
        for index in waiting:
            if not is_somebody_else(model, templates[index], known):
                known.append(templates[index])
                joined.add(index)
        if joined.isdisjoint(waiting):
            break
        waiting = [index for index in waiting if index not in joined]
    return joined


def by_person(model: Model, templates: Sequence[bytes]) -> list[set[int]]:
    """One group of faces for each person, the largest first.

    Leaving one face out at a time would not do: each of two intruders' photos vouches for the other.
    """
    groups, left = [], list(range(len(templates)))
    while left:
        first, *rest = left
        others = joining(model, [templates[first]], templates, rest)
        # The first face has been the judge of the others, and has not been judged itself.
        if len(others) > 1 and is_somebody_else(model, templates[first], [templates[i] for i in others]):
            groups += [others, {first}]
        else:
            groups.append(others | {first})
        left = [index for index in rest if index not in others]
    return sorted(groups, key=len, reverse=True)
