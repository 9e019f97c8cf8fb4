"""Partitions and kills at random moments. ``accessctl bench hosts`` does many more, to whole services."""

import multiprocessing
import random
import time
from collections import Counter

from accessctl.actor import COMMAND_LINE
from accessctl.site import log
from accessctl.site.hosts import intake
from accessctl.site.people import erasure, people
from tests.hosts import kills
from tests.hosts.rig import Building
from tests.rigs.postgres import Cluster
from tests.support import wait_until


def test_no_unlock_is_unlogged_no_event_lost_or_doubled_and_no_change_missed(tmp_path):
    chance, processes = random.Random(16), multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload([kills.__name__])
    with Cluster(tls=True) as cluster, Building(cluster, tmp_path) as building:
        site, witness, running = building.site, tmp_path / "unlocks", {}
        hosts = [building.add_host("lab"), building.add_host("shop")]
        regular, others = building.person("Regular"), [building.person(f"Member {n}") for n in range(8)]
        building.settle()
        witness.touch()

        def kill(host):
            if process := running.pop(host, None):
                process.kill()
                process.join()

        def restart(host):
            kill(host)
            running[host] = processes.Process(
                target=kills.run, args=(host.site.folder, host.door, regular, witness)
            )
            running[host].start()

        def crash_server(_):
            cluster.kill()
            cluster.start()

        def work():
            """Until the doors have unlocked a few more times, so that a slow machine tests no less."""
            goal = len(witness.read_text().split()) + chance.randint(1, 12)
            person = chance.choice(others)
            if chance.random() < 0.2:
                others[others.index(person)] = building.person(f"Newcomer {chance.random()}")
                erasure.erase(site, COMMAND_LINE, person)
            else:
                people.change(site, COMMAND_LINE, person, suspended=not people.get(site, person).suspended)
            wait_until(lambda: (intake.take_in(site), len(witness.read_text().split()) >= goal)[1], 120)
            time.sleep(chance.random() / 50)

        faults = [restart, lambda host: host.network.cut(), lambda host: host.network.black_hole()]
        schedule = 6 * faults + 2 * [crash_server]
        chance.shuffle(schedule)
        try:
            for host in hosts:
                host.link.close()
                host.site.close()
                restart(host)
            for fault in schedule:
                fault(host := chance.choice(hosts))
                work()
                host.network.heal()
                work()
        finally:
            for host in hosts:
                kill(host)
        taken_meanwhile = len(building.log())
        building.settle()

        arrived = building.log()
        assert taken_meanwhile > 20
        assert set(witness.read_text().split()) <= {
            event.id for event in arrived if event.person == "Regular"
        }
        at_hosts = [event for host in hosts for event in log.everything(host.site, log.EVERYTHING)]
        assert Counter((e.id, e.relay) for e in arrived) == Counter((e.id, e.relay) for e in at_hosts)
        for host in hosts:
            assert standings(host.site) == standings(site)


def standings(site):
    return {(person.id, person.name, person.suspended) for person in people.everybody(site)}
