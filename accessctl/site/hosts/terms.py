"""Takes the site's settings and its model from the server to the hosts."""

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from accessctl.config.terms import Terms
from accessctl.errors import UnavailableError, UserError
from accessctl.published import NETWORKS, SFACE
from accessctl.site.site import Site, written_whole
from accessctl.store import facts
from accessctl.store.hosts import exchange

if TYPE_CHECKING:
    from accessctl.store.hosts.client import Client

_TERMS = "terms_for_hosts"


def of_site(site: Site, template_version: str) -> Terms:
    try:
        zone = ZoneInfo(str(site.zone))
    except (ZoneInfoNotFoundError, ValueError):
        raise UserError(
            "Hosts need the name of the site's time zone. Set time_zone in config.toml."
        ) from None
    return Terms.of(site.settings.model_copy(update={"time_zone": zone}), template_version, _files(site))


def publish(site: Site, template_version: str) -> Terms:
    """Call this only once every face has a template of that version."""
    terms = of_site(site, template_version)
    contents = [(_models(site) / name).read_bytes() for name in terms.files]
    with site.db.write() as connection:
        exchange.keep_files(connection, {hashlib.sha256(data).hexdigest(): data for data in contents})
        if facts.get(connection, _TERMS) != (text := terms.model_dump_json()):
            facts.put(connection, _TERMS, text)
    return terms


def are_published(site: Site) -> bool:
    """Whether the database has terms, and every file that they name."""
    with site.db.read() as connection:
        text, held = facts.get(connection, _TERMS), exchange.file_checksums(connection)
    return text is not None and set(Terms.model_validate_json(text).files.values()) <= set(held)


class ModelMirror:
    """Makes a host's model files the server's. It fetches a piece at a time, so no lockdown waits."""

    def __init__(self, site: Site, terms: Terms) -> None:
        self._site, self._wanted = site, terms.files
        held = _files(site)
        # Networks go in before the calibration that names them.
        missing = [name for name in self._wanted if held.get(name) != self._wanted[name]]
        self._fetched = {
            name: bytearray() for name in sorted(missing, key=lambda name: name.endswith(".json"))
        }
        self._awaited = list(self._fetched)
        # A network for liveness that only the host has does no harm.
        changes_model = [name for name in held if name.startswith("site/") or name.endswith(SFACE.file)]
        self._surplus = sorted(
            set(changes_model) - set(self._wanted), key=lambda name: name.endswith(".json")
        )

    @property
    def is_done(self) -> bool:
        return not (self._fetched or self._surplus)

    def step(self, client: "Client") -> None:
        if not self._awaited:
            self._install()
            return
        name = self._awaited[0]
        part = client.file_part(self._wanted[name], len(self._fetched[name]))
        if part:
            self._fetched[name] += part
        elif hashlib.sha256(self._fetched[name]).hexdigest() == self._wanted[name]:
            self._awaited.pop(0)
        else:
            self._fetched[name].clear()
            raise UnavailableError(
                f"The server does not have the model's file {name}. Is its service running?"
            )

    def _install(self) -> None:
        for name, content in self._fetched.items():
            path = _models(self._site) / name
            path.parent.mkdir(0o700, exist_ok=True)
            with written_whole(path) as partial:
                partial.write_bytes(content)
        for name in self._surplus:
            (_models(self._site) / name).unlink(missing_ok=True)
        self._fetched, self._surplus = {}, []


def _models(site: Site) -> Path:
    return site.model_folder.parent


def _files(site: Site) -> dict[str, str]:
    own = [*site.model_folder.glob("[!.]*.onnx"), *site.model_folder.glob("calibration.json")]
    published = [path for network in NETWORKS if (path := site.network_folder / network.file).exists()]
    return {
        path.relative_to(_models(site)).as_posix(): _checksum(
            path, path.stat().st_ctime_ns, path.stat().st_ino
        )
        for path in sorted(own) + published
    }


@lru_cache(32)
def _checksum(path: Path, *stamp: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
