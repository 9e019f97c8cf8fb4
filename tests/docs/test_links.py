"""Whatever the manual points to is there."""

import re

from tests.docs.manual import PAGES, ROOT, Page, page


def resolves(source, link):
    file, _, anchor = link.partition("#")
    target = (source.path.parent / file).resolve() if file else source.path
    return target.exists() and (not anchor or anchor in (PAGES.get(target) or Page(target)).anchors)


def test_links_and_anchors_resolve():
    pages = [*PAGES.values(), Page(ROOT / "CHANGELOG.md")]
    assert [f"{p.name}: {link}" for p in pages for link in p.links if not resolves(p, link)] == []


def test_the_index_lists_every_page():
    index = page("docs/README.md")
    listed = {(index.path.parent / link.partition("#")[0]).resolve() for link in index.links}
    assert {path.name for path in ROOT.glob("docs/**/*.md") if path not in {index.path, *listed}} == set()


def test_the_files_and_scripts_that_it_names_exist():
    missing = []
    for each in PAGES.values():
        paths = [span for span in each.spans if re.fullmatch(r"(accessctl/.*(\.py|/)|tests/[\w/.]*)", span)]
        modules = re.findall(r"python -m ((?:tests|accessctl)[\w.]*\w)", each.path.read_text())
        paths += [module.replace(".", "/") + ".py" for module in modules]
        missing += [f"{each.name}: {path}" for path in paths if not (ROOT / path).exists()]
    assert missing == []
