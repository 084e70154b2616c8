//! The spatial constellation: right matches agree on one affine map, wrong ones are scattered.
//!
//! A patch has a size and an angle, so one match proposes a similarity. The proposals with the most support are refined
//! to affine maps by least squares. Nothing is drawn at random.

use std::cmp::Reverse;

use nalgebra::{Complex, Matrix2};

use super::{Match, Verdict};
use crate::geometry::Vec2;

/// Pixels by which a match may miss the map, in the view that shows the object smaller.
const TOLERANCE: f32 = 5.0;
/// What a similarity may miss by on top of that, per pixel from its match: it knows no tilt.
const SLACK: f32 = 0.25;
/// How far a match's own turn and zoom, as a complex number, may lie from the map's, relative to the map's.
const POSE_TOLERANCE: f32 = 0.45;
/// How many times more a map may stretch one way than the other.
const MOST_STRETCH: f32 = 2.5;
/// Pixels within which two patches are one piece of evidence. SIFT gives a spot once for each of its main directions.
const SAME_SPOT: f32 = 2.0;
/// Only the first matches propose, so that the time grows no faster than the number of matches.
const MOST_PROPOSALS: usize = 128;
const REFINED_PROPOSALS: usize = 4;
/// Multiples of the tolerance in the rounds of a refinement.
const ROUNDS: [f32; 3] = [2.0, 1.5, 1.0];
/// One for the backdrop's map, and one for the object's.
const ATTEMPTS: usize = 2;

/// Rejects the kept matches that miss the affine map on which most of them agree, and those that repeat a spot.
///
/// The most trusted matches should come first.
pub fn check_constellation(matches: &mut [Match]) {
    let [mut links, around] = [Verdict::Kept, Verdict::Background].map(|verdict| {
        let rows = matches.iter().enumerate().filter(|(_, found)| found.verdict == verdict);
        rows.map(|(row, found)| Link::new(row, found)).collect::<Vec<_>>()
    });
    for link in &links {
        matches[link.row].verdict = Verdict::Astray;
    }
    for _ in 0..ATTEMPTS {
        let Some(map) = best_map(&links) else { return };
        let members = map.spots(&links);
        if members.len() > map.spots(&around).len() {
            members.iter().for_each(|link| matches[link.row].verdict = Verdict::Kept);
            return;
        }
        // The map fits more of the background than of the object: both masks have leaked into one backdrop.
        for leak in links.extract_if(.., |link| map.explains(link, TOLERANCE)) {
            matches[leak.row].verdict = Verdict::Background;
        }
    }
}

fn best_map(links: &[Link]) -> Option<Affine> {
    let mut proposals: Vec<&Link> = links.iter().take(MOST_PROPOSALS).collect();
    proposals.sort_by_cached_key(|seed| Reverse(links.iter().filter(|link| seed.is_backed_by(link)).count()));
    let refined = proposals.iter().take(REFINED_PROPOSALS).filter_map(|seed| refine(seed, links));
    refined.min_by_key(|map| Reverse(map.spots(links).len()))
}

/// The affine map that grows from `seed`.
fn refine(seed: &Link, links: &[Link]) -> Option<Affine> {
    let first = Affine::fit(links.iter().filter(|link| seed.is_backed_by(link)).collect())?;
    ROUNDS.iter().try_fold(first, |map, widening| {
        Affine::fit(links.iter().filter(|link| map.explains(link, widening * TOLERANCE)).collect())
    })
}

/// A kept match, as geometry.
struct Link {
    row: usize,
    from: Vec2,
    to: Vec2,
    /// The turn and the zoom from the query's patch to the stored one.
    pose: Complex<f32>,
}

impl Link {
    fn new(row: usize, Match { query, stored, .. }: &Match) -> Self {
        let (sine, cosine) = (stored.angle - query.angle).sin_cos();
        let pose = Complex::new(cosine, sine) * (stored.size / query.size);
        Self { row, from: query.position, to: stored.position, pose }
    }

    fn has_pose(&self, pose: Complex<f32>) -> bool {
        (self.pose - pose).norm_sqr() <= POSE_TOLERANCE.powi(2) * pose.norm_sqr()
    }

    fn is_backed_by(&self, other: &Self) -> bool {
        other.has_pose(self.pose) && {
            let Complex { re, im } = self.pose;
            let expected = Matrix2::new(re, -im, im, re) * (other.from - self.from);
            (other.to - self.to - expected).norm() <= TOLERANCE + SLACK * expected.norm()
        }
    }

    fn shares_a_spot_with(&self, other: &Self) -> bool {
        (self.from - other.from).norm_squared().min((self.to - other.to).norm_squared()) < SAME_SPOT.powi(2)
    }
}

struct Affine {
    linear: Matrix2<f32>,
    shift: Vec2,
    /// The similarity nearest to `linear`.
    pose: Complex<f32>,
    zoom: f32,
}

impl Affine {
    /// The least-squares map, unless it mirrors or squashes the object.
    ///
    /// Each match's own pose counts as much as two more matches a few pixels from it, which settles the map where all
    /// matches lie on one line.
    fn fit(links: Vec<&Link>) -> Option<Self> {
        let count = links.len() as f32;
        let from = links.iter().map(|link| link.from).sum::<Vec2>() / count;
        let to = links.iter().map(|link| link.to).sum::<Vec2>() / count;
        let (mut spread, mut cross) = (Matrix2::zeros(), Matrix2::zeros());
        for link in links {
            let (offset, Complex { re, im }) = (link.from - from, link.pose);
            spread += offset * offset.transpose() + Matrix2::identity() * TOLERANCE.powi(2);
            cross += (link.to - to) * offset.transpose() + Matrix2::new(re, -im, im, re) * TOLERANCE.powi(2);
        }
        let linear: Matrix2<f32> = cross * spread.try_inverse()?;
        let area = linear.determinant();
        let pose = Complex::new(linear.m11 + linear.m22, linear.m21 - linear.m12) / 2.0;
        // With singular values a and b, the squared norm over the determinant is a / b + b / a.
        (linear.norm_squared() < area * (MOST_STRETCH + MOST_STRETCH.recip())).then(|| Self {
            linear,
            shift: to - linear * from,
            pose,
            zoom: area.sqrt(),
        })
    }

    /// The matches that the map explains, one for each spot.
    fn spots<'a>(&self, links: &'a [Link]) -> Vec<&'a Link> {
        let mut spots: Vec<&Link> = Vec::new();
        for link in links.iter().filter(|link| self.explains(link, TOLERANCE)) {
            if !spots.iter().any(|spot| spot.shares_a_spot_with(link)) {
                spots.push(link);
            }
        }
        spots
    }

    fn explains(&self, link: &Link, tolerance: f32) -> bool {
        let miss = self.linear * link.from + self.shift - link.to;
        link.has_pose(self.pose) && miss.norm() <= tolerance * self.zoom.max(1.0)
    }
}
