"""Every snippet in the docs is run, loaded or compiled, or is listed in NOT_RUN with the reason.

Training and races are cut short. Python that needs an extra runs only with --all.
"""

import contextlib
import functools
import itertools
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from conftest import MIDDLING
from PIL import Image

import hairpin

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "checkpoints/README.md", *sorted(ROOT.glob("docs/*.md"))]
# An import of one of the extras' libraries, or a use of a part of Hairpin that imports one.
NEEDS_EXTRA = re.compile(
    r"^\s*(import|from) (minari|pandas|pettingzoo|stable_baselines3|torch)\b"
    r"|hairpin\.(minari|pettingzoo|sb3)\b|\.to_(pandas|torch)\(",
    re.MULTILINE,
)
# Patterns of the commands, and of the blocks with no language, that are not run here.
NOT_RUN = {
    r"\b(cargo|pip) install\b": "it installs, as scripts/test-installs does",
    r"^scripts/test\b": "it is what runs these tests",
    r"^(scripts/bench|python benchmarks/)": "it is a benchmark's long run",
    r"\bdevice=wgpu\b": "it needs a GPU's build, as in scripts/test-gpu",
    r"^python python/examples/ppo\.py": "heavy/test_torch.py runs it",
    r"^tensorboard ": "it is another project's server",
    r"^(track\.csv, line|# hairpin-track:)": "it is output",
}
# These pages' minds are for made-up worlds, which only Rust can define.
LOADED_IN_RUST = {
    "behaviour-trees": "crates/mind/tests/mind/tree_manual.rs",
    "expressions": "crates/mind/tests/mind/tree_manual.rs",
    "goals": "crates/mind/tests/mind/tree_manual.rs",
    "factions": "crates/mind/tests/mind/society/files.rs",
}
SHORT_TRAINING = {"steps": 1024, "ppo.envs": 64, "ppo.horizon": 16, "ppo.minibatch": 256, "qrsac.envs": 64}
READERS = {
    "cars": lambda path: gym.make("hairpin/TimeTrial-v0", car=path),
    "directors": lambda path: gym.make("hairpin/Race-v0", director=path),
    "minds": hairpin.Mind.load,
    "racing-agents": lambda path: hairpin.train(path, **SHORT_TRAINING),
}
# The program without the Python package round it, whose imports take longer than most of these commands.
PROGRAM = [
    sys.executable,
    "-ISc",
    "import sys; sys.path += [sys.argv.pop(1)]; import _core as c; sys.exit(c.main(sys.argv))",
]
PROGRAM += [str(Path(hairpin.__file__).parent)]


def blocks(page):
    """Each fenced block's language and text."""
    return re.findall(r"^ *```(.*?)\n(.*?)^ *```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def snippets(page, *languages):
    return [text for language, text in blocks(page) if language in languages]


def is_excused(text):
    return any(re.search(pattern, text) for pattern in NOT_RUN)


def commands(page):
    text = "".join(snippets(page, "sh")).replace("\\\n", "").replace("cargo run --release --", "hairpin")
    lines = [shlex.split(line, comments=True) for line in text.splitlines() if not is_excused(line)]
    return [words for words in lines if words]


def each(pages):
    return pytest.mark.parametrize("page", list(pages), ids=lambda page: page.relative_to(ROOT).as_posix())


@functools.cache
def player():
    """Some laps, and their Drivatar."""
    laps = hairpin.record_laps(MIDDLING, track="copper-bowl", laps=6)
    return laps, hairpin.Drivatar.fit(laps, name="ada")


def write_log(path):
    lap = player()[0][0]
    np.savetxt(path, np.c_[lap.time, lap.x, lap.y, lap.speed], delimiter=",", header="time,x,y,speed", comments="")


def write_heightmap(path):
    ripples = np.sin(np.arange(32) / 4)
    Image.fromarray((20 * (2 + np.add.outer(ripples, ripples))).astype(np.uint8)).save(path)


# What stands in for each file that the docs take their reader to have.
STAND_INS = {
    r"(Monza|Suzuka)\.csv": lambda path: hairpin.Track.load("vellano").save(path),
    r"leeds\.osm": lambda path: shutil.copy(ROOT / "crates/streets/tests/fixtures/village.osm", path),
    r"fuji\.png": write_heightmap,
    r"today\.csv": write_log,
    r"ada\.laps": lambda path: hairpin.save_laps(path, player()[0]),
    r"(my-)?laps/": lambda path: hairpin.save_laps(path / "me.laps", player()[0]),
    r"(ada|ben)\.drivatar": lambda path: player()[1].save(path),
    r"(runs/monza/)?policy\.safetensors": lambda path: hairpin.Policy.load("time-trial-gt3").save(path),
    r"checkpoints/stages/.*": lambda path: shutil.copy(ROOT / path, path),
}


def provide(word):
    """Makes the stand-in for a file that the word names, unless an earlier command has written that."""
    name = word.partition(":")[0]
    for pattern, write in STAND_INS.items():
        if re.fullmatch(pattern, name) and not (Path(name).is_file() or any(Path(name).glob("*"))):
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            write(Path(name))


def waits(words):
    """Whether the command goes on until it is stopped."""
    return words[0] in ("play", "serve", "watch", "record") and not (
        "--driver" in words or (words[0] == "watch" and "--out" in words)
    )


def cut_short(words):
    """The same command with little to do, and on loopback."""
    command, flags, settings = words[0], {}, {}
    if waits(words):
        flags = {"--host": "127.0.0.1", "--port": 0}
        if command == "record":
            flags["--out"] = "empty.laps"  # No game is sending, so a stand-in must take the named file's place.
        elif command != "serve":
            words = [*words, "--no-open"]
    elif command == "train":
        flags, settings = {"--minutes": None}, SHORT_TRAINING | {"selection.races": 1, "qrsac.replay": 50_000}
        # A shipped policy's config names hundreds of places.
        flag = {"city": "--city", "courier": "--terrain"}.get(words[1].partition("-")[0], "--track")
        words = words if flag in words else [*words, flag, "generated:1"]
    elif command in ("eval", "ladder", "skirmish"):
        flags, settings = {"--matches" if command == "skirmish" else "--races": 2}, {"max_episode_s": 5}
        words = ["--races" if word == "--episodes" else word for word in words]
    elif command == "demo":
        flags = {"--minutes": 0.001, "--track": "copper-bowl"}
    elif words[:2] == ["city", "run"]:
        flags = {"--minutes": 0.05}
    elif command == "bench":
        flags = {"--seconds": 0.01}

    kept = []
    for before, word in itertools.pairwise(["", *words]):
        if word not in flags and before not in flags:
            first = re.sub(r"^(generated:\d+)-\d+", r"\1", word)
            kept.append(re.sub(r"^generated:\d+$", r"\g<0>:size=512", first) if before == "--terrain" else first)
    kept += [f"{flag}={value}" for flag, value in flags.items() if value is not None]
    return kept + [f"--set={key}={value}" for key, value in settings.items()]


@contextlib.contextmanager
def started(words):
    """The address at which a command says that it is ready."""
    with subprocess.Popen([*PROGRAM, *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while not (address := re.search(r"127\.0\.0\.1:\d+", said)):
                line = process.stderr.readline()
                assert line, f"{shlex.join(words)}\n{said}"
                said += line
            assert "error" not in said, said
            yield address[0]
        finally:
            process.kill()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder, and a user who has no accounts or datasets."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HAIRPIN_CONFIG_DIR", str(tmp_path / "settings"))
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "datasets"))
    for name in {"HAIRPIN_GARAGE", "HAIRPIN_TOKEN"} & set(os.environ):
        monkeypatch.delenv(name)


@each(page for page in PAGES if commands(page))
@pytest.mark.usefixtures("folder")
def test_commands_run(page):
    with contextlib.ExitStack() as servers:
        garage = None
        for program, *words in commands(page):
            assert program == "hairpin", "run it here, or give its reason in NOT_RUN"
            output = None
            if ">" in words:
                *words, _, output = words
            for at, (before, word) in enumerate(itertools.pairwise(["", *words])):
                if before in ("join", "--garage"):
                    assert garage, "the page must start the garage that it uses"
                    words[at] = garage
                elif before != "--out":
                    provide(word)
            words = [str(name) for word in words for name in ("*" in word and sorted(Path().glob(word))) or [word]]

            if words[0] == "serve":
                garage = servers.enter_context(started(cut_short(words)))
            elif waits(words):
                with started(cut_short(words)):
                    pass
            else:
                done = subprocess.run([*PROGRAM, *cut_short(words)], capture_output=True, timeout=600)
                assert done.returncode == 0, f"{shlex.join(words)}\n{done.stderr.decode()}"
                if output:
                    Path(output).write_bytes(done.stdout)


def light_snippets(page):
    """Those before the first that needs an extra, since any later one may build on it."""
    return list(itertools.takewhile(lambda snippet: not NEEDS_EXTRA.search(snippet), snippets(page, "python")))


def few_races(options):
    return options | {"episodes" if {"city", "terrain"} & set(options) else "races": 2}


# Ray's page needs a cluster, so heavy/test_ray.py runs it.
@each(page for page in PAGES if snippets(page, "python") and page.stem != "ray")
@pytest.mark.usefixtures("folder")
def test_python_runs(page, monkeypatch, pytestconfig):
    chosen = snippets(page, "python") if pytestconfig.getoption("--all") else light_snippets(page)
    if not chosen:
        pytest.skip("its snippets need an extra, and run with --all")
    provide("Monza.csv")
    provide("fuji.png")
    train, evaluate = hairpin.train, hairpin.evaluate
    monkeypatch.setattr(hairpin, "train", lambda *config, minutes=0, **rest: train(*config, **rest | SHORT_TRAINING))
    monkeypatch.setattr(hairpin, "evaluate", lambda driver, **options: evaluate(driver, **few_races(options)))
    if any("stable_baselines3" in snippet for snippet in chosen):
        from stable_baselines3 import PPO

        learn = PPO.learn
        monkeypatch.setattr(PPO, "learn", lambda model, steps, **options: learn(model, 1, **options))
    names = {}
    for snippet in chosen:
        exec(snippet, names)
    assert names["hairpin"] is hairpin


@each(page for page in PAGES if snippets(page, "toml", "xml"))
@pytest.mark.usefixtures("folder")
def test_files_load(page):
    if page.stem in LOADED_IN_RUST:
        assert f'/docs/{page.name}")' in (ROOT / LOADED_IN_RUST[page.stem]).read_text(encoding="utf-8")
        return
    for language in ("toml", "xml"):
        for text in snippets(page, language):
            Path(f"example.{language}").write_text(text, encoding="utf-8")
            READERS[page.stem](f"example.{language}")


@each(page for page in PAGES if snippets(page, "rust", "c"))
def test_rust_and_c_are_from_what_the_tests_compile(page):
    """That is, from the public crate's doc tests, or from an example."""

    def bare(text):
        return " ".join(re.sub(r"^\s*//[/!]", "", text, flags=re.MULTILINE).split())

    files = [*ROOT.glob("crates/hairpin/src/**/*.rs"), *ROOT.glob("crates/*/examples/*.*")]
    sources = [bare(path.read_text(encoding="utf-8")) for path in files]
    for text in snippets(page, "rust", "c"):
        assert any(bare(text) in source for source in sources), text


@each(PAGES)
def test_no_block_is_of_a_kind_that_nothing_tries(page):
    tried = ("python", "sh", "toml", "xml", "rust", "c")
    assert [text for language, text in blocks(page) if language not in tried and not is_excused(text)] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each(PAGES)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
