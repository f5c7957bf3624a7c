//! A class as CSV, as feedback and as a summary.

use std::fmt::Write;

use anyhow::Result;

use super::attention::{self, Attention};
use super::text::{self, Palette};
use crate::finding::Points;
use crate::grade::{Class, Standing, Student};
use crate::text::{count, visible};

pub fn grades_csv(class: &Class) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut titles: Vec<_> = ["student", "score", "max_score", "status"]
        .map(String::from)
        .into();
    titles.extend(class.checks.iter().map(|name| as_text(name)));
    titles.push("late".into());
    writer.write_record(titles)?;

    let shown =
        |points: Option<Points>| points.map(|points| points.to_string()).unwrap_or_default();
    for student in &class.students {
        let mut row = vec![
            as_text(&student.student),
            shown(student.score),
            student.max_score.to_string(),
            student.status.name().into(),
        ];
        for check in &class.checks {
            row.push(shown(
                student
                    .result(check)
                    .and_then(|result| result.marks)
                    .map(|marks| marks.score),
            ));
        }
        row.push(if student.late { "yes" } else { "no" }.into());
        writer.write_record(row)?;
    }
    Ok(writer.into_inner()?)
}

/// Keeps a spreadsheet from taking a cell for a formula.
pub(super) fn as_text(cell: &str) -> String {
    let cell = visible(cell);
    let guard = if cell.trim_start().starts_with(['=', '+', '-', '@']) {
        "'"
    } else {
        ""
    };
    format!("{guard}{cell}")
}

pub fn feedback(student: &Student) -> String {
    let mut out = format!("Feedback for {}\n", visible(&student.student));
    for note in &student.notes {
        let _ = writeln!(out, "Note: {note}");
    }
    let _ = if student.automatic_score.is_some() {
        write!(
            out,
            "Program: {}\n\n{}",
            student.message,
            text::checks(&student.results, Palette(false))
        )
    } else if student.score.is_some() {
        writeln!(out, "\nNot checked automatically: {}", student.message)
    } else {
        writeln!(
            out,
            "\nNot graded ({}): {}",
            student.status.name(),
            student.message
        )
    };

    if !student.adjustments.is_empty() {
        out += "\nFrom your grader:\n";
        for adjustment in &student.adjustments {
            let _ = writeln!(out, "  {}", adjustment.describe());
        }
        out.extend(
            student
                .score
                .map(|score| format!("Final score: {score}/{}\n", student.max_score)),
        );
    }
    if !student.transcripts.is_empty() {
        let runs = text::runs(&student.transcripts, Palette(false));
        let _ = write!(out, "\nYour transcripts, which carry no points:\n\n{runs}");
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
    let line = |item: Attention| {
        format!(
            "  {}: {}: {}",
            item.what,
            visible(&class.students[item.student].student),
            item.why
        )
    };
    let mut to_review = attention::list(class).into_iter().map(line);
    lines.extend(to_review.by_ref().take(MOST_LISTED));
    if let more @ 1.. = to_review.count() {
        lines.push(format!("  and {more} more in the report"));
    }
    lines.join("\n") + "\n"
}
