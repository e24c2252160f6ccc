"""The Python in the docs runs, with any training cut short."""

import re
from pathlib import Path

import pytest

import hairpin

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def snippets(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if snippets(page)], ids=lambda page: page.name)
def test_snippets_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hairpin.Track.load("vellano").save("Monza.csv")
    train = hairpin.train
    monkeypatch.setattr(hairpin, "train", lambda *config, **options: train(*config, **{**options, "minutes": 0.01}))
    names = {}
    for snippet in snippets(page):
        exec(snippet, names)
    assert names["hairpin"] is hairpin


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
