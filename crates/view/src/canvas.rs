//! Shapes and text in pixels, and the view that takes metres to pixels.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, OutlineCurve, Point, ScaleFont};
use hairpin_base::{Error, Result};
use tiny_skia::{FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, StrokeDash, Transform};

/// Red, green and blue, as `0xRRGGBB`. The byte above those is its transparency.
pub type Colour = u32;
/// Right and down from the top left corner.
pub type Pixel = [f64; 2];

pub const PAPER: Colour = 0xf6f5f0;
pub const INK: Colour = 0x1d232b;
pub const FAINT_INK: Colour = 0x626b76;
pub const WHITE: Colour = 0xffffff;

/// The rasteriser works in fixed point, and takes time over shapes that reach far outside the image.
const REACH: f64 = 3e4;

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
    /// Follows a `target` that faces up a frame of some `size`, a share of the way `down` it. The shorter side takes
    /// in `span` metres, and the longer no more than three times that.
    pub fn following(target: [f64; 2], heading: f64, span: f64, [width, height]: Pixel, down: f64) -> Self {
        let (sine, cosine) = libm::sincos(heading);
        let pixels_per_metre = width.min(height).max(width.max(height) / 3.0) / span;
        Self { target, anchor: [width / 2.0, down * height], up: [cosine, sine], pixels_per_metre }
    }

    pub fn pixel(&self, [x, y]: [f64; 2]) -> Pixel {
        let [east, north] = [x - self.target[0], y - self.target[1]].map(|metres| metres * self.pixels_per_metre);
        let (right, up) = (east * self.up[1] - north * self.up[0], east * self.up[0] + north * self.up[1]);
        [self.anchor[0] + right, self.anchor[1] - up]
    }

    /// The point that a pixel shows.
    pub fn point(&self, [x, y]: Pixel) -> [f64; 2] {
        let [right, up] = [x - self.anchor[0], self.anchor[1] - y].map(|pixels| pixels / self.pixels_per_metre);
        [self.target[0] + right * self.up[1] + up * self.up[0], self.target[1] - right * self.up[0] + up * self.up[1]]
    }

    /// The pixels that a move of some metres east and north makes.
    pub fn shift(&self, metres: [f64; 2]) -> Pixel {
        Self { target: [0.0; 2], anchor: [0.0; 2], ..*self }.pixel(metres)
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

    pub fn size(&self) -> Pixel {
        [self.0.width(), self.0.height()].map(f64::from)
    }

    pub fn into_png(self) -> Result<Vec<u8>> {
        self.0.encode_png().map_err(Error::failed)
    }

    /// Rows of red, green and blue bytes.
    pub fn into_rgb(self) -> Vec<u8> {
        let pixels = self.0.data().as_chunks::<4>().0.iter();
        pixels.map(|&[red, green, blue, _]| [red, green, blue]).collect::<Vec<_>>().into_flattened()
    }

    pub fn fill(&mut self, outline: impl IntoIterator<Item = Pixel>, colour: Colour) {
        self.fill_path(path(outline), colour);
    }

    /// A fill whose corners are rounded, from the middle of each side to that of the next. A corner that is given
    /// twice stays sharp.
    pub fn blob(&mut self, outline: impl IntoIterator<Item = Pixel>, colour: Colour) {
        let (corners, mut builder) = (outline.into_iter().map(within_reach).collect::<Vec<_>>(), PathBuilder::new());
        for (&[x, y], next) in corners.iter().zip(corners.iter().cycle().skip(1)).cycle().take(corners.len() + 1) {
            let [to_x, to_y] = [x.midpoint(next[0]), y.midpoint(next[1])];
            if builder.is_empty() { builder.move_to(to_x, to_y) } else { builder.quad_to(x, y, to_x, to_y) }
        }
        self.fill_path(builder.finish(), colour);
    }

    pub fn disc(&mut self, centre: Pixel, radius: f64, colour: Colour) {
        let [x, y] = within_reach(centre);
        self.fill_path(PathBuilder::from_circle(x, y, radius.clamp(0.0, REACH) as f32), colour);
    }

    /// A rectangle with round corners.
    pub fn panel(&mut self, [left, top]: Pixel, [right, bottom]: Pixel, radius: f64, colour: Colour) {
        let reach = (2.0 * radius).min(right - left).min(bottom - top);
        let corner = |x: f64, y: f64, [right, down]: Pixel| [[x, y + down * reach], [x, y], [x + right * reach, y]];
        let [first, third] = [corner(left, top, [1.0, 1.0]), corner(right, bottom, [-1.0, -1.0])];
        let [mut second, mut fourth] = [corner(right, top, [-1.0, 1.0]), corner(left, bottom, [1.0, -1.0])];
        [&mut second, &mut fourth].into_iter().for_each(|corner| corner.reverse());
        self.blob([first, second, third, fourth].into_iter().flatten(), colour);
    }

    fn fill_path(&mut self, path: Option<Path>, colour: Colour) {
        let [width, height] = [self.0.width() as f32, self.0.height() as f32];
        // Setting up a fill costs more than a small shape does, and many lie outside a close view.
        let shows = |bounds: Rect| {
            bounds.right() > 0.0 && bounds.left() < width && bounds.bottom() > 0.0 && bounds.top() < height
        };
        if let Some(path) = path.filter(|path| shows(path.bounds())) {
            self.0.fill_path(&path, &paint(colour), FillRule::Winding, Transform::identity(), None);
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

    /// A page's title, and the line under it.
    pub fn heading(&mut self, title: &str, caption: &str) {
        self.text(title, [48.0, 44.0], 42.0, Align::Left, INK);
        self.text(caption, [48.0, 84.0], 22.0, Align::Left, FAINT_INK);
    }

    /// As [`text`](Self::text), but bold and slanted, like a car's number.
    pub fn headline(&mut self, text: &str, at: Pixel, size: f64, align: Align, colour: Colour) {
        const SLANT: f32 = 0.16;
        let (font, mut builder) = (FONT.as_scaled(size as f32), PathBuilder::new());
        let (scale, mut pen) = (font.scale_factor().vertical, None);
        let [mut x, y] =
            within_reach([at[0] - text_width(text, size) * f64::from(align as u8) / 2.0, at[1] + 0.3 * size]);
        for glyph in text.chars().map(|letter| font.glyph_id(letter)) {
            let place = |point: Point| [x + scale * (point.x + SLANT * (point.y - 350.0)), y - scale * point.y];
            for curve in FONT.outline(glyph).into_iter().flat_map(|outline| outline.curves) {
                // The typeface is TrueType, which has no cubic curves.
                let (OutlineCurve::Line(from @ by, to) | OutlineCurve::Quad(from, by, to)) = curve else { continue };
                let [from, by, to] = [from, by, to].map(place);
                if pen.replace(to) != Some(from) {
                    builder.move_to(from[0], from[1]);
                }
                builder.quad_to(by[0], by[1], to[0], to[1]);
            }
            x += font.h_advance(glyph);
        }
        let (path, width) = (builder.finish(), 0.055 * size as f32);
        let weight = Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
        self.fill_path(path.as_ref().and_then(|path| path.stroke(&weight, 1.0)), colour);
        self.fill_path(path, colour);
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

/// A colour that hides only a share of what is under it.
pub fn faded(colour: Colour, opacity: f64) -> Colour {
    colour & 0xff_ffff | Colour::from((255.0 * (1.0 - opacity)) as u8) << 24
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
    let [transparency, red, green, blue] = colour.to_be_bytes();
    tiny_skia::Color::from_rgba8(red, green, blue, 255 - transparency)
}

fn paint(with: Colour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color(colour(with));
    paint
}

fn within_reach(point: Pixel) -> [f32; 2] {
    point.map(|value| value.clamp(-REACH, REACH) as f32)
}

fn path(points: impl IntoIterator<Item = Pixel>) -> Option<Path> {
    let mut builder = PathBuilder::new();
    for point in points {
        let [x, y] = within_reach(point);
        if builder.is_empty() { builder.move_to(x, y) } else { builder.line_to(x, y) }
    }
    builder.finish()
}
