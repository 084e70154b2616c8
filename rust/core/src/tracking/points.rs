//! The interest points: which to keep, and where to start new ones. OpenCV measures corners and flow.

use crate::geometry::Vec2;
use crate::motion::Motion;
use crate::raster::Raster;
use crate::t;

/// Pixels along the picture's edge where the flow window does not fit.
const MARGIN: usize = 3;

/// A point, followed from the previous frame into this one.
#[derive(Debug, Clone, Copy, Default)]
pub struct Point {
    /// The same for as long as the point is followed; later points have higher ids.
    pub id: u64,
    /// Where it is.
    pub position: Vec2,
    /// The step that brought it here.
    pub flow: Vec2,
    /// The sum of its steps against the background, since it was found.
    pub drift: Vec2,
    /// The steps that it has made; 0 if it was found in this frame.
    pub age: u32,
    /// The smaller eigenvalue of its window's gradients, in grey levels per pixel, squared.
    pub strength: f32,
    /// How far it has moved with the background lately, from 0 to 1.
    pub calm: f32,
    /// The id of the segment whose motion fits it best.
    pub segment: u32,
}

impl Point {
    /// Where it was in the previous frame.
    pub fn origin(&self) -> Vec2 {
        self.position - self.flow
    }
}

/// What the flow measurement says of one point.
#[derive(Debug, Clone, Copy)]
pub struct Arrival {
    /// Where the point is now.
    pub position: Vec2,
    /// The mean difference between its two windows, in grey levels; not finite if it was lost.
    pub mismatch: f32,
    /// By how many pixels the way back missed the start.
    pub round_trip: f32,
}

/// The points of a shot, about one to each cell of a grid, in order of id.
#[derive(Debug, Clone)]
pub struct Points {
    /// The points.
    pub list: Vec<Point>,
    size: Vec2,
    spacing: usize,
    /// The position of a point in each cell of half the spacing.
    taken: Raster<bool>,
    next_id: u64,
}

impl Points {
    /// No points yet, in a picture of `size`, to be kept about `spacing` pixels apart.
    pub fn new(size: Vec2, spacing: usize) -> Self {
        Self { list: Vec::new(), size, spacing, taken: Raster::default(), next_id: 1 }
    }

    /// Moves the points to their `arrivals`, dropping those that were lost. Returns the share that was kept.
    pub fn advance(&mut self, arrivals: &[Arrival]) -> f32 {
        let (before, mut arrivals) = (self.list.len(), arrivals.iter());
        let (first, last) = (Vec2::repeat(1.0), self.size.add_scalar(-2.0));
        self.list.retain_mut(|point| {
            let Some(arrival) = arrivals.next() else { return false };
            (point.flow, point.position) = (arrival.position - point.position, arrival.position);
            point.age = point.age.saturating_add(1);
            arrival.position >= first
                && arrival.position <= last
                && arrival.mismatch <= t!("MM0", 12.0) + t!("MM1", 1.0) * point.strength.sqrt()
                && arrival.round_trip <= t!("RT", 0.7)
        });
        self.list.len() as f32 / before.max(1) as f32
    }

    /// Drops points that have left the `camera`'s motion although that motion explains their patch as well.
    /// The coarse levels of the flow's pyramid drag such points along with a neighbouring object.
    pub fn drop_dragged(&mut self, before: &Raster<f32>, after: &Raster<f32>, camera: &Motion) {
        self.list.retain(|point| {
            let calm = camera.apply(point.origin());
            if (calm - point.position).norm() < t!("DRAG0", 1.0) {
                return true;
            }
            let was = patch(before, point.origin());
            let [own, calm] = [point.position, calm].map(|center| {
                patch(after, center)
                    .as_flattened()
                    .iter()
                    .zip(was.as_flattened())
                    .map(|(a, b)| (a - b).abs())
                    .sum::<f32>()
                    / (PATCH * PATCH) as f32
            });
            calm > t!("DRAG1", 1.3) * own + t!("DRAG2", 0.5)
        });
    }

    /// Drops points that crowd an older one or have faded, and starts one at the best corner of each empty cell.
    ///
    /// A new point has no flow of its own, so it takes the `camera`'s as the guess for its first step.
    pub fn top_up(&mut self, corners: &[f32], camera: &Motion) {
        let (width, height) = (self.size.x as usize, self.size.y as usize);
        let faintest = t!("FAINT", 1.0);
        let reach = self.spacing as f32 * t!("REACH", 0.5);
        let block = |taken: &mut Raster<bool>, at: Vec2| {
            let ((left, top), (right, bottom)) =
                (taken.nearest(at.add_scalar(-reach)), taken.nearest(at.add_scalar(reach)));
            (top..=bottom).for_each(|y| taken.row_mut(y)[left..=right].fill(true));
        };
        let (columns, rows) = (width.div_ceil(self.spacing), height.div_ceil(self.spacing));
        let mut crowd = Raster::filled(columns, rows, 0u8);
        self.taken.reset(width, height, false);
        self.list.retain_mut(|point| {
            let (x, y) = self.taken.nearest(point.position);
            let count = &mut crowd[(x / self.spacing, y / self.spacing)];
            point.strength = corners[y * width + x];
            let kept = point.strength >= faintest / 2.0 && (*count == 0 || (*count == 1 && !self.taken[(x, y)]));
            if kept {
                *count += 1;
                block(&mut self.taken, point.position);
            }
            kept
        });
        let span = |cell: usize, end: usize| {
            (cell * self.spacing).max(MARGIN)..((cell + 1) * self.spacing).min(end.saturating_sub(MARGIN))
        };
        for (column, row) in (0..rows).flat_map(|row| (0..columns).map(move |column| (column, row))) {
            if crowd[(column, row)] > 0 {
                continue;
            }
            let mut best = (faintest, None);
            for y in span(row, height) {
                for x in span(column, width) {
                    if corners[y * width + x] > best.0 && !self.taken[(x, y)] {
                        best = (corners[y * width + x], Some(Vec2::new(x as f32, y as f32)));
                    }
                }
            }
            if let (strength, Some(position)) = best {
                let flow = camera.apply(position) - position;
                self.list.push(Point { id: self.next_id, position, flow, strength, calm: 0.5, ..Point::default() });
                self.next_id += 1;
                block(&mut self.taken, position);
            }
        }
    }
}

const PATCH: usize = 4;

/// The pixels around `center`, interpolated.
fn patch(image: &Raster<f32>, center: Vec2) -> [[f32; PATCH]; PATCH] {
    let first = center.add_scalar(-(PATCH as f32 - 1.0) / 2.0);
    std::array::from_fn(|y| std::array::from_fn(|x| image.sample(first + Vec2::new(x as f32, y as f32))))
}
