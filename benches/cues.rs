//! The descriptors, at the sizes that one glimpse of an object needs.

use criterion::{Criterion, criterion_group, criterion_main};
use dotsrs_core::cues::{direction_histograms, distance_grid, localized_histograms};
use dotsrs_core::geometry::Vec2;
use dotsrs_core::raster::Raster;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

fn cues(criterion: &mut Criterion) {
    let mut rng = SmallRng::seed_from_u64(0);
    let dots: Vec<_> = (0..100).map(|_| Vec2::new(rng.random(), rng.random()).add_scalar(-0.5)).collect();
    let image = Raster::from_fn(96, 96, |_, _| rng.random());
    let [xs, ys] = [(); 2].map(|()| Raster::from_fn(160, 120, |_, _| rng.random_range(-1.0..1.0)));

    criterion.bench_function("distance_grid/100 dots", |bench| bench.iter(|| distance_grid(&dots, 30)));
    criterion.bench_function("localized_histograms/100 points", |bench| {
        let points = || dots.iter().map(|dot| dot.add_scalar(0.5) * 96.0);
        bench.iter(|| points().map(|point| localized_histograms(&image, point)).collect::<Vec<_>>());
    });
    criterion.bench_function("direction_histograms/160x120", |bench| bench.iter(|| direction_histograms(&xs, &ys, 8)));
}

criterion_group!(benches, cues);
criterion_main!(benches);
