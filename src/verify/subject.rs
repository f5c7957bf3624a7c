//! What a transcript is replayed against, and which of its runs apply.

use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Result, bail};

use crate::labs::hanoi::Exercise;
use crate::labs::hanoi::engine::Engine;
use crate::process::Launcher;
use crate::session::{Driver, Spawn};
use crate::text::lines::Lines;
use crate::transcript::{self, Call, Run};

pub enum Subject {
    Engine,
    Program {
        launcher: Launcher,
        /// Filled when first needed, where the name does not tell.
        lab: OnceLock<Option<Exercise>>,
    },
}

pub enum Applies {
    Yes,
    Skip(String),
    /// The output of some tool, such as `ls`.
    NoRun,
}

impl Subject {
    pub fn program(launcher: Launcher, lab: Option<Exercise>) -> Subject {
        // A bare `hanoi` may be our own binary, which plays both labs.
        let named = || Exercise::of_file(launcher.name()).filter(|_| launcher.name() != "hanoi");
        let lab = lab
            .or_else(named)
            .map_or_else(OnceLock::new, |lab| OnceLock::from(Some(lab)));
        Subject::Program { launcher, lab }
    }

    pub fn is_engine(&self) -> bool {
        matches!(self, Subject::Engine)
    }

    /// Whether this may be a program of neither lab.
    pub(super) fn may_be_other(&self) -> bool {
        matches!(self, Subject::Program { launcher, .. } if Exercise::of_file(launcher.name()).is_none())
    }

    pub(super) fn is_named_by(&self, run: &Run) -> bool {
        let stem = Path::new(&run.command.name).file_stem();
        matches!(self, Subject::Program { launcher, .. } if launcher.name().file_stem() == stem)
    }

    /// `named_elsewhere` is whether some run of the same file names the program.
    pub(super) fn applies(&self, run: &Run, named_elsewhere: bool) -> Applies {
        let skip = |reason: &str| Applies::Skip(reason.into());
        match (self, &run.call) {
            (_, Call::Other)
                if self.may_be_other() && (self.is_named_by(run) || !run.has_command_line()) =>
            {
                Applies::Yes
            }
            (_, Call::Other) if !run.command.is_program => Applies::NoRun,
            (Subject::Engine, Call::Other) => {
                skip("it shows neither lab's boards; replay it with --program")
            }
            (_, Call::Other) if self.may_be_other() && !named_elsewhere => Applies::Yes,
            (_, Call::Other) => skip("it is a run of another program"),
            (Subject::Engine, _) => Applies::Yes,
            _ if run.command.needs_engine() => skip("it uses options that only the engine has"),
            (Subject::Program { launcher, lab }, call) => {
                let is_named = self.is_named_by(run)
                    && run.command.subcommand().is_none()
                    && self.may_be_other();
                match call
                    .lab()
                    .filter(|_| !is_named)
                    .zip(*lab.get_or_init(|| lab_by_boards(launcher)))
                {
                    Some((of_run, own)) if of_run != own => {
                        Applies::Skip(format!("it is a run of the {}", of_run.name()))
                    }
                    _ => Applies::Yes,
                }
            }
        }
    }

    /// `expected_bytes` is the output that does not count towards a flood.
    pub fn start(&self, run: &Run, expected_bytes: usize) -> Result<Driver> {
        Ok(match (self, &run.call) {
            (_, Call::Unusable(reason)) => bail!("{reason}"),
            (Subject::Program { launcher, .. }, _) => {
                launcher.start(run.program_args(), expected_bytes)?
            }
            (Subject::Engine, Call::Game { setup, .. }) => Driver::new(Engine::game(*setup)),
            (Subject::Engine, Call::Solver(request)) => Driver::new(Engine::solver(request)),
            (Subject::Engine, Call::Other) => bail!("the engine plays only the two labs"),
        })
    }
}

/// Asks a program for a first board, as each lab would be asked.
fn lab_by_boards(launcher: &Launcher) -> Option<Exercise> {
    [vec![], vec!["2".into(), "-v".into()]]
        .iter()
        .find_map(|args| {
            let reply = launcher
                .start(args, 0)
                .and_then(|mut program| program.listen())
                .ok()?;
            transcript::lab_shown(Lines::new(&reply.output))
        })
}
