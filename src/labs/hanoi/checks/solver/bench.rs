//! Running a solver, once for each list of arguments.

use std::collections::HashMap;

use anyhow::Result;

use super::trial::Trial;
use crate::finding::Finding;
use crate::labs::hanoi::board::PEGS;
use crate::labs::hanoi::board::read::{BoardReader, screen_lines};
use crate::labs::hanoi::cause::HanoiCause;
use crate::labs::hanoi::variant::Variant;
use crate::session::{Spawn, Stop};

const SIZES: [u32; 6] = [1, 2, 3, 4, 5, 8];
/// The size that shows the format. A smaller one could not tell top first from bottom first.
pub const FIRST_SIZE: u32 = 3;
const OUTPUT_ALLOWANCE: usize = 64 * 1024;

/// Where `-v` stands, beside n.
#[derive(Clone, Copy, PartialEq)]
pub enum Flag {
    After,
    Before,
    Absent,
}

pub struct Bench<'a> {
    program: &'a dyn Spawn,
    variant: &'static Variant,
    reader: Option<BoardReader>,
    done: HashMap<Vec<String>, Trial>,
    /// The first run that needed Enter to reach its end.
    pub pause: Option<Finding>,
    pub guessed: bool,
}

impl<'a> Bench<'a> {
    pub fn new(program: &'a dyn Spawn, variant: &'static Variant) -> Self {
        Bench {
            program,
            variant,
            reader: None,
            done: HashMap::new(),
            pause: None,
            guessed: false,
        }
    }

    /// Finds a way of calling the program that shows boards, and learns their format.
    pub fn learn(&mut self) -> Result<Option<Flag>> {
        for flag in [Flag::After, Flag::Before, Flag::Absent] {
            let trial = self.solve(FIRST_SIZE, flag)?;
            if let Some((reader, _)) = BoardReader::learn(&trial.lines, PEGS)
                && trial.stop != Stop::Waiting
            {
                self.reader = Some(reader);
                return Ok(Some(flag));
            }
            if trial.is_runaway() {
                break;
            }
        }
        Ok(None)
    }

    pub fn why_no_boards(&mut self) -> Result<Finding> {
        if let Some(pause) = self.pause.take() {
            return Ok(pause);
        }
        let trial = self.solve(FIRST_SIZE, Flag::After)?;
        Ok(match trial.fault() {
            Some(fault) => trial.finding(fault),
            None if trial.output.trim().is_empty() => trial.finding(HanoiCause::Silent),
            None => trial.finding(HanoiCause::NeverShowsBoards),
        })
    }

    /// A run for each size, up to the first runaway.
    pub fn series(&mut self, flag: Flag) -> Result<Vec<Trial>> {
        let mut trials = Vec::new();
        for disks in SIZES {
            if !trials.last().is_some_and(Trial::is_runaway) {
                trials.push(self.solve(disks, flag)?);
            }
        }
        Ok(trials)
    }

    pub fn solve(&mut self, disks: u32, flag: Flag) -> Result<Trial> {
        let mut args = vec![disks.to_string()];
        if flag != Flag::Absent {
            args.insert(usize::from(flag == Flag::After), "-v".into());
        }
        self.trial(args, disks)
    }

    /// `disks` is 0 for a call that should solve nothing.
    pub fn trial(&mut self, args: Vec<String>, disks: u32) -> Result<Trial> {
        let mut trial = match self.done.get(&args) {
            Some(trial) => trial.clone(),
            None => self.run(args, disks)?,
        };
        if let Some(reader) = &self.reader {
            trial.boards = reader.for_disks(disks).boards(&trial.lines);
        }
        // A runaway's output is cut short, perhaps inside a board.
        if trial.is_runaway() {
            trial.boards.pop();
        }
        Ok(trial)
    }

    fn run(&mut self, args: Vec<String>, disks: u32) -> Result<Trial> {
        let mut driver = self.program.start(&args, OUTPUT_ALLOWANCE)?;
        let mut turn = driver.listen()?;

        // One "Press Enter" is a slip of format. Asking for a missing or bad n is not.
        let mut paused = false;
        if turn.stop == Stop::Waiting && disks > 0 {
            let rest = driver.answer("")?;
            paused = rest.stop == Stop::Ended;
            if paused {
                turn.output.extend(["\n", &rest.output]);
                turn.stop = rest.stop;
            }
        }
        self.guessed |= driver.guessed();

        let trial = Trial {
            variant: self.variant,
            args,
            disks,
            lines: screen_lines(&turn.output),
            output: turn.output,
            boards: Vec::new(),
            stop: turn.stop,
        };
        if paused && self.pause.is_none() {
            self.pause = Some(trial.finding(HanoiCause::SolverWaits));
        }
        self.done.insert(trial.args.clone(), trial.clone());
        Ok(trial)
    }
}
