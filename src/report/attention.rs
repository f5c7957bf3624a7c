//! The students whom a grader must look at, and what to do about each.

use super::class::as_text;
use crate::finding::Status;
use crate::grade::{Class, Standing, Student};

pub struct Attention<'a> {
    /// An index into the class.
    pub student: usize,
    pub what: &'static str,
    pub why: &'a str,
    pub next_step: &'static str,
    /// A row for `adjustments.csv`.
    pub row: Option<String>,
}

/// Those with no score come first, then the zeros, then those with a note.
pub fn list(class: &Class) -> Vec<Attention<'_>> {
    let students = || class.students.iter().enumerate();
    let ungraded = students().filter(|(_, student)| student.score.is_none());
    let zeros = students().filter(|(_, student)| student.has_unseen_zero());
    let noted =
        students().filter(|(_, student)| student.score.is_some() && !student.has_unseen_zero());

    let mut list: Vec<_> = ungraded
        .map(|(index, student)| without_score(index, student))
        .collect();
    list.extend(zeros.map(|(index, student)| {
        Attention {
            student: index,
            what: "no points",
            why: student
                .results
                .iter()
                .find(|result| result.status == Status::Failed)
                .map_or("", |result| &result.message),
            next_step: "Read the code. To confirm the 0 or give another score, add this row:",
            row: Some(row(student, "0", "")),
        }
    }));
    list.extend(noted.filter_map(|(index, student)| with_doubt(index, student)));
    list
}

fn with_doubt(index: usize, student: &Student) -> Option<Attention<'_>> {
    let is_overruled = student.is_resubmitted
        && student
            .adjustments
            .iter()
            .any(|row| row.score.is_some() || row.change.is_some());
    let (what, why, next_step) = if is_overruled {
        (
            "resubmitted",
            "an adjustment applies to the new work",
            "If it was meant for the earlier work, remove its row.",
        )
    } else {
        (
            "note",
            &**student.notes.first()?,
            "Nothing, if this is as it should be.",
        )
    };
    Some(Attention {
        student: index,
        what,
        why,
        next_step,
        row: None,
    })
}

fn without_score(index: usize, student: &Student) -> Attention<'_> {
    let (next_step, row) = match (&student.likely_program, student.status) {
        (_, Standing::Error) => (
            "Mend the cause and grade again, or give a score with this row:",
            row(student, "0", ""),
        ),
        (Some(program), _) if student.is_resubmitted => (
            "This replaced earlier work. To grade that, take the student out of the later download. Or choose a file with a row like this:",
            row(student, "", program),
        ),
        (Some(program), _) => (
            "Choose the file to grade with a row like this:",
            row(student, "", program),
        ),
        (None, _) if student.is_resubmitted => (
            "This replaced earlier work. To grade that, take the student out of the later download. Or give a score with this row:",
            row(student, "0", ""),
        ),
        (None, _) => (
            "Ask for the work, or give a score with this row:",
            row(student, "0", ""),
        ),
    };
    Attention {
        student: index,
        what: student.status.name(),
        why: &student.message,
        next_step,
        row: Some(row),
    }
}

fn row(student: &Student, score: &str, program: &str) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let _ = writer.write_record([
        &as_text(&student.student),
        "",
        score,
        "",
        &as_text(program),
        "",
    ]);
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default())
        .trim_end()
        .into()
}
