//! Fills outlines into a small grey image, by the pixels' centres and with no smoothing.
//!
//! Each side of an outline adds ±1 where it crosses a column, so summing down the column gives every pixel's winding
//! number. The cost is that of the sides and one pass over the image, however much the outlines cover.

/// Right and down from the top left corner, in pixels.
pub type Point = [f32; 2];

/// An image, and the outlines that have been cut since it was last painted.
#[derive(Default)]
pub struct Stencil {
    width: usize,
    height: usize,
    /// Each pixel's winding number, less that of the pixel above it.
    changes: Vec<i8>,
    shades: Vec<u8>,
    is_cut: bool,
}

impl Stencil {
    /// Begins an image, with every pixel 0.
    pub fn clear(&mut self, [width, height]: [usize; 2]) {
        (self.width, self.height) = (width, height);
        self.changes.resize(width * height, 0);
        self.shades.clear();
        self.shades.resize(width * height, 0);
    }

    /// Cuts out the ground between two lines, given as pairs of points: the left and the right, looking along them.
    pub fn cut(&mut self, mut pairs: impl Iterator<Item = [Point; 2]>) {
        let Some([mut left, mut right]) = pairs.next() else { return };
        self.side(right, left);
        for [next_left, next_right] in pairs {
            self.side(left, next_left);
            self.side(next_right, right);
            [left, right] = [next_left, next_right];
        }
        self.side(left, right);
        self.is_cut = true;
    }

    /// Outlines that share a side leave no gap, since it crosses at the same places in either direction.
    #[inline]
    fn side(&mut self, from: Point, to: Point) {
        let ([x, y], [end_x, end_y], change) = if from[0] < to[0] { (from, to, 1) } else { (to, from, -1) };
        // The first pixel whose centre is beyond a coordinate. The cast takes what is negative, or NaN, to 0.
        let next = |coordinate: f32| (coordinate + 0.5) as u32 as usize;
        for column in next(x)..next(end_x).min(self.width) {
            let row = next(y + (column as f32 + 0.5 - x) * (end_y - y) / (end_x - x));
            if row < self.height {
                let cell = &mut self.changes[row * self.width + column];
                *cell = cell.wrapping_add(change);
            }
        }
    }

    /// Paints through all that has been cut, and mends the stencil.
    pub fn paint(&mut self, shade: u8) {
        if !std::mem::take(&mut self.is_cut) {
            return;
        }
        let mut rows = self.changes.chunks_exact_mut(self.width);
        let Some(mut above) = rows.next() else { return };
        for row in rows {
            row.iter_mut().zip(&*above).for_each(|(winding, above)| *winding = winding.wrapping_add(*above));
            above = row;
        }
        for (old, &winding) in self.shades.iter_mut().zip(&self.changes) {
            *old = if winding > 0 { shade } else { *old };
        }
        self.changes.fill(0);
    }

    /// Paints the pixel that holds a point, if any does.
    pub fn dot(&mut self, [x, y]: Point, shade: u8) {
        if (0.0..self.width as f32).contains(&x) && (0.0..self.height as f32).contains(&y) {
            self.shades[y as usize * self.width + x as usize] = shade;
        }
    }

    /// The image, row by row from the top.
    pub fn shades(&self) -> &[u8] {
        &self.shades
    }
}
