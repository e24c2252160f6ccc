"""Fitting Drivatars, and what they make of laps."""

import json
import pickle

import numpy as np
import pytest
import safetensors
import safetensors.numpy
from conftest import MIDDLING, bare, mean_time, run

import hairpin
from hairpin import Drivatar

PERSONAS = ["pace=0.6", "braking=0.2,pace=0.75", "apex=0.8,pace=0.75", "width=0.4,pace=0.8", "throttle=0.4"]


def owner(drivatars, lap):
    return max(drivatars, key=lambda name: drivatars[name].log_likelihood(lap))


def moved(lap, angle, mirror=1):
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    return bare(lap, xy=np.c_[lap.x, mirror * lap.y] @ turn + [4000, -900])


def test_it_predicts_its_owners_line_speeds_and_time(laps, ada):
    track, later = hairpin.Track.load("larkhill"), hairpin.record_laps(MIDDLING, laps=3, seed=1)
    me, (s, offset) = Drivatar.load(ada), track.project(np.c_[later[0].x, later[0].y])
    lap = me.predict(track)
    assert lap.lap_time == pytest.approx(mean_time(laps), rel=3e-3)
    assert np.abs(np.interp(s, lap.s, lap.offset) - offset).mean() < 0.3
    assert np.abs(np.interp(s, lap.s, lap.speed) - later[0].speed).mean() < 0.3
    assert me.coverage(later, level=0.2).share < 0.8 < me.coverage(later, level=0.9).share


def test_one_lap_is_useful_on_another_circuit_and_more_laps_leave_less_doubt(laps):
    drivatars = [Drivatar.fit(laps[:count]) for count in (1, 3, 16)]
    elsewhere = mean_time(hairpin.record_laps(MIDDLING, track="generated:2", laps=3))
    assert drivatars[0].predict("generated:2").lap_time == pytest.approx(elsewhere, rel=0.015)
    for track in ("larkhill", "generated:2"):
        for part in ("speed_std", "offset_std"):
            assert np.all(np.diff([getattr(me.predict(track), part).mean() for me in drivatars]) < 0)


def test_personas_and_their_drivatars_are_told_apart_on_a_circuit_that_none_has_seen():
    def record(driver, track):
        return hairpin.record_laps(driver, track=track, laps=3)

    drivers = [f"line:consistency=0.85,{style}" for style in PERSONAS]
    field = Drivatar.fit_many({driver: record(driver, "generated:1-3") for driver in drivers})
    for driver, drivatar in field.items():
        theirs, ours = record(driver, "generated:4"), record(drivatar, "generated:4")
        assert {owner(field, lap) for lap in theirs + ours} == {driver}
        assert mean_time(ours) == pytest.approx(mean_time(theirs), rel=0.015)
    late = record(drivers[2], "generated:4")[0]
    assert field[drivers[2]].log_likelihood(bare(late), track="generated:4") == pytest.approx(
        field[drivers[2]].log_likelihood(late), rel=1e-6
    )


@pytest.mark.parametrize("mirror", [1, -1])
def test_laps_in_other_axes_are_laid_on_the_track(laps, ada, mirror):
    others = [moved(lap, angle, mirror) for angle, lap in enumerate(laps)]
    known = Drivatar.load(ada).predict("larkhill")
    for me in (Drivatar.fit(others, track="larkhill"), Drivatar.fit(others)):
        assert len(me.tracks) == 1
        assert np.abs(me.predict("larkhill").speed - known.speed).mean() < 0.3
        assert np.abs(me.predict("larkhill").offset - known.offset).mean() < 0.5


def test_laps_of_another_track_than_the_given_one_are_refused(laps):
    with pytest.raises(ValueError, match="does not follow vellano"):
        Drivatar.fit(laps, track="vellano")


@pytest.mark.parametrize("track", ["twin-loops", "copper-bowl", "raven-pass"])
def test_a_crossover_an_oval_and_a_stage_are_built_from_bare_laps(track):
    laps = hairpin.record_laps("line:skill=0.8", track=track, laps=4)
    me, real = Drivatar.fit([bare(lap, throttle=None, brake=None) for lap in laps]), hairpin.Track.load(track)
    assert (me.left_out, me.tracks[0].closed) == ([], real.closed)
    assert np.abs(me.tracks[0].project(np.c_[laps[0].x, laps[0].y]).offset).max() < 2
    assert [me.summary(which)["circuits"][0]["has_guessed_edges"] for which in (None, real)] == [True, False]
    assert me.predict().lap_time == pytest.approx(mean_time(laps), rel=0.01)


def test_a_kart_driver_keeps_a_kart_and_is_not_slow_in_a_gt3():
    laps = [bare(lap) for lap in hairpin.record_laps("line", car="kart", track="thistle-kart", laps=4)]
    me = Drivatar.fit(laps)
    assert me.car == "estimated kart"
    assert mean_time(hairpin.record_laps(me, track="thistle-kart", laps=3)) == pytest.approx(mean_time(laps), rel=0.02)
    report = hairpin.evaluate(me, car="gt3", races=2).to_dict()
    assert report["mean_lap_s"] < 1.06 * report["reference_lap_s"]


def test_drivers_of_unlike_cars_each_get_their_own():
    field = {car: [bare(lap) for lap in hairpin.record_laps("line", car=car, laps=2)] for car in ("road", "formula")}
    assert [me.car for me in Drivatar.fit_many(field).values()] == ["estimated road", "estimated formula"]


@pytest.mark.parametrize("car", [None, "gt3"])
def test_cheated_and_wrecked_laps_are_left_out_with_reasons_and_move_nothing(laps, car):
    good, lap = [bare(lap) for lap in laps], laps[0]
    along, xy, apex = np.linspace(0, 1, len(lap.x)), np.c_[lap.x, lap.y], lap.speed.argmin()
    xy[apex - 50 : apex + 50] = np.linspace(xy[apex - 50], xy[apex + 50], 100)
    half = {name: getattr(lap, name)[:400] for name in ("time", "x", "y", "speed")}
    bad = {
        "impossible": bare(lap, 1.25),
        "out of character": bare(lap, 1.05),
        "spin": bare(lap, 1 - 0.95 * np.exp(-(((along - 0.4) / 0.01) ** 2))),
        "crawling": bare(lap, 0.6),
        "cut": bare(lap, xy=xy),
        "add up": bare(lap, time=lap.time * 0.8),
        "not a whole lap": hairpin.Lap.from_arrays(**half),
    }
    mixed = list(good)
    for index, one in enumerate(bad.values()):
        mixed.insert(3 * index, one)
    me = Drivatar.fit(mixed, car=car)
    assert [lap.number for lap in me.left_out] == list(range(0, 21, 3))
    assert all(word in lap.reason for word, lap in zip(bad, me.left_out, strict=True))
    assert me.predict().lap_time == pytest.approx(Drivatar.fit(good, car=car).predict().lap_time, rel=5e-4)
    assert len(me.update(list(bad.values()))) == len(bad)


@pytest.mark.parametrize("skill", [0.8, 1.0])
@pytest.mark.parametrize("prepare", [bare, lambda lap: lap])
def test_a_player_who_improves_is_followed_within_five_laps_on_paper_and_on_track(laps, skill, prepare):
    me, better = Drivatar.fit(map(prepare, laps)), hairpin.record_laps(f"line:skill={skill}", laps=5)
    for lap in better:
        me.update(prepare(lap))
    assert me.predict().lap_time == pytest.approx(mean_time(better), rel=4e-3)
    assert mean_time(hairpin.record_laps(me, laps=3)) == pytest.approx(mean_time(better), rel=0.015)


def test_a_saved_or_pickled_drivatar_is_the_same_and_goes_on_learning_alike(laps, tmp_path):
    me = Drivatar.fit([bare(lap) for lap in laps[:5]], name="Zoë #1, the =first", friends="ben")
    me.save(tmp_path / "me.drivatar")
    copies = [me, Drivatar.load(tmp_path / "me.drivatar"), pickle.loads(pickle.dumps(me))]
    assert len({(one.name, one.log_likelihood(laps[9]), one.predict("vellano").speed.tobytes()) for one in copies}) == 1
    for one in copies:
        one.update(laps[5:7])
    assert len({pickle.dumps(one) for one in copies}) == 1


def test_a_full_file_forgets_its_oldest_circuit_and_keeps_the_style(tmp_path):
    driver = "line:skill=0.5,braking=0"
    me = Drivatar.fit(hairpin.record_laps(driver, track="generated:1-20", laps=2))
    me.save(path := tmp_path / "me.drivatar")
    assert path.stat().st_size < 1e6
    assert 6 <= len(me.tracks) < 20
    assert me.tracks[0].name == "generated:20"
    there = mean_time(hairpin.record_laps(driver, track="generated:1", laps=3))
    assert Drivatar.load(path).predict("generated:1").lap_time == pytest.approx(there, rel=0.015)


def forgeries(path):
    tensors = safetensors.numpy.load_file(path)
    with safetensors.safe_open(path, "np") as file:
        envelope = json.loads(file.metadata()["hairpin"])

    def forged(header=None, changes=None, **outer):
        text = json.dumps({**envelope, "header": envelope["header"] | (header or {}), **outer})
        return safetensors.numpy.save(tensors | (changes or {}), {"hairpin": text})

    yield from (path.read_bytes()[:size] for size in (0, 7, 500, -4))
    yield forged(version=2)
    for header in ({"name": "a\x1b[2J"}, {"circuits": []}, {"misfit": [0] * 4}, {"car": {}}, {"laps": -1}):
        yield forged(header)
    for name, tensor in tensors.items():
        yield from (
            forged(changes={name: odd}) for odd in (tensor[:1], tensor * np.nan, 1e6 * tensor, -tensor, 0 * tensor)
        )


def test_a_strangers_file_is_refused_or_gives_finite_answers(laps, ada, tmp_path):
    path, refused = tmp_path / "odd.drivatar", 0
    for contents in forgeries(ada):
        path.write_bytes(contents)
        try:
            me = Drivatar.load(path)
            assert np.isfinite([me.log_likelihood(laps[0]), me.predict("copper-bowl").speed_std.sum()]).all()
            hairpin.evaluate(me, track="copper-bowl", races=1, laps=1, max_episode_s=2)
        except ValueError:
            refused += 1
    assert refused > 30


def test_the_commands_fit_update_show_and_compare(laps, tmp_path):
    def result(*arguments):
        done = run("drivatar", *arguments, "--json", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    hairpin.save_laps(tmp_path / "ada.laps", laps[:3])
    table = np.c_[laps[3].time, laps[3].x, laps[3].y, laps[3].speed]
    np.savetxt(tmp_path / "more.csv", table, delimiter=",", header="t,x,y,how quick", comments="")
    Drivatar.fit(hairpin.record_laps("line", laps=3), name="ben").save(tmp_path / "ben.drivatar")
    assert result("fit", "ada.laps")["name"] == "ada"
    assert "exists" in run("drivatar", "fit", "ada.laps", cwd=tmp_path).stderr
    assert "must end in .drivatar" in run("drivatar", "fit", "ada.laps", "--out=ada.laps", cwd=tmp_path).stderr
    assert result("update", "ada.drivatar", "more.csv", "--column=speed=how quick")["laps"] == 4

    shown = result("show", "ada.drivatar", "--track=larkhill", "--plot=ada.png")
    assert shown == Drivatar.load(tmp_path / "ada.drivatar").summary("larkhill")
    [circuit] = shown["circuits"]
    lost = sum(segment["lost_s"] for segment in circuit["segments"])
    assert lost == pytest.approx(circuit["lap_time_s"] - circuit["reference_lap_s"], abs=0.1)
    gap = result("compare", "ada.drivatar", "ben.drivatar", "--plot=gap.png")["gap_s"]
    assert gap == pytest.approx(mean_time(laps[:4]) - mean_time(hairpin.record_laps("line", laps=3)), abs=0.3)
    assert (tmp_path / "ada.png").read_bytes()[:4] == (tmp_path / "gap.png").read_bytes()[:4] == b"\x89PNG"


def test_laps_of_several_drivers_are_not_taken_for_ones_in_silence(laps, tmp_path):
    for number, (title, lap) in enumerate(zip(["# Name: ada", 'Driver name,"ben"', "# Name: ada"], laps, strict=False)):
        table, header = np.c_[lap.time, lap.x, lap.y, lap.speed], f"{title}\nt,x,y,speed"
        np.savetxt(tmp_path / f"{number}.csv", table, delimiter=",", header=header, comments="")
    assert "several drivers (ada, ben)" in run("drivatar", "fit", ".", "--out=all.drivatar", cwd=tmp_path).stderr
    alone = run("drivatar", "fit", "0.csv", "2.csv", cwd=tmp_path)
    assert (alone.returncode, alone.stderr) == (0, "")

    hairpin.save_laps(tmp_path / "all.laps", hairpin.read_laps(tmp_path))
    mixed = hairpin.read_laps(tmp_path / "all.laps")
    assert [lap.driver for lap in mixed] == ["ada", "ben", "ada"]
    with pytest.warns(UserWarning, match="several drivers"):
        Drivatar.fit(mixed)


def test_laps_of_several_cars_are_not_taken_for_ones_in_silence(laps, tmp_path):
    for number, lap in enumerate(laps[:2]):
        table = np.c_[lap.time, lap.x, lap.y, lap.speed, np.full_like(lap.x, 444)]
        header = ["# Car: Abarth 500\nt,x,y,speed,rpm", "t,x,y,speed,CarOrdinal"][number]
        np.savetxt(tmp_path / f"{number}.csv", table, "%.8g", ",", header=header, comments="")
    both = "several cars (Abarth 500, Forza car 444)"
    assert both in run("drivatar", "fit", ".", "--out=all.drivatar", cwd=tmp_path).stderr
    hairpin.save_laps(tmp_path / "all.laps", hairpin.read_laps(tmp_path))
    with pytest.warns(UserWarning, match="several cars") as caught:
        Drivatar.fit(hairpin.read_laps(tmp_path / "all.laps"))
    assert both in str(caught[0].message)


def test_real_formula_1_drivers_are_named_and_their_speeds_covered(telemetry):
    field = {path.name: hairpin.read_laps(path) for path in sorted(telemetry.glob("f1-2025-races/melbourne/*.gz"))}
    drivatars = Drivatar.fit_many({name: laps[: len(laps) // 2] for name, laps in field.items()})
    later = {name: laps[len(laps) // 2 :] for name, laps in field.items()}
    assert np.mean([owner(drivatars, lap) == name for name, laps in later.items() for lap in laps]) >= 0.94
    share, width = np.mean([drivatars[name].coverage(laps) for name, laps in later.items()], axis=0)
    assert 0.85 < share < 0.95
    assert 3.6 * width < 30


def test_a_humans_laps_of_imola_in_one_game_are_driven_on_anothers_imola(telemetry, circuits):
    laps = [hairpin.read_laps(path)[0] for path in sorted(telemetry.glob("iracing-garage61/imola*"))][:2]
    report = hairpin.evaluate(Drivatar.fit(laps), track=circuits / "assetto-corsa-gym/imola.csv", races=4).to_dict()
    assert report["clean_lap_rate"] == 1
    assert report["mean_lap_s"] == pytest.approx(mean_time(laps), rel=0.01)


def test_road_atlanta_has_20_to_35_segments(telemetry):
    me = Drivatar.fit(hairpin.read_laps(telemetry / "iracing-garage61/road_atlanta_driver_a_lap1.csv"))
    assert 20 <= len(me.summary()["circuits"][0]["segments"]) <= 35


def follower(braking):
    """A driver that keeps to the centre line at modest speeds, as a user's first script does."""

    def laps_of(name):
        track = hairpin.Track.load(name)
        s = np.linspace(0, track.length, 1500)
        at, step = track.at(s), s[1]
        squares = np.minimum(8 / np.abs(at.curvature).clip(1e-6), 50**2)
        for _ in range(2):
            squares[-1] = squares[0] = min(squares[0], squares[-1])
            for i in range(1, len(s)):
                squares[i] = min(squares[i], squares[i - 1] + 2 * 2.5 * step)
            for i in reversed(range(len(s) - 1)):
                squares[i] = min(squares[i], squares[i + 1] + 2 * braking * step)
        speed = np.sqrt(squares)
        time = np.r_[0, np.cumsum(2 * step / (speed[1:] + speed[:-1]))]
        return [hairpin.Lap.from_arrays(time=time, x=at.xyz[:, 0], y=at.xyz[:, 1], speed=speed)]

    return laps_of


def test_a_cautious_driver_in_the_middle_of_the_road_is_the_same_on_a_new_circuit():
    laps_of = follower(braking=4)
    me = Drivatar.fit(laps_of("generated:1"), track="generated:1", car="gt3")
    for name in ("generated:2", "generated:3"):
        me.update(laps_of(name), track=name)
    lap = me.predict("generated:4")
    assert np.abs(lap.offset).mean() < 0.3
    assert lap.lap_time == pytest.approx(mean_time(laps_of("generated:4")), rel=0.015)


def test_a_cheated_first_lap_does_not_shut_out_the_honest_ones(laps):
    me = Drivatar.fit(bare(laps[0], 1.15))
    for lap in laps[:5]:
        me.update(bare(lap))
    assert me.predict().lap_time == pytest.approx(mean_time(laps), rel=5e-3)
    block = Drivatar.fit([bare(lap, 1.05) for lap in laps[:4]] + [bare(lap) for lap in laps])
    assert [lap.number for lap in block.left_out] == [0, 1, 2, 3]


def test_a_novice_who_gains_over_a_tenth_is_followed():
    novice, better = ([bare(lap) for lap in hairpin.record_laps(f"line:pace={pace}", laps=6)] for pace in (0, 1))
    me = Drivatar.fit([bare(lap, 0.97) for lap in novice])
    me.update(better[:5])
    assert me.predict().lap_time == pytest.approx(mean_time(better), rel=5e-3)


@pytest.mark.parametrize("track", [None, "thistle-kart"])
def test_a_metre_of_gps_noise_loses_no_lap(track):
    laps, random = hairpin.record_laps("line", car="kart", track="thistle-kart", laps=4), np.random.default_rng(0)
    me = Drivatar.fit([bare(lap, xy=random.normal(np.c_[lap.x, lap.y])) for lap in laps], track=track)
    assert (me.left_out, me.car) == ([], "estimated kart")
    assert me.predict().lap_time == pytest.approx(mean_time(laps), rel=0.01)


def test_a_model_car_is_told_from_a_kart():
    laps = hairpin.record_laps("line", car="f1tenth", track="atrium", laps=2)
    assert Drivatar.fit(map(bare, laps)).car == "estimated f1tenth"
