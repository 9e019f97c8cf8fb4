from tests.rigs.kills import kill_often


def test_kills_lose_nothing_and_leave_the_door_locked(tmp_path):
    assert kill_often(tmp_path / "killed", 8)["changes acknowledged"] > 0
