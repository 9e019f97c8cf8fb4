from accessctl.access.contact import ContactWatch


def closed_door():
    watch = ContactWatch(held_open_seconds=30)
    watch.note_contact(False, 0)
    return watch


def test_opening_while_unlocked_is_use_and_then_held():
    watch = closed_door()
    watch.note_unlocked(10)
    assert watch.note_contact(True, 11)
    assert (watch.forced, watch.is_held(40), watch.is_held(42)) == (False, False, True)


def test_opening_while_locked_is_forced_until_it_closes():
    watch = closed_door()
    watch.note_unlocked(10)
    assert not watch.note_contact(True, 20)
    assert watch.forced
    watch.note_contact(False, 21)
    assert not watch.forced


def test_a_door_found_open_is_held_but_not_forced():
    watch = ContactWatch(held_open_seconds=30)
    watch.note_contact(True, 100)
    assert (watch.forced, watch.is_held(131)) == (False, True)
