//! The grid cut against petgraph's maximum flow, and against trying every labelling.

use dotsrs_core::Error;
use dotsrs_core::mincut::{GridCut, MAX_COST};
use petgraph::algo::dinics;
use petgraph::graph::{DiGraph, NodeIndex};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

struct Grid {
    width: usize,
    height: usize,
    unary: Vec<i32>,
    right: Vec<i32>,
    down: Vec<i32>,
}

impl Grid {
    fn random(rng: &mut SmallRng, longest_side: usize, most_unary: i32, most_cost: i32) -> Self {
        let (width, height) = (rng.random_range(1..=longest_side), rng.random_range(1..=longest_side));
        let mut draw = |least, most| (0..width * height).map(|_| rng.random_range(least..=most)).collect();
        let unary = draw(-most_unary, most_unary);
        Self { width, height, unary, right: draw(0, most_cost), down: draw(0, most_cost) }
    }

    fn edges(&self) -> impl Iterator<Item = (usize, usize, i64)> {
        let pixels = self.unary.len();
        let across = (0..pixels).filter(|p| (p + 1) % self.width != 0).map(|p| (p, p + 1, self.right[p].into()));
        across.chain((0..pixels - self.width).map(|p| (p, p + self.width, self.down[p].into())))
    }

    fn energy(&self, labels: &[bool]) -> i64 {
        let unaries = self.unary.iter().zip(labels).map(|(&u, &label)| i64::from(if label { -u } else { u }).max(0));
        unaries.chain(self.edges().filter(|&(a, b, _)| labels[a] != labels[b]).map(|(_, _, cost)| cost)).sum()
    }

    fn reference_flow(&self) -> i64 {
        let (source, sink) = (self.unary.len(), self.unary.len() + 1);
        let terminals = self.unary.iter().enumerate().flat_map(|(p, &u)| [(source, p, u), (p, sink, -u)]);
        let edges = terminals
            .map(|(a, b, capacity)| (a, b, i64::from(capacity)))
            .chain(self.edges().flat_map(|(a, b, cost)| [(a, b, cost), (b, a, cost)]))
            .map(|(a, b, capacity)| (a, b, capacity.max(0) as u64));
        let graph = DiGraph::<(), u64, usize>::from_edges(edges);
        dinics(&graph, NodeIndex::new(source), NodeIndex::new(sink)).0 as i64
    }

    fn solve(&self, solver: &mut GridCut) -> (i64, Vec<bool>) {
        let mut labels = vec![true; self.unary.len()];
        (solver.solve(self.width, self.height, &self.unary, &self.right, &self.down, &mut labels).unwrap(), labels)
    }
}

#[test]
fn flow_and_energy_equal_an_independent_maximum_flow() {
    let mut rng = SmallRng::seed_from_u64(0);
    let mut solver = GridCut::default();
    for (most_unary, most_cost) in [(1, 1), (3, 9), (300, 0), (300, 80), (300, 300), (100, 900), (MAX_COST, MAX_COST)] {
        for round in 0..60 {
            let mut grid = Grid::random(&mut rng, 24, most_unary, most_cost);
            if round % 2 == 0 {
                // Sources above and sinks below make long paths.
                let half = grid.unary.len() / 2;
                grid.unary.iter_mut().enumerate().for_each(|(p, u)| *u = if p < half { u.abs() } else { -u.abs() });
            }
            let (flow, labels) = grid.solve(&mut solver);
            assert_eq!(flow, grid.reference_flow());
            assert_eq!(flow, grid.energy(&labels));
        }
    }
}

#[test]
fn ties_go_to_the_background() {
    let mut rng = SmallRng::seed_from_u64(1);
    for _ in 0..300 {
        let grid = Grid::random(&mut rng, 3, 2, 2);
        let pixels = grid.unary.len();
        let best = (0..1 << pixels)
            .map(|bits| (0..pixels).map(|p| bits >> p & 1 == 1).collect::<Vec<_>>())
            .min_by_key(|labels| (grid.energy(labels), labels.iter().filter(|&&label| label).count()));
        assert_eq!(Some(grid.solve(&mut GridCut::default()).1), best);
    }
}

#[test]
fn the_largest_costs_do_not_overflow() {
    let most = vec![MAX_COST; 81];
    let mut grid = Grid { width: 9, height: 9, unary: most.clone(), right: most.clone(), down: most };
    grid.unary[40] = -MAX_COST;
    assert_eq!(grid.solve(&mut GridCut::default()), (MAX_COST.into(), vec![true; 81]));
}

#[test]
fn an_empty_grid_costs_nothing() {
    for (width, height) in [(0, 0), (usize::MAX, 0), (0, 5)] {
        assert_eq!(GridCut::default().solve(width, height, &[], &[], &[], &mut []), Ok(0));
    }
}

#[test]
fn bad_input_is_named() {
    let solve = |width, unary: &[i32], right: &[i32], down: &[i32], labels| {
        GridCut::default().solve(width, 2, unary, right, down, &mut vec![false; labels])
    };
    let fine = &[1, 1];
    assert_eq!(solve(usize::MAX, fine, fine, fine, 2), Err(Error::Shape("unary")));
    assert_eq!(solve(1, fine, &[1], fine, 2), Err(Error::Shape("right")));
    assert_eq!(solve(1, fine, fine, fine, 3), Err(Error::Shape("foreground")));
    assert_eq!(solve(1, &[i32::MIN, 1], fine, fine, 2), Err(Error::Range("unary")));
    assert_eq!(solve(1, fine, &[-1, 1], fine, 2), Err(Error::Range("right")));
    assert_eq!(solve(1, fine, fine, &[MAX_COST + 1, 1], 2), Err(Error::Range("down")));
}
