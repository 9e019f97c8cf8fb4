"""What the holder of a host's password can and cannot do at the server, and how that ends."""

import json
from datetime import UTC, datetime

import psycopg
import pytest
from psycopg.errors import InsufficientPrivilege

from accessctl.actor import COMMAND_LINE, Actor, Role
from accessctl.errors import ForbiddenError, UserError
from accessctl.policy.decision import Refusal
from accessctl.policy.request import Way
from accessctl.recognition.model import built_in_model
from accessctl.site import log
from accessctl.site.doors import alarms, decisions
from accessctl.site.hosts import intake, joining, pictures, registry
from accessctl.site.hosts.membership import Membership
from accessctl.site.people import people
from accessctl.site.site import Site
from accessctl.store.events import Kind, Outcome, Relay
from accessctl.store.hosts import exchange, installing
from accessctl.store.postgres_address import ServerAddress
from tests.hosts.records import add_face
from tests.rigs.postgres import Cluster, name_in


def log_in_as(host):
    connection = ServerAddress(
        joining.membership(host.site).url(host.site.gallery_folder / "server.pem")
    ).connect()
    connection.call = lambda call, *values: connection.execute(f"SELECT link.{call}", values).fetchone()[0]
    return connection


@pytest.fixture
def thief(host):
    with log_in_as(host) as connection:
        yield connection


def entry(door, **more):
    values = {"id": "made-up", "time": datetime.now(UTC).isoformat(), "kind": "card", "outcome": "refused"}
    return json.dumps({"door": door, "reason": "made up", **values, **more})


def deliver(building, thief, *lines):
    """Gives the events that it adds to the log."""
    before, changes = log.newest_number(building.site), thief.call("changes('')")
    after = thief.call("report('', '{}')")["received"]
    assert thief.call("deliver(%s, %s, %s, %s)", after, str(before), changes["erasures"], "\n".join(lines))
    intake.take_in(building.site)
    return log.written_after(building.site, before)


def test_the_role_has_no_right_on_any_table(building, thief):
    query = "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname IN ('public', 'link')"
    tables = [name for (name,) in building.cluster.sql(query, name_in(building.url))]
    assert {"public.admins", "public.tokens", "public.facts", "public.events", "link.orders"} < set(tables)
    for table in tables:
        for statement in ("SELECT FROM {}", "INSERT INTO {} DEFAULT VALUES", "DELETE FROM {}", "TRUNCATE {}"):
            with pytest.raises(InsufficientPrivilege):
                thief.execute(statement.format(table))
        rights = "SELECT has_any_column_privilege(%s, 'SELECT, INSERT, UPDATE, REFERENCES')"
        assert thief.execute(rights, [table]).fetchone() == (False,)


def test_the_role_can_make_nothing_and_become_nobody(building, thief):
    other = installing.role_of(building.add_host("shop").id)
    for statement in (
        *(f"SET ROLE {role}" for role in (other, "accessctl")),
        f"SET SESSION AUTHORIZATION {other}",
        f"ALTER ROLE {other} PASSWORD 'mine'",
        *(f"CREATE TABLE {schema}.mine ()" for schema in ("public", "link", "pg_temp")),
        "CREATE SCHEMA mine",
        "CREATE ROLE mine",
        "SELECT * FROM pg_authid",
        "SELECT link.revise()",
        "SELECT link.rules_of('any')",
        "DO $$ BEGIN LOCK TABLE alembic_version; END $$",
    ):
        with pytest.raises(InsufficientPrivilege):
            thief.execute(statement)


def test_it_reads_only_those_whom_its_doors_admit(building):
    ann = building.person("Ann")
    face = add_face(building.site, ann, b"template")
    admitting, closed = building.add_host("lab"), building.add_host("vault", shares_rules=False)
    for host, expected in ((admitting, 1), (closed, 0)):
        with log_in_as(host) as thief:
            asked = ([face], built_in_model().template_version)
            assert len(thief.execute("SELECT * FROM link.templates(%s, %s)", asked).fetchall()) == expected
            assert len(thief.call("changes('')")["rows"]["people"] or ()) == expected


def test_it_cannot_log_for_another_door_or_pass_for_an_admin(building, thief):
    building.add_host("shop")
    forged = deliver(
        building,
        thief,
        entry("shop", id="a", relay="fired"),
        entry("front", id="b", kind="alarm", outcome="notice", decided_by="forced"),
        entry("lab", id="c", kind="mode", outcome="notice"),
        entry("lab", id="d", outcome="granted"),
        entry(None, id="e", relay="fired"),
    )
    assert [(event.door, event.outcome, event.decided_by) for event in forged] == 5 * [
        (None, Outcome.ALARM, "host lab")
    ]
    [own] = deliver(building, thief, entry("lab", kind="alarm", outcome="notice", actor="an admin"))
    assert (own.door, own.actor) == ("lab", None)


def test_it_cannot_change_another_hosts_event_or_rewrite_its_own(building, host, thief):
    shop, ann = building.add_host("shop"), building.person("Ann")
    building.settle()
    theirs, own = shop.ask(ann), host.ask(ann)
    decisions.note_answer(host.site, own.with_relay(Relay.FIRED))
    building.settle()
    before = building.log()
    changed = (
        entry("lab", id=theirs.id, relay="failed", opened=True),
        entry("lab", id=own.id, relay="failed"),
    )
    assert deliver(building, thief, *changed) == []
    assert building.log() == before


def test_it_cannot_clear_another_doors_alarm(building, thief):
    shop = building.add_host("shop")
    alarms.record(shop.site, log.Event("shop", Kind.ALARM, Outcome.ALARM, "forced", decided_by=alarms.FORCED))
    building.settle(shop)
    deliver(building, thief, entry("shop", kind="alarm", outcome="notice", decided_by=alarms.FORCED))
    assert [alarm.door for alarm in alarms.unacknowledged(building.site)] == ["shop"]


def test_entries_that_cannot_be_read_stop_no_others(building, thief):
    bad = ["", "{", "[" * 5000, entry("lab", score=float("nan")), entry("lab", face_size=10**30)]
    odd = entry("lab", time="0001-01-01T00:00:00+14:00", reason="\0" + "x" * 9000, person_id="nobody")
    taken, complaint = deliver(building, thief, *bad, odd)
    assert (taken.time.date(), len(taken.reason), taken.person_id) == (datetime.now(UTC).date(), 600, None)
    assert complaint.reason == "the host lab sent entries that could not be read: 5"
    with pytest.raises(psycopg.errors.CheckViolation):
        deliver(building, thief, "x" * 8_000_001)


def test_it_can_neither_take_another_doors_order_nor_show_its_picture(building, thief):
    shop = building.add_host("shop")
    with building.site.db.write() as connection:
        exchange.add_order(connection, "order", shop.id, "shop", "an admin", 60)
    assert pictures.latest(building.site, "shop") is None
    answer = thief.call("report('', '{}')")
    assert answer["orders"] == answer["watches"] == []
    assert not thief.call("show('shop', false, 'forged', '{}')")
    with building.site.db.read() as connection:
        assert exchange.is_waiting(connection, "order")


def test_a_transaction_that_it_leaves_open_holds_up_nobody(building, host, thief):
    shop, ann = building.add_host("shop"), building.person("Ann")
    with building.site.db.write() as connection:
        exchange.add_order(connection, "order", host.id, "lab", "an admin", 60)
    pictures.latest(building.site, "lab")
    host.link.close()
    thief.execute("BEGIN")
    after, erasures = thief.call("report('', '{}')")["received"], thief.call("changes('')")["erasures"]
    assert thief.call("deliver(%s, 'b', %s, 'd')", after, erasures)
    thief.call("show('lab', false, 'picture', '{}')")
    thief.execute("ALTER ROLE CURRENT_USER PASSWORD 'mine'")
    people.change(building.site, COMMAND_LINE, ann, suspended=True)
    shop.ask(way=Way.EXIT)
    registry.tidy(building.site)
    building.settle(shop)
    assert shop.answer(ann) == Refusal.SUSPENDED
    registry.remove(building.site, COMMAND_LINE, host.id)
    with pytest.raises(psycopg.OperationalError):
        thief.execute("SELECT pg_sleep(20)")
    thief.close()


def test_a_removed_host_can_only_learn_that_it_was_removed(building, host):
    registry.remove(building.site, COMMAND_LINE, host.id)
    with log_in_as(host) as thief:
        assert thief.call("hello('any')") == {"standing": "removed"}
        for call in (
            *("changes('')", "report('', '')", "deliver(NULL, '', '', '')", "templates('{}', '')"),
            *("file_part('', 0, 1)", "erased('{}')", "show('lab', false, '', '')"),
        ):
            with pytest.raises(InsufficientPrivilege):
                thief.call(call)
        registry.forget(building.site, COMMAND_LINE, host.id)
        with pytest.raises(psycopg.OperationalError):
            thief.execute("SELECT pg_sleep(20)")
        thief.close()
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        log_in_as(host)


def test_a_removed_host_wipes_its_copy_at_the_next_contact(building, host):
    ann = building.person("Ann Member")
    add_face(building.site, ann, b"the template of Ann")
    building.settle()
    host.network.cut()
    host.ask(ann, is_verified=False, portrait=b"the picture of Ann")
    (backups := host.site.gallery_folder / "backups").mkdir()
    (backups / "before-upgrade.zip").write_text("Ann Member")
    registry.remove(building.site, COMMAND_LINE, host.id)
    password = joining.membership(host.site).password.encode()
    host.network.heal()
    host.await_fault("was removed")
    assert not any(map(host.holds, (b"Ann Member", b"template of Ann", b"picture of Ann", password)))
    assert [event.person_id for event in log.everything(host.site, log.EVERYTHING)] == [None]
    assert (host.answer(ann), host.answer(way=Way.EXIT)) == (Refusal.CUT_OFF, "allowed")
    registry.tidy(building.site)
    assert registry.named(building.site, "lab").wiped_at
    assert not building.cluster.sql(f"SELECT FROM pg_roles WHERE rolname = '{installing.role_of(host.id)}'")
    host.join(registry.add(building.site, COMMAND_LINE, "lab", ["lab"]))
    building.settle()
    assert host.answer(ann) == "allowed"


def test_a_wrong_password_wipes_nothing(building, host):
    ann = building.person("Ann")
    building.settle()
    code = registry.new_code(building.site, COMMAND_LINE, host.id)
    unsent = host.ask(ann)
    host.await_fault("password authentication failed")
    assert host.answer(ann) == "allowed"
    host.join(code)
    building.settle()
    assert (building.log("lab")[0].id, building.log("lab")[0].person) == (unsent.id, "Ann")


def test_a_host_talks_only_to_the_server_of_its_code(building, tmp_path):
    joined = Membership.from_code(registry.add(building.site, COMMAND_LINE, "lab", ["lab"]))
    site = Site(tmp_path / "host")
    for tls, words in ((True, "certificate verify failed"), (False, "does not support SSL")):
        with Cluster(tls=tls) as other, pytest.raises(UserError, match=words):
            joining.join(site, joined.model_copy(update={"address": f"127.0.0.1:{other.port}"}).as_code())
    assert not site.is_host
    joining.join(site, "\n".join(joined.as_code()[start : start + 70] for start in range(0, 5000, 70)))
    assert site.is_host
    site.close()


@pytest.mark.parametrize(
    "damage", [lambda c: c[:-9], lambda c: c[:90] + c[95:], lambda c: c[3:], lambda c: ""]
)
def test_a_damaged_code_is_refused(damage):
    fields = dict.fromkeys(("name", "database", "role", "password", "authority", "address"), "x" * 20)
    code = Membership(id="0123456789abcdef" * 2, doors=["lab"], **fields).as_code()
    with pytest.raises(UserError, match="join code"):
        Membership.from_code(damage(code))


def test_hosts_that_cannot_be_added_say_why(building, site, monkeypatch):
    building.add_host("lab")
    for name, doors, words in (
        ("LAB", ["other"], "already called"),
        ("other", ["lab"], "already belongs to the host lab"),
        ("other", ["front"], "already belongs to this machine"),
        ("other", ["Back door"], "no id for a door"),
        ("other", [], "from 1 to 16 doors"),
    ):
        with pytest.raises(UserError, match=words):
            registry.add(building.site, COMMAND_LINE, name, doors)
    with pytest.raises(ForbiddenError):
        registry.add(building.site, Actor("Eve", Role.ENROLLER), "other", ["other"])
    with pytest.raises(UserError, match="records are in PostgreSQL"):
        registry.add(site, COMMAND_LINE, "other", ["other"])
    monkeypatch.setattr(installing, "SPARE_CONNECTIONS", 99)
    with pytest.raises(UserError, match="max_connections of at least 101"):
        registry.add(building.site, COMMAND_LINE, "other", ["other"])
    building.cluster.sql("GRANT CREATE ON SCHEMA public TO PUBLIC", name_in(building.url))
    with pytest.raises(UserError, match="REVOKE CREATE ON SCHEMA public"):
        registry.add(building.site, COMMAND_LINE, "other", ["other"])


def test_a_code_never_sends_a_host_to_the_servers_own_localhost(building):
    building.url = building.url.partition("?")[0]
    building.configure(f'[hosts]\nauthority = "{building.cluster.certificate}"')
    with pytest.raises(UserError, match="Say where hosts find PostgreSQL"):
        registry.add(building.site, COMMAND_LINE, "lab", ["lab"])


def test_a_code_never_carries_the_servers_private_key(building, tmp_path):
    both = tmp_path / "both.pem"
    both.write_text((building.cluster.folder / "key").read_text() + building.cluster.certificate.read_text())
    building.configure(f'[hosts]\nauthority = "{both}"\naddress = "server.lan"')
    joined = Membership.from_code(registry.add(building.site, COMMAND_LINE, "lab", ["lab"]))
    assert (joined.authority, joined.address) == (building.cluster.certificate.read_text(), "server.lan")


def test_a_site_with_people_cannot_join(building, site):
    people.add(site, COMMAND_LINE, "Ann")
    with pytest.raises(UserError, match="has people"):
        joining.join(site, registry.add(building.site, COMMAND_LINE, "lab", ["lab"]))
