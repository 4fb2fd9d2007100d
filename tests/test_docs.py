"""The manual's examples run, and draw the pictures that it shows."""

import re

import pytest
from illustrate import BLOCK, DOCS, run
from PIL import Image

import shrinkpath as sh

PAGES = [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path):
    text = page.read_text("utf-8")
    run(text, tmp_path)
    if page.name == "guide.md":
        shown = set(re.findall(r"!\[.*\]\(pictures/(.*)\)", text))
        assert shown == {file.name for file in tmp_path.iterdir()}
        for name in shown:
            with Image.open(tmp_path / name) as drawn, Image.open(DOCS / "pictures" / name) as kept:
                assert drawn.size == kept.size


def test_every_picture_is_shown_and_they_are_small():
    pictures, text = list((DOCS / "pictures").iterdir()), "".join(page.read_text("utf-8") for page in PAGES)
    assert [file.name for file in pictures if f"pictures/{file.name})" not in text] == []
    assert 0 < sum(file.stat().st_size for file in pictures) < 1e6


def test_every_page_is_in_the_navigation_and_the_readme():
    for file in ("mkdocs.yml", "README.md"):
        text = (DOCS.parent / file).read_text("utf-8")
        assert [page.name for page in PAGES[1:] if page.name not in text] == []


def test_every_public_name_is_in_the_reference_with_a_docstring():
    listed = re.findall(r"^::: shrinkpath\.(\w+)$", (DOCS / "api.md").read_text("utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted(sh.__all__)
    generated = [name for name in listed if (getattr(sh, name).__doc__ or name).startswith(name)]
    assert generated == []  # a dataclass without a docstring gets its signature for one
