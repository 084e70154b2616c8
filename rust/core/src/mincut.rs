//! The minimum s-t cut of a 4-connected pixel grid.
//!
//! The method is that of Boykov and Kolmogorov (2004): search trees grow from the source and the sink, flow is sent
//! where they touch, and the trees are mended rather than grown anew. Two things suit it to masks. Before any tree
//! exists, a sweep there and back drains stray foreground evidence into the background around it. And the sink's roots
//! start passive, so clear background is never searched: the cut is known as soon as the source's tree cannot grow.

use std::collections::VecDeque;

use crate::{Error, Result};

/// The largest size of a unary or an edge cost. A pixel's unary and its four edges together must fit an `i32`.
pub const MAX_COST: i32 = 1 << 28;

/// One of a node's four edges. Opposite directions differ in the lowest bit.
type Direction = usize;
const RIGHT: Direction = 0;
const LEFT: Direction = 1;
const DOWN: Direction = 2;
const UP: Direction = 3;
const DIRECTIONS: [Direction; 4] = [RIGHT, LEFT, DOWN, UP];

const fn opposite(direction: Direction) -> Direction {
    direction ^ 1
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Tree {
    #[default]
    Free,
    Source,
    Sink,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum Parent {
    #[default]
    None,
    Terminal,
    Neighbour(u8),
}

#[derive(Debug, Clone, Copy, Default)]
struct Node {
    /// What can still flow to each neighbour.
    residual: [i32; 4],
    /// What can still flow from the source if positive, or to the sink if negative.
    excess: i32,
    /// The number of edges to the tree's root, which was right after `checked` augmentations.
    depth: u32,
    checked: u32,
    tree: Tree,
    parent: Parent,
    active: bool,
}

/// A min-cut solver that keeps its memory: it allocates only for a grid larger than any before.
///
/// ```
/// let mut foreground = [false; 3];
/// let energy = dotsrs_core::mincut::GridCut::default().solve(3, 1, &[9, -2, 9], &[5; 3], &[0; 3], &mut foreground)?;
/// assert_eq!((energy, foreground), (2, [true; 3]));
/// # Ok::<(), dotsrs_core::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct GridCut {
    /// The pixels between two rows of nodes without edges, so that every pixel has four neighbours.
    nodes: Vec<Node>,
    /// What to add to a node's index for each direction.
    steps: [isize; 4],
    active: VecDeque<usize>,
    orphans: VecDeque<usize>,
    augmentations: u32,
}

impl GridCut {
    /// Label each pixel so that the energy is least, and return that energy, which is also the maximum flow.
    ///
    /// All slices hold `width * height` values, row by row. A pixel with a positive `unary` pays it to be background,
    /// and one with a negative `unary` pays its size to be foreground. `right` and `down` are paid when a pixel's label
    /// differs from that neighbour's; those of the last column and the last row are not used. Of several best
    /// labellings, the one with the least foreground is given.
    ///
    /// # Errors
    /// If a slice has another length, an edge cost is negative, or a value's size is above [`MAX_COST`].
    pub fn solve(
        &mut self,
        width: usize,
        height: usize,
        unary: &[i32],
        right: &[i32],
        down: &[i32],
        foreground: &mut [bool],
    ) -> Result<i64> {
        check(width.checked_mul(height), unary, right, down, foreground)?;
        if unary.is_empty() {
            return Ok(0);
        }
        let pixels = width..width + unary.len();
        self.load(width, unary, right, down);
        pixels.clone().for_each(|node| self.drain(node, [RIGHT, DOWN]));
        pixels.clone().rev().for_each(|node| self.drain(node, [LEFT, UP]));
        pixels.clone().for_each(|node| self.plant(node));
        while let Some(node) = self.active.pop_front() {
            while let Some((from, direction)) = self.grow(node) {
                self.augment(from, direction);
                while let Some(orphan) = self.orphans.pop_front() {
                    self.adopt(orphan);
                }
            }
            self.nodes[node].active = false;
        }

        let mut flow = 0;
        for ((label, node), &unary) in foreground.iter_mut().zip(&self.nodes[pixels]).zip(unary) {
            *label = node.tree == Tree::Source;
            flow += i64::from(unary.max(0) - node.excess.max(0));
        }
        Ok(flow)
    }

    fn load(&mut self, width: usize, unary: &[i32], right: &[i32], down: &[i32]) {
        self.steps = [1, -1, width as isize, -(width as isize)];
        self.augmentations = 0;
        self.active.reserve(unary.len());
        self.orphans.reserve(unary.len());
        self.nodes.clear();
        self.nodes.reserve(unary.len() + 2 * width);
        self.nodes.resize(width, Node::default());
        for start in (0..unary.len()).step_by(width) {
            self.nodes.extend((0..width).map(|x| {
                let pixel = start + x;
                let residual = [
                    if x + 1 < width { right[pixel] } else { 0 },
                    if x > 0 { right[pixel - 1] } else { 0 },
                    if start + width < unary.len() { down[pixel] } else { 0 },
                    if start > 0 { down[pixel - width] } else { 0 },
                ];
                Node { residual, excess: unary[pixel], ..Node::default() }
            }));
        }
        self.nodes.resize(unary.len() + 2 * width, Node::default());
    }

    /// Hand what a node has from the source to the neighbours that the sweep reaches later.
    ///
    /// Moving excess along an edge, within its capacity, changes every cut by the same amount.
    #[inline(always)]
    fn drain(&mut self, node: usize, onward: [Direction; 2]) {
        if self.nodes[node].excess <= 0 {
            return;
        }
        for direction in onward {
            let next = self.neighbour(node, direction);
            let amount = self.nodes[node].excess.min(self.nodes[node].residual[direction]);
            self.push(node, direction, amount);
            self.nodes[node].excess -= amount;
            self.nodes[next].excess += amount;
        }
    }

    /// Make a node that is still joined to a terminal a root of that terminal's tree.
    fn plant(&mut self, index: usize) {
        let node = &mut self.nodes[index];
        if node.excess != 0 {
            node.parent = Parent::Terminal;
            node.tree = if node.excess > 0 { Tree::Source } else { Tree::Sink };
        }
        if node.excess > 0 {
            self.activate(index);
        }
    }

    /// Take a node's free neighbours into its tree, until an edge from the source's tree to the sink's turns up.
    fn grow(&mut self, node: usize) -> Option<(usize, Direction)> {
        let Node { tree, depth, checked, .. } = self.nodes[node];
        if tree == Tree::Free {
            return None;
        }
        for direction in DIRECTIONS {
            let (from, along) = self.edge_to_child(tree, node, direction);
            let index = self.neighbour(node, direction);
            if self.nodes[from].residual[along] == 0 {
                continue;
            }
            let next = &mut self.nodes[index];
            if next.tree == Tree::Free {
                (next.tree, next.parent) = (tree, Parent::Neighbour(opposite(direction) as u8));
                (next.depth, next.checked) = (depth + 1, checked);
                self.activate(index);
            } else if next.tree != tree {
                return Some((from, along));
            }
        }
        None
    }

    /// Fill the path through the edge that joins the trees. Nodes below an edge that is now full become orphans.
    fn augment(&mut self, from: usize, direction: Direction) {
        self.tick();
        let to = self.neighbour(from, direction);
        let amount = self.nodes[from].residual[direction]
            .min(self.bottleneck(Tree::Source, from))
            .min(self.bottleneck(Tree::Sink, to));
        self.push(from, direction, amount);
        self.send(Tree::Source, from, amount);
        self.send(Tree::Sink, to, amount);
    }

    #[inline(always)]
    fn bottleneck(&self, tree: Tree, mut node: usize) -> i32 {
        let mut least = i32::MAX;
        while let Some((parent, direction)) = self.parent(node) {
            let (from, along) = self.edge_to_child(tree, parent, direction);
            least = least.min(self.nodes[from].residual[along]);
            node = parent;
        }
        least.min(self.nodes[node].excess.abs())
    }

    #[inline(always)]
    fn send(&mut self, tree: Tree, mut node: usize, amount: i32) {
        while let Some((parent, direction)) = self.parent(node) {
            let (from, along) = self.edge_to_child(tree, parent, direction);
            self.push(from, along, amount);
            if self.nodes[from].residual[along] == 0 {
                self.nodes[node].parent = Parent::None;
                self.orphans.push_back(node);
            }
            node = parent;
        }
        let root = &mut self.nodes[node];
        root.excess -= root.excess.signum() * amount;
        if root.excess == 0 {
            root.parent = Parent::None;
            self.orphans.push_back(node);
        }
    }

    /// Give an orphan the neighbour nearest to a root as its parent, or else free it.
    fn adopt(&mut self, orphan: usize) {
        let tree = self.nodes[orphan].tree;
        let (mut least, mut parent) = (u32::MAX, Parent::None);
        for direction in DIRECTIONS {
            if self.could_be_parent(tree, orphan, direction)
                && let Some(depth) = self.rooted_depth(self.neighbour(orphan, direction))
                && depth < least
            {
                (least, parent) = (depth, Parent::Neighbour(direction as u8));
            }
        }
        if parent == Parent::None {
            self.release(tree, orphan);
        } else {
            let node = &mut self.nodes[orphan];
            (node.parent, node.depth, node.checked) = (parent, least + 1, self.augmentations);
        }
    }

    fn release(&mut self, tree: Tree, node: usize) {
        self.nodes[node].tree = Tree::Free;
        for direction in DIRECTIONS {
            let next = self.neighbour(node, direction);
            if self.could_be_parent(tree, node, direction) {
                self.activate(next);
            }
            if self.nodes[next].parent == Parent::Neighbour(opposite(direction) as u8) {
                self.nodes[next].parent = Parent::None;
                self.orphans.push_back(next);
            }
        }
    }

    /// A node's depth, unless it hangs from an orphan. The answer is noted along the path for the next orphan's sake.
    fn rooted_depth(&mut self, start: usize) -> Option<u32> {
        let (mut top, mut depth) = (start, 0);
        loop {
            let node = &self.nodes[top];
            match node.parent {
                Parent::None => return None,
                Parent::Neighbour(direction) if node.checked != self.augmentations => {
                    top = self.neighbour(top, direction.into());
                    depth += 1;
                }
                _ => break,
            }
        }
        self.nodes[top].checked = self.augmentations;
        depth += self.nodes[top].depth;
        let (mut node, mut remaining) = (start, depth);
        while node != top
            && let Some((parent, _)) = self.parent(node)
        {
            (self.nodes[node].depth, self.nodes[node].checked) = (remaining, self.augmentations);
            (node, remaining) = (parent, remaining - 1);
        }
        Some(depth)
    }

    /// Count an augmentation. When the count runs out, all notes of depth are dropped and it starts again.
    fn tick(&mut self) {
        if self.augmentations == u32::MAX {
            self.nodes.iter_mut().for_each(|node| (node.depth, node.checked) = (0, 0));
            self.augmentations = 0;
        }
        self.augmentations += 1;
    }

    fn could_be_parent(&self, tree: Tree, node: usize, direction: Direction) -> bool {
        let next = self.neighbour(node, direction);
        let (from, along) = self.edge_to_child(tree, next, opposite(direction));
        self.nodes[next].tree == tree && self.nodes[from].residual[along] > 0
    }

    /// The edge that carries flow between a parent and its child: away from the source, but towards the sink.
    fn edge_to_child(&self, tree: Tree, parent: usize, direction: Direction) -> (usize, Direction) {
        match tree {
            Tree::Source => (parent, direction),
            _ => (self.neighbour(parent, direction), opposite(direction)),
        }
    }

    /// A node's parent, and the direction from there to the node.
    fn parent(&self, node: usize) -> Option<(usize, Direction)> {
        let Parent::Neighbour(direction) = self.nodes[node].parent else { return None };
        let direction = Direction::from(direction) % DIRECTIONS.len();
        Some((self.neighbour(node, direction), opposite(direction)))
    }

    fn neighbour(&self, node: usize, direction: Direction) -> usize {
        node.wrapping_add_signed(self.steps[direction])
    }

    fn push(&mut self, from: usize, direction: Direction, amount: i32) {
        let to = self.neighbour(from, direction);
        self.nodes[from].residual[direction] -= amount;
        self.nodes[to].residual[opposite(direction)] += amount;
    }

    fn activate(&mut self, node: usize) {
        if !std::mem::replace(&mut self.nodes[node].active, true) {
            self.active.push_back(node);
        }
    }
}

fn check(pixels: Option<usize>, unary: &[i32], right: &[i32], down: &[i32], foreground: &[bool]) -> Result<()> {
    let inputs = [("unary", unary, -MAX_COST, MAX_COST), ("right", right, 0, MAX_COST), ("down", down, 0, MAX_COST)];
    for (name, values, least, most) in inputs {
        if Some(values.len()) != pixels {
            return Err(Error::Shape(name));
        }
        // Unlike `all`, a fold has no early exit and is vectorised.
        if !values.iter().fold(true, |fine, &value| fine & (least <= value) & (value <= most)) {
            return Err(Error::Range(name));
        }
    }
    if Some(foreground.len()) == pixels { Ok(()) } else { Err(Error::Shape("foreground")) }
}
