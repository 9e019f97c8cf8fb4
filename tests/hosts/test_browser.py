"""The pages for door hosts in a real browser, on a phone and on a desktop."""

import os
from pathlib import Path

import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.demo.visitors import visitor
from accessctl.site.hosts import registry
from accessctl.site.hosts.membership import Membership
from tests.hosts.live import fall_silent, start_host, start_server
from tests.panel.chromium import DESKTOP, PHONE, chromium, new_page
from tests.panel.running import PASSWORD

expect = pytest.importorskip("playwright.sync_api").expect
MANY = int(os.environ.get("ACCESSCTL_TEST_DOORS", 8))


def check(page, name):
    """Nothing is wider than the screen, at either size. ACCESSCTL_SCREENSHOTS names a folder for pictures."""
    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], name
        if folder := os.environ.get("ACCESSCTL_SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{size['width']}.png"), full_page=True)


def agree(page, button):
    button.click()
    page.get_by_role("button", name="Go ahead").click()


def test_an_admin_adds_watches_locks_down_and_removes_hosts(building):
    server, faults = start_server(building), []
    server.signed_in()
    person, host = building.person("Ada"), start_host(building)
    host.camera.picture = visitor(5)
    expect.set_options(timeout=60_000)
    with chromium() as browser:
        page = new_page(browser, server.address, faults, viewport=PHONE)
        page.set_default_timeout(120_000)
        page.goto("/hosts")
        page.get_by_label("Name").fill("admin")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.get_by_label("Host name").fill("north")
        page.get_by_label("The ids of its doors").fill("lab")
        page.get_by_role("button", name="Get a join code").click()
        expect(page.get_by_role("alert").filter(has_text="already belongs")).to_be_visible()
        page.get_by_label("The ids of its doors").fill("shop")
        page.get_by_role("button", name="Get a join code").click()
        assert Membership.from_code(page.locator("#join-code").inner_text()).doors == ["shop"]
        expect(page.locator("#hosts")).to_contain_text("Not joined")
        check(page, "hosts")

        page.goto("/")
        lab = page.get_by_role("region", name="Wet lab")
        expect(lab.locator("canvas.showing")).to_be_visible()
        check(page, "three-doors")
        host.camera.picture = None
        fall_silent(building, host)
        expect(lab.locator("canvas.showing")).to_have_count(0)
        agree(page, page.locator("#every-mode").get_by_role("button", name="Lockdown"))
        expect(page.locator("#unreached")).to_contain_text("not yet reached the host lab")
        expect(lab).to_contain_text("Lockdown pending")

        for first in range(3, MANY, 4):
            rooms = [f"room_{number}" for number in range(first, min(first + 4, MANY))]
            registry.add(building.site, COMMAND_LINE, f"host-{first}", rooms)
        page.reload()
        check(page, "many-doors")
        expect(page.locator("#door-list li").first).to_contain_text("Lockdown pending")
        agree(page, page.get_by_role("button", name="The same people as at every door"))
        expect(page.locator("#new-doors")).to_have_count(0)
        page.get_by_label("Find a door or a host").fill("wet")
        expect(page.locator("#door-list li:visible")).to_have_count(1)
        page.locator("#door-list li:visible a").click()
        expect(page.get_by_text("its state is not known")).to_be_visible()
        check(page, "silent-door")
        for name, address in {"person": f"/people/{person}", "passes": "/passes", "rules": "/rules"}.items():
            page.goto(address)
            check(page, name)

        page.goto(f"/hosts/{host.id}")
        check(page, "host")
        agree(page, page.get_by_role("button", name="Remove"))
        expect(page.locator("#hosts")).to_contain_text("Removed")
        host.network.heal()
        expect(page.locator("#hosts")).to_contain_text("Wiped")
        check(page, "many-hosts")
    assert faults == []
