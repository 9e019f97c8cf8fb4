import re
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.panel import wording
from accessctl.policy.decision import Refusal
from accessctl.service import door_pictures
from accessctl.service.lookout import View
from accessctl.site import log
from accessctl.site.enrollment.capture import Pose, correction
from accessctl.site.people import people
from accessctl.store import audit, rules
from accessctl.store.events import Event, Kind, Outcome
from accessctl.vision.face import LEFT_CHEEK, RIGHT_CHEEK, Face
from accessctl.vision.frame import Frame
from accessctl.visits.life import Life
from accessctl.visits.sighting import Reason
from accessctl.visits.watcher import Scene
from tests.faces import photo_path
from tests.panel.running import running
from tests.support import wait_until


def test_every_change_is_audited_and_no_name_is(panel):
    admin = panel.signed_in()
    own = admin.do("/people/new", name="Unusual Name").json()["go"]
    admin.do("/rules/groups", name="Staff")
    with panel.site.db.read() as connection:
        group = next(group.id for group in rules.all_groups(connection) if not group.is_default)
    for address, fields in (
        (f"{own}/details", {"name": "Other Unusual", "valid_until": "2099-01-01"}),
        (f"{own}/groups", {"group": group}),
        (f"{own}/consent", {"consent": "on"}),
        (f"{own}/photos", {"files": {"file": ("Unusual.pgm", photo_path(5, 1).read_bytes())}}),
        *((f"{own}/{action}", {}) for action in ("suspend", "resume", "pin", "pin/revoke", "erase")),
        (f"/rules/groups/{group}/hours", {"day": [5, 6], "start": "00:00", "end": "00:00"}),
        (f"/rules/groups/{group}/delete", {}),
        *((f"/rules/holidays{action}", {"day": "2099-12-24"}) for action in ("", "/delete")),
        ("/doors/front/unlock", {}),
        ("/doors/front/mode", {"mode": "shadow"}),
        ("/admins", {"name": "Second", "password": "a long password"}),
        ("/admins/tokens", {"name": "Script"}),
        ("/admins/kiosks", {"name": "Tablet", "door": "front"}),
        ("/model/retrain", {}),
    ):
        before = notes_of(panel.site)
        admin.do(address, **fields)
        assert len(notes := notes_of(panel.site)) > len(before), address
        assert notes[0].actor == "admin"
    assert "Unusual" not in str(notes)
    assert "Staff at every door: Sat-Sun 00:00-24:00" in str(notes)
    assert "shadow mode" in admin.submit("/doors/front/unlock").json()["error"]


def notes_of(site):
    with site.db.read() as connection:
        return audit.page(connection, None)


def test_a_duplicate_is_warned_of_and_a_taken_name_is_refused(enrolled):
    enroller = enrolled.signed_in("enroller")
    assert "already called ORL 5" in enroller.submit("/people/new", name="orl 5").json()["error"]
    address = enroller.do("/people/new", name="Twin", consent="on").json()["go"].replace("enroll", "photos")
    photo = {"file": photo_path(5, 8).read_bytes()}
    assert enroller.do(address, photo).json()["receipts"][0]["resembles"] == "ORL 5"
    assert enroller.do(address, photo, look_alike="true").json()["receipts"][0]["accepted"]


def test_a_strangers_picture_is_kept_only_for_a_stated_review(enrolled):
    admin, event = enrolled.signed_in(), enrolled.visit(26)
    assert admin.get(f"/log/{event.number}.jpg").status_code == 404
    assert "No pictures of unknown visitors are kept" in admin.get("/log").text


def test_the_picture_of_an_attack_is_shown_but_not_offered_as_a_members_photo(enrolled, monkeypatch):
    monkeypatch.setattr(Life, "add", lambda life, sighting: setattr(life, "is_attack", True))
    event = enrolled.visit(5)
    page = enrolled.signed_in().get(f"/log/{event.number}").text
    assert (event.reason, f"{event.number}.jpg" in page, "/adopt" in page) == (Reason.ATTACK, True, False)


def test_a_missed_member_is_learned_from_their_refusal(enrolled_site):
    with running(enrolled_site, rest="[retention]\nstranger_picture_hours = 2") as panel:
        admin, person, event = (
            panel.signed_in(),
            people.add(panel.site, COMMAND_LINE, "ORL 26"),
            panel.visit(26),
        )
        assert "kept for 2 hours" in admin.get("/log").text
        assert "consent" in admin.submit(f"/log/{event.number}/adopt", name="ORL 26").json()["error"]
        people.record_consent(panel.site, COMMAND_LINE, person.id, "admin")
        admin.do(f"/log/{event.number}/adopt", name="orl 26")
        assert panel.visit(26).person == "ORL 26"
        face = wait_until(lambda: admin.scene("/doors/front/view")["faces"])[0]
        assert face["label"] == "ORL 26"
        assert face["blocks"]


def test_the_log_is_filtered_paged_charted_and_exported_inert(panel):
    viewer, person = panel.signed_in("viewer"), people.add(panel.site, COMMAND_LINE, "=<i>SUM</i>")
    for hours in (30, *[0] * 55):
        time = datetime.now(UTC) - timedelta(hours=hours)
        log.record(panel.site, Event("front", Kind.VISIT, Outcome.GRANTED, "x", person.id, True, time=time))
    log.record(panel.site, Event("front", Kind.VISIT, Outcome.REFUSED, "unknown"))
    first = viewer.get("/log", params={"person": person.name}).text
    older = viewer.get(re.search(r'href="([^"]+)" rel="next"', first)[1].replace("&amp;", "&")).text
    assert [page.count("<bdi>=&lt;i&gt;SUM") for page in (first, older)] == [50, 6]
    assert "Nobody is called" in viewer.get("/log?person=nobody").text
    assert re.findall(r">(\d+ \w+)</span>", viewer.get("/").text) == ["55 granted", "1 refused"]
    assert viewer.get("/log.csv?outcome=granted").text.count('"\'=<i>SUM</i>"') == 56


def test_every_logged_refusal_explains_itself():
    for reason in {*Refusal, *Reason} - {
        Reason.RECOGNIZED,
        Refusal.FACE_FIRST,
        Refusal.CARD_FIRST,
        Refusal.NO_PINS_HERE,
    }:
        assert wording.explanation(Event("front", Kind.VISIT, Outcome.REFUSED, reason)), reason


def test_viewers_share_a_frames_jpeg_and_it_goes_with_the_frame(monkeypatch):
    encoded = []
    monkeypatch.setattr(door_pictures, "encode_jpeg", lambda image, _: encoded.append(image.shape) or b"jpeg")
    view = View(Frame(np.zeros((1080, 1920, 3), np.uint8), 0), Scene())
    assert [door_pictures.jpeg_of(view.frame.image) for _ in range(3)] == [b"jpeg"] * 3
    assert encoded == [(450, 800, 3)]
    key = id(view.frame.image)
    del view
    assert key not in door_pictures._jpegs


@pytest.mark.parametrize(
    ("yaw", "pose"), [(0, Pose.STRAIGHT), (18, Pose.LEFT), (-18, Pose.RIGHT), (35, None)]
)
def test_each_turn_of_the_head_is_one_pose(yaw, pose):
    landmarks = np.zeros((468, 3), np.float32)
    landmarks[RIGHT_CHEEK] = landmarks[LEFT_CHEEK] + (np.cos(np.radians(yaw)), 0, np.sin(np.radians(yaw)))
    face = Face(np.zeros((1, 1, 3), np.uint8), landmarks)
    assert {wanted for wanted in Pose if not correction(face, wanted)} == {pose, Pose.ANY} - {None}
