"""Training, evaluation and ladders on a Ray cluster, and RLlib on our environments."""

import contextlib
import os
import pickle
import re
import shutil
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest
from conftest import TINY, ring, scalars
from ray_cluster import NODE, two_nodes
from safetensors.numpy import load_file

import hairpin

pytestmark = pytest.mark.isolated
ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with two_nodes(tmp_path_factory.mktemp("home")) as cluster:
        yield cluster


@pytest.fixture
def files(tmp_path, monkeypatch, ada):
    """Files under names that mean nothing on the nodes, which work in another folder."""
    monkeypatch.chdir(tmp_path)
    hairpin.Track.load("copper-bowl").save("bowl.csv")
    shutil.copy(ada, "ada.drivatar")
    shutil.copy(ROOT / "configs/cars/road.toml", "mine.toml")
    shutil.copy(ROOT / "configs/directors/catch-up.toml", "band.toml")


def logged(folder, name):
    try:
        return [event.value for event in scalars(folder, name)] if folder.exists() else []
    except KeyError:
        return []


def test_an_evaluation_on_both_nodes_is_the_one_that_one_machine_makes(cluster, files, tmp_path):
    def dawdler(observations):
        import ray

        if ray.is_initialized():
            (tmp_path / f"node-{ray.get_runtime_context().get_node_id()}").touch()
        return np.c_[np.zeros(len(observations)), 0.1 + 0.01 * observations[:, 0]]

    field = ["ada.drivatar", "line:car=mine.toml", hairpin.Policy.load("racer-gt3"), dawdler]
    options = {"track": ["bowl.csv", ring(70)], "opponents": field, "num_cars": 5, "director": "band.toml"}
    options |= {"races": 27, "laps": 1, "seed": 3, "max_episode_s": 60}
    here, there = (hairpin.evaluate("ada.drivatar", **options, ray=address) for address in (None, cluster.address))
    assert len(list(tmp_path.glob("node-*"))) == 2
    assert here.incidents
    assert here.to_dict()["band_off"]
    for part in "races", "classification", "incidents":
        assert getattr(there, part) == getattr(here, part)
    assert there.to_dict() == here.to_dict()
    assert pickle.dumps(there.replay) == pickle.dumps(here.replay)


@pytest.mark.parametrize("workers", [2, 7])
def test_so_is_a_ladder_whether_its_legs_or_their_races_are_shared(cluster, files, workers):
    drivers, options = ["ada.drivatar", "line:skill=0.7", "racer-gt3"], {"track": "bowl.csv", "races": 20, "laps": 1}
    here, there = (
        hairpin.ladder(drivers, **options),
        hairpin.ladder(drivers, **options, ray=cluster.address, workers=workers),
    )
    assert (there.to_dict(), there.duels) == (here.to_dict(), here.duels)


def test_workers_teach_ppo_to_lap(cluster, files, tmp_path):
    policy = hairpin.train(track="bowl.csv", steps=1_000_000, out="run", workers=2, ray=cluster.address, progress=False)
    assert hairpin.evaluate(policy, track="bowl.csv", laps=1).to_dict()["finish_rate"] > 0.9
    assert set(logged(tmp_path / "run", "workers/updates_behind")) == {0, 32}
    assert sum(logged(tmp_path / "run", "workers/replaced")) == 0


def test_a_run_of_so_many_steps_repeats_and_a_connection_of_the_callers_is_kept(cluster):
    import ray

    with ray.init(cluster.address):
        runs = [hairpin.train(track=ring(80), steps=5000, ray="auto", workers=3, **TINY) for _ in range(2)]
        assert ray.is_initialized()
    assert pickle.dumps(runs[0]) == pickle.dumps(runs[1])


@pytest.mark.parametrize("loss", ["worker", "node"])
def test_a_lost_worker_is_replaced_and_no_checkpoint_is_lost(cluster, files, tmp_path, loss):
    out, qrsac = tmp_path / "run", {"envs": 24, "batch": 32, "warm_up": 0, "updates": 8}
    options = {"qrsac": qrsac, "net": {"hidden": [16]}, "selection": {"every": 0}, "progress": False}
    options |= {"league": {"drivers": ["ada.drivatar"], "every": 1000}, "track": "bowl.csv"}
    steps = 24 * 16 * 40

    def sabotage():
        deadline = time.monotonic() + 300
        while len(logged(out, "workers/replaced")) < 3:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        if loss == "node":
            cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)
        else:
            workers = []
            for child in psutil.Process().children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    workers += [child] * ("ray::_Worker" in "".join(child.cmdline()))
            # An earlier run's may not have gone yet.
            max(workers, key=psutil.Process.create_time).kill()
        return load_file(out / "checkpoint.safetensors")

    with ThreadPoolExecutor() as pool:
        before = pool.submit(sabotage)
        policy = hairpin.train("sophy", out=out, steps=steps, ray=cluster.address, workers=3, **options)
    if loss == "node":
        cluster.add_node(**NODE)
    rounds = scalars(out, "workers/replaced")
    assert sum(event.value for event in rounds) >= 1
    assert [event.step for event in rounds] == list(range(24 * 16, steps + 1, 24 * 16))
    assert pickle.dumps(hairpin.Policy.load(out / "policy.safetensors")) == pickle.dumps(policy)
    assert set(before.result()) < set(load_file(out / "checkpoint.safetensors"))
    hairpin.train(out=out, resume=True, steps=1000, progress=False)
    assert scalars(out, "drive/speed")[-1].step > steps


def test_a_run_whose_workers_keep_dying_is_saved_where_it_stood(cluster, tmp_path):
    out = tmp_path / "run"

    def doomed(observations):
        doomed.calls = getattr(doomed, "calls", 0) + 1
        if doomed.calls > 3 * 16 or (tmp_path / "doom").exists():
            (tmp_path / "doom").touch()
            os._exit(1)
        return np.zeros((len(observations), 2))

    with pytest.raises(hairpin.HairpinError, match="could not be kept going"):
        hairpin.train(opponents=doomed, num_cars=2, out=out, ray=cluster.address, workers=1, **TINY)
    hairpin.train(out=out, resume=True, opponents="line", steps=1024, progress=False)
    assert [event.step for event in scalars(out, "drive/speed")] == [1024, 2048, 3072, 4096]


def test_mistakes_are_named(cluster, tmp_path):
    def broken(observations):
        raise ZeroDivisionError("my own")

    with pytest.raises(ZeroDivisionError, match="my own"):
        hairpin.evaluate(broken, ray=cluster.address, races=1)
    with pytest.raises(ValueError, match="only 64 `envs`"):
        hairpin.train(out=tmp_path / "run", ray=cluster.address, workers=65, **TINY)
    assert not (tmp_path / "run").exists()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(hairpin.HairpinError, match="cannot reach"):
            hairpin.evaluate("line", ray=f"127.0.0.1:{deaf.getsockname()[1]}")
    for options, cause in [
        ({"ray": "local"}, "never starts one"),
        ({"ray": True}, "must be an address"),
        ({"workers": 2}, "needs a cluster"),
        ({"ray": cluster.address, "workers": 0}, "from 1 to"),
        ({"ray": cluster.address, "wrap": lambda envs: envs}, "`wrap` cannot"),
    ]:
        with pytest.raises(ValueError, match=cause):
            hairpin.evaluate("line", **options)


def test_the_page_runs_and_rllib_learns_from_remote_runners(cluster, files, monkeypatch):
    import ray

    train, names = hairpin.train, {}
    short = {"minutes": 0.001, "selection": {"every": 0}, "qrsac": {"envs": 32}}
    monkeypatch.setattr(hairpin, "train", lambda *config, **options: train(*config, **options | short))
    shutil.copy("bowl.csv", "Monza.csv")
    with ray.init(cluster.address):
        for snippet in re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/ray.md").read_text(), re.S | re.M):
            exec(snippet, names)
    first, *_, last = names["returns"]
    assert last > 1.5 * first > 0
