//! Seeded properties of the small kernels, each against the plainest way to the same answer.

use dotsrs_core::blobs::connected;
use dotsrs_core::field::Field;
use dotsrs_core::geometry::{Rect, Vec2};
use dotsrs_core::motion::{AFFINE, CONSTANT, HOMOGRAPHY, Motion, SIMILARITY, Sample};
use dotsrs_core::neighbours::Neighbours;
use dotsrs_core::raster::Raster;
use dotsrs_core::warp::Warp;
use nalgebra::Matrix3;
use petgraph::unionfind::UnionFind;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

const SIZE: Vec2 = Vec2::new(400.0, 240.0);

fn cases() -> impl Iterator<Item = SmallRng> {
    (0..50).map(SmallRng::seed_from_u64)
}

fn within(rng: &mut SmallRng, reach: f32) -> Vec2 {
    Vec2::from_fn(|_, _| rng.random_range(-reach..reach))
}

fn place(rng: &mut SmallRng) -> Vec2 {
    SIZE.map(|side| rng.random_range(0.0..side))
}

/// A small motion with so many `parameters`.
fn motion(rng: &mut SmallRng, parameters: usize) -> Motion {
    let mut part = |from: usize, reach: f32| if parameters >= from { within(rng, reach) } else { Vec2::zeros() };
    let (shift, turn, shear, tilt) = (part(2, 2.0), part(4, 0.004), part(6, 0.003), part(8, 5e-6));
    let (a, b, c, d) = (1.0 + turn.x + shear.x, shear.y - turn.y, shear.y + turn.y, 1.0 + turn.x - shear.x);
    Motion(Matrix3::new(a, b, shift.x, c, d, shift.y, tilt.x, tilt.y, 1.0))
}

fn recovers<const N: usize>() {
    for mut rng in cases() {
        let truth = motion(&mut rng, N);
        let samples: Vec<_> = (0..300)
            .map(|index| {
                let (from, miss) = (place(&mut rng), within(&mut rng, if index % 4 == 0 { 40.0 } else { 0.1 }));
                Sample { from, to: truth.apply(from) + miss, weight: 1.0 }
            })
            .collect();
        let fitted = Motion::default().fitted::<N>(&samples, 4.0).fitted::<N>(&samples, 0.5);
        let worst = samples.iter().map(|s| fitted.residual(s.from, truth.apply(s.from))).fold(0.0, f32::max).sqrt();
        assert!(worst < 0.08, "{N} parameters miss by {worst} pixels");
    }
}

#[test]
fn each_motion_is_recovered_among_outliers() {
    recovers::<CONSTANT>();
    recovers::<SIMILARITY>();
    recovers::<AFFINE>();
    recovers::<HOMOGRAPHY>();
}

#[test]
fn a_fit_to_degenerate_samples_stays_finite() {
    let at = Vec2::new(10.0, 20.0);
    let one = Sample { from: at, to: at + Vec2::x(), weight: 1.0 };
    for samples in [vec![], vec![one], vec![one; 9], vec![one, Sample { to: at * f32::NAN, ..one }]] {
        assert!(Motion::default().fitted::<HOMOGRAPHY>(&samples, 1.0).0.iter().all(|entry| entry.is_finite()));
    }
}

#[test]
fn a_motion_in_other_coordinates_moves_the_same_places() {
    for mut rng in cases() {
        let (motion, at) = (motion(&mut rng, HOMOGRAPHY), place(&mut rng));
        let change = Motion::enlarging(within(&mut rng, 0.5).add_scalar(2.0));
        assert!((motion.seen_through(&change).apply(change.apply(at)) - change.apply(motion.apply(at))).norm() < 0.01);
    }
}

#[test]
fn neighbours_are_those_that_a_full_search_finds() {
    let mut neighbours = Neighbours::default();
    for mut rng in cases() {
        let positions: Vec<_> =
            (0..rng.random_range(0..300)).map(|_| place(&mut rng) + within(&mut rng, 30.0)).collect();
        neighbours.rebuild(SIZE, rng.random_range(5.0..50.0), positions.iter().copied());
        let (center, radius, mut found) = (place(&mut rng), rng.random_range(1.0..80.0), Vec::new());
        neighbours.within(center, radius, |index, _| found.push(index));
        found.sort_unstable();
        assert_eq!(
            found,
            (0..positions.len()).filter(|&i| (positions[i] - center).norm() <= radius).collect::<Vec<_>>()
        );
    }
}

#[test]
fn blobs_are_the_connected_components() {
    for mut rng in cases() {
        let (width, height) = (rng.random_range(1..20), rng.random_range(1..20));
        let cells = Raster::from_fn(width, height, |_, _| rng.random_bool(0.4));
        let set: Vec<_> = (0..width * height).map(|i| (i % width, i / width)).filter(|&at| cells[at]).collect();
        let pairs = || (0..set.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let mut components = UnionFind::new(set.len());
        for (a, b) in pairs().filter(|&(a, b)| set[a].0.abs_diff(set[b].0) <= 1 && set[a].1.abs_diff(set[b].1) <= 1) {
            components.union(a, b);
        }
        let mut labels = cells.map(|_| 0);
        connected(&cells).iter().zip(1..).for_each(|(blob, label)| blob.paint(&mut labels, label));
        assert_eq!(labels.map(|&label| label > 0), cells);
        assert!(pairs().all(|(a, b)| components.equiv(a, b) == (labels[set[a]] == labels[set[b]])));
    }
}

#[test]
fn a_warp_of_a_ramp_gives_the_ramp_at_the_mapped_place() {
    for mut rng in cases() {
        let (width, height, map) = (rng.random_range(1..90), rng.random_range(1..9), motion(&mut rng, HOMOGRAPHY));
        let ramp = |at: Vec2| 3.0 * at.x - 7.0 * at.y;
        let source = Raster::from_fn(width, height, |x, y| ramp(Vec2::new(x as f32, y as f32)));
        let (mut target, last) = (source.clone(), source.bounds().max.add_scalar(-1.0));
        Warp::along(map).fill([&mut target], &source, |value| [value]);
        for (x, y) in (0..width * height).map(|i| (i % width, i / width)) {
            let at = map.apply(Vec2::new(x as f32, y as f32)).sup(&Vec2::zeros()).inf(&last);
            assert!((target[(x, y)] - ramp(at)).abs() < 0.01);
        }
    }
}

#[test]
fn a_warp_reads_a_single_row_or_column() {
    for (width, height) in [(1, 1), (1, 5), (5, 1)] {
        let source = Raster::from_fn(width, height, |x, y| (1 + x + y) as f32);
        let mut target = Raster::filled(width, height, 0.0);
        Warp::along(Motion::default()).fill([&mut target], &source, |value| [value]);
        assert_eq!(target, source);
    }
}

#[test]
fn a_warp_along_no_real_map_gives_the_outside() {
    let (source, map) = (Raster::filled(5, 4, 1.0), Motion(Matrix3::repeat(f32::NAN)));
    let mut target = source.clone();
    Warp { outside: Some(9.0), ..Warp::along(map) }.fill([&mut target], &source, |value| [value]);
    assert_eq!(target, Raster::filled(5, 4, 9.0));
}

#[test]
fn a_blur_spreads_a_cell_and_keeps_the_sum() {
    let mut raster = Raster::from_fn(4, 3, |x, y| if (x, y) == (1, 1) { 16.0 } else { 0.0 });
    raster.blur();
    assert_eq!(raster.cells(), [1.0, 2.0, 1.0, 0.0, 2.0, 4.0, 2.0, 0.0, 1.0, 2.0, 1.0, 0.0]);
}

#[test]
fn a_field_follows_its_observations_and_renders_what_it_reads() {
    let (mut rng, mut field) = (SmallRng::seed_from_u64(0), Field::new(SIZE, 20.0));
    (0..5000).map(|_| place(&mut rng)).for_each(|at| field.add(at, [at.x], 1.0));
    field.settle(1, 1e-3);
    let [rendered] = field.rendered((200, 120), 2.0);
    for x in (30..170).step_by(10) {
        let at = Vec2::new(2.0 * x as f32 + 0.5, 100.5);
        assert!((field.at(at)[0] - at.x).abs() < 4.0);
        assert!((field.at(at)[0] - rendered[(x, 50)]).abs() < 0.01);
    }
}

#[test]
fn a_box_slid_over_another_covers_it_or_lies_within_it() {
    for mut rng in cases() {
        let [small, large] =
            [10.0, 50.0].map(|side| Rect::around(place(&mut rng), within(&mut rng, 5.0).add_scalar(side)));
        assert!((large.slid_over(&small).intersection(&small).area() - small.area()).abs() < 0.01);
        assert!((small.slid_over(&large).intersection(&large).area() - small.area()).abs() < 0.01);
    }
}
