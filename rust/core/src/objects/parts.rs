//! When two tracks are parts of one thing: a body and its limbs, or the halves of a car behind a post.

use super::roaming::Roaming;
use super::splitting::side_by_side;
use super::track::Track;
use crate::geometry::Vec2;

/// A track that has been apart from all others for so many seconds is a thing of its own.
const INDEPENDENT: f32 = 0.4;
/// One that stays on the spot needs longer, as a limb may swing out for that long.
const INDEPENDENT_ON_THE_SPOT: f32 = 1.2;
/// A track with less than this share of the area of one that it meets is swallowed.
const SWALLOWED_SHARE: f32 = 0.15;
/// The widest gap within one thing, in roots of its area: anywhere, and more where the part is expected.
const GAP: f32 = 0.04;
const EXPECTED_GAP: f32 = 0.35;
/// The same above or below a whole that jumps on the spot. A plain body then shows no motion between its ends.
const SPOT_GAP: f32 = 0.8;
/// Parts hang above one another more often than they float side by side, so a vertical gap counts this much.
const VERTICAL: f32 = 0.5;
/// A part under this share of the whole's area is expected anywhere, if its velocity is within this share too.
const TWIN: f32 = 0.2;
/// A part with less than this share of the whole's mass, or less than so many moving points, may move as it likes.
const LIMB_SHARE: f32 = 0.2;
const LIMB_MASS: f32 = 2.0;
/// Other parts' velocities differ by less than this share of the faster.
const ALIKE: f32 = 0.5;

/// The keys of a track that turned out to be a part, and of its whole.
#[derive(Debug, Clone, Copy)]
pub struct Join {
    /// The track that ends.
    pub part: u64,
    /// The track that goes on.
    pub whole: u64,
}

/// Takes out of a piece's `claimants` those that the largest of them has swallowed.
pub fn swallow(claimants: &mut Vec<usize>, tracks: &[Track]) -> Vec<Join> {
    let Some(largest) = claimants.iter().map(|&index| &tracks[index]).max_by(|a, b| a.area.total_cmp(&b.area)) else {
        return Vec::new();
    };
    let minor = |track: &Track| {
        track.key != largest.key && (may_be_part(track, largest) || track.area <= SWALLOWED_SHARE * largest.area)
    };
    let swallowed = claimants.extract_if(.., |index| minor(&tracks[*index]));
    swallowed.map(|index| Join { part: tracks[index].key, whole: largest.key }).collect()
}

/// Hands the piece of each track that is a part to its whole, an older track. The frame took `period` seconds.
pub fn unite(tracks: &mut [Track], period: f32) -> Vec<Join> {
    let mut joins = Vec::new();
    for index in 0..tracks.len() {
        let (older, [track, ..]) = tracks.split_at_mut(index) else { continue };
        let Some(piece) = &track.piece else { continue };
        let wholes = older.iter_mut().filter(|whole| may_be_part(track, whole));
        let wholes = wholes.filter_map(|whole| Some((distance(track, whole)?, whole)));
        if let Some((_, Track { key, piece: Some(whole), .. })) = wholes.min_by(|a, b| a.0.total_cmp(&b.0)) {
            whole.absorb(piece);
            track.piece = None;
            joins.push(Join { part: track.key, whole: *key });
        } else {
            track.apart += period;
        }
    }
    joins
}

fn may_be_part(track: &Track, whole: &Track) -> bool {
    track.apart <= INDEPENDENT || (track.apart <= INDEPENDENT_ON_THE_SPOT && share_a_spot(track, whole))
}

/// Whether neither track has got anywhere, and one of them moves to and fro.
fn share_a_spot(a: &Track, b: &Track) -> bool {
    let size = a.size.sup(&b.size);
    let roamings = [a.roaming, b.roaming];
    roamings.iter().all(|roaming| roaming.has_stayed(size)) && roamings.iter().any(Roaming::has_turned)
}

/// The gap between what is seen of `track` and of `whole`, over the widest gap allowed; none if they are two things.
fn distance(track: &Track, whole: &Track) -> Option<f32> {
    let (part, seen) = (track.piece.as_ref()?, whole.piece.as_ref()?);
    let gaps = part.blob.rect.gaps(&seen.blob.rect);
    let gap = gaps.component_mul(&Vec2::new(1.0, VERTICAL)).norm();
    let scale = (seen.blob.area + part.blob.area).sqrt();
    if side_by_side(part, seen) {
        return None;
    }
    let in_step = gaps.x == 0.0 && track.velocity.dot(&whole.velocity) >= 0.0;
    if in_step && share_a_spot(track, whole) && whole.roaming.has_turned() && gap <= SPOT_GAP * scale {
        return Some(gap / (SPOT_GAP * scale));
    }
    if gap > (GAP + EXPECTED_GAP) * scale {
        return None;
    }
    let (difference, fastest) = match (part.velocity(), seen.velocity()) {
        (Some(a), Some(b)) => ((a - b).norm(), a.norm().max(b.norm())),
        _ => (0.0, 0.0),
    };
    let limb = part.mass() < LIMB_MASS.max(LIMB_SHARE * seen.mass());
    let alike = difference <= ALIKE * fastest;
    let twin = difference < TWIN * fastest && part.blob.area < TWIN * seen.blob.area;
    let expected = if twin { 1.0 } else { part.blob.area_in(&whole.rect) / part.blob.area };
    let distance = gap / ((GAP + EXPECTED_GAP * expected) * scale);
    (distance <= 1.0 && (limb || alike)).then_some(distance)
}
