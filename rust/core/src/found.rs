//! A frame with its objects: what the object finder and the mask cutter give.

use crate::foreground::movement::Judged;
use crate::geometry::Vec2;
use crate::objects::roster::Object;
use crate::raster::Raster;
use crate::tracking::segmentation::Segment;

/// The most objects in a frame. A mask has a byte for each pixel, and 0 is the background.
pub const MOST_OBJECTS: usize = u8::MAX as usize;

/// A frame with its objects, which lie on a map of square cells.
#[derive(Debug, Clone)]
pub struct Found {
    /// The frame's motion.
    pub judged: Judged,
    /// The objects, in order of id.
    pub objects: Vec<Object>,
    /// Pixels to a cell of the map.
    pub cell: f32,
    /// Where on the map the background cannot be seen. Only the object finder fills it in.
    pub covered: Raster<bool>,
    /// For each of the frame's points, the id of the object that it lies on, or 0.
    pub point_objects: Vec<u64>,
    /// The same for its compositions.
    pub composition_objects: Vec<u64>,
}

impl Found {
    /// The frame `judged`, with `objects` on a map of `shape` whose cells are `cell` pixels wide.
    pub fn new(judged: Judged, objects: Vec<Object>, shape: (usize, usize), cell: f32) -> Self {
        let mut places = Raster::filled(shape.0, shape.1, u8::MAX);
        objects.iter().zip(0..u8::MAX).for_each(|(object, place)| object.blob.paint(&mut places, place));
        let id_at = |position: Vec2| {
            let place = places[places.containing(position.add_scalar(0.5) / cell)];
            objects.get(usize::from(place)).map_or(0, |object| object.id)
        };
        let point_objects = judged.step.points.iter().map(|point| id_at(point.position)).collect();
        let composition_objects = judged.step.compositions.iter().map(|each| id_at(each.position)).collect();
        Self { judged, objects, cell, covered: Raster::default(), point_objects, composition_objects }
    }

    /// Whether most of a segment's compositions lie on no object.
    pub fn is_background(&self, segment: &Segment) -> bool {
        let compositions = self.judged.step.compositions.iter().zip(&self.composition_objects);
        let on_objects = compositions.filter(|&(composition, &id)| id != 0 && composition.segment == segment.id);
        2 * on_objects.count() <= segment.count
    }
}
