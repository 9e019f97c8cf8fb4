"""The measurements by name, in the order in which they run."""

from collections.abc import Callable, Iterator

from accessctl.bench.speed import commands, doors, folders, frames, scale
from accessctl.bench.speed.figures import Figure
from accessctl.bench.speed.workbench import Workbench

PARTS: dict[str, Callable[[Workbench], Iterator[Figure]]] = {
    "face": frames.one_face,
    "folders": folders.beside_the_peer,
    "visits": frames.visits,
    "latency": frames.time_to_identity,
    "gallery": scale.large_gallery,
    "shortlist": scale.shortlist,
    "changes": scale.changes,
    "enrollment": scale.bulk_enrollment,
    "idle": doors.empty_scene,
    "doors": doors.busy_doors,
    "model": doors.change_of_model,
    "footprint": commands.footprint,
    "commands": commands.quick_commands,
    "growth": commands.growth,
    "soak": doors.long_life,
}
