"""Whatever was acknowledged survives a kill or a full disk, and the work can go on afterwards.

`HAIRPIN_KILL_ROUNDS=10` kills ten times as often. The garage's kills are in test_garage.py.
"""

import contextlib
import http.client
import json
import os
import random
import signal
import socket
import sqlite3
import subprocess
import sys
import time

import damage
import numpy as np
import pytest
from conftest import PROGRAM, TINY, dash_packet, run, scalars

import hairpin

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs to change the limits of a running process")
ROUNDS = int(os.environ.get("HAIRPIN_KILL_ROUNDS", "1"))
QRSAC = {"envs": 16, "updates": 1, "batch": 16, "replay": 1000, "warm_up": 256}


@contextlib.contextmanager
def started(*command):
    """A process, which is killed at the end."""
    with subprocess.Popen(map(str, command), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def leave_room(pid, size=resource.RLIM_INFINITY):
    """To this process, the disk is full for any file beyond a size."""
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@contextlib.contextmanager
def recording(path):
    """A recorder, and a function that sends it packets."""
    with (
        started(*PROGRAM, "record", "--port=0", "--out", path, "--json") as process,
        socket.socket(type=socket.SOCK_DGRAM) as game,
    ):
        port = int(process.stderr.readline().split()[2].split(":")[1])

        def send(packets):
            for number, packet in enumerate(packets):
                game.sendto(packet, ("127.0.0.1", port))
                # A system may grant a buffer of only a hundred or so.
                time.sleep(0.005 * (number % 20 == 0))

        yield process, send


def driving(start, end):
    return [dash_packet(step / 2 + 0.01) for step in range(2 * start, 2 * end)]


def drafts(folder):
    return list(folder.glob(".draft*"))


@pytest.mark.parametrize(("config", "options"), [("ppo", TINY), ("qrsac", {"qrsac": QRSAC, "net": {"hidden": [16]}})])
def test_a_run_that_is_killed_again_and_again_never_goes_back(config, options, tmp_path):
    options = options | {"out": tmp_path, "progress": False}
    hairpin.train(f"time-trial-{config}", track="copper-bowl", steps=1024, **options)
    # Runs of one round spend much of their time saving.
    code = "import hairpin, sys\nwhile True: hairpin.train(out=sys.argv[1], resume=True, steps=1); print(flush=True)"
    for seed in range(2 * ROUNDS):
        with started(sys.executable, "-c", code, tmp_path) as process:
            assert process.stdout.readline(), process.stderr.read()
            saved = damage.opened((tmp_path / "checkpoint.safetensors").read_bytes())[0]["header"]["seconds"]
            time.sleep(random.Random(seed).uniform(0, 0.1))
        assert damage.opened((tmp_path / "checkpoint.safetensors").read_bytes())[0]["header"]["seconds"] >= saved
        hairpin.Policy.load(tmp_path / "policy.safetensors")
    hairpin.train(out=tmp_path, resume=True, steps=1, progress=False)
    assert not [draft for draft in drafts(tmp_path) if draft.stat().st_size]


def test_the_curves_of_a_resumed_run_drop_the_steps_that_a_kill_lost(tmp_path):
    hairpin.train(out=tmp_path, track="copper-bowl", steps=2048, **TINY)
    checkpoint = (tmp_path / "checkpoint.safetensors").read_bytes()
    hairpin.train(out=tmp_path, resume=True, steps=4096, progress=False)
    (tmp_path / "checkpoint.safetensors").write_bytes(checkpoint)
    # Files are named by the second in which they began.
    for number, path in enumerate(sorted(tmp_path.glob("events*"))):
        path.rename(tmp_path / f"events.out.tfevents.{number:010}")
    hairpin.train(out=tmp_path, resume=True, steps=1024, progress=False)
    assert [event.step for event in scalars(tmp_path, "ppo/kl")] == [1024, 2048, 3072]


def test_an_update_that_is_cut_short_leaves_the_drivatar_whole_and_the_next_clears_up(ada, laps, tmp_path):
    path, saved = tmp_path / "ada.drivatar", ada.read_bytes()
    path.write_bytes(saved)
    hairpin.save_laps(tmp_path / "new.laps", laps[:1])
    arguments = ["drivatar", "update", path, tmp_path / "new.laps"]

    full = run(*arguments, preexec_fn=lambda: leave_room(0, 1000))
    assert (full.returncode, "error: cannot write" in full.stderr, drafts(tmp_path)) == (1, True, []), full.stderr
    # Unless it is ignored, the signal for a file that is too large kills the writer in mid-write.
    code = """import resource, runpy, signal, sys, hairpin
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
runpy.run_module("hairpin", run_name="__main__")"""
    for _ in range(2):
        assert subprocess.run([sys.executable, "-B", "-c", code, *arguments]).returncode == -signal.SIGXFSZ
        assert (path.read_bytes(), len(drafts(tmp_path))) == (saved, 1)
    hairpin.Drivatar.load(path).save(path)
    assert not drafts(tmp_path)


def test_a_draft_that_is_still_being_written_is_left_alone(laps, tmp_path):
    import fcntl

    with (tmp_path / ".draft-hairpin-live").open("wb", buffering=0) as draft:
        fcntl.flock(draft, fcntl.LOCK_EX)
        draft.write(b"half")
        hairpin.save_laps(tmp_path / "me.laps", laps[:1])
    assert len(drafts(tmp_path)) == 1


def test_laps_that_fail_to_be_appended_are_not_there_twice_after_a_second_try(laps, tmp_path):
    hairpin.save_laps(tmp_path / "two.laps", laps[:2])
    hairpin.save_laps(path := tmp_path / "me.laps", laps[:1])
    flags = ["record", "--driver=line", "--laps=3", "--out", path]
    saved, room = path.read_bytes(), (tmp_path / "two.laps").stat().st_size + 10_000
    assert run(*flags, preexec_fn=lambda: leave_room(0, room)).returncode == 1
    assert path.read_bytes() == saved


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_each_lap_that_a_recorder_announced_survives_a_kill(tmp_path):
    path, announced = tmp_path / "me.laps", 0
    for seed in range(3 * ROUNDS):
        with recording(path) as (process, send):
            send(driving(0, 22))
            said = process.stderr.readline()
            send(driving(22, 20 * random.Random(seed).randrange(2, 6) + 1))
            time.sleep(random.Random(seed).uniform(0, 0.002))
            process.kill()
            announced += (said + process.stderr.read()).count("lap ")
        durations = [lap.duration for lap in hairpin.read_laps(path)]
        assert len(durations) - announced in (0, 1)
        assert durations == pytest.approx([20] * len(durations), abs=0.02)
        announced = len(durations)


def test_a_recorder_keeps_laps_through_a_full_disk(tmp_path):
    with recording(tmp_path / "me.laps") as (process, send):
        leave_room(process.pid, 100)
        send(driving(0, 22))
        assert "cannot write" in process.stderr.readline()
        send(driving(22, 42))
        leave_room(process.pid)
        assert [process.stderr.readline()[:6] for _ in range(2)] == ["lap 1:", "lap 2:"]
    assert [lap.duration for lap in hairpin.read_laps(tmp_path / "me.laps")] == pytest.approx([20, 20], abs=0.02)


def test_a_recorder_goes_on_after_damaged_packets(tmp_path):
    with recording(tmp_path / "me.laps") as (process, send):
        send(driving(0, 1))
        for chance in map(random.Random, range(20 * ROUNDS)):
            share, packets = chance.choice([0.03, 0.3, 1]), driving(0, 45)
            packets = damage.rearranged(chance, packets) if chance.random() < 0.5 else packets
            send(damage.binary(chance, packet) if chance.random() < share else packet for packet in packets)
        send([b"", bytes(60_000), *driving(0, 22)])
        process.send_signal(signal.SIGINT)
        summary, errors = process.communicate()
    assert process.returncode == 0, errors
    laps = hairpin.read_laps(tmp_path / "me.laps")
    assert (len(laps), laps[-1].duration) == (json.loads(summary)["laps"], pytest.approx(20, abs=0.02))
    assert all(np.isfinite([lap.time, lap.x, lap.y, lap.speed]).all() for lap in laps)


def test_a_garage_with_a_full_disk_refuses_pushes_serves_pulls_and_recovers(ada, tmp_path):
    database, token = tmp_path / "garage.sqlite", ""
    with started(*PROGRAM, "serve", "--port=0", "--pushes-per-minute=1000", "--database", database) as process:
        address = process.stderr.readline().split("http://")[1].strip()

        def call(route, body=None):
            headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
            with contextlib.closing(http.client.HTTPConnection(address)) as connection:
                connection.request("POST" if body else "GET", f"/v1/{route}", body, headers)
                response = connection.getresponse()
                return response.status, response.read()

        token = json.loads(call("players", '{"name": "ada"}')[1])["token"]
        assert call("drivatars/ada/first", ada.read_bytes())[0] == 200
        # A player who has been away is noted on return, which is a write.
        with contextlib.closing(sqlite3.connect(database)) as store, store:
            store.execute("UPDATE players SET seen_at = 0")
        for room in range(0, database.stat().st_size + 20_000, 20_000 // ROUNDS):
            leave_room(process.pid, room)
            status, answer = call("drivatars/ada/second", ada.read_bytes())
            assert (status, b"disk" in answer) == (500, True), answer
            assert room or call("drivatars/ada/first") == (200, ada.read_bytes())
        leave_room(process.pid)
        assert json.loads(call("drivatars/ada/second", ada.read_bytes())[1])["version"] == 1
        assert call("drivatars/ada/first") == call("drivatars/ada/second") == (200, ada.read_bytes())
