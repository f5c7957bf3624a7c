//! Outcomes with all that a report shows of them, for `#[serde(with)]`. The public JSON has less.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Cause, Finding, Marks, Outcome, Source, Status};

#[derive(Serialize, Deserialize)]
#[serde(remote = "Status")]
enum StoredStatus {
    Passed,
    Failed,
    Skipped,
    Error,
}

#[derive(Serialize, Deserialize)]
struct StoredOutcome {
    name: String,
    #[serde(with = "StoredStatus")]
    status: Status,
    message: String,
    notes: Vec<String>,
    marks: Option<Marks>,
    finding: Option<StoredFinding>,
}

#[derive(Serialize, Deserialize)]
struct StoredFinding {
    line: Option<usize>,
    place: Option<String>,
    context: Vec<String>,
    expected: Vec<String>,
    printed: Vec<String>,
    input: Option<String>,
    hint: Option<String>,
    source: Option<StoredSource>,
    pictures: [Option<String>; 2],
}

#[derive(Serialize, Deserialize)]
struct StoredSource {
    file: String,
    function: String,
    line: Option<usize>,
    code: Vec<(usize, String)>,
}

pub fn serialize<S: Serializer>(outcomes: &[Outcome], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(outcomes.iter().cloned().map(StoredOutcome::of))
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Outcome>, D::Error> {
    let stored = Vec::<StoredOutcome>::deserialize(deserializer)?;
    Ok(stored.into_iter().map(StoredOutcome::restore).collect())
}

impl StoredOutcome {
    fn of(outcome: Outcome) -> StoredOutcome {
        StoredOutcome {
            name: outcome.name,
            status: outcome.status,
            message: outcome.message,
            notes: outcome.notes,
            marks: outcome.marks,
            finding: outcome.finding.map(|finding| StoredFinding::of(*finding)),
        }
    }

    fn restore(self) -> Outcome {
        Outcome {
            finding: self
                .finding
                .map(|finding| Box::new(finding.restore(&self.message))),
            notes: self.notes,
            marks: self.marks,
            ..Outcome::new(self.name, self.status, self.message)
        }
    }
}

impl StoredFinding {
    fn of(finding: Finding) -> StoredFinding {
        StoredFinding {
            line: finding.line,
            place: finding.place,
            context: finding.context,
            expected: finding.expected,
            printed: finding.printed,
            input: finding.input,
            hint: finding.hint,
            source: finding.source.map(|source| StoredSource {
                file: source.file,
                function: source.function,
                line: source.line,
                code: source.code,
            }),
            pictures: finding.pictures,
        }
    }

    fn restore(self, message: &str) -> Finding {
        Finding {
            line: self.line,
            place: self.place,
            context: self.context,
            expected: self.expected,
            printed: self.printed,
            input: self.input,
            hint: self.hint,
            source: self.source.map(|source| Source {
                file: source.file,
                function: source.function,
                line: source.line,
                code: source.code,
            }),
            pictures: self.pictures,
            ..Finding::new(Cause::Recalled(message.into()))
        }
    }
}
