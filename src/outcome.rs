//! What `verify`, `check` and `grade` conclude. Every report renders these.

use std::fmt;
use std::iter::Sum;

use serde::{Deserialize, Serialize};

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
    pub(crate) evidence: Evidence,
    #[serde(flatten)]
    pub(crate) marks: Option<Marks>,
}

/// What a report shows below the message. All text in it is safe to print.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Evidence {
    /// The transcript's line at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The same as `file:line`.
    #[serde(skip)]
    pub place: Option<String>,
    /// The last prompts and answers, or the command.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expected: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub printed: Vec<String>,
    /// The input that shows the fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The expected and the printed board, where each could be read.
    #[serde(skip)]
    pub boards: [Option<crate::labs::hanoi::board::Stacks>; 2],
    /// A transcript that fails on the program and passes on the engine.
    #[serde(skip)]
    pub transcript: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Marks {
    pub kind: Kind,
    pub score: Points,
    pub max_score: Points,
    #[serde(skip)]
    pub visibility: Visibility,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Rules,
    Input,
    Format,
    Code,
}

/// When Gradescope shows a result to the student.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Visibility {
    #[default]
    Visible,
    Hidden,
    AfterDueDate,
    AfterPublished,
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
            evidence: Evidence::default(),
            marks: None,
        }
    }

    /// The transcript's line at which a run failed.
    pub fn line(&self) -> Option<usize> {
        self.evidence.line
    }
}

/// The points earned and the points possible.
pub(crate) fn score(outcomes: &[Outcome]) -> (Points, Points) {
    let marks = || outcomes.iter().filter_map(|outcome| outcome.marks);
    (
        marks().map(|marks| marks.score).sum(),
        marks().map(|marks| marks.max_score).sum(),
    )
}

/// Points, kept in hundredths so that sums are exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "f64")]
pub(crate) struct Points(u64);

impl Points {
    pub const ZERO: Points = Points(0);

    pub const fn whole(points: u64) -> Points {
        Points(points * 100)
    }

    pub fn as_f64(self) -> f64 {
        self.0 as f64 / 100.0
    }
}

impl TryFrom<f64> for Points {
    type Error = &'static str;

    fn try_from(points: f64) -> Result<Points, Self::Error> {
        let hundredths = (points * 100.0).round();
        let is_valid = (0.0..=1e6).contains(&points) && (hundredths - points * 100.0).abs() < 1e-6;
        is_valid
            .then_some(Points(hundredths as u64))
            .ok_or("points are a number from 0 to 1000000, with at most two decimals")
    }
}

impl Sum for Points {
    fn sum<I: Iterator<Item = Points>>(points: I) -> Points {
        Points(points.map(|points| points.0).sum())
    }
}

impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_f64().fmt(f)
    }
}

impl Serialize for Points {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_multiple_of(100) {
            serializer.serialize_u64(self.0 / 100)
        } else {
            serializer.serialize_f64(self.as_f64())
        }
    }
}
