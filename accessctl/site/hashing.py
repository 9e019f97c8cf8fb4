"""Hashes PINs and passwords."""

from contextlib import suppress

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

# OWASP's least Argon2id setting, which a Raspberry Pi can afford while it runs a door.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


def hash_secret(secret: str) -> str:
    return _HASHER.hash(secret)


def verify_secret(hashed: str | None, secret: str) -> bool:
    """Takes as long with no hash as with one, so that timing does not tell who exists."""
    if hashed is None:
        hash_secret(secret)
        return False
    with suppress(VerificationError, InvalidHashError):
        return _HASHER.verify(hashed, secret)
    return False
