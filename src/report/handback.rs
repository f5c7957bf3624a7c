//! Feedback in the forms that Canvas and Moodle take back.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use anyhow::Result;

use super::class::feedback;
use crate::finding::Status;
use crate::grade::Student;
use crate::grade::gradebook::Gradebook;
use crate::grade::names::safe_for_a_file;
use crate::grade::platform::{Label, Platform};
use crate::text::{files, visible};

const FEEDBACK_FILE: &str = "feedback.txt";

/// The zip to upload, if the class came from a platform.
pub fn zip(
    students: &[Student],
    gradebook: Option<&Gradebook>,
    notes: &mut Vec<String>,
) -> Result<Option<Vec<u8>>> {
    let worksheet = gradebook.filter(|gradebook| gradebook.is_moodle());
    let mut entries = BTreeMap::new();
    let mut left_out = Vec::new();
    for student in students {
        match (upload_of(student), worksheet) {
            (Some(label), _) if label.platform == Platform::Canvas => {
                entries.extend([canvas_entry(student, label)?])
            }
            (Some(label), None) => entries.extend([moodle_entry(student, &label.name, &label.id)]),
            (_, Some(worksheet)) if worksheet.claim_of(student).is_ok() => {}
            _ => left_out.push(&*student.student),
        }
    }
    // Only the worksheet knows the members of a group, and their ids.
    for (person, student) in worksheet
        .map(|worksheet| worksheet.matches(students, &mut Vec::new()))
        .unwrap_or_default()
    {
        entries.extend([moodle_entry(student, &person.name, &person.id)]);
    }

    if entries.is_empty() {
        return Ok(None);
    }
    if !left_out.is_empty() {
        notes.push(format!(
            "feedback.zip cannot carry the feedback of {}; send it from feedback/",
            left_out.join("; ")
        ));
    }
    files::zip(entries).map(Some)
}

/// The uploaded file that holds the program, or else any. Canvas's text and link submissions have none.
fn upload_of(student: &Student) -> Option<&Label> {
    let uploads = student
        .labels
        .iter()
        .filter(|label| label.platform == Platform::Moodle || label.attachment.is_some());
    uploads.min_by_key(|label| Some(&*label.file) != student.message.split('/').next())
}

/// Moodle splits the name at underscores.
fn moodle_entry(student: &Student, name: &str, id: &str) -> (String, Vec<u8>) {
    let name = safe_for_a_file(name).replace('_', " ");
    (
        format!("{name}_{id}_assignsubmission_file/{FEEDBACK_FILE}"),
        feedback(student).into(),
    )
}

/// Canvas shows the file under the name of the upload, so it should be of the same kind.
fn canvas_entry(student: &Student, label: &Label) -> Result<(String, Vec<u8>)> {
    let name = |file: &str| safe_for_a_file(&label.prefix) + &safe_for_a_file(file);
    let ending = Path::new(&label.file)
        .extension()
        .unwrap_or_default()
        .to_ascii_lowercase();
    let listing = student
        .listings
        .first()
        .filter(|_| label.file == student.message);
    let comment_mark = match ending.to_str() {
        Some("zip") => {
            return Ok((
                name(&label.file),
                files::zip([(FEEDBACK_FILE.into(), feedback(student).into())])?,
            ));
        }
        Some("py") => Some("#"),
        _ => crate::process::is_source(label.file.as_ref()).then_some("//"),
    };
    let Some((listing, mark)) = listing.zip(comment_mark) else {
        return Ok((name(FEEDBACK_FILE), feedback(student).into()));
    };

    // Below the code, the feedback leaves its line numbers true.
    let mut text = format!("{}\n\n", listing.text.trim_end());
    for line in feedback(student).lines() {
        let _ = writeln!(text, "{}", format!("{mark} {line}").trim_end());
    }
    Ok((name(&label.file), text.into()))
}

/// A short summary for a Moodle worksheet, which shows it as HTML.
pub fn comment(student: &Student) -> String {
    let mut text = format!(
        "Score: {}/{}.",
        student.score.unwrap_or_default(),
        student.max_score
    );
    let failed = student
        .results
        .iter()
        .filter(|result| result.status == Status::Failed);
    let names: Vec<_> = failed.map(|result| &*result.name).collect();
    if !names.is_empty() {
        let _ = write!(text, " Failed: {}.", names.join(", "));
    }
    for comment in student
        .adjustments
        .iter()
        .filter_map(|row| row.comment.as_ref())
    {
        let _ = write!(text, " {}", visible(&comment.replace('\n', " ")));
    }
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
