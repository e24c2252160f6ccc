"""What is offered stays for good. surface.txt lists it, a promise to a line, and may only grow.

Run this file as a program to add the lines for what is new.
"""

import enum
import importlib
import inspect
import os
import re
import tempfile
from pathlib import Path

import gymnasium as gym
import pytest

import hairpin
from hairpin import _core, _drivatar, _envs, _mind, _pilots, _track, nav

LIST = Path(__file__).with_name("surface.txt")
# Users are handed these, but do not import them.
RETURNED = [
    *(_drivatar.Coverage, _drivatar.LeftOut, _drivatar.Prediction, _mind.Rehearsal, _pilots.Controls),
    *(_track.BrakingPoint, _track.Place, _track.Segment, _track.Stations),
    *(_envs.TimeTrialEnv, _envs.TimeTrialVectorEnv),
]
# Nor do they make these, which may gain fields.
RESULTS = [
    hairpin.Call,
    hairpin.RacingLine,
    hairpin.nav.Surface,
    _drivatar.Prediction,
    _pilots.Controls,
    _track.Stations,
]
EXTRAS = {"minari": [], "pettingzoo": ["_ParallelRace"], "sb3": ["_BatchVecEnv"]}


def parameters(name, function):
    """A positional parameter has its place. One that cannot be named is a detail of a constructor."""
    given = [it for it in inspect.signature(function).parameters.values() if it.name not in ("self", "cls")]
    for place, it in enumerate(given):
        default = "" if it.default is it.empty else f"={it.default!r}"
        lead = {it.POSITIONAL_OR_KEYWORD: f"{place}: ", it.VAR_POSITIONAL: "*", it.VAR_KEYWORD: "**"}.get(it.kind, "")
        if it.kind != it.POSITIONAL_ONLY:
            yield f"{name}({lead}{it.name}{default})"


def offered_by(name, thing):
    yield name
    if inspect.isroutine(thing) and not inspect.ismethoddescriptor(thing):
        yield from parameters(name, thing)
    elif isinstance(thing, enum.EnumMeta):
        yield from (f"{name}.{member.name} = {member.value}" for member in thing)
    elif hasattr(thing, "_fields"):
        yield from (f"{name}.{field} at {place}" for place, field in enumerate(thing._fields))
    elif inspect.isclass(thing):
        own = [base for base in thing.__mro__ if base.__module__.startswith("hairpin")]
        if thing not in RESULTS and not name.startswith("_") and any("__init__" in vars(base) for base in own):
            yield from parameters(name, thing.__init__)
        for member in {member for base in own for member in (*vars(base), *inspect.get_annotations(base))}:
            if not member.startswith("_"):
                yield from offered_by(f"{name}.{member}", getattr(thing, member, None))


def module_lines(module, names=None):
    for name in names or module.__all__:
        yield from offered_by(f"{module.__name__}.{name}", getattr(module, name))


def python_lines():
    yield from (*module_lines(hairpin), *module_lines(nav))
    yield from module_lines(hairpin.errors, ["HairpinError", "InputError"])
    yield from (line for kind in RETURNED for line in offered_by(kind.__name__, kind))


def extra_lines():
    for name, returned in EXTRAS.items():
        yield from module_lines(module := importlib.import_module(f"hairpin.{name}"))
        yield from (line for kind in returned for line in offered_by(kind, getattr(module, kind)))


def environment_lines():
    for name in (name for name in gym.registry if name.startswith("hairpin/")):
        with pytest.raises(ValueError, match="expected one of") as refusal:
            gym.make_vec(name, zzzz=0)
        yield from (f"{name} {key}" for key in re.search(r"one of ([\w, ]+\w)", str(refusal.value))[1].split(", "))


def help_of(words):
    with tempfile.TemporaryFile() as file:
        stdout = os.dup(1)
        os.dup2(file.fileno(), 1)
        try:
            assert _core.main([*words, "-h"]) == 0
        finally:
            os.dup2(stdout, 1)
            os.close(stdout)
        file.seek(0)
        return file.read().decode()


def command_lines(words=("hairpin",)):
    text, name = help_of(words), " ".join(words)
    commands, arguments = (text.partition(f"\n{part}:\n")[2].partition("\n\n")[0] for part in ("Commands", "Arguments"))
    yield name
    yield from (f"{name} {place}: {it}" for place, it in enumerate(re.findall(r"^  ([<\[]\S+)", arguments, re.M)))
    flags = re.findall(r"^ {2,6}(?:-\w, )?(--[\w-]+)", text, re.M)
    aliases = re.findall(r"\[alias(?:es)?: ([\w-]+)", text)
    yield from (f"{name} {word}" for word in {*flags, *aliases} - {"--help"})
    for command in set(re.findall(r"^  (\w+)", commands, re.M)) - {"help"}:
        yield from command_lines((*words, command))


SECTIONS = {"python": python_lines, "extras": extra_lines, "options": environment_lines, "commands": command_lines}


def promised():
    blocks = (block.splitlines() for block in LIST.read_text(encoding="utf-8").split("\n\n"))
    return {heading.strip("[]"): set(lines) for heading, *lines in blocks}


@pytest.mark.parametrize("section", SECTIONS)
def test_all_that_was_promised_is_offered_and_nothing_is_offered_by_accident(section, pytestconfig):
    if section == "extras" and not pytestconfig.getoption("--all"):
        pytest.skip("these need the extras, and run with --all")
    offered = set(SECTIONS[section]())
    assert sorted(promised()[section] - offered) == [], "users rely on these"
    assert sorted(offered - promised()[section]) == [], "make these private, or run this file to promise them"


if __name__ == "__main__":
    lines = {name: sorted({*promised().get(name, ()), *find()}) for name, find in SECTIONS.items()}
    LIST.write_text("\n".join(f"[{name}]\n" + "\n".join(lines[name]) + "\n" for name in lines), encoding="utf-8")
