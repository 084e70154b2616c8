//! Whether a track gets anywhere, or only moves to and fro, as a limb does or a body that jumps.

use crate::geometry::Vec2;

/// A thing has stayed if it was never further from its start than this share of its longer side.
const TRAVEL: f32 = 0.75;
/// It has turned if it is nearer to its start than this share of its whole way.
const STRAIGHT: f32 = 0.8;

/// A track's way against the background since it began.
#[derive(Debug, Clone, Copy, Default)]
pub struct Roaming {
    shift: Vec2,
    furthest: f32,
    length: f32,
}

impl Roaming {
    /// Goes one step further.
    pub fn add(&mut self, step: Vec2) {
        self.shift += step;
        self.furthest = self.furthest.max(self.shift.norm());
        self.length += step.norm();
    }

    /// Whether it has always been near its start, for a thing of that `size`.
    pub fn has_stayed(&self, size: Vec2) -> bool {
        self.furthest < TRAVEL * size.max()
    }

    /// Whether it has gone back on its way.
    pub fn has_turned(&self) -> bool {
        self.shift.norm() < STRAIGHT * self.length
    }
}
