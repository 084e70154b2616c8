//! The connected parts of a foreground map.

use crate::geometry::{Rect, Vec2};
use crate::raster::Raster;

/// Cells side by side in a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Run {
    /// The row.
    pub y: usize,
    /// The first column.
    pub start: usize,
    /// One past the last column.
    pub end: usize,
}

/// A set of cells.
#[derive(Debug, Clone)]
pub struct Blob {
    /// Its cells.
    pub runs: Vec<Run>,
    /// Its box, along the cells' outer edges: cell `(x, y)` spans `x..x + 1` and `y..y + 1`.
    pub rect: Rect,
    /// The number of its cells.
    pub area: f32,
}

impl Default for Blob {
    fn default() -> Self {
        Self { runs: Vec::new(), rect: Rect::EMPTY, area: 0.0 }
    }
}

impl Blob {
    /// Adds cells that it does not have yet.
    pub fn add(&mut self, run: Run) {
        let min = Vec2::new(run.start as f32, run.y as f32);
        self.rect = self.rect.union(&Rect { min, max: Vec2::new(run.end as f32, min.y + 1.0) });
        self.area += (run.end - run.start) as f32;
        match self.runs.last_mut() {
            Some(last) if last.y == run.y && last.end == run.start => last.end = run.end,
            _ => self.runs.push(run),
        }
    }

    /// Adds the cells of `other`.
    pub fn absorb(&mut self, other: &Self) {
        other.runs.iter().for_each(|&run| self.add(run));
    }

    /// Its cells, as `(x, y)`.
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize)> {
        self.runs.iter().flat_map(|run| (run.start..run.end).map(|x| (x, run.y)))
    }

    /// How many of its cells lie in `rect`.
    pub fn area_in(&self, rect: &Rect) -> f32 {
        if self.rect.intersection(rect).area() == 0.0 {
            return 0.0;
        }
        let rows = self.runs.iter().filter(|run| (rect.min.y..rect.max.y).contains(&(run.y as f32 + 0.5)));
        rows.map(|run| (rect.max.x.min(run.end as f32) - rect.min.x.max(run.start as f32)).max(0.0)).sum()
    }

    /// The sum of `values` over its cells.
    pub fn sum(&self, values: &Raster<f32>) -> f32 {
        self.runs.iter().flat_map(|run| &values.row(run.y)[run.start..run.end]).sum()
    }

    /// The mean of its cells' middles.
    pub fn center(&self) -> Vec2 {
        let moment = |run: &Run| {
            Vec2::new((run.start + run.end) as f32 / 2.0, run.y as f32 + 0.5) * (run.end - run.start) as f32
        };
        self.runs.iter().map(moment).sum::<Vec2>() / self.area.max(1.0)
    }

    /// Sets its cells in `raster` to `value`.
    pub fn paint<T: Clone>(&self, raster: &mut Raster<T>, value: T) {
        self.runs.iter().for_each(|run| raster.row_mut(run.y)[run.start..run.end].fill(value.clone()));
    }

    /// Deals its cells out to `count` parts; `part_of` takes a cell's middle.
    pub fn split(&self, count: usize, mut part_of: impl FnMut(Vec2) -> usize) -> Vec<Self> {
        let mut parts = vec![Self::default(); count];
        for (x, y) in self.cells() {
            parts[part_of(Vec2::new(x as f32 + 0.5, y as f32 + 0.5))].add(Run { y, start: x, end: x + 1 });
        }
        parts
    }
}

impl FromIterator<Run> for Blob {
    fn from_iter<I: IntoIterator<Item = Run>>(runs: I) -> Self {
        let mut blob = Self::default();
        runs.into_iter().for_each(|run| blob.add(run));
        blob
    }
}

/// The runs of true cells, in row order.
pub fn runs(cells: &Raster<bool>) -> impl Iterator<Item = Run> {
    (0..cells.height()).flat_map(|y| {
        let (row, mut end) = (cells.row(y), 0);
        std::iter::from_fn(move || {
            let start = end + leading(&row[end..], false);
            end = start + leading(&row[start..], true);
            (start < end).then_some(Run { y, start, end })
        })
    })
}

/// How many `cells` in a row have this `value`, from the first on. Eight are compared at once.
fn leading(cells: &[bool], value: bool) -> usize {
    let whole = 8 * cells.as_chunks().0.iter().take_while(|&&eight| eight == [value; 8]).count();
    whole + cells[whole..].iter().take_while(|&&cell| cell == value).count()
}

/// The sets of true cells that touch by a side or a corner.
pub fn connected(cells: &Raster<bool>) -> Vec<Blob> {
    let runs: Vec<_> = runs(cells).collect();
    // A union-find forest, in which the first run of each set is its root.
    let mut parents: Vec<_> = (0..runs.len()).collect();
    let mut passed = 0;
    for (index, run) in runs.iter().enumerate() {
        passed += runs[passed..].iter().take_while(|above| (above.y + 1, above.end) < (run.y, run.start)).count();
        for touching in (passed..index).take_while(|&above| runs[above].y < run.y && runs[above].start <= run.end) {
            let (a, b) = (root(&mut parents, touching), root(&mut parents, index));
            parents[a.max(b)] = a.min(b);
        }
    }
    let (mut blobs, mut blob_of) = (Vec::<Blob>::new(), vec![0; runs.len()]);
    for (index, &run) in runs.iter().enumerate() {
        let root = root(&mut parents, index);
        if root == index {
            blob_of[root] = blobs.len();
            blobs.push(Blob::default());
        }
        blobs[blob_of[root]].add(run);
    }
    blobs
}

fn root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}
