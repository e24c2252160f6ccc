//! The track from above: run-off, walls, kerbs, tarmac and the start line.

use hairpin_base::random::Stream;
use hairpin_track::{Station, Surface, Track, Verge};

use crate::canvas::{Camera, Canvas, Colour, INK, Pixel, WHITE, faded};

pub const LAND: Colour = 0xdfe8d2;

const PAVING: Colour = 0x8a9099;
const KERB_RED: Colour = 0xd8392f;
const CONCRETE: Colour = 0xd5d7da;
pub const LEFT: f64 = 1.0;
pub const RIGHT: f64 = -1.0;
/// How many steps a bridge reaches either side of the road under it.
pub const BRIDGE_REACH: f64 = 26.0;

/// The colours of the ground.
pub struct Palette {
    tarmac: Colour,
    /// Two, for mown stripes.
    grass: [Colour; 2],
    gravel: Colour,
    wall: Colour,
}

/// Pale, for a map that is written on.
pub const PRINTED: Palette =
    Palette { tarmac: 0x3b4048, grass: [0xa9cc8b, 0x9cc27d], gravel: 0xe6cf9a, wall: 0x77818c };
/// As in daylight.
pub const SUNLIT: Palette = Palette { tarmac: 0x474d56, grass: [0x6aa84a, 0x619e43], gravel: 0xd9c08a, wall: 0x39414a };

/// A station, placed in the picture.
struct Section<'a> {
    station: &'a Station,
    index: usize,
    centre: Pixel,
    /// The pixels that one metre to the left makes.
    leftward: Pixel,
}

impl Section<'_> {
    fn verge(&self, side: f64) -> Verge {
        if side == LEFT { self.station.verge_left } else { self.station.verge_right }
    }

    fn width(&self, side: f64) -> f64 {
        if side == LEFT { self.station.width_left } else { self.station.width_right }
    }

    /// The pixel some metres beyond the edge on one side.
    fn beyond(&self, side: f64, metres: f64) -> Pixel {
        // Past the centre of a tight corner, a verge would fold over itself.
        let reach = (self.width(side) + metres).min(1.0 / (side * self.station.curvature).max(1e-9));
        [0, 1].map(|axis| self.centre[axis] + side * reach * self.leftward[axis])
    }

    fn wall(&self, side: f64) -> Pixel {
        self.beyond(side, self.verge(side).wall)
    }
}

/// A run of consecutive stations, which is drawn in layers.
pub struct Stretch<'a> {
    sections: Vec<Section<'a>>,
    /// Metres between stations.
    step: f64,
    pixels_per_step: f64,
}

impl<'a> Stretch<'a> {
    /// The stations from `first` to `last`, which may run on past the end of a circuit.
    pub fn new(track: &'a Track, first: usize, last: usize, camera: &Camera) -> Self {
        let (stations, pixels_per_step) = (track.stations(), track.step() * camera.pixels_per_metre);
        let last = if track.is_closed() { last } else { last.min(stations.len() - 1) };
        let stride = (1.5 / pixels_per_step).max(1.0) as usize;
        let sections = (first..last).step_by(stride).chain([last]).map(|index| {
            let station = &stations[index % stations.len()];
            let (sine, cosine) = libm::sincos(station.heading);
            let (centre, left) =
                (camera.pixel([station.x, station.y]), camera.pixel([station.x - sine, station.y + cosine]));
            Section { station, index, centre, leftward: [left[0] - centre[0], left[1] - centre[1]] }
        });
        Self { sections: sections.collect(), step: track.step(), pixels_per_step }
    }

    /// The stations from one `s` to another, either of which may be beyond the track's ends.
    pub fn between(track: &'a Track, [from, to]: [f64; 2], camera: &Camera) -> Self {
        let start = if track.is_closed() { from.rem_euclid(track.length()) } else { from };
        let [first, last] = [start, start + to - from].map(|s| (s / track.step()) as usize);
        Self::new(track, first, last, camera)
    }

    pub fn draw_verges(&self, canvas: &mut Canvas, palette: &Palette) {
        for side in [LEFT, RIGHT] {
            // Close up, mown stripes show that the car is moving.
            let stripe = |section: &Section| {
                let is_mown = self.pixels_per_step > 2.5 && section.verge(side).runoff == Surface::Grass;
                usize::from(is_mown) * (section.index / 12 % 2)
            };
            for run in self.runs(|section| (section.verge(side).runoff, stripe(section))) {
                let colour = match run[0].verge(side).runoff {
                    Surface::Grass => palette.grass[stripe(&run[0])],
                    Surface::Gravel => palette.gravel,
                    _ => PAVING,
                };
                strip(canvas, run, |section| [section.beyond(side, 0.0), section.wall(side)], colour);
            }
            canvas.line(self.sections.iter().map(|section| section.wall(side)), self.thickness(0.5, 1.0), palette.wall);
        }
    }

    /// A concrete deck with parapets, to go under the road.
    pub fn draw_bridge(&self, canvas: &mut Canvas) {
        let parapet = |section: &Section, side: f64| section.beyond(side, section.verge(side).wall.min(4.0));
        strip(canvas, &self.sections, |section| [parapet(section, LEFT), parapet(section, RIGHT)], CONCRETE);
        for side in [LEFT, RIGHT] {
            canvas.line(self.sections.iter().map(|section| parapet(section, side)), self.thickness(1.0, 2.0), INK);
        }
    }

    /// A deck from wall to wall with a shadow on each side, to go under the road in a close view.
    pub fn draw_deck(&self, canvas: &mut Canvas) {
        let walls = |section: &Section| [section.wall(LEFT), section.wall(RIGHT)];
        for steps in [1.3, 2.0, 2.7] {
            let beyond = |section: &Section, side| section.beyond(side, section.verge(side).wall + steps * self.step);
            strip(canvas, &self.sections, |section| [beyond(section, LEFT), beyond(section, RIGHT)], faded(0, 0.18));
        }
        strip(canvas, &self.sections, walls, 0xaeb3b9);
        self.sections.iter().step_by(4).for_each(|section| canvas.line(walls(section), 1.0, PAVING));
    }

    /// Barriers along the walls: striped where cars go off fast, and steel elsewhere.
    pub fn draw_barriers(&self, canvas: &mut Canvas) {
        let step = self.step;
        for side in [LEFT, RIGHT] {
            let behind = |section: &Section, steps: f64| section.beyond(side, section.verge(side).wall + steps * step);
            let colour = |section: &Section| match (section.verge(side).runoff, section.index / 3 % 2) {
                (Surface::Gravel, 0) => 0x2a6fd6,
                (Surface::Gravel, _) => WHITE,
                _ => CONCRETE,
            };
            canvas.line(self.sections.iter().map(|section| behind(section, 0.4)), self.thickness(1.0, 1.0), 0x39414a);
            for run in self.runs(colour) {
                strip(canvas, run, |section| [behind(section, 0.1), behind(section, 0.7)], colour(&run[0]));
            }
        }
    }

    /// White lines along the edges, and flecks in the tarmac and the gravel, which show a car's speed.
    pub fn draw_markings(&self, canvas: &mut Canvas) {
        for side in [LEFT, RIGHT] {
            let inside = self.sections.iter().map(|section| section.beyond(side, -0.12 * self.step));
            canvas.line(inside, self.thickness(0.22, 1.0), 0xeceef0);
        }
        for (section, side) in self.sections.iter().flat_map(|section| [(section, LEFT), (section, RIGHT)]) {
            let (mut random, verge) =
                (Stream::new(section.index as u64).numbered(u64::from(side > 0.0)), section.verge(side));
            let mut fleck = |low: f64, high: f64, colour: Colour| {
                let at = section.beyond(side, low + (high - low) * random.uniform(0.05, 0.95));
                canvas.disc(at, self.pixels_per_step * random.uniform(0.06, 0.13), colour);
            };
            fleck(-section.width(side), 0.0, 0x565d67);
            if verge.runoff == Surface::Gravel {
                [0xc2a76f, 0xe8d5a8, 0xc2a76f].into_iter().for_each(|colour| fleck(verge.kerb, verge.wall, colour));
            }
        }
    }

    pub fn draw_road(&self, canvas: &mut Canvas, palette: &Palette) {
        let stripe = (5.0 / self.pixels_per_step).max(2.0) as usize;
        for side in [LEFT, RIGHT] {
            let kerb = |section: &Section| {
                let least = 1.5 / libm::hypot(section.leftward[0], section.leftward[1]);
                [section.beyond(side, 0.0), section.beyond(side, section.verge(side).kerb.max(least))]
            };
            for run in self.runs(|section| (section.verge(side).kerb > 0.0, section.index / stripe % 2)) {
                if run[0].verge(side).kerb > 0.0 {
                    strip(canvas, run, kerb, [KERB_RED, WHITE][run[0].index / stripe % 2]);
                }
            }
        }
        // In pieces, because where a stretch crosses itself its outline may wind to nothing.
        for run in self.runs(|section| section.index / 64) {
            strip(canvas, run, |section| [section.beyond(LEFT, 0.0), section.beyond(RIGHT, 0.0)], palette.tarmac);
            canvas.line([LEFT, RIGHT].map(|side| run[0].beyond(side, -0.1)), 1.0, palette.tarmac);
        }
    }

    /// Chequered squares across the road at the first station.
    fn draw_line(&self, canvas: &mut Canvas) {
        let [left, right] = [LEFT, RIGHT].map(|side| self.sections[0].beyond(side, 0.0));
        let span = libm::hypot(right[0] - left[0], right[1] - left[1]);
        let squares = (span / 3.0).clamp(2.0, 12.0) as i32;
        let [x, y] = [0, 1].map(|axis| (right[axis] - left[axis]) / f64::from(squares));
        for (across, along) in (0..squares).flat_map(|across| [(across, -1), (across, 0)]) {
            let corners = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(right, on)| {
                let (across, along) = (f64::from(across + right), f64::from(along + on));
                [left[0] + across * x - along * y, left[1] + across * y + along * x]
            });
            canvas.fill(corners, if (across + along) % 2 == 0 { WHITE } else { INK });
        }
    }

    /// Runs of sections that agree in `key`. Each reaches to the first of the next, so that no gap shows.
    fn runs<K: PartialEq>(&self, key: impl Fn(&Section) -> K) -> Vec<&[Section<'a>]> {
        let mut start = 0;
        let runs = self.sections.chunk_by(|a, b| key(a) == key(b)).map(|run| {
            start += run.len();
            &self.sections[start - run.len()..self.sections.len().min(start + 1)]
        });
        runs.collect()
    }

    fn thickness(&self, steps: f64, least_pixels: f64) -> f64 {
        (steps * self.pixels_per_step).max(least_pixels)
    }
}

/// The start line of a circuit, or both ends of a stage.
pub fn draw_start_and_finish(canvas: &mut Canvas, track: &Track, camera: &Camera) {
    let finish = (!track.is_closed()).then(|| track.stations().len() - 1);
    for index in [0].into_iter().chain(finish) {
        Stretch::new(track, index, index, camera).draw_line(canvas);
    }
}

/// Metres between two values of `s`, the shorter way.
pub fn apart(track: &Track, a: f64, b: f64) -> f64 {
    let gap = (a - b).abs() % track.length();
    if track.is_closed() { gap.min(track.length() - gap) } else { gap }
}

/// Where among some stations the track passes over itself. Of two roads at one height, the later is on top.
pub fn bridges(track: &Track, stations: impl Iterator<Item = usize>) -> Vec<f64> {
    let (step, mut bridges) = (track.step(), Vec::<f64>::new());
    for s in stations.map(|index| index as f64 * step) {
        // A point just off the centre line is nearer to another road only where that road crosses.
        let [x, y, _] = track.point(s, step);
        let other = track.project([x, y]).0;
        let is_over = (track.at(s).z, s) > (track.at(other).z, other);
        let is_new = bridges.last().is_none_or(|&last| s - last > BRIDGE_REACH * step);
        if apart(track, s, other) > 2.0 * BRIDGE_REACH * step && is_over && is_new {
            bridges.push(s);
        }
    }
    bridges
}

fn strip(canvas: &mut Canvas, sections: &[Section], sides: impl Fn(&Section) -> [Pixel; 2], colour: Colour) {
    let (out, back) =
        (sections.iter().map(|section| sides(section)[0]), sections.iter().map(|section| sides(section)[1]));
    canvas.fill(out.chain(back.rev()), colour);
}
