"""One whole door, from a staged camera to the relay: how soon it opens, and how soon a new host does."""

import multiprocessing
import signal
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import text

from accessctl.actor import COMMAND_LINE
from accessctl.bench.hosts.building import Building, Result, Size, building, percentiles, wait_until
from accessctl.bench.hosts.proxy import Proxy
from accessctl.bench.hosts.witness import Witness
from accessctl.bench.speed.figures import process_status
from accessctl.demo.visitors import StagedCamera, orl_photo, visitor
from accessctl.policy.request import AccessRequest
from accessctl.service.controller import Result as Decided
from accessctl.service.lookout import FRESH_SECONDS
from accessctl.service.service import Service
from accessctl.site.enrollment import folders, samples
from accessctl.site.hosts import joining, lease, status, terms
from accessctl.site.models.gallery import LiveGallery
from accessctl.site.site import Site
from accessctl.site.sources import Source
from accessctl.store import faces

_MEMBER, _OTHERS, _FACES_EACH = 5, range(11, 31), 5
_NO_LIVENESS = 'visit.liveness = "off"\n'
"""The staged visitor is a photo."""
_SLOW_SECONDS = 2
_ROUNDS = 3


def frame_to_relay(size: Size) -> Iterator[Result]:
    """The conditions take turns, so that whatever else the machine does weighs on all alike."""
    with building(size) as built, Witness() as witness:
        single = built.new_site("single", f"[doors.single]\n{_NO_LIVENESS}{witness.lock_of('single')}")
        built.give_networks(single)
        _enroll_member(single)
        _enroll_member(built.site)
        proxy = built.new_proxy()
        hosted = built.joined_host("hosted", _NO_LIVENESS + witness.lock_of("hosted"), proxy)
        built.start_server()
        alone, host = (_TimedDoor(built, site, witness) for site in (single, hosted))
        wait_until(lambda: not lease.fault(hosted), "the host to copy the site")
        conditions: dict[str, tuple[_TimedDoor, Callable[[], AbstractContextManager[None]]]] = {
            "a single machine": (alone, nullcontext),
            "a host": (host, nullcontext),
            "a host whose server is slow": (host, lambda: _slowed(proxy)),
            "a host whose server hangs": (host, lambda: _hung(built)),
            "a host whose server is gone": (host, lambda: _gone(proxy)),
        }
        seconds = defaultdict[str, list[float]](list)
        for _ in range(min(_ROUNDS, size.visits)):
            for name, (door, condition) in conditions.items():
                wait_until(lambda: _is_in_touch(built), "the host to connect again")
                with condition():
                    seconds[name] += door.visits(-(-size.visits // _ROUNDS))
        for name, own in seconds.items():
            yield from percentiles(f"Frame to relay on {name}", own)


def new_host(size: Size) -> Iterator[Result]:
    """From the start of the process that joins until it has everybody, and has let in a member."""
    with building(size) as built, Witness() as witness:
        gallery = _enroll_member(built.site)
        _give_faces(gallery, built.add_people(size.people - 1))
        code = built.add_host("new")
        terms.publish(built.site, gallery.edition.model.template_version)
        folder = built.new_site("new", f"[doors.new]\n{_NO_LIVENESS}{witness.lock_of('new')}").folder
        fresh = multiprocessing.get_context("spawn")
        has_everybody, start = fresh.Event(), time.monotonic()
        host = built.keep(
            fresh.Process(target=_join_and_run, args=(folder, code, size.people, has_everybody))
        )
        wait_until(lambda: has_everybody.is_set() and witness.unlocks["new"], "the new host to open its door")
        yield Result(f"A new host with {size.people:,} people is ready after", time.monotonic() - start, "s")
        yield Result("Its memory at the peak", process_status("VmHWM", host.pid or 0) / 1000, "MB")
        yield Result("Its files", sum(path.stat().st_size for path in folder.rglob("*")) / 1e6, "MB")


class _TimedDoor:
    def __init__(self, built: Building, site: Site, witness: Witness) -> None:
        (door_id,) = site.own_door_ids
        self._camera, self._unlocks = StagedCamera(), witness.unlocks[door_id]
        self._door = built.stack.enter_context(Service(site, cameras={door_id: self._camera})).door(door_id)
        self._frame_time, submit = 0.0, self._door.controller.submit

        def note_frame(request: AccessRequest, *evidence: Any) -> Decided:
            self._frame_time = request.deadline - FRESH_SECONDS
            return submit(request, *evidence)

        self._door.controller.submit = note_frame  # type: ignore[method-assign, assignment]

    def visits(self, count: int) -> list[float]:
        """For each, from the capture of the frame that decides it until the order reaches the relay."""
        self._camera.picture = visitor(_MEMBER)
        seconds = [self._visit() for _ in range(count + 1)][1:]
        self._camera.picture = None
        return seconds

    def _visit(self) -> float:
        before, next_look = len(self._unlocks), 0.0

        def has_unlocked() -> bool:
            nonlocal next_look
            if len(self._unlocks) == before and time.monotonic() > next_look:
                next_look = time.monotonic() + 5
                self._door.lookout.look_again()
            return len(self._unlocks) > before

        wait_until(has_unlocked, "the door to open", 0.15)
        return self._unlocks[-1].monotonic - self._frame_time


@contextmanager
def _slowed(proxy: Proxy) -> Iterator[None]:
    proxy.slow(_SLOW_SECONDS)
    yield
    proxy.heal()


@contextmanager
def _gone(proxy: Proxy) -> Iterator[None]:
    proxy.cut()
    yield
    proxy.heal()


@contextmanager
def _hung(built: Building) -> Iterator[None]:
    built.cluster.signal_all(signal.SIGSTOP)
    try:
        yield
    finally:
        built.cluster.signal_all(signal.SIGCONT)


def _is_in_touch(built: Building) -> bool:
    (found,) = status.of_hosts(built.site)
    return found.silent_seconds is not None and found.silent_seconds < 0.3


def _photos_of(person: int) -> list[Source]:
    return [Source.at(orl_photo(person, number)) for number in range(1, _FACES_EACH + 1)]


def _enroll_member(site: Site) -> LiveGallery:
    gallery = LiveGallery(site)
    list(folders.enroll_many(gallery, COMMAND_LINE, [("Member", _photos_of(_MEMBER))]))
    return gallery


def _give_faces(gallery: LiveGallery, person_ids: list[str]) -> None:
    """The templates of a few real people, over and over. No photo is stored, since none goes to a host."""
    sets: list[list[samples.Sample]] = []
    for person in _OTHERS[: len(person_ids)]:
        found = [sample for photo in _photos_of(person) for sample in samples.examine(gallery, photo).samples]
        sets += [(found * _FACES_EACH)[:_FACES_EACH]] if found else []
    with gallery.site.db.write() as connection:
        for person_id, own in zip(person_ids, sets, strict=False):
            for place, sample in enumerate(own):
                faces.add(connection, person_id, str(place), b"", sample.version, sample.template)
        # Within the database, which is many times quicker than sending each template again.
        connection.execute(
            text(
                "WITH copies AS (SELECT md5(heir || id) AS new_id, heir, faces.* FROM faces JOIN "
                "unnest(CAST(:heirs AS text[]), CAST(:donors AS text[])) pairs(heir, donor) "
                "ON donor = person_id), "
                "added AS (INSERT INTO faces (id, person_id, digest, portrait, created_at) "
                "SELECT new_id, heir, digest, portrait, created_at FROM copies) "
                "INSERT INTO templates (face_id, version, template) "
                "SELECT new_id, version, template FROM copies JOIN templates ON face_id = copies.id"
            ),
            {
                "heirs": person_ids[len(sets) :],
                "donors": [person_ids[number % len(sets)] for number in range(len(sets), len(person_ids))],
            },
        )


def _join_and_run(folder: Path, code: str, people: int, has_everybody: Any) -> None:
    site, camera = Site(folder), StagedCamera()
    (door,) = joining.join(site, code).doors
    with Service(site, cameras={door: camera}) as service:

        def is_whole() -> bool:
            gallery = service.loader.loaded
            is_loaded = gallery and not gallery.model_changed() and not lease.fault(site)
            return bool(gallery and is_loaded and len(gallery.edition.recognizer.members) == people)

        wait_until(is_whole, "everybody's templates")
        has_everybody.set()
        camera.picture = visitor(_MEMBER)
        signal.pause()
