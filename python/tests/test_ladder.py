"""Round robins."""

import json
import pickle

import numpy as np
import pytest
from scipy import optimize, special

import hairpin

OVAL = {"track": "copper-bowl", "laps": 1, "races": 4}


def test_ratings_maximise_the_posterior_of_the_duels():
    drivers = ["line:car=road", "line", "line:skill=0.9", "waypoints"]
    ladder = hairpin.ladder(drivers, **{**OVAL, "track": ["copper-bowl", "larkhill"]})
    winners, losers = ([drivers.index(duel[key]) for duel in ladder.duels] for key in ("winner", "loser"))

    def surprise(hundreds):
        odds = (hundreds[winners] - hundreds[losers]) * np.log(10) / 4
        return -special.log_expit(odds).sum() + (hundreds**2).sum() / (2 * 8**2)

    expected = 1500 + 100 * optimize.minimize(surprise, np.zeros(4), tol=1e-9).x
    assert {row["driver"]: row["rating"] for row in ladder.ratings} == pytest.approx(
        dict(zip(drivers, expected, strict=True)), abs=0.1
    )
    assert [row["rating"] for row in ladder.ratings] == sorted((row["rating"] for row in ladder.ratings), reverse=True)
    assert len(ladder.pairings) == 6
    for pair in ladder.pairings:
        names = pair["driver"], pair["opponent"]
        duels = [duel for duel in ladder.duels if {duel["winner"], duel["loser"]} == set(names)]
        assert pair["wins"] == sum(duel["winner"] == names[0] for duel in duels) == 4 - pair["losses"]
        starts = {(duel["track"], duel["pole"]) for duel in duels}
        assert starts == {(track, name) for track in ("copper-bowl", "larkhill") for name in names}


def test_a_name_is_one_driver_in_either_seat():
    ladder = hairpin.ladder(["line", "line:skill=1", "line:car=gt3"], **OVAL)
    assert len({(duel["race"], duel["winner_time_s"], duel["loser_time_s"]) for duel in ladder.duels}) == 2
    assert [row["rating"] for row in ladder.ratings] == [1500] * 3


def test_policies_and_functions_each_see_their_own_layout(policy, tmp_path):
    widths = set()

    def parked(observations):
        widths.add(observations.shape[1])
        return np.zeros((len(observations), 2))

    blind = hairpin.train("time-trial-ppo", observation=["rays"], steps=1, out=tmp_path / "run", progress=False)
    ladder = hairpin.ladder({"blind": blind, "=parked": parked, "trained": policy, "line": "line"}, **OVAL)
    assert len(widths) == 1
    assert {row["driver"] for row in ladder.ratings[:2]} == {"line", "trained"}

    pickle.loads(pickle.dumps(ladder)).save(tmp_path)
    assert json.loads((tmp_path / "ladder.json").read_text()) == {**ladder.to_dict(), "tables": {"duels": ladder.duels}}
    assert ",'=parked," in (tmp_path / "ratings.csv").read_text()
    assert [len((tmp_path / name).read_text().splitlines()) for name in ("pairings.csv", "duels.csv")] == [7, 25]


@pytest.mark.parametrize(
    ("drivers", "options", "message"),
    [
        (["line"], {}, "from 2 to 32 drivers, not 1"),
        ([f"line:skill={index / 40}" for index in range(33)], {}, "not 33"),
        (["line", "waypoints", "line"], {}, "`line` is on the ladder twice"),
        ([np.negative, np.negative], {}, "twice"),
        ("line", {}, "a list or a dict"),
        (["line", "pure"], {}, "a director and not a driver"),
        (["line", "waypoints"], {"races": 3}, "must be even"),
        (["line", "waypoints"], {"races": 2, "track": ["larkhill", "vellano"]}, "at least 4"),
        (["line", "waypoints", "line:skill=0"], {"races": 40_000}, "over the limit"),
        (["line", "waypoints"], {"director": "pure"}, "takes no `director`"),
    ],
)
def test_a_bad_ladder_is_refused(drivers, options, message):
    with pytest.raises(ValueError, match=message):
        hairpin.ladder(drivers, **options)
