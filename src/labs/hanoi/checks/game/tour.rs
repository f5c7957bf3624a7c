//! Taking a program through a list of cases in few starts.

use std::cmp;

use anyhow::Result;

use super::map::Map;
use super::player::{Failure, Player, Session};
use super::profile::Log;
use super::shrink::shorten;
use super::step::Step;
use crate::finding::Verdict;
use crate::labs::hanoi::puzzle::Position;

/// Steps to take from one position.
#[derive(Clone)]
pub struct Case {
    pub at: Position,
    pub steps: Vec<Step>,
    /// Whether the program can take nothing more afterwards.
    pub is_last: bool,
}

#[derive(Default)]
pub struct Tour {
    pub passed: usize,
    pub failure: Option<Failure>,
    /// The cases not reached.
    pub left: Vec<Case>,
    pub logs: Vec<Log>,
}

impl Case {
    pub fn new(at: Position, steps: Vec<Step>) -> Case {
        Case {
            at,
            steps,
            is_last: false,
        }
    }

    pub fn last(at: Position, step: Step) -> Case {
        Case {
            is_last: true,
            ..Case::new(at, vec![step])
        }
    }
}

impl Tour {
    /// Takes the cases, nearest first, up to the first failure.
    pub fn take(player: &mut Player, map: &Map, cases: Vec<Case>) -> Result<Tour> {
        let mut tour = Tour {
            left: cases,
            ..Tour::default()
        };
        while tour.failure.is_none() && tour.next_case(map, map.start, 0).is_some() {
            let mut session = player.start()?;
            match tour.take_in(&mut session, player, map)? {
                Some(failure) if fails_without_the_cases(player, map, &failure)? => {}
                Some(failure) => tour.failure = Some(failure),
                None => tour.logs.push(session.log),
            }
        }
        Ok(tour)
    }

    /// Takes as many cases as fit into one session.
    fn take_in(
        &mut self,
        session: &mut Session,
        player: &mut Player,
        map: &Map,
    ) -> Result<Option<Failure>> {
        while let Some((index, way)) = self.next_case(map, session.position, session.trail.len()) {
            let case = self.left.remove(index);
            if let Some(failure) = player.take(session, &[way, case.steps].concat())? {
                return Ok(Some(failure));
            }
            self.passed += 1;
            if case.is_last {
                return Ok(None);
            }
        }

        // A legal move confirms that the last refusal left the game as it was.
        let fits = |steps: &Vec<Step>| session.trail.len() + steps.len() <= map.most_turns;
        let win = map
            .way_to_win(session.position)
            .filter(|steps| map.can_win && fits(steps));
        let closing = win.unwrap_or_else(|| map.steps(map.exits(session.position).take(1)));
        player.take(session, &closing)
    }

    /// The nearest case that fits into a session of `turns` so far, and the way there.
    fn next_case(&self, map: &Map, from: Position, turns: usize) -> Option<(usize, Vec<Step>)> {
        let case_at = |position| self.left.iter().position(|case| case.at == position);
        let (moves, at) = map.route(from, |position| case_at(position).is_some())?;
        let index = case_at(at)?;
        let fits = turns + moves.len() + self.left[index].steps.len() < map.most_turns;
        fits.then(|| (index, map.steps(moves)))
    }

    /// The verdict, if any case was reached. A failure is shortened, and nearer cases are tried for a shorter one still.
    pub fn conclude(
        mut self,
        player: &mut Player,
        map: &Map,
        remark: String,
    ) -> Result<Option<Verdict>> {
        let Some(failure) = self.failure.take() else {
            player.logs.append(&mut self.logs);
            return Ok((self.passed > 0).then(|| Verdict::remarking(remark)));
        };

        let mut best = shorten(player, map, failure)?;
        let mut left = self.left;
        while !best.is_runaway() {
            let is_nearer = |way: Vec<Step>| way.len() + 1 < best.trail.len();
            left.retain(|case| map.way(map.start, case.at).is_some_and(is_nearer));
            let tour = Tour::take(player, map, left)?;
            let Some(failure) = tour.failure else { break };

            left = tour.left;
            best = cmp::min_by_key(best, shorten(player, map, failure)?, |failure| {
                failure.trail.len()
            });
        }
        Ok(Some(best.verdict(player.profile)))
    }
}

fn fails_without_the_cases(player: &mut Player, map: &Map, failure: &Failure) -> Result<bool> {
    let moves = failure.trail.iter().filter_map(Step::made);
    Ok(map.is_erratic && player.trial(&map.steps(moves))?.is_some())
}
