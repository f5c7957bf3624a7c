//! Which column is which. Moodle translates its titles, but keeps their order.

use anyhow::{Result, bail, ensure};

use super::table::Table;
use crate::text::{quote, regex};

pub struct Columns {
    pub grade: usize,
    /// What the grades are out of.
    pub total: Option<f64>,
    /// Whether Moodle grades by a scale of words.
    pub is_scale: bool,
    pub can_be_changed: Option<usize>,
    pub comment: Option<usize>,
}

pub fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".")
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

impl Columns {
    /// `people` are the rows that have an id.
    pub fn find(table: &Table, people: &[usize], wanted: Option<&str>) -> Result<Columns> {
        let is_moodle = table.id_column == 0;
        let cells = |column| people.iter().map(move |&row| table.cell(row, column));
        let all =
            |column, fits: &dyn Fn(&str) -> bool| !people.is_empty() && cells(column).all(fits);
        let is_maximum = |column| {
            all(column, &|cell| {
                regex!(r"^\d+[.,]\d\d$").is_match(cell) && cell == table.cell(people[0], column)
            })
        };
        let is_scale = |column| {
            all(column, &|cell| {
                cell.contains('\n') && cell == table.cell(people[0], column)
            }) && column + 1 < table.rows[0].len()
        };

        let after_grade = (2..table.rows[0].len())
            .rev()
            .find(|&column| is_moodle && (is_maximum(column) || is_scale(column)));
        let grade = find_grade(table, wanted, after_grade.map(|column| column - 1))?;
        ensure!(grade != table.id_column, "--column names the column of ids");
        if !is_moodle {
            let points = (1..table.rows.len()).find(|&row| table.cell(row, 0) == "Points Possible");
            let total = points.and_then(|row| number(table.cell(row, grade)));
            return Ok(Columns {
                grade,
                total,
                is_scale: false,
                can_be_changed: None,
                comment: None,
            });
        }

        let maximum = table
            .column_titled("Maximum grade")
            .or(after_grade.filter(|&column| column == grade + 1));
        let is_yes_or_no = |&column: &usize| {
            all(column, &|cell| {
                (1..=5).contains(&cell.chars().count()) && cell.chars().all(char::is_alphabetic)
            })
        };
        let can_be_changed = table
            .column_titled("Grade can be changed")
            .or((grade + 2..grade + 4).find(is_yes_or_no));
        // Two dates follow that column, and a date is never empty.
        let last = table.rows[0].len() - 1;
        let is_after_dates = can_be_changed.is_some_and(|column| last > column + 2)
            && cells(last).any(str::is_empty);
        Ok(Columns {
            grade,
            total: maximum
                .zip(people.first())
                .and_then(|(column, &row)| number(table.cell(row, column))),
            is_scale: table.column_titled("Scale").is_some() || is_scale(grade + 1),
            can_be_changed,
            comment: table
                .column_titled("Feedback comments")
                .or(is_after_dates.then_some(last))
                .filter(|&column| column > grade),
        })
    }
}

/// `by_order` is the column that stands where Moodle puts the grade.
fn find_grade(table: &Table, wanted: Option<&str>, by_order: Option<usize>) -> Result<usize> {
    let header = &table.rows[0];
    let matching = |fits: &dyn Fn(&str) -> bool| {
        (0..header.len())
            .filter(|&at| fits(&header[at].value))
            .collect::<Vec<_>>()
    };
    let exact = matching(&|title| title.eq_ignore_ascii_case(wanted.map_or("Grade", str::trim)));
    let by_part = matching(&|title| {
        let assignment = regex!(r"^(.*?) *\((\d+)\)$").captures(title);
        assignment.is_some_and(|parts| {
            wanted.is_none_or(|wanted| {
                parts[1].eq_ignore_ascii_case(wanted.trim()) || parts[2] == *wanted
            })
        })
    });
    // A new assignment has no id yet, and stands alone after Canvas's own columns.
    let sole_extra =
        (header.len() > 2 && header[header.len() - 2].value == "Section").then(|| header.len() - 1);

    let titles = |columns: &[usize]| {
        columns
            .iter()
            .map(|&at| quote(&header[at].value))
            .collect::<Vec<_>>()
            .join(", ")
    };
    match (
        &exact[..],
        &by_part[..],
        sole_extra.or(by_order).filter(|_| wanted.is_none()),
    ) {
        ([column], ..) | ([], [column], _) => Ok(*column),
        ([], [], Some(column)) => Ok(column),
        ([], [], None) => bail!(
            "cannot find the grade's column; name one of {} with --column",
            titles(&matching(&|_| true))
        ),
        _ => bail!(
            "several columns fit; name one of {} with --column",
            titles(&[exact, by_part].concat())
        ),
    }
}
