//! Pieces of foreground: connected, and of one thing.

use super::splitting;
use crate::blobs::{Blob, connected};
use crate::foreground::movement::Judged;
use crate::foreground::{CELL, Foreground};
use crate::geometry::Vec2;
use crate::raster::Raster;
use crate::statistics::median_vector;
use crate::tracking::spacing;

/// The smallest piece, in the area that one point stands for.
const SMALLEST: f32 = 0.5;
/// The moving points that such an area of stirred cells is worth.
const STIR_WORTH: f32 = 2.0;
/// A point whose `moving` is higher counts as moving.
const MOVING: f32 = 0.1;

/// A point in the foreground.
#[derive(Debug, Clone, Copy)]
pub struct Dot {
    /// Where it is.
    pub position: Vec2,
    /// Its mean step against the background.
    pub velocity: Vec2,
    /// How surely it moves, from 0 to 1.
    pub moving: f32,
    /// The steps that were seen of it.
    pub steps: f32,
    /// Its speed over the background's noise.
    pub significance: f32,
}

/// Cells of foreground with the points on them.
#[derive(Debug, Clone, Default)]
pub struct Piece {
    /// The cells.
    pub blob: Blob,
    /// The points.
    pub dots: Vec<Dot>,
    /// What its stirred cells are worth in moving points. Small, fast things have no other evidence.
    pub stir: f32,
    /// How far its outline is known from the backdrop, from 0 to 1.
    pub crispness: f32,
}

impl Piece {
    /// The number of moving points, each counted by how sure it is.
    pub fn moving_points(&self) -> f32 {
        self.dots.iter().map(|dot| dot.moving).sum()
    }

    /// All its evidence of motion, in moving points.
    pub fn mass(&self) -> f32 {
        self.moving_points() + self.stir
    }

    /// The median step of its moving points against the background, if it has any.
    pub fn velocity(&self) -> Option<Vec2> {
        let moving = self.dots.iter().filter(|dot| dot.moving > MOVING);
        median_vector(&mut moving.map(|dot| dot.velocity).collect::<Vec<_>>())
    }

    /// Adds the cells and points of `other`.
    pub fn absorb(&mut self, other: &Self) {
        self.blob.absorb(&other.blob);
        self.dots.extend(&other.dots);
        self.stir += other.stir;
    }

    /// Deals cells and points out to `count` parts, by position.
    pub fn split(&self, count: usize, part_of: impl Fn(Vec2) -> usize) -> Vec<Self> {
        let part = |blob: Blob| Self {
            stir: self.stir * blob.area / self.blob.area,
            crispness: self.crispness,
            blob,
            dots: Vec::new(),
        };
        let mut parts: Vec<_> = self.blob.split(count, &part_of).into_iter().map(part).collect();
        self.dots.iter().for_each(|dot| parts[part_of(dot.position)].dots.push(*dot));
        parts
    }
}

/// The pieces of a frame's `foreground`, largest first.
pub fn pieces(foreground: &Foreground, judged: &Judged) -> Vec<Piece> {
    let point_area = (spacing(judged.step.size) / CELL).powi(2);
    let piece = |blob: Blob| Piece {
        stir: foreground.stir(&blob) * STIR_WORTH / point_area,
        crispness: foreground.crispness(&blob),
        blob,
        dots: Vec::new(),
    };
    let blobs = connected(&foreground.cells).into_iter().filter(|blob| blob.area >= SMALLEST * point_area);
    let mut pieces: Vec<_> = blobs.map(piece).collect();
    add_dots(&mut pieces, judged, foreground.cells.shape());
    let apart = |piece: Piece| {
        splitting::by_motion(&piece, judged.unrest / CELL)
            .or_else(|| splitting::at_valley(&piece))
            .unwrap_or_else(|| vec![piece])
    };
    let mut pieces: Vec<_> = pieces.into_iter().flat_map(apart).filter(|piece| piece.blob.area > 0.0).collect();
    pieces.sort_by(|a, b| b.blob.area.total_cmp(&a.blob.area));
    pieces
}

/// Gives each of `pieces`, which lie on a map of that shape, the points that are on it.
fn add_dots(pieces: &mut [Piece], judged: &Judged, (width, height): (usize, usize)) {
    let mut owners = Raster::filled(width, height, u16::MAX);
    pieces.iter().zip(0..u16::MAX).for_each(|(piece, index)| piece.blob.paint(&mut owners, index));
    for (point, verdict) in judged.step.points.iter().zip(&judged.verdicts) {
        let position = point.position.add_scalar(0.5) / CELL;
        if let Some(piece) = pieces.get_mut(usize::from(owners[owners.containing(position)])) {
            piece.dots.push(Dot {
                position,
                velocity: verdict.velocity / CELL,
                moving: verdict.moving.max(0.0) * verdict.weight,
                steps: verdict.steps,
                significance: verdict.significance,
            });
        }
    }
}
