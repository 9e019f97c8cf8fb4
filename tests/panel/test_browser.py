"""The panel and the kiosk as people use them, in Chromium."""

import re
from datetime import date

import pytest

from accessctl.actor import COMMAND_LINE, Role
from accessctl.demo.visitors import visitor
from accessctl.site.people import people, pins, rules
from accessctl.site.staff import admins, tokens
from accessctl.store.schema import face_reviews
from tests.faces import STRANGER, photo_path
from tests.panel.chromium import DESKTOP, PHONE, chromium, new_page, write_camera_clip
from tests.panel.running import PASSWORD, running

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

NAME = "Žofie <b>ORL</b> 5"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(write_camera_clip(tmp_path_factory.mktemp("camera") / "5.y4m", 5, [1, 2])) as browser:
        yield browser


@pytest.fixture
def open_page(browser):
    faults = []
    yield lambda panel, **options: new_page(browser, panel.address, faults, **options)
    for context in browser.contexts:
        context.close()
    assert not faults


def press(page, name, confirm=False):
    page.get_by_role("button", name=name, exact=True).click()
    if confirm:
        page.get_by_role("button", name="Go ahead").click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()
    page.wait_for_load_state("domcontentloaded")  # By then its scripts have run.


def sign_in(page, site):
    admins.add(site, COMMAND_LINE, "admin", Role.ADMIN, PASSWORD)
    page.goto("/")
    expect(page.get_by_label("Name")).to_be_focused()
    for text, key in (("admin", "Tab"), (PASSWORD, "Enter")):
        page.keyboard.type(text)
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="Dashboard")).to_be_visible()


def test_from_first_run_to_erasure(panel, open_page):
    page = open_page(panel, viewport=PHONE)
    page.goto(re.search(r"http\S+", panel.console[-1])[0])
    page.get_by_label("Your name").fill("Manager")
    page.locator("[name=password]").fill(PASSWORD)
    page.get_by_label("Password again").fill("not the same at all")
    press(page, "Create admin")
    expect(page.get_by_role("alert")).to_contain_text("differ")
    page.get_by_label("Password again").fill(PASSWORD)
    press(page, "Create admin")
    press(page, "Unlock Front")
    expect(page.locator("#step-lock")).to_contain_text("Done")
    expect(page.locator("#step-camera")).to_contain_text("Done")

    follow(page, "Add a person")
    page.get_by_label("Name", exact=True).fill(NAME)
    page.get_by_label("They agree").check()
    press(page, "Continue")
    press(page, "This device")
    press(page, "Start")
    expect(page.locator("#prompt")).to_contain_text("to your left")
    expect(page.locator("#advice")).to_contain_text("more to your left")
    expect(page.locator("#photos img")).to_have_count(1)
    press(page, "Upload")
    page.locator("#files").set_input_files([*(photo_path(5, n) for n in range(3, 8)), __file__])
    expect(page.locator("#results .badge")).to_have_text(["Accepted"] * 5 + ["Refused"])
    expect(page.locator("#photos img")).to_have_count(6)

    follow(page, "Dashboard")
    assert panel.visit(5).granted
    expect(page.locator("#latest li").first).to_contain_text(re.compile(f"{NAME}.*Granted", re.S))
    expect(page.locator("canvas.showing")).to_be_visible()

    follow(page, "People")
    follow(page, NAME)
    press(page, "Suspend")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Suspended")
    follow(page, "Log")
    assert not panel.visit(5).granted
    follow(page, "Refused")
    expect(page.locator("main")).to_contain_text("an admin had suspended them")
    press(page, "Add to their photos")
    expect(page.locator("#photos img")).to_have_count(7)

    follow(page, "Model")
    press(page, "Retrain now")
    expect(page.locator("main")).to_contain_text("7 photos of 1 person")

    follow(page, "People")
    follow(page, NAME)
    press(page, "Erase", confirm=True)
    expect(page.locator("main")).to_contain_text("Nobody is here yet")
    for address in ("/", "/log", "/model", "/admins/audit"):
        page.goto(address)
        assert "ofie" not in page.content()
    expect(page.locator("main")).to_contain_text("Erased a person")
    assert panel.visit(5).reason == "unknown"
    for path in panel.site.gallery_folder.iterdir():
        assert path.is_dir() or b"ofie" not in path.read_bytes()


def test_guided_capture_at_the_door_stops_when_somebody_else_steps_in(panel, open_page):
    page = open_page(panel, viewport=DESKTOP)
    sign_in(page, panel.site)
    person = people.add(panel.site, COMMAND_LINE, "ORL 5")
    page.goto(f"/people/{person.id}/enroll")
    page.get_by_label("They agree").check()
    press(page, "Record consent")
    expect(page.locator("#advice")).to_have_text("No face found")
    press(page, "Start")
    expect(page.locator("#go")).to_have_text("Start")  # Not left running for whoever comes first.
    panel.camera.picture = visitor(5, 2)  # The one that faces the camera squarely.
    expect(page.locator("#advice")).to_have_text("The picture is good")
    press(page, "Start")
    expect(page.locator("#photos img")).to_have_count(1)
    panel.visit(26)
    expect(page.locator("#advice")).to_contain_text("may be somebody else")
    expect(page.locator("#go")).to_have_text("Go on")
    assert people.get(panel.site, person.id).faces == 1


def test_kiosk_is_paired_takes_a_pin_and_scans_on_a_press(enrolled_site, open_page):
    with running(enrolled_site, 'entry = "face_or_pin"\npress_to_scan = true') as panel:
        pin = pins.issue_pin(panel.site, COMMAND_LINE, people.named(panel.site, "ORL 6").id)
        page = open_page(panel, viewport=DESKTOP)
        page.goto("/kiosk")
        page.get_by_label("Pairing code").fill(
            tokens.offer_pairing(panel.site, COMMAND_LINE, "Tablet", "front").lower()
        )
        press(page, "Pair")
        panel.camera.picture = visitor(5)
        expect(page.locator("#title")).to_have_text("Press to begin")
        for key in (*pin, "Enter"):
            press(page, key)
        expect(page.locator("#title")).to_have_text("Welcome")
        expect(page.locator("#title")).to_have_text("Press to begin")
        press(page, "Scan my face")
        expect(page.locator("#title")).to_have_text("Welcome")
        assert "ORL" not in page.content()
        tokens.revoke(panel.site, COMMAND_LINE, tokens.named(panel.site, "Tablet").id)
        expect(page.get_by_label("Pairing code")).to_be_visible()


def test_roster_rules_and_modes_and_no_page_is_wider_than_a_phone(enrolled, open_page):
    page = open_page(enrolled, viewport=PHONE, color_scheme="dark")
    sign_in(page, enrolled.site)
    press(page, "Lockdown", confirm=True)
    expect(page.locator("#state-front")).to_contain_text("Lockdown")
    press(page, "Unlock", confirm=True)
    expect(page.locator("#toast")).to_have_text("Not unlocked: lockdown.")

    page.goto("/people/import")
    roster = f"Name;Groups\r\n{'W' * 200};Night shift\r\n".encode("utf-8-sig")
    page.get_by_label("Spreadsheet or CSV file").set_input_files(
        {"name": "r.csv", "mimeType": "text/csv", "buffer": roster}
    )
    press(page, "Preview")
    expect(page.locator("#preview")).to_contain_text("1 new")
    assert len(people.everybody(enrolled.site)) == 3
    press(page, "Import")
    expect(page.locator("main")).to_contain_text("4 people")

    follow(page, "Rules")
    group = page.get_by_role("region", name="Night shift")
    group.get_by_text("Add hours").click()
    group.get_by_label("From").fill("22:00")
    group.get_by_label("Until").fill("06:00")
    press(group, "Save hours")
    expect(group).to_contain_text("Mon–Fri 22:00–06:00 the next day")

    person = f"/people/{people.named(enrolled.site, 'W' * 200).id}"
    pages = (
        "/ /start /people /people/new /people/import /log /log/1 /rules /model /admins /admins/audit /account"
    )
    for address in (*pages.split(), person, f"{person}/enroll"):
        assert page.goto(address).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], address


def test_somebody_elses_photo_is_refused_confirmed_doubted_and_removed(panel, open_page):
    page = open_page(panel, viewport=DESKTOP)
    sign_in(page, panel.site)
    person = people.add(panel.site, COMMAND_LINE, "ORL 5", consent_taken_by="reception")
    page.goto(f"/people/{person.id}/enroll")
    press(page, "Upload")
    page.locator("#files").set_input_files(
        [photo_path(STRANGER, 1), *(photo_path(5, n) for n in range(1, 5))]
    )
    expect(page.locator("#results .badge")).to_have_text(["Somebody else?"] + ["Accepted"] * 4)
    press(page, "It is them: add it")
    expect(page.locator("#photos img")).to_have_count(5)

    with panel.site.db.write() as connection:
        connection.execute(face_reviews.delete())  # As if it had been enrolled before photos were screened.
    follow(page, "Model")
    press(page, "Retrain now")
    expect(page.locator(".doubtful img")).to_have_attribute("alt", re.compile("Photo 5"))
    follow(page, "Dashboard")
    follow(page, "Review")
    press(page, "Remove photo 5", confirm=True)
    expect(page.locator("#doubtful")).to_have_count(0)
    assert people.get(panel.site, person.id).faces == 4


def test_a_form_left_open_and_a_double_tap_undo_nothing(panel, open_page):
    page, site = open_page(panel, viewport=PHONE), panel.site
    sign_in(page, site)
    person, guards = people.add(site, COMMAND_LINE, "Ada"), rules.add_group(site, COMMAND_LINE, "Guards")

    page.goto(f"/people/{person.id}")
    people.change(site, COMMAND_LINE, person.id, valid_until=date(2099, 1, 31))
    page.get_by_label("Name").fill("Grace")
    press(page, "Save details")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Grace")
    expect(page.get_by_label("Last day")).to_have_value("2099-01-31")

    people.change(site, COMMAND_LINE, person.id, groups=[])
    page.get_by_label("Guards").check()
    press(page, "Save groups")
    expect(page.locator("#toast")).to_have_text("Groups saved.")
    assert people.get(site, person.id).groups == [guards]

    press(page, "Suspend")
    press(page, "Resume")
    expect(page.get_by_role("dialog")).to_contain_text("Let Grace in again?")
    assert people.get(site, person.id).suspended
