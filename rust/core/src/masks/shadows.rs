//! Cast shadows: the known background, only darker.

use super::window::Window;
use crate::foreground::backdrop::Backdrop;
use crate::raster::Raster;
use crate::t;

/// Which of the `cells` around an object's `outline` lie in its shadow, where the backdrop has that `trust`.
pub fn shadow(backdrop: &Backdrop<3>, cells: Window, outline: &Raster<bool>, trust: &Raster<f32>) -> Raster<bool> {
    let (lo, hi, tint, least) = (t!("SHLO", 0.45), t!("SHHI", 0.92), t!("SHTINT", 8.0), t!("SHTRUST", 0.15));
    let mut dimmed = Raster::from_fn(cells.width, cells.height, |x, y| {
        let (seen, usual) = backdrop.colours_at((x + cells.left, y + cells.top));
        let light = seen[0] / (usual[0] + 1.0);
        let tinted = (seen[1] - light * usual[1]).abs() + (seen[2] - light * usual[2]).abs();
        f32::from(u8::from(light > lo && light < hi && tinted < tint && trust[(x, y)] > least))
    });
    // The blurred edge of a dark object looks the same, but is thinner.
    dimmed.blur();
    let wide = t!("SHWIDE", 0.5);
    let mut shadow = dimmed.map(|&share| share > wide);
    // So does a grey object on a grey road, but all over: a shadow keeps off the top of what casts it.
    let inside: Vec<bool> =
        outline.cells().iter().zip(shadow.cells()).filter(|(inside, _)| **inside).map(|(_, &shadow)| shadow).collect();
    let top = &inside[..(inside.len() as f32 * t!("SHTOP", 0.5)) as usize];
    if top.iter().filter(|&&shadow| shadow).count() as f32 > t!("SHMOST", 0.2) * top.len() as f32 {
        shadow.cells_mut().fill(false);
    }
    shadow
}
