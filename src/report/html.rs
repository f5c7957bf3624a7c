//! The grader's page. The template escapes every value.

use anyhow::Result;
use askama::Template;

use super::attention::{self, Attention};
use crate::finding::{self, Finding, Outcome, Points, Status};
use crate::grade::{Class, CodeListing, Student, mistakes};
use crate::text::visible;

/// The chart of mistakes starts with so many, and the rest unfold.
const FIRST_MISTAKES: usize = 10;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    class: &'a Class,
    overview: Vec<String>,
    attention: Vec<Attention<'a>>,
    spread: Vec<Bar>,
    mistakes: Vec<Bar>,
    rows: Vec<StudentRow<'a>>,
}

/// A set of students that the table can be narrowed to.
struct Bar {
    tag: String,
    label: String,
    students: Vec<usize>,
    /// Percent of the longest.
    length: usize,
}

struct StudentRow<'a> {
    student: &'a Student,
    name: String,
    /// The sets that the student is in, with spaces between.
    tags: String,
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

/// Numbered lines of code, all of which are at fault or none.
struct Stretch {
    text: String,
    is_marked: bool,
}

pub fn render(class: &Class) -> Result<String> {
    let groups =
        mistakes::groups(class.students.iter().map(|student| &student.mistakes)).into_iter();
    let mut page = Page {
        class,
        overview: super::class::overview(class),
        attention: attention::list(class),
        spread: bars(
            "band",
            (0..=10).rev().map(|band| score_band(class, band)).collect(),
        ),
        mistakes: bars(
            "mistake",
            groups
                .map(|group| (group.label.into(), group.students))
                .collect(),
        ),
        rows: class
            .students
            .iter()
            .map(|student| StudentRow::new(student, class))
            .collect(),
    };

    let in_bars = page
        .spread
        .iter()
        .chain(&page.mistakes)
        .flat_map(|bar| bar.students.iter().map(|&student| (student, &*bar.tag)));
    for (student, tag) in in_bars.chain(
        page.attention
            .iter()
            .map(|item| (item.student, "attention")),
    ) {
        page.rows[student].tags.extend([" ", tag]);
    }
    Ok(page.render()?)
}

/// The name of a tenth of the scale, and the students in it.
fn score_band(class: &Class, band: usize) -> (String, Vec<usize>) {
    let name = if band == 10 {
        "100%".into()
    } else {
        format!("{}–{}%", band * 10, band * 10 + 9)
    };
    let is_in_band = |&index: &usize| {
        class.students[index]
            .percent()
            .is_some_and(|percent| (percent / 10.0 + 1e-9) as usize == band)
    };
    (name, (0..class.students.len()).filter(is_in_band).collect())
}

fn bars(kind: &str, sets: Vec<(String, Vec<usize>)>) -> Vec<Bar> {
    let longest = sets
        .iter()
        .map(|(_, students)| students.len())
        .fold(1, usize::max);
    let bar = |(index, (label, students)): (usize, (String, Vec<usize>))| Bar {
        tag: format!("{kind}-{index}"),
        label,
        length: (100 * students.len()).div_ceil(longest),
        students,
    };
    sets.into_iter().enumerate().map(bar).collect()
}

fn stretches<'a>(lines: impl Iterator<Item = (usize, &'a str)>, marked: &[usize]) -> Vec<Stretch> {
    let mut stretches: Vec<Stretch> = Vec::new();
    for (number, code) in lines {
        let is_marked = marked.contains(&number);
        let sign = if is_marked { '>' } else { ' ' };
        let text = format!(
            "{sign}{number:>3}  {}\n",
            visible(&code.replace('\t', "    "))
        );
        match stretches
            .last_mut()
            .filter(|last| last.is_marked == is_marked)
        {
            Some(last) => last.text += &text,
            None => stretches.push(Stretch { text, is_marked }),
        }
    }
    stretches
}

impl<'a> StudentRow<'a> {
    fn new(student: &'a Student, class: &Class) -> StudentRow<'a> {
        let cells: Vec<_> = class
            .checks
            .iter()
            .map(|name| student.result(name))
            .collect();
        let failed = (0..cells.len())
            .filter(|&index| cells[index].is_some_and(|result| result.status == Status::Failed));
        let mut tags: Vec<_> = failed.map(|index| format!("check-{index}")).collect();
        for (tag, applies) in [
            ("failed", !tags.is_empty()),
            ("ungraded", student.score.is_none()),
            ("adjusted", !student.adjustments.is_empty()),
            ("late", student.late),
        ] {
            tags.extend(applies.then(|| tag.into()));
        }
        StudentRow {
            student,
            name: visible(&student.student).into_owned(),
            tags: tags.join(" "),
            cells,
        }
    }

    fn passed_all(&self) -> bool {
        self.student.automatic_score == Some(self.student.max_score)
    }

    /// The failures, with those that share a cause together.
    fn faults(&self) -> Vec<Vec<&'a Outcome>> {
        let mut groups = finding::by_fault(&self.student.results);
        groups.retain(|group| group[0].status == Status::Failed);
        groups
    }

    /// The names, the cost and the reason of each set of skipped checks.
    fn skips(&self) -> Vec<(String, Points, &'a str)> {
        let sets = finding::skipped_by_reason(&self.student.results).into_iter();
        let describe = |(reason, skipped): (&'a str, Vec<&Outcome>)| {
            let names: Vec<_> = skipped.iter().map(|outcome| &*outcome.name).collect();
            (names.join(", "), finding::score(skipped).1, reason)
        };
        sets.map(describe).collect()
    }

    fn code(&self, listing: &CodeListing) -> Vec<Stretch> {
        let sources = self.student.results.iter().filter_map(Outcome::source);
        let marked: Vec<_> = sources
            .filter(|source| source.file == listing.file)
            .filter_map(|source| source.line)
            .collect();
        stretches((1..).zip(listing.text.lines()), &marked)
    }
}

impl Page<'_> {
    fn first_mistakes(&self) -> &[Bar] {
        &self.mistakes[..self.mistakes.len().min(FIRST_MISTAKES)]
    }

    fn other_mistakes(&self) -> &[Bar] {
        &self.mistakes[self.first_mistakes().len()..]
    }

    fn rule(&self, check: &str) -> &'static str {
        let known = self
            .class
            .lab
            .checks()
            .into_iter()
            .find(|known| known.name == check);
        known.map_or("the program prints what this transcript shows", |known| {
            known.rule
        })
    }

    fn column(&self, outcome: &Outcome) -> usize {
        self.class
            .checks
            .iter()
            .position(|name| *name == outcome.name)
            .unwrap_or_default()
    }

    fn cost(&self, outcome: &Outcome) -> Points {
        finding::score([outcome]).1
    }

    fn excerpt(&self, source: &finding::Source) -> Vec<Stretch> {
        stretches(
            source.code.iter().map(|(number, code)| (*number, &**code)),
            source.line.as_slice(),
        )
    }

    fn panels<'a>(&self, finding: &'a Finding) -> Vec<Panel<'a>> {
        // A picture with no expected lines shows what the program started from.
        let first_title = if finding.evidence.expected().lines.is_empty() {
            "Before"
        } else {
            "Expected"
        };
        let sides = [
            (first_title, finding.evidence.expected()),
            ("Printed", finding.evidence.printed()),
        ];
        let panels = sides.into_iter().map(|(title, side)| Panel {
            title,
            lines: &side.lines,
            picture: side.picture.as_deref(),
        });
        panels
            .filter(|panel| !panel.lines.is_empty() || panel.picture.is_some())
            .collect()
    }
}
