//! The motion cost: does a pixel look the same after moving with the object, or with the background?

use super::window::Window;
use crate::field::Field;
use crate::geometry::Vec2;
use crate::motion::{AFFINE, CONSTANT, Motion, Sample};
use crate::raster::Raster;
use crate::statistics::median_vector;
use crate::t;

/// With fewer points, a layer's motion is constant.
const FEWEST_FOR_AFFINE: usize = 8;

/// How the pixels of a window would move into another frame if they belonged to one layer.
#[derive(Debug, Clone)]
pub struct Layer {
    /// From the window's pixels to the other picture's.
    motion: Motion,
    /// What the layer's points do beyond that motion: limbs, or parallax.
    bend: [Raster<f32>; 2],
}

impl Layer {
    /// An object's layer: affine, or constant if it has few points. `start` is its motion without any.
    pub fn of_object(window: Window, start: Motion, samples: &[Sample], spacing: f32) -> Self {
        let mut misses: Vec<_> = samples.iter().map(|sample| sample.to - start.apply(sample.from)).collect();
        let start = start.shifted(median_vector(&mut misses).unwrap_or_default());
        let tolerance = t!("LTOL", 3.0);
        let motion = match samples.len() {
            ..FEWEST_FOR_AFFINE => start.fitted::<CONSTANT>(samples, tolerance),
            _ => start.fitted::<AFFINE>(samples, tolerance),
        };
        Self::bent(window, motion, samples, t!("LPITCH", 1.0) * spacing, t!("LBEND", 10.0), t!("LPRIOR", 0.02))
    }

    /// The background's layer: the `camera`, bent by parallax.
    pub fn of_background(window: Window, camera: Motion, samples: &[Sample], spacing: f32) -> Self {
        Self::bent(window, camera, samples, t!("LBPITCH", 3.0) * spacing, t!("LBBEND", 1.0), 0.3)
    }

    fn bent(window: Window, motion: Motion, samples: &[Sample], pitch: f32, tolerance: f32, prior: f32) -> Self {
        let mut field = Field::new(window.size(), pitch);
        for sample in samples {
            let miss = sample.to - motion.apply(sample.from);
            let inlier = 1.0 / (1.0 + miss.norm_squared() / (tolerance * tolerance));
            field.add(sample.from - window.origin(), [miss.x, miss.y, 0.0], sample.weight * inlier * inlier);
        }
        field.settle(1, prior);
        let bend = [0, 1].map(|axis| field.rendered(axis, (window.width, window.height), 1.0));
        Self { motion: motion.after(&window.to_picture()), bend }
    }

    /// What `other`, whose first pixel lies at `origin` in its picture, has where each pixel goes.
    pub fn fetch(&self, other: &Raster<f32>, origin: Vec2, outside: f32) -> Raster<f32> {
        let mut fetched = self.bend[0].clone();
        Raster::warp([other], &self.motion.shifted(-origin), Some(&self.bend), Some(outside), [&mut fetched]);
        fetched
    }

    /// Lowers `mismatch` to how much each pixel of `here` differs from where it goes in `other`.
    pub fn compare(&self, here: &Raster<f32>, other: &Raster<f32>, mismatch: &mut Raster<f32>) {
        let mut difference = self.fetch(other, Vec2::zeros(), 1000.0);
        difference.combine(here, |there, here| (there - here).clamp(-60.0, 60.0));
        // A shadow or a change of light shifts all pixels around alike.
        let mut shift = difference.clone();
        (0..t!("LHB", 2.0) as usize).for_each(|_| shift.blur());
        let share = t!("LHIGH", 0.5);
        difference.combine(&shift, |difference, shift| (difference - share * shift).abs());
        (0..t!("LBLUR", 1.0) as usize).for_each(|_| difference.blur());
        mismatch.combine(&difference, f32::min);
    }
}

/// From -1, where the background's layer matches and the object's does not, to 1 for the reverse.
pub fn vote(mut object: Raster<f32>, background: &Raster<f32>) -> Raster<f32> {
    let (cap, noise) = (t!("LCAP", 8.0), t!("LNOISE", 3.0));
    object.combine(background, |object, background| {
        let object = object.min(cap);
        (background - object) / (background + object + noise)
    });
    object
}
