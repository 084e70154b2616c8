//! One object's cut: the terms of its energy, and the turns in which mask and colour model improve each other.

use super::colours::Histogram;
use super::layers;

use super::sketch::{Reel, Sketch, Sketched};
use super::smoothness::Smoothness;
use super::window::Window;
use crate::blobs::{Blob, connected};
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

/// A frame is cut so many times, each with the colours of the cut before.
const TURNS: usize = 2;
/// Beside the colours of an earlier cut, those of a coarse outline count this much, and those of this frame's cut.
const SKETCH_WEIGHT: f32 = 0.3;
const TURN_WEIGHT: f32 = 4.0;
/// The share of the earlier cuts' colours that is kept with each frame.
const COLOUR_KEPT: f32 = 0.98;
/// A part under this share of the largest is dropped if it lies further from the rest than its own size.
const SPECK: f32 = 0.1;

/// What an object's cuts pass on to its next one.
#[derive(Debug, Default)]
pub struct Memory {
    /// The latest mask in its window: 1 on the object and -1 elsewhere.
    mask: Option<(Window, Raster<f32>)>,
    colours: Histogram,
    smoothness: Smoothness,
}

/// An object's pixels in its window.
#[derive(Debug)]
pub struct Cut {
    /// The window.
    pub window: Window,
    /// The pixels.
    pub blob: Blob,
    /// The sum of all terms but smoothness; positive speaks for the object.
    pub evidence: Raster<f32>,
}

/// Cuts out the object at `index` in the reel's frame.
pub fn cut(reel: Reel, index: usize, memory: &mut Memory, threads: usize) -> Cut {
    let (frame, sketch) = (reel.frame(), &reel.frame().sketches[index]);
    let window = sketch.window;
    let mut settled = place(frame, sketch);
    settled.add(&layers::vote(reel, sketch, threads), MOTION);
    settled.add(&sketch.changed, BACKDROP);
    if let Some(previous) = memory.mask.as_ref().and_then(|(from, mask)| layers::carry(reel, sketch, mask, *from)) {
        settled.add(&previous, PREVIOUS_MASK);
    }
    memory.smoothness.measure(&window.crop(&frame.image));

    let mut colours = memory.colours.clone();
    for later in &reel.frames[reel.now..] {
        let same = later.found.objects.iter().position(|other| other.id == frame.found.objects[index].id);
        same.into_iter().for_each(|same| colours.blend(1.0, &later.sketches[same].colours, SKETCH_WEIGHT));
    }
    let (mut cut, mut mask) = (Cut { window, blob: Blob::default(), evidence: Raster::default() }, window.filled(-1.0));
    for turn in 0..TURNS {
        cut.evidence = colours.odds(&sketch.bins);
        cut.evidence.combine(&settled, |odds, settled| COLOUR * odds + settled);
        cut.blob.paint(&mut mask, -1.0);
        cut.blob = without_specks(&memory.smoothness.cut(&cut.evidence));
        cut.blob.paint(&mut mask, 1.0);
        let own = Histogram::of(&sketch.bins, mask.cells().iter().copied());
        if turn + 1 < TURNS {
            colours.blend(1.0, &own, TURN_WEIGHT);
        } else {
            memory.colours.blend(COLOUR_KEPT, &own, 1.0);
        }
    }
    memory.mask = Some((window, mask));
    cut
}

/// The tracker's term: the object lies in its coarse outline or near it, and not nearer to another's.
fn place(frame: &Sketched, sketch: &Sketch) -> Raster<f32> {
    let per_pixel = DISTANCE_COST / (REACH + REACH_SHARE * sketch.radius);
    let mut place = sketch.depth.map(|&depth| least(depth, 0.0) * per_pixel - AREA_COST);
    for other in frame.sketches.iter().filter(|other| !std::ptr::eq(*other, sketch)) {
        for (here, there) in sketch.window.shared_with(other.window) {
            if other.depth[there] > sketch.depth[here] {
                place[here] -= TRESPASS_COST;
            }
        }
    }
    place
}

/// The true pixels, without small parts that lie away from the large ones.
fn without_specks(inside: &Raster<bool>) -> Blob {
    let parts = connected(inside);
    let largest = parts.iter().map(|part| part.area).fold(0.0, f32::max);
    let body =
        parts.iter().filter(|part| part.area >= SPECK * largest).fold(Rect::EMPTY, |rect, part| rect.union(&part.rect));
    let mut blob = Blob::default();
    parts.iter().filter(|part| part.rect.gap(&body) <= part.area.sqrt()).for_each(|part| blob.absorb(part));
    blob
}
