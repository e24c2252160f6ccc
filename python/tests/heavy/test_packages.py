"""The wheel and the sdist, as users get them."""

import json
import os
import re
import subprocess
import sys
import tarfile
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


def call(*command, **options):
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def built(kind, folder, *flags):
    call(sys.executable, "-m", "maturin", kind, "--out", folder, *flags, cwd=ROOT)
    (file,) = folder.iterdir()
    return file


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return built("build", tmp_path_factory.mktemp("wheel"), "--release", "--locked")


def test_one_typed_wheel_serves_every_python_and_needs_only_numpy_and_gymnasium(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        metadata = archive.read(next(name for name in names if name.endswith("/METADATA"))).decode()
    assert "-cp310-abi3-" in wheel.name
    assert {"hairpin/py.typed", "hairpin/_core.pyi"} <= set(names)
    assert {name.split("/")[0].split("-")[0] for name in names} == {"hairpin"}
    assert re.findall(r"^Requires-Dist: (\w+)[^;\n]*$", metadata, re.MULTILINE) == ["gymnasium", "numpy"]


def test_the_wheel_runs_the_demo_and_the_readme_with_no_display_compiler_or_checkout(wheel, tmp_path):
    """Pitfall 26."""
    venv.create(tmp_path / "venv")
    programs = tmp_path / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    call(sys.executable, "-m", "pip", "--python", programs / "python", "install", "--only-binary", ":all:", wheel)
    bare = {"PATH": str(programs)} | {key: os.environ[key] for key in ["SYSTEMROOT"] if key in os.environ}

    def use(program, *arguments):
        return call(programs / program, *arguments, cwd=tmp_path, env=bare)

    demo = json.loads(use("hairpin", "demo", "--minutes", 0.03, "--track", "copper-bowl", "--json"))
    assert (tmp_path / demo["report"]).stat().st_size > 100_000
    race = json.loads(use("hairpin", "eval", "racer-gt3", "--opponents", "pure", "--races", 1, "--laps", 1, "--json"))
    assert race["finish_rate"] == 1

    readme = re.findall(r"^```python\n(.*?)^```", (ROOT / "README.md").read_text(encoding="utf-8"), re.S | re.M)
    code = re.sub(r"minutes=\d+", "minutes=0.01", "".join(readme))
    before = "import hairpin; hairpin.Track.load('vellano').save('Monza.csv')\n"
    assert str(tmp_path) in use("python", "-c", f"{before}{code}print(hairpin.__file__)")
    missing = "import hairpin\ntry: hairpin.train(ray='auto')\nexcept hairpin.HairpinError as error: print(error)"
    assert "hairpin[ray]" in use("python", "-c", missing)


def test_the_sdist_has_every_file_that_the_build_reads(tmp_path):
    with tarfile.open(built("sdist", tmp_path)) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    read = [
        "Cargo.lock",
        "configs/**/*.*",
        "checkpoints/*.safetensors",
        "crates/pages/web/**/*.*",
        "python/hairpin/*.py*",
    ]
    read += ["crates/garage/src/**/*.sql", "crates/hairpin/src/**/*.rs"]
    assert {path.relative_to(ROOT).as_posix() for pattern in read for path in ROOT.glob(pattern)} - packed == set()
