//! Transcripts: terminal sessions as pasted.

mod answers;
mod call;
mod reader;
mod shell;
pub mod writer;

pub use answers::{Padding, answers};
pub use call::{Call, lab_shown};
pub use reader::{read, unmarked};
pub use shell::Command;

use crate::text::files::MIB;
use crate::text::lines::Lines;

pub const MAX_BYTES: u64 = 256 * MIB;

pub const WHAT_A_RUN_IS: &str = "a run is a pasted session: a line such as `$ python3 tower.py` or `$ python3 hanoi.py 3 -v`, and the output below it";

pub struct Transcript<'a> {
    pub runs: Vec<Run<'a>>,
    /// Boards, prompts and tracebacks that lie outside every run.
    pub strays: Vec<Stray>,
}

pub struct Stray {
    pub line: usize,
    pub what: &'static str,
}

/// One command and what the terminal showed below it.
pub struct Run<'a> {
    /// The command's line, or the first line where there is none.
    pub line: usize,
    /// The command as written, which is empty where there is none.
    pub text: String,
    pub command: Command,
    pub call: Call,
    /// The output, without blank lines at its end.
    pub body: Lines<'a>,
    /// Whether a shell prompt follows, which shows that the program had ended.
    pub ended: bool,
}

impl Run<'_> {
    pub fn has_command_line(&self) -> bool {
        !self.text.is_empty()
    }

    /// The arguments that a program standing in for this run's command gets.
    pub fn program_args(&self) -> &[String] {
        match self.command.subcommand() {
            Some("solve") => &self.command.args[1..],
            Some(_) => &[],
            None => &self.command.args,
        }
    }
}

pub fn is_command_line(line: &str) -> bool {
    shell::command_after_prompt(line).is_some_and(|command| !command.is_empty())
}
