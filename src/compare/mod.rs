//! Comparing what a program prints with a transcript.

pub mod dialogue;
mod difference;
mod matching;
mod referee;
mod script;
mod tokens;
mod wildcard;

pub use difference::{WINDOW, crash_in, describe, fault_finding, list_input};
pub use matching::MatchOptions;
pub use referee::{FirstDifference, Referee, Screen, Sides, Strict};
pub use script::{Conversation, Exchange};
pub use tokens::Unit;

use std::borrow::Cow;

use crate::text;

/// The remark on a run of which nothing more is known.
pub const MATCHES: &str = "the output matches";

/// How closely a transcript must match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Comparison {
    /// Forgives what cannot be seen and what the handouts leave open.
    #[default]
    Forgiving,
    /// Forgives only the encoding and the line ends.
    Exact,
}

/// The side that is blamed for a difference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnTrial {
    Transcript,
    Program,
}

#[derive(Clone, Copy)]
pub struct ReplayMode {
    pub comparison: Comparison,
    pub on_trial: OnTrial,
    /// Whether points are at stake, so that a lab forgives what its handout leaves unclear.
    pub is_for_marks: bool,
    /// Whether the transcript is one of the rubric's. Only those may hold wildcards.
    pub is_rubrics: bool,
}

impl ReplayMode {
    /// How a student's program is held to a transcript.
    pub const FOR_MARKS: ReplayMode = ReplayMode {
        comparison: Comparison::Forgiving,
        on_trial: OnTrial::Program,
        is_for_marks: true,
        is_rubrics: false,
    };

    pub fn is_exact(&self) -> bool {
        self.comparison == Comparison::Exact
    }

    /// A line as it is compared.
    pub fn seen<'a>(&self, line: &'a str) -> Cow<'a, str> {
        if self.is_exact() {
            line.into()
        } else {
            text::tidy(line)
        }
    }

    /// A prompt as it is compared. Its final space counts.
    pub fn seen_prompt<'a>(&self, line: &'a str) -> Cow<'a, str> {
        if self.is_exact() {
            line.into()
        } else {
            text::strip_colour(line)
        }
    }

    pub fn same(&self, one: &str, other: &str) -> bool {
        one == other || (!self.is_exact() && text::tidy(one) == text::tidy(other))
    }

    /// What was typed in `line`, if it shows `prompt`.
    pub fn answer_in(&self, line: &str, prompt: &str) -> Option<String> {
        let (line, prompt) = (self.seen_prompt(line), self.seen_prompt(prompt));
        match line.strip_prefix(&*prompt) {
            Some(answer) => Some(self.seen(answer).into_owned()),
            // An editor may have cut the space from a prompt that has no answer.
            None => self.same(&line, &prompt).then(String::new),
        }
    }

    /// Puts the transcript's and the program's side in the order expected, printed.
    pub fn orient<T>(&self, transcript: T, program: T) -> (T, T) {
        match self.on_trial {
            OnTrial::Program => (transcript, program),
            OnTrial::Transcript => (program, transcript),
        }
    }
}
