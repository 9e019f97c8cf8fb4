"""Invitations, bulk photos, alerts and reports as people use them, on a phone and on a desktop."""

import csv
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from PIL import Image

from accessctl.actor import COMMAND_LINE
from accessctl.site import log
from accessctl.site.invitations import links
from accessctl.site.people import people
from accessctl.site.reports.catalogue import REPORTS
from accessctl.store.events import Event, Kind, Outcome
from tests.faces import photo_path
from tests.invitations.invited import invite, send_selfies
from tests.panel.chromium import DESKTOP, PHONE, chromium, new_page, write_camera_clip
from tests.panel.qr_reader import scan
from tests.panel.test_browser import follow, press, sign_in
from tests.rigs.mail import mail_server
from tests.support import wait_until

expect = pytest.importorskip("playwright.sync_api").expect

NAME = "Žofie <b>Nováková</b>"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Both photos face the camera, so neither is taken for a turn of the head."""
    with chromium(write_camera_clip(tmp_path_factory.mktemp("camera") / "5.y4m", 5, [2, 8])) as browser:
        yield browser


@pytest.fixture(params=[PHONE, DESKTOP], ids=["phone", "desktop"])
def open_page(browser, request):
    faults = []
    yield lambda panel: new_page(browser, panel.address, faults, viewport=request.param)
    for context in browser.contexts:
        context.close()
    assert not faults


@pytest.fixture
def admin_page(open_page):
    def admin_page(panel):
        sign_in(page := open_page(panel), panel.site)
        return page

    return admin_page


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def agree(page):
    page.get_by_label("I am this person").check()
    press(page, "Take my photos")


def test_from_a_sheet_of_codes_to_an_approved_face(panel, admin_page, open_page):
    for name, member_id in ((NAME, "17"), ("Somebody Else", "18")):
        people.add(panel.site, COMMAND_LINE, name, member_id=member_id, email=f"m{member_id}@example.org")
    admin = admin_page(panel)
    follow(admin, "People")
    follow(admin, "Invitations")
    press(admin, "Make links")
    link = scan(admin.get_by_role("article", name=f"Invitation for {NAME}").inner_html())
    expect(admin.get_by_role("link", name="Save for a mail merge")).to_be_in_viewport()
    assert fits(admin)
    with admin.expect_download() as download:
        follow(admin, "Save for a mail merge")
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert {row["email"]: row["link"] for row in rows}["m17@example.org"] == link

    member = open_page(panel)
    member.goto(link)
    expect(member.get_by_role("heading")).to_have_text(f"Hello, {NAME}")
    expect(member.locator("#terms")).to_contain_text("You do not have to agree")
    press(member, "Take my photos")
    expect(member.locator("#capture")).to_be_hidden()
    agree(member)
    for side in ("left", "right"):
        expect(member.locator("#advice")).to_contain_text(f"more to your {side}")
        expect(member.get_by_role("button", name="Skip this one")).to_be_in_viewport()
        press(member, "Skip this one")
    press(member, "I am ready")
    expect(member.locator("#review canvas")).to_have_count(3)
    assert links.latest_of(panel.site, "17").state == "open" and fits(member)
    press(member, "Send")
    expect(member.get_by_role("heading")).to_have_text("Thank you")
    member.reload()
    expect(member.locator("#closed")).to_contain_text("has been used")

    follow(admin, "Dashboard")
    follow(admin, "Review")
    expect(admin.get_by_alt_text("Selfie 1")).to_have_js_property("complete", True)
    assert fits(admin) and not people.named(panel.site, "17").faces
    press(admin, "Approve")
    expect(admin.locator("#invitations")).to_contain_text("Approved")
    assert people.named(panel.site, "17").faces


def test_a_member_without_a_live_camera_takes_photos_by_hand_and_another_says_no(panel, open_page, tmp_path):
    page = open_page(panel)
    page.add_init_script("navigator.mediaDevices.getUserMedia = () => Promise.reject(new Error())")
    page.goto(f"/invitation#{invite(panel.site, 'Ada')[1]}.")  # As a mail program may read it.
    agree(page)
    expect(page.locator("#advice")).to_contain_text("by hand")
    page.get_by_label("Take a photo").set_input_files(__file__)
    expect(page.get_by_role("alert")).to_contain_text("not a photo")
    Image.open(photo_path(5, 2)).save(tmp_path / "me.png")
    page.get_by_label("Take a photo").set_input_files(tmp_path / "me.png")
    for _ in range(4):
        press(page, "Skip this one")
    press(page, "Send")
    expect(page.locator("#sent")).to_be_visible()

    page.goto(f"/invitation#{invite(panel.site, 'Bea')[1]}")
    press(page, "I do not agree")
    press(page, "Say no")
    expect(page.locator("#declined")).to_be_visible()
    assert [links.latest_of(panel.site, name).state for name in ("Ada", "Bea")] == ["waiting", "declined"]


def test_the_admin_is_warned_of_a_duplicate_rejects_it_and_invites_again(enrolled, admin_page):
    send_selfies(enrolled.site, "Ada", (5, 8), (5, 9))
    page = admin_page(enrolled)
    page.goto("/invitations")
    press(page, "Approve")
    expect(page.get_by_role("alert")).to_contain_text("this is ORL 5")
    expect(page.get_by_label("really are a different person")).to_be_visible()
    press(page, "Reject", confirm=True)
    expect(page.locator("#invitations")).to_contain_text("Rejected")
    follow(page, "Ada")
    press(page, "Make a link", confirm=True)
    assert "/invitation#" in scan(page.locator("#invitation article").inner_html()) and fits(page)
    page.goto("/invitations")
    press(page, "Revoke", confirm=True)
    expect(page.locator("#invitations")).to_contain_text("Revoked")


def test_a_folder_of_photos_is_previewed_and_then_enrolled(panel, admin_page, tmp_path):
    people.add(panel.site, COMMAND_LINE, NAME, member_id="17")
    (folder := tmp_path / "photos").mkdir()
    for name, photo in {"17": (5, 1), "17_2": (5, 2), "Jo Kim": (11, 1), "99": (6, 1)}.items():
        shutil.copy(photo_path(*photo), folder / f"{name}.pgm")
    (folder / "17_3.jpg").write_text("not a photo")
    page = admin_page(panel)
    follow(page, "People")
    follow(page, "Add many photos")
    page.get_by_label("Folder").set_input_files(folder)
    expect(page.locator("#plan .badge")).to_have_text(["Left out", "Left out", "On record"])
    page.get_by_label("Add the people who are not on record").check()
    expect(page.locator("#plan .badge")).to_have_text(["Left out", "New person", "On record"])
    press(page, "Enroll")
    expect(page.get_by_role("alert")).to_contain_text("once they have all agreed")
    assert people.count(panel.site) == 1 and fits(page)
    page.get_by_label("They all agree").check()
    press(page, "Enroll")
    expect(page.locator("#summary")).to_have_text("Done. Files enrolled: 3. Files refused: 1.")
    found = {one.name: (one.faces, one.consent_taken_by) for one in people.everybody(panel.site)}
    assert found == {NAME: (2, "admin"), "Jo Kim": (1, "admin")}


def test_photos_that_are_chosen_before_the_pages_script_arrives_are_previewed(panel, admin_page):
    page, held = admin_page(panel), []
    follow(page, "People")
    page.route("**/bulk_photos.js*", lambda route: held.append(route))
    page.get_by_role("link", name="Add many photos").first.click()
    page.locator("#files").set_input_files(photo_path(5, 1))
    wait_until(lambda: page.wait_for_timeout(10) or held).pop().continue_()
    expect(page.locator("#plan .badge")).to_have_text(["Left out"])


def test_done_waits_for_uploads_and_a_duplicates_verdict_is_on_screen(enrolled, admin_page):
    person = people.named(enrolled.site, "ORL 6")
    people.record_consent(enrolled.site, COMMAND_LINE, person.id, "reception")
    page, held = admin_page(enrolled), []
    page.goto(f"/people/{person.id}/enroll")
    page.route("**/photos", lambda route: held.append(route))

    def upload_and_leave(*photos):
        page.locator("#files").set_input_files([photo_path(*photo) for photo in photos])
        follow(page, "Done")
        for _ in photos:
            wait_until(lambda: page.wait_for_timeout(10) or held).pop().continue_()

    press(page, "Upload")
    upload_and_leave((5, 8))
    expect(page.get_by_text("Duplicate?", exact=True)).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("really are a different person")).to_be_in_viewport()
    upload_and_leave((6, 8), (6, 9), (6, 10))
    page.wait_for_url(f"**/people/{person.id}")
    assert people.get(enrolled.site, person.id).faces == person.faces + 3


def test_a_channel_for_alerts_is_added_tested_changed_and_removed(panel, admin_page):
    page = admin_page(panel)
    follow(page, "Admins")
    follow(page, "Alerts")
    page.get_by_label("Name", exact=True).fill("Office")
    page.get_by_label("Apprise address").fill("nonsense")
    press(page, "Add")
    expect(page.get_by_role("alert")).to_contain_text("not an address")
    with mail_server() as server:
        page.get_by_label("Apprise address").fill(server.url)
        press(page, "Add")
        press(page, "Send a test")
        expect(page.locator("#toast")).to_contain_text("took the test alert")
        assert len(server.inbox) == 1 and "duty@" not in page.content() and fits(page)
    press(page, "Send a test")
    expect(page.get_by_role("alert")).to_contain_text("not delivered")
    card = page.get_by_role("region", name="Office")
    card.get_by_text("Change or remove").click()
    card.get_by_label("A member was refused").check()
    press(page, "Save")
    expect(card).to_contain_text("fault, refused")
    card.get_by_text("Change or remove").click()
    press(page, "Remove", confirm=True)
    expect(page.locator("main")).to_contain_text("Alerts go nowhere yet")


def test_each_report_has_its_plot_table_and_file(enrolled, admin_page):
    panel = enrolled
    person = people.add(panel.site, COMMAND_LINE, NAME, member_id="17")
    for days, outcome in enumerate([Outcome.GRANTED] * 2 + [Outcome.REFUSED] * 3):
        time = datetime.now(UTC) - timedelta(days=days)
        log.record(
            panel.site, Event("front", Kind.VISIT, outcome, "outside allowed hours", person.id, time=time)
        )
    page = admin_page(panel)
    follow(page, "Log")
    follow(page, "Reports")
    expect(page.locator("tbody tr").first).to_contain_text(f"{NAME} (17)")
    for name, listing in REPORTS.items():
        follow(page, listing.title)
        expect(page.get_by_role("link", name=listing.title)).to_have_attribute("aria-current", "page")
        with page.expect_download() as download:
            follow(page, "Export CSV")
        assert page.locator("tbody tr").count() == len(download.value.path().read_text().splitlines()) - 1
        assert bool(page.locator(".plot .granted").count()) == (name != "absent") and fits(page)
    follow(page, "Days present")
    page.get_by_label("To").fill("2001-01-01")
    press(page, "Show")
    expect(page.get_by_role("alert")).to_contain_text("before the first")
