"""Other libraries are optional."""

from conftest import python


def test_hairpin_needs_no_extra_and_names_the_one_that_is_missing():
    code = """
import sys
sys.modules.update(dict.fromkeys(["stable_baselines3", "pettingzoo", "torch", "minari", "pandas", "ray"]))
import hairpin
hairpin.MultiAgentEnv().reset()
report, lap = hairpin.evaluate("line", races=1, laps=1), hairpin.record_laps("line", laps=1)[0]
for attempt in [
    lambda: hairpin.sb3,
    lambda: hairpin.pettingzoo,
    lambda: hairpin.minari,
    lambda: hairpin.Policy.from_torch(None),
    hairpin.Policy.load("racer-gt3").to_torch,
    report.to_pandas,
    lap.to_pandas,
]:
    try:
        attempt()
    except ImportError as error:
        assert isinstance(error, hairpin.HairpinError)
        print(str(error).rpartition("pip install ")[2])
"""
    extras = ["sb3", "pettingzoo", "minari", "torch", "torch", "pandas", "pandas"]
    assert python(code).split() == [f'"hairpin[{name}]"' for name in extras]
