//! The one comparer, for every run that is not Tower of Hanoi's.
//!
//! A [`Conversation`] is a run cut into turns at the places where the program waits. Say that a
//! transcript and a student's program have these, and that the rubric compares by words:
//!
//! ```text
//!          expected           printed
//! turn 0   Number: 3          NUMBER: 3      wording
//! turn 1   odd                odd
//!          Number: 4          Number:   4
//! turn 2   even               odd            result
//!          Number: 0          Number: 0
//! turn 3   Total 7            Total  7       spacing
//! ```
//!
//! [`compare`] returns all three differences, each with its class. Only a result fails the run.
//! The other two are slips, for which a rubric may charge once.

mod align;
mod conversation;
mod describe;
mod difference;
mod literal;
mod options;
mod questions;
mod tokens;
mod wildcard;

pub use align::align;
pub use conversation::{Conversation, Exchange};
pub use describe::{WINDOW, crash_in, describe, fault_finding, list_input};
pub use difference::Judgement;
pub use options::MatchOptions;
pub use questions::Questions;
pub use tokens::Unit;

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

/// Every difference between two runs. `questions` are the prompts that the program prints on lines of their own.
pub fn compare(
    expected: &Conversation,
    played: &Conversation,
    options: &MatchOptions,
    questions: &Questions,
) -> Judgement {
    Judgement::all_or_nothing(literal::differences(expected, played, options, questions))
}

#[cfg(test)]
mod tests;
