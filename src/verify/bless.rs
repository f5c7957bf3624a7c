//! Rewriting failing runs with what the reference prints.

use std::vec;

use anyhow::{Context, Result, bail, ensure};

use super::splice::Splicer;
use super::{Judged, Verifier};
use crate::finding::{Evidence, Finding, Outcome, Status};
use crate::lab::{Lab, Typed};
use crate::session::{Driver, Next, Stop, Turn};
use crate::text::lines::Lines;
use crate::text::{self, excerpt, is_blank, quote, strip_colour, tidy, traceback};
use crate::transcript::{self, Run, writer};

/// The most lines of each side that the report of a change shows.
const SHOWN_LINES: usize = 60;
const TOO_LARGE: &str = "the run would be larger than the limit of 256 MiB";

impl Verifier<'_> {
    /// The outcomes after blessing, and the file's new bytes if anything changed.
    pub fn bless(&self, file: &str, original: &[u8]) -> (Vec<Outcome>, Option<Vec<u8>>) {
        let text = text::decode(original);
        let mut splicer = Splicer::new(original);
        let mut outcomes = Vec::new();
        for Judged { run, mut outcome } in self.judge(file, &text) {
            if let Some((run, lab)) = run.filter(|_| outcome.status == Status::Failed) {
                match self.rewrite(&run, lab) {
                    Ok(session) => {
                        splicer.replace(run.body, &session);
                        outcome = blessed(outcome, run.body, &session);
                    }
                    Err(reason) => outcome.notes.push(format!("not blessed: {reason:#}")),
                }
            }
            outcomes.push(outcome);
        }
        (outcomes, splicer.finish())
    }

    /// The reference's session for this run's answers, or why writing it would lose something.
    fn rewrite(&self, run: &Run, lab: &dyn Lab) -> Result<String> {
        let expected_bytes = lab.expected_bytes(run);
        ensure!(expected_bytes <= transcript::MAX_BYTES, TOO_LARGE);
        ensure!(
            lab.expected_exception(run).is_some() || !run.body.clone().any(traceback::is_traceback),
            "the run shows a crash, and its traceback would be lost"
        );

        let allowance = run.body.rest().len().max(expected_bytes as usize);
        let mut program = self.subject.start(run, lab, allowance)?;
        let played = play_again(run, lab, &mut program)?;
        let session = if run.has_command_line() {
            &played
        } else {
            played.trim_start_matches('\n')
        };
        let session = Lines::new(session).without_blank_end().rest();

        // Judge it as it will be read, so that a second bless has nothing to change.
        match &self.verify("", &as_written(run, session))[..] {
            [outcome] if outcome.status == Status::Passed => Ok(session.into()),
            [outcome] => bail!("the new run would not pass either: {}", outcome.message),
            _ => bail!("the new run would not read back as one run"),
        }
    }
}

/// A transcript of this run alone, with a new session below its command.
fn as_written(run: &Run, session: &str) -> String {
    let command = format!("$ {}\n", run.text);
    let text = if run.is_quoted() {
        writer::quoted_run(&command, session)
    } else if run.has_command_line() {
        format!("{command}{session}\n")
    } else {
        format!("{session}\n")
    };
    text + if run.ended { "$\n" } else { "" }
}

/// A new session, made with an old one's answers.
struct Retake<'a> {
    run: &'a Run<'a>,
    lab: &'a dyn Lab,
    /// Where the lab cannot read them, each is found by the program's prompt.
    answers: Option<vec::IntoIter<Typed>>,
    /// The old run below the last answer used.
    unread: Lines<'a>,
    session: String,
    /// Where the last turn starts in `session`.
    last_turn: usize,
}

fn play_again(run: &Run, lab: &dyn Lab, program: &mut Driver) -> Result<String> {
    let mut retake = Retake {
        run,
        lab,
        answers: lab.answers(run)?.map(Vec::into_iter),
        unread: run.body,
        session: String::new(),
        last_turn: 0,
    };
    program.play(|turn| retake.take(turn))?;

    if let Some(Typed { line, .. }) = retake.answers.as_mut().and_then(Iterator::next) {
        bail!("the answers from line {line} on come after the program's end, and would be lost");
    }
    if let Some((number, line)) = retake.text_after_end() {
        bail!(
            "line {number}, {}, comes after the program's end, and would be lost; put a # line above it, or delete it (output that holds no answer can all go)",
            quote(line)
        );
    }
    Ok(retake.session)
}

impl<'a> Retake<'a> {
    fn take(&mut self, turn: &Turn) -> Result<Next<()>> {
        self.session.push_str(&turn.output);
        ensure!(
            self.session.len() as u64 <= transcript::MAX_BYTES,
            TOO_LARGE
        );

        if let Stop::Failed(fault) = &turn.stop {
            let expected = self.lab.expected_exception(self.run);
            ensure!(
                expected.is_some_and(|exception| fault.raised(exception)),
                "the program {fault}"
            );
        }
        match turn.prompt() {
            Some(prompt) => self.answer(&strip_colour(prompt)),
            None if turn.stop == Stop::More => Ok(Next::Listen),
            None => Ok(Next::Finish(())),
        }
    }

    fn answer(&mut self, prompt: &str) -> Result<Next<()>> {
        let next = match &mut self.answers {
            Some(answers) => answers.next(),
            None => Some(answer_after(prompt, self.unread)?),
        };
        let Some(Typed { line, answer }) = next else {
            return Ok(Next::Finish(()));
        };

        self.unread.nth(line - self.unread.number());
        if answer.is_empty() && self.unread.peek().is_none() && !self.run.ended {
            return Ok(Next::Finish(()));
        }
        self.session.extend([&answer, "\n"]);
        self.last_turn = self.session.len();
        Ok(Next::Answer(answer))
    }

    /// A line of the old last turn that nothing in the new last turn stands for.
    fn text_after_end(&self) -> Option<(usize, &'a str)> {
        let is_drawing = |line: &str| self.lab.is_drawing(&tidy(line));
        let new_text: Vec<_> = Lines::new(&self.session[self.last_turn..])
            .filter(|line| !is_blank(line) && !is_drawing(line))
            .map(tidy)
            .collect();

        let mut old_text = Vec::new();
        for (number, line) in self.unread.numbered() {
            if is_drawing(line) {
                old_text.clear();
            } else if !is_blank(line) {
                old_text.push((number, line));
            }
        }

        let note = old_text.iter().find(|(_, line)| {
            !self.lab.could_end_with(self.run, line) && !new_text.contains(&tidy(line))
        });
        note.or(old_text.get(new_text.len())).copied()
    }
}

/// The next line that shows `prompt`, and what was typed there.
fn answer_after(prompt: &str, lines: Lines) -> Result<Typed> {
    let typed = |(line, text)| {
        let text = tidy(text);
        let answer = text
            .strip_prefix(prompt)
            .or((text == tidy(prompt)).then_some(""))?;
        Some(Typed {
            line,
            answer: answer.into(),
        })
    };
    let found = lines.numbered().find_map(typed);
    found.filter(|_| !is_blank(prompt)).with_context(|| {
        format!(
            "the answer to the prompt {} cannot be read from the run",
            quote(prompt)
        )
    })
}

/// The outcome that shows what changed.
fn blessed(old: Outcome, before: Lines, after: &str) -> Outcome {
    let same_lines = before
        .zip(after.lines())
        .take_while(|(one, other)| one == other)
        .count();
    let skipped = same_lines.saturating_sub(2);
    let (before, after) = (before.skip(skipped), after.lines().skip(skipped));

    let message = format!("blessed; before, {}", old.message);
    let mut outcome = Outcome::new(old.name, Status::Passed, message);
    if before.clone().nth(SHOWN_LINES).is_some() || after.clone().nth(SHOWN_LINES).is_some() {
        outcome.notes.push(format!(
            "only {SHOWN_LINES} lines from the first change are shown"
        ));
    }
    outcome.finding = old.finding.map(|old| {
        let evidence = Evidence::Rewritten {
            before: Vec::from_iter(before.take(SHOWN_LINES).map(excerpt)).into(),
            after: Vec::from_iter(after.take(SHOWN_LINES).map(excerpt)).into(),
        };
        Box::new(Finding::new(old.cause).showing(evidence))
    });
    outcome
}
