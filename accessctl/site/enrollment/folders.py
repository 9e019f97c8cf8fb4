"""Enrolls people who are given by name, each with their files, as the command line does."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from accessctl.actor import Actor
from accessctl.errors import ForbiddenError, StoreError, UserError
from accessctl.progress import Progress, unwatched
from accessctl.site.enrollment.enrollment import NO_ASSURANCES, Receipt, enroll, enroll_new
from accessctl.site.enrollment.samples import Examined, examine
from accessctl.site.enrollment.screening import Assurances
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.people import people
from accessctl.site.sources import Source, in_parallel, is_clutter, sources_in
from accessctl.store.names import clean_name, loose_keys, name_key
from accessctl.store.people import Person

_TYPO_SIMILARITY = 0.85


def people_in(folder: Path) -> list[tuple[str, list[Source]]]:
    """One subfolder a person, named after them."""
    subfolders = sorted(path for path in folder.iterdir() if path.is_dir() and not is_clutter(path.name))
    if not subfolders:
        raise UserError(f"{folder} has no subfolders. Put each person's photos in one that has their name.")
    return [(subfolder.name, sources_in([subfolder])) for subfolder in subfolders]


def enroll_many(
    gallery: LiveGallery,
    actor: Actor,
    batches: Sequence[tuple[str, Sequence[Source]]],
    progress: Progress = unwatched,
    assurances: Assurances = NO_ASSURANCES,
) -> Iterator[Receipt]:
    """Each name with its files. A person is on disk before their receipts come.

    Names are looked up at the start, so somebody who is erased meanwhile is not made again.
    """
    site = gallery.site
    known = _KnownNames(people.everybody(site), datetime.now(site.zone).date())
    sources = [source for _, own in batches for source in own]

    def examined() -> Iterator[Examined]:
        for done, file in enumerate(in_parallel(lambda source: examine(gallery, source), sources), 1):
            progress(done, len(sources))
            yield file

    stream = examined()
    for name, own in batches:
        files = list(islice(stream, len(own)))
        try:
            if person_id := known.find(name):
                receipts = enroll(gallery, actor, person_id, files, assurances, needs_consent=False)
            else:
                receipts = enroll_new(gallery, actor, name, files, assurances)
                if any(receipt.accepted for receipt in receipts):
                    known.ids[name_key(name)] = people.named(site, name).id
        except (StoreError, ForbiddenError):
            raise
        except UserError as problem:
            shown = name if name.isprintable() else ascii(name)
            receipts = [Receipt(file.file, shown, False, str(problem)) for file in files]
        yield from receipts or [Receipt(name, name, False, "the folder has no files in it")]


class _KnownNames:
    """The names on record. A name that is nearly one of them makes no second record of that person."""

    def __init__(self, everybody: Sequence[Person], today: date) -> None:
        self.ids = {name_key(person.name): person.id for person in everybody}
        self._loosely = {key: person.name for person in everybody for key in loose_keys(person.name)}
        # Many real names are one letter apart, so a typo is suspected only where it would lift a ban.
        self._banned = [
            key
            for person in everybody
            if person.suspended or (person.valid_until and person.valid_until < today)
            for key in loose_keys(person.name)
        ]

    def find(self, name: str) -> str | None:
        """The id of whoever has this name, or None if it is new."""
        if person_id := self.ids.get(name_key(clean_name(name))):
            return person_id
        for key in loose_keys(name):
            typos = get_close_matches(key, self._banned, cutoff=_TYPO_SIMILARITY)
            for close in (key, *(typo for typo in typos if _digits(typo) == _digits(key))):
                if other := self._loosely.get(close):
                    raise UserError(
                        f"the name is nearly that of {other}. If this is them, spell it that way; "
                        "if not, add this person first with: accessctl people add NAME"
                    )
        return None


def _digits(text: str) -> str:
    """Numbered names, such as those of visitors, are meant to differ by one digit."""
    return "".join(filter(str.isdigit, text))
