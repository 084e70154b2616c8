//! Resampling rasters along a motion.

use multiversion::multiversion;

use crate::motion::Motion;
use crate::raster::Raster;

/// Cells whose source positions are worked out together, in vector registers.
const BATCH: usize = 64;

impl Raster<f32> {
    /// Fills each of `targets` from its source, interpolated at the position that `map` gives for each cell.
    ///
    /// Sources share one shape, and so do targets. Beyond a source lies `outside`, or else its edge goes on.
    pub fn warp<const N: usize>(
        sources: [&Self; N],
        map: &Motion,
        bend: Option<&[Self; 2]>,
        outside: Option<f32>,
        mut targets: [&mut Self; N],
    ) {
        let ((width, height), shape) = (targets[0].shape(), sources[0].shape());
        let mut places = Places { index: [0; BATCH], right: [0.0; BATCH], down: [0.0; BATCH], inside: [false; BATCH] };
        let mut bends = [[0.0; BATCH]; 2];
        // A source of one row or column has no neighbour on that side.
        let (beside, below) = (usize::from(shape.0 > 1), if shape.1 > 1 { shape.0 } else { 0 });
        for (y, start) in (0..height).flat_map(|y| (0..width).step_by(BATCH).map(move |start| (y, start))) {
            for (lanes, bend) in bends.iter_mut().zip(bend.into_iter().flatten()) {
                lanes.iter_mut().zip(&bend.row(y)[start..]).for_each(|(lane, &bend)| *lane = bend);
            }
            locate(map, &bends, start, y, shape, &mut places);
            for (source, target) in sources.iter().zip(&mut targets) {
                for (out, lane) in target.row_mut(y)[start..].iter_mut().zip(0..BATCH) {
                    let around = &source.cells()[places.index[lane] as usize..][..=below + beside];
                    let mix = |a: f32, b: f32, share: f32| a + (b - a) * share;
                    let top = mix(around[0], around[beside], places.right[lane]);
                    let bottom = mix(around[below], around[below + beside], places.right[lane]);
                    *out = outside.filter(|_| !places.inside[lane]).unwrap_or(mix(top, bottom, places.down[lane]));
                }
            }
        }
    }
}

struct Places {
    index: [u32; BATCH],
    right: [f32; BATCH],
    down: [f32; BATCH],
    inside: [bool; BATCH],
}

#[multiversion(targets = "simd")]
fn locate(
    map: &Motion,
    bends: &[[f32; BATCH]; 2],
    start: usize,
    y: usize,
    (width, height): (usize, usize),
    places: &mut Places,
) {
    // Adding 2²³ leaves a small whole number in a float's low bits, which is a cast that vectorises.
    let whole = |value: f32| (value + 8_388_608.0).to_bits() & 0x7f_ffff;
    let split = |at: f32, count: usize| {
        let within = at.max(0.0).min(count as f32 - 1.0);
        let before = within.floor().min((count as f32 - 2.0).max(0.0));
        (whole(before), within - before, (at - within).abs() < 0.01)
    };
    for lane in 0..BATCH {
        let at = map.apply([(start as i32 + lane as i32) as f32, y as f32].into());
        let ((column, right, across), (row, down, along)) =
            (split(at.x + bends[0][lane], width), split(at.y + bends[1][lane], height));
        places.index[lane] = row * width as u32 + column;
        (places.right[lane], places.down[lane], places.inside[lane]) = (right, down, across & along);
    }
}
