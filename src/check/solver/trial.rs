//! One run of a solver, and the evidence that a finding takes from it.

use crate::check::Found;
use crate::check::boards::{Shown, shown_lines};
use crate::labs::hanoi::engine::Engine;
use crate::labs::hanoi::options::SolveOptions;
use crate::labs::hanoi::puzzle::{Position, Tower};
use crate::labs::hanoi::{Exercise, board};
use crate::outcome::Evidence;
use crate::session::{Program, Stop};
use crate::text::excerpt;
use crate::transcript::writer;

pub const WAITS: &str = "it waits for input, which the solver never does";

#[derive(Clone)]
pub struct Trial {
    pub args: Vec<String>,
    pub disks: u32,
    pub output: String,
    pub lines: Vec<String>,
    pub boards: Vec<Shown>,
    pub stop: Stop,
}

impl Trial {
    pub fn is_runaway(&self) -> bool {
        matches!(&self.stop, Stop::Failed(fault) if fault.is_slow())
    }

    pub fn fault(&self) -> Option<String> {
        match &self.stop {
            Stop::Failed(fault) => Some(fault.to_string()),
            Stop::Waiting => Some(WAITS.into()),
            _ => None,
        }
    }

    pub fn start(&self) -> Position {
        Position::new(self.disks).expect("the sizes are within the limit")
    }

    /// The non-blank lines outside the boards, with their indexes.
    pub fn text(&self) -> impl Iterator<Item = (usize, &String)> {
        let in_board = |at: usize| {
            self.boards
                .get(self.boards.partition_point(|board| board.lines.end <= at))
                .is_some_and(|board| board.lines.contains(&at))
        };
        self.lines
            .iter()
            .enumerate()
            .filter(move |(at, line)| !line.is_empty() && !in_board(*at))
    }

    /// The start, then each different legal board. Leaving out the start or repeating a board is only a misprint.
    pub fn positions(&self) -> Vec<Position> {
        let mut positions: Vec<_> = [self.start()]
            .into_iter()
            .chain(self.boards.iter().map_while(Shown::position))
            .collect();
        positions.dedup();
        positions
    }

    pub fn ends_on_one_peg(&self) -> bool {
        self.boards.last().is_some_and(|last| {
            [Tower::B, Tower::C]
                .into_iter()
                .any(|peg| last.is(&self.start().gathered_on(peg)))
        })
    }

    pub fn broken(&self, cause: String) -> Found {
        let printed = shown_lines(&self.lines, !self.is_runaway());
        Found::Broken(
            cause,
            Box::new(Evidence {
                printed,
                ..self.evidence()
            }),
        )
    }

    pub fn beside(
        &self,
        cause: String,
        expected: Option<Position>,
        shown: Option<&Shown>,
    ) -> Found {
        let evidence = Evidence {
            expected: expected
                .map(|position| board::rows(&position, Exercise::Solver))
                .unwrap_or_default(),
            printed: shown
                .map(|shown| shown_lines(&self.lines[shown.lines.clone()], false))
                .unwrap_or_default(),
            boards: [
                expected.map(|position| position.stacks()),
                shown.map(|shown| shown.stacks.clone()),
            ],
            ..self.evidence()
        };
        Found::Broken(cause, Box::new(evidence))
    }

    fn evidence(&self) -> Evidence {
        let command = writer::command_line(
            ["python3", "hanoi.py"]
                .into_iter()
                .chain(self.args.iter().map(String::as_str)),
        );
        let input = Some(excerpt(command.trim_start_matches("$ ").trim_end()));
        let mut transcript = command;
        if let Ok(request) = SolveOptions::of_lab(&self.args).request() {
            let mut engine = Engine::solver(&request);
            while let Ok(Stop::More) = engine.advance(&mut transcript) {}
        }
        Evidence {
            input,
            transcript: Some(transcript),
            ..Evidence::default()
        }
    }
}
