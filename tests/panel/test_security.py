"""Who may use what, and the guards around signing in."""

import re
import socket
import ssl
import time
from contextlib import ExitStack
from datetime import timedelta

import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.errors import UserError
from accessctl.panel.app import create_app
from accessctl.panel.state import MAX_AT_ONCE, Panel, Slow
from accessctl.site.people import people
from accessctl.site.staff import admins, tokens
from tests.invitations.invited import invite
from tests.panel.running import PASSWORD, running
from tests.support import wait_until

# Written out by hand, so that a route that is opened by mistake fails here. The rest are for admins.
PUBLIC = """
    static sign_in.setup_form sign_in.set_up sign_in.form sign_in.sign_in kiosk.pairing kiosk.pair
    kiosk_app.manifest kiosk_app.worker trust.show trust.certificate invitee.show
"""
INVITED = "invitee.terms invitee.look invitee.send invitee.decline"
ENDS_ACCESS = ("sign_in.sign_out", "invitee.decline")
KIOSK = "kiosk.screen kiosk.view kiosk.scan kiosk.pin"
VIEWER = """
    reports.show reports.export reports_api.get_report reports_api.export_report
    sign_in.sign_out sign_in.account sign_in.change_password dashboard.show doors.view people.search
    doors.show
    people.show people.photo log.show log.export log.entry rules.show model.show people_api.list_people
    people_api.get_person people_api.get_access events_api.list_events events_api.stream_events
    cards_api.list_cards cards_api.list_own_cards passes.show_all passes.show passes_api.list_passes
    passes_api.get_pass
    monitoring_api.health monitoring_api.metrics monitoring_api.openapi
    rules_api.list_groups rules_api.list_hours rules_api.list_holidays rules_api.list_door_rules
"""
ENROLLER = """
    bulk_photos.show bulk_photos.preview bulk_photos.send bulk_photos_api.preview bulk_photos_api.enroll
    invitations.show invitations.invite invitations.invite_unenrolled invitations.revoke
    invitations_api.list_invitations invitations_api.invite invitations_api.revoke
    people.new people.add people.save_details people.issue_pin people.revoke_pin people.remove_photo
    enrollment.show enrollment.consent enrollment.upload enrollment.capture_at_door model.retrain
    enrollment.capture_in_browser people_api.add_person people_api.change_person people_api.enroll
    cards.tap cards.give cards.revoke cards_api.give_card cards_api.revoke_card cards_api.list_unknown_cards
    passes.revoke passes_api.revoke_pass
    people_api.issue_pin people_api.revoke_pin people_api.identify
"""


def routes_of(panel):
    app = create_app(Panel(panel.service))
    for rule in sorted(app.url_map.iter_rules(), key=lambda rule: rule.endpoint in ENDS_ACCESS):
        (method,) = rule.methods - {"HEAD", "OPTIONS"}
        yield rule.endpoint, method, re.sub(r"<[^>]+>", "1", rule.rule)


def test_every_route_as_every_role(panel):
    routes = list(routes_of(panel))
    everything = {endpoint for endpoint, *_ in routes}
    api = {endpoint for endpoint, _, path in routes if path.startswith("/api/")}
    public = set(PUBLIC.split())
    rights = {
        "viewer": set(VIEWER.split()),
        "enroller": set((VIEWER + ENROLLER).split()),
        "admin": everything - set(KIOSK.split()) - set(INVITED.split()),
    }
    kiosk = panel.kiosk()
    kiosk_secret = next(value for name, value in kiosk.cookies.items() if name.endswith("kiosk"))
    callers = [
        (panel.stranger(), set()),
        (panel.stranger(headers={"X-Invitation": invite(panel.site, "Ada")[1]}), set(INVITED.split())),
        (kiosk, set(KIOSK.split())),
        (panel.stranger(headers={"Authorization": f"Bearer {kiosk_secret}"}), set()),
        (
            panel.stranger(
                headers={
                    "Authorization": f"Bearer {tokens.offer_pairing(panel.site, COMMAND_LINE, 'x', 'front')}"
                }
            ),
            set(),
        ),
        *((panel.signed_in(role), allowed - api) for role, allowed in rights.items()),
        (panel.script("sync"), {"roster_api.upsert", "roster_api.import_file"}),
        *((panel.script(role), allowed & api) for role, allowed in rights.items()),
    ]
    for client, allowed in callers:
        client.open("/login")
        reached = set()
        for endpoint, method, path in routes:
            with client.stream(method, path, headers={"X-Requested-With": "fetch"}) as response:
                assert response.status_code < 500, (method, path)
                if response.status_code not in (401, 403):
                    reached.add(endpoint)
        assert reached == allowed | public


def test_a_route_that_names_no_role_is_refused(panel):
    app = create_app(Panel(panel.service))
    app.get("/forgotten")(lambda: "reached")
    assert app.test_client().get("/forgotten").status_code == 403


def test_no_form_is_accepted_without_its_csrf_token(panel):
    admin, kiosk = panel.signed_in(), panel.kiosk()
    for endpoint, method, path in routes_of(panel):
        if method != "GET" and not path.startswith("/api/") and endpoint not in INVITED.split():
            client = kiosk if endpoint in KIOSK.split() else admin
            response = client.post(path, headers={"X-CSRFToken": "stale"})
            assert (response.status_code, "out of date" in response.text) == (400, True), path


def test_the_first_admin_needs_the_token_and_it_works_once(panel):
    token = panel.console[-1].rpartition("=")[2]
    client = panel.stranger()
    assert token not in client.open("/").text
    fields = {"password": PASSWORD, "again": PASSWORD}
    for wrong in ("", "AAAA"):
        assert client.submit("/setup", token=wrong, name="first", **fields).status_code == 400
    client.do("/setup", token=token, name="first", **fields)
    client.open("/")
    assert client.submit("/setup", token=token, name="second", **fields).status_code == 400
    assert [admin.name for admin in admins.everybody(panel.site, COMMAND_LINE)] == ["first"]


def test_guessing_is_stopped_even_if_the_next_guess_is_right(panel):
    panel.signed_in()
    client = panel.stranger()
    assert [client.sign_in("Admin", "wrong").status_code for _ in range(6)] == [400] * 5 + [429]
    assert client.sign_in("admin").status_code == 429


def test_a_password_reset_lifts_the_throttle(panel):
    panel.signed_in()
    client = panel.stranger()
    assert [client.sign_in("admin", "wrong").status_code for _ in range(6)][-1] == 429
    admins.set_password(panel.site, COMMAND_LINE, admins.named(panel.site, "admin").id, PASSWORD)
    assert client.sign_in("admin").status_code == 200


def test_sessions_end_on_a_new_password_on_signing_out_and_with_age(panel, monkeypatch):
    here, elsewhere = panel.signed_in(), panel.signed_in()
    assert here.submit(
        "/account", current="wrong", password="a new password", again="a new password"
    ).is_error
    here.do("/account", current=PASSWORD, password="a new password", again="a new password")
    assert (here.open("/people").url.path, elsewhere.open("/people").url.path) == ("/people", "/login")
    copied = panel.stranger(cookies=dict(here.cookies))
    here.do("/logout")
    assert copied.open("/people").url.path == "/login"
    monkeypatch.setattr(admins, "SESSION_LENGTH", timedelta(0))
    assert here.sign_in("admin", "a new password").is_success
    assert here.open("/people").url.path == "/login"


def test_the_last_admin_stays_and_a_change_of_role_holds_at_once(panel):
    admin, enroller = panel.signed_in(), panel.signed_in("enroller")
    own, other = (admins.named(panel.site, name).id for name in ("admin", "enroller"))
    assert admin.submit(f"/admins/{own}/remove").status_code == 400
    assert admin.submit(f"/admins/{own}/role", role="viewer").status_code == 400
    admin.do(f"/admins/{other}/role", role="viewer")
    assert enroller.get("/people/new").status_code == 403
    admin.do(f"/admins/{other}/remove")
    assert enroller.open("/").url.path == "/login"


def test_signing_in_leads_only_to_this_panel(panel):
    client = panel.signed_in()
    for wanted, expected in (
        ("/log?door=front", "/log?door=front"),
        ("//other.test", "/"),
        ("/\\other.test", "/"),
    ):
        client.open("/login")
        assert client.do(f"/login?next={wanted}", name="admin", password=PASSWORD).json() == {"go": expected}


def test_headers_hosts_and_sizes(panel):
    client = panel.signed_in()
    page = client.get("/")
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert "unsafe" not in page.headers["Content-Security-Policy"]
    assert page.headers["Cache-Control"] == "no-store"
    assert client.get("/login", headers={"Host": "other.test"}).status_code == 400
    assert client.get("/login", headers={"Host": "localhost:1"}).status_code == 200
    assert client.post("/login", content=iter([b"name=x"])).status_code == 411
    with socket.create_connection(("127.0.0.1", client.base_url.port)) as connection:
        connection.sendall(
            b"POST /api/v1/identify HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100000001\r\n\r\n"
        )
        assert b" 413 " in connection.recv(100)


def test_streams_are_bounded_and_do_not_hold_up_a_stop(site):
    with ExitStack() as streams:
        with running(site) as panel:
            script, most = panel.script(), MAX_AT_ONCE[Slow.STREAM]
            opened = [
                streams.enter_context(script.stream("GET", "/api/v1/events/stream")) for _ in range(most + 1)
            ]
            assert [response.status_code for response in opened] == [200] * most + [503]
            assert script.get("/api/v1/health").is_success
            opened[0].close()

            def is_admitted():
                with script.stream("GET", "/api/v1/events/stream") as response:
                    return response.is_success

            wait_until(is_admitted)
            silent = streams.enter_context(socket.create_connection(("127.0.0.1", script.base_url.port), 5))
            time.sleep(0.1)
        assert silent.recv(100) == b""


def test_any_other_address_gets_tls_and_keeps_its_certificate(site):
    # Not the loopback address by name, and yet on this machine alone.
    with running(site, rest='host = "127.0.0.2"') as panel:
        assert panel.address.startswith("https://127.0.0.2:")
        trusting = panel.stranger(
            verify=ssl.create_default_context(cafile=site.gallery_folder / "authority.crt")
        )
        with socket.create_connection(("127.0.0.2", trusting.base_url.port)):
            assert "Secure" in trusting.get("/setup", timeout=5).headers["Set-Cookie"]
        assert "https://" in trusting.get(panel.address.replace("https", "http")).text
        assert panel.signed_in().get("/").is_success
        fingerprint = panel.console[1]
    with running(site, rest='host = "127.0.0.2"') as panel:
        assert panel.console[1] == fingerprint


@pytest.mark.parametrize(("proxy", "status"), [("127.0.0.1", 200), ("127.0.0.9", 403)])
def test_only_the_declared_proxy_is_served(site, proxy, status):
    with running(site, rest=f'proxy = "{proxy}"\nnames = ["door.test"]') as panel:
        headers = {
            "X-Forwarded-Host": "door.test",
            "X-Forwarded-For": "127.0.0.9",
            "X-Forwarded-Proto": "https",
        }
        client = create_app(Panel(panel.service)).test_client()
        assert client.get("/setup", headers=headers).status_code == status


def test_a_taken_port_is_explained(site):
    with socket.create_server(("127.0.0.1", 0)) as other:
        site.config_file.write_text(f"panel.port = {other.getsockname()[1]}")
        assert site.settings
        with pytest.raises(UserError, match="another program has that port"), running(site):
            pass


def test_no_page_or_error_shows_a_secret(site, monkeypatch):
    lock = 'lock = { kind = "tasmota", host = "127.0.0.1:%d", password = "hush-hush" }'
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with running(site, lock % closed.getsockname()[1]) as panel:
            admin, script = panel.signed_in(), panel.script()
            refusal = admin.submit("/doors/front/unlock")
            assert "did not confirm" in refusal.text
            wait_until(lambda: "notice bad" in admin.get("/").text)
            monkeypatch.setattr(people, "existing", lambda *_: {}["hush-hush"])
            seen = [refusal, admin.get("/people/1"), script.get("/api/v1/people/1")]
            assert [response.status_code for response in seen] == [400, 500, 500]
            for _, method, path in routes_of(panel):
                if method == "GET" and "stream" not in path:
                    seen.append((script if "/api/" in path else admin).get(path))
            text = "".join(response.text for response in seen)
            for secret in (
                "hush-hush",
                "argon2",
                PASSWORD,
                script.headers["Authorization"][7:],
                admins.cookie_key(site),
            ):
                assert secret not in text
