//! Parametric motions and their one fitting routine.

use nalgebra::{Matrix3, SMatrix, SVector};

use crate::geometry::Vec2;

/// Parameters of a constant motion: a shift.
pub const CONSTANT: usize = 2;
/// Parameters of a similarity, Ommer et al. (6): a shift, a scale and a rotation.
pub const SIMILARITY: usize = 4;
/// Parameters of an affine motion.
pub const AFFINE: usize = 6;
/// Parameters of a homography.
pub const HOMOGRAPHY: usize = 8;

const MOST_STEPS: usize = 6;
/// A step that moves the samples by fewer pixels than this ends the fit.
const SETTLED: f32 = 0.01;
/// Pixels to the unit of the coordinates in which a step is solved, so that all parameters weigh alike.
const UNIT: f32 = 100.0;

/// A map from positions in one frame to positions in the next.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Motion(pub Matrix3<f32>);

/// One observed step.
#[derive(Debug, Clone, Copy)]
pub struct Sample {
    /// Where it starts.
    pub from: Vec2,
    /// Where it ends.
    pub to: Vec2,
    /// How much it counts.
    pub weight: f32,
}

impl Default for Motion {
    fn default() -> Self {
        Self(Matrix3::identity())
    }
}

impl Motion {
    /// Where the motion takes `position`.
    #[inline]
    pub fn apply(&self, position: Vec2) -> Vec2 {
        let m = &self.0;
        let row = |r: usize| m[(r, 0)] * position.x + m[(r, 1)] * position.y + m[(r, 2)];
        Vec2::new(row(0), row(1)) * row(2).recip()
    }

    /// The step that the motion makes from `position`.
    #[inline]
    pub fn flow(&self, position: Vec2) -> Vec2 {
        self.apply(position) - position
    }

    /// The squared distance by which the motion misses a step: the residual of (8).
    #[inline]
    pub fn residual(&self, from: Vec2, to: Vec2) -> f32 {
        (self.apply(from) - to).norm_squared()
    }

    /// This motion, then a shift.
    pub fn shifted(&self, shift: Vec2) -> Self {
        Self(Matrix3::new_translation(&shift) * self.0)
    }

    /// `first`, then this motion.
    pub fn after(&self, first: &Self) -> Self {
        Self(self.0 * first.0)
    }

    /// The map from a picture to the same picture `scale` times as large.
    pub fn enlarging(scale: Vec2) -> Self {
        Self(Matrix3::new_nonuniform_scaling(&scale)).shifted(scale.add_scalar(-1.0) / 2.0)
    }

    /// The same motion in the coordinates that `change` leads to.
    pub fn seen_through(&self, change: &Self) -> Self {
        let map = change.after(self).after(&change.inverse()).0;
        if *self == Self::default() { *self } else { Self(map / map[(2, 2)]) }
    }

    /// The same motion on a grid of cells, each `cell` pixels wide.
    pub fn in_cells(&self, cell: f32) -> Self {
        self.seen_through(&Self::enlarging(Vec2::repeat(cell.recip())))
    }

    /// The way back; no motion if there is none.
    pub fn inverse(&self) -> Self {
        self.0.try_inverse().map(Self).unwrap_or_default()
    }

    /// The motion with `N` parameters that fits `samples` best, by Levenberg-Marquardt steps from this one.
    ///
    /// The loss is Geman and McClure's: a sample that misses by much more than `tolerance` pixels has no say.
    /// The normal equations have a fixed size, so a fit allocates nothing.
    pub fn fitted<const N: usize>(mut self, samples: &[Sample], tolerance: f32) -> Self {
        let total: f32 = samples.iter().map(|sample| sample.weight).sum();
        if total <= 0.0 {
            return self;
        }
        let center = samples.iter().map(|sample| sample.to * sample.weight).sum::<Vec2>() / total;
        let mut here = self.linearised::<N>(samples, center, tolerance);
        let mut damping = 1e-3;
        for _ in 0..MOST_STEPS {
            let damped = here.curvature + SMatrix::identity() * (damping * here.curvature[(0, 0)]);
            let Some(step) = damped.cholesky().map(|factors| factors.solve(&here.slope)) else { break };
            let trial = self.stepped(&step, center);
            if step.norm() < SETTLED {
                return trial;
            }
            let there = trial.linearised(samples, center, tolerance);
            if there.loss < here.loss {
                (self, here, damping) = (trial, there, damping / 3.0);
            } else {
                damping *= 30.0;
            }
        }
        self
    }

    fn linearised<const N: usize>(&self, samples: &[Sample], center: Vec2, tolerance: f32) -> Linearised<N> {
        let mut sums = Linearised { loss: 0.0, slope: SVector::zeros(), curvature: SMatrix::zeros() };
        for sample in samples {
            let moved = self.apply(sample.from);
            let miss = sample.to - moved;
            let inlier = 1.0 / (1.0 + miss.norm_squared() / (tolerance * tolerance));
            let weight = sample.weight * inlier * inlier;
            let (x, y) = ((moved.x - center.x) / UNIT, (moved.y - center.y) / UNIT);
            // The flow of each parameter, ordered so that each model is the first N of them.
            let across = [1.0, 0.0, x, -y, x, y, x * x, x * y];
            let down = [0.0, 1.0, y, x, -y, x, x * y, y * y];
            let [across, down] = [across, down].map(|flow| SVector::<f32, N>::from_fn(|i, _| flow[i]));
            sums.loss += sample.weight * (1.0 - inlier);
            sums.slope += (across * miss.x + down * miss.y) * weight;
            sums.curvature += (across * weight) * across.transpose() + (down * weight) * down.transpose();
        }
        sums
    }

    fn stepped<const N: usize>(&self, step: &SVector<f32, N>, center: Vec2) -> Self {
        let p: [f32; HOMOGRAPHY] = std::array::from_fn(|i| step.get(i).map_or(0.0, |value| value / UNIT));
        #[rustfmt::skip]
        let change = Matrix3::new(
            1.0 + p[2] + p[4], p[5] - p[3],       p[0] * UNIT,
            p[5] + p[3],       1.0 + p[2] - p[4], p[1] * UNIT,
            -p[6] / UNIT,      -p[7] / UNIT,      1.0,
        );
        let map = Matrix3::new_translation(&center) * change * Matrix3::new_translation(&-center) * self.0;
        Self(map / map[(2, 2)])
    }
}

struct Linearised<const N: usize> {
    loss: f32,
    slope: SVector<f32, N>,
    curvature: SMatrix<f32, N, N>,
}
