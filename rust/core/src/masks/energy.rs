//! One object's cut: the terms of its energy, and the turns in which mask and colour model improve each other.

use super::colours::Histogram;
use super::layers::Layers;
use super::sketch::{Reel, Sketch, Sketched};
use super::smoothness::Smoothness;
use super::window::Window;
use crate::blobs::connected;
use crate::geometry::Rect;
use crate::raster::Raster;
use crate::statistics::least;

/// The weights of the terms, each of which runs from -1 to 1, except the colours' log odds.
const MOTION: f32 = 3.5;
const BACKDROP: f32 = 3.0;
const PREVIOUS_MASK: f32 = 0.6;
const COLOUR: f32 = 0.8;

/// What every pixel of an object costs.
const AREA_COST: f32 = 0.2;
/// What a pixel outside the tracker's outline costs more for each reach of distance,
const DISTANCE_COST: f32 = 0.3;
/// which is so many pixels plus this share of the object's radius.
const REACH: f32 = 3.0;
const REACH_SHARE: f32 = 0.2;
/// What a pixel costs more if it is nearer to another object.
const TRESPASS_COST: f32 = 4.0;

/// Beside the colours of an earlier cut, those of a coarse outline count this much, and those of this frame's first cut.
const SKETCH_WEIGHT: f32 = 0.3;
const TURN_WEIGHT: f32 = 4.0;
/// The share of the earlier cuts' colours that is kept with each frame.
const COLOUR_KEPT: f32 = 0.98;
/// A part under this share of the largest is dropped if it lies further from the rest than its own size.
const SPECK: f32 = 0.1;

/// What an object's cuts pass on to its next one.
#[derive(Debug, Default)]
pub struct Memory {
    /// The latest cut's window and [`Cut::signs`].
    mask: Option<(Window, Raster<f32>)>,
    colours: Histogram,
    smoothness: Smoothness,
}

/// An object's pixels in its window.
#[derive(Debug)]
pub struct Cut {
    /// The window.
    pub window: Window,
    /// Whether each pixel is the object's.
    pub inside: Raster<bool>,
    /// The sum of all terms but smoothness; positive speaks for the object.
    pub evidence: Raster<f32>,
}

impl Cut {
    /// 1 on the object and -1 elsewhere.
    fn signs(&self) -> Raster<f32> {
        self.inside.map(|&inside| if inside { 1.0 } else { -1.0 })
    }
}

/// Cuts out the object at `index` in the reel's frame, in two turns: the second knows the colours of the first.
pub fn cut(reel: Reel, index: usize, memory: &mut Memory, threads: usize) -> Cut {
    let (frame, sketch) = (reel.frame(), &reel.frame().sketches[index]);
    let (window, layers) = (sketch.window, Layers::new(reel, sketch));
    let mut settled = place(frame, sketch);
    settled.add(&layers.vote(threads), MOTION);
    settled.add(&sketch.changed, BACKDROP);
    if let Some(previous) = memory.mask.as_ref().and_then(|(from, mask)| layers.carry(mask, *from)) {
        settled.add(&previous, PREVIOUS_MASK);
    }
    memory.smoothness.measure(&window.crop(&frame.image));
    let mut turn = |colours: &Histogram| {
        let mut evidence = colours.odds(&sketch.bins);
        evidence.combine(&settled, |odds, settled| COLOUR * odds + settled);
        let mut inside = memory.smoothness.cut(&evidence);
        remove_specks(&mut inside);
        Cut { window, inside, evidence }
    };

    let mut colours = memory.colours.clone();
    for later in reel.frames[reel.now..].iter().filter_map(|later| later.sketch_of(sketch.id)) {
        colours.blend(1.0, &later.colours, SKETCH_WEIGHT);
    }
    let first = turn(&colours);
    colours.blend(1.0, &Histogram::of(&sketch.bins, &first.signs()), TURN_WEIGHT);
    let second = turn(&colours);
    let mask = second.signs();
    memory.colours.blend(COLOUR_KEPT, &Histogram::of(&sketch.bins, &mask), 1.0);
    memory.mask = Some((window, mask));
    second
}

/// The tracker's term: the object lies in its coarse outline or near it, and not nearer to another's.
fn place(frame: &Sketched, sketch: &Sketch) -> Raster<f32> {
    let per_pixel = DISTANCE_COST / (REACH + REACH_SHARE * sketch.radius);
    let mut place = sketch.depth.map(|&depth| least(depth, 0.0) * per_pixel - AREA_COST);
    for other in frame.sketches.iter().filter(|other| other.id != sketch.id) {
        for (here, there) in sketch.window.shared_with(other.window) {
            if other.depth[there] > sketch.depth[here] {
                place[here] -= TRESPASS_COST;
            }
        }
    }
    place
}

/// Clears the small parts that lie away from the large ones.
fn remove_specks(inside: &mut Raster<bool>) {
    let parts = connected(inside);
    let largest = parts.iter().map(|part| part.area).fold(0.0, f32::max);
    let large = parts.iter().filter(|part| part.area >= SPECK * largest);
    let body = large.fold(Rect::EMPTY, |rect, part| rect.union(&part.rect));
    parts.iter().filter(|part| part.rect.gap(&body) > part.area.sqrt()).for_each(|speck| speck.paint(inside, false));
}
