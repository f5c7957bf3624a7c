//! Grading a class.

pub mod adjustments;
mod assess;
pub mod autograder;
mod download;
mod enrol;
mod folder;
pub mod gradebook;
mod memory;
pub mod mistakes;
pub mod names;
pub mod platform;
mod roster;
mod submission;
mod wanted;

pub use assess::{Assessment, Assessor, Listing, Opened};
pub use download::archive_stem;
pub use enrol::{Enrolled, enrol, lab_of};
pub use folder::{Edition, OWN_FOLDER, ResultsFolder};
pub use memory::Memory;
pub use submission::{Search, Submission};
pub use wanted::Wanted;

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::finding::{self, Outcome, Points, Status};
use crate::lab::Lab;
use adjustments::Adjustment;
use mistakes::MistakeKey;
use platform::Label;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Graded,
    #[default]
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

#[derive(Clone, Default, Serialize)]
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
    pub late: bool,
    pub automatic_score: Option<Points>,
    pub adjustments: Vec<Adjustment>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub listings: Vec<Listing>,
    #[serde(skip)]
    pub mistakes: Vec<MistakeKey>,
    #[serde(skip)]
    pub likely_program: Option<String>,
    #[serde(skip)]
    pub is_resubmitted: bool,
    #[serde(skip)]
    pub labels: Vec<Label>,
}

#[derive(Serialize)]
pub struct Class {
    #[serde(serialize_with = "by_name")]
    pub lab: &'static dyn Lab,
    /// The names of all that is scored.
    pub checks: Vec<String>,
    pub students: Vec<Student>,
    /// The safeguards that were missing while the programs ran.
    #[serde(skip)]
    pub warnings: Vec<&'static str>,
}

fn by_name<S: serde::Serializer>(lab: &&dyn Lab, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(lab.name())
}

impl Class {
    /// Each check that someone failed, with how many did, most first.
    pub fn failures(&self) -> Vec<(&str, usize)> {
        let failed = |name: &str| {
            let results = self.students.iter().flat_map(|student| &student.results);
            results
                .filter(|result| result.name == name && result.status == Status::Failed)
                .count()
        };
        let mut failures: Vec<_> = self
            .checks
            .iter()
            .map(|name| (name.as_str(), failed(name)))
            .collect();
        failures.retain(|(_, count)| *count > 0);
        failures.sort_by_key(|(_, count)| Reverse(*count));
        failures
    }
}

impl Student {
    /// A student before their work is assessed.
    pub fn enrolled(enrolled: &Enrolled, max_score: Points) -> Student {
        Student {
            student: enrolled.name.clone(),
            id: enrolled.id.clone(),
            late: enrolled.is_late,
            is_resubmitted: enrolled.is_resubmitted,
            labels: enrolled.labels.clone(),
            max_score,
            ..Student::default()
        }
    }

    pub fn take(&mut self, assessment: Assessment) {
        if assessment.status == Standing::Graded {
            let (score, most) = finding::score(&assessment.results);
            (self.score, self.automatic_score, self.max_score) = (Some(score), Some(score), most);
        }
        self.status = assessment.status;
        self.message = assessment.message;
        self.results = assessment.results;
        self.transcripts = assessment.transcripts;
        self.notes = assessment.notes;
        self.listings = assessment.listings;
        self.mistakes = assessment.mistakes;
        self.likely_program = assessment.likely_program;
    }

    pub fn result(&self, check: &str) -> Option<&Outcome> {
        self.results.iter().find(|result| result.name == check)
    }

    /// The score out of 100, since programs in other languages have fewer points to earn.
    pub fn percent(&self) -> Option<f64> {
        Some(100.0 * self.score?.as_f64() / self.max_score.as_f64())
    }

    /// Whether the score is a 0 that no grader has confirmed.
    pub fn has_unseen_zero(&self) -> bool {
        self.score == Some(Points::ZERO)
            && self
                .adjustments
                .iter()
                .all(|row| row.score.is_none() && row.change.is_none())
    }
}
