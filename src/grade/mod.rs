//! Grading a class.

pub mod autograder;
mod download;
pub mod gradebook;
mod roster;
mod submission;

pub use submission::{Search, Submission, Wanted};

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde::Serialize;

use crate::check;
use crate::finding::{self, Outcome, Points};
use crate::lab::{Claim, Claimed, Course, Lab, Transcript};
use crate::process::Runner;
use crate::rubric::Rubric;
use crate::text::files::MIB;
use crate::text::{self, visible};
use crate::verify::{Subject, Verifier};
use roster::Owner;

const STUDENT_TRANSCRIPT_BYTES: u64 = 4 * MIB;
const MOST_STUDENT_RUNS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Graded,
    Missing,
    Ambiguous,
    Error,
}

impl Standing {
    pub const ALL: [Standing; 4] = [
        Standing::Graded,
        Standing::Missing,
        Standing::Ambiguous,
        Standing::Error,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Standing::Graded => "graded",
            Standing::Missing => "missing",
            Standing::Ambiguous => "ambiguous",
            Standing::Error => "error",
        }
    }
}

#[derive(Serialize)]
pub struct Student {
    /// The name, with the id added where two students share one.
    pub student: String,
    pub id: Option<String>,
    pub status: Standing,
    /// Why there is no score, or else the path of the program.
    pub message: String,
    pub score: Option<Points>,
    pub max_score: Points,
    /// The name of the file in `feedback/`.
    pub feedback: String,
    pub results: Vec<Outcome>,
    /// The student's own transcripts, which carry no points.
    pub transcripts: Vec<Outcome>,
}

#[derive(Serialize)]
pub struct Class {
    pub lab: &'static str,
    #[serde(skip)]
    pub title: String,
    /// The names of all that is scored.
    pub checks: Vec<String>,
    pub students: Vec<Student>,
}

/// A student whose work is yet to be graded.
pub struct Enrolled {
    name: String,
    id: Option<String>,
    feedback: String,
    submission: Submission,
}

/// The students in a download, and notes on what was left out. `out` is not searched.
pub fn enrol(
    download: &Path,
    out: Option<&Path>,
    course: &dyn Course,
) -> Result<(Vec<Enrolled>, Vec<String>)> {
    let (entries, mut notes) = download::list(download, out)?;
    let (students, strays) = roster::gather(
        entries,
        &download.file_stem().unwrap_or_default().to_string_lossy(),
        course,
    );
    notes.extend(strays);
    ensure!(
        !students.is_empty(),
        "{} holds no submissions: expected a folder for each student, or a Canvas or Moodle download",
        download.display()
    );
    let mut seen = HashSet::new();
    let shared: HashSet<_> = students
        .iter()
        .map(|(owner, _)| owner.name.clone())
        .filter(|name| !seen.insert(name.clone()))
        .collect();
    let mut taken = HashSet::new();
    let enrol = |(Owner { name, id }, submission)| {
        let name = id
            .as_ref()
            .filter(|_| shared.contains(&name))
            .map_or(name.clone(), |id| format!("{name} ({id})"));
        Enrolled {
            feedback: feedback_name(&name, &mut taken),
            name,
            id,
            submission,
        }
    };
    Ok((students.into_iter().map(enrol).collect(), notes))
}

/// A file name that is safe and distinct on any system.
fn feedback_name(student: &str, taken: &mut HashSet<String>) -> String {
    let safe = |c: char| {
        if text::is_invisible(c) || r#"/\:*?"<>|"#.contains(c) {
            '_'
        } else {
            c
        }
    };
    let stem: String = student.chars().map(safe).collect();
    let stem = &stem[..stem.floor_char_boundary(200)];
    let names = (1..).map(|copy| {
        if copy == 1 {
            format!("{stem}.txt")
        } else {
            format!("{stem} ({copy}).txt")
        }
    });
    names
        .into_iter()
        .find(|name| taken.insert(name.to_lowercase()))
        .unwrap_or_default()
}

/// The lab whose files these submissions hold, if they hold any. A stray file of the other lab is outvoted.
pub fn lab_of<'a>(
    submissions: impl Iterator<Item = &'a Submission>,
    course: &'static dyn Course,
    any_language: bool,
) -> Result<Option<&'static dyn Lab>> {
    let mut votes: Vec<_> = course.labs().into_iter().map(|lab| (lab, 0)).collect();
    for submission in submissions.map(Submission::unzipped) {
        for (lab, count) in &mut votes {
            let wanted = Wanted {
                lab: *lab,
                file: &[],
                any_language,
            };
            *count += usize::from(submission.holds(wanted));
        }
    }

    votes.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    match votes[..] {
        [] | [(_, 0), ..] => Ok(None),
        [(_, most), (_, next), ..] if most < 2 * next => {
            bail!("there are files of both labs; choose one with --lab")
        }
        [(lab, _), ..] => Ok(Some(lab)),
    }
}

impl Enrolled {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn submission(&self) -> &Submission {
        &self.submission
    }

    pub fn grade(&self, wanted: Wanted, rubric: &Rubric, runner: &Runner) -> Student {
        let files = self.submission.unzipped();
        let graded = files.search(wanted).and_then(|search| match search {
            Search::Found(bundle, path) => Ok((
                Standing::Graded,
                path,
                check::check(&runner.launcher(bundle)?, wanted.lab, rubric)?,
            )),
            Search::Missing(reason) => Ok((Standing::Missing, reason, Vec::new())),
            Search::Ambiguous(reason) => Ok((Standing::Ambiguous, reason, Vec::new())),
        });
        let (status, message, mut results) = graded.unwrap_or_else(|error| {
            (
                Standing::Error,
                visible(&format!("{error:#}")).into_owned(),
                Vec::new(),
            )
        });
        for finding in results.iter_mut().flat_map(|outcome| &mut outcome.finding) {
            finding.transcript = None;
        }
        let (score, max_score) = match finding::score(&results) {
            (score, most) if status == Standing::Graded => (Some(score), most),
            _ => (
                None,
                rubric
                    .columns(wanted.lab)
                    .into_iter()
                    .map(|(_, points)| points)
                    .sum(),
            ),
        };
        let (student, id, feedback) = (self.name.clone(), self.id.clone(), self.feedback.clone());
        Student {
            student,
            id,
            status,
            message,
            score,
            max_score,
            feedback,
            results,
            transcripts: own_transcripts(&files, rubric.course),
        }
    }
}

/// Verifies the text files that hold a run. Others, such as the questionnaire, are none of our business.
fn own_transcripts(files: &Submission, course: &dyn Course) -> Vec<Outcome> {
    let texts = files.0.iter().filter(|entry| entry.has_extension("txt"));
    let outcomes = texts.flat_map(|entry| own_transcript(entry, course));
    outcomes.take(MOST_STUDENT_RUNS).collect()
}

fn own_transcript(entry: &download::Entry, course: &dyn Course) -> Vec<Outcome> {
    let name = entry.path.join("/");
    let bytes = match entry.read(STUDENT_TRANSCRIPT_BYTES) {
        Ok(bytes) => bytes,
        Err(error) => {
            let reason = format!("not read: {error}");
            return vec![Outcome::new(
                visible(&name),
                finding::Status::Skipped,
                reason,
            )];
        }
    };

    let text = text::decode(&bytes);
    if !Transcript::read(&text, course, |_| false)
        .runs
        .iter()
        .any(is_session)
    {
        return Vec::new();
    }
    let verifier = Verifier::new(course, &Subject::Reference);
    verifier.verify(&name, &text)
}

fn is_session(claimed: &Claimed) -> bool {
    match claimed.claim {
        Claim::Known(lab) | Claim::Suspected(lab) => !lab.is_mere_mention(&claimed.run),
        Claim::None => false,
    }
}

impl Class {
    /// Each check that someone failed, with how many did, most first.
    pub fn failures(&self) -> Vec<(&str, usize)> {
        let failed = |name: &str| {
            let results = self.students.iter().flat_map(|student| &student.results);
            results
                .filter(|result| result.name == name && result.status == finding::Status::Failed)
                .count()
        };
        let mut failures: Vec<_> = self
            .checks
            .iter()
            .map(|name| (name.as_str(), failed(name)))
            .filter(|(_, count)| *count > 0)
            .collect();
        failures.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        failures
    }
}

impl Student {
    #[cfg(test)]
    fn scoring(name: &str, id: Option<&str>, score: Points) -> Student {
        Student {
            student: name.into(),
            id: id.map(String::from),
            status: Standing::Graded,
            message: String::new(),
            score: Some(score),
            max_score: Points::whole(100),
            feedback: String::new(),
            results: Vec::new(),
            transcripts: Vec::new(),
        }
    }

    /// The score out of 100, since programs in other languages have fewer points to earn.
    pub fn percent(&self) -> Option<f64> {
        Some(100.0 * self.score?.as_f64() / self.max_score.as_f64())
    }
}

pub fn is_archive(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("zip"))
}
