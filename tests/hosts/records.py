"""Records for the server, made without photos or slow hashes."""

from datetime import UTC, datetime, timedelta

from accessctl.config.hours import ALWAYS
from accessctl.recognition.model import built_in_model
from accessctl.store import faces
from accessctl.store import passes as pass_queries
from accessctl.store import rules as rule_queries
from accessctl.store.passes import Pass, PassKind


def add_face(site, person_id, template, version=None):
    with site.db.write() as connection:
        version = version or built_in_model().template_version
        return faces.add(connection, person_id, template.hex(), b"a portrait", version, template)


def templates_at(host, person_id, version=None):
    with host.site.db.read() as connection:
        rows = faces.templates_of(connection, [person_id], version or built_in_model().template_version)
    return [template for _, _, template in rows]


def add_pass(site, door, name="Vera Visitor"):
    now = datetime.now(UTC)
    new = Pass(
        f"pass-{door}", name, PassKind.QR, [door], now, now + timedelta(1), None, "an admin", now, None
    )
    with site.db.write() as connection:
        pass_queries.add(connection, new, qr_digest=f"digest-{door}")
    return new.id


def allow(site, group_id, door):
    with site.db.write() as connection:
        return rule_queries.add_rule(connection, group_id, door, ALWAYS, True)
