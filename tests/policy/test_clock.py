from datetime import UTC, datetime, timedelta

from accessctl.policy.clock import SETTLING_SECONDS, ClockWatch

NOON = datetime(2027, 6, 1, 12, tzinfo=UTC)
YEAR = timedelta(days=365)


def test_a_clock_at_1970_is_doubted_until_a_time_server_sets_it():
    watch = ClockWatch()
    assert watch.find_fault(datetime.fromtimestamp(0, UTC), 0, None)
    assert "last logged event" in watch.find_fault(NOON - YEAR, 1, NOON)
    assert watch.find_fault(NOON, 2, NOON) is None


def test_a_jump_is_doubted_until_it_is_undone():
    watch = ClockWatch()
    assert watch.find_fault(NOON, 0, NOON) is None
    assert watch.find_fault(NOON + YEAR, 1, NOON) == "the clock has jumped"
    assert watch.find_fault(NOON, 2, NOON) is None


def test_a_jump_that_lasts_is_believed():
    watch = ClockWatch()
    watch.find_fault(NOON, 0, NOON)
    assert watch.find_fault(NOON + YEAR, 1, NOON)
    assert (
        watch.find_fault(NOON + YEAR + timedelta(seconds=SETTLING_SECONDS), 1 + SETTLING_SECONDS, NOON)
        is None
    )


def test_drift_is_no_jump():
    watch = ClockWatch()
    assert not any(watch.find_fault(NOON + timedelta(hours=n, seconds=n), 3600 * n, NOON) for n in range(500))
