//! Which moves are known to work in a program, and routes that keep to them.

use std::collections::{BTreeSet, HashMap, VecDeque};

use crate::labs::hanoi::puzzle::{Move, Position, Tower};

/// Every position is tried up to this many disks.
const EXHAUSTIVE_DISKS: u32 = 4;

pub type Edge = (Position, Move);

pub struct Map {
    pub start: Position,
    /// The positions from which every move is to be tried.
    pub positions: BTreeSet<Position>,
    works: HashMap<Edge, bool>,
    /// Until the legal moves have been explored, a route may take an untried move.
    pub exploring: bool,
}

pub fn wins((position, step): Edge) -> bool {
    position.after(step).check_victory(Tower::C)
}

impl Map {
    pub fn new(start: Position) -> Map {
        let mut map = Map {
            start,
            positions: BTreeSet::new(),
            works: HashMap::new(),
            exploring: true,
        };
        let all: Vec<_> = map
            .search(start, |_| false)
            .1
            .into_iter()
            .map(|(position, _)| position)
            .collect();
        map.positions = if map.is_sample() {
            sample(start, &all)
        } else {
            all.into_iter().collect()
        };
        map
    }

    pub fn is_sample(&self) -> bool {
        self.start.disks() > EXHAUSTIVE_DISKS
    }

    pub fn record(&mut self, edge: Edge, works: bool) {
        self.works.insert(edge, works);
    }

    pub fn is_untried(&self, edge: Edge) -> bool {
        !self.works.contains_key(&edge)
    }

    pub fn count_working(&self) -> usize {
        self.works.values().filter(|&&works| works).count()
    }

    /// The moves that a route may take from a position. None of them wins.
    pub fn exits(&self, position: Position) -> impl Iterator<Item = Move> {
        position.legal_moves().filter(move |&step| {
            !wins((position, step))
                && self
                    .works
                    .get(&(position, step))
                    .copied()
                    .unwrap_or(self.exploring)
        })
    }

    /// The shortest route to the nearest position that is `wanted`, and that position.
    pub fn route(
        &self,
        from: Position,
        wanted: impl Fn(Position) -> bool,
    ) -> Option<(Vec<Move>, Position)> {
        let (found, visited) = self.search(from, wanted);
        let mut at = found?;
        let end = visited[at].0;
        let mut moves = Vec::new();
        while let Some((previous, step)) = visited[at].1 {
            moves.push(step);
            at = previous;
        }
        moves.reverse();
        Some((moves, end))
    }

    /// Breadth first. Returns each position visited with the way into it, and which of them was wanted.
    #[allow(clippy::type_complexity)]
    fn search(
        &self,
        from: Position,
        wanted: impl Fn(Position) -> bool,
    ) -> (Option<usize>, Vec<(Position, Option<(usize, Move)>)>) {
        let mut visited = vec![(from, None)];
        let mut seen = BTreeSet::from([from]);
        let mut queue = VecDeque::from([0]);
        while let Some(at) = queue.pop_front() {
            let position = visited[at].0;
            if wanted(position) {
                return (Some(at), visited);
            }
            for step in self
                .exits(position)
                .filter(|&step| seen.insert(position.after(step)))
            {
                queue.push_back(visited.len());
                visited.push((position.after(step), Some((at, step))));
            }
        }
        (None, visited)
    }
}

/// The positions nearest the start, and those round each large disk's move on the ways to B and C.
fn sample(start: Position, nearest_first: &[Position]) -> BTreeSet<Position> {
    let mut chosen: BTreeSet<_> = nearest_first.iter().take(27).copied().collect();
    for goal in [Tower::B, Tower::C] {
        let mut position = start;
        for step in start.solution(goal) {
            let is_large = position
                .top(step.from)
                .is_some_and(|disk| disk + 2 >= start.disks());
            if is_large || position.distance(goal) <= 3 {
                chosen.extend([position, position.after(step)]);
            }
            position = position.after(step);
        }
    }
    chosen.retain(|position| !position.check_victory(Tower::C));
    chosen
}
