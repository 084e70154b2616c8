//! Positions and boxes. The centre of pixel `(i, j)` lies at `(i, j)`, as in OpenCV.

/// A position or a displacement, in pixels.
pub type Vec2 = nalgebra::Vector2<f32>;

/// A box with sides along the axes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rect {
    /// The top left corner.
    pub min: Vec2,
    /// The bottom right corner.
    pub max: Vec2,
}

impl Rect {
    /// The box that holds nothing: the start of a union.
    pub const EMPTY: Self = Self { min: Vec2::new(f32::MAX, f32::MAX), max: Vec2::new(f32::MIN, f32::MIN) };

    /// The box of `size` around `center`.
    pub fn around(center: Vec2, size: Vec2) -> Self {
        Self { min: center - size / 2.0, max: center + size / 2.0 }
    }

    /// Width and height; zero when empty.
    pub fn size(&self) -> Vec2 {
        (self.max - self.min).map(|side| side.max(0.0))
    }

    /// Width times height.
    pub fn area(&self) -> f32 {
        self.size().product()
    }

    /// The middle.
    pub fn center(&self) -> Vec2 {
        (self.min + self.max) / 2.0
    }

    /// The smallest box that holds both.
    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.inf(&other.min), max: self.max.sup(&other.max) }
    }

    /// What both boxes cover.
    pub fn intersection(&self, other: &Self) -> Self {
        Self { min: self.min.sup(&other.min), max: self.max.inf(&other.max) }
    }

    /// The box moved by `step`.
    pub fn shifted(&self, step: Vec2) -> Self {
        Self { min: self.min + step, max: self.max + step }
    }

    /// The box moved as little as it takes to cover `other`, if that is smaller, or to lie within it, if it is larger.
    pub fn slid_over(&self, other: &Self) -> Self {
        let (least, most) = (other.min - self.min).inf_sup(&(other.max - self.max));
        self.shifted(Vec2::zeros().sup(&least).inf(&most))
    }

    /// The box with each side moved out by `margin`.
    pub fn grown(&self, margin: f32) -> Self {
        Self { min: self.min.add_scalar(-margin), max: self.max.add_scalar(margin) }
    }

    /// Whether `position` lies inside.
    pub fn contains(&self, position: Vec2) -> bool {
        position >= self.min && position <= self.max
    }

    /// The space between the two boxes along each axis.
    pub fn gaps(&self, other: &Self) -> Vec2 {
        (other.min - self.max).sup(&(self.min - other.max)).sup(&Vec2::zeros())
    }

    /// The distance between the two boxes' nearest points.
    pub fn gap(&self, other: &Self) -> f32 {
        self.gaps(other).norm()
    }

    /// The box a `share` of the way from this one to `other`.
    pub fn towards(&self, other: &Self, share: f32) -> Self {
        Self { min: self.min.lerp(&other.min, share), max: self.max.lerp(&other.max, share) }
    }
}
