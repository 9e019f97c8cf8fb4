"""Reads what a host says about itself. A stolen one may say anything, and must not break a page with it."""

import math
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, cast

from accessctl.site.hosts.status import HostStatus

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Item = TypeVar("Item")

_MAX_ITEMS = 200
_MAX_TEXT = 500


def reported(status: HostStatus, key: str, kind: type[Item]) -> list[Item]:
    """One of the lists in its latest report, without the items that are not of this kind."""
    items = status.health.get(key) if isinstance(status.health, dict) else None
    valid, adapter = [], _adapter(cast(Any, kind))
    for item in items[:_MAX_ITEMS] if isinstance(items, list) else ():
        if isinstance(item, dict):
            with suppress(ValueError):
                valid.append(adapter.validate_python({name: _plain(v) for name, v in item.items()}))
    return valid


def printable(text: str) -> str:
    """Short, and with nothing that a terminal would obey."""
    text = text[:_MAX_TEXT]
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _plain(value: object) -> object:
    if isinstance(value, list):
        return [printable(item) for item in value[:_MAX_ITEMS] if isinstance(item, str)]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return printable(value) if isinstance(value, str) else value


@cache
def _adapter(kind: Any) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter

    return TypeAdapter(kind)
