import pytest

from tests.rigs.data_kills import WORKS, kill_during


@pytest.mark.parametrize("work", WORKS)
def test_killed_work_is_undone_or_done_and_can_be_repeated(tmp_path, work):
    assert kill_during(work, tmp_path / "killed", 3).total() == 3
