//! A class as CSV, as feedback and as a summary.

use std::fmt::Write;

use anyhow::Result;

use super::text::{self, Palette};
use crate::finding::Points;
use crate::grade::{Class, Standing, Student};
use crate::text::{count, visible};

pub fn grades_csv(class: &Class) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let titles = ["student", "score", "max_score", "status"].map(String::from);
    writer.write_record(
        titles
            .into_iter()
            .chain(class.checks.iter().map(|name| as_text(name))),
    )?;
    for student in &class.students {
        let points = |name: &String| {
            Some(
                student
                    .results
                    .iter()
                    .find(|result| result.name == *name)?
                    .marks?
                    .score
                    .to_string(),
            )
        };
        let score = student
            .score
            .map(|score| score.to_string())
            .unwrap_or_default();
        let first = [
            as_text(&student.student),
            score,
            student.max_score.to_string(),
            student.status.name().into(),
        ];
        writer.write_record(
            first.into_iter().chain(
                class
                    .checks
                    .iter()
                    .map(|name| points(name).unwrap_or_default()),
            ),
        )?;
    }
    Ok(writer.into_inner()?)
}

/// Keeps a spreadsheet from taking a cell for a formula.
fn as_text(cell: &str) -> String {
    let cell = visible(cell);
    format!(
        "{}{cell}",
        if cell.trim_start().starts_with(['=', '+', '-', '@']) {
            "'"
        } else {
            ""
        }
    )
}

pub fn feedback(student: &Student) -> String {
    let mut out = format!("Feedback for {}\n", visible(&student.student));
    let _ = match student.status {
        Standing::Graded => {
            write!(
                out,
                "Program: {}\n\n{}",
                student.message,
                text::checks(&student.results, Palette(false))
            )
        }
        _ => writeln!(
            out,
            "\nNot graded ({}): {}",
            student.status.name(),
            student.message
        ),
    };
    if !student.transcripts.is_empty() {
        let _ = write!(
            out,
            "\nYour transcripts, which carry no points:\n\n{}",
            text::runs(&student.transcripts, Palette(false))
        );
    }
    out
}

/// One line on who was graded, and one on their scores if anyone was.
pub fn overview(class: &Class) -> Vec<String> {
    let with = |standing| {
        class
            .students
            .iter()
            .filter(|student| student.status == standing)
            .count()
    };
    let standings = Standing::ALL
        .into_iter()
        .filter(|&standing| with(standing) > 0)
        .map(|standing| format!("{} {}", with(standing), standing.name()));
    let mut lines = vec![format!(
        "{}: {}",
        count(class.students.len(), "student"),
        standings.collect::<Vec<_>>().join(", ")
    )];
    let mut scores: Vec<_> = class.students.iter().filter_map(Student::percent).collect();
    scores.sort_by(f64::total_cmp);
    if let (Some(lowest), Some(highest)) = (scores.first(), scores.last()) {
        let median = (scores[(scores.len() - 1) / 2] + scores[scores.len() / 2]) / 2.0;
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        lines.push(format!(
            "Scores: median {median:.0}%, mean {mean:.0}%, lowest {lowest:.0}%, highest {highest:.0}%"
        ));
    }
    lines
}

pub fn summary(class: &Class) -> String {
    const MOST_LISTED: usize = 20;
    let mut lines = overview(class);
    let failures: Vec<_> = class
        .failures()
        .into_iter()
        .take(3)
        .map(|(name, count)| format!("{name} ({count})"))
        .collect();
    lines.extend((!failures.is_empty()).then(|| format!("Failed most: {}", failures.join(", "))));
    let line = |what: &str, student: &Student, why: &str| {
        format!("  {what}: {}: {why}", visible(&student.student))
    };
    let ungraded = class
        .students
        .iter()
        .filter(|student| student.status != Standing::Graded);
    let zeros = class
        .students
        .iter()
        .filter(|student| student.score == Some(Points::ZERO));
    let mut to_review = ungraded
        .map(|student| line(student.status.name(), student, &student.message))
        .chain(zeros.filter_map(|student| {
            Some(line(
                "no points",
                student,
                &student.results.first()?.message,
            ))
        }));
    lines.extend(to_review.by_ref().take(MOST_LISTED));
    if let more @ 1.. = to_review.count() {
        lines.push(format!("  and {more} more without a score, or with 0"));
    }
    lines.join("\n") + "\n"
}
