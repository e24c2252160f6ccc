//! A terrain as seen from above.

use hairpin_base::settings::check_range;
use hairpin_base::{Error, Result};

use super::{Class, Material, Terrain, mix};
use crate::plane::{Point, Vector};

type Colour = [f32; 3];

const SHALLOWS: Colour = [126.0, 186.0, 204.0];
const DEEPS: Colour = [36.0, 84.0, 148.0];
/// The depth at which water has the colour of the deeps, in metres.
const DEEP: f32 = 2.5;
const TRAIL: [u8; 3] = [214, 40, 40];
/// Towards the sun, in the north-west.
const SUN: [f32; 3] = [-0.5, 0.5, 0.7];

fn tint(from: Colour, to: Colour, share: f32) -> Colour {
    [0, 1, 2].map(|channel| mix(from[channel], to[channel], share))
}

impl Terrain {
    /// A PNG with north up, whose longer side has 16 to 8,192 `pixels`. Each trail is drawn on it as a line.
    #[doc(hidden)]
    pub fn picture(&self, pixels: usize, trails: &[Vec<Point>]) -> Result<Vec<u8>> {
        check_range("pixels", pixels, 16..=8192)?;
        let size = self.size();
        let metres = size[0].max(size[1]) / pixels as f32;
        let [width, height] = size.map(|side| ((side / metres + 0.5) as usize).max(1));
        let point = |index: usize| [(index % width) as f32 + 0.5, (height - index / width) as f32 - 0.5].times(metres);
        let mut image: Vec<[u8; 3]> = (0..width * height).map(|index| self.colour(point(index))).collect();
        for pair in trails.iter().flat_map(|trail| trail.windows(2)) {
            let steps = ((2.0 * pair[0].distance(pair[1]) / metres) as usize).clamp(1, 4 * pixels);
            for step in 0..=steps {
                let [x, y] = pair[0].towards(pair[1], step as f32 / steps as f32).times(1.0 / metres);
                if (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y) {
                    image[(height - 1 - y as usize) * width + x as usize] = TRAIL;
                }
            }
        }
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(image.as_flattened()))
            .map_err(Error::failed)?;
        Ok(bytes)
    }

    fn colour(&self, point: Point) -> [u8; 3] {
        let surface = self.surface(point);
        let ground = match surface.material {
            Material::Soil => [164.0, 176.0, 118.0],
            Material::TallGrass => [112.0, 152.0, 86.0],
            Material::Scree => [176.0, 166.0, 146.0],
            Material::Stone => [124.0, 116.0, 110.0],
            Material::Mud => [138.0, 120.0, 90.0],
        };
        let [east, north] = surface.gradient;
        let light = (SUN[2] - SUN[0] * east - SUN[1] * north) / (1.0 + east * east + north * north).sqrt();
        let mut colour = ground.map(|channel| channel * (0.35 + 0.93 * light.max(0.0)));
        if surface.depth > 0.05 {
            colour = tint(SHALLOWS, DEEPS, (surface.depth / DEEP).min(1.0));
        }
        let paint = self.painted(point).map(|class| match class {
            Class::Easy => [255.0, 255.0, 255.0],
            Class::Hard => [250.0, 210.0, 60.0],
            Class::VeryHard => [240.0, 110.0, 40.0],
            Class::Water => DEEPS,
        });
        paint.map_or(colour, |paint| tint(colour, paint, 0.5)).map(|channel| channel as u8)
    }
}
