//! The kernels of the tracker and the masks, each on one frame of a scene at the working size.

#[path = "../rust/core/tests/scene/mod.rs"]
mod scene;

use std::iter::from_fn;

use criterion::{BatchSize, Criterion};
use dotsrs_core::blobs::connected;
use dotsrs_core::finder::ObjectFinder;
use dotsrs_core::foreground::Foreground;
use dotsrs_core::foreground::movement::Movement;
use dotsrs_core::found::{Found, MOST_OBJECTS};
use dotsrs_core::geometry::Vec2;
use dotsrs_core::masks::{Cutter, edges};
use dotsrs_core::motion::{HOMOGRAPHY, Motion, Sample};
use dotsrs_core::raster::Raster;
use dotsrs_core::tracking::compositions::Compositions;
use dotsrs_core::tracking::segmentation::Segmentation;
use dotsrs_core::warp::Warp;
use scene::{RATE, SIZE, measure, picture, steps};

const FRAMES: usize = 30;

/// Times `work` on a fresh copy of `state`.
fn from_state<S: Clone, R>(criterion: &mut Criterion, name: &str, state: &S, work: impl Fn(&mut S) -> R) {
    criterion.bench_function(name, |bencher| bencher.iter_batched_ref(|| state.clone(), &work, BatchSize::LargeInput));
}

fn motion(criterion: &mut Criterion) {
    let (steps, tracker) = steps(FRAMES);
    let (step, (arrivals, corners, brightness)) = (&steps[FRAMES - 1], measure(&tracker, FRAMES));
    let time = FRAMES as f64 / f64::from(RATE);
    from_state(criterion, "motion/step", &tracker, |tracker| {
        tracker.step(time, &arrivals, 1.0, &corners, brightness.clone())
    });

    let mut compositions = Compositions::new(step.size, 13.5);
    from_state(criterion, "motion/compositions", &compositions, |compositions| compositions.gather(&step.points));
    compositions.gather(&step.points);
    let mut state = (Segmentation::new(None), compositions.list);
    from_state(criterion, "motion/segments, cold", &state, |(segments, list)| segments.update(list, Vec2::zeros()));
    state.0.update(&mut state.1, Vec2::zeros());
    from_state(criterion, "motion/segments, warm", &state, |(segments, list)| segments.update(list, Vec2::zeros()));

    let samples: Vec<_> =
        step.points.iter().map(|p| Sample { from: p.origin(), to: p.position, weight: 1.0 }).collect();
    from_state(criterion, "motion/homography", &Motion::default(), |start| start.fitted::<HOMOGRAPHY>(&samples, 1.0));
}

fn objects(criterion: &mut Criterion) -> Vec<Found> {
    let (steps, _) = steps(FRAMES);
    let mut movement = Movement::new(RATE, true);
    let mut finder = ObjectFinder::new(SIZE.0, SIZE.1, RATE, true, MOST_OBJECTS).unwrap();
    steps.iter().for_each(|step| movement.push(step.clone()));
    steps.iter().for_each(|step| finder.push(step.clone()).unwrap());
    let mut foreground = Foreground::new(steps[0].size, RATE);
    from_fn(|| movement.pop(false)).take(FRAMES / 2).for_each(|judged| foreground.update(&judged));
    from_state(criterion, "objects/movement", &movement, |movement| movement.pop(false));
    let judged = movement.pop(false).unwrap();
    from_state(criterion, "objects/foreground", &foreground, |foreground| foreground.update(&judged));
    from_state(criterion, "objects/blobs", &foreground.cells, |cells| connected(cells));
    from_state(criterion, "objects/30 frames", &finder, |finder| from_fn(|| finder.pop(true)).count());
    from_fn(|| finder.pop(true)).collect()
}

fn masks(criterion: &mut Criterion, frames: &[Found]) {
    let frames: Vec<_> = frames.iter().cloned().zip((0..).map(picture)).collect();
    let cut_all = |frames: &mut Vec<(Found, Raster<[u8; 3]>)>| {
        let mut cutter = Cutter::new(SIZE.0, SIZE.1, RATE, true, 1).unwrap();
        frames.drain(..).for_each(|(found, image)| cutter.push(found, image).unwrap());
        from_fn(|| cutter.pop(true)).last().unwrap()
    };
    from_state(criterion, "masks/30 frames", &frames, cut_all);

    let (last, small) = (cut_all(&mut frames.clone()), picture(FRAMES - 1).map(|pixel| pixel[1]));
    let full = Raster::from_fn(4 * small.width(), 4 * small.height(), |x, y| small[(x / 4, y / 4)]);
    from_state(criterion, "masks/edges", &vec![0; full.cells().len()], |mask| {
        edges::draw(&[(&last.objects[0].blob, 1)], &small, full.cells(), full.width(), mask)
    });
    let (plane, warp) =
        (small.map(|&level| f32::from(level)), Warp::along(Motion::default().shifted(scene::WALK / 3.0)));
    from_state(criterion, "masks/warp", &plane, |target| warp.fill([target], &plane, |value| [value]));
    from_state(criterion, "masks/blur", &plane, Raster::blur);
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    motion(&mut criterion);
    let frames = objects(&mut criterion);
    masks(&mut criterion, &frames);
    criterion.final_summary();
}
