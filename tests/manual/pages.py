"""The pages of the manual, and their parts."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted((ROOT / "protocol").rglob("*.md")), *sorted(DOCS.rglob("*.md"))]

_FENCED = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.M | re.S)


class Block(NamedTuple):
    page: Path
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{name_of(self.page)}:{self.line}"


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks_of(page):
    text = text_of(page)
    return [
        Block(page, text.count("\n", 0, found.start()) + 1, found[2], textwrap.dedent(found[3]))
        for found in _FENCED.finditer(text)
    ]


def blocks(*languages):
    return [block for page in PAGES for block in blocks_of(page) if block.language in languages]


def first_block(page, language):
    return next(block.text for block in blocks_of(page) if block.language == language)


def prose_of(text):
    return _FENCED.sub("", text)


def spans_in(text):
    """What stands between backticks in the prose."""
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose_of(text))]


def sections_of(page):
    """By anchor, each with its subsections. The whole page has the anchor ''."""
    text = text_of(page)
    masked = _FENCED.sub(lambda block: " " * len(block[0]), text)
    headings, sections = list(re.finditer(r"^(#+) (.*)", masked, re.M)), {"": text}
    for number, heading in enumerate(headings):
        ends = (later.start() for later in headings[number + 1 :] if len(later[1]) <= len(heading[1]))
        anchor = re.sub(r"[^\w -]", "", heading[2]).lower().replace(" ", "-")
        sections.setdefault(anchor, text[heading.start() : next(ends, None)])
    return sections


def links_in(text):
    """The path and anchor of each that stays in the repository."""
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(text))


def rows_in(text):
    """The cells of tables' rows, less the headings."""
    tables = re.findall(r"^\|[-:|]+\|\n((?:\|.*\n)+)", text, re.M)
    return [
        [cell.strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1]]
        for table in tables
        for row in table.splitlines()
    ]
