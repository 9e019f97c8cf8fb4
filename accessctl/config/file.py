"""Reads config.toml, without checking its keys."""

import tomllib
from pathlib import Path
from typing import Any

from accessctl.errors import UserError

MAX_BYTES = 1_000_000
DOOR_ID = r"^[a-z0-9][a-z0-9_-]{0,31}$"
DEFAULT_DOORS: dict[str, Any] = {"front": {}}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(
                f"{path} is larger than {MAX_BYTES // 10**6} MB, so it cannot be a configuration."
            )
        return tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(
            f"{path}: {error}. Text needs straight quotes, and 'single' ones if it has a backslash."
        ) from None
    except RecursionError:
        raise UserError(f"{path} is nested too deeply.") from None


def doors_in(config: dict[str, Any]) -> dict[str, Any]:
    """The ``[doors.ID]`` sections, unchecked.

    A file that does not mention doors has the default door. A file with an empty ``[doors]`` has none, which
    only a server may.
    """
    doors = config.get("doors")
    return doors if isinstance(doors, dict) else DEFAULT_DOORS


def name_from_id(door_id: str) -> str:
    return door_id.replace("_", " ").capitalize()
