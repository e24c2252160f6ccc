"""Navigation from Python. Its behaviours have their scenario tests in the crate."""

import copy
import math
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from hairpin import HairpinError, nav
from hairpin.nav import Ground, Material

# An L of two rectangles. From (3, 0.5) to (0.5, 3), the path turns at (1, 1).
VERTICES = [(0, 0), (4, 0), (4, 1), (1, 1), (0, 1), (1, 4), (0, 4)]
POLYGONS = [[0, 1, 2, 3, 4], [4, 3, 5, 6]]


@pytest.fixture
def maps():
    if "HAIRPIN_REFERENCE_DATA" not in os.environ:
        pytest.skip("HAIRPIN_REFERENCE_DATA is not set, so there are no real maps to test on")
    return Path(os.environ["HAIRPIN_REFERENCE_DATA"], "pathfinding")


def meadow(**layers):
    return nav.Terrain.from_arrays(np.zeros((101, 101)), **layers)


def gorge(width=20):
    """A meadow, cut from south to north by a gorge that begins at x = 100."""
    height = np.zeros((101, 101))
    height[:, 51 : 50 + width // 2] = -20
    return nav.Terrain.from_arrays(height)


def travel(mesh, navigator, start, goal, stride=1.5):
    """The last action, the trail and the kinds of link, of an agent that does as it is told."""
    trail, links = [(*start[:2], mesh.floor(start))], set()
    while (steering := navigator.steer(trail[-1], goal)).point is not None and len(trail) < 20_000:
        aim = steering.link.end if steering.link else (*steering.point, trail[-1][2])
        share = min(1.0, stride / max(math.dist(trail[-1], aim), 1e-9))
        x, y, z = (at + share * (to - at) for at, to in zip(trail[-1], aim, strict=True))
        trail.append((x, y, z if steering.link else mesh.floor((x, y, z))))
        links |= {steering.link.kind} if steering.link else set()
    return steering.action, np.array(trail), links


@pytest.mark.parametrize("point", [tuple, list, np.array, np.float32])
def test_a_path_turns_at_the_inner_corner(point):
    path = nav.NavMesh.from_arrays(VERTICES, POLYGONS).shortest_path(point((3, 0.5)), point((0.5, 3)))
    assert path.points.tolist() == [[3, 0.5], [1, 1], [0.5, 3]]
    assert path.length == pytest.approx(2 * math.hypot(2, 0.5))


def test_a_grid_is_by_column_and_row_and_cuts_no_corner():
    cells = [[1, 1, 1, 0, 1], [1, 0, 1, 0, 1]]
    grid, mesh = pickle.loads(pickle.dumps(nav.Grid.from_array(cells))), nav.NavMesh.from_grid(cells)
    assert grid.to_array().tolist() == cells
    assert grid.shortest_path((0, 1), (2, 1)).points.tolist() == [[0, 1], [0, 0], [2, 0], [2, 1]]
    assert mesh.shortest_path((0.5, 1.5), (2.5, 1.5)).length == pytest.approx(1 + math.sqrt(2))
    assert grid.shortest_path((0, 0), (4, 0)) is mesh.shortest_path((0.5, 0.5), (4.5, 0.5)) is None
    assert [mesh.contains(point) for point in [(1.5, 0.5), (1.5, 1.5)]] == [True, False]
    assert sum(np.ptp(polygon, axis=0).prod() for polygon in mesh.polygons) == 7


def test_every_published_optimum_is_matched(maps):
    arena = np.loadtxt(maps / "polyanya/arena.anyangle.csv", delimiter=",", skiprows=1)
    scene, steps = (
        np.loadtxt(maps / name, skiprows=1, usecols=range(4, 9))
        for name in ("polyanya/scene_mp_2p_01.mesh.scen", "movingai/arena.map.scen")
    )
    for kind, name, cases in [
        (nav.NavMesh, "polyanya/arena.mesh", arena),
        (nav.NavMesh, "polyanya/arena-merged.mesh", arena),
        (nav.NavMesh, "movingai/arena.map", arena),
        (nav.NavMesh, "polyanya/scene_mp_2p_01.mesh", scene),
        (nav.Grid, "movingai/arena.map", steps),
    ]:
        found = kind.load(maps / name)
        lengths = [found.shortest_path(case[:2], case[2:4]).length for case in cases]
        np.testing.assert_allclose(lengths, cases[:, 4], atol=1e-3, err_msg=name)


def test_a_terrain_from_arrays_has_row_0_in_the_south_and_answers_in_the_shape_that_it_is_asked():
    y, x = np.mgrid[0:5, 0:9] * 3.0
    material = np.where(y > 7, Material.MUD, Material.SCREE)
    terrain = nav.Terrain.from_arrays(0.1 * x - 0.2 * y, spacing=3, material=material, depth=x / 10, current=(1, -2))
    points = np.random.default_rng(0).uniform(0, [24, 12], (4, 5, 2))
    surface = terrain.surface(points)
    assert (terrain.size, terrain.spacing) == ((24, 12), 3)
    np.testing.assert_allclose([terrain.height(points), surface.height], [points @ [0.1, -0.2]] * 2, atol=1e-5)
    np.testing.assert_allclose(surface.gradient, np.broadcast_to([0.1, -0.2], (4, 5, 2)), atol=1e-5)
    np.testing.assert_allclose(surface.depth, points[..., 0] / 10, atol=0.01)
    np.testing.assert_allclose(surface.current[0, 0], [1, -2])
    assert ((surface.material == Material.MUD) == (points[..., 1] > 7.5)).all()
    assert (terrain.height((10, 0)), terrain.height([]).shape) == (pytest.approx(1), (0,))


def test_a_heightmap_has_north_at_its_top_and_takes_its_settings_from_its_name(tmp_path):
    Image.fromarray(np.array([[255, 255], [0, 0]], np.uint8)).save(tmp_path / "ramp.png")
    terrain = nav.Terrain.load(f"{tmp_path / 'ramp.png'}:spacing=50,white=10")
    assert terrain.height([(0, 0), (0, 25), (0, 50)]).tolist() == [0, 5, 10]


def test_a_rock_stands_on_the_ground_and_a_trail_is_drawn(tmp_path):
    terrain = nav.Terrain.load("generated:2:size=256,rocks=2")
    rocks = terrain.rocks((128, 128), 100)
    assert len(rocks) > 5
    np.testing.assert_allclose(terrain.surface(rocks[:, :2]).height - terrain.height(rocks[:, :2]), rocks[:, 3], 1e-3)
    terrain.draw(tmp_path / "bare.png", pixels=64)
    terrain.draw(tmp_path / "trail.png", pixels=64, trails=[[(0, 10), (256, 10)]])
    bare, trail = (np.asarray(Image.open(tmp_path / name)) for name in ("bare.png", "trail.png"))
    assert np.flatnonzero((bare != trail).any(axis=(1, 2))).tolist() == [61]


def test_paint_turns_a_path_aside_but_not_on_a_mesh_that_was_made_before():
    terrain = meadow()
    before = nav.Mesh(terrain)
    terrain.paint([(100, 90), (100, 110)], radius=6, ground=Ground.VERY_HARD)
    after = nav.Mesh(pickle.loads(pickle.dumps(terrain)))
    assert [mesh.ground((100, 100)) for mesh in (before, copy.deepcopy(before), after)] == [0, 0, Ground.VERY_HARD]
    assert [len(mesh.search((20, 100), (180, 100)).points) > 2 for mesh in (before, after)] == [False, True]


def test_a_profile_says_what_can_be_crossed():
    pond = meadow(depth=1.0)
    meshes = nav.Mesh(pond), nav.Mesh(pond, profile="vehicle"), nav.Mesh(pond, profile="vehicle", wading=np.float32(2))
    assert [mesh.ground((50, 50)) for mesh in meshes] == [Ground.WATER, Ground.CLOSED, Ground.WATER]
    assert meshes[2].profile == meshes[1].profile | {"wading": 2}


def test_a_search_that_spends_its_budget_leads_towards_the_goal():
    mesh = nav.Mesh(nav.Terrain.from_arrays(np.zeros((11, 501))), budget=5)
    outcome, points, iterations = mesh.search((5, 5), (995, 5))
    assert (outcome, iterations) == ("partial", 5)
    assert 100 < points[-1, 0] < 900
    held = mesh.tile_count
    mesh.keep_near([(5, 5)])
    assert 0 < mesh.tile_count < held


def test_a_bridge_opens_a_way_once_it_is_built_and_an_obstacle_on_it_closes_it():
    mesh, ends = nav.Mesh(gorge(), profile="vehicle"), [(50, 100), (170, 100)]
    navigator = nav.Navigator(mesh)
    mesh.set(1, nav.Bridge((96, 60), (124, 60), width=5, built=0.5))
    assert travel(mesh, navigator, *ends)[0] == "unreachable"
    mesh.set(1, nav.Bridge((96, 60), (124, 60), width=5))
    action, trail, _ = travel(mesh, navigator, *ends)
    assert (action, trail[:, 2].min()) == ("arrived", 0)
    mesh.set(2, nav.Obstacle((110, 60), length=4, width=2, on=1))
    assert mesh.search(*ends).outcome == "unreachable"
    mesh.remove(2)
    assert (mesh.search(*ends).outcome, list(mesh.fixtures)) == ("whole", [1])


def test_a_walker_balances_along_a_ladder_and_jumps_onto_a_low_structure():
    mesh = nav.Mesh(gorge(10))
    mesh.set(7, nav.Ladder((98, 40, 0), (112, 40, 0)))
    assert {(link.kind, link.ladder) for link in mesh.links} == {("balance", 7)}
    mesh.set(8, nav.Structure((160, 40), length=8, width=8, height=1.2))
    action, trail, links = travel(mesh, nav.Navigator(mesh), (50, 100), (160, 40, 1.2))
    assert (action, links, trail[-1, 2]) == ("arrived", {"balance", "jump"}, pytest.approx(1.2))


def test_a_navigator_searches_only_when_something_happens_and_a_copy_goes_on_alike():
    mesh = nav.Mesh(meadow())
    navigator, events = nav.Navigator(mesh), []

    def look(position, target=(180, 100)):
        navigator.steer(position, target)
        events.append(navigator.event)

    look((20, 100))
    look((30, 100))
    mesh.set(0, nav.Obstacle((100, 100), length=30, width=2, heading=math.pi / 2))
    look((30, 100))
    assert np.abs(navigator.path((30, 100))[:, 1] - 100).max() >= 15
    look((30, 10))
    look((30, 10), (20, 190))
    assert events == ["start", None, "blocked", "left_corridor", "target_left_polygon"]
    assert navigator.searches == 4
    twin = pickle.loads(pickle.dumps(navigator))
    assert twin.steer((90, 100), (180, 100)) == navigator.steer((90, 100), (180, 100))
    assert twin.searches == navigator.searches


def test_far_goals_are_reached_with_a_fifth_of_a_timers_searches():
    """The goals are those that a search with no budget to speak of can reach."""
    terrain, random = nav.Terrain.load("generated:1"), np.random.default_rng(0)
    mesh, oracle = (nav.Mesh(terrain, profile="vehicle", budget=budget) for budget in (500, 1_000_000))
    pairs = [ends for ends in random.uniform(0, 2048, (60, 2, 2)) if math.dist(*ends) > 1000]
    pairs = [ends for ends in pairs if mesh.ground(ends).min() >= 0 and oracle.search(*ends).outcome == "whole"]
    assert len(pairs) >= 10
    for start, goal in pairs:
        navigator = nav.Navigator(mesh)
        action, trail, _ = travel(mesh, navigator, start, goal)
        assert action == "arrived"
        assert math.dist(trail[-1, :2], goal) < 2.5
        assert navigator.searches <= 0.2 * len(trail) / 5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: nav.NavMesh.load("nowhere.mesh"), "nowhere.mesh"),
        (lambda: nav.NavMesh.load(__file__), "line 1"),
        (lambda: nav.NavMesh.from_arrays(VERTICES, [[0, 1, 9]]), "polygon 0"),
        (lambda: nav.NavMesh.from_arrays(VERTICES, [[0, 1, -2]]), "whole numbers"),
        (lambda: nav.NavMesh.from_arrays([1, 2], []), r"\(N, 2\)"),
        (lambda: nav.NavMesh.from_grid([[1]]).shortest_path((5, 5), (0, 0)), "not on the mesh"),
        (lambda: nav.NavMesh.from_grid([[1]]).shortest_path((0, 0), (math.nan, 0)), "not on the mesh"),
        (lambda: nav.NavMesh.from_grid([[1]]).shortest_path((0, 0, 0), (0, 0)), "the start must be a point"),
        (lambda: nav.Grid.from_array([[1]]).shortest_path((0, 0), (0.5, 0)), "whole numbers"),
        (lambda: nav.Grid.from_array([[1]]).shortest_path((0, 0), (1e30, 0)), "no open cell"),
        (lambda: nav.Grid.from_array([1]), "rows, columns"),
        (lambda: nav.Terrain.load("generated:1:releif=3"), "did you mean `relief`"),
        (lambda: nav.Terrain.load("generated:x"), "seed"),
        (lambda: nav.Terrain.from_arrays([[0, 1]]), "2 to 4097 samples"),
        (lambda: nav.Terrain.from_arrays([[0, math.nan]] * 2), "NaN"),
        (lambda: meadow(material=9), "Material"),
        (lambda: meadow(depth=[1, 2]), "must fit the shape"),
        (lambda: meadow(spacing=0), "spacing"),
        (lambda: meadow().height([1, 2, 3]), r"\(..., 2\)"),
        (lambda: meadow().paint((1, 2), radius=1, ground=Ground.CLOSED), "ground must be"),
        (lambda: nav.Mesh("generated:1"), "Terrain.load"),
        (lambda: nav.Mesh(meadow(), profile="boat"), "walker, vehicle"),
        (lambda: nav.Mesh(meadow(), budgit=5), "did you mean `budget`"),
        (lambda: nav.Mesh(meadow(), entry_costs=3), "`entry_costs`: .* expected a list of 4 numbers"),
        (lambda: nav.NavMesh("arena.mesh"), "use NavMesh.load"),
        (lambda: nav.Mesh(meadow(), budget=0), "budget"),
        (lambda: nav.Mesh(meadow()).search((math.inf, 0), (0, 0)), "finite"),
        (lambda: nav.Mesh(meadow()).set(1, nav.Ladder((0, 0, 0), (99, 0, 0))), "fixture 1"),
        (lambda: nav.Mesh(meadow()).set(1, nav.Ladder((0, 0), (9, 0))), "shape"),
        (lambda: nav.Mesh(meadow()).set(-1, nav.Obstacle((0, 0), length=1, width=1)), "number"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message) as caught:
        call()
    assert isinstance(caught.value, HairpinError)


def test_points_far_beyond_the_terrain_are_unreachable():
    mesh = nav.Mesh(meadow())
    for far in [(1e30, 0), (-1e30, 1e30), (5e3, 5e3, 0)]:
        assert mesh.search((10, 10), far).outcome == "unreachable"
        assert nav.Navigator(mesh).steer((10, 10), far).action == "unreachable"
        assert nav.Navigator(mesh).steer(far, (10, 10)).action == "stuck"
    assert mesh.ground([(1e9, -1e9), (-1, 5)]).tolist() == [Ground.CLOSED] * 2
