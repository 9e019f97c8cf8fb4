"""What a backup and a restore do with config.toml.

The setting ``database`` belongs to the machine. No backup holds it, and no restore changes it.
"""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from accessctl import shipped
from accessctl.config.database import KEY
from accessctl.config.editing import edited
from accessctl.config.file import doors_in, read_toml
from accessctl.config.settings import load_settings
from accessctl.errors import UserError
from accessctl.site.site import Site, written_whole

REPLACED, UNUSED = "config.before-restore.toml", "config.from-backup.toml"

_ADDRESS = re.compile(rb"""postgres(ql)?://(?!USER:PASSWORD@)\S*[^\s"']""")


def for_backup(config: Path) -> bytes:
    """An address is also taken out of a comment, and out of a file that cannot be parsed."""
    content = config.read_bytes()
    if KEY in (_read(config) or {}):
        with suppress(UserError):
            content = edited(content.decode(), {(KEY,): None}).encode()
    return _ADDRESS.sub(b"postgresql://", content)


def settle(site: Site, backed_up: Path, is_other_site: bool) -> list[str]:
    """An edited config.toml stays, unless it is damaged, or is a new machine's and lacks something."""
    own = for_backup(site.config_file)
    if own == for_backup(backed_up):
        return []
    if own == shipped.CONFIG.read_bytes():
        _adopt(site, backed_up)
        return _fault(site)
    is_damaged, lacking = _read(site.config_file) is None, ", ".join(_lacking(site.config_file, backed_up))
    if is_damaged or (lacking and (is_other_site or not site.has_data)):
        _copy(site.config_file, site.folder / REPLACED)
        _adopt(site, backed_up)
        why = "could not be read" if is_damaged else f"lacked {lacking}"
        remark = f"config.toml {why}, so it is now the backup's. The old one is in {REPLACED}."
    else:
        _copy(backed_up, site.folder / UNUSED)
        remark = f"config.toml was kept. The backup's differs, and is in {UNUSED}."
        remark += f" Only the backup's has {lacking}." if lacking else ""
    return [remark, *_fault(site)]


def doors_of(config: Path) -> set[str]:
    return set(doors_in(_read(config) or {}))


def _adopt(site: Site, backed_up: Path) -> None:
    content, theirs = backed_up.read_bytes(), _read(backed_up)
    if (address := (_read(site.config_file) or {}).get(KEY)) != (theirs or {}).get(KEY):
        if theirs is None:
            return
        content = edited(content.decode(), {(KEY,): address}).encode()
    with written_whole(site.config_file) as partial:
        partial.write_bytes(content)


def _lacking(own: Path, backed_up: Path) -> list[str]:
    """The doors and top-level settings that only the backup's configuration has."""
    ours, theirs = _read(own) or {}, _read(backed_up) or {}
    keys = [key for key, value in theirs.items() if value and key != "doors" and not ours.get(key)]
    return [*(f"the door {door_id}" for door_id in sorted(doors_of(backed_up) - doors_of(own))), *keys]


def _fault(site: Site) -> list[str]:
    try:
        load_settings(site.config_file)
    except UserError as error:
        return [f"The service will not start until this is put right:\n{error}"]
    return []


def _read(config: Path) -> dict[str, object] | None:
    with suppress(UserError):
        return read_toml(config)
    return None


def _copy(source: Path, target: Path) -> None:
    with written_whole(target) as partial:
        shutil.copyfile(source, partial)
