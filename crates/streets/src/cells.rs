//! A square grid that lists what is in each cell.

use crate::plane::{Bounds, Point, Vector};

/// On a very large map the cells grow, so that there are no more than about this many.
const MOST_CELLS: f32 = 2e6;

/// Where the cells are. Those at the edge reach outwards for ever.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    origin: Point,
    size: f32,
    per_metre: f32,
    counts: [u32; 2],
}

impl Frame {
    pub fn new(bounds: Bounds, size: f32) -> Self {
        let extent = bounds.size().map(|metres| metres.max(1.0));
        let size = size.max((extent[0] * extent[1] / MOST_CELLS).sqrt());
        Self {
            origin: bounds.low,
            size,
            per_metre: 1.0 / size,
            counts: extent.map(|metres| (metres / size) as u32 + 1),
        }
    }

    /// The column and row that hold a point.
    #[inline]
    pub fn place(&self, point: Point) -> [u32; 2] {
        [0, 1].map(|axis| (((point[axis] - self.origin[axis]) * self.per_metre) as u32).min(self.counts[axis] - 1))
    }

    #[inline]
    pub fn cell(&self, [column, row]: [u32; 2]) -> u32 {
        row * self.counts[0] + column
    }

    #[inline]
    pub fn centre(&self, place: [u32; 2]) -> Point {
        self.origin.plus(place.map(|index| (index as f32 + 0.5) * self.size))
    }

    /// The places that a box touches.
    #[inline]
    pub fn places(&self, bounds: Bounds) -> impl Iterator<Item = [u32; 2]> + use<> {
        let (low, high) = (self.place(bounds.low), self.place(bounds.high));
        (low[1]..high[1] + 1).flat_map(move |row| (low[0]..high[0] + 1).map(move |column| [column, row]))
    }
}

/// The items of every cell, in one array.
#[derive(Clone, Debug)]
pub struct Cells<T> {
    pub frame: Frame,
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Default for Cells<T> {
    fn default() -> Self {
        Self::new(Frame::new(Bounds::of([[0.0; 2]]), 1.0), Vec::new())
    }
}

impl<T: Copy> Cells<T> {
    /// From items and their cells. Those of a cell keep their order.
    pub fn new(frame: Frame, entries: Vec<(u32, T)>) -> Self {
        let mut starts = vec![0; (frame.counts[0] * frame.counts[1]) as usize + 1];
        entries.iter().for_each(|&(cell, _)| starts[cell as usize] += 1);
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        let mut items: Vec<T> = entries.iter().map(|&(_, item)| item).collect();
        for &(cell, item) in entries.iter().rev() {
            starts[cell as usize] -= 1;
            items[starts[cell as usize] as usize] = item;
        }
        Self { frame, starts, items }
    }

    #[inline]
    pub fn at(&self, place: [u32; 2]) -> &[T] {
        let cell = self.frame.cell(place) as usize;
        &self.items[self.starts[cell] as usize..self.starts[cell + 1] as usize]
    }
}

/// Items with boxes round them, each found once.
#[derive(Clone, Debug)]
pub struct Boxes<T>(Cells<(Bounds, T)>);

impl<T: Copy> Default for Boxes<T> {
    fn default() -> Self {
        Self(Cells::default())
    }
}

impl<T: Copy> Boxes<T> {
    /// With cells of about `size` metres, or larger if the boxes are large or long.
    pub fn new(size: f32, items: impl IntoIterator<Item = (Bounds, T)>) -> Self {
        let items: Vec<_> = items.into_iter().filter(|(bounds, _)| bounds.meets(bounds)).collect();
        let Some(whole) = items.iter().map(|item| item.0).reduce(Bounds::with) else { return Self::default() };
        // A box touches about width × height / size² + (width + height) / size cells, so both terms are bounded.
        let sizes = || items.iter().map(|(bounds, _)| bounds.size());
        let area = sizes().map(|[width, height]| width * height).sum::<f32>() / items.len() as f32;
        let reach = sizes().map(|[width, height]| width + height).sum::<f32>() / items.len() as f32;
        let frame = Frame::new(whole, size.max((area / 16.0).sqrt()).max(reach / 32.0));
        let entries = items.iter().flat_map(|&item| frame.places(item.0).map(move |place| (frame.cell(place), item)));
        Self(Cells::new(frame, entries.collect()))
    }

    /// Visits each item whose box meets `bounds`.
    #[inline]
    pub fn each(&self, bounds: Bounds, mut visit: impl FnMut(T)) {
        let frame = &self.0.frame;
        let (low, high) = (frame.place(bounds.low), frame.place(bounds.high));
        for row in low[1]..high[1] + 1 {
            for column in low[0]..high[0] + 1 {
                for (other, item) in self.0.at([column, row]).iter().filter(|(other, _)| other.meets(&bounds)) {
                    // Of the cells that both boxes touch, only the first reports it.
                    let first = frame.place(other.low);
                    if [first[0].max(low[0]), first[1].max(low[1])] == [column, row] {
                        visit(*item);
                    }
                }
            }
        }
    }

    /// Whether any item whose box meets `bounds` passes a test.
    #[inline]
    pub fn any(&self, bounds: Bounds, mut test: impl FnMut(T) -> bool) -> bool {
        let mut items = self.0.frame.places(bounds).flat_map(|place| self.0.at(place));
        items.any(|(other, item)| other.meets(&bounds) && test(*item))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_thin_boxes_are_listed_in_few_cells() {
        let wall = |row: u16| Bounds::of([[-19e3, f32::from(row)], [19e3, f32::from(row)]]);
        let (boxes, mut found) = (Boxes::new(30.0, (0..100).map(|row| (wall(row), row))), Vec::new());
        boxes.each(Bounds::around([0.0, 50.0], 1.5), |row| found.push(row));
        assert_eq!(found, [49, 50, 51]);
        assert!(boxes.0.items.len() < 100 * 40);
    }
}
