"""The Python in the docs runs, with any training cut short. A snippet that needs an extra runs only with --all."""

import itertools
import re
from pathlib import Path

import pytest

import hairpin

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# An import of one of the extras' libraries, or a use of a part of Hairpin that imports one.
NEEDS_EXTRA = re.compile(
    r"^\s*(import|from) (minari|pandas|pettingzoo|stable_baselines3|torch)\b"
    r"|hairpin\.(minari|pettingzoo|sb3)\b|\.to_(pandas|torch)\(",
    re.MULTILINE,
)


def snippets(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def light_snippets(page):
    """Those before the first that needs an extra, since any later one may build on it."""
    return list(itertools.takewhile(lambda snippet: not NEEDS_EXTRA.search(snippet), snippets(page)))


# Ray's page needs a cluster, so heavy/test_ray.py runs it.
@pytest.mark.parametrize(
    "page", [page for page in PAGES if snippets(page) and page.stem != "ray"], ids=lambda page: page.name
)
def test_snippets_run(page, tmp_path, monkeypatch, pytestconfig):
    chosen = snippets(page) if pytestconfig.getoption("--all") else light_snippets(page)
    if not chosen:
        pytest.skip("its snippets need an extra, and run with --all")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    hairpin.Track.load("vellano").save("Monza.csv")
    train = hairpin.train
    monkeypatch.setattr(hairpin, "train", lambda *config, **options: train(*config, **{**options, "minutes": 0.01}))
    if any("stable_baselines3" in snippet for snippet in chosen):
        from stable_baselines3 import PPO

        learn = PPO.learn
        monkeypatch.setattr(PPO, "learn", lambda model, steps, **options: learn(model, 1, **options))
    names = {}
    for snippet in chosen:
        exec(snippet, names)
    assert names["hairpin"] is hairpin


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
