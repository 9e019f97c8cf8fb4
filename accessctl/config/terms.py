"""What a server prescribes to its door hosts: the settings that hold for the whole site, and the model."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, ValidationError

from accessctl.config.settings import Settings
from accessctl.errors import UserError

_SHARED: dict[str, Any] = {
    "time_zone": True,
    "retention": True,
    "recognition": True,
    "hosts": {"offline_hours"},
}

_ModelPath = Annotated[str, Field(pattern=r"^(site|published)/\w[\w.+ -]*$")]


class Terms(BaseModel):
    settings: dict[str, Any]
    """As in config.toml. They take the place of the host's own."""
    template_version: str
    files: dict[_ModelPath, str]
    """The SHA-256 of each file of the model, by its path in the folder ``models``."""

    @classmethod
    def of(cls, settings: Settings, template_version: str, files: dict[str, str]) -> Self:
        shared = settings.model_dump(mode="json", include=_SHARED)
        return cls(settings=shared, template_version=template_version, files=files)

    def applied_to(self, own: Settings) -> Settings:
        given = Settings.model_validate(self.settings)
        return own.model_copy(update={key: getattr(given, key) for key in _SHARED})


def load_terms(path: Path) -> Terms:
    try:
        return Terms.model_validate_json(path.read_bytes())
    except ValidationError:
        raise UserError(f"{path} is damaged. Delete it while the server can be reached.") from None
