import re
from pathlib import Path

import pytest

import kafkasim

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def headings(page):
    titles = re.findall(r"^#+ (.*)$", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in headings(target)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_quoted_finding_is_what_a_run_gives():
    (finding,) = (f for f in kafkasim.run("isolated-leader")["findings"] if f["kind"] == "lost")
    for page in ("README.md", "docs/checker.md"):
        words = (ROOT / page).read_text(encoding="utf-8").replace("\n> ", "\n").split()
        assert finding["explanation"] in " ".join(words)
