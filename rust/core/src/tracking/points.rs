//! The interest points: which to keep, and where to start new ones. OpenCV measures corners and flow.

use super::camera::Camera;
use crate::geometry::{Rect, Vec2};
use crate::motion::Motion;
use crate::raster::Raster;

/// Pixels along the picture's edge where the flow window does not fit.
const MARGIN: f32 = 3.0;

/// A point is lost if its windows differ by more grey levels than this, plus its gradient,
const WORST_MISMATCH: f32 = 12.0;
/// or if the way back misses its start by more pixels than this.
const WORST_ROUND_TRIP: f32 = 0.7;
/// The least strength of a new point. An old one is kept down to half of it.
const FAINTEST: f32 = 1.0;
/// A point that leaves the camera's motion by so many pixels must prove that it moves, on a patch of this side:
const STRAY: f32 = 1.0;
const PATCH: usize = 4;
/// the camera's motion must leave so many times its own mismatch, plus so many grey levels.
const PROOF_RATIO: f32 = 1.3;
const PROOF_LEVELS: f32 = 0.5;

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

impl Arrival {
    /// Whether this is still `point`.
    pub fn continues(&self, point: &Point) -> bool {
        self.mismatch <= WORST_MISMATCH + point.strength.sqrt() && self.round_trip <= WORST_ROUND_TRIP
    }
}

/// The points of a shot, about one to each cell of a grid, in order of id.
#[derive(Debug, Clone)]
pub struct Points {
    /// The points.
    pub list: Vec<Point>,
    size: Vec2,
    spacing: usize,
    /// The pixels that are within half a spacing of a point.
    taken: Raster<bool>,
    /// The number of points in each cell.
    crowd: Raster<u8>,
    next_id: u64,
}

impl Points {
    /// No points yet, in a picture of `size`, to be kept about `spacing` pixels apart.
    pub fn new(size: Vec2, spacing: usize) -> Self {
        Self { list: Vec::new(), size, spacing, taken: Raster::default(), crowd: Raster::default(), next_id: 1 }
    }

    /// Moves the points to their `arrivals`, dropping those that were lost or have left the `scene`.
    pub fn advance(&mut self, arrivals: &[Arrival], scene: &Rect) {
        let (inside, mut arrivals) = (scene.shifted(Vec2::repeat(-0.5)).grown(-1.5), arrivals.iter());
        self.list.retain_mut(|point| {
            let Some(arrival) = arrivals.next() else { return false };
            (point.flow, point.position) = (arrival.position - point.position, arrival.position);
            point.age = point.age.saturating_add(1);
            inside.contains(arrival.position) && arrival.continues(point)
        });
    }

    /// Drops points that have left the `camera`'s motion although that motion explains their patch as well.
    /// The coarse levels of the flow's pyramid drag such points along with a neighbouring object.
    /// The light has changed by the factor `gain` between the pictures.
    pub fn drop_dragged(&mut self, before: &Raster<u8>, after: &Raster<u8>, gain: f32, camera: &Motion) {
        self.list.retain(|point| {
            let calm = camera.apply(point.origin());
            if (calm - point.position).norm() < STRAY {
                return true;
            }
            let was = patch(before, point.origin());
            let [own, calm] = [point.position, calm].map(|center| {
                patch(after, center)
                    .as_flattened()
                    .iter()
                    .zip(was.as_flattened())
                    .map(|(a, b)| (a - gain * b).abs())
                    .sum::<f32>()
                    / (PATCH * PATCH) as f32
            });
            calm > PROOF_RATIO * own + PROOF_LEVELS
        });
    }

    /// Drops the points that have faded in the map of `corners`, or that crowd older ones.
    pub fn thin(&mut self, corners: &[f32]) {
        let (width, height) = (self.size.x as usize, self.size.y as usize);
        self.crowd.reset(width.div_ceil(self.spacing), height.div_ceil(self.spacing), 0);
        self.taken.reset(width, height, false);
        self.list.retain_mut(|point| {
            let (x, y) = self.taken.nearest(point.position);
            let count = &mut self.crowd[(x / self.spacing, y / self.spacing)];
            point.strength = corners[y * width + x];
            let kept = point.strength >= FAINTEST / 2.0 && (*count == 0 || (*count == 1 && !self.taken[(x, y)]));
            if kept {
                *count += 1;
                take(&mut self.taken, (x, y), self.spacing / 2);
            }
            kept
        });
    }

    /// After [`Self::thin`], starts a point at the best of the `corners` in each empty cell of the `scene`.
    ///
    /// A new point has no flow of its own, so it takes the `camera`'s as the guess for its first step.
    pub fn top_up(&mut self, corners: &[f32], scene: &Rect, camera: &Camera) {
        let (width, spacing, within) = (self.taken.width(), self.spacing, scene.grown(-MARGIN));
        let span = |cell: usize, axis: usize| {
            (cell * spacing).max(within.min[axis] as usize)..((cell + 1) * spacing).min(within.max[axis] as usize)
        };
        for (cell, _) in self.crowd.cells().iter().enumerate().filter(|(_, count)| **count == 0) {
            let (columns, rows) = (span(cell % self.crowd.width(), 0), span(cell / self.crowd.width(), 1));
            let mut best = (FAINTEST, None);
            for y in rows.filter(|_| !columns.is_empty()) {
                let free = corners[y * width..][columns.clone()].iter().zip(&self.taken.row(y)[columns.clone()]);
                for ((&strength, &taken), x) in free.zip(columns.start..) {
                    if (strength > best.0) & !taken {
                        best = (strength, Some((x, y)));
                    }
                }
            }
            if let (strength, Some((x, y))) = best {
                let position = Vec2::new(x as f32, y as f32);
                self.list.push(Point {
                    id: self.next_id,
                    position,
                    flow: camera.motion.flow(position),
                    strength,
                    calm: if camera.blank { 0.0 } else { 0.5 },
                    ..Point::default()
                });
                self.next_id += 1;
                take(&mut self.taken, (x, y), spacing / 2);
            }
        }
    }
}

fn take(taken: &mut Raster<bool>, (x, y): (usize, usize), reach: usize) {
    let columns = x.saturating_sub(reach)..(x + reach + 1).min(taken.width());
    (y.saturating_sub(reach)..(y + reach + 1).min(taken.height()))
        .for_each(|y| taken.row_mut(y)[columns.clone()].fill(true));
}

/// The pixels around `center`, interpolated. At the picture's edge they are the nearest that there are.
fn patch(image: &Raster<u8>, center: Vec2) -> [[f32; PATCH]; PATCH] {
    let last = image.bounds().max.add_scalar(-(PATCH as f32) - 1.0);
    if last.min() < 0.0 {
        return Default::default();
    }
    let first = center.add_scalar(-(PATCH as f32 - 1.0) / 2.0).zip_map(&last, |at, last| at.max(0.0).min(last));
    let (left, top) = (first.x as usize, first.y as usize);
    let mix = |a: f32, b: f32, share: f32| a + (b - a) * share;
    let rows: [[f32; PATCH]; PATCH + 1] = std::array::from_fn(|y| {
        let row = &image.row(top + y)[left..][..=PATCH];
        std::array::from_fn(|x| mix(row[x].into(), row[x + 1].into(), first.x - left as f32))
    });
    std::array::from_fn(|y| std::array::from_fn(|x| mix(rows[y][x], rows[y + 1][x], first.y - top as f32)))
}
