"""The measurements by name, in the order in which they run."""

from collections.abc import Callable, Iterator

from accessctl.bench.speed import commands, doors, frames, scale
from accessctl.bench.speed.figures import Figure
from accessctl.bench.speed.workbench import Workbench

PARTS: dict[str, Callable[[Workbench], Iterator[Figure]]] = {
    "peers": frames.beside_peers,
    "latency": frames.time_to_identity,
    "gallery": scale.large_gallery,
    "changes": scale.changes,
    "enrollment": scale.bulk_enrollment,
    "idle": doors.empty_scene,
    "doors": doors.four_doors,
    "footprint": commands.footprint,
    "commands": commands.quick_commands,
    "growth": commands.growth,
    "soak": doors.long_life,
}
