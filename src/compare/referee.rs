//! What a lab may add to the plain comparison of a dialogue.

use super::{MATCHES, ReplayMode, describe};
use crate::finding::Cause;
use crate::text::lines::Lines;

/// One turn's output, as a transcript would show it.
#[derive(Clone, Copy)]
pub struct Screen<'a> {
    pub whole_lines: &'a str,
    /// The unfinished last line, if the program waits.
    pub prompt: Option<&'a str>,
}

impl<'a> Screen<'a> {
    pub fn waiting(output: &'a str) -> Self {
        let (whole_lines, prompt) = output.split_at(output.rfind('\n').map_or(0, |at| at + 1));
        Screen {
            whole_lines,
            prompt: Some(prompt),
        }
    }

    pub fn ended(output: &'a str) -> Self {
        Screen {
            whole_lines: Lines::new(output).without_blank_end().rest(),
            prompt: None,
        }
    }

    pub fn lines(self) -> impl Iterator<Item = &'a str> {
        Lines::new(self.whole_lines).chain(self.prompt)
    }
}

/// The first line of a turn that differs, counted on each side.
#[derive(Clone, Copy)]
pub struct FirstDifference {
    pub pasted_at: usize,
    pub printed_at: usize,
}

impl FirstDifference {
    pub fn at(line: usize) -> FirstDifference {
        FirstDifference {
            pasted_at: line,
            printed_at: line,
        }
    }
}

/// The two lines that differ, each with the lines round it.
pub struct Sides<'a> {
    pub expected_line: &'a str,
    pub printed_line: &'a str,
    pub expected: &'a [String],
    pub printed: &'a [String],
}

/// Follows one dialogue. Each default is the plain comparison, which forgives and knows nothing.
pub trait Referee<'a> {
    /// What was typed in `line`, if it shows the program's `prompt`.
    fn answer_in(&self, line: &str, prompt: &str, rules: ReplayMode) -> Option<String> {
        rules.answer_in(line, prompt)
    }

    /// Takes the line that shows the open prompt, and returns it with the answer to type.
    fn take_answer(
        &self,
        lines: &mut Lines<'a>,
        prompt: &str,
        rules: ReplayMode,
    ) -> (&'a str, String) {
        let line = lines.next().unwrap_or_default();
        let answer = self.answer_in(line, prompt, rules);
        (line, answer.unwrap_or_default())
    }

    /// Is told of each answer, and of the line that held it.
    fn hear(&mut self, _line: &'a str, _answer: &str) {}

    /// Has the last word on a turn that differs at `parting`. If the turn passes after all,
    /// returns how many lines of the transcript it takes, up to the next answer.
    fn excuse(
        &self,
        _pasted: Lines,
        _printed: Screen,
        parting: FirstDifference,
        _rules: ReplayMode,
    ) -> Result<usize, FirstDifference> {
        Err(parting)
    }

    /// The part of a line up to its answer, if it holds a prompt that the lab knows.
    fn known_prompt<'line>(&self, _line: &'line str) -> Option<&'line str> {
        None
    }

    /// Whether an empty answer may be the last one.
    fn may_end_on_empty_answer(&self) -> bool {
        true
    }

    fn explain(&self, sides: &Sides) -> Cause {
        describe(sides.expected_line, sides.printed_line)
    }

    /// The lines that lead up to a failure. `last_answered` is the last line with an answer.
    fn context(&self, last_answered: Option<String>) -> Vec<String> {
        last_answered.into_iter().collect()
    }

    fn remark_on_ended(&self) -> String {
        MATCHES.into()
    }

    fn remark_on_waiting(&self) -> String {
        "unfinished: left waiting for input".into()
    }
}

/// The referee of a run that belongs to no known lab.
pub struct Strict;

impl Referee<'_> for Strict {}
