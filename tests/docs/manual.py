"""Reads the manual as Markdown: its pages, links, headings, tables and code."""

import re
from collections import Counter
from functools import cached_property
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]


class Page:
    def __init__(self, path):
        self.path, self.name = path, str(path.relative_to(ROOT))

    @cached_property
    def _blocks(self):
        return MarkdownIt("commonmark").enable("table").parse(self.path.read_text())

    def _inline(self, *types):
        return [token for block in self._blocks for token in block.children or () if token.type in types]

    @property
    def links(self):
        """Those within the project, pictures included."""
        targets = (
            token.attrs.get("href") or token.attrs["src"] for token in self._inline("link_open", "image")
        )
        return [target for target in targets if "://" not in target]

    @property
    def anchors(self):
        """As GitHub makes them from the headings."""
        headings = Counter(
            re.sub(r"[^\w\- ]", "", "".join(part.content for part in text.children).lower()).replace(" ", "-")
            for opening, text in zip(self._blocks, self._blocks[1:], strict=False)
            if opening.type == "heading_open"
        )
        return {f"{slug}-{n}" if n else slug for slug, count in headings.items() for n in range(count)}

    @property
    def spans(self):
        """The code within sentences and tables."""
        return [token.content for token in self._inline("code_inline")]

    def examples(self, language):
        return [block.content for block in self._blocks if block.type == "fence" and block.info == language]

    def first_column(self, heading):
        """The code in the first column of each table whose own first heading is this."""
        found, is_wanted = [], False
        for row, cell, text in zip(self._blocks, self._blocks[1:], self._blocks[2:], strict=False):
            if row.type == "tr_open" and cell.type == "th_open":
                is_wanted = text.content == heading
            elif row.type == "tr_open" and is_wanted:
                found += [part.content for part in text.children if part.type == "code_inline"]
        return found


PAGES = {
    path: Page(path)
    for path in (
        ROOT / "README.md",
        *sorted(ROOT.glob("[gm]*/README.md")),
        *sorted(ROOT.glob("docs/**/*.md")),
    )
}
"""The changelog is not among them, since it also names what is gone."""


def page(name):
    return PAGES[ROOT / name]
