//! Rewriting failing runs with what the reference prints.

use anyhow::{Result, anyhow, bail, ensure};

use super::Verifier;
use crate::labs::hanoi::board::is_board_line;
use crate::labs::hanoi::game::{VICTORY, find_prompt};
use crate::outcome::{Outcome, Status};
use crate::session::{Driver, Stop};
use crate::text::lines::Lines;
use crate::text::{self, excerpt, is_blank, quote, strip_colour, tidy, traceback};
use crate::transcript::{self, Call, Run};

/// The most lines of each side that the report of a change shows.
const SHOWN_LINES: usize = 60;

impl Verifier<'_> {
    /// The outcomes after blessing, and the file's new bytes if anything changed.
    pub fn bless(&self, file: &str, original: &[u8]) -> (Vec<Outcome>, Option<Vec<u8>>) {
        let text = text::decode(original);
        let mut splicer = Splicer::new(original);
        let mut outcomes = Vec::new();
        for (run, mut outcome) in self.judge(file, &text) {
            if let Some(run) = run.filter(|_| outcome.status == Status::Failed) {
                match self.rewrite(&run) {
                    Ok(session) => {
                        splicer.replace(run.body, &session);
                        outcome = blessed(outcome, run.body, &session);
                    }
                    Err(reason) => outcome
                        .evidence
                        .notes
                        .push(format!("not blessed: {reason:#}")),
                }
            }
            outcomes.push(outcome);
        }
        (outcomes, splicer.finish())
    }

    /// The reference's session for this run's answers, or why writing it would lose something.
    fn rewrite(&self, run: &Run) -> Result<String> {
        let boards = run.call.board_bytes();
        ensure!(boards <= transcript::MAX_BYTES, TOO_LARGE);
        if !matches!(run.call, Call::Solver(Err(_))) {
            ensure!(
                !run.body.clone().any(traceback::is_traceback),
                "the run shows a crash, and its traceback would be lost"
            );
        }
        let mut program = self
            .subject
            .start(run, run.body.rest().len().max(boards as usize))?;
        let session = play_again(run, &mut program)?;
        let session = if run.has_command_line() {
            &session
        } else {
            session.trim_start_matches('\n')
        };
        let session = Lines::new(session).without_blank_end().rest();
        // Judge it as it will be read, so that a second bless has nothing to change.
        let command = if run.has_command_line() {
            format!("$ {}\n", run.text)
        } else {
            String::new()
        };
        let trial = format!("{command}{session}\n{}", if run.ended { "$\n" } else { "" });
        match &self.verify("", &trial)[..] {
            [outcome] if outcome.status == Status::Passed => Ok(session.into()),
            [outcome] => bail!("the new run would not pass either: {}", outcome.message),
            _ => bail!("the new run would not read back as one run"),
        }
    }
}

const TOO_LARGE: &str = "the run would be larger than the limit of 256 MiB";

fn play_again(run: &Run, program: &mut Driver) -> Result<String> {
    let uses_lab_prompts = matches!(run.call, Call::Game { .. })
        && run.body.clone().any(|line| find_prompt(line).is_some());
    let lab_answers = matches!(run.call, Call::Game { .. }).then(|| transcript::answers(run));
    let mut answers = match lab_answers {
        Some(Err(reason)) if uses_lab_prompts => bail!(reason),
        Some(Ok(answers))
            if uses_lab_prompts || !run.body.clone().any(|line| line.contains('?')) =>
        {
            Some(answers.into_iter())
        }
        _ => None,
    };
    let mut unread = run.body;
    let mut session = String::new();
    let mut last_turn = 0;
    loop {
        let turn = program.listen()?;
        session.push_str(&turn.output);
        match turn.stop {
            Stop::More => ensure!(session.len() as u64 <= transcript::MAX_BYTES, TOO_LARGE),
            Stop::Failed(fault)
                if !(fault.raised("ValueError") && matches!(run.call, Call::Solver(Err(_)))) =>
            {
                bail!("the program {fault}")
            }
            Stop::Failed(_) | Stop::Ended => break,
            Stop::Waiting => {
                let prompt =
                    strip_colour(session[last_turn..].rsplit('\n').next().unwrap_or_default());
                let next = match &mut answers {
                    Some(answers) => answers.next(),
                    None => Some(answer_after(&prompt, unread)?),
                };
                let Some((line, answer)) = next else { break };
                unread.nth(line - unread.number());
                if answer.is_empty() && unread.peek().is_none() && !run.ended {
                    break;
                }
                program.send(&answer)?;
                session.extend([&answer, "\n"]);
                last_turn = session.len();
            }
        }
    }
    if let Some((line, _)) = answers.and_then(|mut answers| answers.next()) {
        bail!("the answers from line {line} on come after the program's end, and would be lost");
    }
    if let Some((number, line)) = text_after_end(
        unread,
        &session[last_turn..],
        matches!(run.call, Call::Solver(Ok(_))),
    ) {
        bail!(
            "line {number}, {}, comes after the program's end, and would be lost; put a # line above it, or delete it (a solver's output can all go)",
            quote(line)
        );
    }
    Ok(session)
}

/// The next line that shows `prompt`, and what was typed there.
fn answer_after(prompt: &str, lines: Lines) -> Result<(usize, String)> {
    let answer = |(number, line)| {
        let line = tidy(line);
        Some((
            number,
            line.strip_prefix(prompt)
                .or((line == tidy(prompt)).then_some(""))?
                .to_owned(),
        ))
    };
    let found = lines
        .numbered()
        .find_map(answer)
        .filter(|_| !is_blank(prompt));
    found.ok_or_else(|| {
        anyhow!(
            "the answer to the prompt {} cannot be read from the run",
            quote(prompt)
        )
    })
}

/// A line of the run's last turn that nothing in the new last turn stands for.
fn text_after_end<'a>(old: Lines<'a>, new: &str, is_solver: bool) -> Option<(usize, &'a str)> {
    let is_text = |line: &str| !is_blank(line) && !is_board_line(&tidy(line));
    let new_text: Vec<_> = Lines::new(new)
        .filter(|line| is_text(line))
        .map(tidy)
        .collect();
    let last_board = old
        .numbered()
        .filter(|(_, line)| is_board_line(&tidy(line)))
        .last()
        .map_or(0, |(number, _)| number);
    let mut old_text = old
        .numbered()
        .filter(|&(number, line)| number > last_board && is_text(line));
    let is_own = |line: &str| new_text.contains(&tidy(line)) || line.contains(VICTORY);
    let no_count = old_text
        .clone()
        .find(|(_, line)| is_solver && !line.contains(char::is_numeric) && !is_own(line));
    no_count.or_else(|| old_text.nth(new_text.len()))
}

fn blessed(old: Outcome, before: Lines, after: &str) -> Outcome {
    let mut outcome = Outcome::new(
        old.name,
        Status::Passed,
        format!("blessed; before, {}", old.message),
    );
    let same = before
        .zip(after.lines())
        .take_while(|(one, other)| one == other)
        .count()
        .saturating_sub(2);
    outcome.evidence.printed = before.skip(same).take(SHOWN_LINES).map(excerpt).collect();
    outcome.evidence.expected = after
        .lines()
        .skip(same)
        .take(SHOWN_LINES)
        .map(excerpt)
        .collect();
    if before.skip(same).nth(SHOWN_LINES).is_some()
        || after.lines().skip(same).nth(SHOWN_LINES).is_some()
    {
        outcome.evidence.notes.push(format!(
            "only {SHOWN_LINES} lines from the first change are shown"
        ));
    }
    outcome
}

/// Replaces lines of a file and keeps every other byte, whatever the encoding.
struct Splicer<'a> {
    original: &'a [u8],
    newline: Vec<u8>,
    /// The offset and number of the first line not yet dealt with.
    offset: usize,
    line: usize,
    output: Option<Vec<u8>>,
}

impl<'a> Splicer<'a> {
    fn new(original: &'a [u8]) -> Self {
        Splicer {
            original,
            newline: text::encode_like(original, "\n"),
            offset: 0,
            line: 1,
            output: None,
        }
    }

    fn take_lines(&mut self, count: usize) -> &'a [u8] {
        let start = self.offset;
        self.offset = self.offset.max(text::bom_length(self.original));
        for _ in 0..count {
            let mut units = self.original[self.offset..].chunks(self.newline.len());
            let end = units.position(|unit| unit == self.newline);
            self.offset = end.map_or(self.original.len(), |units| {
                self.offset + (units + 1) * self.newline.len()
            });
        }
        self.line += count;
        &self.original[start..self.offset]
    }

    fn replace(&mut self, old: Lines, session: &str) {
        let encode = |text: &str| text::encode_like(self.original, text);
        let (crlf, newline) = (encode("\r\n"), encode("\n"));
        let kept = self.take_lines(old.number() - self.line);
        self.take_lines(old.count());
        let line_end = if old.rest().contains("\r\n") || kept.ends_with(&crlf) {
            "\r\n"
        } else {
            "\n"
        };
        let lacks_newline = old.number() > 1 && !kept.is_empty() && !kept.ends_with(&newline);
        let mut new = String::from(if lacks_newline { line_end } else { "" });
        for line in Lines::new(session) {
            new.extend([
                if line.is_empty() { "" } else { old.indent() },
                line,
                line_end,
            ]);
        }
        self.output
            .get_or_insert_default()
            .extend([kept, &text::encode_like(self.original, &new)].concat());
    }

    fn finish(self) -> Option<Vec<u8>> {
        self.output
            .map(|output| [&output, &self.original[self.offset..]].concat())
    }
}
