//! Pieces of foreground: connected, and of one motion.

use super::blobs::{Blob, connected};
use crate::foreground::movement::Judged;
use crate::geometry::Vec2;
use crate::raster::Raster;
use crate::statistics::{median_vector, quantile};
use crate::t;

/// A point in the foreground, in the units of the foreground map.
#[derive(Debug, Clone, Copy)]
pub struct Dot {
    /// The point's id.
    pub id: u64,
    /// Where it is.
    pub position: Vec2,
    /// Its latest step, if it has made one.
    pub flow: Option<Vec2>,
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
    /// The area that changed since the previous frame, in the area that one point stands for.
    pub stir: f32,
    /// How far its outline is known from the backdrop, from 0 to 1.
    pub crispness: f32,
}

impl Piece {
    /// The number of moving points, each counted by how sure it is.
    pub fn mass(&self) -> f32 {
        self.dots.iter().map(|dot| dot.moving).sum::<f32>() + self.stir
    }

    /// The median step against the background, if any point has made one.
    pub fn velocity(&self) -> Option<Vec2> {
        let least = if self.mass() - self.stir > 1.0 { 0.1 } else { -1.0 };
        median_vector(
            &mut self.dots.iter().filter(|d| d.steps > 0.0 && d.moving > least).map(|d| d.velocity).collect::<Vec<_>>(),
        )
    }

    /// Adds the cells and points of `other`.
    pub fn absorb(&mut self, other: &Self) {
        self.blob.absorb(&other.blob);
        self.dots.extend(&other.dots);
        self.stir += other.stir;
    }

    /// Deals cells and points out to `count` parts, by position.
    pub fn split(&self, count: usize, part_of: impl Fn(Vec2) -> usize) -> Vec<Self> {
        let mut parts: Vec<_> = self
            .blob
            .split(count, &part_of)
            .into_iter()
            .map(|blob| Self {
                crispness: self.crispness,
                stir: self.stir * blob.area / self.blob.area,
                blob,
                dots: Vec::new(),
            })
            .collect();
        self.dots.iter().for_each(|dot| parts[part_of(dot.position)].dots.push(*dot));
        parts
    }

    /// Whether this piece and `other` are upright figures of like height, side by side.
    pub fn stands_beside(&self, other: &Self) -> bool {
        let upright = |piece: &Self| {
            let size = piece.blob.rect.size();
            piece.crispness > t!("UCRISP", 0.4)
                && (t!("ULO", 0.2)..t!("UHI", 0.7)).contains(&(size.x / size.y))
                && piece.blob.area > t!("UFILL", 0.35) * size.product()
        };
        let (a, b) = (self.blob.rect, other.blob.rect);
        let (a_height, b_height) = (a.size().y, b.size().y);
        upright(self)
            && upright(other)
            && a_height.min(b_height) > t!("USAME", 0.6) * a_height.max(b_height)
            && a.intersection(&b).size().x < 0.3 * a.size().x.min(b.size().x)
    }

    /// Two pieces, if the outline shows two upright figures that barely touch.
    fn split_at_valley(&self) -> Option<Vec<Self>> {
        let left = self.blob.rect.min.x as usize;
        let mut columns = vec![0.0f32; self.blob.rect.size().x as usize];
        self.blob.cells().for_each(|(x, _)| columns[x - left] += 1.0);
        let tallest = |columns: &[f32]| columns.iter().copied().fold(0.0, f32::max);
        let depths = (1..columns.len()).map(|x| (columns[x] / tallest(&columns[..x]).min(tallest(&columns[x..])), x));
        let (_, valley) = depths.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|deepest| deepest.0 < t!("VALLEY", 0.6))?;
        Some(self.split(2, |at| usize::from(at.x > (left + valley) as f32)))
            .filter(|parts| parts[0].stands_beside(&parts[1]))
    }

    /// Two pieces, if the points form two rigid bodies that slide past each other. Limbs are neither rigid nor large.
    fn split_by_motion(&self, noise: f32) -> Option<Vec<Self>> {
        let steady: Vec<_> = self.dots.iter().filter(|d| d.moving > 0.3 && d.steps >= t!("SMSTEPS", 5.0)).collect();
        let fewest = (t!("SMN", 12.0) as usize).max((steady.len() as f32 * t!("SMSH", 0.15)) as usize);
        if steady.len() < 2 * fewest {
            return None;
        }
        let median = |dots: &[&Dot]| median_vector(&mut dots.iter().map(|d| d.velocity).collect::<Vec<_>>());
        let miss = |dots: &[&Dot], center: Vec2, share: f32| {
            quantile(&mut dots.iter().map(|d| (d.velocity - center).norm()).collect::<Vec<_>>(), share)
        };
        let main = median(&steady)?;
        let far = miss(&steady, main, 0.85)?;
        let mut centers =
            [main, median(&steady.iter().copied().filter(|d| (d.velocity - main).norm() >= far).collect::<Vec<_>>())?];
        let mut sides: (Vec<&Dot>, Vec<&Dot>) = Default::default();
        for _ in 0..3 {
            sides = steady
                .iter()
                .partition(|d| (d.velocity - centers[0]).norm_squared() < (d.velocity - centers[1]).norm_squared());
            centers = [median(&sides.0)?, median(&sides.1)?];
        }
        let spread = miss(&sides.0, centers[0], 0.6)?.max(miss(&sides.1, centers[1], 0.6)?);
        let difference = (centers[0] - centers[1]).norm();
        let fastest = centers[0].norm().max(centers[1].norm());
        if sides.0.len().min(sides.1.len()) < fewest
            || difference < t!("SMK", 5.0) * (spread + noise) + t!("SMV", 0.1) * fastest
        {
            return None;
        }
        let core = |dots: &[&Dot], center: Vec2| -> Vec<Vec2> {
            dots.iter().filter(|d| (d.velocity - center).norm() < difference / 4.0).map(|d| d.position).collect()
        };
        let cores = [core(&sides.0, centers[0]), core(&sides.1, centers[1])];
        let pull =
            |core: &[Vec2], at: Vec2| core.iter().map(|p| ((p - at).norm_squared() + 16.0).powi(-2)).sum::<f32>();
        Some(self.split(2, |at| usize::from(pull(&cores[1], at) > pull(&cores[0], at))))
    }
}

/// The pieces of `foreground`, whose cells are `cell` pixels wide, with at least `smallest` cells; largest first.
pub fn pieces(
    foreground: &Raster<bool>,
    stir: &Raster<f32>,
    trust: &Raster<f32>,
    judged: &Judged,
    cell: f32,
    spacing: f32,
) -> Vec<Piece> {
    let smallest = t!("SMALLEST", 0.5) * spacing * spacing;
    let blobs = connected(foreground).into_iter().filter(|blob| blob.area >= smallest);
    let mut pieces: Vec<_> = blobs
        .map(|blob| Piece {
            crispness: blob.cells().map(|at| trust[at]).sum::<f32>() / blob.area,
            stir: blob.cells().map(|at| stir[at]).sum::<f32>() * t!("STIR", 2.0) / (spacing * spacing),
            blob,
            dots: Vec::new(),
        })
        .take(usize::from(u16::MAX))
        .collect();
    let mut owners = Raster::filled(foreground.width(), foreground.height(), u16::MAX);
    pieces.iter().zip(0..).for_each(|(piece, index)| piece.blob.paint(&mut owners, index));
    for (point, verdict) in judged.step.points.iter().zip(&judged.verdicts) {
        let position = point.position.add_scalar(0.5) / cell;
        if let Some(piece) = pieces.get_mut(usize::from(owners[owners.nearest(position.add_scalar(-0.5))])) {
            piece.dots.push(Dot {
                id: point.id,
                position,
                flow: (point.age > 0).then_some(point.flow / cell),
                velocity: verdict.velocity / cell,
                moving: verdict.moving.max(0.0) * verdict.weight,
                steps: verdict.steps,
                significance: verdict.significance,
            });
        }
    }
    let noise = judged.unrest / cell;
    let mut pieces: Vec<_> = pieces
        .into_iter()
        .flat_map(|piece| {
            piece.split_by_motion(noise).or_else(|| piece.split_at_valley()).unwrap_or_else(|| vec![piece])
        })
        .collect();
    pieces.retain(|piece| piece.blob.area > 0.0);
    pieces.sort_by(|a, b| b.blob.area.total_cmp(&a.blob.area));
    pieces
}
