//! A track in one frame, and how far it stands out from the scene's clutter.

use super::pieces::Piece;
use super::track::Track;
use crate::blobs::Blob;
use crate::foreground::CELL;
use crate::foreground::movement::Judged;
use crate::geometry::{Rect, Vec2};

/// A point that was followed for fewer seconds counts for less: ripples and leaves are soon lost.
const LASTING: f32 = 0.5;
/// A point's significance counts up to this for a piece's mass, and up to twice this against doubt.
const MOST_SIGNIFICANT: f32 = 4.0;
/// At this mean significance, a piece is as likely to be a thing as water or parallax.
const DOUBTFUL: f32 = 2.5;
/// That mean counts so many more points, of no significance.
const DOUBT_POINTS: f32 = 3.0;
/// Each so many pixels a second of the background's unrest call for as much evidence again,
const UNREST: f32 = 2.0;
/// up to so many, or nothing would be found from a camera that rides along.
const MOST_UNREST: f32 = 5.0;
/// A box within so many cells of a side of the picture touches it.
const BORDER: f32 = 4.0;
/// For each side that it touches, a doubtful piece in a restless scene needs so many times the evidence more.
const BORDER_COST: f32 = 4.0;
/// Points just outside a thing move with it. So a box from points alone is shrunk by this share, up to so many cells.
const HALO: f32 = 0.05;
const WIDEST_HALO: f32 = 1.5;

/// Sums over frames of what speaks for a track, and the number of those frames.
#[derive(Debug, Clone, Copy, Default)]
pub struct Evidence {
    salience: f32,
    prominence: f32,
    doubt: f32,
    frames: f32,
}

impl Evidence {
    /// Becomes `keep` times itself plus `other`.
    pub fn blend(&mut self, keep: f32, other: &Self) {
        self.salience = self.salience * keep + other.salience;
        self.prominence = self.prominence * keep + other.prominence;
        self.doubt = self.doubt * keep + other.doubt;
        self.frames = self.frames * keep + other.frames;
    }

    /// The mean mass over the scene's clutter, as if there were `empty` more frames without any.
    pub fn salience(&self, empty: f32) -> f32 {
        self.salience / (self.frames + empty)
    }

    /// The same for the mass as far as the scene is restless, by which tracks compete there.
    pub fn prominence(&self, empty: f32) -> f32 {
        self.prominence / (self.frames + empty)
    }

    /// How likely the motion is that of water or parallax, from 0 to 1.
    pub fn doubt(&self) -> f32 {
        self.doubt / self.frames.max(f32::EPSILON)
    }
}

/// A track in one frame.
#[derive(Debug, Clone)]
pub struct Sighting {
    /// The track's key.
    pub key: u64,
    /// Its box.
    pub rect: Rect,
    /// Its cells, unless it is hidden.
    pub blob: Option<Blob>,
    /// Its step from the previous frame.
    pub step: Vec2,
    /// What speaks for it.
    pub evidence: Evidence,
    /// Whether it rests, or is hidden or crowded, so that little evidence is to be expected.
    pub excused: bool,
}

impl Sighting {
    /// `track` in the frame `judged`, whose map has `bounds`, and which took `period` seconds.
    pub fn new(track: &Track, judged: &Judged, bounds: &Rect, period: f32) -> Self {
        let nothing = Piece::default();
        let piece = track.piece.as_ref().unwrap_or(&nothing);
        let (mass, doubt) = mass_and_doubt(piece, period);
        let clutter = 1.0 + (judged.unrest / period).min(MOST_UNREST) / UNREST;
        let restless = 1.0 - clutter.recip();
        let rect = if track.crowded || track.piece.is_none() { track.rect } else { piece.blob.rect };
        let clearances = [rect.min - bounds.min, bounds.max - rect.max];
        let sides = clearances.iter().flatten().filter(|&&clearance| clearance < BORDER).count() as f32;
        let mass = mass / (1.0 + BORDER_COST * sides * restless * doubt);
        let halo = (HALO * rect.size().min()).min(WIDEST_HALO) * (1.0 - piece.crispness);
        Self {
            key: track.key,
            rect: rect.grown(-halo),
            blob: track.piece.as_ref().map(|piece| piece.blob.clone()),
            step: judged.step.camera.flow(track.rect.center() * CELL) / CELL + track.velocity,
            evidence: Evidence { salience: mass / clutter, prominence: mass * restless, doubt, frames: 1.0 },
            excused: track.resting > 0.0 || track.piece.is_none() || track.crowded,
        }
    }
}

/// A piece's evidence of motion, in moving points, and how likely it is that of water or parallax.
fn mass_and_doubt(piece: &Piece, period: f32) -> (f32, f32) {
    let (mut mass, mut significance) = (0.0, 0.0);
    for dot in &piece.dots {
        let weight = dot.moving * (dot.steps * period / LASTING).min(1.0);
        mass += weight * dot.significance.min(MOST_SIGNIFICANT).sqrt();
        significance += weight * dot.significance.min(2.0 * MOST_SIGNIFICANT);
    }
    let mean_significance = significance / (piece.moving_points() + DOUBT_POINTS);
    (piece.stir + mass, 1.0 / (1.0 + (mean_significance / DOUBTFUL).powi(4)))
}
