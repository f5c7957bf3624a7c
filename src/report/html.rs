//! The grader's page. The template escapes every value.

use anyhow::Result;
use askama::Template;

use crate::finding::{Finding, Outcome, Status};
use crate::grade::{Class, Standing, Student};
use crate::text::visible;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    class: &'a Class,
    overview: Vec<String>,
    spread: Vec<Bar>,
    failures: Vec<Bar>,
    rows: Vec<Row<'a>>,
}

struct Bar {
    label: String,
    count: usize,
    /// Percent of the longest.
    length: usize,
}

struct Row<'a> {
    student: &'a Student,
    name: String,
    /// A result for each of the class's checks, where it applies.
    cells: Vec<Option<&'a Outcome>>,
}

/// One side of a comparison.
struct Panel<'a> {
    title: &'static str,
    lines: &'a [String],
    /// SVG that the lab made, which holds no text of a student's.
    picture: Option<&'a str>,
}

pub fn render(class: &Class) -> Result<String> {
    let in_band = |band: usize| {
        class
            .students
            .iter()
            .filter_map(Student::percent)
            .filter(|percent| (percent / 10.0) as usize == band)
            .count()
    };
    let band_name = |band: usize| {
        if band == 10 {
            "100%".into()
        } else {
            format!("{}–{}%", band * 10, band * 10 + 9)
        }
    };
    let row = |student| {
        let student: &Student = student;
        let cells = class
            .checks
            .iter()
            .map(|name| student.results.iter().find(|result| result.name == *name))
            .collect();
        Row {
            student,
            name: visible(&student.student).into_owned(),
            cells,
        }
    };
    let page = Page {
        class,
        overview: super::class::overview(class),
        spread: bars(
            (0..=10)
                .rev()
                .map(|band| (band_name(band), in_band(band)))
                .collect(),
        ),
        failures: bars(
            class
                .failures()
                .into_iter()
                .map(|(name, count)| (name.into(), count))
                .collect(),
        ),
        rows: class.students.iter().map(row).collect(),
    };
    Ok(page.render()?)
}

fn bars(counts: Vec<(String, usize)>) -> Vec<Bar> {
    let longest = counts
        .iter()
        .map(|(_, count)| *count)
        .max()
        .unwrap_or_default()
        .max(1);
    counts
        .into_iter()
        .map(|(label, count)| Bar {
            label,
            count,
            length: (100 * count).div_ceil(longest),
        })
        .collect()
}

impl Row<'_> {
    fn has_findings(&self) -> bool {
        let mut outcomes = self.student.results.iter().chain(&self.student.transcripts);
        self.student.status != Standing::Graded
            || outcomes.any(|outcome| outcome.status != Status::Passed)
    }

    fn skipped(&self) -> String {
        let skipped = self
            .student
            .results
            .iter()
            .filter(|result| result.status == Status::Skipped);
        skipped
            .map(|result| result.name.as_str())
            .collect::<Vec<_>>()
            .join(", ")
    }
}

impl Page<'_> {
    fn panels<'a>(&self, finding: &'a Finding) -> Vec<Panel<'a>> {
        let sides = [
            ("Expected", &finding.expected),
            ("Printed", &finding.printed),
        ];
        let panels = sides
            .into_iter()
            .zip(&finding.pictures)
            .map(|((title, lines), picture)| Panel {
                title,
                lines,
                picture: picture.as_deref(),
            });
        panels.filter(|panel| !panel.lines.is_empty()).collect()
    }
}
