"""Gives the config.toml of a machine that has joined a section for each of its doors."""

import re
import tomllib
from collections.abc import Sequence
from contextlib import suppress

from accessctl.config import editing
from accessctl.config.file import doors_in, read_toml
from accessctl.site.site import Site, written_whole


def match(site: Site, door_ids: Sequence[str]) -> None:
    """A file with one door, under an id that is not the host's, describes the first of the host's doors."""
    present = list(doors_in(config := read_toml(site.config_file)))
    if not (missing := [door for door in door_ids if door not in present]):
        return
    text = site.config_file.read_bytes().decode()
    if "doors" in config and len(present) == 1 and present[0] not in door_ids:
        text = _renamed(text, present[0], missing.pop(0))
    # No two doors can share a webcam, which each would otherwise take to be the first.
    first_camera = len(door_ids) - len(missing)
    added: editing.Changes = {
        ("doors", door): {"camera": number} for number, door in enumerate(missing, first_camera)
    }
    with written_whole(site.config_file) as partial:
        partial.write_bytes(editing.edited(text, added).encode())


def _renamed(text: str, old: str, new: str) -> str:
    config = tomllib.loads(text.removeprefix("\ufeff"))
    changes: editing.Changes = {("doors", new): config["doors"][old], ("doors", old): None}
    # In place if that can be done, so that the comments stay with their door, and their examples stay true.
    in_place = re.sub(rf"\bdoors\.{re.escape(old)}(?=[.\]])", f"doors.{new}", text)
    with suppress(tomllib.TOMLDecodeError):
        if tomllib.loads(in_place.removeprefix("\ufeff")) == editing.changed(config, changes):
            return in_place
    return editing.edited(text, changes)
