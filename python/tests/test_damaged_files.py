"""Whatever is wrong with a file, it is refused with a `HairpinError`, or else it can be used.

`HAIRPIN_DAMAGE_ROUNDS=100` tries a hundred times as many files.
"""

import contextlib
import functools
import json
import os
import random
import struct
import tempfile
from pathlib import Path

import damage
import gymnasium as gym
import numpy as np
import pytest
from conftest import run

import hairpin
from hairpin import nav

ROOT = Path(__file__).parents[2]
ROUNDS = int(os.environ.get("HAIRPIN_DAMAGE_ROUNDS", "1"))
TRACK = "thistle-kart"
ANGLES = np.linspace(0, 2 * np.pi, 60, endpoint=False)
OVAL = np.c_[90 * np.cos(ANGLES), 50 * np.sin(ANGLES), 2 * np.sin(2 * ANGLES)]
GLOBE = (OVAL / [70_000, 111_000, 1] + [9, 51, 100]).tolist()
MESH = """mesh\n2\n6 2\n0 0 3 0 1 -1\n2 0 2 0 -1\n2 1 2 0 -1\n1 1 3 1 0 -1\n1 2 2 1 -1\n0 2 2 1 -1
4 0 1 2 3 1 -1 -1 -1\n4 0 3 4 5 -1 0 -1 -1\n"""
THIRD_MESH = """mesh\n3\n7 3\n0 0\n2 0\n2 1\n1 1\n1 2\n0 2\n2 2
1 4 1 2 3 4 2 0 0 -3\n1 4 1 4 5 6 0 1 -3 0\n0 4 4 3 7 5 -2 -1 0 0\n"""
GRID = "type octile\nheight 3\nwidth 3\nmap\n...\n.T.\n...\n"
TREE = """<root BTCPP_format="4">
  <BehaviorTree ID="Main">
    <Parallel success_count="1" failure_count="2">
      <Repeat num_cycles="3"><SubTree ID="Rest" rounds="2"/></Repeat>
      <Timeout msec="300"><Sleep msec="2000" _while="speed &lt; 20"/></Timeout>
    </Parallel>
  </BehaviorTree>
  <BehaviorTree ID="Rest">
    <Sequence>
      <ScriptCondition code="speed / 2 + 5 >= rounds"/>
      <Delay delay_msec="100"><Say text="Resting {rounds}"/></Delay>
    </Sequence>
  </BehaviorTree>
</root>
"""


def stored(path):
    return lambda: (ROOT / path).read_bytes()


def table(header, rows):
    return "\n".join([header, *(",".join(f"{cell:.7f}" for cell in row) for row in rows), ""])


def gpx():
    points = "".join(f'<trkpt lat="{lat:.7f}" lon="{lon:.7f}"><ele>{z:.2f}</ele></trkpt>\n' for lon, lat, z in GLOBE)
    return f'<?xml version="1.0"?>\n<gpx version="1.1"><trk><trkseg>\n{points}</trkseg></trk></gpx>\n'


def timer_json():
    points = [{"lat": round(lat * 1e7), "lon": round(lon * 1e7), "elev": round(z * 1e3)} for lon, lat, z in GLOBE]
    return json.dumps({"start_finish": points[5], "pts": points}, indent=1)


def fast_lane():
    points, details = np.c_[OVAL[:, [0, 2, 1]], np.zeros((60, 2))], np.full((60, 18), 5)
    return struct.pack("<4I300fI1080f", 7, 60, 0, 0, *points.flat, 60, *details.flat)


def written(write):
    """What `write` puts at a path."""
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, "file"))
        return Path(folder, "file").read_bytes()


def stint():
    """Three laps and a bit of a circle, as time, x, y, speed, throttle, brake, lap and lap time."""
    time = np.arange(0, 64, 0.2)
    turn, steady = 2 * np.pi * time / 20, np.ones_like(time)
    place = 60 * np.c_[np.cos(turn), np.sin(turn)]
    return np.c_[time, place, 6 * np.pi * steady, steady / 2, 0 * steady, time // 20, time % 20].round(4)


STINT = "time,x,y,speed,throttle,brake,lap,lap_time"


def vbo():
    rows = [f"{120000 + t // 60 * 100 + t % 60:.2f} {3060 + y / 1855:.5f} {-540 - x / 1170:.5f} {3.6 * speed:.2f}"
            for t, x, y, speed in stint()[:, :4]]  # fmt: skip
    line = "Start -540.04500 +3060.00000 -540.05700 +3060.00000"
    return "\n".join(["[laptiming]", line, "", "[column names]", "time lat long velocity", "", "[data]", *rows, ""])


def packets():
    def packet(time, x, y, speed, throttle, brake, lap, lap_time):
        dash = (x, 0, y, speed, 20 * (lap > 0), lap_time, time, int(lap), int(255 * throttle), int(255 * brake))
        return struct.pack("<II236x4f40x3fHxBB7x", 1, round(1000 * time), *dash)

    return b"".join(packet(*row) for row in stint())


def gran_turismo():
    """GT7 Dashboard's list of laps, newest first, at 60 Hz."""
    turn = np.linspace(0, 2 * np.pi, 900, endpoint=False)
    place = {"position_x": 45 * np.cos(turn), "position_y": 0 * turn, "position_z": 45 * np.sin(turn)}
    lists = place | {"speed": 0 * turn + 67.86, "throttle": 0 * turn + 50, "braking": 0 * turn}
    lap = {f"data_{name}": values.round(3).tolist() for name, values in lists.items()} | {"lap_finish_time": 15_000}
    return json.dumps([lap | {"car_id": 1549, "lap_start_timestamp": f"2023-07-06 12:46:{at}.2"} for at in (30, 15)])


def race_chrono():
    time, x, y, speed, throttle, _, lap, _ = stint().T
    header = """This file is created using RaceChrono Pro\nFormat,3\nTrack name,"Ring"\nNote,\n
timestamp,lap_number,altitude,latitude,longitude,speed,speed,accelerator_pos
unix time,,m,deg,deg,m/s,m/s,%\n,,100: gps,100: gps,100: gps,100: gps,200: obd,200: obd"""
    return table(
        header, np.c_[1.7e9 + time, lap, 0 * x, 51 + y / 111_250, 9 + x / 70_200, speed, speed, 100 * throttle]
    )


def assetto_corsa():
    header = """# Name: ada\n# Car: Abarth 500\n# Map: Ring
timestamp,currentTime,lastTime,completedLaps,carCoordinates,gas,brake,speedKmh,carModel,track,normalizedCarPosition"""

    def row(time, x, y, speed, gas, brake, lap, within):
        clocks = f"2024-06-19 18:{54 + time // 60:.0f}:{time % 60:06.3f},0:{within:06.3f}"
        place, last = f'"[{x}, 0.66, {-y}]"', "0:20:000" if lap else "-:--:---"
        return f"{clocks},{last},{lap:.0f},{place},{gas},{brake},{3.6 * speed:.2f},abarth500,ring,{within / 20:.4f}"

    return "\n".join([header, *(row(*values) for values in stint()), ""])


@functools.cache
def kart_laps():
    return hairpin.record_laps("line", track=TRACK, car="kart", laps=3)


def hills():
    heights = (3000 * (2 + np.add.outer(np.sin(ANGLES), np.cos(ANGLES)))).astype(">u2")
    return damage.png(60, 60, 16, 0, b"".join(b"\0" + row.tobytes() for row in heights))


def go_on(env, steps=12):
    for _ in range(steps):
        observation, reward, *ended, _ = env.step([0.1, 0.6])
        assert np.isfinite(observation).all()
        assert np.isfinite(reward)
        if any(ended):
            env.reset()


def drive(name, **options):
    env = gym.make(f"hairpin/{name}-v0", disable_env_checker=True, **options).unwrapped
    env.reset(seed=0)
    go_on(env)
    return env


def race(**options):
    return drive("Race", **{"track": TRACK, "car": "kart", "num_cars": 4} | options)


def use_track(path):
    track = hairpin.Track.load(path)
    assert np.isfinite(track.centre).all()
    # A point that is far astray makes a long track, whose line is only slow.
    if track.length < 3000:
        drive("TimeTrial", track=path)


def use_laps(path):
    laps = hairpin.read_laps(path)
    assert all(np.isfinite([lap.time, lap.x, lap.y, lap.speed]).all() for lap in laps)
    assert np.isfinite(hairpin.Drivatar.fit(laps, name="ada").predict().speed).all()


def use_drivatar(path):
    drivatar = hairpin.Drivatar.load(path)
    assert np.isfinite(drivatar.predict(TRACK).speed).all()
    drivatar.summary()
    race(opponents=path, num_cars=2)
    drivatar.update(kart_laps()[:1])


def use_replay(path):
    replay = hairpin.Replay.load(path)
    assert np.isfinite(replay.duration)
    replay.trace()
    replay.save(path.with_suffix(".html"))


def use_mesh(path):
    way = nav.NavMesh.load(path).shortest_path([1.9, 0.9], [0.9, 1.9])
    assert way is None or way.length >= np.linalg.norm(way.points[-1] - way.points[0]) - 1e-9


def use_heightmap(path):
    terrain = nav.Terrain.load(path)
    assert np.isfinite(terrain.height([1, 1]))
    nav.Mesh(terrain).search([1, 1], [50, 50])


WORLDS = {
    "race": ("Race", {"track": TRACK, "num_cars": 3, "opponents": ["line", "mind:racer"], "director": "arcade"}),
    "pits": ("Race", {"num_cars": 3, "opponents": ["waypoints", "mind:strategist"], "endurance": True}),
    "errand": ("City", {"city": "grid:3x3"}),
    "chase": ("Pursuit", {"city": "grid:3x3"}),
    "courier": ("Courier", {"terrain": "generated:7:size=400", "trip_m": [100, 150]}),
}


@functools.cache
def world(name):
    """An environment in the middle of an episode, and its snapshot."""
    env = drive(WORLDS[name][0], **WORLDS[name][1])
    go_on(env, 100)
    return env, env.snapshot()


def snapshots(name):
    def use(path):
        """With a forged checksum a state may be nonsense, so its numbers are not judged."""
        env = world(name)[0]
        env.restore(path.read_bytes())
        for _ in range(12):
            if any(env.step([0.1, 0.6])[2:4]):
                env.reset()
        env.state()

    return lambda: world(name)[1], damage.tensors, use


def mind(name):
    """A shipped mind in one piece, but for what it includes."""
    path = ROOT / "configs/minds" / name
    return lambda: path.read_text().replace('"parts/', f'"{path.parent.as_posix()}/parts/')


def hunter(part, others):
    """A part of the shipped gunner as a mind of its own, which includes the other parts."""
    includes = json.dumps([f"mind:offroad/parts/{other}" for other in others])
    return lambda: f"include = {includes}\n" + (ROOT / f"configs/minds/offroad/parts/{part}.toml").read_text()


def use_config(path):
    hairpin.train(path, track=TRACK, steps=512, progress=False)


PPO = """seed = 0\nrestarts = 0.1\n[env]\nmax_episode_s = 60.0\nstep_s = 0.1\n[net]\nhidden = [8]
[ppo]\nenvs = 16\nhorizon = 16\nepochs = 1\nminibatch = 128\nlearning_rate = [1e-3, 0.0]\ndiscount = 0.98
gae_lambda = 0.9\nclip = 0.2\nentropy = [0.005, 0.0]\ninitial_noise = 0.4\nmax_gradient = 1.0\n"""
QRSAC = """algorithm = "qrsac"\n[net]\nhidden = [8]\n[qrsac]\nenvs = 16\nupdates = 1\nbatch = 16\nreplay = 1000
warm_up = 256\nn_steps = 3\ndiscount = 0.98\nquantiles = 4\nlearning_rate = [2e-3, 1e-4]\nactor_rate = 0.5
target_rate = 0.01\nnoise = [0.25, 0.08]\nmax_gradient = 10.0\n"""


def checkpoints(config):
    """The checkpoint of a short run, with a league and a best policy, and resuming from it."""

    @functools.cache
    def files():
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "given.toml")).write_text(config + EXTRAS)
            hairpin.train(path, out=Path(folder, "run"), track=TRACK, steps=512, progress=False)
            return [Path(folder, "run", name).read_bytes() for name in ("config.toml", "checkpoint.safetensors")]

    def use(path):
        path.with_name("config.toml").write_bytes(files()[0])
        path.with_name("checkpoint.safetensors").write_bytes(path.read_bytes())
        policy = hairpin.train(out=path.parent, resume=True, steps=512, progress=False)
        assert all(np.isfinite(values).all() for values in damage.opened(written(policy.save))[1].values())

    return lambda: files()[1], damage.tensors, use


def use_police(path):
    go_on(drive("Pursuit", city="grid:3x3", opponents=path), 30)


def use_hunter(path):
    go_on(drive("Courier", **WORLDS["courier"][1], opponents=path, hunters=4), 30)


EXTRAS = "[league]\nfrozen = 0.5\nevery = 256\n[selection]\nevery = 256\nraces = 1\n"
VILLAGE, FIXTURES = "crates/streets/tests/fixtures/village", "python/tests/fixtures"
EDGES = np.c_[OVAL * [0.94, 0.9, 1], OVAL * [1.06, 1.1, 1]]

# By a file's name: what makes its sample, what damages that, and what uses it.
TRACKS = {
    "centre.csv": (lambda: table("x,y,z,w_tr_left_m,w_tr_right_m", np.c_[OVAL, [[4, 5]] * 60]), damage.text),
    "edges.csv": (lambda: table("left_x,left_y,left_z,right_x,right_y,right_z", EDGES), damage.text),
    "saved.csv": (lambda: written(hairpin.Track.from_arrays(OVAL[:, :2]).save), damage.text),
    "track.gpx": (gpx, damage.text),
    "track.geojson": (lambda: json.dumps({"type": "LineString", "coordinates": GLOBE}), damage.document),
    "timer.json": (timer_json, damage.document),
    "fast_lane.ai": (fast_lane, damage.binary),
}
LOGS = {
    "stint.csv": (lambda: table(STINT, stint()), damage.text),
    "bare.csv": (lambda: table("time,x,y", stint()[:, :3]), damage.text),
    "stint.json": (lambda: json.dumps(dict(zip(STINT.split(","), stint().T.tolist(), strict=True))), damage.document),
    "stint.vbo": (vbo, damage.text),
    "gt7.json": (gran_turismo, damage.document),
    "racechrono.csv": (race_chrono, damage.text),
    "assetto.csv": (assetto_corsa, damage.text),
    "forza.bin": (packets, damage.binary),
    "kart.laps": (lambda: written(lambda path: hairpin.save_laps(path, kart_laps())), damage.lap_records),
}
DRIVERS = {
    "policy.safetensors": (stored("checkpoints/racer-gt3.safetensors"), damage.tensors),
    "strategist.toml": (mind("race/strategist.toml"), damage.text),
    "tactics.toml": (lambda: 'main = "tactics"\n' + mind("race/parts/tactics.toml")(), damage.text),
    "tree.xml": (lambda: TREE, damage.text),
}
REPLAYS = ["version-1.replay", "version-2.replay", "version-3.replay"]
KINDS = {
    **{name: (*kind, use_track) for name, kind in TRACKS.items()},
    **{name: (*kind, use_laps) for name, kind in LOGS.items()},
    **{name: (*kind, lambda path: race(opponents=path)) for name, kind in DRIVERS.items()},
    **{name: (stored(f"{FIXTURES}/{name}"), damage.packed(damage.document), use_replay) for name in REPLAYS},
    **{f"{name}.snapshot": snapshots(name) for name in WORLDS},
    "ada.drivatar": (lambda: written(hairpin.Drivatar.fit(kart_laps(), name="ada").save), damage.tensors, use_drivatar),
    "car.toml": (stored("configs/cars/kart.toml"), damage.text, lambda path: race(car=path)),
    "director.toml": (stored("configs/directors/pure.toml"), damage.text, lambda path: race(director=path)),
    "ppo.toml": (lambda: PPO, damage.text, use_config),
    "qrsac.toml": (lambda: QRSAC, damage.text, use_config),
    "ppo.checkpoint": checkpoints(PPO),
    "qrsac.checkpoint": checkpoints(QRSAC),
    "police.toml": (mind("city/police.toml"), damage.text, use_police),
    "boss.toml": (mind("offroad/boss.toml"), damage.text, use_hunter),
    "fighting.toml": (hunter("fighting", ["band", "cover"]), damage.text, use_hunter),
    "village.osm": (stored(f"{VILLAGE}.osm"), damage.text, lambda path: drive("City", city=path)),
    "village.osm.pbf": (stored(f"{VILLAGE}-plain.osm.pbf"), damage.binary, lambda path: drive("City", city=path)),
    "hills.png": (hills, damage.picture, use_heightmap),
    "second.mesh": (lambda: MESH, damage.text, use_mesh),
    "third.mesh": (lambda: THIRD_MESH, damage.text, use_mesh),
    "arena.map": (lambda: GRID, damage.text, use_mesh),
}
# These take a tenth of a second each, so fewer are tried.
SLOW = [
    *LOGS,
    *REPLAYS,
    "ada.drivatar",
    "ppo.checkpoint",
    "qrsac.checkpoint",
    "police.toml",
    "boss.toml",
    "fighting.toml",
]


@functools.cache
def sample(name):
    contents = KINDS[name][0]()
    return contents.encode() if isinstance(contents, str) else contents


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", KINDS)
def test_a_damaged_file_is_refused_or_can_be_used(name, tmp_path):
    """After a failure, the file that caused it is still in the test's folder."""
    _, spoil, use = KINDS[name]
    path = tmp_path / name
    path.write_bytes(sample(name))
    use(path)
    for seed in range(ROUNDS * (6 if name in SLOW else 30)):
        path.write_bytes(spoil(random.Random(seed), sample(name)))
        with contextlib.suppress(hairpin.HairpinError):
            use(path)


@pytest.mark.parametrize(
    ("name", "column", "value", "message"),
    [
        ("race", "car.0.body.facing.1", 1e3, "heading cannot be 1e3"),
        ("race", "car.2.tuning.mass", 0, "has no mass"),
        ("pits", "car.0.body.rim_speed.3", 1e20, "wheel speed cannot be 1e20"),
        ("race", "car.0.body.felt.2", -1e12, "acceleration cannot be -1e12"),
        ("race", "car.0.handicap.grip", 3e38, "tuning cannot be 3e38"),
        ("race", "car.1.luck.1", -3e38, "tuning cannot be -3e38"),
        ("pits", "car.0.stint.wear", -3e38, "wear or damage cannot be -3e38"),
        ("errand", "slot.0.body.yaw_rate", -900, "yaw rate cannot be -9e2"),
        ("chase", "slot.1.body.steering", 1e9, "steering cannot be 1e9"),
        ("courier", "slot.1.body.facing.1", -1e3, "heading cannot be -1e3"),
        ("courier", "slot.0.body.velocity.1", 3e38, "velocity cannot be 3e38"),
    ],
)
def test_a_snapshot_of_impossible_motion_is_refused_and_changes_nothing(name, column, value, message):
    env, saved = world(name)
    envelope, arrays = damage.opened(saved)
    env.restore(damage.closed(envelope, arrays))
    arrays[column][:] = value
    with pytest.raises(hairpin.HairpinError, match=message):
        env.restore(damage.closed(envelope, arrays))
    assert env.snapshot() == saved


@pytest.mark.parametrize("name", ["chase", "courier"])
def test_a_snapshot_with_impossible_controls_is_refused(name):
    env, saved = world(name)
    envelope, arrays = damage.opened(saved)
    entry = envelope["header"]["notes"]["states"][0]
    state = json.loads(entry[1])
    state["vehicles"][1]["controls"]["pedal"] = -3e38
    entry[1] = json.dumps(state)
    with pytest.raises(hairpin.HairpinError, match="controls or grip are out of range"):
        env.restore(damage.closed(envelope, arrays))


def test_a_map_is_named_without_its_endings_in_any_case(tmp_path):
    (tmp_path / "St. Ives.OSM").write_bytes(sample("village.osm"))
    assert json.loads(run("city", "info", tmp_path / "St. Ives.OSM", "--json").stdout)["name"] == "St. Ives"
