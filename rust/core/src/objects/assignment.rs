//! Which piece continues which track.

use std::cell::LazyCell;

use super::look::Look;
use super::pieces::Piece;
use super::track::Track;
use crate::geometry::{Rect, Vec2};
use crate::raster::Raster;

/// The least presence of a track in a piece that may continue it.
const LEAST_PRESENCE: f32 = 0.15;
/// A piece with less than this share of a track's area is only a fragment of it.
const WHOLE_SHARE: f32 = 0.4;
/// A track that was not seen alone is sought this far from its box, in roots of its area.
const SLACK: f32 = 0.4;
/// What the same look adds to a bid, beside a presence of at most 1.
const LOOK_WEIGHT: f32 = 7.0;
/// What turning right round takes from a bid, and how far a piece without a velocity is taken to have turned.
const TURN_COST: f32 = 2.0;
const UNKNOWN_TURN: f32 = 0.5;
/// A track is seen in a shared piece if the others leave room for this share of it.
const ROOM: f32 = 0.3;

struct Bid {
    track: usize,
    piece: usize,
    /// The share of the track's area that the piece has in the track's box.
    presence: f32,
    /// Whether the piece is large enough to be all of the track, and how well it would fit as that.
    whole: bool,
    fit: f32,
}

/// For each piece, the tracks that are in it, the likeliest first.
///
/// Tracks first get a piece each, by the best fit. One that gets none joins the piece in which it is most present.
pub fn claims(tracks: &[Track], pieces: &[Piece], brightness: &Raster<f32>) -> Vec<Vec<usize>> {
    let mut bids = bids(tracks, pieces, brightness);
    let (mut claims, mut placed) = (vec![Vec::new(); pieces.len()], vec![false; tracks.len()]);
    bids.sort_by(|a, b| b.fit.total_cmp(&a.fit));
    for bid in &bids {
        if bid.whole && claims[bid.piece].is_empty() && !placed[bid.track] {
            claims[bid.piece].push(bid.track);
            placed[bid.track] = true;
        }
    }
    bids.sort_by(|a, b| b.presence.total_cmp(&a.presence));
    for bid in &bids {
        if bid.presence > LEAST_PRESENCE && !placed[bid.track] {
            claims[bid.piece].push(bid.track);
            placed[bid.track] = true;
        }
    }
    claims
}

/// A bid of each track for each piece that is near enough to continue it.
fn bids(tracks: &[Track], pieces: &[Piece], brightness: &Raster<f32>) -> Vec<Bid> {
    let mut bids = Vec::new();
    for (place, piece) in pieces.iter().enumerate() {
        let (look, velocity) = (LazyCell::new(|| Look::of(&piece.blob, brightness)), piece.velocity());
        for (index, track) in tracks.iter().enumerate() {
            let whole = piece.blob.area > WHOLE_SHARE * track.area;
            let slack = if whole && !track.alone { SLACK * track.area.sqrt() } else { 0.0 };
            let presence_within = |margin: f32| (piece.blob.area_in(&track.rect.grown(margin)) / track.area).min(1.0);
            if presence_within(slack) > LEAST_PRESENCE {
                let presence = presence_within(0.0);
                let turn = velocity.map_or(UNKNOWN_TURN, |velocity| turn(track.velocity, velocity));
                let fit = presence + LOOK_WEIGHT * track.look.likeness(&look) - TURN_COST * turn;
                bids.push(Bid { track: index, piece: place, presence, whole, fit });
            }
        }
    }
    bids
}

/// How much two velocities differ, from 0 to 1 for opposite ones.
fn turn(a: Vec2, b: Vec2) -> f32 {
    (a - b).norm() / (a.norm() + b.norm()).max(f32::EPSILON)
}

/// Divides `piece` among the tracks that have met in it. Those for which it has no room are hidden behind the others.
pub fn share(piece: Piece, claimants: &[usize], tracks: &mut [Track]) {
    let (mut room, mut seen) = (piece.blob.area, Vec::new());
    for &index in claimants {
        let track = &mut tracks[index];
        if seen.is_empty() || room > ROOM * track.area {
            track.crowded = claimants.len() > 1;
            seen.push(index);
        }
        room -= track.area;
    }
    if let [only] = seen[..] {
        tracks[only].piece = Some(piece);
        return;
    }
    let (outline, mut rects) = (piece.blob.rect, Vec::new());
    for &index in &seen {
        let track = &mut tracks[index];
        track.rect = Rect::around(track.rect.center(), track.size).slid_over(&outline).intersection(&outline);
        rects.push(track.rect);
    }
    for (part, index) in piece.split(rects.len(), |at| nearest(&rects, at)).into_iter().zip(seen) {
        tracks[index].piece = (part.blob.area > 0.0).then_some(part);
    }
}

/// The place among `rects` of the one that `at` belongs to. The fourth power makes each one's domain nearly a box.
fn nearest(rects: &[Rect], at: Vec2) -> usize {
    let remoteness = |rect: &Rect| (at - rect.center()).component_div(&rect.size()).map(|way| way.powi(4)).sum();
    rects.iter().map(remoteness).enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(place, _)| place)
}
