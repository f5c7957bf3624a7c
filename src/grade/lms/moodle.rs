//! Moodle: `Jane Doe_123_assignsubmission_file/`, the grading worksheet, and the zip of feedback files.
//!
//! Moodle translates a worksheet's titles, but keeps their order: the id, the name, other facts about the person, the
//! status, any group and marker, the grade, its maximum or scale, any workflow state, whether the grade can be changed,
//! two dates, and any comment.

use anyhow::Result;

use super::columns::{self, Person, SheetLayout};
use super::platform::{Feedback, Lms, Upload};
use crate::grade::names::safe_for_a_file;
use crate::grade::spreadsheet::{SheetRow, Spreadsheet};
use crate::text::regex;

pub struct Moodle;

/// One column's cell in each person's row.
type Cells<'a> = Vec<&'a str>;

impl Lms for Moodle {
    fn read_name(&self, name: &str, _is_folder: bool) -> Vec<Upload> {
        let pattern = regex!(
            r"(?s)^(?:(?<nameless>Participant)|(?<name>.+?))_(?<id>\d+)_assignsubmission_[a-z]+_?(?<file>.*)$"
        );
        Vec::from_iter(
            pattern
                .captures(name)
                .map(|parts| Upload::from_parts(&Moodle, &parts)),
        )
    }

    fn header(&self, rows: &[SheetRow]) -> Option<usize> {
        if let Some((row, column)) = columns::id_title(rows) {
            return (column == 0).then_some(row);
        }
        // A translated id is known by its form, such as `Teilnehmer/in8`.
        let first = rows.get(1).filter(|row| row.cells.len() > 1)?;
        regex!(r"^\D+\d+$").is_match(first.cell(0)).then_some(0)
    }

    fn layout(&self, sheet: &Spreadsheet, column: Option<&str>) -> Result<SheetLayout> {
        let header = sheet.header();
        let mut people = columns::people(sheet, 0, 1..2);
        let cells_of = |at| {
            people
                .iter()
                .map(|person| sheet.rows[person.row].cell(at))
                .collect()
        };
        let cells: Vec<Cells> = (0..header.cells.len()).map(cells_of).collect();

        let scale = header.position("Scale").or_else(|| find_scale(&cells));
        let maximum = header
            .position("Maximum grade")
            .or_else(|| find_maximum(&cells));
        let before_them = maximum.max(scale).map(|at| at.saturating_sub(1));
        let grade = columns::grade_column(header, column, before_them)?;

        let can_change = header
            .position("Grade can be changed")
            .or_else(|| find_yes_or_no(&cells, grade));
        let comment = header
            .position("Feedback comments")
            .or_else(|| find_comment(&cells, can_change?));
        let group = header.position("Group");

        for (index, person) in people.iter_mut().enumerate() {
            // The word for "no" starts with an n in most languages that use our alphabet, and the word for "yes" does not.
            if can_change.is_some_and(|at| cells[at][index].starts_with(['N', 'n'])) {
                person.refusal = Some("Moodle skips a grade that cannot be changed");
            }
            if scale == Some(grade + 1) {
                person.refusal = Some("Moodle skips a number where it grades by a scale");
            }
        }
        Ok(SheetLayout {
            people,
            id: 0,
            grade,
            total: maximum
                .filter(|&at| at > grade)
                .and_then(|at| columns::number(cells[at].first()?)),
            comment: comment.filter(|&at| at > grade),
            groups: group.map_or(grade.saturating_sub(2).max(2)..grade, |at| at..at + 1),
            has_groups: group.is_some(),
            has_reused_ids: true,
            has_download_names: header.position("Full name").is_some(),
        })
    }

    fn above_maximum(&self) -> &'static str {
        "Moodle will skip it"
    }

    fn hand_back(&self, upload: &Upload, feedback: &Feedback) -> Result<Option<(String, Vec<u8>)>> {
        Ok(upload
            .id
            .as_ref()
            .map(|id| (entry(&upload.name, id), feedback.text.into())))
    }

    fn entry_for(&self, person: &Person) -> Option<String> {
        Some(entry(&person.name, &person.id))
    }
}

/// Moodle splits the folder's name at underscores.
fn entry(name: &str, id: &str) -> String {
    let name = safe_for_a_file(name).replace('_', " ");
    format!("{name}_{id}_assignsubmission_file/feedback.txt")
}

/// The text that all the cells hold, if they agree.
fn common<'a>(cells: &Cells<'a>) -> Option<&'a str> {
    let first = cells.first()?;
    cells.iter().all(|cell| cell == first).then_some(first)
}

fn find_maximum(cells: &[Cells]) -> Option<usize> {
    (2..cells.len())
        .rfind(|&at| common(&cells[at]).is_some_and(|cell| regex!(r"^\d+[.,]\d\d$").is_match(cell)))
}

/// A scale has a word on each line. The last column may be a comment of several lines.
fn find_scale(cells: &[Cells]) -> Option<usize> {
    (2..cells.len() - 1).rfind(|&at| common(&cells[at]).is_some_and(|cell| cell.contains('\n')))
}

fn find_yes_or_no(cells: &[Cells], grade: usize) -> Option<usize> {
    let is_word = |cell: &&str| {
        (1..=5).contains(&cell.chars().count()) && cell.chars().all(char::is_alphabetic)
    };
    (grade + 2..cells.len().min(grade + 4)).find(|&at| cells[at].iter().all(is_word))
}

/// The last column is either the comment or a date, which is never empty.
fn find_comment(cells: &[Cells], can_change: usize) -> Option<usize> {
    let last = cells.len() - 1;
    (last > can_change + 2 && cells[last].contains(&"")).then_some(last)
}
