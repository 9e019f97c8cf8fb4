import random
from difflib import get_close_matches

from accessctl.site.enrollment.spellings import TYPO_SIMILARITY, Spellings


def test_the_quick_search_finds_what_comparing_with_every_name_does():
    chance = random.Random(0)
    names = ["".join(chance.choices("aelnrsžö", k=chance.randint(1, 16))) for _ in range(150)]
    spellings, found = Spellings(), 0
    spellings.add(names)
    for name in names:
        place = chance.randrange(len(name))
        typed = name[:place] + chance.choice(["", "a", "q", "ne"]) + name[place + chance.randint(0, 2) :]
        assert spellings.near(typed) == get_close_matches(typed, names, cutoff=TYPO_SIMILARITY)
        found += bool(spellings.near(typed))
    assert 30 < found < len(names)
