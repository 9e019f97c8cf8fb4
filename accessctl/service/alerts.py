"""Sends alerts. Each channel reads the log on a thread of its own, so one that is down delays no other."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime

from accessctl.errors import StoreError, UserError
from accessctl.hardware.deadlines import Caller
from accessctl.service.alarms import Alarms
from accessctl.service.worker import Worker
from accessctl.site import log
from accessctl.site.alerts import channels, sending, wording
from accessctl.site.alerts.channels import Channel
from accessctl.site.alerts.kinds import is_wanted
from accessctl.site.alerts.outbox import Outbox
from accessctl.site.log import Event
from accessctl.site.site import Site

_PAUSE = 0.25
_NOTE_EVERY = 500
"""A channel with nothing to send saves its place in the log once in this many entries."""
_QUIET_AFTER_RESTART = 900
"""After a start, alerts about faults wait until this many seconds have passed since the last message.

Faults are raised again at each start, so a service that keeps restarting would otherwise flood the channel.
"""
_MAX_UNLOGGED = 100


def alarm_name(channel_name: str) -> str:
    return f"alerts to {channel_name}"


class Courier:
    """Delivers one channel's alerts from the log. What it has not sent, it reads again after a restart."""

    def __init__(self, site: Site, channel: Channel, clock: Callable[[], float] = time.monotonic) -> None:
        self.channel = channel
        self._site, self._clock, self._caller = site, clock, Caller()
        self._read_to = self._noted_to = channel.told_up_to
        quiet_for = 0.0
        if channel.sent_at:
            quiet_for = _QUIET_AFTER_RESTART - abs((datetime.now(UTC) - channel.sent_at).total_seconds())
        self._outbox = Outbox(faults_from=clock() + quiet_for)
        self._unlogged: deque[Event] = deque(maxlen=_MAX_UNLOGGED)
        self._taken_unlogged: deque[str] = deque(maxlen=_MAX_UNLOGGED)
        self._fault = ""

    def tell_unlogged(self, event: Event) -> None:
        """Take an alarm that the database could not store. Any thread may call this."""
        self._unlogged.append(event)

    def step(self) -> None:
        """Read new log entries, and send what is due. It raises for as long as the channel is failing."""
        while self._unlogged:
            event = self._unlogged.popleft()
            self._take(event)
            self._taken_unlogged.append(event.id)
        # Go on if the database fails, because the alarm about that failure must still be sent.
        with suppress(StoreError):
            self._read_log()
        has_sent = self._deliver()
        with suppress(StoreError):
            self._note_progress(has_sent)
        if self._fault:
            raise UserError(self._fault)

    def _read_log(self) -> None:
        while page := log.written_after(self._site, self._read_to):
            for event in page:
                if event.id not in self._taken_unlogged:
                    self._take(event)
            self._read_to = page[-1].number

    def _take(self, event: Event) -> None:
        channel = self.channel
        if is_wanted(event, channel.kinds, channel.doors) and event.decided_by != alarm_name(channel.name):
            self._outbox.add(event, self._clock())

    def _deliver(self) -> bool:
        if not (matters := self._outbox.due(self._clock())):
            return False
        message = wording.compose(self._site, matters, self.channel.with_names)
        try:
            sending.send(self.channel.url, message, self._caller)
        except UserError as cause:
            self._fault = str(cause)
            self._outbox.note_failure(self._clock())
            return False
        self._fault = ""
        self._outbox.note_sent(matters, self._clock())
        return True

    def _note_progress(self, has_sent: bool) -> None:
        oldest = self._outbox.oldest_number
        told_up_to = oldest - 1 if oldest else self._read_to
        if has_sent or told_up_to >= self._noted_to + _NOTE_EVERY:
            channels.note_told(self._site, self.channel.id, told_up_to, has_sent)
            self._noted_to = told_up_to


class Alerts:
    """Keeps one courier running for each channel, whichever process adds, changes or removes it."""

    def __init__(self, site: Site, alarms: Alarms) -> None:
        self._site, self._alarms = site, alarms
        self._running: dict[str, tuple[Courier, Worker]] = {}
        self._follower = Worker(alarms, None, "alerts", self._follow_channels, pause=1)

    def start(self) -> None:
        with self._alarms.guard(None, "alerts"):
            self._follow_channels()
        self._follower.start()

    def stop(self) -> None:
        self._follower.stop()
        for _, worker in self._running.values():
            worker.stop()

    def tell(self, event: Event) -> None:
        if not event.number:
            for courier, _ in list(self._running.values()):
                courier.tell_unlogged(event)

    def _follow_channels(self) -> None:
        wanted = {channel.id: channel for channel in channels.with_addresses(self._site)}
        for channel_id in self._running.keys() - wanted.keys():
            courier, worker = self._running.pop(channel_id)
            worker.stop()
            self._alarms.set(None, alarm_name(courier.channel.name), None)
        for channel in wanted.values():
            if channel.id in self._running:
                self._running[channel.id][0].channel = channel
                continue
            courier = Courier(self._site, channel)
            worker = Worker(
                self._alarms, None, alarm_name(channel.name), courier.step, _PAUSE, gives_way=True
            )
            self._running[channel.id] = courier, worker
            worker.start()
