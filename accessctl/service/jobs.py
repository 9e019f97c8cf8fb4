"""The scheduled jobs: retention, backups and retraining."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.background import BackgroundScheduler

from accessctl.service.alarms import Alarms
from accessctl.service.trainer import Trainer
from accessctl.site.invitations import upkeep as invitations
from accessctl.site.reports import counting
from accessctl.site.site import Site
from accessctl.site.upkeep import archive, backup, retention
from accessctl.store import facts

_NIGHTLY = {"hour": 4, "minute": 15}
"""After the hours that daylight saving skips or repeats."""

_LAST_NIGHT = "nightly_time"
_ONE_NIGHT = timedelta(hours=6)


class Jobs:
    """The scheduler of the hourly and nightly work. A job that fails raises an alarm."""

    def __init__(self, site: Site, alarms: Alarms, trainer: Trainer) -> None:
        self._site, self._alarms, self._trainer = site, alarms, trainer
        self._noted: datetime | None = None
        self.scheduler = BackgroundScheduler(
            timezone=site.zone, job_defaults={"coalesce": True, "misfire_grace_time": None}
        )

    def start(self) -> None:
        now = datetime.now(UTC)
        self.scheduler.add_job(self.hourly, "interval", id="hourly", hours=1, next_run_time=now)
        nightly = self.scheduler.add_job(self.nightly, "cron", id="nightly", **_NIGHTLY)
        self._noted = last = _last_night(self._site)
        # A machine that is switched off at night catches up soon after it starts.
        if not last or now - last > timedelta(days=1):
            nightly.modify(next_run_time=now + timedelta(minutes=30))
        self.scheduler.start()

    def stop(self) -> None:
        self.scheduler.shutdown(wait=False)

    def recall_from_the_future(self) -> None:
        """A job that ran while the clock was ahead would otherwise wait for that day to come again."""
        now = datetime.now(UTC)
        for job in self.scheduler.get_jobs() if self.scheduler.running else ():
            if job.next_run_time - now > timedelta(hours=26):
                job.modify(next_run_time=now)

    def hourly(self) -> None:
        with self._alarms.guard(None, "hourly jobs"), self._site.db.alone("hourly") as is_alone:
            if is_alone:
                self._run("clean-up", invitations.expire, retention.expire_pictures, archive.remove_scratch)
                self._run("counting for reports", counting.catch_up)

    def nightly(self) -> None:
        with self._alarms.guard(None, "nightly jobs"), self._site.db.alone("nightly") as is_alone:
            if is_alone and not self._was_done_elsewhere():
                self._run("retention", retention.expire_records, self._note_night)
                self._run("backup", backup.back_up_nightly)
                self._trainer.request_retraining()

    def _was_done_elsewhere(self) -> bool:
        """Another service on the same database may have finished tonight's work before this one began."""
        last = _last_night(self._site)
        return last is not None and last != self._noted and abs(datetime.now(UTC) - last) < _ONE_NIGHT

    def _note_night(self, site: Site) -> None:
        self._noted = datetime.now(UTC)
        with site.db.write() as connection:
            facts.put(connection, _LAST_NIGHT, self._noted.isoformat())

    def _run(self, name: str, *steps: Callable[[Site], None]) -> None:
        with self._alarms.guard(None, name):
            for step in steps:
                step(self._site)


def _last_night(site: Site) -> datetime | None:
    with site.db.read() as connection:
        last = facts.get(connection, _LAST_NIGHT)
    return datetime.fromisoformat(last) if last else None
