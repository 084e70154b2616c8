//! Which piece continues which track.

use super::look::Look;
use super::pieces::Piece;
use super::track::Track;
use crate::geometry::{Rect, Vec2};
use crate::raster::Raster;

/// The least presence of a track in a piece that may continue it.
const LEAST_PRESENCE: f32 = 0.15;
/// A piece with less than this share of a track's area is only a fragment of it.
const WHOLE_SHARE: f32 = 0.4;
/// A track that was not seen alone is sought this far from its box, in roots of its area: at once, and a second.
const SLACK: f32 = 0.4;
const SLACK_RATE: f32 = 0.8;
/// Weights in a bid, beside a presence of at most 2: of the same look, and of a track that has moved for a second.
const LOOK_WEIGHT: f32 = 7.0;
const AGE_WEIGHT: f32 = 0.5;
/// What turning right round takes from a bid.
const TURN_COST: f32 = 2.0;
/// What each second of being hidden takes from a bid.
const HIDDEN_COST: f32 = 0.5;
/// A track is seen in a shared piece if the others leave room for this share of it.
const ROOM: f32 = 0.3;

struct Bid {
    track: usize,
    piece: usize,
    presence: f32,
    /// How well the piece would be all of the track; none for a fragment.
    fit: Option<f32>,
}

/// For each piece, the tracks that are in it, the likeliest first.
///
/// Tracks first get a piece each, by the best fit. One that gets none joins the piece in which it is most present.
pub fn claims(tracks: &[Track], pieces: &[Piece], brightness: &Raster<f32>) -> Vec<Vec<usize>> {
    let mut bids = Vec::new();
    for (place, piece) in pieces.iter().enumerate() {
        let mut traits = None;
        for (index, track) in tracks.iter().enumerate() {
            let (presence, whole) = (track.presence(piece), piece.blob.area > WHOLE_SHARE * track.area);
            let slack =
                if track.unsure > 0.0 { (SLACK + SLACK_RATE * track.unsure.min(1.5)) * track.area.sqrt() } else { 0.0 };
            if presence > LEAST_PRESENCE
                || (whole && piece.blob.area_in(&track.rect.grown(slack)) > LEAST_PRESENCE * track.area)
            {
                let (look, velocity) =
                    traits.get_or_insert_with(|| (Look::of(&piece.blob, brightness), piece.velocity()));
                let (likeness, turn) =
                    (track.look.likeness(look), velocity.map_or(0.5, |velocity| turn(track.velocity, velocity)));
                let fit = presence - TURN_COST * turn + LOOK_WEIGHT * likeness + AGE_WEIGHT * track.moved.min(1.0)
                    - HIDDEN_COST * track.hidden;
                bids.push(Bid { track: index, piece: place, presence, fit: whole.then_some(fit) });
            }
        }
    }
    let (mut claims, mut placed) = (vec![Vec::new(); pieces.len()], vec![false; tracks.len()]);
    bids.sort_by(|a, b| b.fit.unwrap_or(f32::MIN).total_cmp(&a.fit.unwrap_or(f32::MIN)));
    for bid in bids.iter().filter(|bid| bid.fit.is_some()) {
        if claims[bid.piece].is_empty() && !std::mem::replace(&mut placed[bid.track], true) {
            claims[bid.piece].push(bid.track);
        }
    }
    bids.sort_by(|a, b| b.presence.total_cmp(&a.presence));
    for bid in bids.iter().filter(|bid| bid.presence > LEAST_PRESENCE) {
        if !std::mem::replace(&mut placed[bid.track], true) {
            claims[bid.piece].push(bid.track);
        }
    }
    claims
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
    let rects: Vec<_> = seen
        .iter()
        .map(|&index| {
            Rect::around(tracks[index].rect.center(), tracks[index].size)
                .slid_over(&piece.blob.rect)
                .intersection(&piece.blob.rect)
        })
        .collect();
    // The fourth power makes each track's domain nearly a box.
    let remoteness = |rect: &Rect, at: Vec2| (at - rect.center()).component_div(&rect.size()).map(|d| d.powi(4)).sum();
    let nearest =
        |at: Vec2| (0..rects.len()).min_by(|&a, &b| remoteness(&rects[a], at).total_cmp(&remoteness(&rects[b], at)));
    for ((part, &index), &rect) in
        piece.split(rects.len(), |at| nearest(at).unwrap_or(0)).into_iter().zip(&seen).zip(&rects)
    {
        (tracks[index].rect, tracks[index].piece) = (rect, (part.blob.area > 0.0).then_some(part));
    }
}
