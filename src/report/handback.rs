//! Feedback in the forms that Canvas and Moodle take back.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use anyhow::Result;

use super::class::feedback;
use crate::finding::Status;
use crate::grade::Student;
use crate::grade::lms::Feedback;
use crate::grade::results::gradebook::Gradebook;
use crate::text::{files, visible};

/// The zip to upload, if the class came from an LMS.
pub fn zip(
    students: &[Student],
    gradebook: Option<&Gradebook>,
    notes: &mut Vec<String>,
) -> Result<Option<Vec<u8>>> {
    let mut entries = BTreeMap::new();
    let mut left_out: Vec<_> = students.iter().collect();
    let mut needs_worksheet = false;
    if let Some(gradebook) = gradebook {
        for (person, student) in gradebook.matches(students, &mut Vec::new()) {
            if let Some(name) = gradebook.lms.entry_for(person) {
                entries.insert(name, feedback(student).into());
                left_out.retain(|other| other.student != student.student);
                needs_worksheet = true;
            }
        }
    }
    for student in students.iter().filter(|_| !needs_worksheet) {
        if let Some(entry) = answer_upload(student)? {
            entries.extend([entry]);
            left_out.retain(|other| other.student != student.student);
        }
    }

    if entries.is_empty() {
        return Ok(None);
    }
    if !left_out.is_empty() {
        let names: Vec<_> = left_out.iter().map(|student| &*student.student).collect();
        notes.push(format!(
            "feedback.zip cannot carry the feedback of {}; send it from feedback/",
            names.join("; ")
        ));
    }
    files::zip(entries).map(Some)
}

/// The entry that answers the upload with the program in it, or else any upload that can be answered.
fn answer_upload(student: &Student) -> Result<Option<(String, Vec<u8>)>> {
    let text = &feedback(student);
    let program = Path::new(student.program.as_deref().unwrap_or_default());
    let mut uploads: Vec<_> = student.uploads.iter().collect();
    uploads.sort_by_key(|upload| !program.starts_with(&upload.file));

    for upload in uploads {
        let listing = student.listings.first().filter(|_| program == &upload.file);
        let code = listing.map(|listing| &*listing.text);
        if let Some(entry) = upload.lms.hand_back(upload, &Feedback { text, code })? {
            return Ok(Some(entry));
        }
    }
    Ok(None)
}

/// A short summary for a Moodle worksheet, which shows it as HTML.
pub fn comment(student: &Student) -> String {
    let score = student.score.unwrap_or_default();
    let mut text = format!("Score: {score}/{}.", student.max_score);
    let results = student.results.iter();
    let failed = results.filter(|result| result.status == Status::Failed);
    let names: Vec<_> = failed.map(|result| &*result.name).collect();
    if !names.is_empty() {
        let _ = write!(text, " Failed: {}.", names.join(", "));
    }
    for comment in student.adjustments.iter().flat_map(|row| &row.comment) {
        let _ = write!(text, " {}", visible(&comment.replace('\n', " ")));
    }
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
