"""A server that goes back in time, or is replaced, and a host that does."""

import shutil
from contextlib import closing

import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.errors import UserError
from accessctl.policy.decision import Refusal
from accessctl.policy.records import Mode
from accessctl.service.service import Service
from accessctl.site.doors import modes
from accessctl.site.hosts import registry, standing, status
from accessctl.site.people import people
from accessctl.site.site import Site
from accessctl.site.upkeep import backup, restore
from accessctl.store.hosts import installing
from tests.rigs.postgres import OWNER, name_in


def ids_in_log(building, door="lab"):
    return [event.id for event in building.log(door) if event.decision]


def lose_the_server(building):
    """What is left is an empty database at the same address, with none of the hosts' roles."""
    cluster, name = building.cluster, name_in(building.url)
    building.site.close()
    cluster.drop_database(building.url)
    for host in building.hosts:
        host.link.close()
        cluster.sql(f"DROP ROLE IF EXISTS {installing.role_of(host.id)}")
    cluster.sql(f"CREATE DATABASE {name} OWNER {OWNER}")


def test_a_restored_server_gets_again_what_came_after_its_backup(building, host, tmp_path):
    ann = building.person("Ann")
    building.settle()
    sent = [host.ask(ann)]
    building.settle()
    backup.back_up(building.site, COMMAND_LINE, tmp_path / "backup.zip")
    newcomer, later = building.person("Newcomer"), building.add_host("shop")
    sent.append(host.ask(ann))
    building.settle()
    sent.append(host.ask(ann))
    restore.restore(building.site, COMMAND_LINE, tmp_path / "backup.zip")
    building.settle()
    assert ids_in_log(building) == [event.id for event in sent]
    for one in (host, later):
        assert (one.answer(ann), one.answer(newcomer)) == ("allowed", Refusal.ERASED)


def test_a_new_server_knows_the_hosts_from_the_backup_and_locks_their_doors_down(building, host, tmp_path):
    stolen, leaked, ann = building.add_host("shop"), building.add_host("yard"), building.person("Ann")
    building.settle()
    backup.back_up(building.site, COMMAND_LINE, tmp_path / "backup.zip")
    registry.remove(building.site, COMMAND_LINE, stolen.id)
    registry.new_code(building.site, COMMAND_LINE, leaked.id)
    unsent = host.ask(ann)
    lose_the_server(building)
    host.await_fault("password authentication failed")
    assert restore.restore(building.site, COMMAND_LINE, tmp_path / "backup.zip").locked_down
    building.settle(host)
    assert ids_in_log(building) == [unsent.id]
    assert host.answer(ann) == Refusal.LOCKDOWN
    stolen.await_fault("was removed")
    leaked.restart()
    leaked.await_fault("password authentication failed")


def test_a_server_that_silently_goes_back_is_noticed_though_its_numbers_catch_up(building, host):
    """As after a failover to a standby that was behind, or a virtual machine's snapshot."""
    cluster, name = building.cluster, name_in(building.url)

    def copy_database(source, target):
        building.site.close()
        host.link.close()
        cluster.sql(f"DROP DATABASE IF EXISTS {target} WITH (FORCE)")
        cluster.sql(f"CREATE DATABASE {target} TEMPLATE {source} OWNER {OWNER}")

    ann, bob = building.person("Ann"), building.person("Bob")
    copy_database(name, "snapshot")
    lost = building.person("Lost")
    building.settle()
    sent = host.ask(bob)
    building.settle()
    copy_database("snapshot", name)
    cluster.sql("DROP DATABASE snapshot")
    people.change(building.site, COMMAND_LINE, ann, suspended=True)
    building.settle()
    assert ids_in_log(building) == [sent.id]
    assert (host.answer(ann), host.answer(lost)) == (Refusal.SUSPENDED, Refusal.ERASED)


@pytest.mark.parametrize(
    "damage", ["DROP SCHEMA link CASCADE", "ALTER TABLE people DISABLE TRIGGER link_change"]
)
def test_what_changed_while_nothing_noted_it_is_copied_once_that_is_mended(building, host, damage):
    ann = building.person("Ann")
    building.settle()
    with building.site.db.write() as connection:
        connection.exec_driver_sql(damage)
    people.change(building.site, COMMAND_LINE, ann, suspended=True)
    assert not registry.is_prepared(building.site)
    registry.prepare(building.site)
    building.settle()
    assert host.answer(ann) == Refusal.SUSPENDED


def test_a_host_that_is_put_back_from_an_old_image_of_its_card_doubles_and_loses_nothing(
    building, host, tmp_path
):
    ann = building.person("Ann")
    building.settle()
    sent = [host.ask(ann)]
    host.restart()
    shutil.copytree(host.site.folder, tmp_path / "image")
    sent.append(host.ask(ann))
    modes.set_mode(building.site, COMMAND_LINE, None, Mode.SHADOW)
    building.settle()
    host.restart()
    shutil.rmtree(host.site.folder)
    shutil.copytree(tmp_path / "image", host.site.folder)
    sent.append(host.ask(ann))
    building.settle()
    assert ids_in_log(building) == [event.id for event in sent]
    assert modes.state_of(host.site, "lab").mode is Mode.SHADOW


@pytest.mark.parametrize("loss", ["upgrade", "new server"])
def test_a_host_that_is_cut_off_is_still_warned_of_once_its_contacts_are_lost(building, host, tmp_path, loss):
    registry.add(building.site, COMMAND_LINE, "never joined", ["shop"])
    status.remember_contacts(building.site, status.of_hosts(building.site))
    heard = building.status_of(host).last_contact
    host.link.close()
    if loss == "upgrade":
        with building.site.db.write() as connection:
            connection.exec_driver_sql("COMMENT ON SCHEMA link IS 'an earlier release'")
        registry.prepare(building.site)
    else:
        backup.back_up(building.site, COMMAND_LINE, tmp_path / "backup.zip")
        lose_the_server(building)
        restore.restore(building.site, COMMAND_LINE, tmp_path / "backup.zip")
    modes.set_mode(building.site, COMMAND_LINE, None, Mode.LOCKDOWN)
    (overdue,) = standing.overdue_after_delivery(building.site)
    assert (overdue.host.id, overdue.last_contact, standing.state_of(overdue)) == (host.id, heard, "silent")


@pytest.mark.parametrize("has_run", [False, True])
def test_a_new_machine_does_not_lift_a_suspension_at_its_hosts_doors(building, host, tmp_path, has_run):
    ann = building.person("Ann")
    backup.back_up(building.site, COMMAND_LINE, tmp_path / "backup.zip")
    people.change(building.site, COMMAND_LINE, ann, suspended=True)
    building.settle()
    lose_the_server(building)
    shutil.rmtree(building.site.folder)
    building.site = building.enter_context(closing(Site(building.site.folder)))
    building.site.config_file.write_text(f'database = "{building.url}"')
    if has_run:
        building.person("Somebody on trial")
    remarks = restore.restore(building.site, COMMAND_LINE, tmp_path / "backup.zip").remarks
    host.restart()
    building.settle()
    assert host.answer(ann) == Refusal.LOCKDOWN
    assert any("door hosts are as they were in the backup: lab." in remark for remark in remarks)


def test_going_back_to_sqlite_names_the_hosts_that_were_not_removed(building, host, tmp_path):
    registry.remove(building.site, COMMAND_LINE, building.add_host("shop").id)
    backup.back_up(building.site, COMMAND_LINE, tmp_path / "backup.zip")
    with closing(Site(tmp_path / "alone")) as alone:
        remarks = restore.restore(alone, COMMAND_LINE, tmp_path / "backup.zip").remarks
    assert any("from a site on SQLite: lab." in remark for remark in remarks)


def test_a_hosts_own_backup_admits_nobody_until_the_server_has_checked_it(building, host, tmp_path):
    ann, bob = building.person("Ann"), building.person("Bob")
    building.settle()
    backup.back_up(host.site, COMMAND_LINE, file := tmp_path / "host.zip")
    people.change(building.site, COMMAND_LINE, ann, suspended=True)
    building.settle()
    with pytest.raises(UserError, match="copy is sound"):
        restore.restore(host.site, COMMAND_LINE, file)
    host.restart()
    host.site.storage.remove_file()
    assert not restore.restore(host.site, COMMAND_LINE, file).locked_down
    assert host.answer(ann) == Refusal.CUT_OFF
    building.settle()
    assert (host.answer(ann), host.answer(bob)) == (Refusal.SUSPENDED, "allowed")


def test_no_backup_makes_a_copy_a_site_or_brings_a_wiped_one_back(building, host, tmp_path):
    backup.back_up(host.site, COMMAND_LINE, of_host := tmp_path / "host.zip")
    backup.back_up(building.site, COMMAND_LINE, of_server := tmp_path / "server.zip")
    with closing(Site(tmp_path / "new")) as new, pytest.raises(UserError, match="is of a door host"):
        restore.restore(new, COMMAND_LINE, of_host)
    with pytest.raises(UserError, match="not its own"):
        restore.restore(host.site, COMMAND_LINE, of_server)
    registry.remove(building.site, COMMAND_LINE, host.id)
    host.await_fault("was removed")
    with pytest.raises(UserError, match="was removed"):
        restore.restore(host.site, COMMAND_LINE, of_host)


def test_a_host_that_has_lost_its_membership_does_not_run_as_a_site_and_can_join_again(building, host):
    ann = building.person("Ann")
    building.settle()
    host.site.membership_file.unlink()
    host.restart()
    with pytest.raises(UserError, match="door host's copy"), Service(host.site):
        pass
    host.join(registry.new_code(building.site, COMMAND_LINE, host.id))
    building.settle()
    assert host.answer(ann) == "allowed"
