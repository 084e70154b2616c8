//! The grid cut on problems like those of a mask: a few objects in a wide background, with noisy evidence.

use criterion::{Criterion, Throughput};
use dotsrs_core::mincut::GridCut;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// Centre x, centre y and radius, in picture heights.
const OBJECTS: [(f32, f32, f32); 3] = [(0.5, 0.5, 0.22), (1.1, 0.6, 0.12), (1.5, 0.3, 0.05)];
/// The side, in pixels, of the patches that share an error, as they do in dense flow.
const PATCH: usize = 8;

/// Unaries of mean `±evidence`, and edge costs that drop at the objects' outlines.
fn problem(width: usize, height: usize, evidence: i32) -> [Vec<i32>; 3] {
    let mut rng = SmallRng::seed_from_u64(0);
    let inside = |pixel: usize| {
        let (x, y) = ((pixel % width) as f32 / height as f32, (pixel / width) as f32 / height as f32);
        OBJECTS.iter().any(|&(cx, cy, radius)| (x - cx).hypot(y - cy) < radius)
    };
    let pixels = 0..width * height;
    let errors: Vec<i32> = pixels.clone().map(|_| rng.random_range(-90..=90)).collect();
    let unary = pixels.clone().map(|pixel| {
        let error = errors[pixel / width / PATCH * width + pixel % width / PATCH] + rng.random_range(-120..=120);
        error + if inside(pixel) { evidence } else { -evidence }
    });
    let unary = unary.collect();
    let [right, down] = [1, width].map(|step| {
        let most = |pixel| if inside(pixel) == inside(pixel + step) { 500 } else { 150 };
        pixels.clone().map(|pixel| rng.random_range(20..=most(pixel))).collect()
    });
    [unary, right, down]
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("mincut");
    for (width, height) in [(214, 120), (427, 240)] {
        for (name, evidence) in [("clear", 120), ("noisy", 70), ("faint", 30)] {
            let [unary, right, down] = problem(width, height, evidence);
            let (mut solver, mut foreground) = (GridCut::default(), vec![false; unary.len()]);
            group.throughput(Throughput::Elements(unary.len() as u64));
            group.bench_function(format!("{name}/{width}x{height}"), |bencher| {
                bencher.iter(|| solver.solve(width, height, &unary, &right, &down, &mut foreground).unwrap());
            });
        }
    }
    group.finish();
    criterion.final_summary();
}
