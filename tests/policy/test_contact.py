from accessctl.policy.contact import ContactWatch


def closed_door():
    watch = ContactWatch(held_open_seconds=30)
    watch.note_contact(False, 0)
    return watch


def test_opening_while_unlocked_is_use_and_then_held():
    watch = closed_door()
    watch.note_unlocked(10)
    assert watch.note_contact(True, 11) == "allowed"
    assert (watch.is_held(40), watch.is_held(42)) == (False, True)


def test_each_opening_while_locked_is_forced_once():
    watch = closed_door()
    watch.note_unlocked(10)
    reports = [watch.note_contact(is_open, 20) for is_open in (True, True, False, True)]
    assert reports == ["forced", None, None, "forced"]


def test_a_door_found_open_is_held_but_not_forced():
    watch = ContactWatch(held_open_seconds=30)
    assert (watch.note_contact(True, 100), watch.is_held(131)) == (None, True)
