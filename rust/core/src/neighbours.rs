//! Who is near a place.

use crate::geometry::Vec2;

/// Positions sorted into square buckets.
#[derive(Debug, Clone, Default)]
pub struct Neighbours {
    bucket: f32,
    columns: usize,
    rows: usize,
    /// Where each bucket's entries start, with one more at the end.
    starts: Vec<u32>,
    entries: Vec<(u32, Vec2)>,
}

impl Neighbours {
    /// Sorts `positions` in a picture of `size` into buckets of `bucket` pixels, forgetting the earlier ones.
    pub fn rebuild(&mut self, size: Vec2, bucket: f32, positions: impl Iterator<Item = Vec2> + Clone) {
        (self.bucket, self.columns, self.rows) =
            (bucket, (size.x / bucket) as usize + 1, (size.y / bucket) as usize + 1);
        self.starts.clear();
        self.starts.resize(self.columns * self.rows + 2, 0);
        for position in positions.clone() {
            let (column, row) = self.place(position);
            self.starts[row * self.columns + column + 2] += 1;
        }
        for index in 1..self.starts.len() {
            self.starts[index] += self.starts[index - 1];
        }
        self.entries.resize(self.starts[self.starts.len() - 1] as usize, (0, Vec2::zeros()));
        for (index, position) in positions.enumerate() {
            let (column, row) = self.place(position);
            let next = &mut self.starts[row * self.columns + column + 1];
            self.entries[*next as usize] = (index as u32, position);
            *next += 1;
        }
    }

    /// Calls `visit` with the index and the squared distance of each position within `radius` of `center`.
    #[inline]
    pub fn within(&self, center: Vec2, radius: f32, mut visit: impl FnMut(usize, f32)) {
        let (left, top) = self.place(center.add_scalar(-radius));
        let (right, bottom) = self.place(center.add_scalar(radius));
        for row in (top..=bottom).map(|row| row * self.columns) {
            let span = self.starts[row + left] as usize..self.starts[row + right + 1] as usize;
            for &(index, position) in &self.entries[span] {
                let squared = (position - center).norm_squared();
                if squared <= radius * radius {
                    visit(index as usize, squared);
                }
            }
        }
    }

    #[inline]
    fn place(&self, position: Vec2) -> (usize, usize) {
        let index = |at: f32, count: usize| ((at / self.bucket) as i32).clamp(0, count as i32 - 1) as usize;
        (index(position.x, self.columns), index(position.y, self.rows))
    }
}
