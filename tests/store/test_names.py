import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accessctl.errors import UserError
from accessctl.store.names import clean_name, name_key


@given(st.text(st.characters(categories=["L", "M", "N", "P", "S", "Zs"]), max_size=30))
def test_one_name_has_one_key_in_every_unicode_form(text):
    name = clean_name("x" + text)
    assert clean_name(name) == name
    assert name_key(unicodedata.normalize("NFD", f"  {name} ")) == name_key(name)


@pytest.mark.parametrize(
    "name", ["김민준", "../../etc/passwd", "O'Neil; DROP TABLE", "=1+1", "[red]", "👩‍🔧"]
)
def test_any_text_is_a_name(name):
    assert clean_name(name) == name


@pytest.mark.parametrize("name", ["", " \n", "\u200b", "a\x1b[2J", "a\x00", "a\udcff", "a" * 201], ids=ascii)
def test_what_is_not_text_is_refused(name):
    with pytest.raises(UserError):
        clean_name(name)


def test_a_word_processors_punctuation_makes_no_new_name():
    assert name_key("O’Neil–Roe") == name_key("o'neil-roe")
