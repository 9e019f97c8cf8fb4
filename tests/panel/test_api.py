import io
import json
import zipfile

from prometheus_client.parser import text_string_to_metric_families

from accessctl.actor import COMMAND_LINE
from accessctl.site import log
from accessctl.site.people import people
from accessctl.site.staff import tokens
from accessctl.store.events import Event, Kind, Outcome
from tests.faces import STRANGER, photo_path

API = "/api/v1"
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def files_of(person, *numbers):
    return [("file", (f"{number}.pgm", photo_path(person, number).read_bytes())) for number in numbers]


def log_one(site, reason):
    return log.record(site, Event("front", Kind.VISIT, Outcome.REFUSED, reason))


def test_a_person_from_enrollment_to_erasure(panel):
    script = panel.script()
    added = script.post(f"{API}/people", json={"name": "ORL 5", "valid_until": "2099-01-31"})
    assert added.status_code == 201
    own = f"{API}/people/{added.json()['id']}"
    assert "consent" in script.post(f"{own}/photos", files=files_of(5, 1)).json()["error"]
    files = [*files_of(5, *range(1, 8)), ("file", ("notes.txt", b"no photo"))]
    receipts = script.post(f"{own}/photos", files=files, data={"consent_taken_by": "HR"}).json()
    assert [receipt["accepted"] for receipt in receipts] == [True] * 7 + [False]
    found = script.post(f"{API}/identify", files=files_of(5, 8) + files_of(26, 8)).json()
    assert [face["person"] for face in found] == ["ORL 5", None]

    changed = script.patch(own, json={"suspended": True, "groups": []}).json()
    assert (changed["suspended"], changed["groups"], changed["valid_until"]) == (True, [], "2099-01-31")
    assert script.get(f"{API}/people?q=orl").json() == {"people": [changed], "total": 1}
    assert script.post(f"{own}/pin").json()["pin"].isdigit()
    with zipfile.ZipFile(io.BytesIO(script.get(f"{own}/export").content)) as archive:
        record = json.loads(archive.read("person.json"))
        assert archive.read("photos/7.jpg").startswith(b"\xff\xd8")
    assert (record["name"], record["consent_taken_by"]) == ("ORL 5", "HR")
    assert {"suspended", "issued a PIN", "enrolled photos"} < {
        change["action"] for change in record["changes"]
    }

    assert script.delete(own).status_code == 204
    assert script.get(own).status_code == 404
    assert script.post(f"{API}/identify", files=files_of(5, 8)).json()[0]["candidate"] is None


def test_somebody_elses_photo_needs_an_admins_word(enrolled):
    address = f"{API}/people/{people.named(enrolled.site, 'ORL 5').id}/photos"
    enroller, files, form = enrolled.script("enroller"), files_of(STRANGER, 1), {"consent_taken_by": "HR"}
    assert enroller.post(address, files=files, data=form).json()[0]["unlike_others"]
    form["same_person"] = "true"
    assert enroller.post(address, files=files, data=form).status_code == 403
    assert enrolled.script().post(address, files=files, data=form).json()[0]["accepted"]


def test_bad_requests_say_why_and_change_nothing(panel):
    script, person = panel.script(), people.add(panel.site, COMMAND_LINE, "Kept")
    own = f"{API}/people/{person.id}"
    for body, cause in (
        ({"name": "New", "suspend": True}, "suspend"),
        ({"name": "New", "suspended": "no"}, "suspended"),
        ({"name": "New", "groups": ["none"]}, "no such group"),
        ({"name": "New", "valid_from": "2027-02-02", "valid_until": "2027-02-01"}, "before"),
        ({"name": " "}, "empty"),
        ([], "dictionary"),
        ({"valid_until": 1893456000}, "valid_until"),
        ({"valid_until": "0027-01-31"}, "mistyped"),
    ):
        assert cause in script.patch(own, json=body).json()["error"]
    assert "JSON" in script.patch(own, content=b"[" * 50_000).json()["error"]
    assert panel.script("enroller").patch(own, json={"name": "New", "suspended": False}).status_code == 403
    assert people.get(panel.site, person.id) == person
    assert script.patch(own, content='{"name": "Kept"}', headers=FORM).json()["name"] == "Kept"
    for taken_by, status in (("1234", 200), ("null", 200), ("[" * 5000, 400)):
        form = {"consent_taken_by": taken_by, "look_alike": ""}
        assert script.post(f"{own}/photos", files=files_of(5, 1), data=form).status_code == status
        assert status == 400 or people.get(panel.site, person.id).consent_taken_by == taken_by
    assert script.get(f"{API}/people", params={"q": "a" * 60_000}).json()["total"] == 0
    for query in ("limit=0", f"before={10**30}", "since=soon", "outcome=maybe"):
        assert script.get(f"{API}/events?{query}").status_code == 400


def test_events_are_paged_without_gaps(panel):
    script, numbers = panel.script("viewer"), [log_one(panel.site, "unknown").number for _ in range(7)]
    seen, query = [], {"limit": 3, "outcome": "refused", "before": ""}
    while query["before"] is not None:
        page = script.get(f"{API}/events", params=query).json()
        seen += [event["number"] for event in page["events"]]
        query["before"] = page["next_before"]
    assert seen == numbers[::-1]


def test_a_stream_resumes_follows_and_ends_with_its_token(panel):
    first, _ = log_one(panel.site, "seen"), log_one(panel.site, "missed")
    resuming = {"Last-Event-ID": str(first.number)}
    with panel.script("viewer").stream(
        "GET", f"{API}/events/stream?outcome=refused", headers=resuming
    ) as stream:
        reasons = (json.loads(line[5:])["reason"] for line in stream.iter_lines() if line.startswith("data:"))
        assert next(reasons) == "missed"
        log_one(panel.site, "new")
        assert next(reasons) == "new"
        tokens.revoke(panel.site, COMMAND_LINE, tokens.named(panel.site, "viewer script").id)
        assert list(reasons) == []


def test_health_metrics_and_the_description(enrolled):
    script = enrolled.script("viewer")
    enrolled.visit(26)
    assert script.get(f"{API}/health").json()["doors"][0]["camera_ok"]
    families = text_string_to_metric_families(script.get(f"{API}/metrics").text)
    values = {(sample.name, *sample.labels.values()): sample.value for f in families for sample in f.samples}
    assert values["accessctl_people",] == 3
    assert values["accessctl_events_total", "front", "visit", "refused"] == 1

    described = script.get(f"{API}/openapi.json").json()
    assert set(described["paths"][f"{API}/people/{{person_id}}"]) == {"get", "patch", "delete"}
    assert described["paths"][f"{API}/people"]["post"]["security"] == [{"token": ["enroller"]}]
    schemas = described["components"]["schemas"]
    assert set(schemas["Member"]["properties"]) == set(script.get(f"{API}/people").json()["people"][0])
    assert set(schemas["Entry"]["properties"]) == set(script.get(f"{API}/events").json()["events"][0])
