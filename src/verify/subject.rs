//! What a transcript is replayed against, and which of its runs apply.

use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result};

use crate::lab::{Claim, Claimed, Course, Lab};
use crate::labs::hanoi::replay::mode::OnTrial;
use crate::process::Launcher;
use crate::session::{Driver, Spawn};
use crate::transcript::Run;

pub enum Subject {
    /// Each lab's own reference.
    Reference,
    Program(Box<Candidate>),
}

pub struct Candidate {
    launcher: Launcher,
    course: &'static dyn Course,
    /// Filled when first needed, where neither the caller nor the file's name tells.
    lab: OnceLock<Option<&'static dyn Lab>>,
    is_marked: bool,
}

pub const NO_REFERENCE: &str = "it is not known to be a run of the lab; replay it with --program";

impl Subject {
    pub fn program(launcher: Launcher, course: &'static dyn Course) -> Self {
        let named = course.named_by_file(launcher.name());
        Subject::Program(Box::new(Candidate {
            launcher,
            course,
            lab: named.map_or_else(OnceLock::new, |lab| OnceLock::from(Some(lab))),
            is_marked: false,
        }))
    }

    /// A program that was handed in for a lab.
    pub fn submission(
        launcher: Launcher,
        course: &'static dyn Course,
        lab: &'static dyn Lab,
    ) -> Self {
        Subject::Program(Box::new(Candidate {
            launcher,
            course,
            lab: OnceLock::from(Some(lab)),
            is_marked: true,
        }))
    }

    pub(super) fn is_marked(&self) -> bool {
        matches!(self, Subject::Program(program) if program.is_marked)
    }

    pub(super) fn launcher(&self) -> Option<&Launcher> {
        match self {
            Subject::Reference => None,
            Subject::Program(program) => Some(&program.launcher),
        }
    }

    pub(super) fn on_trial(&self) -> OnTrial {
        match self {
            Subject::Reference => OnTrial::Transcript,
            Subject::Program(_) => OnTrial::Program,
        }
    }

    /// Whether this may be a program of no lab.
    pub(super) fn may_be_other(&self) -> bool {
        matches!(self, Subject::Program(program) if program.may_be_other())
    }

    pub(super) fn is_named_by(&self, run: &Run) -> bool {
        matches!(self, Subject::Program(program) if program.is_named_by(run))
    }

    /// `is_named_in_file` is whether some run of the same file names the program.
    pub(super) fn reason_to_skip(
        &self,
        claimed: &Claimed,
        is_named_in_file: bool,
    ) -> Option<String> {
        match (self, claimed.claim) {
            (Subject::Reference, Claim::None) => Some(NO_REFERENCE.into()),
            (Subject::Reference, _) => None,
            (Subject::Program(program), Claim::Known(lab)) => {
                program.skips_known(&claimed.run, lab)
            }
            (Subject::Program(program), _) => (!program.takes_other(claimed, is_named_in_file))
                .then(|| "it is a run of another program".into()),
        }
    }

    /// `expected_bytes` is the output that does not count towards a flood.
    pub fn start(&self, run: &Run, lab: &dyn Lab, expected_bytes: usize) -> Result<Driver> {
        match self {
            Subject::Reference => lab.reference(run),
            Subject::Program(program) => {
                let args = lab.program_args(run).context(NEEDS_ENGINE)?;
                program.launcher.start(&args, expected_bytes)
            }
        }
    }
}

const NEEDS_ENGINE: &str = "it uses options that only the engine has";

impl Candidate {
    fn may_be_other(&self) -> bool {
        self.course.named_by_file(self.launcher.name()).is_none()
    }

    fn is_named_by(&self, run: &Run) -> bool {
        self.launcher.name().file_stem() == Path::new(&run.command.name).file_stem()
    }

    fn lab(&self) -> Option<&'static dyn Lab> {
        *self
            .lab
            .get_or_init(|| self.course.suggested_by_program(&self.launcher))
    }

    fn skips_known(&self, run: &Run, lab: &dyn Lab) -> Option<String> {
        if lab.program_args(run).is_none() {
            return Some(NEEDS_ENGINE.into());
        }
        let is_own_run = self.is_named_by(run) && !self.course.includes(&run.command);
        let is_foreign = !is_own_run && self.lab().is_some_and(|own| own.name() != lab.name());
        is_foreign.then(|| format!("it is a run of the {}", lab.name()))
    }

    fn takes_other(&self, claimed: &Claimed, is_named_in_file: bool) -> bool {
        let run = &claimed.run;
        if self.may_be_other() {
            return self.is_named_by(run) || !run.has_command_line() || !is_named_in_file;
        }
        match (claimed.claim, self.lab()) {
            (Claim::Suspected(lab), Some(own)) => lab.name() == own.name(),
            _ => false,
        }
    }
}
