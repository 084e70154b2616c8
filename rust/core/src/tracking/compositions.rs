//! Compositions: groups of neighbouring points that outlive their members (Ommer et al., section 2.1).

use super::points::Point;
use crate::geometry::Vec2;
use crate::neighbours::Neighbours;
use crate::statistics::median_vector;

/// η of (4): the weight of the newest flow.
const FRESHNESS: f32 = 0.5;
/// A point further than this many radii from every composition starts a new one.
const WIDEST_GAP: f32 = 0.85;
/// Of two compositions nearer than this many radii, the younger goes.
const NARROWEST_GAP: f32 = 0.4;

/// A patch of the scene, followed by the mean flow of the points around it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Composition {
    /// The same for as long as it is followed.
    pub id: u64,
    /// x of (3): in the previous frame until [`Compositions::advance`], then in this one.
    pub position: Vec2,
    /// h of (4).
    pub flow: Vec2,
    /// The id of its segment.
    pub segment: u32,

    /// g of (2).
    step: Vec2,
    /// h of the previous frame; none for a new composition.
    earlier: Option<Vec2>,
    /// Its span of `Compositions::members`.
    members: (usize, usize),
}

impl Composition {
    /// (2) and (4), over those of its `members` that are of its segment (line 8 of Algorithm 2), or else over all.
    fn measure<'a>(&mut self, members: impl Iterator<Item = &'a Point> + Clone) {
        let add = |(sum, count): (Vec2, f32), point: &Point| (sum + point.flow, count + 1.0);
        let own = members.clone().filter(|point| point.segment == self.segment).fold(Default::default(), add);
        let (sum, count) = if own.1 > 0.0 { own } else { members.fold(own, add) };
        self.step = sum / count.max(1.0);
        self.smooth();
    }

    fn smooth(&mut self) {
        self.flow = self.earlier.map_or(self.step, |earlier| earlier.lerp(&self.step, FRESHNESS));
    }
}

/// The compositions of a shot.
#[derive(Debug, Clone, Default)]
pub struct Compositions {
    /// The compositions, oldest first.
    pub list: Vec<Composition>,
    size: Vec2,
    radius: f32,
    /// Γ of (1) for every composition, one after the other, as indices of points.
    members: Vec<usize>,
    near: Neighbours,
    covered: Vec<bool>,
    changes: Vec<Vec2>,
    next_id: u64,
}

impl Compositions {
    /// No compositions yet, in a picture of `size`; `radius` is w of (1).
    pub fn new(size: Vec2, radius: f32) -> Self {
        Self { size, radius, next_id: 1, ..Self::default() }
    }

    /// Lines 2 to 5 of Algorithm 2. Compositions without points go, and points without one start one.
    ///
    /// The previous frame's pruning still holds here, or compositions on a boundary would make segments of their own.
    ///
    /// Returns the jolt: the change of flow that all compositions share. It is the camera's shake, and is
    /// kept out of (4), where it would make old compositions lag behind new ones.
    pub fn gather(&mut self, points: &[Point]) -> Vec2 {
        self.thin();
        self.near.rebuild(self.size, self.radius, points.iter().map(Point::origin));
        self.members.clear();
        self.covered.clear();
        self.covered.resize(points.len(), false);
        for index in 0..self.list.len() {
            self.collect(index, points);
        }
        self.list.retain(|composition| composition.members.1 > composition.members.0);
        for (index, point) in points.iter().enumerate() {
            if !self.covered[index] {
                self.list.push(Composition {
                    id: self.next_id,
                    position: point.origin(),
                    segment: point.segment,
                    ..Composition::default()
                });
                self.next_id += 1;
                self.collect(self.list.len() - 1, points);
            }
        }
        self.changes.clear();
        self.changes.extend(self.list.iter().filter_map(|c| Some(c.step - c.earlier?)));
        let jolt = median_vector(&mut self.changes).unwrap_or_default();
        for composition in &mut self.list {
            composition.earlier = composition.earlier.map(|earlier| earlier + jolt);
            composition.smooth();
        }
        jolt
    }

    /// Lines 7 to 11 of Algorithm 2: each composition follows only the points of its own segment, by (3).
    pub fn advance(&mut self, points: &[Point]) {
        for composition in &mut self.list {
            let members = self.members[composition.members.0..composition.members.1].iter().map(|&i| &points[i]);
            // The mean of two motions may have found a segment that none of the points belongs to.
            if members.clone().all(|point| point.segment != composition.segment) {
                composition.segment = members.clone().next().map_or(composition.segment, |point| point.segment);
            }
            composition.measure(members);
            composition.position += composition.step;
            composition.earlier = Some(composition.flow);
        }
    }

    fn collect(&mut self, index: usize, points: &[Point]) {
        let (composition, start) = (&mut self.list[index], self.members.len());
        self.near.within(composition.position, self.radius, |point, squared| {
            self.members.push(point);
            self.covered[point] |= squared <= (WIDEST_GAP * self.radius).powi(2);
        });
        composition.members = (start, self.members.len());
        composition.measure(self.members[start..].iter().map(|&i| &points[i]));
    }

    fn thin(&mut self) {
        self.near.rebuild(self.size, self.radius, self.list.iter().map(|composition| composition.position));
        let mut index = 0;
        self.list.retain(|composition| {
            let mut oldest = true;
            self.near.within(composition.position, NARROWEST_GAP * self.radius, |other, _| oldest &= other >= index);
            index += 1;
            oldest && composition.position >= Vec2::zeros() && composition.position <= self.size
        });
    }
}
