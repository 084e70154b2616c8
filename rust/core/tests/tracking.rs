//! The core from flow to masks, on a scene whose motion is known exactly.

mod scene;

use std::iter::from_fn;

use dotsrs_core::finder::ObjectFinder;
use dotsrs_core::found::MOST_OBJECTS;
use dotsrs_core::geometry::Vec2;
use dotsrs_core::masks::Cutter;
use dotsrs_core::tracking::MotionTracker;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use scene::{PAN, RATE, SIZE, WALK, measure, picture, square, steps};

#[test]
fn the_segments_are_the_two_motions_and_the_camera_is_the_wider() {
    for (frame, step) in steps(12).0.iter().enumerate().skip(2) {
        let center = square(frame).center();
        assert!((step.camera.flow(center) - PAN).norm() < 0.02);
        for motion in [PAN, WALK] {
            assert!(step.segments.iter().any(|segment| (segment.motion.flow(center) - motion).norm() < 0.1));
        }
        // Pruned by segment, compositions on the square's edge follow one side, not the mean of both.
        let pure = step.compositions.iter().filter(|c| [PAN, WALK].iter().any(|flow| (c.flow - flow).norm() < 0.3));
        assert!(pure.count() * 100 >= step.compositions.len() * 95);
    }
}

#[test]
fn the_square_is_one_object_and_its_mask_is_exact() {
    let mut finder = ObjectFinder::new(SIZE.0, SIZE.1, RATE, true, MOST_OBJECTS).unwrap();
    let mut cutter = Cutter::new(SIZE.0, SIZE.1, RATE, true, 2).unwrap();
    steps(20).0.into_iter().for_each(|step| finder.push(step).unwrap());
    from_fn(|| finder.pop(true)).enumerate().for_each(|(frame, found)| cutter.push(found, picture(frame)).unwrap());
    let frames: Vec<_> = from_fn(|| cutter.pop(true)).collect();
    assert_eq!(frames.len(), 20);
    for (frame, found) in frames.iter().enumerate() {
        let [object] = &found.objects[..] else { panic!("{} objects in frame {frame}", found.objects.len()) };
        let both = object.blob.area_in(&square(frame));
        assert_eq!(object.id, 1);
        assert!(both / (object.blob.area + square(frame).area() - both) > 0.98);
    }
}

#[test]
fn wild_measurements_upset_nothing() {
    let wild = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1e30, 0.0, 50.0];
    let mut rng = SmallRng::seed_from_u64(0);
    let mut tracker = MotionTracker::new(SIZE.0, SIZE.1, Some(3)).unwrap();
    let mut finder = ObjectFinder::new(SIZE.0, SIZE.1, RATE, false, 2).unwrap();
    let mut cutter = Cutter::new(SIZE.0, SIZE.1, RATE, false, 1).unwrap();
    for frame in 0..30 {
        let (mut arrivals, mut corners, brightness) = measure(&tracker, frame);
        let mut spoilt = |value: f32| if rng.random_bool(0.1) { wild[rng.random_range(0..wild.len())] } else { value };
        arrivals.iter_mut().for_each(|arrival| arrival.position = arrival.position.map(&mut spoilt));
        corners.iter_mut().step_by(7).for_each(|strength| *strength = spoilt(*strength));
        let step = tracker.step(spoilt(frame as f32 / RATE).into(), &arrivals, 1.0, &corners, brightness).unwrap();
        assert!(step.camera.apply(Vec2::zeros()).iter().all(|at| at.is_finite()));
        finder.push(step.into()).unwrap();
        cutter.push(finder.pop(false).unwrap(), picture(frame)).unwrap();
        assert!(cutter.pop(false).unwrap().objects.len() <= 2);
    }
}
