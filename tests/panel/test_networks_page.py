from tests.panel.running import running
from tests.support import wait_until


def test_an_admin_downloads_the_networks_and_sees_the_progress(panel, mirror):
    panel.service.fetcher.published = [mirror.publish("Net", "held")]
    admin, enroller = panel.signed_in(), panel.signed_in("enroller")
    assert 'href="/model">See the networks' in admin.get("/start").text
    assert "Missing" in admin.get("/model").text
    assert "Download now" not in enroller.get("/model").text
    assert (enroller.submit("/model/fetch").status_code, mirror.asked) == (403, [])
    admin.do("/model/fetch")
    wait_until(lambda: 'max="200" value="100"' in admin.get("/model").text)
    mirror.released.set()
    wait_until(lambda: "Present" in admin.get("/model").text)
    assert "Download now" not in admin.get("/model").text
    assert "started fetching networks" in admin.get("/admins/audit").text.lower()


def test_a_failure_is_explained_and_raises_no_alarm(panel, mirror):
    panel.service.fetcher.published = [mirror.publish("Net", "gone")]
    admin = panel.signed_in()
    admin.do("/model/fetch")
    wait_until(lambda: "answered 404" in admin.get("/model").text)
    assert "Download now" in admin.get("/model").text
    assert "fetching" not in [alarm.name for alarm in panel.service.alarms.active()]


def test_a_site_that_never_downloads_has_no_button(site):
    with running(site, rest="[networks]\ndownload = 'never'") as panel:
        page = panel.signed_in().get("/model").text
    assert ("Download now" in page, "model fetch --from" in page) == (False, True)
