"""What a host needs to reach its server, and the join code that carries it there."""

import base64
import zlib
from pathlib import Path
from typing import Annotated, Self
from urllib.parse import quote

from pydantic import BaseModel, Field

from accessctl.config.hosts import ADDRESS
from accessctl.errors import UserError

MAX_AUTHORITY_BYTES = 20_000

_PREFIX = "accessctl-host-"
_MAX_BYTES = 2 * MAX_AUTHORITY_BYTES


class Membership(BaseModel):
    id: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
    name: str
    doors: list[str]
    address: Annotated[str, Field(pattern=ADDRESS)]
    database: str
    role: str
    password: Annotated[str, Field(repr=False)]
    """Empty once a removed host has wiped its copy and said so."""
    authority: Annotated[str, Field(repr=False)]
    """The certificate, in PEM, that the server's own must be or be signed by."""

    def url(self, authority_file: Path) -> str:
        role, password, database, file = (
            quote(part, safe="") for part in (self.role, self.password, self.database, str(authority_file))
        )
        options = f"sslmode=verify-full&gssencmode=disable&sslrootcert={file}"
        return f"postgresql://{role}:{password}@{self.address}/{database}?{options}"

    def as_code(self) -> str:
        packed = base64.urlsafe_b64encode(zlib.compress(self.model_dump_json().encode(), 9))
        return _PREFIX + packed.decode().rstrip("=")

    @classmethod
    def from_code(cls, code: str) -> Self:
        """A mail program may have broken it into lines, or a person put it in quotes."""
        text = "".join(code.split()).strip("\"'\ufeff")
        if not text.startswith(_PREFIX):
            raise UserError(f"That is not a join code. One begins with {_PREFIX}")
        try:
            unpacker = zlib.decompressobj()
            content = unpacker.decompress(base64.urlsafe_b64decode(text[len(_PREFIX) :] + "==="), _MAX_BYTES)
            if unpacker.eof:
                return cls.model_validate_json(content)
        except (ValueError, zlib.error):
            pass
        raise UserError("The join code is cut short or mistyped. Copy the whole of it again.")
