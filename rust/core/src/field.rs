//! A smooth function of the position, estimated from scattered values.

use crate::geometry::Vec2;
use crate::raster::Raster;

/// `N` numbers on a coarse grid, as weighted means of the observations around each node: normalised convolution.
#[derive(Debug, Clone)]
pub struct Field<const N: usize> {
    values: [Raster<f32>; N],
    weights: Raster<f32>,
    nodes_per_pixel: f32,
}

impl<const N: usize> Field<N> {
    /// An empty field over a picture of `size`, with a node every `pitch` pixels.
    pub fn new(size: Vec2, pitch: f32) -> Self {
        let nodes = size.map(|side| (side / pitch).ceil() as usize + 1);
        let weights = Raster::filled(nodes.x, nodes.y, 0.0);
        Self { values: std::array::from_fn(|_| weights.clone()), weights, nodes_per_pixel: pitch.recip() }
    }

    /// Adds an observation.
    #[inline]
    pub fn add(&mut self, position: Vec2, values: [f32; N], weight: f32) {
        let corners = self.weights.corners(position * self.nodes_per_pixel);
        let spread = |sums: &mut Raster<f32>, amount: f32| {
            corners.iter().for_each(|&(node, share)| sums.cells_mut()[node] += amount * share);
        };
        spread(&mut self.weights, weight);
        self.values.iter_mut().zip(&values).for_each(|(sums, value)| spread(sums, value * weight));
    }

    /// Spreads the observations by `blurs` passes, and averages them with a zero of weight `prior`.
    pub fn settle(&mut self, blurs: usize, prior: f32) {
        self.values.iter_mut().chain([&mut self.weights]).for_each(|sums| (0..blurs).for_each(|_| sums.blur()));
        self.values.iter_mut().for_each(|sums| sums.combine(&self.weights, |sum, weight| sum / (weight + prior)));
    }

    /// The settled values at `position`.
    #[inline]
    pub fn at(&self, position: Vec2) -> [f32; N] {
        let corners = self.weights.corners(position * self.nodes_per_pixel);
        self.values.each_ref().map(|values| corners.iter().map(|&(node, share)| values.cells()[node] * share).sum())
    }

    /// The settled values at every cell of a raster of `shape`, whose cells are `cell` pixels wide.
    pub fn rendered(&self, shape: (usize, usize), cell: f32) -> [Raster<f32>; N] {
        let [scale, offset] = [cell, (cell - 1.0) / 2.0].map(|pixels| pixels * self.nodes_per_pixel);
        self.values.each_ref().map(|values| values.resampled(shape, scale, offset))
    }
}
