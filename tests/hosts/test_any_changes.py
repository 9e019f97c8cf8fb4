"""Whatever is changed between two contacts, a copy that follows the changes equals one made afresh."""

import random
from contextlib import suppress
from datetime import date

from accessctl.actor import COMMAND_LINE
from accessctl.config.hours import ALWAYS, Hours
from accessctl.errors import UserError
from accessctl.site.cards import cards
from accessctl.site.people import erasure, people, rules
from accessctl.store import faces
from accessctl.store.hosts import copy
from accessctl.store.schema import rules as rule_table
from tests.hosts.records import add_face, templates_at


def test_a_copy_that_follows_changes_equals_a_new_one(building, host):
    site, chance = building.site, random.Random(16)

    def do(change, *arguments, **more):
        change(site, COMMAND_LINE, *arguments, **more)

    def person():
        return chance.choice([one.id for one in people.everybody(site)])

    def group():
        return chance.choice([one.id for one in rules.groups(site)])

    def rule():
        return chance.choice(
            sorted(rules.schedule(site).rules, key=lambda r: (r.door or "", str(r.hours)))
        ).id

    def door():
        return chance.choice(["lab", "front", None])

    def move_rule():
        moved = rule_table.update().where(rule_table.c.id == rule()).values(group_id=group())
        with site.db.write() as connection:
            connection.execute(moved)

    def remove_face(owner):
        with site.db.write() as connection:
            faces.delete(connection, owner, chance.choice(faces.of_person(connection, owner)).id)

    changes = [
        *3 * [lambda: do(people.add, f"Person {chance.random()}", groups=[group()])],
        *3 * [lambda: do(people.change, person(), groups={group(), group()})],
        *2 * [lambda: do(rules.add_rule, group(), door(), ALWAYS, True)],
        lambda: do(
            people.change, person(), name=f"Renamed {chance.random()}", suspended=chance.random() < 0.5
        ),
        lambda: do(erasure.erase, person()),
        lambda: do(cards.give, person(), str(chance.randint(100, 104))),
        lambda: do(cards.revoke, chance.choice(cards.held(site, COMMAND_LINE)).id),
        lambda: do(rules.add_group, f"Group {chance.random()}"),
        lambda: do(rules.delete_group, group()),
        lambda: do(rules.change_rule, rule(), door=door(), hours=Hours.parse("mon 09:00-17:00")),
        lambda: do(rules.delete_rule, rule()),
        lambda: do(rules.share_rules, "lab", chance.random() < 0.7),
        lambda: do(
            chance.choice([rules.delete_holiday, lambda *a: rules.add_holiday(*a, "Shut")]), date(2030, 1, 1)
        ),
        lambda: add_face(site, person(), chance.randbytes(8)),
        lambda: remove_face(person()),
        lambda: host.ask(person()),
        move_rule,
    ]
    for name in ("One", "Two"):
        do(rules.add_group, name)
    held = 0
    for _ in range(25):
        for change in chance.choices(changes, k=chance.randint(1, 12)):
            with suppress(UserError, IndexError):
                change()
        building.settle()
        due = host.due_rows()
        with host.site.db.read() as connection:
            differences, bare = copy.compare(connection, due, None), copy.bare_ids(connection)
        for one in differences.values():
            assert one.new == one.changed == [row for row in one.gone if row.get("id") not in bare] == []
        for row in due["people"] or ():
            assert None not in templates_at(host, row["id"])
            held += 1
    assert held > 25
