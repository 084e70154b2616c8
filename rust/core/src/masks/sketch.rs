//! What is known of a frame before it is cut: the tracker's coarse outlines, their colours, and the backdrop.

use super::colours::{self, Histogram};
use super::distance::depth;
use super::shadows;
use super::window::Window;
use crate::foreground::CELL;
use crate::foreground::backdrop::{Backdrop, Change};
use crate::found::Found;
use crate::geometry::{Rect, Vec2};
use crate::objects::roster::Object;
use crate::raster::Raster;

/// An object may reach beyond the tracker's box by so many pixels, plus this share of its radius.
const MARGIN: f32 = 8.0;
const MARGIN_SHARE: f32 = 0.45;
/// Colours count for the object from so many pixels inside its outline, and fully so many pixels from there.
const INSET: f32 = 1.0;
const BLURRED: f32 = 4.0;

/// One object's coarse outline, at the picture's resolution. The rasters have the window's shape.
#[derive(Debug)]
pub struct Sketch {
    /// The object's id.
    pub id: u64,
    /// The pixels that the object may take.
    pub window: Window,
    /// Half the side of a square of its area, in pixels.
    pub radius: f32,
    /// Pixels inside the outline; negative outside.
    pub depth: Raster<f32>,
    /// Each pixel's colour bin.
    pub bins: Raster<u16>,
    /// The colours inside and around the outline.
    pub colours: Histogram,
    /// From -1, where the background or a shadow on it is seen, to 1, where something else is.
    pub changed: Raster<f32>,
}

impl Sketch {
    fn new(object: &Object, image: &Raster<[u8; 3]>, backdrop: &Backdrop<3>) -> Self {
        let area = if object.blob.area > 0.0 { object.blob.area } else { object.rect.area() / 2.0 };
        let radius = area.sqrt() * CELL / 2.0;
        let margin = MARGIN + MARGIN_SHARE * radius;
        let Change { vote, trust } = &backdrop.change;
        let cells = Window::covering(&object.rect.union(&object.blob.rect).grown(margin / CELL), vote.shape());
        let pixels = Rect { min: cells.origin() * CELL, max: (cells.origin() + cells.size()) * CELL };
        let window = Window::covering(&pixels, image.shape());

        let mut outline = vote.map(|_| false);
        object.blob.paint(&mut outline, true);
        let (mut outline, mut changed, trust) = (cells.crop(&outline), cells.crop(vote), cells.crop(trust));
        let shadow = shadows::shadow(backdrop, cells, &outline, &trust);
        outline.combine(&shadow, |inside, shadow| inside && !shadow);
        changed.combine(&shadow, |vote, shadow| if shadow { -1.0 } else { vote });
        changed.combine(&trust, |vote, trust| vote * trust);

        let depth = window.enlarge(&depth(&outline).map(|depth| depth * CELL), CELL);
        let bins = colours::bins(&window.crop(image));
        let colours = Histogram::of(&bins, &depth.map(|depth| ((depth - INSET) / BLURRED).clamp(-1.0, 1.0)));
        Self { id: object.id, window, radius, depth, bins, colours, changed: window.enlarge(&changed, CELL) }
    }

    /// Whether a `position` in the picture lies inside the outline.
    pub fn contains(&self, position: Vec2) -> bool {
        let at = position - self.window.origin();
        self.depth.bounds().contains(at) && self.depth[self.depth.nearest(at)] > 0.0
    }
}

/// A frame with a sketch of each of its objects.
#[derive(Debug)]
pub struct Sketched {
    /// The object finder's frame.
    pub found: Found,
    /// Its picture.
    pub image: Raster<[u8; 3]>,
    /// The picture's brightness.
    pub brightness: Raster<f32>,
    /// One for each of `found.objects`.
    pub sketches: Vec<Sketch>,
}

impl Sketched {
    /// Sketches the next frame, and lets the `backdrop` learn from it.
    pub fn new(found: Found, image: Raster<[u8; 3]>, backdrop: &mut Backdrop<3>) -> Self {
        backdrop.compare(&found.judged.step, &image, colours::channels);
        let sketches = found.objects.iter().map(|object| Sketch::new(object, &image, backdrop)).collect();
        backdrop.learn(&found.covered);
        let brightness = colours::brightness(&image);
        Self { found, image, brightness, sketches }
    }

    /// The sketch of the object with this `id`.
    pub fn sketch_of(&self, id: u64) -> Option<&Sketch> {
        self.sketches.iter().find(|sketch| sketch.id == id)
    }
}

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
