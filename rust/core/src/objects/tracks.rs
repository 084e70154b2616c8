//! Identities: which pieces of foreground are which object, from frame to frame.

use super::look::Look;
use super::pieces::Piece;
use crate::geometry::{Rect, Vec2};
use crate::motion::Motion;
use crate::raster::Raster;
use crate::statistics::{median_vector, renewal};
use crate::t;

/// No frame has more tracks than a mask has values.
const MOST_TRACKS: usize = 255;

/// Something that is being followed. Lengths are in cells of the foreground map.
#[derive(Debug, Clone)]
pub struct Track {
    /// Tells it from all other tracks of the video.
    pub key: u64,
    /// Its box; a prediction while it is hidden.
    pub rect: Rect,
    /// What is seen of it in this frame.
    pub piece: Option<Piece>,
    /// Its step against the background.
    pub velocity: Vec2,
    /// The sum of those steps.
    pub travel: Vec2,
    /// Seconds since it last moved.
    pub resting: f32,
    /// Seconds in which it was seen moving.
    pub moved: f32,
    /// Whether it touches another track.
    pub crowded: bool,
    /// The cells that it usually has.
    area: f32,
    /// Its usual size.
    size: Vec2,
    /// Seconds since it was last seen.
    hidden: f32,
    /// Seconds of evidence that it is a thing of its own, and no part of a neighbour.
    independence: f32,
    look: Look,
    /// Seconds since it was last seen alone.
    unsure: f32,
    /// The ids of the points on it, in order.
    points: Vec<u64>,
}

impl Track {
    fn owns(&self, point: u64) -> bool {
        self.points.binary_search(&point).is_ok()
    }

    /// How well `piece` continues the track: the shares of its area and of its points that are found there.
    fn affinity(&self, piece: &Piece) -> f32 {
        let inside = piece.blob.area_in(&self.rect);
        if inside == 0.0 {
            return 0.0;
        }
        let own = piece.dots.iter().filter(|dot| self.owns(dot.id)).count();
        (inside / self.area).min(1.0) + t!("TOWN", 1.0) * own as f32 / (self.points.len() as f32 + 2.0)
    }
}

/// The tracks of a shot.
#[derive(Debug, Clone)]
pub struct Tracks {
    /// The tracks, oldest first.
    pub list: Vec<Track>,
    /// The keys of the tracks that the latest frame has shown to be parts, each with the key of its whole.
    pub joined: Vec<(u64, u64)>,
    picture: Rect,
    /// The distance between points, in cells.
    spacing: f32,
    period: f32,
    next_key: u64,
}

impl Tracks {
    /// No tracks yet, on a map of `size` cells with points `spacing` cells apart, at `rate` frames a second.
    pub fn new(size: Vec2, spacing: f32, rate: f32) -> Self {
        Self {
            list: Vec::new(),
            joined: Vec::new(),
            picture: Rect { min: Vec2::zeros(), max: size },
            spacing,
            period: rate.recip(),
            next_key: 1,
        }
    }

    /// Hands a frame's `pieces`, largest first, to the tracks, and starts tracks for the rest.
    pub fn update(&mut self, pieces: Vec<Piece>, camera: &Motion, brightness: &Raster<f32>) {
        self.predict(&pieces, camera);
        self.joined.clear();
        let looks: Vec<_> = pieces.iter().map(|piece| Look::of(&piece.blob, brightness)).collect();
        let mut bids = Vec::new();
        for (index, track) in self.list.iter().enumerate() {
            for (place, piece) in pieces.iter().enumerate() {
                let affinity = track.affinity(piece);
                let slack = t!("TSLACK0", 0.4) * track.area.sqrt() * (track.unsure > 0.0) as u8 as f32
                    + track.unsure.min(1.5) * t!("TSLACK", 0.8) * track.area.sqrt();
                let whole = piece.blob.area > t!("TWHOLE", 0.4) * track.area;
                let near = whole && piece.blob.area_in(&track.rect.grown(slack)) > t!("TAFF", 0.15) * track.area;
                if affinity > t!("TAFF", 0.15) || near {
                    let size = (piece.blob.area / track.area).ln().abs().min(1.0);
                    let bid = affinity * t!("TAW", 1.0) / (1.0 + t!("TAU", 0.0) * track.unsure)
                        + t!("TLOOK", 4.0) * track.look.likeness(&looks[place])
                        - t!("TSZ", 0.3) * size
                        + t!("TAGE", 0.5) * track.moved.min(1.0)
                        - t!("THIDP", 0.5) * track.hidden;
                    bids.push((bid, affinity, whole, index, place));
                }
            }
        }
        bids.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut claims = vec![Vec::new(); pieces.len()];
        let mut placed = vec![false; self.list.len()];
        for &(_, _, whole, index, place) in &bids {
            if whole && !placed[index] && claims[place].is_empty() {
                placed[index] = true;
                claims[place].push(index);
            }
        }
        bids.sort_by(|a, b| b.1.total_cmp(&a.1));
        for &(_, affinity, _, index, place) in &bids {
            if !placed[index] && affinity > t!("TAFF", 0.15) {
                placed[index] = true;
                claims[place].push(index);
            }
        }
        let mut spare = Vec::new();
        for (piece, claimants) in pieces.into_iter().zip(claims) {
            match claimants[..] {
                [] => spare.push(piece),
                [only] => self.list[only].piece = Some(piece),
                _ => self.share(piece, claimants),
            }
        }
        spare.into_iter().for_each(|piece| self.adopt(piece));
        let (period, picture) = (self.period, self.picture);
        self.list.retain_mut(|track| settle(track, period, &picture, brightness));
    }

    fn predict(&mut self, pieces: &[Piece], camera: &Motion) {
        for track in &mut self.list {
            let near = pieces.iter().filter(|piece| piece.blob.rect.gap(&track.rect) < 8.0 * self.spacing);
            let own = near.flat_map(|piece| &piece.dots).filter(|dot| track.owns(dot.id) && dot.moving > 0.1);
            let mut flows: Vec<_> = own.filter_map(|dot| dot.flow).collect();
            let center = track.rect.center();
            let coasting = camera.apply(center) - center + track.velocity;
            let trust = flows.len() as f32 / (flows.len() as f32 + t!("TTRUST", 8.0));
            track.rect =
                track.rect.shifted(median_vector(&mut flows).map_or(coasting, |flow| coasting.lerp(&flow, trust)));
            (track.piece, track.crowded) = (None, false);
        }
    }

    /// Settles a piece that several tracks claim: they have met, or they were parts of one thing all along.
    fn share(&mut self, piece: Piece, mut claimants: Vec<usize>) {
        let first = claimants[0];
        let weight = |track: &Track| track.area * (track.moved + 0.1).min(1.0);
        claimants.sort_by(|&a, &b| weight(&self.list[b]).total_cmp(&weight(&self.list[a])));
        let main = self.list[claimants[0]].clone();
        claimants.retain(|&index| {
            let track = &mut self.list[index];
            if track.key == main.key {
                return true;
            }
            if self::alike(track.velocity, main.velocity, track.area, self.period) {
                track.independence -= self.period * t!("TDECAY", 0.5);
            }
            track.independence -= self.period * t!("TDECAY0", 0.1);
            let distinct = track.independence > t!("TIND", 0.4) && track.area > t!("TPART", 0.15) * main.area;
            if !distinct {
                track.hidden = f32::INFINITY;
                self.joined.push((track.key, main.key));
            }
            distinct
        });
        // Where there is no room for one more, it is hidden behind the others, or has gone elsewhere.
        let hides = claimants.len() > 1;
        let mut room = piece.blob.area;
        claimants.sort_by_key(|&index| index != first);
        claimants.retain(|&index| {
            let area = self.list[index].area;
            let fits = room == piece.blob.area || room > t!("TROOM", 0.3) * area;
            room -= area;
            fits
        });
        if let [only] = claimants[..] {
            self.list[only].crowded = hides;
            self.list[only].piece = Some(piece);
            return;
        }
        for &index in &claimants {
            let track = &mut self.list[index];
            track.rect = fitted_into(Rect::around(track.rect.center(), track.size), &piece.blob.rect);
        }
        let remoteness = |index: usize, at: Vec2| {
            let rect = &self.list[index].rect;
            (at - rect.center()).component_div(&rect.size()).map(|d| d.powi(4)).sum()
        };
        let nearest = |at: Vec2| {
            (0..claimants.len()).min_by(|&a, &b| remoteness(claimants[a], at).total_cmp(&remoteness(claimants[b], at)))
        };
        for (part, &index) in piece.split(claimants.len(), |at| nearest(at).unwrap_or(0)).into_iter().zip(&claimants) {
            self.list[index].crowded = true;
            self.list[index].piece = (part.blob.area > 0.0).then_some(part);
        }
    }

    /// Gives a piece that no track has claimed to the track that it is a part of, or else to a new one.
    fn adopt(&mut self, piece: Piece) {
        let (velocity, mass) = (piece.velocity(), piece.mass());
        let distance = |track: &Track| {
            let seen = track.piece.as_ref().filter(|seen| !seen.stands_beside(&piece))?;
            let expected = piece.blob.area_in(&track.rect) / piece.blob.area;
            let twin = velocity.zip(seen.velocity()).is_some_and(|(a, b)| (a - b).norm() < t!("TWINV", 0.3) * b.norm())
                && piece.blob.area < t!("TWINA", 0.35) * seen.blob.area;
            let expected = if twin { expected.max(t!("TWIN", 1.3)) } else { expected };
            let reach = t!("GAP0", 0.1) * self.spacing
                + (t!("GAP1", 0.03) + t!("GAP2", 0.3) * expected)
                    * (seen.blob.area + piece.blob.area).sqrt()
                    * (seen.blob.area.sqrt() / (t!("GAPS", 8.0) * self.spacing)).min(1.0);
            let (a, b) = (seen.blob.rect, piece.blob.rect);
            let gap = (b.min - a.max).sup(&(a.min - b.max)).sup(&Vec2::zeros());

            let gap = Vec2::new(gap.x, gap.y * t!("GAPY", 0.5)).norm();
            let small = mass < t!("GAPM", 0.2) * seen.mass() || mass < t!("GAPM0", 2.0);
            let fits =
                small || velocity.zip(seen.velocity()).is_none_or(|(a, b)| alike(a, b, piece.blob.area, self.period));
            (gap <= reach && fits).then_some(gap / reach)
        };
        let distances = self.list.iter().enumerate().filter_map(|(index, track)| Some((distance(track)?, index)));
        if let Some((_, index)) = distances.min_by(|a, b| a.0.total_cmp(&b.0)) {
            self.list[index].piece.get_or_insert_default().absorb(&piece);
        } else if mass >= t!("TBORN", 0.7) && self.list.len() < MOST_TRACKS {
            let parent = self.list.iter().filter(|track| piece.blob.area_in(&track.rect) > 0.5 * piece.blob.area);
            let independence = parent.map(|_| t!("TSPLIT", 0.0)).fold(0.0, f32::max);
            self.list.push(Track {
                key: self.next_key,
                rect: piece.blob.rect,
                velocity: velocity.unwrap_or_default(),
                travel: Vec2::zeros(),
                look: Look::default(),
                unsure: 0.0,
                resting: 0.0,
                moved: 0.0,
                crowded: false,
                area: piece.blob.area,
                size: piece.blob.rect.size(),
                hidden: 0.0,
                independence,
                points: Vec::new(),
                piece: Some(piece),
            });
            self.next_key += 1;
        }
    }
}

/// Whether two steps could be those of parts of one body of `area` cells.
fn alike(a: Vec2, b: Vec2, area: f32, period: f32) -> bool {
    (a - b).norm() < t!("ALIKE", 0.5) * a.norm().max(b.norm()) + t!("ALIKE0", 0.1) * area.sqrt() * period
}

/// `rect`, moved as little as it takes to lie within `bounds`, and cut to them if it is larger.
fn fitted_into(rect: Rect, bounds: &Rect) -> Rect {
    let push = (bounds.min - rect.min).sup(&Vec2::zeros()) + (bounds.max - rect.max).inf(&Vec2::zeros());
    rect.shifted(push).intersection(bounds)
}

/// Updates a track from what was seen of it. Returns whether it lives on.
fn settle(track: &mut Track, period: f32, picture: &Rect, brightness: &Raster<f32>) -> bool {
    track.unsure += period;
    track.travel += track.velocity;
    let Some(piece) = &track.piece else {
        track.hidden += period;
        track.points.clear();
        let in_view = track.rect.intersection(picture).area() > 0.3 * track.rect.area();
        return in_view && track.hidden < (t!("TLIFE", 2.0) * track.moved).min(t!("TLOST", 2.0));
    };
    let (seen, predicted) = (piece.blob.rect, track.rect.center());
    if track.crowded {
        let corrected = Rect::around(track.rect.center().lerp(&seen.center(), t!("TPULL", 0.4)), track.size);
        track.size = track.size.lerp(&seen.size(), renewal(period, t!("TSIZEC", 2.0)));
        track.rect = corrected;
    } else {
        track.size = track.size.lerp(&seen.size(), renewal(period, t!("TSIZE", 0.3)));
        track.area += (piece.blob.area - track.area) * renewal(period, t!("TSIZE", 0.3));
        track.rect = seen;
        track.unsure = 0.0;
        track.look.renew(
            &Look::of(&piece.blob, brightness),
            renewal(period, t!("TLMEM", 1.0)).max(period / (track.moved + period)),
        );
        track.independence = (track.independence + period).min(t!("TINDMAX", 2.0));
    }
    let shift = (!track.crowded && track.hidden == 0.0)
        .then(|| track.velocity + (seen.center() - predicted) * t!("TSHIFT", 0.5));
    let sure = piece.mass() - piece.stir > t!("TSURE", 2.0);
    if let Some(velocity) = piece.velocity().filter(|_| sure).or(shift) {
        track.velocity = track
            .velocity
            .lerp(&velocity, renewal(period, if track.crowded { t!("TVELC", 1.0) } else { t!("TVEL", 0.15) }));
    }
    if piece.mass() >= t!("TMOVE", 0.7) {
        (track.resting, track.moved) = (0.0, track.moved + period);
    } else {
        track.resting += period;
    }
    track.hidden = 0.0;
    track.points = piece.dots.iter().map(|dot| dot.id).collect();
    track.points.sort_unstable();
    track.resting < (t!("TREST", 3.0) * track.moved).min(t!("TRESTMAX", 10.0))
}
