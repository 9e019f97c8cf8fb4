"""The ``[networks]`` section: how the site gets the published networks."""

import re
from typing import Literal

from pydantic import SecretStr, field_validator

from accessctl.config.section import Secret, Section


class NetworkSettings(Section):
    download: Literal["automatic", "on_request", "never"] = "automatic"
    mirror: Secret | None = None
    """The address of a folder that holds the files. It is asked in place of the publishers."""

    @field_validator("mirror")
    @classmethod
    def _is_a_web_folder(cls, mirror: SecretStr | None) -> SecretStr | None:
        if mirror is not None and not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", mirror.get_secret_value()):
            raise ValueError("should be a folder's address, like https://files.example.org/accessctl")
        return mirror
