//! A smooth function of the position, estimated from scattered values.

use nalgebra::Vector4;

use crate::geometry::Vec2;
use crate::raster::Raster;

/// Weighted sums of up to three numbers on a coarse grid: normalised convolution.
#[derive(Debug, Clone)]
pub struct Field {
    /// The weighted values, and last the weight.
    sums: Raster<Vector4<f32>>,
    nodes_per_pixel: f32,
}

impl Field {
    /// An empty field over a picture of `size`, with a node every `pitch` pixels.
    pub fn new(size: Vec2, pitch: f32) -> Self {
        let nodes = size.map(|side| (side / pitch).ceil() as usize + 1);
        Self { sums: Raster::filled(nodes.x, nodes.y, Vector4::zeros()), nodes_per_pixel: pitch.recip() }
    }

    /// Adds an observation.
    #[inline]
    pub fn add(&mut self, position: Vec2, [a, b, c]: [f32; 3], weight: f32) {
        self.sums.splat(position * self.nodes_per_pixel, Vector4::new(a, b, c, 1.0) * weight);
    }

    /// Spreads the observations by `blurs` passes, and averages them with a zero of weight `prior`.
    pub fn settle(&mut self, blurs: usize, prior: f32) {
        (0..blurs).for_each(|_| self.sums.blur());
        self.sums.cells_mut().iter_mut().for_each(|node| *node /= node.w + prior);
    }

    /// The settled values at `position`.
    #[inline]
    pub fn at(&self, position: Vec2) -> [f32; 3] {
        self.sums.sample(position * self.nodes_per_pixel).xyz().into()
    }

    /// One of the settled values at every cell of a raster of `shape`, whose cells are `cell` pixels wide.
    pub fn rendered(&self, value: usize, shape: (usize, usize), cell: f32) -> Raster<f32> {
        let [scale, offset] = [cell, (cell - 1.0) / 2.0].map(|pixels| Vec2::repeat(pixels * self.nodes_per_pixel));
        self.sums.map(|node| node[value]).resampled(shape, scale, offset)
    }
}
