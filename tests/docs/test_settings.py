"""The keys of config.toml in the manual are those of the program."""

import re
import tomllib

from pydantic import ValidationError

from accessctl.config.section import Section
from accessctl.config.settings import Settings
from tests.docs.manual import PAGES, ROOT

UNKNOWN = {"extra_forbidden", "union_tag_invalid", "literal_error"}
"""An example need not be complete, so these are the only faults that count."""


def keys_below(section):
    return {key for child in section.__subclasses__() for key in (*child.model_fields, *keys_below(child))}


def unknown_in(example):
    try:
        Settings.model_validate(tomllib.loads(example), context=ROOT)
    except ValidationError as error:
        return [".".join(map(str, fault["loc"])) for fault in error.errors() if fault["type"] in UNKNOWN]
    return []


def test_a_mistyped_key_is_noticed():
    assert unknown_in('[doors.front]\nentry = "card"\nvisit.livenes = "off"') == ["doors.front.visit.livenes"]


def test_the_examples_have_only_keys_and_kinds_that_exist():
    examples = [(page.name, example) for page in PAGES.values() for example in page.examples("toml")]
    assert [f"{name}: {key}" for name, example in examples for key in unknown_in(example)] == []


def test_the_keys_in_tables_and_sentences_exist():
    keys, unknown = keys_below(Section), []
    for page in PAGES.values():
        assigned = [
            found[1] for span in page.spans if (found := re.match(r'([a-z_]{2,}) = ["\d\[{tf]', span))
        ]
        unknown += [f"{page.name}: {key}" for key in page.first_column("Key") + assigned if key not in keys]
    assert unknown == []
