"""What the sections of config.toml have in common."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, SecretStr, ValidationInfo

from accessctl.config.secrets import fetch_secret


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, hide_input_in_errors=True, allow_inf_nan=False, defer_build=True
    )


def _in_site(path: Path, info: ValidationInfo) -> Path:
    return (info.context or Path()) / path.expanduser()


def _fetch_secret(value: object, info: ValidationInfo) -> object:
    return fetch_secret(value, info.context or Path())


SitePath = Annotated[Path, AfterValidator(_in_site)]
"""A path that, unless absolute, starts at the site's folder."""

Secret = Annotated[SecretStr, BeforeValidator(_fetch_secret)]
"""Given as ``{ file = "path" }``, ``{ env = "NAME" }`` or plain text, and never shown."""
