//! Taking a program through a list of cases in few starts, and shortening what fails.

use anyhow::Result;

use super::layout;
use super::map::{Map, wins};
use super::session::{Habits, Log, Problem, Session, Symptom};
use super::step::{Effect, Names, Step, spell};
use crate::check::Found;
use crate::labs::hanoi::puzzle::{Move, Position};
use crate::outcome::Evidence;
use crate::process::Launcher;

pub struct Explorer<'a> {
    pub launcher: &'a Launcher,
    /// What the program wants typed before its first board.
    pub opener: Option<&'static str>,
    pub vertical: bool,
    pub habits: Habits,
    pub map: Map,
    pub names: Names,
    /// The longest session. The legal moves are tried at this length, so that length is never mistaken for a rule.
    pub most_turns: usize,
    /// Whether some legal move failed only after others.
    pub is_erratic: bool,
    /// Whether tours end with a win, which shows damage that no board does.
    pub can_win: bool,
    /// The sessions that `layout` judges.
    pub logs: Vec<Log>,
    pub guessed: bool,
}

/// Steps to take from one position.
#[derive(Clone)]
pub struct Case {
    pub at: Position,
    pub steps: Vec<Step>,
    /// Whether the program can take nothing more afterwards.
    pub is_last: bool,
}

#[derive(Clone)]
pub struct Failure {
    pub trail: Vec<Step>,
    pub problem: Problem,
}

#[derive(Default)]
pub struct Tour {
    pub passed: usize,
    pub failure: Option<Failure>,
    /// The cases not reached.
    pub left: Vec<Case>,
    pub logs: Vec<Log>,
    /// Whether it took moves to be refused in some manner other than the lab's.
    pub is_unusual: bool,
}

impl Case {
    pub fn new(at: Position, steps: Vec<Step>) -> Case {
        Case {
            at,
            steps,
            is_last: false,
        }
    }
}

impl Failure {
    pub fn is_runaway(&self) -> bool {
        self.problem.symptom == Symptom::Runaway
    }
}

impl Explorer<'_> {
    pub fn start(&mut self) -> Result<Session> {
        let (running, log) = Log::open(self.launcher, self.opener)?;
        Ok(Session::new(running, self.map.start, log))
    }

    pub fn take(&mut self, session: &mut Session, steps: &[Step]) -> Result<Option<Failure>> {
        for step in steps {
            let problem = session.take(step, &mut self.habits)?;
            self.guessed |= session.running.guessed();
            if let Some(problem) = problem {
                return Ok(Some(Failure {
                    trail: session.trail.clone(),
                    problem,
                }));
            }
        }
        Ok(None)
    }

    /// Takes the steps in a fresh run.
    pub fn trial(&mut self, steps: &[Step]) -> Result<Option<Failure>> {
        let mut session = self.start()?;
        self.take(&mut session, steps)
    }

    pub fn found(&self, Failure { trail, problem }: Failure) -> Found {
        let transcript = layout::transcript(
            self.vertical,
            trail.iter().flat_map(|step| step.typed.iter().copied()),
        );
        let evidence = Evidence {
            input: Some(spell(&trail)),
            transcript: Some(transcript),
            ..problem.evidence
        };
        Found::Broken(problem.cause, Box::new(evidence))
    }

    pub fn steps(&self, moves: Vec<Move>) -> Vec<Step> {
        moves
            .into_iter()
            .map(|step| self.names.play(step))
            .collect()
    }

    pub fn way(&self, from: Position, to: Position) -> Option<Vec<Step>> {
        self.map
            .route(from, |position| position == to)
            .map(|(moves, _)| self.steps(moves))
    }

    pub fn way_to_win(&self, from: Position) -> Option<Vec<Step>> {
        let winning =
            |position: Position| position.legal_moves().find(|&step| wins((position, step)));
        let (mut moves, end) = self
            .map
            .route(from, |position| winning(position).is_some())?;
        moves.extend(winning(end));
        Some(self.steps(moves))
    }

    /// Takes the cases, nearest first, up to the first failure.
    pub fn tour(&mut self, cases: Vec<Case>) -> Result<Tour> {
        let mut tour = Tour {
            left: cases,
            ..Tour::default()
        };
        while tour.failure.is_none() && self.next_case(self.map.start, 0, &tour.left).is_some() {
            let mut session = self.start()?;
            let (mut failure, mut can_go_on) = (None, true);
            while failure.is_none()
                && can_go_on
                && let Some((index, way)) =
                    self.next_case(session.position, session.trail.len(), &tour.left)
            {
                let case = tour.left.remove(index);
                failure = self.take(&mut session, &[way, case.steps].concat())?;
                tour.passed += usize::from(failure.is_none());
                can_go_on = !case.is_last;
            }
            if failure.is_none() && can_go_on {
                failure = self.take_closing_steps(&mut session)?;
            }
            match failure {
                Some(failure) if self.fails_without_the_cases(&failure)? => {}
                Some(failure) => tour.failure = Some(failure),
                None => tour.logs.push(session.log),
            }
        }
        Ok(tour)
    }

    /// The nearest case that fits into a session of `turns` so far, and the way there.
    fn next_case(
        &self,
        from: Position,
        turns: usize,
        cases: &[Case],
    ) -> Option<(usize, Vec<Step>)> {
        let (moves, at) = self.map.route(from, |position| {
            cases.iter().any(|case| case.at == position)
        })?;
        let index = cases.iter().position(|case| case.at == at)?;
        (turns + moves.len() + cases[index].steps.len() < self.most_turns)
            .then(|| (index, self.steps(moves)))
    }

    /// A legal move confirms that the last refusal left the game as it was.
    fn take_closing_steps(&mut self, session: &mut Session) -> Result<Option<Failure>> {
        let win = self
            .way_to_win(session.position)
            .filter(|steps| self.can_win && session.trail.len() + steps.len() <= self.most_turns);
        let steps =
            win.unwrap_or_else(|| self.steps(self.map.exits(session.position).take(1).collect()));
        self.take(session, &steps)
    }

    fn fails_without_the_cases(&mut self, failure: &Failure) -> Result<bool> {
        let moves = failure.trail.iter().filter_map(|step| {
            if let Effect::Moves(step) = step.effect {
                Some(step)
            } else {
                None
            }
        });
        Ok(self.is_erratic && self.trial(&self.steps(moves.collect()))?.is_some())
    }

    /// The verdict on a tour. A failure is shortened, and nearer cases are tried for a shorter one still.
    pub fn conclude(&mut self, mut tour: Tour, remark: String) -> Result<Found> {
        let Some(failure) = tour.failure.take() else {
            self.logs.append(&mut tour.logs);
            return Ok(match tour.passed {
                0 => Found::Untestable("the legal moves that lead to it do not work".into()),
                _ => Found::Holds(remark),
            });
        };
        let mut best = self.shorten(failure)?;
        while !best.is_runaway() {
            tour.left.retain(|case| {
                self.way(self.map.start, case.at)
                    .is_some_and(|way| way.len() + 1 < best.trail.len())
            });
            tour = self.tour(tour.left)?;
            let Some(failure) = tour.failure.take() else {
                break;
            };
            best =
                std::cmp::min_by_key(best, self.shorten(failure)?, |failure| failure.trail.len());
        }
        Ok(self.found(best))
    }

    /// The shortest of some likely inputs that fails in a fresh run, or else the failure as it is.
    pub fn shorten(&mut self, failure: Failure) -> Result<Failure> {
        const MOST_SUSPECTS: usize = 6;
        let mut position = self.map.start;
        let mut visits: Vec<_> = failure
            .trail
            .iter()
            .map(|step| {
                let before = position;
                position = step.after(before);
                (before, step)
            })
            .collect();
        let Some((at, last)) = visits.pop() else {
            return Ok(failure);
        };
        visits.retain(|(_, step)| !step.is_plain);
        visits.dedup();
        // Hidden damage comes from an earlier step, most likely one of the first or the last.
        if visits.len() > MOST_SUSPECTS {
            visits.drain(MOST_SUSPECTS / 2..visits.len() - MOST_SUSPECTS / 2);
        }
        let via = |&(place, suspect): &(Position, &Step), times: usize| {
            let (there, on) = (
                self.way(self.map.start, place)?,
                self.way(suspect.after(place), at)?,
            );
            (times == 1 || suspect.effect == Effect::Nothing)
                .then(|| [there, vec![suspect.clone(); times], on].concat())
        };
        let with_suspects = [1, 2]
            .into_iter()
            .flat_map(|times| visits.iter().filter_map(move |visit| via(visit, times)));
        let mut candidates: Vec<_> = self
            .way(self.map.start, at)
            .into_iter()
            .chain(with_suspects)
            .collect();
        candidates.retain(|steps| steps.len() + 1 < failure.trail.len());
        candidates.sort_by_key(Vec::len);
        for mut steps in candidates {
            steps.push(last.clone());
            if let Some(shorter) = self
                .trial(&steps)?
                .filter(|shorter| shorter.trail.len() == steps.len())
            {
                return Ok(shorter);
            }
        }
        Ok(failure)
    }
}
