"""Decides which files may join a person's record, so that one record holds one person."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from accessctl.recognition.consistency import is_somebody_else
from accessctl.recognition.model import Model
from accessctl.site.enrollment import grouping
from accessctl.site.enrollment.samples import Examined, Sample
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.people.people import name_of

UNLIKE_THE_REST = "this does not look like the person in their other photos"
MIXED = "these photos seem to show different people, and nobody is in most of them"


@dataclass(frozen=True, slots=True)
class Assurances:
    """What whoever enrolls vouches for."""

    consent_taken_by: str | None = None
    """Records the person's consent, and who took it."""
    look_alike: bool = False
    """A face that matches another member's is a different person, such as a twin."""
    same_person: bool = False
    """A face unlike the person's other photos is theirs all the same. Only an admin may say so."""


@dataclass(slots=True)
class Screened:
    """One file, with the samples of it that may be stored, or the reason why none may."""

    file: str
    samples: Sequence[Sample]
    problem: str | None
    resembles: str | None = None
    """The name of the other member whom it shows."""
    unlike_others: bool = False
    confirmed: set[str] = field(default_factory=set)
    """The digests of the samples that pass only on an admin's word."""


def screen(
    gallery: LiveGallery, person_id: str | None, files: Sequence[Examined], assurances: Assurances
) -> list[Screened]:
    """``person_id`` is None for somebody who has no record yet."""
    model = gallery.edition.model
    held = gallery.templates_of(model, [person_id])[person_id] if person_id else []
    screened = [Screened(file.file, file.samples, file.problem) for file in files]
    if not assurances.look_alike:
        _refuse_other_members(gallery, person_id, screened, is_first_batch=not held)
    _refuse_strangers(model, held, [file for file in screened if not file.problem], assurances.same_person)
    return screened


def _refuse_other_members(
    gallery: LiveGallery, own_id: str | None, files: Sequence[Screened], is_first_batch: bool
) -> None:
    model, recognizer = gallery.edition.model, gallery.edition.recognizer
    seen: dict[str, str] = {}
    for file in files:
        for sample in file.samples:
            found = recognizer.already_enrolled_as(sample.template)
            if found and found != own_id and (name := name_of(gallery.site, found)):
                seen[found] = file.resembles = name
                file.problem = f"this is {name}, who is already enrolled"
                break
    # A member's poorer photos would otherwise give them a second record, which no suspension reaches.
    for other_id, theirs in gallery.templates_of(model, list(seen) if is_first_batch else []).items():
        for file in files:
            if not file.problem and not any(
                is_somebody_else(model, s.template, theirs) for s in file.samples
            ):
                file.resembles = seen[other_id]
                file.problem = f"this may be {file.resembles}, who is in another of these files"


def _refuse_strangers(
    model: Model, held: Sequence[bytes], files: Sequence[Screened], confirmed: bool
) -> None:
    samples = list({sample.digest: sample for file in files for sample in file.samples}.values())
    templates = [sample.template for sample in samples]
    if held:
        theirs = grouping.joining(model, held, templates, range(len(samples)))
    else:
        largest, second, *_ = [*grouping.by_person(model, templates), set[int](), set[int]()]
        theirs = largest if len(largest) > len(second) else set()
    digests = {samples[index].digest for index in theirs}
    for file in files:
        own = [sample for sample in file.samples if sample.digest in digests]
        if confirmed:
            file.confirmed = {sample.digest for sample in file.samples} - digests
        elif 2 * len(own) > len(file.samples):
            file.samples = own  # A clip may have a poor frame, or a cut to somebody else.
        else:
            file.problem, file.unlike_others = UNLIKE_THE_REST if held or theirs else MIXED, True
