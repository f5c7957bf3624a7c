//! Replaying transcripts against the engine or a program.

pub mod bless;
mod dialogue;
pub mod forgiven;
pub mod mismatch;
mod printout;
mod subject;

pub use subject::Subject;

use anyhow::Result;
use rayon::prelude::*;

use crate::outcome::{Evidence, Outcome, Status};
use crate::session::{Driver, GUESSED_NOTE};
use crate::text::{self, excerpt, visible};
use crate::transcript::{self, Call, Run, Stray};
use mismatch::{Mismatch, Rules, Verdict};
use subject::Applies;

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

/// Replays each run of a transcript against the engine. `name` stands for the file in the outcomes.
///
/// A text with no run in it gives one outcome, an error.
///
/// ```
/// use hanoi_harness::{Comparison, Status, verify_transcript};
///
/// let session = "$ python3 hanoi.py 3\nMoves: 8\nMaximum recursion depth: 3\n";
/// let outcomes = verify_transcript("mine.txt", session.as_bytes(), Comparison::Forgiving);
/// assert_eq!(outcomes[0].status, Status::Failed);
/// assert_eq!(outcomes[0].line(), Some(2));
/// assert_eq!(outcomes[0].message, "the move count is 8, but should be 7");
/// ```
pub fn verify_transcript(name: &str, transcript: &[u8], comparison: Comparison) -> Vec<Outcome> {
    Verifier {
        subject: &Subject::Engine,
        comparison,
    }
    .verify(name, &text::decode(transcript))
}

#[derive(Clone, Copy)]
pub struct Verifier<'a> {
    pub subject: &'a Subject,
    pub comparison: Comparison,
}

/// A run with its outcome, or an error that belongs to no run.
type Judged<'a> = (Option<Run<'a>>, Outcome);

impl Verifier<'_> {
    pub fn verify(&self, file: &str, text: &str) -> Vec<Outcome> {
        self.judge(file, text)
            .into_iter()
            .map(|(_, outcome)| outcome)
            .collect()
    }

    fn judge<'a>(&self, file: &str, text: &'a str) -> Vec<Judged<'a>> {
        let file = visible(file);
        if !text.contains('\n') && text.trim_end().contains('\r') {
            let message =
                "its lines end in a lone carriage return; save it with LF or CRLF line ends";
            return vec![(None, Outcome::new(file, Status::Error, message))];
        }
        let transcript::Transcript {
            mut runs,
            mut strays,
        } = transcript::read(text);
        if runs.is_empty()
            && strays.is_empty()
            && self.subject.may_be_other()
            && !text.trim().is_empty()
        {
            runs.push(transcript::unmarked(text));
        }
        let is_named = runs.iter().any(|run| self.subject.is_named_by(run));
        let mut chosen = Vec::new();
        for run in runs {
            let applies = self.subject.applies(&run, is_named);
            if matches!(run.call, Call::Other) && !matches!(applies, Applies::Yes) {
                strays.extend(Stray::find(run.body));
            }
            match applies {
                Applies::Yes => chosen.push((run, None)),
                Applies::Skip(reason) => chosen.push((run, Some(reason))),
                Applies::NoRun => {}
            }
        }
        let is_foreign =
            |(run, _): &(Run, _)| self.subject.is_engine() && matches!(run.call, Call::Other);
        if strays.is_empty() && chosen.iter().all(is_foreign) {
            let advice = if chosen.is_empty() {
                ""
            } else {
                ". For a program of neither lab, use --program"
            };
            return vec![(
                None,
                Outcome::new(
                    file,
                    Status::Error,
                    format!("no run found: {}{advice}", transcript::WHAT_A_RUN_IS),
                ),
            )];
        }
        let judge = |(run, skipped): (Run<'a>, Option<String>)| {
            let name = format!("{file}:{} {}", run.line, excerpt(&run.text))
                .trim_end()
                .to_owned();
            let mut outcome = match skipped {
                Some(reason) => Outcome::new(name, Status::Skipped, reason),
                None => self.judge_run(name, &run),
            };
            outcome.evidence.place = outcome.line().map(|line| format!("{file}:{line}"));
            (Some(run), outcome)
        };
        // The engine is quicker than handing work to another thread.
        let mut judged: Vec<_> = if self.subject.is_engine() {
            chosen.into_iter().map(judge).collect()
        } else {
            chosen.into_par_iter().map(judge).collect()
        };
        for Stray { line, what } in strays {
            let message = format!(
                "{what} lies outside every run, so it cannot be verified; put the command that printed it above it"
            );
            let mut outcome = Outcome::new(format!("{file}:{line}"), Status::Error, message);
            outcome.evidence.line = Some(line);
            judged.push((None, outcome));
        }
        judged
    }

    fn judge_run(&self, name: String, run: &Run) -> Outcome {
        let rules = Rules {
            exact: self.comparison == Comparison::Exact,
            transcript_is_reference: !self.subject.is_engine(),
        };
        let replayed = self
            .subject
            .start(run, run.body.rest().len())
            .and_then(|mut program| {
                let verdict = replay(run, &mut program, rules)?;
                Ok((verdict, program.guessed()))
            });
        let (verdict, guessed) = match replayed {
            Ok(replayed) => replayed,
            Err(error) => return Outcome::new(name, Status::Error, visible(&format!("{error:#}"))),
        };
        let (status, message, mut evidence) = match verdict {
            Ok(passed) => (
                Status::Passed,
                passed.message,
                Evidence {
                    notes: passed.notes,
                    ..Evidence::default()
                },
            ),
            Err(mismatch) => {
                let Mismatch {
                    line,
                    cause,
                    context,
                    expected,
                    printed,
                    input,
                    ..
                } = *mismatch;
                (
                    Status::Failed,
                    cause,
                    Evidence {
                        line: Some(line),
                        context,
                        expected,
                        printed,
                        input,
                        ..Evidence::default()
                    },
                )
            }
        };
        evidence.notes.extend(guessed.then(|| GUESSED_NOTE.into()));
        Outcome {
            evidence,
            ..Outcome::new(name, status, message)
        }
    }
}

pub fn replay(run: &Run, program: &mut Driver, rules: Rules) -> Result<Verdict> {
    match &run.call {
        Call::Solver(request) => printout::replay(run, request, program, rules),
        _ => dialogue::replay(run, program, rules),
    }
}
