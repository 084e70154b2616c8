//! When two tracks are parts of one thing: a body and its limbs, or the halves of a car behind a post.

use super::pieces::Piece;
use super::splitting::side_by_side;
use super::track::Track;
use crate::geometry::Vec2;

/// The seconds of independence from which a track is a thing of its own, and the most that it can gather.
const INDEPENDENT: f32 = 0.4;
const MOST_INDEPENDENT: f32 = 2.0;
/// The independence lost for each second of moving along with a near neighbour.
const DEPENDENCE: f32 = 0.5;
/// A track with less than this share of the area of one that it meets is swallowed.
const SWALLOWED_SHARE: f32 = 0.15;
/// The widest gap within one thing, in roots of its area: anywhere, and more where the part is expected.
const GAP: f32 = 0.04;
const EXPECTED_GAP: f32 = 0.35;
/// Things less than so many point spacings across are allowed gaps that are smaller in proportion.
const LARGE: f32 = 5.0;
/// Parts hang above one another more often than they float side by side, so a vertical gap counts this much.
const VERTICAL: f32 = 0.5;
/// A part under this share of the whole's area is expected anywhere, if its velocity is within this share too.
const TWIN: f32 = 0.2;
/// A part with less than this share of the whole's mass, or less than so many moving points, may move as it likes.
const LIMB_SHARE: f32 = 0.2;
const LIMB_MASS: f32 = 2.0;
/// Other parts' velocities differ by less than this share of the faster, plus so many roots of their area a second.
const ALIKE: f32 = 0.5;
const ALIKE_SLOW: f32 = 0.1;

/// Takes out of a piece's `claimants` those that it has swallowed, and returns their keys with the largest one's.
pub fn swallow(claimants: &mut Vec<usize>, tracks: &[Track]) -> Vec<(u64, u64)> {
    let standing = |index: &usize| tracks[*index].area * (tracks[*index].moved + 0.1).min(1.0);
    let Some(main) = claimants.iter().max_by(|a, b| standing(a).total_cmp(&standing(b))).map(|&index| &tracks[index])
    else {
        return Vec::new();
    };
    let minor = |track: &Track| {
        track.key != main.key && (track.independence <= INDEPENDENT || track.area <= SWALLOWED_SHARE * main.area)
    };
    claimants.extract_if(.., |index| minor(&tracks[*index])).map(|index| (tracks[index].key, main.key)).collect()
}

/// Hands the piece of each track that is a part to its whole, and returns the keys of both. The others gain or lose
/// independence. `spacing` is the distance between points, and `period` the seconds of a frame.
pub fn unite(tracks: &mut [Track], spacing: f32, period: f32) -> Vec<(u64, u64)> {
    let mut joined = Vec::new();
    for index in 0..tracks.len() {
        let Some(piece) = &tracks[index].piece else { continue };
        let distances = tracks[..index]
            .iter()
            .enumerate()
            .filter_map(|(older, whole)| Some((distance(piece, whole, spacing, period)?, older)));
        let nearest = distances.min_by(|a, b| a.0.total_cmp(&b.0));
        let (older, rest) = tracks.split_at_mut(index);
        let track = &mut rest[0];
        match nearest.map(|(_, place)| &mut older[place]) {
            Some(whole) if track.independence <= INDEPENDENT => {
                whole.piece.iter_mut().zip(track.piece.take()).for_each(|(whole, part)| whole.absorb(&part));
                joined.push((track.key, whole.key));
            }
            Some(_) => track.independence -= DEPENDENCE * period,
            None if track.crowded => {}
            None => track.independence = (track.independence + period).min(MOST_INDEPENDENT),
        }
    }
    joined
}

/// The gap between `part` and what is seen of `whole`, over the widest gap allowed; none if they are two things.
fn distance(part: &Piece, whole: &Track, spacing: f32, period: f32) -> Option<f32> {
    let seen = whole.piece.as_ref()?;
    let gap = part.blob.rect.gaps(&seen.blob.rect).component_mul(&Vec2::new(1.0, VERTICAL)).norm();
    let scale = (seen.blob.area + part.blob.area).sqrt() * (whole.area.sqrt() / (LARGE * spacing)).min(1.0);
    if gap > (GAP + EXPECTED_GAP) * scale || side_by_side(part, seen) {
        return None;
    }
    let (difference, fastest) =
        part.velocity().zip(seen.velocity()).map_or((0.0, 0.0), |(a, b)| ((a - b).norm(), a.norm().max(b.norm())));
    let limb = !whole.crowded && part.mass() < LIMB_MASS.max(LIMB_SHARE * seen.mass());
    let alike = difference < ALIKE * fastest + ALIKE_SLOW * part.blob.area.sqrt() * period;
    let twin = difference < TWIN * fastest && part.blob.area < TWIN * seen.blob.area;
    let expected = if twin { 1.0 } else { part.blob.area_in(&whole.rect) / part.blob.area };
    Some(gap / ((GAP + EXPECTED_GAP * expected) * scale)).filter(|&distance| distance <= 1.0 && (limb || alike))
}
