//! Cast shadows: the known background, only darker.

use super::window::Window;
use crate::foreground::backdrop::Backdrop;
use crate::raster::Raster;

/// A shadow leaves between these shares of the light,
const DARKEST: f32 = 0.45;
const LIGHTEST: f32 = 0.92;
/// and changes the colour differences by less than so many levels beyond that.
const TINT: f32 = 8.0;
/// Below this trust, the backdrop cannot tell a shadow.
const LEAST_TRUST: f32 = 0.15;
/// If more than this share of an object's upper half looks like a shadow, that is the object's own colour.
const GREY_OBJECT: f32 = 0.2;

/// Which of the `cells` around an object's `outline` lie in its shadow, where the backdrop has that `trust`.
pub fn shadow(backdrop: &Backdrop<3>, cells: Window, outline: &Raster<bool>, trust: &Raster<f32>) -> Raster<bool> {
    let mut dimmed = Raster::from_fn(cells.width, cells.height, |x, y| {
        let (seen, usual) = backdrop.colours_at((x + cells.left, y + cells.top));
        let light = seen[0] / (usual[0] + 1.0);
        let tint = (seen[1] - light * usual[1]).abs() + (seen[2] - light * usual[2]).abs();
        f32::from((DARKEST..LIGHTEST).contains(&light) & (tint < TINT) & (trust[(x, y)] > LEAST_TRUST))
    });
    // The blurred edge of a dark object looks the same, but is thinner.
    dimmed.blur();
    let mut shadow = dimmed.map(|&share| share > 0.5);
    let inside = || outline.cells().iter().zip(shadow.cells()).filter(|(inside, _)| **inside);
    let half = inside().count() / 2;
    if inside().take(half).filter(|(_, shadow)| **shadow).count() as f32 > GREY_OBJECT * half as f32 {
        shadow.cells_mut().fill(false);
    }
    shadow
}
