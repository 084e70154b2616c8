//! One object's cut: the terms of its energy, and the turns in which mask and colour model improve each other.

use super::colours::Histogram;
use super::layers;
use super::nearby;
use super::sketch::{Sketch, Sketched};
use super::smoothness::Smoothness;
use super::window::Window;
use crate::geometry::Rect;
use crate::objects::blobs::{Blob, connected};
use crate::raster::Raster;
use crate::t;

/// The frame that is cut, among those before and after it.
#[derive(Debug, Clone, Copy)]
pub struct Reel<'a> {
    /// The frames, in order.
    pub frames: &'a [Sketched],
    /// The place of the one that is cut.
    pub now: usize,
}

impl<'a> Reel<'a> {
    /// The frame that is cut.
    pub fn frame(&self) -> &'a Sketched {
        &self.frames[self.now]
    }
}

/// What an object's cuts pass on to its next one.
#[derive(Debug, Default)]
pub struct Memory {
    /// From -1 to 1, how surely each pixel of a window was the object.
    belief: Option<(Window, Raster<f32>)>,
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
    let past = memory.belief.as_ref().and_then(|(window, belief)| layers::carry(reel, sketch, belief, *window));
    let mut settled = place(frame, sketch);
    settled.add(&layers::vote(reel, sketch, threads), t!("WMOTION", 3.5));
    settled.add(&sketch.changed, t!("WBACK", 3.0));
    past.iter().for_each(|past| settled.add(past, t!("WTIME", 0.6)));

    let mut colours = memory.colours.clone();
    for later in &reel.frames[reel.now..] {
        let same = later.found.objects.iter().position(|other| other.id == frame.found.objects[index].id);
        same.into_iter().for_each(|same| colours.blend(1.0, &later.sketches[same].colours, t!("MFUT", 1.0)));
    }
    memory
        .smoothness
        .measure(&window.crop(&frame.image), t!("WSMOOTH", 6.0) * (sketch.radius / 40.0).powf(t!("WSMP", 0.5)));
    let mut turn = |colours: &Histogram, nearby: Option<&Raster<f32>>| {
        let mut evidence = settled.clone();
        evidence.add(&colours.odds(&sketch.bins), t!("WCOLOUR", 0.8));
        nearby.into_iter().for_each(|nearby| evidence.add(nearby, t!("WLOCAL", 1.0)));
        let (blob, mut side) = (without_specks(&memory.smoothness.cut(&evidence)), window.filled(-1.0));
        blob.paint(&mut side, 1.0);
        (Cut { window, blob, evidence }, side)
    };
    let pitch = (t!("MLPITCH", 0.6) * sketch.radius).max(t!("MLMIN", 10.0));
    let early =
        (t!("MEARLY", 1.0) > 0.0).then(|| nearby::vote(&sketch.bins, &settled.map(|v| v.clamp(-1.0, 1.0)), pitch));
    let (mut cut, mut side) = turn(&colours, early.as_ref());
    let own_colours = Histogram::of(&sketch.bins, &side);
    if t!("MTURNS", 2.0) > 1.0 {
        colours.blend(1.0, &own_colours, t!("MCUR", 4.0));
        (cut, side) = turn(&colours, Some(&early.unwrap_or_else(|| nearby::vote(&sketch.bins, &side, pitch))));
    }

    memory.colours.blend(t!("MCKEEP", 0.92), &own_colours, 1.0);
    let (soft, keep) = (t!("MBSOFT", 0.5), t!("MBKEEP", 0.5));
    side.combine(&cut.evidence, |side, evidence| side + soft * ((evidence / 2.0).clamp(-1.0, 1.0) - side));
    past.iter().for_each(|past| side.combine(past, |now, past| now + keep * (past - now)));
    memory.belief = Some((window, side));
    cut
}

/// The tracker's term: the object lies in its coarse outline or near it, and not nearer to another's.
fn place(frame: &Sketched, sketch: &Sketch) -> Raster<f32> {
    let (reach_in, reach_out) =
        (t!("MIN0", 3.0) + t!("MIN1", 0.1) * sketch.radius, t!("MOUT0", 3.0) + t!("MOUT1", 0.2) * sketch.radius);
    let (w_in, w_out, bias) = (t!("WIN", 0.3), t!("WOUT", 0.35), t!("WBIAS", -0.2));
    let mut place = sketch
        .depth
        .map(|&depth| bias + if depth > 0.0 { w_in * (depth / reach_in).min(1.0) } else { w_out * depth / reach_out });
    for other in frame.sketches.iter().filter(|other| !std::ptr::eq(*other, sketch)) {
        for (here, there) in sketch.window.shared_with(other.window) {
            if other.depth[there] > sketch.depth[here] {
                place[here] -= t!("WOTHER", 4.0);
            }
        }
    }
    place
}

/// The true pixels, without small parts that lie away from the large ones.
fn without_specks(inside: &Raster<bool>) -> Blob {
    let parts = connected(inside);
    let largest = parts.iter().map(|part| part.area).fold(0.0, f32::max);
    let body = parts
        .iter()
        .filter(|part| part.area >= t!("MPART", 0.1) * largest)
        .fold(Rect::EMPTY, |rect, part| rect.union(&part.rect));
    let mut blob = Blob::default();
    parts
        .iter()
        .filter(|part| part.rect.gap(&body) <= t!("MGAP", 0.2) * part.area.sqrt())
        .for_each(|part| blob.absorb(part));
    blob
}
