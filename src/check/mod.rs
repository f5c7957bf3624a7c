//! Playing a program against a lab's rules, with no transcript.

mod boards;
mod catalogue;
mod game;
mod hints;
mod probe;
mod rubric;
mod scored;
mod solver;

pub use rubric::Rubric;

use std::collections::HashMap;

use anyhow::{Result, ensure};

use crate::labs::hanoi::Exercise;
use crate::outcome::{Evidence, Kind, Marks, Outcome, Points, Status};
use crate::process::Launcher;
use crate::session::GUESSED_NOTE;
use crate::verify::Subject;

/// What was found for one check.
#[derive(Clone)]
enum Found {
    /// With a remark on what was tried, which may be empty.
    Holds(String),
    Broken(String, Box<Evidence>),
    Untestable(String),
}

impl Found {
    const HOLDS: Found = Found::Holds(String::new());

    fn holds(&self) -> bool {
        matches!(self, Found::Holds(_))
    }
}

/// What a lab's checks found by running a program.
struct Findings {
    found: HashMap<&'static str, Found>,
    /// The number of disks that the program plays with.
    disks: u32,
    vertical: bool,
    guessed: bool,
}

/// An `Err` means that the program could not be judged, and must not be given a score.
pub fn check(launcher: &Launcher, lab: Exercise, rubric: &Rubric) -> Result<Vec<Outcome>> {
    let is_python = launcher.is_python();
    let checks: Vec<_> = rubric
        .checks(lab)
        .filter(|(check, ..)| is_python || check.kind != Kind::Code)
        .collect();
    ensure!(
        !checks.is_empty() || rubric.transcripts_for(lab).next().is_some(),
        "the rubric gives no points for this {}",
        lab.name()
    );
    let wanted = |name: &str| checks.iter().any(|(check, ..)| check.name == name);
    let Findings {
        mut found,
        disks,
        vertical,
        guessed,
    } = match lab {
        Exercise::Game => game::examine(launcher, &wanted)?,
        Exercise::Solver => solver::examine(launcher, &wanted)?,
    };
    let not_started = match &found["starts"] {
        Found::Broken(cause, _) if !wanted("starts") => {
            Some(format!("the program does not start: {cause}"))
        }
        Found::Broken(..) => Some("the program does not start".to_owned()),
        _ => None,
    };
    if not_started.is_none() {
        let contracts = checks
            .iter()
            .filter(|(check, ..)| check.kind == Kind::Code)
            .map(|(check, ..)| check.name);
        found.extend(probe::examine(launcher, lab, disks, contracts.collect())?);
    }
    let mut outcomes = Vec::new();
    for (check, points, visibility) in checks {
        let untested = || Found::Untestable(not_started.clone().unwrap_or_default());
        let outcome = match found.get(check.name).cloned().unwrap_or_else(untested) {
            Found::Holds(remark) if remark.is_empty() => {
                Outcome::new(check.name, Status::Passed, check.rule)
            }
            Found::Holds(remark) => Outcome::new(
                check.name,
                Status::Passed,
                format!("{} ({remark})", check.rule),
            ),
            Found::Untestable(reason) => Outcome::new(check.name, Status::Skipped, reason),
            Found::Broken(cause, mut evidence) => {
                let holds = |name: &str| found.get(name).is_some_and(Found::holds);
                evidence.hint = Some(hints::hint(check, &cause, holds));
                Outcome {
                    evidence: *evidence,
                    ..Outcome::new(check.name, Status::Failed, cause)
                }
            }
        };
        outcomes.push(marked(outcome, check.kind, points, visibility));
    }
    let subject = Subject::program(launcher.clone(), Some(lab));
    for entry in rubric.transcripts_for(lab) {
        let outcome = match &not_started {
            Some(reason) => Outcome::new(entry.name(), Status::Skipped, reason),
            None => entry.replay(&subject, vertical)?,
        };
        outcomes.push(marked(
            outcome,
            Kind::Format,
            entry.points,
            entry.visibility,
        ));
    }
    outcomes[0]
        .evidence
        .notes
        .extend(guessed.then(|| GUESSED_NOTE.into()));
    Ok(outcomes)
}

fn marked(
    outcome: Outcome,
    kind: Kind,
    max_score: Points,
    visibility: crate::outcome::Visibility,
) -> Outcome {
    let score = if outcome.status == Status::Passed {
        max_score
    } else {
        Points::ZERO
    };
    Outcome {
        marks: Some(Marks {
            kind,
            score,
            max_score,
            visibility,
        }),
        ..outcome
    }
}
