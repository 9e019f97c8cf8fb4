from functools import partial

import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.demo.visitors import visitor
from accessctl.errors import UserError
from accessctl.site.people import people, pins
from accessctl.site.staff import tokens
from tests.panel.running import running
from tests.support import wait_until


def shown_when(kiosk, title):
    return wait_until(lambda: (scene := kiosk.scene("/kiosk/view"))["title"] == title and scene)


def test_a_refused_member_is_told_what_a_stranger_is_told(enrolled):
    kiosk = enrolled.kiosk()
    people.change(enrolled.site, COMMAND_LINE, people.named(enrolled.site, "ORL 5").id, suspended=True)
    told = {}
    for person in (5, 26):
        reason = enrolled.visit(person).reason
        told[reason] = [shown_when(kiosk, title) for title in ("Not admitted", "Step away and try again")]
    assert told["suspended"] == told["unknown"]
    enrolled.visit(6)
    assert "ORL" not in str(shown_when(kiosk, "Welcome"))


def test_face_and_pin_needs_both_from_one_person(enrolled_site):
    with running(enrolled_site, 'entry = "face_and_pin"') as panel:
        kiosk, keypad = panel.kiosk(), panel.service.door("front").keypad
        own = pins.issue_pin(panel.site, COMMAND_LINE, people.named(panel.site, "ORL 5").id)
        assert kiosk.do("/kiosk/pin", pin=own).json()["title"] == "Look at the camera first"
        for person, title in ((6, "Not admitted"), (5, "Welcome")):
            panel.camera.picture = visitor(person)
            waiting = partial(keypad.awaits_pin_of, people.named(panel.site, f"ORL {person}").id)
            wait_until(waiting)
            shown_when(kiosk, "Enter your PIN")
            assert kiosk.do("/kiosk/pin", pin=own).json()["title"] == title


def test_guessing_locks_the_keypad(site):
    with running(site, 'entry = "face_or_pin"') as panel:
        kiosk, right = (
            panel.kiosk(),
            pins.issue_pin(site, COMMAND_LINE, people.add(site, COMMAND_LINE, "By PIN").id),
        )
        titles = [kiosk.do("/kiosk/pin", pin=pin).json()["title"] for pin in (right, *"12345", right)]
        assert titles == ["Welcome", *["Not admitted"] * 5, "Too many wrong PINs"]


def test_pairing_works_once_and_signs_the_admin_out(panel, monkeypatch):
    tablet = panel.signed_in()
    code = tokens.offer_pairing(panel.site, COMMAND_LINE, "Tablet", "front")
    tablet.do("/kiosk/pair", code=code)
    assert (tablet.open("/kiosk").url.path, tablet.open("/people").url.path) == ("/kiosk", "/login")
    monkeypatch.setattr(tokens, "PAIRING_MINUTES", 0)
    for spent in (code, tokens.offer_pairing(panel.site, COMMAND_LINE, "Late", "front")):
        with pytest.raises(UserError, match="wrong, used or too old"):
            tokens.pair(panel.site, spent)
