"""Schemathesis makes requests from the API's own description, and checks the answers against it."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from accessctl.actor import COMMAND_LINE
from accessctl.site import log
from accessctl.site.people import people
from accessctl.store.events import Event, Kind, Outcome

schemathesis = pytest.importorskip("schemathesis")

from schemathesis.specs.openapi import checks  # noqa: E402

EXAMPLES = 30
CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.mark.parametrize("mode", list(schemathesis.GenerationMode))
def test_every_operation_answers_as_described(panel, monkeypatch, mode):
    """The same code gets the same examples, since conftest.py seeds Hypothesis."""
    monkeypatch.setenv("no_proxy", "*")
    script = panel.script()
    schema = schemathesis.openapi.from_dict(script.get("/api/v1/openapi.json").json())
    schema.validate()
    schema.config.generation.update(with_security_parameters=False)
    token = {"Authorization": script.headers["Authorization"]}
    log.record(panel.site, Event("front", Kind.VISIT, Outcome.REFUSED, "unknown", score=0.1))
    # The stream never ends, and has a test of its own.
    operations = [found.ok() for found in schema.exclude(path_regex="stream$").get_all_operations()]
    statuses = {}

    def exercise(operation):
        somebody = people.add(panel.site, COMMAND_LINE, operation.label, consent_taken_by="reception")
        # Only JSON keeps its types. In a query or a form, a wrong value often arrives as valid text.
        takes_json = any(body.media_type == "application/json" for body in operation.body)
        strictness = [checks.negative_data_rejection] * takes_json

        @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(mode), st.booleans())
        def check(case, is_known):
            if is_known and "person_id" in (case.path_parameters or {}) and mode.is_positive:
                case.path_parameters["person_id"] = somebody.id
            response = case.call_and_validate(panel.address, headers=token, checks=CHECKS + strictness)
            statuses.setdefault(operation.label, set()).add(response.status_code)

        check()

    for operation in operations:
        if mode.is_positive or operation.body or operation.query:
            exercise(operation)
    if mode.is_positive:
        assert [label for label, seen in statuses.items() if min(seen) >= 300] == []
    assert len(statuses) >= (len(operations) if mode.is_positive else 6)
