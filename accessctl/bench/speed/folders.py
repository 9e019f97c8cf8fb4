"""``enroll`` and ``identify`` on a folder of photos, beside the peer, each as a whole process on one core."""

import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from accessctl.bench.speed import by_hand
from accessctl.bench.speed.commands import command_line
from accessctl.bench.speed.figures import OURS, Figure, compared, elapsed, on_cores
from accessctl.bench.speed.workbench import Workbench
from accessctl.errors import UserError
from accessctl.site.enrollment import folders

_PHOTOS = 500
_PHOTOS_EACH = 15


def beside_the_peer(bench: Workbench) -> Iterator[Figure]:
    """The photos are enrolled into an empty site, and then identified."""
    photos, count = _copy_photos(bench)
    seconds = {command: defaultdict[str, list[float]](list) for command in ("enroll", "identify")}
    with bench.site(0) as site, on_cores(1):
        for command, options in (("enroll", ["--add-new", "--from-folder"]), ("identify", [])):
            script: list[str | Path] = [sys.executable, "-P", by_hand.__file__, command, bench.networks]
            subjects: dict[str, list[str | Path]] = {
                OURS: command_line(site, command, "--json", *options, photos),
                by_hand.NAME: [*script, bench.folder / "gallery.npz", photos],
            }
            for subject, arguments in subjects.items():
                seconds[command][subject] += elapsed(partial(_run, arguments))
    shutil.rmtree(site.folder)
    for command, own in seconds.items():
        yield from compared(f"{command} {count} photos, with start-up", own)


def _copy_photos(bench: Workbench) -> tuple[Path, int]:
    folder, count = bench.folder / "photos", 0
    shutil.rmtree(folder, ignore_errors=True)
    for name, sources in folders.people_in(bench.photos):
        if count >= bench.scaled(_PHOTOS):
            break
        (folder / name).mkdir(parents=True)
        for number, source in enumerate(sources[:_PHOTOS_EACH]):
            with source.open() as file:
                (folder / name / f"{number}{Path(source.label).suffix}").write_bytes(file.read())
            count += 1
    return folder, count


def _run(arguments: Sequence[str | Path]) -> None:
    """One refused photo gives accessctl a status of 1, so a failure is a run that reports on none."""
    result = subprocess.run(arguments, capture_output=True, text=True)
    if result.returncode and not result.stdout:
        raise UserError(f"A timed command failed: {result.stderr}")
