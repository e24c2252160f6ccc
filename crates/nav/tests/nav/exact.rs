//! Exact paths against brute force.

use hairpin_base::random::Stream;
use hairpin_nav::{Grid, NavMesh};

use crate::brute::{Floor, Place, dijkstra, distance, turn};

type Move = fn(Place) -> Place;

fn random_grid(random: &mut Stream, side: usize) -> Grid {
    let blocked = random.uniform(0.05, 0.4);
    Grid::new(side, side, |cell| cell == [0, 0] || random.uniform(0.0, 1.0) > blocked).unwrap()
}

/// Triangles on a shaken lattice, with many missing. Small whole coordinates put many vertices in line.
fn random_floor(random: &mut Stream, side: usize) -> Floor {
    let shake = random.below(3) + 1;
    let mut shaken = |x: usize| (x * 6 + random.below(shake)) as f64;
    let points: Vec<Place> = (0..side * side).map(|index| [shaken(index % side), shaken(index / side)]).collect();
    let (missing, mut polygons) = (random.uniform(0.05, 0.35), Vec::new());
    for corner in (0..side * (side - 1)).filter(|corner| corner % side < side - 1) {
        let mut square = [corner, corner + 1, corner + side + 1, corner + side].map(|index| points[index]);
        square.rotate_left(random.below(2));
        polygons.extend([vec![square[0], square[1], square[2]], vec![square[0], square[2], square[3]]]);
    }
    polygons.retain(|_| random.uniform(0.0, 1.0) > missing);
    Floor(polygons)
}

fn mesh_of(floor: &Floor, place: impl Fn(Place) -> Place) -> NavMesh {
    let vertices: Vec<Place> = floor.0.concat();
    let number = |point: &Place| vertices.iter().position(|vertex| vertex == point).unwrap() as u32;
    let polygons: Vec<Vec<u32>> = floor.0.iter().map(|polygon| polygon.iter().map(number).collect()).collect();
    NavMesh::new(&vertices.iter().copied().map(place).collect::<Vec<_>>(), &polygons).unwrap()
}

/// A vertex, the middle of a side, or a point inside.
fn random_point(random: &mut Stream, floor: &Floor) -> Place {
    let polygon = &floor.0[random.below(floor.0.len())];
    let picks = [0; 4].map(|_| polygon[random.below(polygon.len())]);
    let picks = &picks[..1 << random.below(3)];
    [0, 1].map(|axis| picks.iter().map(|pick| pick[axis]).sum::<f64>() / picks.len() as f64)
}

/// Compares paths on each mesh, whose points are the floor's moved by its function. Counts those that turn.
fn compare(random: &mut Stream, floor: &Floor, meshes: &[(NavMesh, Move)]) -> usize {
    let start = random_point(random, floor);
    let goals: Vec<Place> = (0..12).map(|_| random_point(random, floor)).collect();
    let mut turning = 0;
    for (&goal, expected) in goals.iter().zip(floor.lengths(start, &goals)) {
        for (mesh, place) in meshes {
            for (from, to) in [(start, goal), (goal, start)] {
                let path = mesh.shortest_path(place(from), place(to)).unwrap();
                let length = path.as_ref().map_or(f64::INFINITY, |path| path.length);
                assert!(
                    length == expected || (length - expected).abs() < 1e-6,
                    "{from:?} {to:?}: {path:?}, {expected}"
                );
                for pair in path.iter().flat_map(|path| path.points.windows(2)) {
                    let along = |share: f64| [0, 1].map(|axis| pair[0][axis] + share * (pair[1][axis] - pair[0][axis]));
                    assert!((0..8).all(|step| mesh.contains(along(f64::from(step) / 8.0))));
                }
            }
        }
        turning += usize::from(expected.is_finite() && expected > distance(start, goal) + 1e-6);
    }
    turning
}

/// A turn and a shift after which no three points are quite in line.
fn askew([x, y]: Place) -> Place {
    [0.6 * x - 0.8 * y + 1000.1, 0.8 * x + 0.6 * y - 333.3]
}

fn mirrored([x, y]: Place) -> Place {
    [-x, y]
}

fn rounds(usual: u64) -> u64 {
    usual * std::env::var("HAIRPIN_NAV_ROUNDS").map_or(1, |times| times.parse().unwrap())
}

#[test]
fn paths_on_random_meshes_match_a_visibility_graph() {
    let turning = (0..rounds(40)).map(|seed| {
        let random = &mut Stream::new(seed);
        let floor = random_floor(random, 7);
        let places: [Move; 3] = [|point| point, askew, mirrored];
        compare(random, &floor, &places.map(|place| (mesh_of(&floor, place), place)))
    });
    assert!(turning.sum::<usize>() > 100);
}

#[test]
fn any_angle_paths_on_random_grids_match_a_visibility_graph() {
    let turning = (0..rounds(25)).map(|seed| {
        let random = &mut Stream::new(seed);
        let grid = random_grid(random, 9);
        let cells = (0..81).map(|index| [index % 9, index / 9]).filter(|&cell| grid.is_open(cell));
        let square =
            |[x, y]: [usize; 2]| [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1]].map(|at| at.map(|x| x as f64));
        let floor = Floor(cells.map(|cell| square(cell).to_vec()).collect());
        let mesh = NavMesh::from_grid(&grid).unwrap();
        let turned = mesh_of(&Floor(mesh.polygons().collect()), askew);
        compare(random, &floor, &[(mesh, |point| point), (turned, askew), (mesh_of(&floor, askew), askew)])
    });
    assert!(turning.sum::<usize>() > 100);
}

#[test]
fn grid_paths_match_dijkstra() {
    const SIDE: usize = 24;
    let cell = |index: usize| [index % SIDE, index / SIDE];
    for seed in 0..rounds(30) {
        let grid = random_grid(&mut Stream::new(seed), SIDE);
        let steps = |index: usize| {
            let [x, y] = cell(index);
            let around = (0..9).map(|step| [(x + step % 3).wrapping_sub(1), (y + step / 3).wrapping_sub(1)]);
            let free = around.filter(|&[i, j]| [[i, j], [i, y], [x, j]].iter().all(|&cell| grid.is_open(cell)));
            free.map(|[i, j]| (j * SIDE + i, distance([x as f64, y as f64], [i as f64, j as f64]))).collect()
        };
        let start = (SIDE * SIDE / 2 + SIDE / 2..).find(|&index| grid.is_open(cell(index))).unwrap();
        for (goal, expected) in dijkstra(SIDE * SIDE, start, steps).into_iter().enumerate() {
            match grid.shortest_path(cell(start), cell(goal)) {
                Ok(Some(path)) => assert!((path.length - expected).abs() < 1e-9, "{seed}: {path:?}, {expected}"),
                Ok(None) => assert!(expected.is_infinite()),
                Err(_) => assert!(!grid.is_open(cell(goal))),
            }
        }
    }
}

#[test]
fn a_path_goes_round_the_tip_of_a_wall_with_no_thickness() {
    // Four squares, with a wall from (1, 0) to (1, 1).
    let text = "mesh 3 9 4  0 0 1 0 2 0 0 1 1 1 2 1 0 2 1 2 2 2
        1 4 1 2 5 4 0 0 -2 3   1 4 2 3 6 5 -1 0 0 4   1 4 4 5 8 7 0 1 4 0   1 4 5 6 9 8 3 2 0 0";
    let path = NavMesh::parse(text).unwrap().shortest_path([0.5, 0.0], [1.5, 0.0]).unwrap().unwrap();
    assert_eq!(path.points, [[0.5, 0.0], [1.0, 1.0], [1.5, 0.0]]);
}

#[test]
fn a_polygon_of_no_area_is_crossed() {
    // An L, whose inner corner (2, 2) lies on the long side of a flat triangle.
    let vertices = [[0., 0.], [4., 0.], [4., 2.], [2., 2.], [2., 4.], [0., 4.]];
    assert_eq!(turn(vertices[1], vertices[3], vertices[5]), 0.0);
    let mesh = NavMesh::new(&vertices, &[vec![0, 1, 5], vec![1, 3, 5], vec![1, 2, 3], vec![3, 4, 5]]).unwrap();
    let path = mesh.shortest_path([4.0, 2.0], [0.0, 3.0]).unwrap().unwrap();
    assert_eq!(path.points, [[4.0, 2.0], [2.0, 2.0], [0.0, 3.0]]);
}

#[test]
fn points_off_the_mesh_are_errors_and_islands_have_no_path() {
    let mesh = NavMesh::parse("type octile\nheight 2\nwidth 2\nmap\n.@\n@.").unwrap();
    assert_eq!(mesh.shortest_path([0.5, 0.5], [1.5, 1.5]).unwrap(), None);
    assert_eq!(mesh.shortest_path([0.5, 0.5], [0.5, 0.5]).unwrap().unwrap().length, 0.0);
    assert!(mesh.contains([-1e-7, 0.5]));
    for goal in [[1.5, 0.5], [-0.01, 0.5], [f64::NAN, 0.5], [1e300, 0.0]] {
        let message = mesh.shortest_path([0.5, 0.5], goal).unwrap_err().to_string();
        assert_eq!(message, format!("the goal {goal:?} is not on the mesh"));
    }
}

#[test]
fn the_default_mesh_is_empty() {
    let mesh = NavMesh::default();
    assert_eq!((mesh.polygons().len(), mesh.contains([0.0; 2])), (0, false));
    assert!(mesh.shortest_path([0.0; 2], [1.0; 2]).is_err());
}
