"""Changes keys in the text of config.toml, and leaves its comments, order and line endings as they are."""

import copy
import difflib
import re
import tomllib
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from accessctl.errors import UserError

Key = tuple[str, ...]
"""The path to a value, such as ``("doors", "front", "lock", "host")``."""
Changes = Mapping[Key, Any]
"""Each key's new value, or None to remove it."""

_BYTE_ORDER_MARK = "\ufeff"


def changed(config: Mapping[str, Any], changes: Changes) -> dict[str, Any]:
    """A copy of a parsed file, with the changes made."""
    result = copy.deepcopy(dict(config))
    for key, value in changes.items():
        if value is None:
            with suppress(KeyError):
                del _table_at(result, key[:-1])[key[-1]]
        else:
            table = result
            for name in key[:-1]:
                table = table.setdefault(name, {})
            table[key[-1]] = copy.deepcopy(value)
    return result


def edited(text: str, changes: Changes) -> str:
    """The file's text with the changes made.

    The result is parsed again and compared with what was wanted. So a layout that TOML Kit handles wrongly
    gives an error, and never a wrong file.
    """
    plain = re.sub(r"\r\n?", "\n", text.removeprefix(_BYTE_ORDER_MARK))
    wanted = _without_empty_tables(changed(tomllib.loads(plain), changes))
    with suppress(TOMLKitError, ValueError, KeyError):
        for key, value in changes.items():
            plain = _with_change(plain if plain.endswith("\n") else plain + "\n", key, value)
        if _without_empty_tables(tomllib.loads(plain)) == wanted:
            lines = plain.replace("\n", "\r\n") if "\r\n" in text else plain
            return _BYTE_ORDER_MARK + lines if text.startswith(_BYTE_ORDER_MARK) else lines
    raise UserError("config.toml is laid out in a way that cannot be changed safely here. Edit it by hand.")


def _with_change(text: str, key: Key, value: Any) -> str:
    """The text with one change made.

    TOML Kit counts the comments above a heading as part of the table before it. It would delete them with
    that table, and add keys below them. So the comments are taken out first, and put back afterwards.
    """
    lines = text.removesuffix("\n").split("\n")
    document = tomlkit.parse("".join(f"{line}\n" for line in lines if not _is_comment_or_blank(line)))
    table: MutableMapping[str, Any] = document
    depth = 0
    while depth < len(key) - 1 and key[depth] in table:
        table, depth = table[key[depth]], depth + 1
    name, below = key[depth], key[depth + 1 :]
    if value is None:
        if below or name not in table:
            return text
        del table[name]
        return _with_comments(lines, document.as_string())
    for part in reversed(below):
        value = {part: value}
    if name not in table and depth < 2 and isinstance(value, Mapping):
        with suppress(tomllib.TOMLDecodeError):
            tomllib.loads(longer := text + _section(key[: depth + 1], value))
            return longer
    table[name] = _inline(value)
    return _with_comments(lines, document.as_string())


def _section(key: Key, values: Mapping[str, Any]) -> str:
    """The text of a new section, such as a door or a broker, to be added at the end of the file."""
    if key == ("doors",):
        return "".join(_section((*key, name), door) for name, door in values.items()) or "\n[doors]\n"
    keys = "".join(f"{name} = {_inline(value).as_string()}\n" for name, value in values.items())
    return f"\n[{'.'.join(key)}]\n{keys}"


def _inline(value: Any) -> Any:
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update({name: _inline(item) for name, item in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    return tomlkit.item(value)


def _is_comment_or_blank(line: str) -> bool:
    return line.lstrip(" \t")[:1] in ("", "#")


def _with_comments(before: list[str], bare: str) -> str:
    """Put the comments and empty lines of ``before`` back, each above the line that it was above."""
    old: list[str] = []
    above: list[list[str]] = [[]]
    for line in before:
        if _is_comment_or_blank(line):
            above[-1].append(line)
        else:
            old.append(line)
            above.append([])
    new = [line for line in bare.split("\n") if not _is_comment_or_blank(line)]
    lines = []
    for _, start, end, first, last in difflib.SequenceMatcher(None, old, new, False).get_opcodes():
        for step in range(max(end - start, last - first)):
            lines += above[start + step] if start + step < end else []
            lines += new[first + step : last][:1]
    return "".join(f"{line}\n" for line in lines + above[-1])


def _table_at(config: dict[str, Any], key: Key) -> dict[str, Any]:
    for name in key:
        config = config[name]
    return config


def _without_empty_tables(config: Any, depth: int = 0) -> Any:
    """The config without its empty tables, so that two files which mean the same compare as equal.

    A table that is written as dotted keys vanishes when its last key is removed. The top two levels are kept
    even if empty, because an empty ``[doors.ID]`` is still a door.
    """
    if not isinstance(config, dict):
        return config
    tables = {name: _without_empty_tables(value, depth + 1) for name, value in config.items()}
    return {name: value for name, value in tables.items() if value != {} or depth < 2}
