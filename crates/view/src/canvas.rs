//! Shapes and text in pixels, and the view that takes metres to pixels.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, ScaleFont};
use tiny_skia::{FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Stroke, StrokeDash, Transform};

/// Red, green and blue, as `0xRRGGBB`.
pub type Colour = u32;
/// Right and down from the top left corner.
pub type Pixel = [f64; 2];

pub const PAPER: Colour = 0xf6f5f0;
pub const INK: Colour = 0x1d232b;
pub const FAINT_INK: Colour = 0x626b76;
pub const WHITE: Colour = 0xffffff;

static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::try_from_slice(epaint_default_fonts::UBUNTU_LIGHT).expect("the font is built in"));

/// Which part of a text is at the point given.
#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Centre,
    Right,
}

/// A view from above.
#[derive(Clone, Copy)]
pub struct Camera {
    /// The point, in metres, that is shown at `anchor`.
    pub target: [f64; 2],
    pub anchor: Pixel,
    /// The unit vector on the ground that points up the picture.
    pub up: [f64; 2],
    pub pixels_per_metre: f64,
}

impl Camera {
    pub fn pixel(&self, [x, y]: [f64; 2]) -> Pixel {
        let [east, north] = [x - self.target[0], y - self.target[1]].map(|metres| metres * self.pixels_per_metre);
        let (right, up) = (east * self.up[1] - north * self.up[0], east * self.up[0] + north * self.up[1]);
        [self.anchor[0] + right, self.anchor[1] - up]
    }
}

/// An opaque image. A shape with a coordinate that is not finite is left out.
pub struct Canvas(pub Pixmap);

impl Canvas {
    /// `None` if a side is 0.
    pub fn new([width, height]: [u32; 2], background: Colour) -> Option<Self> {
        let mut pixmap = Pixmap::new(width, height)?;
        pixmap.fill(colour(background));
        Some(Self(pixmap))
    }

    pub fn fill(&mut self, outline: impl IntoIterator<Item = Pixel>, colour: Colour) {
        if let Some(path) = path(outline) {
            self.0.fill_path(&path, &paint(colour), FillRule::Winding, Transform::identity(), None);
        }
    }

    /// A fill that what is under it shows through.
    pub fn wash(&mut self, outline: impl IntoIterator<Item = Pixel>, with: Colour) {
        let (mut paint, mut pale) = (Paint::default(), colour(with));
        pale.set_alpha(0.25);
        paint.set_color(pale);
        if let Some(path) = path(outline) {
            self.0.fill_path(&path, &paint, FillRule::Winding, Transform::identity(), None);
        }
    }

    pub fn rectangle(&mut self, [left, top]: Pixel, [right, bottom]: Pixel, colour: Colour) {
        self.fill([[left, top], [right, top], [right, bottom], [left, bottom]], colour);
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Pixel>, width: f64, colour: Colour) {
        self.stroke(points, width, colour, None);
    }

    pub fn dashed_line(&mut self, points: impl IntoIterator<Item = Pixel>, width: f64, colour: Colour) {
        self.stroke(points, width, colour, StrokeDash::new(vec![4.0 * width as f32; 2], 0.0));
    }

    fn stroke(
        &mut self,
        points: impl IntoIterator<Item = Pixel>,
        width: f64,
        colour: Colour,
        dash: Option<StrokeDash>,
    ) {
        let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
        let stroke = Stroke { width: width as f32, line_cap, line_join, dash, ..Stroke::default() };
        if let Some(path) = path(points) {
            self.0.stroke_path(&path, &paint(colour), &stroke, Transform::identity(), None);
        }
    }

    /// One line of text, `size` pixels high, whose middle is level with `at`.
    pub fn text(&mut self, text: &str, at: Pixel, size: f64, align: Align, colour: Colour) {
        let font = FONT.as_scaled(size as f32);
        let mut x = (at[0] - text_width(text, size) * f64::from(align as u8) / 2.0) as f32;
        for letter in text.chars() {
            let glyph = font.glyph_id(letter).with_scale_and_position(size as f32, (x, (at[1] + 0.3 * size) as f32));
            x += font.h_advance(glyph.id);
            if let Some(outline) = font.outline_glyph(glyph) {
                let corner = outline.px_bounds().min;
                // The typeface is light, so part-covered pixels are darkened to give it some body.
                outline.draw(|x, y, cover| self.tint([corner.x + x as f32, corner.y + y as f32], colour, cover.sqrt()));
            }
        }
    }

    fn tint(&mut self, [x, y]: [f32; 2], colour: Colour, share: f32) {
        let (width, height) = (self.0.width(), self.0.height());
        if (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y) {
            let pixel = &mut self.0.data_mut()[4 * (y as usize * width as usize + x as usize)..][..3];
            for (old, new) in pixel.iter_mut().zip(&colour.to_be_bytes()[1..]) {
                *old = (f32::from(*old) + (f32::from(*new) - f32::from(*old)) * share.min(1.0)) as u8;
            }
        }
    }
}

pub fn text_width(text: &str, size: f64) -> f64 {
    let font = FONT.as_scaled(size as f32);
    text.chars().map(|letter| f64::from(font.h_advance(font.glyph_id(letter)))).sum()
}

/// The least of 1, 2 and 5 times a power of ten that is `least` or more.
pub fn round_step(least: f64) -> f64 {
    let power = libm::exp10(libm::log10(least).floor());
    [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power).find(|&step| step >= least).unwrap_or(10.0 * power)
}

/// The least and greatest of the finite values, if there are any.
pub fn extent(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

fn colour(colour: Colour) -> tiny_skia::Color {
    let [_, red, green, blue] = colour.to_be_bytes();
    tiny_skia::Color::from_rgba8(red, green, blue, 255)
}

fn paint(with: Colour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color(colour(with));
    paint
}

fn path(points: impl IntoIterator<Item = Pixel>) -> Option<Path> {
    let mut builder = PathBuilder::new();
    for point in points {
        // The rasteriser works in fixed point, and takes time over shapes that reach far outside the image.
        let [x, y] = point.map(|value| value.clamp(-3e4, 3e4) as f32);
        if builder.is_empty() { builder.move_to(x, y) } else { builder.line_to(x, y) }
    }
    builder.finish()
}
