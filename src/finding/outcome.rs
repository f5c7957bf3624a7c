//! What `verify`, `check` and `grade` conclude. Every report renders these.

use serde::Serialize;

use super::{Finding, Marks, Verdict};

/// How one run or check came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It is right.
    Passed,
    /// The thing judged is at fault.
    Failed,
    /// It does not apply, or an earlier fault made it impossible.
    Skipped,
    /// It could not be judged.
    Error,
}

/// The verdict on one run of a transcript, or on one check.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The run's `file:line` and command, or the check's name.
    pub name: String,
    /// How it came out.
    pub status: Status,
    /// The cause in one line. Control characters are spelt out.
    pub message: String,
    #[serde(flatten)]
    pub(crate) finding: Option<Box<Finding>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) notes: Vec<String>,
    #[serde(flatten)]
    pub(crate) marks: Option<Marks>,
}

impl Outcome {
    pub(crate) fn new(
        name: impl Into<String>,
        status: Status,
        message: impl Into<String>,
    ) -> Outcome {
        Outcome {
            name: name.into(),
            status,
            message: message.into(),
            finding: None,
            notes: Vec::new(),
            marks: None,
        }
    }

    pub(crate) fn of(name: impl Into<String>, verdict: Verdict) -> Outcome {
        match verdict {
            Verdict::Holds { remark, notes } => Outcome {
                notes,
                ..Outcome::new(name, Status::Passed, remark)
            },
            Verdict::Untestable(reason) => Outcome::new(name, Status::Skipped, reason),
            Verdict::Broken(finding) => {
                let mut outcome = Outcome::new(name, Status::Failed, finding.cause.to_string());
                outcome.finding = Some(finding);
                outcome
            }
        }
    }

    /// Gives the points, if it passed.
    pub(crate) fn marked(mut self, mut marks: Marks) -> Outcome {
        if self.status == Status::Passed {
            marks.score = marks.max_score;
        }
        self.marks = Some(marks);
        self
    }

    /// The transcript's line at which a run failed.
    pub fn line(&self) -> Option<usize> {
        self.finding.as_ref()?.line
    }
}
