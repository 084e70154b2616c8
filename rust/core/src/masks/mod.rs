//! Pixel masks for the tracked objects: the motion segmentation of Ulges and Breuel, one object at a time.

mod colours;
mod distance;
pub mod edges;
mod layers;
mod smoothness;
mod window;

use std::collections::{BTreeMap, VecDeque};

use colours::Histogram;
use layers::Layer;
use smoothness::Smoothness;
use window::Window;

use crate::finder::Found;
use crate::foreground::backdrop::{Backdrop, Change};
use crate::foreground::{self, CELL};
use crate::geometry::{Rect, Vec2};
use crate::motion::{Motion, Sample};
use crate::objects::blobs::{Blob, connected};
use crate::objects::roster::Object;
use crate::raster::Raster;
use crate::t;
use crate::tracking::spacing;

struct Sketch {
    window: Window,
    /// Pixels inside the coarse outline.
    depth: Raster<f32>,
    radius: f32,
    colours: Histogram,
}

struct Shot {
    found: Found,
    image: Raster<[u8; 3]>,
    channels: [Raster<f32>; 3],
    bins: Raster<u16>,
    sketches: Vec<Sketch>,
}

struct Memory {
    window: Window,
    belief: Raster<f32>,
    colours: Histogram,
}

/// tmp
pub struct Cutter {
    frames: VecDeque<Shot>,
    next: usize,
    ahead: usize,
    memories: BTreeMap<u64, Memory>,
    smoothness: Smoothness,
    backdrop: Backdrop<3>,
    change: Change,
    /// tmp
    pub debug: Vec<Raster<f32>>,
}

impl Cutter {
    /// tmp
    pub fn new(size: Vec2, rate: f32, look_ahead: bool) -> Self {
        let ahead = if look_ahead { t!("MAHEAD", 8.0) as usize } else { 0 };
        Self {
            frames: VecDeque::new(),
            next: 0,
            ahead,
            memories: BTreeMap::new(),
            smoothness: Smoothness::default(),
            backdrop: Backdrop::new(foreground::shape(size), CELL, rate),
            change: Change::default(),
            debug: Vec::new(),
        }
    }

    /// tmp
    pub fn push(&mut self, found: Found, image: Raster<[u8; 3]>) {
        let bins = colours::bins(&image);
        let sketches = found
            .objects
            .iter()
            .map(|object| {
                let radius = (if object.blob.area > 0.0 { object.blob.area } else { object.rect.area() / 2.0 }).sqrt()
                    * CELL
                    / 2.0;
                let margin = t!("MMARGIN0", 8.0) + t!("MMARGIN", 0.6) * radius;
                let cells = Window::covering(&object.rect.union(&object.blob.rect).grown(margin / CELL), found.shape);
                let window = Window::covering(
                    &Rect { min: cells.origin() * CELL, max: (cells.origin() + cells.size()) * CELL },
                    image.shape(),
                );
                let mut shape = Raster::filled(found.shape.0, found.shape.1, false);
                object.blob.paint(&mut shape, true);
                let depth = distance::depth(&cells.crop(&shape)).map(|depth| depth * CELL);
                let depth = Window { left: 0, top: 0, ..window }.enlarge(&depth, CELL);
                let (inset, soft) = (t!("MINSET", 1.0), t!("MSOFT", 4.0));
                let colours =
                    Histogram::of(&window.crop(&bins), &depth.map(|depth| ((depth - inset) / soft).clamp(-1.0, 1.0)));
                Sketch { window, depth, radius, colours }
            })
            .collect();
        let channels = [0, 1, 2].map(|c| image.map(|&pixel| colours::channels(pixel)[c]));
        self.frames.push_back(Shot { found, image, channels, bins, sketches });
    }

    /// tmp
    pub fn pop(&mut self, ended: bool) -> Option<Found> {
        if self.next + if ended { 0 } else { self.ahead } >= self.frames.len() {
            return None;
        }
        let shot = &self.frames[self.next];
        let (width, height) = shot.image.shape();
        let step = &shot.found.judged.step;
        if step.starts_shot {
            self.backdrop.clear();
        }
        self.backdrop.compare(&step.camera, &shot.channels, &mut self.change);
        let mut changed = self.change.vote.clone();
        let negative = t!("MBNEG", 1.0);
        changed.combine(&self.change.trust, |vote, trust| vote * trust * if vote < 0.0 { negative } else { 1.0 });
        self.memories.retain(|id, _| shot.found.objects.iter().any(|object| object.id == *id));
        let mut best = Raster::filled(width, height, (f32::MIN, usize::MAX));
        self.debug = vec![Raster::filled(width, height, 0.0); if t!("MDEBUG", 0.0) > 0.0 { 7 } else { 0 }];
        for index in 0..shot.found.objects.len() {
            let (inside, evidence) = self.cut(index, &changed);
            let window = self.frames[self.next].sketches[index].window;
            for y in 0..window.height {
                for x in (0..window.width).filter(|&x| inside[(x, y)]) {
                    let best = &mut best[(x + window.left, y + window.top)];
                    if evidence[(x, y)] > best.0 {
                        *best = (evidence[(x, y)], index);
                    }
                }
            }
        }
        let shot = &self.frames[self.next];
        let mut found = shot.found.clone();
        let mut blobs = vec![Blob::default(); found.objects.len()];
        for y in 0..height {
            for x in 0..width {
                if let Some(blob) = blobs.get_mut(best[(x, y)].1) {
                    blob.add(crate::objects::blobs::Run { y, start: x, end: x + 1 });
                }
            }
        }
        let mut covered = found.covered.clone();
        for (x, y) in blobs.iter().flat_map(Blob::cells) {
            covered[(x / 2, y / 2)] = true;
        }
        self.backdrop.learn(&covered);
        found.objects = found
            .objects
            .iter()
            .zip(blobs)
            .filter(|(_, blob)| blob.area > 0.0)
            .map(|(object, blob)| Object { id: object.id, rect: blob.rect, blob })
            .collect();
        (found.shape, found.cell) = ((width, height), 1.0);
        if self.next == 4 {
            self.frames.pop_front();
        } else {
            self.next += 1;
        }
        Some(found)
    }

    /// The layers of an object and of the background into the frame `offset` away, if that is of the same shot.
    fn layers(&self, index: usize, offset: isize, side: &Raster<f32>) -> Option<(Layer, Layer, &Shot)> {
        let there = self.next.checked_add_signed(offset).filter(|&there| there <= self.next + self.ahead)?;
        let (shot, other) = (&self.frames[self.next], self.frames.get(there)?);
        let mut camera = Motion::default();
        for between in self.frames.range(self.next.min(there) + 1..=self.next.max(there)) {
            let step = &between.found.judged.step;
            camera = Some(step.camera.after(&camera)).filter(|_| !step.starts_shot)?;
        }
        let camera = if offset < 0 { camera.inverse() } else { camera };
        let (window, judged, others) =
            (shot.sketches[index].window, &shot.found.judged, &other.found.judged.step.points);
        let bounds = Rect { min: window.origin(), max: window.origin() + window.size() };
        let (mut own, mut rest) = (Vec::new(), Vec::new());
        for (point, verdict) in
            judged.step.points.iter().zip(&judged.verdicts).filter(|(point, _)| bounds.contains(point.position))
        {
            let Ok(same) = others.binary_search_by_key(&point.id, |other| other.id) else { continue };
            let sample = Sample {
                from: point.position,
                to: others[same].position,
                weight: verdict.weight * verdict.moving.abs(),
            };
            match (side[side.nearest(point.position - window.origin())] > 0.0, verdict.moving > 0.0) {
                (true, true) => own.push(sample),
                (false, false) => rest.push(sample),
                _ => {}
            }
        }
        let spacing = spacing(judged.step.size);
        Some((
            Layer::of_object(window, camera, &own, spacing),
            Layer::of_background(window, camera, &rest, spacing),
            other,
        ))
    }

    fn cut(&mut self, index: usize, changed: &Raster<f32>) -> (Raster<bool>, Raster<f32>) {
        let shot = &self.frames[self.next];
        let (object, sketch) = (&shot.found.objects[index], &shot.sketches[index]);
        let window = sketch.window;
        let (bins, here) = (window.crop(&shot.bins), window.crop(&shot.channels[0]));
        let judged = &shot.found.judged;
        let mut speeds: Vec<f32> = judged
            .step
            .points
            .iter()
            .zip(&judged.verdicts)
            .filter(|(p, v)| v.moving > 0.0 && object.rect.contains(p.position / CELL))
            .map(|(_, v)| v.velocity.norm())
            .collect();
        let speed = crate::statistics::quantile(&mut speeds, 0.5).unwrap_or(1.0);
        let span = (t!("MSPAN", 3.0) / speed).round().clamp(1.0, 4.0) as isize;
        let (mut own, mut rest) = (window.filled(60.0), window.filled(60.0));
        for offset in [-span, span] {
            if let Some((object, background, other)) = self.layers(index, offset, &sketch.depth) {
                object.compare(&here, &other.channels[0], &mut own);
                background.compare(&here, &other.channels[0], &mut rest);
            }
        }
        let mut motion = layers::vote(own, &rest);
        motion.combine(&rest, |vote, rest| if rest >= 29.0 { 0.0 } else { vote });
        let memory = self.memories.get(&object.id);
        let past = memory
            .zip(self.layers(index, -1, &sketch.depth))
            .map(|(memory, (layer, _, _))| layer.fetch(&memory.belief, memory.window.origin(), -1.0));
        let mut pooled = memory.map(|memory| memory.colours.clone()).unwrap_or_default();
        for later in self.frames.range(self.next..).take(self.ahead + 1) {
            if let Some(place) = later.found.objects.iter().position(|other| other.id == object.id) {
                pooled.blend(1.0, &later.sketches[place].colours, t!("MFUT", 1.0));
            }
        }
        let (reach_in, reach_out) =
            (t!("MIN0", 3.0) + t!("MIN1", 0.1) * sketch.radius, t!("MOUT0", 3.0) + t!("MOUT1", 0.2) * sketch.radius);
        let (w_in, w_out, bias) = (t!("WIN", 0.3), t!("WOUT", 0.35), t!("WBIAS", -0.2));
        let mut base = sketch.depth.map(|&depth| {
            bias + if depth > 0.0 { w_in * (depth / reach_in).min(1.0) } else { w_out * depth / reach_out }
        });
        let place = base.clone();
        let moving = window.enlarge(&shot.found.moving, CELL);
        let changed = window.enlarge(changed, CELL);
        let add =
            |sum: &mut Raster<f32>, term: &Raster<f32>, weight: f32| sum.combine(term, |sum, term| sum + weight * term);
        add(&mut base, &moving, t!("WMOVE", 0.0));
        add(&mut base, &motion, t!("WMOTION", 3.5));
        add(&mut base, &changed, t!("WBACK", 1.5));
        if let Some(past) = &past {
            add(&mut base, past, t!("WTIME", 0.6));
        }
        for (_, other) in shot.sketches.iter().enumerate().filter(|(other, _)| *other != index) {
            let (left, top) = (window.left.max(other.window.left), window.top.max(other.window.top));
            let (right, bottom) = (
                (window.left + window.width).min(other.window.left + other.window.width),
                (window.top + window.height).min(other.window.top + other.window.height),
            );
            for (x, y) in (top..bottom).flat_map(|y| (left..right).map(move |x| (x, y))) {
                let at = (x - window.left, y - window.top);
                if other.depth[(x - other.window.left, y - other.window.top)] > sketch.depth[at] {
                    base[at] -= t!("WOTHER", 4.0);
                }
            }
        }
        self.smoothness
            .measure(&window.crop(&shot.image), t!("WSMOOTH", 6.0) * (sketch.radius / 40.0).powf(t!("WSMP", 0.5)));
        let (mut evidence, mut inside) = (base.clone(), window.filled(false));
        let mut side = base.map(|value| value.clamp(-1.0, 1.0));
        let mut current = Histogram::default();
        let (mut colour, mut local) = (base.clone(), window.filled(0.0));
        for turn in 0..t!("MTURNS", 2.0) as usize {
            let mut model = pooled.clone();
            model.blend(1.0, &current, t!("MCUR", 4.0));
            let (hi, lo) = (t!("CHI", 3.0), t!("CLO", 3.0));
            colour = model.odds(&bins).map(|odds| odds.clamp(-lo, hi));
            evidence = base.clone();
            add(&mut evidence, &colour, t!("WCOLOUR", 0.8));
            if t!("WLOCAL", 0.7) > 0.0 && (turn == 0 || t!("MRELOCAL", 0.0) > 0.0) {
                local = colours::local_vote(&bins, &side, (t!("MLPITCH", 0.6) * sketch.radius).max(10.0));
            }
            add(&mut evidence, &local, t!("WLOCAL", 0.7));
            inside = self.smoothness.cut(&evidence);
            let parts = connected(&inside);
            let largest = parts.iter().map(|part| part.area).fold(0.0, f32::max);
            let core = parts
                .iter()
                .filter(|part| part.area >= t!("MPART", 0.1) * largest)
                .fold(Rect::EMPTY, |rect, part| rect.union(&part.rect));
            for part in parts.iter().filter(|part| part.rect.gap(&core) > t!("MGAP", 0.2) * part.area.sqrt()) {
                part.paint(&mut inside, false);
            }
            side = inside.map(|&inside| if inside { 1.0 } else { -1.0 });
            current = Histogram::of(&bins, &side);
        }
        for (out, term) in self.debug.iter_mut().zip([
            &place,
            &moving,
            &motion,
            &changed,
            &colour.map(|c| c / 3.0),
            &local,
            &evidence.map(|c| c / 3.0),
        ]) {
            (0..window.height)
                .for_each(|y| out.row_mut(y + window.top)[window.left..][..window.width].copy_from_slice(term.row(y)));
        }
        let mut colours = memory.map(|memory| memory.colours.clone()).unwrap_or_default();
        colours.blend(t!("MCKEEP", 0.92), &current, 1.0);
        let mut belief = side;
        let soft = t!("MBSOFT", 0.5);
        belief.combine(&evidence, |side, evidence| side + soft * ((evidence / 2.0).clamp(-1.0, 1.0) - side));
        if let Some(past) = &past {
            let keep = t!("MBKEEP", 0.5);
            belief.combine(past, |now, past| now + keep * (past - now));
        }
        self.memories.insert(object.id, Memory { window, belief, colours });
        (inside, evidence)
    }
}
