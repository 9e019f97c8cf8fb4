"""What a large gallery costs: frames, answers, changes and enrollment."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from accessctl.bench.speed.figures import Figure, compared, elapsed, on_cores, spread
from accessctl.bench.speed.frames import FRAMES_A_CLIP, busy_door, welcome
from accessctl.bench.speed.workbench import Workbench
from accessctl.recognition.recognizer import Recognizer
from accessctl.service.service import Service
from accessctl.site import enrollment, entry, erasure, people, portraits
from accessctl.site.gallery import Gallery
from accessctl.site.site import Site
from accessctl.store.events import Event, Kind, Outcome

NO_CAMERA = 'doors.front.camera = "none.mp4"'


def large_gallery(bench: Workbench) -> Iterator[Figure]:
    with bench.site(bench.many_people) as site, on_cores(1):
        gallery = Gallery(site)
        sizes = {
            f"{bench.usual_people:,} people": bench.recognizer(bench.model),
            f"{bench.many_people:,} people": gallery.edition.recognizer,
        }
        frames = defaultdict[str, list[float]](list)
        for enrolled, clip in bench.visits(FRAMES_A_CLIP):
            for size, recognizer in sizes.items():
                welcome(recognizer, bench.model, enrolled)
                frames[size] += busy_door(recognizer.match, clip)
        yield from compared("640x480 frame, by size of gallery", frames)
        yield _agreement(bench, Gallery(site))


def changes(bench: Workbench) -> Iterator[Figure]:
    """Made as another program would make them, and timed until the running service acts on them."""
    seconds = defaultdict[str, list[float]](list)
    with bench.site(bench.many_people, NO_CAMERA) as site, on_cores(2), Service(site) as service:
        other = Gallery(Site(site.folder))

        for number in range(bench.scaled(20)):
            faces = bench.crowd.faces(bench.many_people + number)
            examined = enrollment.Examined(
                "", [enrollment.sample_of(other, portraits.pack(face)) for face in faces]
            )
            seconds["add"] += elapsed(partial(_add, service, other, examined))
            person = people.named(other.site, "Newcomer")
            seconds["suspend"] += elapsed(partial(_suspend, service, other.site, person.id))
            seconds["erase"] += elapsed(partial(_erase, service, other.site, person.id))
    for change, own in seconds.items():
        yield spread(f"A change among {bench.many_people:,} people, until in effect", change, own)


def bulk_enrollment(bench: Workbench) -> Iterator[Figure]:
    """Real photos, with the check for duplicates. If the rate holds in a full site, the time is linear."""
    batches = bench.crowd.spare_people[: bench.scaled(400)]
    photos = sum(len(sources) for _, sources in batches)
    for size in (0, bench.many_people):
        with bench.site(size) as site, on_cores(2):
            gallery, start = Gallery(site), time.perf_counter()
            added = {receipt.name for receipt in enrollment.enroll_many(gallery, batches) if receipt.accepted}
            rate = photos / (time.perf_counter() - start)
            erasure.erase(site, *(people.named(site, name).id for name in added))
        yield Figure("Bulk enrollment, two cores", f"into {size:,} people", "photos/s", rate, samples=photos)


def _agreement(bench: Workbench, gallery: Gallery) -> Figure:
    edition = gallery.edition
    exhaustive = Recognizer(edition.model, gallery.site.settings.recognition, exhaustive=True)
    exhaustive.put_many(
        gallery.templates_of(edition.model, [person.id for person in people.everybody(gallery.site)])
    )
    members = range(min(bench.many_people, bench.scaled(2000)))
    probes = (edition.model.template(bench.crowd.probe(person)) for person in members)
    answers = (
        [one.match_template(probe).person for one in (edition.recognizer, exhaustive)] for probe in probes
    )
    same = sum(quick == thorough for quick, thorough in answers)
    work = f"Members' probes among {bench.many_people:,} people"
    return Figure(
        work, "answered as by exhaustive search", "%", 100 * same / len(members), samples=len(members)
    )


def _add(service: Service, other: Gallery, examined: enrollment.Examined) -> None:
    with _until_taken_in(service):
        enrollment.enroll(other, "Newcomer", [examined], allow_look_alike=True)


def _suspend(service: Service, other: Site, person_id: str) -> None:
    people.set_suspended(other, person_id, True)
    assert not entry.rehearse(
        service.site, Event("front", Kind.VISIT, Outcome.GRANTED, "", person_id)
    ).granted


def _erase(service: Service, other: Site, person_id: str) -> None:
    with _until_taken_in(service):
        erasure.erase(other, person_id)


@contextmanager
def _until_taken_in(service: Service) -> Iterator[None]:
    before = service.gallery.edition.revision
    yield
    while service.gallery.edition.revision == before:
        time.sleep(0.002)
