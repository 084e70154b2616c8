//! What is known of a frame before it is cut: the tracker's coarse outlines, their colours, and the backdrop.

use super::colours::{self, Histogram};
use super::distance::depth;
use super::shadows;
use super::window::Window;
use crate::finder::Found;
use crate::foreground::CELL;
use crate::foreground::backdrop::{Backdrop, Change};
use crate::geometry::Rect;
use crate::objects::roster::Object;
use crate::raster::Raster;
use crate::t;

/// One object's coarse outline, at the picture's resolution. The rasters have the window's shape.
#[derive(Debug)]
pub struct Sketch {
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
        if found.judged.step.starts_shot {
            backdrop.clear();
        }
        let (channels, mut change) = (colours::channels(&image), Change::default());
        backdrop.compare(&found.judged.step.camera, &channels, &mut change);
        let sketches = found.objects.iter().map(|object| sketch(object, &image, backdrop, &change)).collect();
        backdrop.learn(&found.covered);
        let [brightness, ..] = channels;
        Self { found, image, brightness, sketches }
    }
}

fn sketch(object: &Object, image: &Raster<[u8; 3]>, backdrop: &Backdrop<3>, change: &Change) -> Sketch {
    let area = if object.blob.area > 0.0 { object.blob.area } else { object.rect.area() / 2.0 };
    let radius = area.sqrt() * CELL / 2.0;
    let margin = t!("MMARGIN0", 8.0) + t!("MMARGIN", 0.6) * radius;
    let cells = Window::covering(&object.rect.union(&object.blob.rect).grown(margin / CELL), change.vote.shape());
    let window = Window::covering(
        &Rect { min: cells.origin() * CELL, max: (cells.origin() + cells.size()) * CELL },
        image.shape(),
    );

    let mut outline = change.vote.map(|_| false);
    object.blob.paint(&mut outline, true);
    let (mut outline, mut changed, trust) = (cells.crop(&outline), cells.crop(&change.vote), cells.crop(&change.trust));
    let shadow = shadows::shadow(backdrop, cells, &outline, &trust);
    outline.combine(&shadow, |inside, shadow| inside && !shadow);
    let dark = t!("SHADE", 1.0);
    changed.combine(&shadow, |vote, shadow| if shadow { -dark } else { vote });
    changed.combine(&trust, |vote, trust| vote * trust);

    let depth = window.enlarge(&depth(&outline).map(|depth| depth * CELL), CELL);
    let bins = colours::bins(&window.crop(image));
    let (inset, soft) = (t!("MINSET", 1.0), t!("MSOFT", 4.0));
    let colours = Histogram::of(&bins, &depth.map(|depth| ((depth - inset) / soft).clamp(-1.0, 1.0)));
    Sketch { window, radius, depth, bins, colours, changed: window.enlarge(&changed, CELL) }
}
