//! One thing that is being followed, and how it changes from frame to frame.

use super::look::Look;
use super::pieces::Piece;
use super::roaming::Roaming;
use crate::geometry::{Rect, Vec2};
use crate::motion::Motion;
use crate::raster::Raster;
use crate::statistics::renewal;

/// The least mass, in moving points, of a piece that moves.
const LEAST_MASS: f32 = 0.7;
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
/// Neither lasts longer than so many times the seconds for which it has moved: a lamp that is lit never does.
const CREDIT: f32 = 3.0;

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
    /// Whether it had a piece to itself in the frame that was last settled.
    pub alone: bool,
    /// Its step against the background.
    pub velocity: Vec2,
    /// Its usual number of cells.
    pub area: f32,
    /// Its usual width and height.
    pub size: Vec2,
    /// Its usual look.
    pub look: Look,
    /// Seconds in which it was seen moving.
    moved: f32,
    /// Seconds since it last moved.
    pub resting: f32,
    /// Seconds since it was last seen.
    hidden: f32,
    /// Seconds in which it was apart from all that it could be a part of.
    pub apart: f32,
    /// Where it has been.
    pub roaming: Roaming,
}

impl Track {
    /// A track that starts with `piece`.
    pub fn new(key: u64, piece: Piece) -> Self {
        Self {
            key,
            rect: piece.blob.rect,
            crowded: false,
            alone: true,
            velocity: piece.velocity().unwrap_or_default(),
            area: piece.blob.area,
            size: piece.blob.rect.size(),
            look: Look::default(),
            moved: 0.0,
            resting: 0.0,
            hidden: 0.0,
            apart: 0.0,
            roaming: Roaming::default(),
            piece: Some(piece),
        }
    }

    /// Moves the box into the next frame, as it was going.
    pub fn predict(&mut self, camera: &Motion) {
        self.rect = self.rect.shifted(camera.flow(self.rect.center()) + self.velocity);
        (self.piece, self.crowded) = (None, false);
    }

    /// Learns from what was seen in a frame of that `brightness`, which took `period` seconds.
    /// Returns whether the track lives on.
    pub fn settle(&mut self, brightness: &Raster<f32>, period: f32) -> bool {
        self.alone = self.piece.is_some() && !self.crowded;
        let Some(piece) = &self.piece else {
            self.hidden += period;
            return self.hidden < LONGEST_HIDDEN.min(CREDIT * self.moved);
        };
        let seen = piece.blob.rect;
        let surprise = seen.center() - self.rect.center();
        let obscured = self.crowded || piece.blob.area < OBSCURED_SHARE * self.area;
        let share = |memory: f32| renewal(period, if obscured { OBSCURED_MEMORY } else { memory });
        let by_points = piece.velocity().filter(|_| piece.moving_points() > POINTS_FOR_VELOCITY);
        let by_outline = (self.alone && self.hidden == 0.0).then(|| self.velocity + surprise / 2.0);
        if let Some(velocity) = by_points.or(by_outline) {
            self.velocity = self.velocity.lerp(&velocity, share(VELOCITY_MEMORY));
        }
        self.roaming.add(self.velocity);
        self.size = self.size.lerp(&seen.size(), share(SIZE_MEMORY));
        if self.alone {
            self.area += (piece.blob.area - self.area) * share(SIZE_MEMORY);
            // A young track's look is the plain mean of what was seen.
            self.look.renew(&Look::of(&piece.blob, brightness), share(LOOK_MEMORY).max(period / (self.moved + period)));
        }
        self.rect = if self.crowded {
            Rect::around(self.rect.center() + surprise * CROWDED_PULL, self.size)
        } else if obscured {
            // What goes behind an obstacle keeps its size, and comes out on the other side.
            Rect::around(self.rect.center(), self.size.sup(&seen.size())).slid_over(&seen)
        } else {
            seen
        };
        self.hidden = 0.0;
        if piece.mass() >= LEAST_MASS {
            (self.resting, self.moved) = (0.0, self.moved + period);
        } else {
            self.resting += period;
        }
        self.resting < LONGEST_REST.min(CREDIT * self.moved)
    }
}
