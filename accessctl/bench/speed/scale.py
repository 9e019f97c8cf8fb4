"""What a large gallery costs: frames, answers, changes and enrollment."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from accessctl.actor import COMMAND_LINE
from accessctl.bench.speed.crowd import faces_of
from accessctl.bench.speed.figures import Figure, compared, elapsed, on_cores, spread
from accessctl.bench.speed.frames import FRAMES_A_CLIP, visits_in, welcome
from accessctl.bench.speed.workbench import Workbench
from accessctl.policy.request import AccessRequest, Way
from accessctl.recognition.match import Occlusion
from accessctl.service.service import Service
from accessctl.site import portraits
from accessctl.site.doors import decisions
from accessctl.site.enrollment import enrollment, folders
from accessctl.site.enrollment.samples import Examined, sample_of
from accessctl.site.enrollment.screening import Assurances
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.people import erasure, people
from accessctl.site.site import Site

NO_CAMERA = 'doors.front.camera = "none.mp4"'

_BEST_FITS = 20


def large_gallery(bench: Workbench) -> Iterator[Figure]:
    with bench.site(bench.many_people) as site, on_cores(1):
        gallery = LiveGallery(site)
        sizes = {
            f"{bench.usual_people:,} people": bench.recognizer(bench.model),
            f"{bench.many_people:,} people": gallery.edition.recognizer,
        }
        frames = defaultdict[str, list[float]](list)
        for enrolled, clip in bench.visits(FRAMES_A_CLIP // 3):
            for size, recognizer in sizes.items():
                welcome(recognizer, bench.model, enrolled)
                for visit in visits_in(bench, recognizer.match, clip):
                    frames[size] += visit.seconds
        yield from compared("640x480 frame, by size of gallery", frames)


def changes(bench: Workbench) -> Iterator[Figure]:
    """Made as another program would make them, and timed until the running service acts on them."""
    seconds = defaultdict[str, list[float]](list)
    with bench.site(bench.many_people, NO_CAMERA) as site, on_cores(2), Service(site) as service:
        other = LiveGallery(Site(site.folder))

        for number in range(bench.scaled(20)):
            faces = bench.crowd.faces(bench.usual_people + number)
            examined = Examined("", [sample_of(other, portraits.pack(face)) for face in faces])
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
            gallery, start = LiveGallery(site), time.perf_counter()
            added = {
                receipt.name
                for receipt in folders.enroll_many(gallery, COMMAND_LINE, batches)
                if receipt.accepted
            }
            rate = photos / (time.perf_counter() - start)
            erasure.erase(site, COMMAND_LINE, *(people.named(site, name).id for name in added))
        yield Figure("Bulk enrollment, two cores", f"into {size:,} people", "photos/s", rate, samples=photos)


def shortlist(bench: Workbench) -> Iterator[Figure]:
    """Whether the quick search answers as an exhaustive one does, for real people among the generated ones.

    Every person is fitted to every probe, and the best of those fits go on to the stranger test.
    """
    with bench.site(bench.many_people) as site:
        edition = LiveGallery(site).edition
    model, recognizer = edition.model, edition.recognizer
    described = []
    for name, sources in bench.crowd.spare_people[: bench.scaled(100)]:
        faces = faces_of(sources)
        if len(faces) > 1:
            recognizer.put(name, [model.template(face) for face in faces[1:]])
            described.append(model.describe(faces[0]))
    probes = [probe for probe in described if probe.occlusion is Occlusion.NONE]
    views = (member.view(Occlusion.NONE) for member in recognizer.members)
    fits = np.array([[view.compare(probe).by_embedding for probe in probes] for view in views if view]).T
    answers = [
        (recognizer.match_probe(probe).person, recognizer.match_probe(probe, among=best.tolist()).person)
        for probe, best in zip(probes, np.argsort(-fits)[:, :_BEST_FITS], strict=True)
    ]
    for subject, hits in {
        "answered as by exhaustive search": [quick == thorough for quick, thorough in answers],
        "given a name by exhaustive search": [thorough is not None for _, thorough in answers],
    }.items():
        work = f"Members' probes among {bench.many_people:,} people"
        yield Figure(work, subject, "%", 100 * float(np.mean(hits)), samples=len(hits))


def _add(service: Service, other: LiveGallery, examined: Examined) -> None:
    with _until_taken_in(service):
        enrollment.enroll_new(
            other,
            COMMAND_LINE,
            "Newcomer",
            [examined],
            assurances=Assurances(look_alike=True, same_person=True),
        )


def _suspend(service: Service, other: Site, person_id: str) -> None:
    people.change(other, COMMAND_LINE, person_id, suspended=True)
    request = AccessRequest("front", Way.FACE, math.inf, "recognized", person_id, is_verified=True)
    assert not decisions.rehearse(service.site, request).allowed


def _erase(service: Service, other: Site, person_id: str) -> None:
    with _until_taken_in(service):
        erasure.erase(other, COMMAND_LINE, person_id)


@contextmanager
def _until_taken_in(service: Service) -> Iterator[None]:
    before = service.gallery.edition.revision
    yield
    while service.gallery.edition.revision == before:
        time.sleep(0.002)
