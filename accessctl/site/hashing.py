"""Hashes PINs and passwords."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

# OWASP's least Argon2id setting, which a Raspberry Pi can afford while it runs a door.
_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
# The allocator keeps that much memory for every thread that has hashed, so only one does.
_THREAD = ThreadPoolExecutor(1, "hashing")


def hash_secret(secret: str) -> str:
    return _THREAD.submit(_HASHER.hash, secret).result()


def verify_secret(hashed: str | None, secret: str) -> bool:
    """Takes as long with no hash as with one, so that timing does not tell who exists."""
    if hashed is None:
        hash_secret(secret)
        return False
    with suppress(VerificationError, InvalidHashError):
        return _THREAD.submit(_HASHER.verify, hashed, secret).result()
    return False
