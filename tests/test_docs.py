"""The manual's brain files load, its Python runs, and its links lead somewhere."""

import re
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import pytest

from brainhost import Limits
from tests.hosting import BRAINHOST
from tests.playing import library_of

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "protocol" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("text", [text for page in PAGES for text in blocks(page, "yaml")], ids=lambda _: "")
def test_brain_files_load_without_warnings(text):
    assert library_of(text).warnings == ()


def test_the_embedding_example_prints_what_the_page_says(tmp_path):
    page = ROOT / "docs" / "embedding.md"
    subprocess.run([*BRAINHOST, "init", "brains"], cwd=tmp_path, check=True)
    printed = subprocess.check_output(
        [sys.executable, "-c", blocks(page, "python")[0]], cwd=tmp_path, text=True
    )
    assert printed == blocks(page, "text")[0]


def test_every_limit_is_listed_with_its_default():
    text = (ROOT / "docs" / "host.md").read_text(encoding="utf-8")
    listed = re.findall(r"\| `--max-([\w-]+)` \| ([\d,]+) \|", text)
    assert {name.replace("-", "_"): int(value.replace(",", "")) for name, value in listed} == asdict(Limits())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
