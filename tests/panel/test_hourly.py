from datetime import UTC, datetime, timedelta

from accessctl.panel import hourly
from accessctl.site import log
from accessctl.site.log import Event, Kind, Outcome


def test_a_busy_day_counts_this_hour_at_once_and_late_events_within_a_round(site, monkeypatch):
    def refuse(hours_ago):
        time = datetime.now(UTC) - timedelta(hours=hours_ago)
        log.record(site, Event("front", Kind.VISIT, Outcome.REFUSED, "unknown", time=time))

    def total():
        return sum(hour.refused for hour in day.hours(site))

    day = hourly.LastDay()
    refuse(30)
    assert total() == 0
    refuse(5)
    assert total() == 1
    monkeypatch.setattr(hourly, "_QUICK_TO_COUNT", 1)
    refuse(0)
    refuse(5)
    totals = [total() for _ in range(24)]
    assert (totals[0], totals[-1]) == (2, 3)
