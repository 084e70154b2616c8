//! One thing that is being followed, and how it changes from frame to frame.

use super::look::Look;
use super::pieces::{MOVING, Piece};
use crate::geometry::{Rect, Vec2};
use crate::motion::Motion;
use crate::raster::Raster;
use crate::statistics::{median_vector, renewal};

/// The least mass, in moving points, of a piece that moves.
const LEAST_MASS: f32 = 0.7;
/// So many of its own points are trusted as much as a track's past velocity.
const POINTS_TO_TRUST: f32 = 8.0;
/// With fewer moving points, the velocity is taken from the outline.
const POINTS_FOR_VELOCITY: f32 = 2.0;
/// The share of the way from its prediction to what is seen of it that a crowded track goes.
const CROWDED_PULL: f32 = 0.4;
/// Seconds over which a track remembers. It forgets slowly while a crowd or an obstacle hides part of it.
const VELOCITY_MEMORY: f32 = 0.15;
const SIZE_MEMORY: f32 = 0.3;
const LOOK_MEMORY: f32 = 1.0;
const OBSCURED_MEMORY: f32 = 2.0;
/// A track that shows less than this share of its usual area is obscured.
const OBSCURED_SHARE: f32 = 0.6;
/// The most seconds that a track may be hidden, and may rest.
const LONGEST_HIDDEN: f32 = 2.0;
const LONGEST_REST: f32 = 10.0;
/// Neither lasts longer than so many times the seconds for which it has moved.
const CREDIT: f32 = 3.0;
/// A hidden track has left when less than this share of its box is expected in the picture.
const IN_VIEW: f32 = 0.3;

/// Something that is being followed.
#[derive(Debug, Clone)]
pub struct Track {
    /// Tells it from all other tracks of the video; older ones have lower keys.
    pub key: u64,
    /// Its box, hidden parts included; a prediction until it is settled.
    pub rect: Rect,
    /// What is seen of it in this frame.
    pub piece: Option<Piece>,
    /// Whether it shares a piece with another track in this frame.
    pub crowded: bool,
    /// Its step against the background.
    pub velocity: Vec2,
    /// Its usual number of cells.
    pub area: f32,
    /// Its usual width and height.
    pub size: Vec2,
    /// Its usual look.
    pub look: Look,
    /// Seconds in which it was seen moving.
    pub moved: f32,
    /// Seconds since it last moved.
    pub resting: f32,
    /// Seconds since it was last seen.
    pub hidden: f32,
    /// Seconds since it was last seen alone.
    pub unsure: f32,
    /// Seconds of evidence that it is a thing of its own, and no part of a neighbour.
    pub independence: f32,
    /// The ids of the points on it, in order.
    points: Vec<u64>,
}

impl Track {
    /// A track that starts with `piece`.
    pub fn new(key: u64, piece: Piece) -> Self {
        Self {
            key,
            rect: piece.blob.rect,
            crowded: false,
            velocity: piece.velocity().unwrap_or_default(),
            area: piece.blob.area,
            size: piece.blob.rect.size(),
            look: Look::default(),
            moved: 0.0,
            resting: 0.0,
            hidden: 0.0,
            unsure: 0.0,
            independence: 0.0,
            points: Vec::new(),
            piece: Some(piece),
        }
    }

    /// Moves the box into the next frame, with its own points among `pieces` or else as it was going.
    pub fn predict(&mut self, pieces: &[Piece], camera: &Motion) {
        let near = pieces.iter().filter(|piece| piece.blob.rect.gap(&self.rect) < self.size.max());
        let own = near.flat_map(|piece| &piece.dots).filter(|dot| dot.moving > MOVING && self.owns(dot.id));
        let mut flows: Vec<_> = own.filter_map(|dot| dot.flow).collect();
        let coasting = camera.flow(self.rect.center()) + self.velocity;
        let trust = flows.len() as f32 / (flows.len() as f32 + POINTS_TO_TRUST);
        self.rect = self.rect.shifted(median_vector(&mut flows).map_or(coasting, |flow| coasting.lerp(&flow, trust)));
        (self.piece, self.crowded) = (None, false);
    }

    /// The share of its area that `piece` has in its box, plus the share of its points that lie on `piece`.
    pub fn presence(&self, piece: &Piece) -> f32 {
        let inside = piece.blob.area_in(&self.rect);
        if inside == 0.0 {
            return 0.0;
        }
        let own = piece.dots.iter().filter(|dot| self.owns(dot.id)).count();
        (inside / self.area).min(1.0) + own as f32 / (self.points.len() as f32 + 2.0)
    }

    /// Learns from what was seen in a frame of that `brightness`, which took `period` seconds.
    /// Returns whether the track lives on.
    pub fn settle(&mut self, brightness: &Raster<f32>, period: f32) -> bool {
        self.unsure += period;
        self.points.clear();
        let Some(piece) = &self.piece else {
            self.hidden += period;
            let in_view = self.rect.intersection(&brightness.bounds()).area() > IN_VIEW * self.rect.area();
            return in_view && self.hidden < LONGEST_HIDDEN.min(CREDIT * self.moved);
        };
        let (seen, surprise) = (piece.blob.rect, piece.blob.rect.center() - self.rect.center());
        let obscured = self.crowded || piece.blob.area < OBSCURED_SHARE * self.area;
        let share = |memory: f32| renewal(period, if obscured { OBSCURED_MEMORY } else { memory });
        let by_outline = (!self.crowded && self.hidden == 0.0).then(|| self.velocity + surprise / 2.0);
        if let Some(velocity) = piece.velocity().filter(|_| piece.moving_points() > POINTS_FOR_VELOCITY).or(by_outline)
        {
            self.velocity = self.velocity.lerp(&velocity, share(VELOCITY_MEMORY));
        }
        self.size = self.size.lerp(&seen.size(), share(SIZE_MEMORY));
        if self.crowded {
            self.rect = Rect::around(self.rect.center() + surprise * CROWDED_PULL, self.size);
        } else {
            self.area += (piece.blob.area - self.area) * share(SIZE_MEMORY);
            self.look.renew(&Look::of(&piece.blob, brightness), share(LOOK_MEMORY).max(period / (self.moved + period)));
            self.unsure = 0.0;
            // What goes behind an obstacle keeps its size, and comes out on the other side.
            self.rect = if obscured {
                Rect::around(self.rect.center(), self.size.sup(&seen.size())).slid_over(&seen)
            } else {
                seen
            };
        }
        if piece.mass() >= LEAST_MASS {
            (self.resting, self.moved) = (0.0, self.moved + period);
        } else {
            self.resting += period;
        }
        self.hidden = 0.0;
        self.points.extend(piece.dots.iter().map(|dot| dot.id));
        self.points.sort_unstable();
        self.resting < LONGEST_REST.min(CREDIT * self.moved)
    }

    fn owns(&self, point: u64) -> bool {
        self.points.binary_search(&point).is_ok()
    }
}
