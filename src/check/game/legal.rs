//! `legal-moves` and `victory`: every legal move from every position, going round each fault.

use anyhow::Result;

use super::explorer::{Explorer, Failure};
use super::map::{Edge, wins};
use super::session::{Session, Symptom};
use super::step::{Effect, Step};
use crate::check::Found;
use crate::labs::hanoi::puzzle::{Move, Position, Tower};
use crate::text::count;

/// Each fault costs a start, and a runaway costs seconds, so the search ends after so many.
const MOST_FAULTS: usize = 60;
const MOST_RUNAWAYS: usize = 2;

#[derive(Default)]
struct Blame {
    /// If not, a game that ends too early costs `legal-moves`, rather than nothing.
    scores_victory: bool,
    legal_moves: Option<Failure>,
    victory: Option<Failure>,
    faults: usize,
    runaways: usize,
    wins: usize,
}

impl Blame {
    fn is_exhausted(&self) -> bool {
        self.faults >= MOST_FAULTS || self.runaways >= MOST_RUNAWAYS
    }
}

impl Explorer<'_> {
    /// Returns what was found for `legal-moves` and for `victory`. `session` has made only legal moves.
    pub fn explore(&mut self, mut session: Session, scores_victory: bool) -> Result<[Found; 2]> {
        let mut blame = Blame {
            scores_victory,
            ..Blame::default()
        };
        while !blame.is_exhausted() {
            let fits = |steps: &Vec<Step>| session.trail.len() + steps.len() < self.most_turns;
            match self.way_to_untried(session.position).filter(fits) {
                Some(steps) => {
                    if self.walk(&mut session, &steps, &mut blame)? {
                        continue;
                    }
                }
                None if self
                    .way_to_untried(self.map.start)
                    .is_some_and(|steps| steps.len() < self.most_turns) => {}
                None => break,
            }
            let fresh = self.start()?;
            self.logs.push(std::mem::replace(&mut session, fresh).log);
        }
        self.map.exploring = false;
        for steps in self.short_wins() {
            let mut session = self.start()?;
            self.walk(&mut session, &steps, &mut blame)?;
            self.logs.push(session.log);
        }
        if !blame.is_exhausted() && !self.is_erratic {
            self.play_long_game(&mut session, &mut blame)?;
        }
        self.logs.push(session.log);
        self.can_win = blame.victory.is_none() && blame.wins > 0;
        let sample = if self.map.is_sample() {
            ", a sample: every position is tried up to four disks"
        } else {
            ""
        };
        let legal_moves = match self.map.count_working() {
            0 => Found::Untestable("the game ends too early for a move to be judged".into()),
            tried => Found::Holds(format!("{} tried{sample}", count(tried, "move"))),
        };
        let victory = if blame.wins > 0 {
            Found::HOLDS
        } else {
            Found::Untestable("no working moves lead to a win".into())
        };
        let found = |failure| self.found(failure);
        Ok([
            blame.legal_moves.map_or(legal_moves, found),
            blame.victory.map_or(victory, found),
        ])
    }

    fn way_to_untried(&self, from: Position) -> Option<Vec<Step>> {
        let untried = |position: Position| {
            let is_chosen = self.map.positions.contains(&position);
            self.map
                .exits(position)
                .find(|&step| is_chosen && self.map.is_untried((position, step)))
        };
        let (mut moves, end) = self
            .map
            .route(from, |position| untried(position).is_some())?;
        moves.extend(untried(end));
        Some(self.steps(moves))
    }

    /// The shortest game that ends with each of the two winning moves.
    fn short_wins(&self) -> Vec<Vec<Step>> {
        let goal = self.map.start.gathered_on(Tower::C);
        let ending_from = |back: Move| {
            let mut steps = self.way(self.map.start, goal.after(back))?;
            steps.push(self.names.play(Move {
                from: back.to,
                to: back.from,
            }));
            Some(steps).filter(|steps| steps.len() <= self.most_turns + 1)
        };
        goal.legal_moves().filter_map(ending_from).collect()
    }

    fn play_long_game(&mut self, session: &mut Session, blame: &mut Blame) -> Result<()> {
        while session.trail.len() < self.most_turns {
            // Varying the choice keeps the walk from shuttling one disk.
            let exits: Vec<_> = self.map.exits(session.position).collect();
            let Some(&step) = exits.get(session.trail.len() / 2 % exits.len().max(1)) else {
                return Ok(());
            };
            if !self.walk(session, &[self.names.play(step)], blame)? {
                return Ok(());
            }
        }
        if let Some(steps) = self.way_to_win(session.position) {
            self.walk(session, &steps, blame)?;
        }
        Ok(())
    }

    /// Takes legal moves and records each on the map. Returns whether all worked.
    fn walk(&mut self, session: &mut Session, steps: &[Step], blame: &mut Blame) -> Result<bool> {
        for step in steps {
            let Effect::Moves(played) = step.effect else {
                continue;
            };
            let edge = (session.position, played);
            match self.take(session, std::slice::from_ref(step))? {
                Some(failure) => {
                    self.assign(edge, failure, blame)?;
                    return Ok(false);
                }
                None if wins(edge) => blame.wins += 1,
                None => self.map.record(edge, true),
            }
        }
        Ok(true)
    }

    fn assign(&mut self, edge: Edge, failure: Failure, blame: &mut Blame) -> Result<()> {
        blame.faults += 1;
        blame.runaways += usize::from(failure.is_runaway());
        let failure = self.shorten(failure)?;
        let turns = failure.trail.len();
        let needs_history = self
            .way(self.map.start, edge.0)
            .is_some_and(|way| way.len() + 1 < turns);
        if !wins(edge) {
            self.map.record(edge, needs_history);
            self.is_erratic |= needs_history;
            if needs_history && failure.problem.symptom == Symptom::GameOver {
                self.most_turns = self.most_turns.min(turns - 1);
            }
        }
        let completes_stack = [Tower::B, Tower::C]
            .into_iter()
            .any(|tower| edge.0.after(edge.1).check_victory(tower));
        let is_about_victory = completes_stack
            || (blame.scores_victory && failure.problem.symptom == Symptom::GameOver);
        let slot = if is_about_victory {
            &mut blame.victory
        } else {
            &mut blame.legal_moves
        };
        if slot.as_ref().is_none_or(|best| turns < best.trail.len()) {
            *slot = Some(failure);
        }
        Ok(())
    }
}
