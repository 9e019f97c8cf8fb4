"""For the installer: lays out the site in ``ACCESSCTL_SITE``, and checks that its settings can be used.

It leaves the database alone, since an older version may still be running on it.
"""

import os
import sys
from pathlib import Path

import tomlkit
from pydantic import ValidationError

from accessctl.config.file import read_toml
from accessctl.config.secrets import MissingSecretError
from accessctl.config.settings import Settings, explain
from accessctl.errors import UserError
from accessctl.site.site import Site, written_whole


def prepare(site: Site, lan: bool) -> None:
    if lan:
        config = tomlkit.parse(site.config_file.read_text("utf-8"))
        config.setdefault("panel", {})["host"] = "0.0.0.0"
        with written_whole(site.config_file) as partial:
            partial.write_text(config.as_string(), "utf-8")
    try:
        Settings.model_validate(read_toml(site.config_file), context=site.folder)
    except ValidationError as error:
        # systemd may give the service secrets that the installer does not have.
        faults = [
            f for f in error.errors() if not isinstance(f.get("ctx", {}).get("error"), MissingSecretError)
        ]
        if faults:
            raise UserError("\n".join(f"{site.config_file}: {explain(fault)}" for fault in faults)) from None


if __name__ == "__main__":
    try:
        prepare(Site(Path(os.environ["ACCESSCTL_SITE"])), lan="--lan" in sys.argv)
    except UserError as error:
        sys.exit(str(error))
