//! The constellation check between two views of one object, and between views of two.

use std::f32::consts::TAU;

use criterion::{BatchSize, Criterion, Throughput};
use dotsrs_core::geometry::Vec2;
use dotsrs_core::matching::{Match, Patch, check_constellation};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// Matches of which `right_share` follow one shift, with a fifth of the patches on the background.
fn matches(count: usize, right_share: f64) -> Vec<Match> {
    let mut rng = SmallRng::seed_from_u64(0);
    let patch = |rng: &mut SmallRng| Patch {
        position: Vec2::new(rng.random_range(0.0..250.0), rng.random_range(0.0..250.0)),
        size: rng.random_range(2.0..10.0),
        angle: rng.random_range(0.0..TAU),
        foreground: rng.random_bool(0.8),
    };
    let one = |_| {
        let query = patch(&mut rng);
        let shifted = Patch { position: query.position.add_scalar(rng.random_range(19.0..21.0)), ..query };
        Match::filtered(query, if rng.random_bool(right_share) { shifted } else { patch(&mut rng) })
    };
    (0..count).map(one).collect()
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("constellation");
    for count in [150, 1500] {
        for (name, right_share) in [("same", 0.5), ("different", 0.0)] {
            let matches = matches(count, right_share);
            group.throughput(Throughput::Elements(count as u64));
            group.bench_function(format!("{name}/{count}"), |bencher| {
                bencher.iter_batched_ref(|| matches.clone(), |copy| check_constellation(copy), BatchSize::SmallInput);
            });
        }
    }
    group.finish();
    criterion.final_summary();
}
