//! What the harness asks of a lab. It knows no lab itself.

mod claim;
mod source;

pub use claim::{Claim, Claimed, Stray, Transcript};
pub use source::show_source;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::compare::MatchOptions;
use crate::finding::{CheckCategory, Points, Verdict};
use crate::labs::hanoi::replay::mode::ReplayMode;
use crate::process::{Launcher, Toolchain};
use crate::session::{Driver, Spawn};
use crate::text::lines::Lines;
use crate::transcript::{Command, Programs, Run};

/// One assignment. The defaults describe a program of which nothing is known.
pub trait Lab: Sync {
    /// As rubrics and JSON spell it.
    fn name(&self) -> &'static str;

    /// The heading of a class's report.
    fn title(&self) -> String {
        self.name().into()
    }

    /// The name of a student's file, without its ending.
    fn file_stem(&self) -> &str {
        self.name()
    }

    // Replaying a run.

    /// Whether the reference prints enough of this run to show that it belongs here.
    fn reproduces(&self, _run: &Run) -> bool {
        false
    }

    /// Says why a run cannot be replayed at all.
    fn ensure_replayable(&self, _run: &Run) -> Result<()> {
        Ok(())
    }

    /// The arguments for a student's program, unless the run asks what only the reference can do.
    fn program_args(&self, run: &Run) -> Option<Vec<String>> {
        Some(run.command.args.clone())
    }

    /// How much a right program prints for this command, where that can be worked out.
    fn expected_bytes(&self, _run: &Run) -> u64 {
        0
    }

    /// Starts the program that is right by definition.
    fn reference(&self, _run: &Run) -> Result<Driver> {
        bail!("there is no reference for this run")
    }

    fn replay(&self, run: &Run, program: &mut Driver, rules: ReplayMode) -> Result<Verdict> {
        let options = MatchOptions {
            is_exact: rules.is_exact(),
            ..MatchOptions::default()
        };
        crate::verify::plain::replay(run, program, &options)
    }

    /// Whether a `#` line or a fence ends a run, as it may where no right program prints one.
    fn ends_at_commentary(&self) -> bool {
        false
    }

    /// Whether a run only quotes a command, as an answer in a questionnaire might.
    fn is_mere_mention(&self, _run: &Run) -> bool {
        false
    }

    // Rewriting a run, which must lose nothing that a person wrote.

    /// The answers, where they can be read without the program's help.
    fn answers(&self, _run: &Run) -> Result<Option<Vec<Typed>>> {
        Ok(None)
    }

    /// The exception with which this run may rightly end.
    fn expected_exception(&self, _run: &Run) -> Option<&'static str> {
        None
    }

    /// Whether a line is part of a picture, which a rewritten run draws afresh.
    fn is_drawing(&self, _line: &str) -> bool {
        false
    }

    /// Whether a line below the last picture could be the program's, rather than a person's note.
    fn could_end_with(&self, _run: &Run, _line: &str) -> bool {
        true
    }

    // Marking a program.

    fn checks(&self) -> Vec<Check> {
        Vec::new()
    }

    /// How to type the input that a finding shows.
    fn input_help(&self) -> &'static str {
        "Run the program, and type each answer of the input followed by Enter. Commas separate the answers, and quotes are not typed."
    }

    /// Gives a verdict on each of the `wanted` checks.
    fn examine(&self, _program: &Launcher, _wanted: &[&str]) -> Result<Examination> {
        Ok(Examination::default())
    }
}

/// The labs among which a run or a program must be placed.
pub trait Course: Programs + Sync {
    fn labs(&self) -> Vec<&dyn Lab>;

    /// The lab that the rubric names.
    fn declared(&self) -> Option<&dyn Lab>;

    fn named_by_command(&self, command: &Command) -> Option<&dyn Lab>;

    fn named_by_file(&self, path: &Path) -> Option<&dyn Lab>;

    /// The lab that this output looks like. That proves nothing.
    fn suggested_by(&self, _output: Lines) -> Option<&dyn Lab> {
        None
    }

    /// The lab that a program's own output looks like.
    fn suggested_by_program(&self, _program: &dyn Spawn) -> Option<&dyn Lab> {
        None
    }

    /// The lab of a transcript that has no command line, whatever it looks like.
    fn lab_of_bare_text(&self) -> Option<&dyn Lab> {
        None
    }

    /// The files that hold the course's answers, relative to the rubric.
    fn private_files(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Gets a reference solution ready to run.
    fn prepare(&self, _runner: &Toolchain) -> Result<()> {
        Ok(())
    }

    /// Whether a command's output may quote a lab without being a run of it.
    fn is_report(&self, _command: &Command) -> bool {
        false
    }

    /// The first line that is plainly some lab's output.
    fn stray(&self, _lines: Lines) -> Option<Stray> {
        None
    }

    /// The rubric's keys that the course reads for itself.
    fn rubric_keys(&self) -> &'static [&'static str] {
        &[]
    }

    /// Command lines to show someone who has given us no run.
    fn example_commands(&self) -> String;
}

/// The lab of a run that belongs to none.
pub struct Unknown;

impl Lab for Unknown {
    fn name(&self) -> &'static str {
        "program"
    }
}

/// An answer in a transcript.
pub struct Typed {
    pub line: usize,
    pub answer: String,
}

/// One thing that a lab gives points for.
#[derive(Clone, Copy)]
pub struct Check {
    pub name: &'static str,
    pub kind: CheckCategory,
    pub points: Points,
    /// What holds when it passes.
    pub rule: &'static str,
}

/// What a lab found by running a program.
#[derive(Default)]
pub struct Examination {
    pub verdicts: HashMap<&'static str, Verdict>,
    /// How a check's verdict came about, where that was unusual.
    pub notes: HashMap<&'static str, String>,
    /// What to replay the transcripts against, if not the program as it was handed in.
    pub program: Option<Launcher>,
    /// The check that charges for the slips of layout that the transcripts forgive.
    pub charges_slips: Option<&'static str>,
    /// Why no transcript is worth replaying.
    pub obstacle: Option<String>,
    pub restyle: Option<Restyle>,
    /// Whether any wait was inferred from silence.
    pub guessed: bool,
}

/// Converts the rubric's transcripts to another style that the lab allows and the program uses.
pub struct Restyle {
    pub label: &'static str,
    pub convert: Box<Convert>,
}

/// Makes a transcript of these runs in the other style, if their answers can be read.
pub type Convert = dyn Fn(&[Run]) -> Option<String>;
