"""Tracks, as Python sees them."""

import pickle

import numpy as np
import pytest
from conftest import ring

import hairpin


def test_a_ring_has_a_rings_geometry():
    track = ring(100, width=10, banking=-0.1)
    at = track.at([[0, 50 * np.pi], [100 * np.pi, 200 * np.pi]])
    assert track.closed
    assert track.length == pytest.approx(200 * np.pi, rel=1e-4)
    np.testing.assert_allclose(at.xyz[..., :2], [[[100, 0], [0, 100]], [[-100, 0], [100, 0]]], atol=0.05)
    np.testing.assert_allclose(
        [at.curvature, at.width_left, at.banking], [[[0.01] * 2] * 2, [[5] * 2] * 2, [[-0.1] * 2] * 2], rtol=0.01
    )
    np.testing.assert_allclose(np.linalg.norm(track.centre, axis=1), 100, atol=0.01)
    np.testing.assert_allclose(track.project([[0, 97], [-104, 0]]), [[50 * np.pi, 100 * np.pi], [3, -4]], atol=0.05)


def test_saving_and_pickling_keep_a_track(tmp_path):
    track = hairpin.Track.load("generated:3")
    track.save(tmp_path / "saved.csv")
    for other in [hairpin.Track.load(tmp_path / "saved.csv"), pickle.loads(pickle.dumps(track))]:
        assert np.array_equal(other.centre, track.centre)
        assert other.segments == track.segments


def test_a_centre_line_alone_gives_a_line_and_a_clean_lap(tmp_path):
    """Pitfall 18."""
    np.savetxt(path := tmp_path / "bare.csv", hairpin.Track.load("larkhill").centre[::8, :2], delimiter=",")
    assert hairpin.Track.load(path).at(0).width_left == 6
    assert hairpin.Track.load(path, width=9).at(0).width_left == 4.5
    line = hairpin.Track.load(path).racing_line()
    assert np.linalg.norm(np.diff(line.xy, axis=0), axis=1).max() <= 2
    assert all(point.speed > point.apex_speed for point in line.braking_points)
    report = hairpin.evaluate("line", track=path, races=2).to_dict()
    assert (report["clean_lap_rate"], report["reference_lap_s"]) == (1, line.lap_time)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: hairpin.Track.from_arrays([1, 2, 3]), "shape"),
        (lambda: hairpin.Track.from_arrays([[0, 0], [9, 9], [np.nan, 50], [0, 90]]), "point"),
        (lambda: ring(50, width=[1, 2]), "width"),
        (lambda: ring(50, width=-3), "width"),
        (lambda: ring(50).at(np.nan), "NaN"),
        (lambda: ring(50).project([1, 2, 3, 4]), "shape"),
        (lambda: ring(50).racing_line(margin=7), "margin"),
        (lambda: hairpin.Track.load(5), "name or a path"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(hairpin.HairpinError, match=message):
        make()
