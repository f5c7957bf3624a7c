//! Grouping students by the mistake that they made.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::results::fingerprint::Fingerprint;
use crate::finding::{self, Outcome};

#[derive(Clone, Serialize, Deserialize)]
pub struct MistakeKey {
    /// Equal for students who made the same one.
    key: String,
    label: String,
}

pub struct Group<'a> {
    /// The same from one run to the next.
    pub id: String,
    /// In the words of the first student's finding.
    pub label: &'a str,
    /// Indexes into the class.
    pub students: Vec<usize>,
}

/// One mistake for each thing to mend. Of the transcripts, only the first that fails counts, as the rest tend to repeat it.
pub fn of(results: &[Outcome]) -> Vec<MistakeKey> {
    let (mut mistakes, mut has_transcript) = (Vec::new(), false);
    let faults = finding::by_fault(results);
    for group in &faults {
        let Outcome {
            name,
            message,
            finding: Some(finding),
            ..
        } = group[0]
        else {
            continue;
        };
        if let Some(complaint) = complaint_about_name(group[0]) {
            let firsts = faults.iter().map(|group| group[0]);
            let alike = firsts.filter(|other| complaint_about_name(other) == Some(complaint));
            let names: Vec<_> = alike.map(|other| &*other.name).collect();
            if names.len() > 1 {
                let label = format!("each of {}{complaint}", names.join(", "));
                let key = label.clone();
                mistakes.extend((name == names[0]).then_some(MistakeKey { key, label }));
                continue;
            }
        }

        let is_transcript = finding.place.is_some();
        if is_transcript && has_transcript {
            continue;
        }
        has_transcript |= is_transcript;

        let function = finding.source.as_ref().map(|source| &source.function);
        let wrong_output = finding
            .evidence
            .printed()
            .lines
            .first()
            .filter(|_| is_transcript && finding.cause.fault().is_none());
        let place = function.filter(|function| *function != name && !function.starts_with('<'));
        mistakes.push(MistakeKey {
            key: format!("{:?}", (name, function, finding.cause.kind(), wrong_output)),
            label: format!(
                "{name}{}: {message}",
                place
                    .map(|function| format!(", in {function}"))
                    .unwrap_or_default()
            ),
        });
    }
    mistakes
}

/// What a failure says about the thing that its check is named for, such as " is not defined", if it has no line to point to.
/// The same said of several things is one mistake.
fn complaint_about_name(outcome: &Outcome) -> Option<&str> {
    let has_line = outcome.source().is_some_and(|source| source.line.is_some());
    let complaint = outcome.message.strip_prefix(&outcome.name)?;
    (outcome.finding.is_some() && !has_line && complaint.starts_with(' ')).then_some(complaint)
}

/// From each student's mistakes, with the most common first.
pub fn groups<'a>(students: impl Iterator<Item = &'a Vec<MistakeKey>>) -> Vec<Group<'a>> {
    let (mut groups, mut places) = (Vec::new(), HashMap::new());
    for (index, mistakes) in students.enumerate() {
        for MistakeKey { key, label } in mistakes {
            let place = *places.entry(key).or_insert(groups.len());
            if place == groups.len() {
                groups.push(Group {
                    id: Fingerprint::of(key)[..12].into(),
                    label,
                    students: Vec::new(),
                });
            }
            groups[place].students.push(index);
        }
    }
    groups.sort_by_key(|group| Reverse(group.students.len()));
    groups
}
