//! What stands beyond the walls: trees, and grandstands by the start. Each keeps its place from frame to frame.

use hairpin_base::random::Stream;
use hairpin_track::Track;

use crate::canvas::{Camera, Canvas, Colour, Pixel, WHITE, extent, faded};
use crate::scenery::{LEFT, RIGHT, apart};

pub const MEADOW: Colour = 0x4c8340;
pub const SHADOW: Colour = 0x0b1410;
/// Each kind of tree, in the shade and in the sun.
const LEAVES: [[Colour; 2]; 3] = [[0x2a5f30, 0x3b7a3a], [0x316b2f, 0x4a8c3d], [0x24563a, 0x33704a]];
const SHIRTS: [Colour; 6] = [0xe5484d, 0xffc533, WHITE, 0x3d9bff, 0xff8a3d, 0x1d232b];
/// The ground that a shadow covers, east and north, for each metre of height.
const SUNLIGHT: [f64; 2] = [0.6, -0.8];
/// Where there may be a tree, in each span of the view.
const TREES_IN_SPAN: f64 = 9.0;
/// In steps: a grandstand's length, and how far behind the wall its front and its back are.
const STAND_LENGTH: f64 = 18.0;
const STAND_DEPTH: [f64; 2] = [2.5, 12.0];
/// How many stand in a row each way from the start.
const STANDS: i32 = 3;

/// The pixels from something at a height to its shadow.
pub fn shadow(camera: &Camera, height: f64) -> Pixel {
    camera.shift(SUNLIGHT.map(|metres| metres * height))
}

/// The offset of the wall on one side, as a distance.
pub fn wall(track: &Track, s: f64, side: f64) -> f64 {
    let at = track.at(s);
    if side == LEFT { at.width_left + at.verge_left.wall } else { at.width_right + at.verge_right.wall }
}

/// Trees are sized to the `span` of the view, so a model track gets shrubs.
pub fn draw(canvas: &mut Canvas, track: &Track, camera: &Camera, span: f64) {
    let (spacing, size) = (span / TREES_IN_SPAN, canvas.size());
    let is_near = |[x, y]: Pixel, metres: f64| {
        let margin = metres * camera.pixels_per_metre;
        (-margin..size[0] + margin).contains(&x) && (-margin..size[1] + margin).contains(&y)
    };
    for (block, side) in (-STANDS..STANDS).flat_map(|block| [(block, LEFT), (block, RIGHT)]) {
        let stand = Stand { track, camera, side, s: f64::from(block) * (STAND_LENGTH + 2.0) * track.step() };
        if is_near(stand.pixel([0.5, 0.5]), STAND_LENGTH * track.step()) && stand.has_room() {
            stand.draw(canvas);
        }
    }

    let cells = 3 * TREES_IN_SPAN as i32;
    let mut trees = Vec::new();
    for (east, north) in (-cells..=cells).flat_map(|east| (-cells..=cells).map(move |north| (east, north))) {
        let cell = [(0, east), (1, north)].map(|(axis, by)| (camera.target[axis] / spacing).floor() + f64::from(by));
        if is_near(camera.pixel(cell.map(|index| index * spacing)), 2.5 * spacing) {
            trees.extend(Tree::in_cell(cell, spacing).filter(|tree| tree.has_room(track)));
        }
    }
    trees.iter().for_each(|tree| tree.draw_shadow(canvas, camera));
    trees.iter().for_each(|tree| tree.draw(canvas, camera));
}

struct Tree {
    place: [f64; 2],
    radius: f64,
    leaves: [Colour; 2],
    /// Radians to the first of its boughs.
    turn: f64,
}

impl Tree {
    fn in_cell(cell: [f64; 2], spacing: f64) -> Option<Self> {
        let stream = |[east, north]: [f64; 2]| Stream::new(east.to_bits()).numbered(north.to_bits());
        // Neighbouring cells share a density, which makes woods and clearings.
        let density = stream(cell.map(|index| (index / 4.0).floor())).named("wood").uniform(0.05, 0.9);
        let mut random = stream(cell);
        (random.uniform(0.0, 1.0) < density).then(|| Self {
            place: cell.map(|index| (index + random.uniform(0.1, 0.9)) * spacing),
            radius: random.uniform(0.32, 0.58) * spacing,
            leaves: LEAVES[random.below(LEAVES.len())],
            turn: random.uniform(0.0, 1.0),
        })
    }

    fn has_room(&self, track: &Track) -> bool {
        let (s, offset) = track.project(self.place);
        let by_stands = apart(track, s, 0.0) < f64::from(STANDS + 1) * STAND_LENGTH * track.step();
        let kept_clear = if by_stands { STAND_DEPTH[1] + 2.0 } else { 1.5 } * track.step();
        offset.abs() > wall(track, s, offset.signum()) + kept_clear + 1.5 * self.radius
    }

    fn draw_shadow(&self, canvas: &mut Canvas, camera: &Camera) {
        self.draw_crown(canvas, camera, 0.45, 1.0, faded(SHADOW, 0.25));
    }

    fn draw(&self, canvas: &mut Canvas, camera: &Camera) {
        self.draw_crown(canvas, camera, 0.0, 1.0, self.leaves[0]);
        self.draw_crown(canvas, camera, -0.2, 0.66, self.leaves[1]);
    }

    /// A ring of boughs at a share of its size, moved some radii away from the sun.
    fn draw_crown(&self, canvas: &mut Canvas, camera: &Camera, moved: f64, share: f64, colour: Colour) {
        let outline = (0..21).map(|corner| {
            let (sine, cosine) = libm::sincos(self.turn + share + f64::from(corner) * std::f64::consts::TAU / 21.0);
            let reach = share * if corner % 3 == 0 { 0.8 } else { 1.05 };
            let along =
                |axis: usize, part: f64| self.place[axis] + self.radius * (reach * part + moved * SUNLIGHT[axis]);
            camera.pixel([along(0, cosine), along(1, sine)])
        });
        canvas.blob(outline, colour);
    }
}

/// One block of a grandstand. A place on it is a share of its length, and of its depth.
struct Stand<'a> {
    track: &'a Track,
    camera: &'a Camera,
    side: f64,
    /// Where it begins.
    s: f64,
}

impl Stand<'_> {
    const CORNERS: [[f64; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];

    /// It is straight, and parallel to the track at its middle.
    fn point(&self, [along, back]: [f64; 2]) -> [f64; 2] {
        let (step, [front, rear]) = (self.track.step(), STAND_DEPTH);
        let middle = self.s + 0.5 * STAND_LENGTH * step;
        let offset = wall(self.track, middle, self.side) + (front + back * (rear - front)) * step;
        let ([x, y, _], ahead) = (self.track.point(middle, self.side * offset), (along - 0.5) * STAND_LENGTH * step);
        let (sine, cosine) = libm::sincos(self.track.at(middle).heading);
        [x + ahead * cosine, y + ahead * sine]
    }

    fn pixel(&self, place: [f64; 2]) -> Pixel {
        self.camera.pixel(self.point(place))
    }

    /// Whether it is beside a straight, and clear of every wall.
    fn has_room(&self) -> bool {
        let (track, ends) = (self.track, [self.s, self.s + STAND_LENGTH * self.track.step()]);
        let [least, most] = extent(ends.map(|s| track.at(s).curvature * track.step())).unwrap_or_default();
        let is_clear = |corner: &[f64; 2]| {
            let (s, offset) = track.project(self.point(*corner));
            offset.abs() > wall(track, s, offset.signum()) + track.step()
        };
        (track.is_closed() || self.s >= 0.0) && most.max(-least) < 0.004 && Self::CORNERS.iter().all(is_clear)
    }

    fn draw(&self, canvas: &mut Canvas) {
        const ROWS: u32 = 6;
        const SEATS: u32 = 20;
        /// The share of its depth that has no roof.
        const OPEN: f64 = 0.62;
        let (step, corners) = (self.track.step(), Self::CORNERS.map(|corner| self.pixel(corner)));
        // Pixels are linear in the place, so the corners give them all.
        let at = |along: f64, back: f64| {
            let [origin, end, _, rear] = corners;
            [0, 1].map(|axis| origin[axis] + along * (end[axis] - origin[axis]) + back * (rear[axis] - origin[axis]))
        };
        let patch = |[from, to]: [f64; 2], [front, back]: [f64; 2]| {
            [at(from, front), at(to, front), at(to, back), at(from, back)]
        };
        let [right, down] = shadow(self.camera, 1.5 * step);
        canvas.fill(corners.map(|[x, y]| [x + right, y + down]), faded(SHADOW, 0.3));
        canvas.fill(corners, 0x8d959f);
        let mut random = Stream::new(self.s.to_bits()).numbered(self.side.to_bits());
        for back in (0..ROWS).map(|row| OPEN * (f64::from(row) + 0.6) / f64::from(ROWS)) {
            canvas.line([at(0.02, back + 0.04), at(0.98, back + 0.04)], 1.0, 0x6c747e);
            for along in (0..SEATS).map(|seat| (f64::from(seat) + 0.5) / f64::from(SEATS)) {
                if let Some(&shirt) = SHIRTS.get(random.below(SHIRTS.len() + 2)) {
                    canvas.disc(at(along, back), 0.3 * step * self.camera.pixels_per_metre, shirt);
                }
            }
        }
        for (panel, colour) in (0..9).map(f64::from).zip([0xe9ecef, 0xd8392f].into_iter().cycle()) {
            canvas.fill(patch([panel / 9.0, 1.0], [OPEN, 1.0]), colour);
        }
    }
}
