"""Taking somebody's photos: at a door, with the browser's camera, or from files."""

from dataclasses import asdict

from flask import Blueprint, Response, jsonify, render_template, request, url_for

from accessctl.actor import Role
from accessctl.errors import UserError
from accessctl.panel import actions
from accessctl.panel.guard import MAX_UPLOAD_BYTES, actor, allow
from accessctl.panel.inputs import Input, uploads
from accessctl.panel.replies import go
from accessctl.panel.state import Slow, panel, service, site
from accessctl.site import portraits
from accessctl.site.enrollment import capture, photos
from accessctl.site.enrollment.capture import Pose
from accessctl.site.enrollment.retraining import ADVISED_FACES
from accessctl.site.enrollment.screening import Assurances
from accessctl.site.people import people
from accessctl.vision.selection import subject_of

pages = Blueprint("enrollment", __name__, url_prefix="/people/<person_id>")


class Shot(Input):
    """One look through a camera. The face is kept only if ``take`` is set and nothing is wrong with it."""

    pose: Pose = Pose.ANY
    take: bool = False
    look_alike: bool = False
    same_person: bool = False
    door: str = ""
    prompt: str = ""
    track: int | None = None
    """The visitor of the earlier shots, so that whoever walks up next is not enrolled in their place."""

    @property
    def assurances(self) -> Assurances:
        return Assurances(look_alike=self.look_alike, same_person=self.same_person)


@pages.get("/enroll")
@allow(Role.ENROLLER)
def show(person_id: str) -> str:
    return render_template(
        "enroll.html",
        person=people.get(site, person_id),
        faces=photos.of_person(site, person_id),
        advised=ADVISED_FACES,
        max_bytes=MAX_UPLOAD_BYTES,
    )


@pages.post("/consent")
@allow(Role.ENROLLER)
def consent(person_id: str) -> Response:
    if "consent" not in request.form:
        raise UserError("Tick the box once they have agreed.")
    people.record_consent(site, actor(), person_id, actor().name)
    return go(url_for(".show", person_id=person_id))


@pages.post("/photos")
@allow(Role.ENROLLER, Slow.PHOTO)
def upload(person_id: str) -> Response:
    receipts = actions.add_photos(person_id, uploads(), Shot.of(request.form).assurances)
    return jsonify(receipts=[asdict(receipt) for receipt in receipts])


@pages.post("/capture/door")
@allow(Role.ENROLLER, Slow.PHOTO)
def capture_at_door(person_id: str) -> Response:
    shot = Shot.of(request.form)
    door = service.site_door(shot.door)
    if not ((seen := door.look(for_enrollment=True)) and (subject := seen[1].subject)):
        return jsonify(advice="the camera sends no picture")
    if subject.track is not None and shot.track not in (None, subject.track):
        return jsonify(advice="this may be somebody else: check, then go on", pause=True)
    answer = _consider(person_id, subject.portrait, shot) if subject.portrait else {"advice": subject.flaw}
    if shot.prompt:
        door.coach(str(answer.get("advice") or shot.prompt)[:100])
    return jsonify(answer | {"track": subject.track})


@pages.post("/capture/browser")
@allow(Role.ENROLLER, Slow.PHOTO)
def capture_in_browser(person_id: str) -> Response:
    found, shot = panel.in_turn(capture.faces_in, uploads()[0]), Shot.of(request.form)
    try:
        portrait = portraits.pack(subject_of(found))
    except UserError as flaw:
        return jsonify(advice=str(flaw))
    return jsonify(_consider(person_id, portrait, shot))


def _consider(person_id: str, portrait: bytes, shot: Shot) -> dict[str, object]:
    if (advice := capture.correction(portraits.unpack(portrait), shot.pose)) or not shot.take:
        return {"advice": advice}
    gallery = service.gallery
    receipt = panel.in_turn(capture.add_portrait, gallery, actor(), person_id, portrait, shot.assurances)
    return {"receipt": asdict(receipt)}
