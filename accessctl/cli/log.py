"""``log``: read, follow and export the log."""

from collections.abc import Iterable
from datetime import tzinfo
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from accessctl.cli.context import open_site
from accessctl.cli.output import CsvFlag, JsonFlag, print_csv, print_json, say
from accessctl.errors import UserError

if TYPE_CHECKING:
    from accessctl.site.log import Event

_SHOWN = 50
_WHEN = "2027-01-31, 2027-01-31T18:00, today, yesterday, or an age such as 30m, 2h or 7d."


def log(
    context: typer.Context,
    person: Annotated[str | None, typer.Option(help="Only this person.")] = None,
    nearest: Annotated[
        str | None, typer.Option(help="Only unrecognized faces that were most like this person.")
    ] = None,
    door: Annotated[str | None, typer.Option(help="Only the door with this id.")] = None,
    outcome: Annotated[
        Literal["granted", "shadow", "failed", "unconfirmed", "refused", "alarm", "notice"] | None,
        typer.Option(case_sensitive=False),
    ] = None,
    since: Annotated[str | None, typer.Option(help=_WHEN)] = None,
    until: Annotated[str | None, typer.Option(help="The same. A day is included whole.")] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            "--limit", "-n", min=0, max=10**6, help=f"Only the newest. Default: {_SHOWN}; all in exports."
        ),
    ] = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on printing new entries.")] = False,
    as_csv: CsvFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Show decisions and alarms, oldest first."""
    from accessctl.site import log
    from accessctl.site.log import Filter, Outcome
    from accessctl.site.people import people

    if as_csv and (as_json or follow):
        raise UserError("--csv goes with neither --json nor --follow.")
    site = open_site(context)
    wanted = Filter(
        people.partly_named(site, person).id if person else None,
        door,
        Outcome(outcome) if outcome else None,
        log.parse_time(since, site.zone) if since else None,
        log.parse_time(until, site.zone, end_of_day=True) if until else None,
        people.partly_named(site, nearest).id if nearest else None,
    )
    newest = log.newest_number(site)
    entries: Iterable[Event]
    if limit is None and (as_csv or as_json) and not follow:
        entries = log.everything(site, wanted)
    else:
        latest = log.latest(site, wanted, _SHOWN if limit is None else limit)
        entries = [event for event in reversed(latest) if event.number <= newest]
        if not entries and not follow:
            if door:
                site.check_door(door)  # Only now, as the log may hold doors that are gone.
            say("The log has no such entries." if newest else "The log is empty.")
    if follow:
        entries = chain(entries, chain.from_iterable(log.follow(site, wanted, newest)))
    if as_csv:
        print_csv(log.as_csv(entries, site.zone))
        return
    for event in entries:
        if as_json:
            print_json(log.as_row(event, site.zone))
        else:
            print(describe(event, site.zone), flush=follow)


def describe(event: "Event", zone: tzinfo, with_name: bool = True) -> str:
    name = (event.person or "(erased)") if event.recognized else event.visitor
    who = name if with_name else None
    details = [
        event.cover,
        f"{event.decided_by} {event.score:.2f}" if event.decided_by and event.score is not None else "",
        f"threshold {event.threshold:.2f}" if event.threshold else "",
        f"nearest member {event.nearest}" if event.nearest and with_name else "",
        event.liveness if not event.allowed and event.liveness != "not checked" else "",
        _relay_in_words(event),
        "door opened" if event.opened else "",
        f"by {event.actor}" if event.actor else "",
    ]
    when = f"{event.time.astimezone(zone):%Y-%m-%d %H:%M:%S}"
    line = f"{when}  {event.door or 'site'}  {event.outcome.upper():7}  "
    line += f"{who}: {event.reason}" if who else event.reason
    return f"{line} ({', '.join(filter(None, details))})" if any(details) else line


def _relay_in_words(event: "Event") -> str:
    if event.relay is None:
        return ""
    return "allowed, but not unlocked" if event.relay == "shadow" else f"relay {event.relay}"
