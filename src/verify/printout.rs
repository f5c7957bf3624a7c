//! Replaying a run of the solver, which takes no input and may print without end.

use anyhow::Result;

use super::forgiven::{self, Objection};
use super::mismatch::{self, Mismatch, Passed, Rules, Verdict, WINDOW};
use crate::labs::hanoi::solver::{Detail, Misuse, Request};
use crate::labs::hanoi::{Exercise, board, explain};
use crate::session::{Driver, Stop};
use crate::text::lines::Lines;
use crate::text::{count, quote};
use crate::transcript::Run;

/// A place in one side's output, and whether blank lines lay above the last line taken.
#[derive(Clone, Copy)]
struct Side<'a> {
    lines: Lines<'a>,
    after_blank: bool,
}

struct Comparison<'a> {
    request: &'a Request,
    rules: Rules,
    /// Whether every line counts, blank ones too.
    literal: bool,
    pasted: Side<'a>,
    /// The rows that both sides have shown.
    rows: usize,
    /// The rows of the current board, or the lines since the last row, that both sides share.
    shared: Vec<String>,
    /// Where `shared` starts in the transcript.
    shared_from: Lines<'a>,
}

pub fn replay<'a>(
    run: &Run<'a>,
    request: &'a Request,
    program: &mut Driver,
    rules: Rules,
) -> Result<Verdict> {
    let literal = rules.exact || matches!(request, Ok(task) if task.detail == Detail::Moves);
    let pasted = Side {
        lines: run.body,
        after_blank: false,
    };
    let mut comparison = Comparison {
        request,
        rules,
        literal,
        pasted,
        rows: 0,
        shared: Vec::new(),
        shared_from: run.body,
    };
    loop {
        let crate::session::Turn { output, stop } = program.listen()?;
        match &stop {
            Stop::Failed(fault)
                if fault.raised("ValueError")
                    && matches!(request, Err(Misuse::BadDiskCount(_))) => {}
            Stop::Failed(fault) => {
                return Ok(Err(Box::new(Mismatch::of_fault(fault, run.line, &output))));
            }
            Stop::Waiting => {
                let prompt = quote(output.rsplit('\n').next().unwrap_or_default());
                let cause = format!(
                    "asked for input, which the solver never does, with the prompt {prompt}"
                );
                return Ok(Err(Box::new(Mismatch {
                    line: run.line,
                    cause,
                    ..Mismatch::default()
                })));
            }
            Stop::More | Stop::Ended => {}
        }
        if let Some(verdict) = comparison.take(&output, stop != Stop::More) {
            return Ok(verdict);
        }
    }
}

impl<'a> Side<'a> {
    /// Steps over blank lines, unless every line counts, and returns the next line without taking it.
    fn peek(&mut self, rules: Rules, literal: bool) -> Option<&'a str> {
        while !literal
            && self
                .lines
                .peek()
                .is_some_and(|line| rules.seen(line).is_empty())
        {
            self.lines.next();
            self.after_blank = true;
        }
        self.lines.peek()
    }

    fn step(&mut self) {
        self.lines.next();
        self.after_blank = false;
    }
}

impl Comparison<'_> {
    /// Compares a piece of output, which ends between boards unless it is the last.
    fn take(&mut self, piece: &str, is_last: bool) -> Option<Verdict> {
        let (rules, literal) = (self.rules, self.literal);
        let is_apart = literal
            || self.rows == 0
            || (self.pasted.peek(rules, literal).is_some() && self.pasted.after_blank);
        let first_line = self.pasted.lines.number();
        if !is_last && is_apart && self.pasted.lines.skip_exact(piece) {
            if piece.ends_with("\n\n") {
                self.rows += (self.pasted.lines.number() - first_line) / 4 * 3;
            }
            self.pasted.after_blank = true;
            self.restart_shared();
            return None;
        }
        let lines = if is_last {
            Lines::new(piece).without_blank_end()
        } else {
            Lines::new(piece)
        };
        let mut printed = Side {
            lines,
            after_blank: true,
        };
        loop {
            let (pasted_line, printed_line) = (
                self.pasted.peek(rules, literal),
                printed.peek(rules, literal),
            );
            let line = match (pasted_line, printed_line) {
                (_, None) if !is_last => return None,
                (None, None) => return Some(Ok(self.passed(None))),
                (Some(one), Some(other)) if rules.same(one, other) => rules.seen(one),
                _ => return Some(self.differ(printed, is_last)),
            };
            let is_row = board::row_lab(&line).is_some();
            if is_row && !literal && self.rows > 0 && self.pasted.after_blank != printed.after_blank
            {
                let (expected_blank, _) =
                    rules.orient(self.pasted.after_blank, printed.after_blank);
                let cause = if expected_blank {
                    "a blank line is missing between two boards"
                } else {
                    "a blank line lies inside a board"
                };
                return Some(Err(Box::new(Mismatch {
                    cause: cause.into(),
                    ..self.mismatch(printed)
                })));
            }
            self.shared.push(line.into_owned());
            self.pasted.step();
            printed.step();
            self.rows += usize::from(is_row);
            if (is_row && self.rows.is_multiple_of(3)) || (literal && self.shared.len() > WINDOW) {
                self.restart_shared();
            }
        }
    }

    fn restart_shared(&mut self) {
        self.shared.clear();
        self.shared_from = self.pasted.lines;
    }

    /// The two sides differ here. That passes only if each ends with the right thing in its own words.
    fn differ(&self, printed: Side, is_last: bool) -> Verdict {
        let rules = self.rules;
        let is_row = |side: Side| {
            side.lines
                .peek()
                .is_some_and(|line| board::row_lab(&rules.seen(line)).is_some())
        };
        let (expected_side, _) = rules.orient(self.pasted, printed);
        let mismatch = self.mismatch(printed);
        if self.literal || !is_last || is_row(expected_side) {
            return Err(Box::new(mismatch));
        }
        let ending = |side: Side| {
            let rest = side
                .lines
                .map(|line| rules.seen(line).into_owned())
                .filter(|line| !line.is_empty());
            self.judge(
                &self
                    .shared
                    .iter()
                    .cloned()
                    .chain(rest)
                    .take(forgiven::MOST_LINES + 1)
                    .collect::<Vec<_>>(),
            )
        };
        let line_of = |at: usize| {
            let lines = self
                .shared_from
                .numbered()
                .filter(|(_, line)| !rules.seen(line).is_empty());
            lines
                .take(at + 1)
                .last()
                .map_or(mismatch.line, |(number, _)| number)
        };
        match rules.orient(ending(self.pasted), ending(printed)) {
            (Ok(_), Ok(note)) => Ok(self.passed(note)),
            (_, Err((at, cause))) => Err(Box::new(Mismatch {
                line: line_of(at),
                cause,
                ..mismatch
            })),
            (Err((at, cause)), _) => Err(Box::new(Mismatch {
                line: line_of(at),
                cause: format!("in the transcript, {cause}"),
                ..mismatch
            })),
        }
    }

    fn judge(&self, lines: &[String]) -> Result<Option<String>, Objection> {
        let note = match self.request {
            Ok(task) => forgiven::judge_totals(lines, task)?,
            Err(misuse) => forgiven::judge_message(lines, misuse).map(|()| None)?,
        };
        let too_long = || {
            (
                forgiven::MOST_LINES,
                format!("the message is longer than {} lines", forgiven::MOST_LINES),
            )
        };
        if lines.len() > forgiven::MOST_LINES {
            Err(too_long())
        } else {
            Ok(note)
        }
    }

    fn mismatch(&self, printed: Side) -> Mismatch {
        let rules = self.rules;
        let window = |side: Side| {
            let shared = self.shared[self.shared.len().saturating_sub(WINDOW)..]
                .iter()
                .map(String::as_str);
            let blank = (side.after_blank && !self.literal && self.rows > 0).then_some("");
            let mut lines = rules.window(shared.chain(blank).chain(side.lines), 0);
            let has_rows = lines.iter().position(|line| board::row_lab(line).is_some());
            lines.truncate(
                has_rows
                    .map_or(WINDOW, |first| first + 3)
                    .max(self.shared.len() + 2),
            );
            lines
        };
        let (expected, shown) = rules.orient(window(self.pasted), window(printed));
        let (pasted_line, printed_line) = (self.pasted.lines.peek(), printed.lines.peek());
        let cause = match rules.orient(pasted_line, printed_line) {
            (Some(want), Some(got)) => self
                .in_puzzle_terms(&expected, &shown)
                .unwrap_or_else(|| mismatch::describe(&rules.seen(want), &rules.seen(got))),
            _ => rules.one_ended(pasted_line, printed_line),
        };
        let crash = if rules.transcript_is_reference {
            None
        } else {
            mismatch::crash_in(self.pasted.lines)
        };
        let at_board = expected.iter().any(|line| board::is_board_line(line));
        let context = (at_board && self.rows >= 3)
            .then(|| format!("at move {}:", self.rows / 3))
            .into_iter()
            .collect();
        let line = self.pasted.lines.number() - usize::from(pasted_line.is_none());
        Mismatch {
            line,
            cause: crash.unwrap_or(cause),
            context,
            expected,
            printed: shown,
            ..Mismatch::default()
        }
    }

    fn in_puzzle_terms(&self, expected: &[String], printed: &[String]) -> Option<String> {
        let task = self.request.as_ref().ok()?;
        let shown = board::first_board(printed)
            .filter(|shown| Some(shown) != board::first_board(expected).as_ref())?;
        let (mut before, mut step) = (task.start, None);
        for next in task.start.solution(task.goal).take(self.rows / 3) {
            before = step.replace(next).map_or(before, |step| before.after(step));
        }
        if step.is_some() && shown == before.stacks() {
            return Some("a board is printed twice".into());
        }
        explain::wrong_board(before, step, &shown, Exercise::Solver)
    }

    fn passed(&self, note: Option<String>) -> Passed {
        let message = match self.request {
            Ok(task) => {
                format!(
                    "{} solved in {}",
                    count(task.start.disks(), "disk"),
                    count(task.moves(), "move")
                )
            }
            Err(Misuse::NoDiskCount) => "a usage message".into(),
            Err(_) => "a bad n is refused".into(),
        };
        Passed {
            message,
            notes: note.into_iter().collect(),
        }
    }
}
