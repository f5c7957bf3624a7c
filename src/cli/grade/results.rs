//! The files that one run of `grade` writes.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use crate::cli::console;
use crate::grade::results::folder::{Edition, OWN_FOLDER, ResultsFolder};
use crate::grade::results::gradebook::Gradebook;
use crate::grade::{Class, adjustment};
use crate::report;
use crate::text::{count, files};

pub const ADJUSTMENTS_FILE: &str = "adjustments.csv";
pub const GRADES_FILE: &str = "grades.csv";
pub const REPORT_FILE: &str = "report.html";
pub const RESULTS_FILE: &str = "results.json";
const GRADEBOOK_FILE: &str = "gradebook.csv";
const FEEDBACK_FOLDER: &str = "feedback";
const FEEDBACK_ZIP: &str = "feedback.zip";
pub const OWN_PATHS: [&str; 7] = [
    GRADES_FILE,
    REPORT_FILE,
    RESULTS_FILE,
    GRADEBOOK_FILE,
    FEEDBACK_FOLDER,
    FEEDBACK_ZIP,
    OWN_FOLDER,
];

/// What the last run's `results.json` says, which every release has written.
#[derive(Default, Deserialize)]
struct Earlier {
    students: Vec<EarlierStudent>,
}

#[derive(Deserialize)]
struct EarlierStudent {
    student: String,
    feedback: String,
}

pub fn write(
    out: &Path,
    folder: &ResultsFolder,
    class: &Class,
    gradebook: Option<&Gradebook>,
) -> Result<()> {
    let mut notes = Vec::new();
    let mut edition = render(class, gradebook, &mut notes)?;
    let earlier: Earlier =
        serde_json::from_slice(&fs::read(out.join(RESULTS_FILE)).unwrap_or_default())
            .unwrap_or_default();

    // Left there, outdated feedback could be handed back by mistake.
    let earlier_feedback = earlier.students.iter().filter(|student| {
        !student.feedback.contains(['/', '\\']) && student.feedback.ends_with(".txt")
    });
    let known = earlier_feedback
        .map(|student| feedback_path(&student.feedback))
        .chain(folder.written());
    edition.outdated = known
        .filter(|name| name != GRADEBOOK_FILE && !edition.files.contains_key(name))
        .collect();

    let is_gone = |earlier: &&EarlierStudent| {
        class
            .students
            .iter()
            .all(|student| student.student != earlier.student)
    };
    let gone: Vec<_> = earlier.students.iter().filter(is_gone).collect();
    if let Some(first) = gone.first() {
        edition
            .precious
            .extend([GRADES_FILE, RESULTS_FILE, REPORT_FILE].map(String::from));
        edition
            .precious
            .extend(gone.iter().map(|student| feedback_path(&student.feedback)));
        notes.push(format!(
            "this class lacks {} of the last run, such as {}; to add late work, give the first download and then the new one",
            count(gone.len(), "student"),
            first.student
        ));
    }
    if gradebook.is_none() && out.join(GRADEBOOK_FILE).exists() {
        notes.push(format!(
            "{GRADEBOOK_FILE} is from an earlier run; --gradebook fills it again"
        ));
    }

    for (from, to) in folder.publish(&edition)? {
        console::note(format_args!("moved {} to {}", from.display(), to.display()));
    }
    if out.join(ADJUSTMENTS_FILE).symlink_metadata().is_err() {
        files::create(&out.join(ADJUSTMENTS_FILE), adjustment::HEADER.as_bytes())?;
    }
    notes.into_iter().for_each(console::note);
    Ok(())
}

fn feedback_path(name: &str) -> String {
    format!("{FEEDBACK_FOLDER}/{name}")
}

fn render(
    class: &Class,
    gradebook: Option<&Gradebook>,
    notes: &mut Vec<String>,
) -> Result<Edition> {
    let mut edition = Edition::default();
    let files = &mut edition.files;
    for student in &class.students {
        files.insert(
            feedback_path(&student.feedback),
            report::class::feedback(student).into(),
        );
    }
    files.insert(GRADES_FILE.into(), report::class::grades_csv(class)?);
    files.insert(REPORT_FILE.into(), report::html::render(class)?.into());
    files.insert(RESULTS_FILE.into(), report::json::versioned(class).into());

    if let Some(gradebook) = gradebook {
        let mut remarks = Vec::new();
        files.insert(
            GRADEBOOK_FILE.into(),
            gradebook.fill(&class.students, report::handback::comment, &mut remarks),
        );
        notes.extend(
            remarks
                .into_iter()
                .map(|remark| format!("gradebook: {remark}")),
        );
    }
    files.extend(
        report::handback::zip(&class.students, gradebook, notes)?
            .map(|zip| (FEEDBACK_ZIP.into(), zip)),
    );
    Ok(edition)
}
