"""Works out from the names of folders whose each photo is, and whether it is in the gallery or a probe.

Where the names allow two readings, the user is told of both. A wrong guess would give a wrong figure.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from accessctl.bench.papers.database import GALLERY, OTHER_STRANGERS, Entry, some_of
from accessctl.errors import UserError

PersonFolder = Literal["outer", "inner"]
"""Which folder names the person, where photos lie in folders within folders."""

_GALLERY_WORD = re.compile(r"train(ing)?(set|data)?|galler(y|ies)|enroll?(ed|ments?)?|references?|known")
_PROBE_WORD = re.compile(r"test(s|ing)?(set|data)?|probes?|quer(y|ies)|val(id|idation)?|dev|eval(uation)?")
_STRANGER_WORD = re.compile(r"(unknown|stranger|impost[oe]r|distractor)s?")
_OCCASION = re.compile(r"(day|week|session|sitting|visit|take|cam|camera|video|clip) \d+|\d{4} \d\d? \d\d?")

_NAME_THE_SPLITS = "name them with --gallery DIR and --probes DIR"


class Photo(NamedTuple):
    path: Path
    folders: tuple[str, ...]
    """The folders around it that have not been read yet, outermost first."""


@dataclass(frozen=True)
class Layout:
    entries: Sequence[Entry]
    """The gallery's come first. A probe's group is the number of its set, counted from 1."""
    probe_sets: tuple[str, ...] = ()
    """Their names. There are none if the folder is not split."""


def photos_below(folder: Path, paths: Iterable[Path]) -> list[Photo]:
    return [Photo(path, path.relative_to(folder.absolute()).parts[:-1]) for path in paths]


def read_layout(photos: Sequence[Photo], person_folder: PersonFolder | None = None) -> Layout:
    """One folder for each person, or a gallery and probes with one folder for each person in each."""
    photos = _unwrapped(photos)
    folders = _by_folder(_with_splits_outermost(photos))
    galleries = [name for name in folders if _is_gallery(name)]
    probes = [name for name in folders if _is_probes(name)]
    splits = [*galleries, *probes]
    # A person may be called Val, or Train. A split has people's folders in it, or only splits beside it.
    is_split = len(splits) == len(folders) > 1 or any(len(_by_folder(folders[name])) > 1 for name in splits)
    if person_folder == "outer" and 2 * len(splits) < len(folders):
        is_split = False
    if is_split and len(galleries) == 1 and probes:
        return read_splits(folders[galleries[0]], {name: folders[name] for name in probes}, person_folder)
    if is_split and person_folder != "inner":
        raise UserError(
            f"It is not clear which of the folders {some_of(folders)} is the gallery and which hold the "
            f"probes. Please {_NAME_THE_SPLITS}. If most of them are people, pass --person-folder outer."
        )
    return Layout(_people(photos, person_folder))


def read_splits(
    gallery: Sequence[Photo], probes: Mapping[str, Sequence[Photo]], person_folder: PersonFolder | None = None
) -> Layout:
    """`probes` has the photos of each folder of probes, by the folder's name."""
    if any(photo.folders for photo in gallery):
        entries = _people(_unwrapped(gallery), person_folder)
    else:
        entries = [Entry(photo.path, photo.path.stem, GALLERY) for photo in gallery]
    members = _by_spelling(entry.person for entry in entries)
    names: list[str] = []
    for split, photos in probes.items():
        for name, people in _probe_sets(split, photos, members):
            has_members = any(_spelling(person) in members for person in people)
            names += [name] if has_members else []
            group = len(names) if has_members else OTHER_STRANGERS
            for person, own in people.items():
                entries += (Entry(photo.path, members.get(_spelling(person), person), group) for photo in own)
    if not names:
        found = [name for photos in probes.values() for name in _by_folder(photos)]
        raise UserError(
            f"Nobody is in both the gallery and the probes. The gallery has {some_of(members.values())}, and "
            f"the probes have {some_of(found) or 'no folders'}. Put each person's photos in a folder that "
            "has the same name in both."
        )
    return Layout(entries, tuple(names))


def _people(photos: Sequence[Photo], person_folder: PersonFolder | None) -> list[Entry]:
    if person_folder is None:
        _refuse_groups_of_people(_by_folder(photos))
    level = -1 if person_folder == "inner" else 0
    entries = [Entry(photo.path, photo.folders[level], GALLERY) for photo in photos if photo.folders]
    if not entries:
        raise UserError("The pictures are not sorted into folders. Make one folder for each person.")
    _by_spelling(entry.person for entry in entries)
    return [entry for entry in entries if not _is_strangers(entry.person)]


def _refuse_groups_of_people(folders: Mapping[str, Sequence[Photo]]) -> None:
    """A set has more people than a person has subfolders, unless those are named like days or sessions."""
    outer_are_occasions = all(map(_is_occasion, folders))
    for name, photos in folders.items():
        inner = [each for each in _by_folder(photos) if not _is_occasion(each)]
        if len(inner) >= (1 if outer_are_occasions else max(len(folders), 2)):
            raise UserError(
                f"It is not clear whether the people are {some_of(folders)}, or the folders inside {name}: "
                f"{some_of(inner)}. Pass --person-folder outer or --person-folder inner. If the outer "
                f"folders are a gallery and probes, {_NAME_THE_SPLITS}."
            )


def _probe_sets(
    name: str, photos: Sequence[Photo], members: Mapping[str, str]
) -> Iterator[tuple[str, dict[str, list[Photo]]]]:
    """Each set's name and its photos by person. Folders above the people's are conditions, such as masks."""

    def holds_members(own: Sequence[Photo]) -> bool:
        return any(_spelling(folder) in members for photo in own for folder in photo.folders)

    folders = _by_folder(photos)
    if _is_strangers(name) and (loose := [photo for photo in photos if not photo.folders]):
        yield name, {name: loose}
    people = {folder for folder in folders if _spelling(folder) in members}
    conditions = [folder for folder in folders if folder not in people and holds_members(folders[folder])]
    if people and conditions:
        raise UserError(
            f"It is not clear whether {name}/{conditions[0]} is a stranger or holds members, since members' "
            f"names are both beside it and inside it. Move it, or name each set of probes with --probes DIR."
        )
    for condition in conditions:
        yield from _probe_sets(f"{name}/{condition}", folders.pop(condition), members)
    yield name, folders


def _with_splits_outermost(photos: Sequence[Photo]) -> Sequence[Photo]:
    """Reads PERSON/train as train/PERSON, and refuses a folder that holds whole sets."""
    children: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for folders in {photo.folders for photo in photos}:
        for depth in range(1, len(folders)):
            children[folders[:depth]].add(folders[depth])
    split = [
        parent
        for parent, names in children.items()
        if any(map(_is_gallery, names)) and any(map(_is_probes, names))
    ]
    if any(_is_gallery(parent[0]) or _is_probes(parent[0]) for parent in children) or not split:
        return photos
    sets = [
        each for each in split if len(each) > 1 or any((*each, name) in children for name in children[each])
    ]
    if sets:
        names = some_of(sorted("/".join(parent) for parent in sets))
        raise UserError(f"There is a gallery with its own probes in: {names}. Name one such folder.")
    return [Photo(path, folders[::-1]) for path, folders in photos]


def _unwrapped(photos: Sequence[Photo]) -> Sequence[Photo]:
    """Without the single folders that an archive puts around everything."""
    while len(folders := _by_folder(photos)) == 1:
        (inside,) = folders.values()
        if all(map(_is_occasion, _by_folder(inside))):
            break
        photos = inside
    return photos


def _by_folder(photos: Iterable[Photo]) -> dict[str, list[Photo]]:
    """By outermost folder, which is then taken off. Photos that lie in no folder are left out."""
    folders: dict[str, list[Photo]] = {}
    for photo in photos:
        if photo.folders:
            folders.setdefault(photo.folders[0], []).append(Photo(photo.path, photo.folders[1:]))
    return folders


def _by_spelling(people: Iterable[str]) -> dict[str, str]:
    names: dict[str, str] = {}
    for person in dict.fromkeys(people):
        if (other := names.setdefault(_spelling(person), person)) != person:
            raise UserError(
                f"It is not clear whether {other} and {person} are one person or two. "
                "Merge them, or rename one."
            )
    return names


def _spelling(name: str) -> str:
    """The same for Ann_Lee and ann lee, for s01 and S1, and for accents as macOS and Linux write them."""
    plain = unicodedata.normalize("NFKC", name).casefold()
    return " ".join(word.lstrip("0") or "0" for word in re.findall(r"\d+|[^\d\s_.-]+", plain))


def _has_word(name: str, word: re.Pattern[str]) -> bool:
    return any(map(word.fullmatch, _spelling(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).split()))


def _is_gallery(name: str) -> bool:
    return _has_word(name, _GALLERY_WORD) and not _has_word(name, _PROBE_WORD)


def _is_probes(name: str) -> bool:
    return _has_word(name, _PROBE_WORD) or _has_word(name, _STRANGER_WORD)


def _is_strangers(name: str) -> bool:
    return _has_word(name.rpartition("/")[2], _STRANGER_WORD)


def _is_occasion(name: str) -> bool:
    return bool(_OCCASION.fullmatch(_spelling(name)))
