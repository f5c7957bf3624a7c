//! Where a run and a program part ways, and how to say so.

use std::borrow::Cow;

use crate::labs::hanoi::board;
use crate::labs::hanoi::game::{VICTORY, announces_victory, find_prompt};
use crate::session::Fault;
use crate::text::lines::Lines;
use crate::text::{self, describe_char, excerpt, is_invisible, quote, traceback};

/// Enough to hold a board on either side of the first difference.
pub const WINDOW: usize = 7;

#[derive(Clone, Copy)]
pub struct Rules {
    pub exact: bool,
    /// Against the engine, the transcript is on trial. Against a student's program, it is the reference.
    pub transcript_is_reference: bool,
}

/// `Ok` holds what there is to say of a run that passed.
pub type Verdict = Result<Passed, Box<Mismatch>>;

#[derive(Default)]
pub struct Passed {
    pub message: String,
    pub notes: Vec<String>,
}

#[derive(Default)]
pub struct Mismatch {
    pub line: usize,
    pub cause: String,
    pub context: Vec<String>,
    pub expected: Vec<String>,
    pub printed: Vec<String>,
    /// How many lines had been typed.
    pub typed: usize,
    /// The input that led to a crash or a time-out.
    pub input: Option<String>,
}

impl Rules {
    /// A line as it is compared.
    pub fn seen<'a>(&self, line: &'a str) -> Cow<'a, str> {
        if self.exact {
            line.into()
        } else {
            text::tidy(line)
        }
    }

    pub fn same(&self, one: &str, other: &str) -> bool {
        one == other || (!self.exact && text::tidy(one) == text::tidy(other))
    }

    /// Puts the transcript's and the program's side in the order expected, printed.
    pub fn orient<T>(&self, transcript: T, program: T) -> (T, T) {
        if self.transcript_is_reference {
            (transcript, program)
        } else {
            (program, transcript)
        }
    }

    pub fn window<'a>(&self, lines: impl Iterator<Item = &'a str>, around: usize) -> Vec<String> {
        let shown = |line| {
            let line = excerpt(&self.seen(line));
            let kept = line.trim_end_matches(' ');
            format!("{kept}{}", "·".repeat(line.len() - kept.len()))
        };
        lines
            .take(around + WINDOW)
            .skip(around.saturating_sub(WINDOW))
            .map(shown)
            .collect()
    }

    /// Why one side has a line where the other has ended.
    pub fn one_ended(&self, transcript: Option<&str>, program: Option<&str>) -> String {
        let (expected, printed) = self.orient(transcript, program);
        match (expected, printed, self.transcript_is_reference) {
            (Some(next), _, true) => format!("ended early: {} should come next", name_line(next)),
            (Some(next), _, false) => {
                format!("the run ended early: {} should come next", name_line(next))
            }
            (None, extra, _) => {
                format!(
                    "{} is printed after the point where the program should end",
                    name_line(extra.unwrap_or_default())
                )
            }
        }
    }
}

impl Mismatch {
    pub fn of_fault(fault: &Fault, line: usize, output: &str) -> Mismatch {
        let lines: Vec<_> = Lines::new(output).collect();
        // The end of a traceback says most, but a runaway has no end.
        let shown = if fault.is_slow() {
            &lines[..lines.len().min(WINDOW)]
        } else {
            &lines[lines.len().saturating_sub(WINDOW)..]
        };
        Mismatch {
            line,
            cause: fault.to_string(),
            printed: shown.iter().map(|line| excerpt(line)).collect(),
            ..Mismatch::default()
        }
    }
}

/// Typed lines as a reader would repeat them. Only the last of a long session are listed.
pub fn list_input(typed: &[String]) -> Option<String> {
    const MOST: usize = 40;
    let listed: Vec<_> = typed[typed.len().saturating_sub(MOST)..]
        .iter()
        .map(|line| quote(line))
        .collect();
    (!typed.is_empty()).then(|| {
        format!(
            "{}{}",
            if typed.len() > MOST { "…, " } else { "" },
            listed.join(", ")
        )
    })
}

/// A transcript that holds a crash fails for that reason, whatever the first difference is.
pub fn crash_in(lines: Lines) -> Option<String> {
    // A traceback may quote the line of code that prompts.
    let is_next_turn = |line: &str| {
        find_prompt(line)
            .is_some_and(|p| !traceback::is_traceback(p.answer) && !p.before.starts_with(' '))
    };
    let near: Vec<_> = lines
        .take(200)
        .take_while(|line| !is_next_turn(line))
        .collect();
    let shell_error = || {
        near.first()
            .filter(|line| traceback::is_shell_error(line))
            .map(|line| traceback::Crash::of_line(line))
    };
    Some(
        match traceback::cause(&near.join("\n")).or_else(shell_error)? {
            crash if crash.exception == "KeyboardInterrupt" => {
                "it was stopped with Ctrl-C; end a game with quit".into()
            }
            crash => Fault::Crashed(crash).to_string(),
        },
    )
}

fn name_line(line: &str) -> String {
    if text::is_blank(line) {
        "a blank line".into()
    } else {
        quote(line)
    }
}

/// Why two lines differ, as a reader would put it.
pub fn describe(expected: &str, printed: &str) -> String {
    let odd_one = printed
        .chars()
        .find(|&c| is_invisible(c) && !expected.contains(c));
    let (expected_prompt, printed_prompt) = (find_prompt(expected), find_prompt(printed));
    if let Some(c) = odd_one {
        format!(
            "{} is in {}, where {} belongs",
            describe_char(c),
            quote(printed),
            name_line(expected)
        )
    } else if expected.is_empty() && !text::is_blank(printed) {
        let is_lab_line =
            board::is_board_line(printed) || printed_prompt.is_some() || printed == VICTORY;
        if is_lab_line {
            format!("a blank line is missing above {}", quote(printed))
        } else {
            format!("{} is printed where a blank line belongs", quote(printed))
        }
    } else if printed.is_empty() && !text::is_blank(expected) {
        format!(
            "there is an extra blank line where {} belongs",
            quote(expected)
        )
    } else if expected == printed {
        format!(
            "the answer belongs on the same line as the prompt {}",
            quote(printed)
        )
    } else if expected_prompt.is_some() && expected.trim_end() == printed.trim_end() {
        format!(
            "the prompt should end with one space, as in {}, not {}",
            quote(expected),
            quote(printed)
        )
    } else if expected.trim_end() == printed.trim_end() {
        format!("the spaces at the end of {} differ", quote(printed))
    } else if expected == VICTORY && printed_prompt.is_some() {
        "the game is won, but goes on".into()
    } else if expected_prompt.is_some() && announces_victory(printed) {
        "victory is announced, but the game is not won".into()
    } else if let Some(found) = expected_prompt.filter(|found| !printed.starts_with(found.prompt)) {
        format!(
            "the prompt should be {}, not {}",
            quote(found.prompt),
            quote(printed)
        )
    } else {
        format!("expected {}, not {}", quote(expected), quote(printed))
    }
}
