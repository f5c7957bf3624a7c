//! Replaying transcripts against a lab's reference or a program.

mod bless;
pub mod plain;
mod recording;
mod splice;
mod subject;

pub use recording::command_line_of;
pub use subject::Subject;

use anyhow::Result;
use rayon::prelude::*;

use crate::compare::Comparison;
use crate::finding::{Cause, Finding, Outcome, Status, Verdict};
use crate::lab::{Claim, Claimed, Course, Lab, Stray, Transcript, show_source};
use crate::labs::hanoi::replay::mode::{OnTrial, ReplayMode};
use crate::session::GUESSED_NOTE;
use crate::text::lines::Lines;
use crate::text::{excerpt, visible};
use crate::transcript::Run;

#[derive(Clone, Copy)]
pub struct Verifier<'a> {
    pub course: &'a dyn Course,
    pub subject: &'a Subject,
    pub comparison: Comparison,
    /// Whether the transcripts are the rubric's own.
    pub is_rubrics: bool,
}

/// An outcome, with its run unless it belongs to none.
struct Judged<'a> {
    run: Option<(Run<'a>, &'a dyn Lab)>,
    outcome: Outcome,
}

/// A run, with the lab whose rules will judge it.
struct Job<'a> {
    claimed: Claimed<'a>,
    lab: &'a dyn Lab,
    reason_to_skip: Option<String>,
}

/// Whether a text holds a run of one of the course's labs or of any program, as opposed to data or prose.
pub fn holds_run(text: &str, course: &dyn Course) -> bool {
    !Transcript::read(text, course, |_| false).runs.is_empty()
}

pub fn what_a_run_is(course: &dyn Course) -> String {
    format!(
        "a run is a pasted session: a line such as {}, and the output below it",
        course.example_commands()
    )
}

impl<'a> Verifier<'a> {
    /// Forgives what the lab allows, in transcripts that are not the rubric's.
    pub fn new(course: &'a dyn Course, subject: &'a Subject) -> Self {
        Verifier {
            course,
            subject,
            comparison: Comparison::Forgiving,
            is_rubrics: false,
        }
    }

    pub fn verify(&self, file: &str, text: &str) -> Vec<Outcome> {
        let judged = self.judge(file, text);
        judged.into_iter().map(|judged| judged.outcome).collect()
    }

    fn judge<'t>(&self, file: &str, text: &'t str) -> Vec<Judged<'t>>
    where
        'a: 't,
    {
        let file = visible(file);
        let (jobs, strays) = match self.plan(text) {
            Ok(plan) => plan,
            Err(message) => {
                let outcome = Outcome::new(file, Status::Error, message);
                return vec![Judged { run: None, outcome }];
            }
        };

        let judge = |job| self.judge_job(&file, job);
        // A built-in reference is quicker than handing work to another thread.
        let mut judged: Vec<_> = match self.subject {
            Subject::Reference => jobs.into_iter().map(judge).collect(),
            Subject::Program(_) => jobs.into_par_iter().map(judge).collect(),
        };
        judged.extend(strays.into_iter().map(|stray| stray_error(&file, stray)));
        judged
    }

    /// The runs to report on and the output outside them, or why there is nothing to verify.
    fn plan<'t>(&self, text: &'t str) -> Result<(Vec<Job<'t>>, Vec<Stray>), String>
    where
        'a: 't,
    {
        if !text.contains('\n') && text.trim_end().contains('\r') {
            return Err(
                "its lines end in a lone carriage return; save it with LF or CRLF line ends".into(),
            );
        }
        let subject = self.subject;
        let is_wanted = |run: &Run| subject.may_be_other() && subject.is_named_by(run);
        let Transcript {
            mut runs,
            mut strays,
        } = Transcript::read(text, self.course, is_wanted);

        let is_bare =
            |claimed: &Claimed| !claimed.run.has_command_line() && claimed.claim.known().is_none();
        let has_no_command = runs.iter().all(is_bare) && (!runs.is_empty() || strays.is_empty());
        if has_no_command && subject.may_be_other() && !text.trim().is_empty() {
            strays.clear();
            runs = vec![Claimed {
                run: Run::unmarked(Lines::new(text), false),
                claim: Claim::None,
                cut_at: None,
            }];
        }

        let is_named = runs.iter().any(|claimed| subject.is_named_by(&claimed.run));
        let jobs: Vec<_> = runs
            .into_iter()
            .map(|claimed| self.job(claimed, is_named, &mut strays))
            .collect();

        let is_foreign =
            |job: &Job| subject.on_trial() == OnTrial::Transcript && job.reason_to_skip.is_some();
        if strays.is_empty() && jobs.iter().all(is_foreign) {
            let advice = if jobs.is_empty() {
                ""
            } else {
                ". For any other program, use --program"
            };
            let what = what_a_run_is(self.course);
            return Err(format!("no run found: {what}{advice}"));
        }
        strays.sort_by_key(|stray| stray.line);
        Ok((jobs, strays))
    }

    fn job<'t>(
        &self,
        mut claimed: Claimed<'t>,
        is_named: bool,
        strays: &mut Vec<Stray>,
    ) -> Job<'t> {
        let reason_to_skip = self.subject.reason_to_skip(&claimed, is_named);
        let (lab, unjudged) = match (claimed.claim, self.subject) {
            // It cannot pass, but the lab can say what is wrong with it.
            (Claim::Suspected(lab), Subject::Reference) => {
                (lab, claimed.run.split_off_commentary())
            }
            (Claim::None, _) if reason_to_skip.is_some() => {
                (claimed.claim.lab_or_plain(), Some(claimed.run.body))
            }
            (claim, _) => (claim.lab_or_plain(), None),
        };
        strays.extend(unjudged.and_then(|lines| Stray::find(lines, self.course)));
        Job {
            claimed,
            lab,
            reason_to_skip,
        }
    }

    fn judge_job<'t>(&self, file: &str, job: Job<'t>) -> Judged<'t> {
        let run = &job.claimed.run;
        let name = format!("{file}:{} {}", run.line, excerpt(&run.text));
        let name = name.trim_end();
        let mut outcome = match &job.reason_to_skip {
            Some(reason) => Outcome::new(name, Status::Skipped, reason),
            None => self.replay(name, &job).unwrap_or_else(|error| {
                Outcome::new(name, Status::Error, visible(&format!("{error:#}")))
            }),
        };
        for finding in outcome.finding.iter_mut().chain(&mut outcome.slip) {
            finding.place = finding.line.map(|line| format!("{file}:{line}"));
            if let Some(program) = self.subject.launcher() {
                show_source(finding, program);
            }
        }
        Judged {
            run: Some((job.claimed.run, job.lab)),
            outcome,
        }
    }

    fn replay(&self, name: &str, job: &Job) -> Result<Outcome> {
        let Claimed { run, claim, cut_at } = &job.claimed;
        let rules = ReplayMode {
            comparison: self.comparison,
            on_trial: self.subject.on_trial(),
            is_rubrics: self.is_rubrics,
            is_for_marks: self.subject.is_marked(),
        };
        job.lab.ensure_replayable(run)?;
        let mut program = self.subject.start(run, job.lab, run.body.rest().len())?;
        let mut verdict = job.lab.replay(run, &mut program, rules)?;

        let is_unproven = claim.known().is_none() && verdict.holds();
        if is_unproven && rules.on_trial == OnTrial::Transcript {
            verdict = Verdict::Untestable(subject::NO_REFERENCE.into());
        }
        let mut outcome = Outcome::of(name, verdict);
        if let Some(line) =
            cut_at.filter(|_| outcome.status == Status::Passed && !job.lab.ends_at_commentary())
        {
            outcome.notes.push(format!(
                "line {line} was read as a command, so nothing from there on was compared"
            ));
        }
        if program.guessed() {
            outcome.notes.push(GUESSED_NOTE.into());
        }
        Ok(outcome)
    }
}

fn stray_error<'t>(file: &str, stray: Stray) -> Judged<'t> {
    let finding = Finding::new(Cause::OutsideEveryRun(stray.what)).at_line(stray.line);
    let outcome = Outcome {
        status: Status::Error,
        ..Outcome::of(format!("{file}:{}", stray.line), finding.into())
    };
    Judged { run: None, outcome }
}
