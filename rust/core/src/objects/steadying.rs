//! Boxes that do not flicker, and go on while their object is hidden.

use std::collections::VecDeque;

use super::sighting::Sighting;
use crate::geometry::{Rect, Vec2};

/// A box is averaged with those so many seconds before and after it.
const REACH: f32 = 0.15;
/// The most frames that this may be.
const LONGEST_REACH: usize = 10;

/// One track's recent boxes.
#[derive(Debug, Clone, Default)]
pub struct Steadying {
    /// Those that were seen, moved along to the latest frame.
    seen: VecDeque<Rect>,
    /// The one that was given last.
    given: Option<Rect>,
}

impl Steadying {
    /// The box to report for `now`, given the `later` sightings. A hidden track has one only if it shows again.
    pub fn rect(&mut self, now: &Sighting, later: &[&Sighting], period: f32) -> Option<Rect> {
        if now.blob.is_some() {
            self.given = Some(self.averaged(now, later, period));
            return self.given;
        }
        self.seen.clear();
        let Some(wait) = later.iter().position(|later| later.blob.is_some()) else {
            self.given = self.given.map(|rect| rect.shifted(now.step));
            return None;
        };
        self.given = self.given.map(|rect| rect.towards(&later[wait].rect, 1.0 / (wait as f32 + 2.0)));
        self.given
    }

    /// The mean of the boxes that are seen around `now`, each moved to it by the steps between.
    fn averaged(&mut self, now: &Sighting, later: &[&Sighting], period: f32) -> Rect {
        let reach = ((REACH / period).round() as usize).min(LONGEST_REACH).min(later.len());
        self.seen.iter_mut().for_each(|rect| *rect = rect.shifted(now.step));
        self.seen.push_back(now.rect);
        self.seen.drain(..self.seen.len().saturating_sub(reach + 1));
        let mut back = Vec2::zeros();
        let coming = later[..reach].iter().take_while(|later| later.blob.is_some()).map(|later| {
            back -= later.step;
            later.rect.shifted(back)
        });
        let near = self.seen.iter().copied().chain(coming);
        near.zip(2..).fold(now.rect, |mean, (rect, count)| mean.towards(&rect, 1.0 / count as f32))
    }
}
