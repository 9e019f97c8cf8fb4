"""``run`` and ``demo``: the commands that start the service."""

import os
import signal
import sys
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from accessctl.cli.context import open_site
from accessctl.cli.log import describe
from accessctl.cli.output import JsonFlag, print_json, progress_bar, say
from accessctl.cli.remarks import VerboseFlag, show_remarks
from accessctl.errors import UserError

if TYPE_CHECKING:
    from accessctl.service.service import Service
    from accessctl.site.log import Event

_LOAD_TIMEOUT = 5
"""PINs, buttons and the panel wait no longer than this for a large gallery to load."""


def run(
    context: typer.Context,
    camera: Annotated[
        str | None,
        typer.Option(help="In place of the configured one: a number, device, stream address or file."),
    ] = None,
    as_json: JsonFlag = False,
    verbose: VerboseFlag = False,
) -> None:
    """Run the doors, the panel and the scheduled jobs."""
    from concurrent.futures import ThreadPoolExecutor

    from accessctl.hardware.camera import Camera
    from accessctl.hardware.video import video_source
    from accessctl.service.service import Service
    from accessctl.site import log

    site = open_site(context)
    cameras = {}
    if camera is not None:
        if len(site.settings.doors) != 1:
            raise UserError("--camera is for a site with one door. Set each door's camera in config.toml.")
        ((door_id, door),) = site.settings.doors.items()
        cameras[door_id] = Camera(video_source(camera, door.camera_size, Path.cwd()))
    # Erasure cannot reach the system's journal, so names stay out of it.
    with_names = "JOURNAL_STREAM" not in os.environ

    def show(event: "Event") -> None:
        if as_json:
            print_json(log.as_row(event, site.zone))
        else:
            print(describe(event, site.zone, with_names), flush=True)

    stop = _stop_on_signals()
    show_remarks()
    with ExitStack() as running:
        # On a thread of its own, so that a terminal or pipe that stops reading holds up no door.
        printer = running.enter_context(ThreadPoolExecutor(1))
        with progress_bar("Loading people") as progress:
            service = Service(site, progress, cameras, _LOAD_TIMEOUT)
            service.listeners.append(lambda event: printer.submit(show, event))
            running.enter_context(service)
        say(f"Site: {site.folder}")
        _serve_panel(running, service)
        service.fetcher.fetch_automatically()
        service.run_until(stop)


def demo(
    serve: Annotated[
        bool | None,
        typer.Option(help="Afterwards, keep the panel up until Ctrl-C. By default, only in a terminal."),
    ] = None,
    as_json: JsonFlag = False,
    verbose: VerboseFlag = False,
) -> None:
    """Send staged visitors through a throw-away site. Needs no camera."""
    from accessctl.demo.stage import INTRODUCTION, staged_site
    from accessctl.site import log

    stop = _stop_on_signals()
    with ExitStack() as running:
        with progress_bar("Enrolling") as progress:
            stage = running.enter_context(staged_site(progress))
        say(INTRODUCTION)
        for act in stage.acts:
            event = stage.perform(act, stop)
            if stop.is_set():
                return
            if as_json:
                print_json({"visitor": act.title} | (log.as_row(event) if event else {}))
            else:
                print(
                    f"{act.title}\n    {describe(event, stage.service.site.zone) if event else 'no decision'}"
                )
        if serve or (serve is None and sys.stdin.isatty() and sys.stdout.isatty()):
            say("\nThe visitors will keep coming. Press Ctrl-C to stop and delete the site.")
            _serve_panel(running, stage.service)
            while not stop.is_set():
                for act in stage.acts:
                    if not stop.wait(3):
                        stage.perform(act, stop)


def _serve_panel(running: ExitStack, service: "Service") -> None:
    """Start the panel. If its port is taken or the network is not up, raise an alarm and keep trying."""
    from accessctl.panel.server import serving
    from accessctl.service.worker import Worker

    panel, said = running.enter_context(ExitStack()), list[str]()

    def start() -> None:
        if not said:
            said.extend(panel.enter_context(serving(service)))
            say("\n".join(said))

    with service.alarms.guard(None, "panel"):
        start()
    if not said:
        retrier = Worker(service.alarms, None, "panel", start, pause=5)
        retrier.start()
        running.callback(retrier.stop)


def _stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # The event is set from another thread. The signal may have interrupted a wait on this same event, and
        # setting it from the handler could then deadlock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    return stop
