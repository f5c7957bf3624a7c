//! Marking one program: the lab's checks, then the rubric's transcripts.

use anyhow::{Result, bail, ensure};

use crate::finding::{CheckCategory, Outcome, Status, Verdict};
use crate::lab::{Check, Course, Lab, Restyle, Transcript, show_source};
use crate::process::Launcher;
use crate::process::python::TOO_OLD_NOTE;
use crate::rubric::{Rubric, ScoredTranscript};
use crate::session::GUESSED_NOTE;
use crate::verify::{Subject, Verifier};

/// An `Err` means that the program could not be judged, and must not be given a score.
pub fn check(launcher: &Launcher, lab: &'static dyn Lab, rubric: &Rubric) -> Result<Vec<Outcome>> {
    let mut checks = rubric.checks(lab);
    let has_code_checks = checks
        .iter()
        .any(|(check, _)| check.kind == CheckCategory::Code);
    checks.retain(|(check, _)| launcher.has_python() || check.kind != CheckCategory::Code);
    let transcripts = rubric.transcripts_for(lab);
    ensure!(
        !checks.is_empty() || !transcripts.is_empty(),
        "the rubric gives no points for this {}",
        lab.name()
    );

    let wanted: Vec<_> = checks.iter().map(|(check, _)| check.name).collect();
    let mut examination = lab.examine(launcher, &wanted)?;
    let program = examination.program.take().unwrap_or(launcher.clone());
    let subject = Subject::submission(program, rubric.course, lab);
    let mut replays = Vec::new();
    let mut runs = Vec::new();
    for entry in transcripts {
        let outcome = if let Some(reason) = &examination.obstacle {
            Outcome::new(entry.name(), Status::Skipped, reason)
        } else {
            let own_runs = replay(
                entry,
                lab,
                rubric.course,
                &subject,
                examination.restyle.as_ref(),
            );
            let outcome = sum_up(entry.name(), &own_runs)?;
            runs.extend(own_runs);
            outcome
        };
        replays.push(outcome.marked(entry.marks));
    }
    if let Some(name) = examination.charges_slips {
        examination.verdicts.insert(name, verdict_on_slips(runs));
    }

    let mut outcomes = Vec::new();
    for (check, marks) in checks {
        let Some(verdict) = examination.verdicts.remove(check.name) else {
            bail!("the {} check was not run", check.name);
        };
        let mut outcome = outcome_of(check, verdict).marked(marks);
        if let Some(finding) = &mut outcome.finding {
            show_source(finding, launcher);
        }
        if let Some(note) = examination.notes.remove(check.name) {
            outcome.message = format!("{} ({note})", outcome.message);
        }
        outcomes.push(outcome);
    }
    outcomes.append(&mut replays);

    let notes = &mut outcomes[0].notes;
    notes.extend(examination.guessed.then(|| GUESSED_NOTE.into()));
    let is_too_old = has_code_checks && launcher.is_python() && !launcher.has_python();
    notes.extend(is_too_old.then(|| TOO_OLD_NOTE.into()));
    Ok(outcomes)
}

/// A check that holds is described by its rule.
fn outcome_of(check: Check, mut verdict: Verdict) -> Outcome {
    if let Verdict::Holds { remark, .. } = &mut verdict {
        *remark = match remark.as_str() {
            "" => check.rule.into(),
            tried => format!("{} ({tried})", check.rule),
        };
    }
    Outcome::of(check.name, verdict)
}

fn verdict_on_slips(mut runs: Vec<Outcome>) -> Verdict {
    runs.retain(|run| run.status == Status::Passed);
    if runs.is_empty() {
        return Verdict::Untestable("no run matches, so there is no layout to judge".into());
    }
    runs.into_iter()
        .find_map(|run| run.slip)
        .map_or(Verdict::HOLDS, Verdict::Broken)
}

/// The outcome of each run of a transcript.
fn replay(
    entry: &ScoredTranscript,
    lab: &dyn Lab,
    course: &dyn Course,
    subject: &Subject,
    restyle: Option<&Restyle>,
) -> Vec<Outcome> {
    let name = entry.name();
    if let Some(restyle) = restyle
        && departure(&against_reference(entry, course)).is_none()
        && let Some(text) = convert(&entry.text, lab, course, restyle)
    {
        return verify(
            course,
            subject,
            &format!("{name}, {}", restyle.label),
            &text,
        );
    }
    verify(course, subject, &name, &entry.text)
}

/// A transcript earns its points if all its runs that apply pass.
fn sum_up(name: String, runs: &[Outcome]) -> Result<Outcome> {
    let with = |status| runs.iter().find(|run| run.status == status);
    if let Some(error) = with(Status::Error) {
        bail!("{}: {}", error.name, error.message);
    }
    if let Some(failure) = with(Status::Failed) {
        return Ok(Outcome {
            name,
            ..failure.clone()
        });
    }
    let Some(passed) = with(Status::Passed) else {
        bail!("no run of {name} could be given to this program");
    };
    Ok(Outcome {
        notes: passed.notes.clone(),
        ..Outcome::new(name, Status::Passed, "the program matches this transcript")
    })
}

fn convert(text: &str, lab: &dyn Lab, course: &dyn Course, restyle: &Restyle) -> Option<String> {
    let mut runs = Vec::new();
    for claimed in Transcript::read(text, course, |_| false).runs {
        if claimed.claim.lab_or_plain().name() == lab.name()
            && lab.program_args(&claimed.run).is_some()
        {
            runs.push(claimed.run);
        }
    }
    (restyle.convert)(&runs)
}

/// The outcome of each of a transcript's runs against the lab's reference.
pub fn against_reference(entry: &ScoredTranscript, course: &dyn Course) -> Vec<Outcome> {
    verify(course, &Subject::Reference, &entry.name(), &entry.text)
}

/// The first of those runs that is not what the reference prints.
pub fn departure(runs: &[Outcome]) -> Option<&Outcome> {
    runs.iter()
        .find(|run| matches!(run.status, Status::Failed | Status::Error))
}

fn verify(course: &dyn Course, subject: &Subject, name: &str, text: &str) -> Vec<Outcome> {
    let verifier = Verifier {
        is_rubrics: true,
        ..Verifier::new(course, subject)
    };
    verifier.verify(name, text)
}
