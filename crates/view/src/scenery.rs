//! The track from above: run-off, walls, kerbs, tarmac and the start line.

use hairpin_track::{Station, Surface, Track, Verge};

use crate::canvas::{Camera, Canvas, Colour, INK, Pixel, WHITE};

pub const LAND: Colour = 0xdfe8d2;
const GRASS: [Colour; 2] = [0xa9cc8b, 0x9cc27d];
const GRAVEL: Colour = 0xe6cf9a;
const TARMAC: Colour = 0x3b4048;
const PAVING: Colour = 0x8a9099;
const WALL: Colour = 0x77818c;
const KERB_RED: Colour = 0xd8392f;
const LEFT: f64 = 1.0;
const RIGHT: f64 = -1.0;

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

    /// The pixel some metres beyond the edge on one side.
    fn beyond(&self, side: f64, metres: f64) -> Pixel {
        let width = if side == LEFT { self.station.width_left } else { self.station.width_right };
        // Past the centre of a tight corner, a verge would fold over itself.
        let reach = (width + metres).min(1.0 / (side * self.station.curvature).max(1e-9));
        [0, 1].map(|axis| self.centre[axis] + side * reach * self.leftward[axis])
    }

    fn wall(&self, side: f64) -> Pixel {
        self.beyond(side, self.verge(side).wall)
    }
}

/// A run of consecutive stations, which is drawn in layers.
pub struct Stretch<'a> {
    sections: Vec<Section<'a>>,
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
        Self { sections: sections.collect(), pixels_per_step }
    }

    pub fn draw_verges(&self, canvas: &mut Canvas) {
        for side in [LEFT, RIGHT] {
            // Close up, mown stripes show that the car is moving.
            let stripe = |section: &Section| if self.pixels_per_step > 2.5 { section.index / 12 % 2 } else { 0 };
            for run in self.runs(|section| (section.verge(side).runoff, stripe(section))) {
                let colour = match run[0].verge(side).runoff {
                    Surface::Grass => GRASS[stripe(&run[0])],
                    Surface::Gravel => GRAVEL,
                    _ => PAVING,
                };
                strip(canvas, run, |section| [section.beyond(side, 0.0), section.wall(side)], colour);
            }
            canvas.line(self.sections.iter().map(|section| section.wall(side)), self.thickness(0.5, 1.0), WALL);
        }
    }

    /// A concrete deck with parapets, to go under the road.
    pub fn draw_bridge(&self, canvas: &mut Canvas) {
        let parapet = |section: &Section, side: f64| section.beyond(side, section.verge(side).wall.min(4.0));
        strip(canvas, &self.sections, |section| [parapet(section, LEFT), parapet(section, RIGHT)], 0xd5d7da);
        for side in [LEFT, RIGHT] {
            canvas.line(self.sections.iter().map(|section| parapet(section, side)), self.thickness(1.0, 2.0), INK);
        }
    }

    pub fn draw_road(&self, canvas: &mut Canvas) {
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
            strip(canvas, run, |section| [section.beyond(LEFT, 0.0), section.beyond(RIGHT, 0.0)], TARMAC);
            canvas.line([LEFT, RIGHT].map(|side| run[0].beyond(side, -0.1)), 1.0, TARMAC);
        }
    }

    /// Chequered squares across the road at the first station.
    pub fn draw_line(&self, canvas: &mut Canvas) {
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

fn strip(canvas: &mut Canvas, sections: &[Section], sides: impl Fn(&Section) -> [Pixel; 2], colour: Colour) {
    let (out, back) =
        (sections.iter().map(|section| sides(section)[0]), sections.iter().map(|section| sides(section)[1]));
    canvas.fill(out.chain(back.rev()), colour);
}
