//! The one interface: a program prints, waits for a line, and ends.

mod driver;
mod fault;
mod reply;

pub use driver::{Driver, END_OF_INPUT, Next};
pub use fault::Fault;
pub use reply::{CONTINUATION_PROMPT, Reply, Returned, STATEMENT_PROMPT, TRACEBACK_HEADING};

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

pub const GUESSED_NOTE: &str =
    "approximate: we had to infer from silence that the program was waiting for input";

/// Something that can be run any number of times.
pub trait Spawn: Sync {
    /// `expected_bytes` is the output that does not count towards a flood.
    fn start(&self, args: &[String], expected_bytes: usize) -> Result<Driver>;
}

/// All that may differ between two runs of one program.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Launch {
    pub args: Vec<String>,
    /// In place of the rubric's.
    pub seed: Option<u64>,
    /// They are put into the run's folder.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// The whole of standard input, in place of a terminal. The run is then one turn, whose output leaves out standard error.
    pub stdin: Option<Vec<u8>>,
    /// The output that does not count towards a flood.
    pub expected_bytes: usize,
}

/// What a run left at one path.
#[derive(Clone, Debug, PartialEq)]
pub enum WrittenFile {
    Text(String),
    /// It is not UTF-8.
    Binary,
    TooLarge,
    /// A link, a pipe, a device or a folder. It is never followed or waited on.
    NotAFile,
}

/// One run. An `Err` from any method is a fault of the harness or the machine, never of the program.
pub trait Program {
    /// Appends the next output.
    fn advance(&mut self, output: &mut String) -> Result<Stop>;

    fn type_line(&mut self, line: &str) -> Result<()>;

    /// Does what Ctrl-D does on an empty line.
    fn end_input(&mut self) -> Result<()>;

    /// Whether any wait was inferred from silence.
    fn guessed(&self) -> bool {
        false
    }

    /// What the run has made or changed below its folder.
    fn written_files(&mut self) -> Result<BTreeMap<PathBuf, WrittenFile>> {
        Ok(BTreeMap::new())
    }
}

/// Why a program's output paused.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    /// More follows. Only a built-in program, whose output may be endless, pauses so.
    More,
    Waiting,
    Ended,
    Failed(Fault),
}

/// What a program printed between one answer and its next pause.
#[derive(Clone, Debug)]
pub struct Turn {
    pub output: String,
    pub stop: Stop,
}

impl Turn {
    /// The unfinished line at which the program waits, if it does.
    pub fn prompt(&self) -> Option<&str> {
        let start = self.output.rfind('\n').map_or(0, |at| at + 1);
        (self.stop == Stop::Waiting).then(|| &self.output[start..])
    }
}
