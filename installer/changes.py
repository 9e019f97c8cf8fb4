"""Finds out from the audit log what people have changed on the site while it was being upgraded."""

import json
from contextlib import suppress
from typing import Any

from accessctl.actor import SERVICE
from installer.host import Host, InstallError
from installer.releases import Release

_MAX_ENTRIES = 10**6
_MAX_SHOWN = 30


class Changes:
    """Counts from the moment at which it is made."""

    def __init__(self, host: Host, release: Release) -> None:
        self._host = host
        newest = self._entries(release, 1)
        self._seen = None if newest is None else max((entry["number"] for entry in newest), default=0)

    def in_words(self, release: Release) -> str:
        """Empty only if it is certain that there are none."""
        entries = self._entries(release, _MAX_ENTRIES)
        if entries is None or self._seen is None:
            return "  Any command that was given meanwhile. The audit log cannot be read to say which."
        lines = [
            "  " + ", ".join(filter(None, (entry[key] for key in ("actor", "action", "person", "detail"))))
            for entry in entries
            if entry["number"] > self._seen
            and entry["actor"] != SERVICE.name
            and entry["action"] != "made a backup"
        ]
        rest = [f"  And {len(lines) - _MAX_SHOWN} more."] if len(lines) > _MAX_SHOWN else []
        return "\n".join(lines[:_MAX_SHOWN] + rest)

    def _entries(self, release: Release, limit: int) -> list[dict[str, Any]] | None:
        with suppress(InstallError, ValueError):
            output = self._host.as_service(release.accessctl, "admin", "audit", "--json", "-n", str(limit))
            return [json.loads(line) for line in output.split("\n") if line.startswith("{")]
        return None
