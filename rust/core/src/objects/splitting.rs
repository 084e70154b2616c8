//! When a connected piece of foreground is two things.

use super::pieces::{Dot, Piece};
use crate::geometry::Vec2;
use crate::statistics::{median_vector, quantile};

/// Only points that move this surely tell of a rigid body.
const STEADY_MOVING: f32 = 0.3;
/// A body has at least so many of them, and this share of the piece's.
const FEWEST_POINTS: f32 = 12.0;
const SMALLEST_SHARE: f32 = 0.15;
/// Two bodies' velocities differ by so many times the scatter within each.
const SEPARATION: f32 = 4.0;
/// That scatter is the distance from its median that this share of its velocities stays within.
const SCATTER_SHARE: f32 = 0.6;
/// Within about so many cells of a point, all cells feel its pull alike.
const PULL_CORE: f32 = 4.0;
/// About so many points pull for the two bodies together.
const PULLING: usize = 200;

/// Below this crispness, an outline is too rough to judge by.
const CRISP: f32 = 0.4;
/// An upright figure's width over its height. Half a figure, beside a post, is slimmer.
const SLIMMEST: f32 = 0.2;
const STOUTEST: f32 = 0.7;
/// The shorter of two figures has at least this share of the other's height, and they share at most this of their width.
const LIKE_HEIGHT: f32 = 0.6;
const SHARED_WIDTH: f32 = 0.3;
/// A column between two figures has at most this share of the cells of the tallest on either side.
const VALLEY: f32 = 0.6;

/// Two pieces, if the points form two rigid bodies that slide past each other. Limbs are neither rigid nor large.
/// `noise` is the speed that background points seem to have.
pub fn by_motion(piece: &Piece, noise: f32) -> Option<Vec<Piece>> {
    let steady: Vec<_> = piece.dots.iter().filter(|dot| dot.moving > STEADY_MOVING).collect();
    let fewest = FEWEST_POINTS.max(steady.len() as f32 * SMALLEST_SHARE) as usize;
    if steady.len() < 2 * fewest {
        return None;
    }
    // One body moves like the median of all points, and the other like that of the points furthest from it.
    let main = median(&steady)?;
    let far = scatter(&steady, main, 1.0 - SMALLEST_SHARE)?;
    let strays: Vec<_> = steady.iter().copied().filter(|dot| (dot.velocity - main).norm() >= far).collect();
    let other = median(&strays)?;
    let (first, second): (Vec<&Dot>, _) =
        steady.iter().partition(|dot| (dot.velocity - main).norm() < (dot.velocity - other).norm());
    let (main, other) = (median(&first)?, median(&second)?);
    let within = scatter(&first, main, SCATTER_SHARE)?.max(scatter(&second, other, SCATTER_SHARE)?);
    if first.len().min(second.len()) < fewest || (main - other).norm() < SEPARATION * (within + noise) {
        return None;
    }
    let pull = |side: &[&Dot], at: Vec2| -> f32 {
        side.iter()
            .step_by(steady.len() / PULLING + 1)
            .map(|dot| ((dot.position - at).norm_squared() + PULL_CORE * PULL_CORE).powi(-2))
            .sum()
    };
    Some(piece.split(2, |at| usize::from(pull(&second, at) > pull(&first, at))))
}

/// Two pieces, if the outline shows two upright figures that barely touch.
pub fn at_valley(piece: &Piece) -> Option<Vec<Piece>> {
    if piece.crispness <= CRISP {
        return None;
    }
    let left = piece.blob.rect.min.x as usize;
    let mut columns = vec![0.0f32; piece.blob.rect.size().x as usize];
    piece.blob.cells().for_each(|(x, _)| columns[x - left] += 1.0);
    let tallest = |columns: &[f32]| columns.iter().copied().fold(0.0, f32::max);
    let depths = (1..columns.len()).map(|x| (columns[x] / tallest(&columns[..x]).min(tallest(&columns[x..])), x));
    let (_, valley) = depths.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|deepest| deepest.0 < VALLEY)?;
    let parts = piece.split(2, |at| usize::from(at.x > (left + valley) as f32));
    side_by_side(&parts[0], &parts[1]).then_some(parts)
}

/// Whether two pieces are upright figures of like height, one beside the other.
pub fn side_by_side(a: &Piece, b: &Piece) -> bool {
    let upright = |piece: &Piece| {
        let size = piece.blob.rect.size();
        piece.crispness > CRISP && (SLIMMEST..STOUTEST).contains(&(size.x / size.y))
    };
    let (least, most) = a.blob.rect.size().inf_sup(&b.blob.rect.size());
    upright(a)
        && upright(b)
        && least.y > LIKE_HEIGHT * most.y
        && a.blob.rect.intersection(&b.blob.rect).size().x < SHARED_WIDTH * least.x
}

fn median(dots: &[&Dot]) -> Option<Vec2> {
    median_vector(&mut dots.iter().map(|dot| dot.velocity).collect::<Vec<_>>())
}

/// The distance from `center` that a `share` of the velocities stays within.
fn scatter(dots: &[&Dot], center: Vec2, share: f32) -> Option<f32> {
    quantile(&mut dots.iter().map(|dot| (dot.velocity - center).norm()).collect::<Vec<_>>(), share)
}
