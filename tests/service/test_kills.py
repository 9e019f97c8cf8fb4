from tests.rigs.kills import kill_often
from tests.rigs.unlock_kills import kill_while_unlocking


def test_kills_lose_nothing_and_leave_the_door_locked(tmp_path):
    assert kill_often(tmp_path / "killed", 8)["changes acknowledged"] > 0


def test_a_kill_during_an_unlock_leaves_the_door_locked_and_the_log_true(tmp_path):
    assert kill_while_unlocking(tmp_path / "killed", 3)["kills during an unlock"] == 3
