"""``bench hosts``."""

import signal
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from accessctl.cli.output import JsonFlag, complain, print_json, print_table, say
from accessctl.errors import UserError


def hosts(
    part: Annotated[
        list[str] | None, typer.Option(help="Run only load, door, join or faults; may be repeated.")
    ] = None,
    hosts: Annotated[int, typer.Option(min=1, max=500, help="How many hosts make the load.")] = 100,
    people: Annotated[int, typer.Option(min=2, max=40_000)] = 10_000,
    rate: Annotated[float, typer.Option(min=1, max=5000, help="Events a second, from all hosts.")] = 200,
    seconds: Annotated[float, typer.Option(min=1, max=3600, help="For how long pages are timed.")] = 40,
    changes: Annotated[int, typer.Option(min=1, max=1000, help="Suspensions and lockdowns to time.")] = 20,
    visits: Annotated[int, typer.Option(min=1, max=1000, help="For each state of the server.")] = 30,
    faults: Annotated[int, typer.Option(min=1, max=4000, help="Partitions and kills.")] = 100,
    seed: Annotated[int, typer.Option(help="Chooses the faults and their moments.")] = 0,
    networks: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="A folder with the published networks.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Measure many door hosts around a PostgreSQL server of its own, all on this machine."""
    from accessctl.bench.hosts import door, load
    from accessctl.bench.hosts import faults as failing
    from accessctl.bench.hosts.building import Size

    parts = {
        "load": load.measure,
        "door": door.frame_to_relay,
        "join": door.new_host,
        "faults": failing.measure,
    }
    if unknown := [name for name in part or () if name not in parts]:
        raise UserError(f"There is no part {unknown[0]}. The parts are: {', '.join(parts)}.")
    size, has_lost = Size(hosts, people, rate, seconds, changes, visits, faults, seed, networks), False
    # So that it stops its server and its hosts, whatever ends it.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        for name in part or parts:
            say(f"Measuring: {name}. This may take some minutes.")
            rows = []
            for result in parts[name](size):
                has_lost |= result.must_be_zero and result.value > 0
                rows.append(asdict(result) | {"part": name})
                if as_json:
                    print_json(rows[-1])
            if not as_json:
                print_table(rows, ("measure", "value", "unit", "samples"), name)
    finally:
        signal.signal(signal.SIGTERM, before)
    if has_lost:
        complain("Something was lost or doubled.")
        raise typer.Exit(1)
