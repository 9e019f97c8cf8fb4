"""Schemathesis makes requests from the API's own description, and checks the answers against it."""

from datetime import date
from uuid import uuid4

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from accessctl.actor import COMMAND_LINE
from accessctl.config.hours import ALWAYS
from accessctl.site import log
from accessctl.site.alerts import channels, sending
from accessctl.site.cards import cards
from accessctl.site.passes import passes
from accessctl.site.passes.passes import Order, PassKind
from accessctl.site.people import people, rules
from accessctl.store.events import Event, Kind, Outcome
from tests.invitations.invited import invite, send_selfies
from tests.panel.running import running

schemathesis = pytest.importorskip("schemathesis")

from schemathesis.specs.openapi import checks  # noqa: E402

EXAMPLES = 30
CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def panel(site):
    with running(site, "api_unlock = true") as panel:
        yield panel


def _holiday(site):
    rules.add_holiday(site, COMMAND_LINE, date(2030, 5, 1), "May Day")
    return "2030-05-01"


def _group(site):
    return rules.add_group(site, COMMAND_LINE, f"Group {uuid4()}")


def _person(site):
    return people.add(site, COMMAND_LINE, f"Person {uuid4()}", consent_taken_by="reception").id


def _channel(site):
    return channels.add(site, COMMAND_LINE, f"Channel {uuid4()}", "json://127.0.0.1/").id


# Chance finds no id, so half of the valid requests are given real ones. Each makes one on the site.
PATH_VALUES = {
    "person_id": _person,
    "group": _group,
    "channel_id": _channel,
    "invitation_id": lambda site: send_selfies(site, f"Person {uuid4()}", (5, 1)),
    "selfie": lambda site: 1,
    "report": lambda site: "attendance",
    "hours_id": lambda site: rules.add_rule(site, COMMAND_LINE, _group(site), None, ALWAYS, True),
    "day": _holiday,
    "card_id": lambda site: cards.give(site, COMMAND_LINE, _person(site), str(uuid4().int)).id,
    "pass_id": lambda site: passes.issue(site, COMMAND_LINE, Order("V", ["front"], PassKind.QR, "1h"))[0].id,
    "door_id": lambda site: "front",
}
# For an operation that needs other values than the rest.
OWN_PATHS = {
    "DELETE /api/v1/invitations/{invitation_id}": lambda site: {"invitation_id": invite(site, "Bea")[0]},
}
# The same for a body that chance seldom gets right.
BODIES = {
    "POST /api/v1/photos/preview": lambda site: {"files": ["Ann.jpg", "Bo/1.jpg"]},
    "POST /api/v1/invitations": lambda site: {"people": [_person(site)]},
    "POST /api/v1/invitations/{invitation_id}/approve": lambda site: {"look_alike": True},
    "POST /api/v1/alarms/acknowledge": lambda site: {"door": "front"},
    "POST /api/v1/people": lambda site: {"name": "Ann", "member_id": "17", "groups": ["members"]},
    "PATCH /api/v1/people/{person_id}": lambda site: {
        "valid_until": "2030-05-01",
        "valid_until_time": "18:00",
    },
    "POST /api/v1/roster": lambda site: {"people": [{"member_id": 5, "name": "Bo", "groups": ["Night"]}]},
    "POST /api/v1/roster/file": lambda site: {"file": b"Name\nCy"},
    "POST /api/v1/people/{person_id}/cards": lambda site: {"number": "0004567890"},
    "POST /api/v1/passes": lambda site: {"name": "V", "doors": ["front"], "kind": "qr", "ends_at": "1h"},
    "PUT /api/v1/doors/{door_id}/hold": lambda site: {"until": "1h"},
    "POST /api/v1/hours": lambda site: {"group": _group(site), "hours": "mon 09:00-17:00"},
    "POST /api/v1/holidays": lambda site: {"day": "2030-12-25"},
}


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
def test_every_operation_answers_as_described(panel, monkeypatch, mode):
    """The same code gets the same examples, since conftest.py seeds Hypothesis."""
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(sending, "send", lambda *message: None)
    script = panel.script()
    schema = schemathesis.openapi.from_dict(script.get("/api/v1/openapi.json").json())
    schema.validate()
    schema.config.generation.update(with_security_parameters=False)
    token = {"Authorization": script.headers["Authorization"]}
    log.record(panel.site, Event("front", Kind.VISIT, Outcome.REFUSED, "unknown", score=0.1))
    # These have tests of their own. The stream never ends, and a random address could be anybody's.
    schema = schema.exclude(path_regex="stream$").exclude(name="POST /api/v1/alerts")
    # These can succeed only on PostgreSQL with TLS, which tests/hosts has.
    schema = schema.exclude(path_regex="/hosts/").exclude(name="POST /api/v1/hosts")
    operations = [found.ok() for found in schema.get_all_operations()]
    statuses = {}

    def exercise(operation):
        path = {
            name: make(panel.site) for name, make in PATH_VALUES.items() if f"{{{name}}}" in operation.path
        }
        path |= OWN_PATHS[operation.label](panel.site) if operation.label in OWN_PATHS else {}
        body = BODIES[operation.label](panel.site) if operation.label in BODIES else None
        # Only JSON keeps its types. In a query or a form, a wrong value often arrives as valid text.
        takes_json = any(body.media_type == "application/json" for body in operation.body)
        strictness = [checks.negative_data_rejection] * takes_json

        @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(mode), st.booleans())
        def check(case, is_known):
            if is_known and mode.is_positive:
                case.path_parameters = (case.path_parameters or {}) | path
                case.body = body or case.body
            response = case.call_and_validate(panel.address, headers=token, checks=CHECKS + strictness)
            statuses.setdefault(operation.label, set()).add(response.status_code)

        check()

    for operation in operations:
        if mode.is_positive or operation.body or operation.query:
            exercise(operation)
    if mode.is_positive:
        assert [label for label, seen in statuses.items() if min(seen) >= 300] == []
    assert len(statuses) >= (len(operations) if mode.is_positive else 6)
