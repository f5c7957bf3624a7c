//! Filling in a Canvas or Moodle export.

mod columns;
mod people;
mod table;

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Student;
use crate::finding::Points;
use crate::text::files::{self, MIB};
use columns::{Columns, number};
use people::Index;
pub use people::Person;
use table::Table;

pub struct Gradebook {
    table: Table,
    columns: Columns,
    people: Vec<Person>,
    index: Index,
    /// Whether scores are converted to the column's total.
    is_scaled: bool,
}

impl Gradebook {
    pub fn load(path: &Path, column: Option<&str>, is_scaled: bool) -> Result<Gradebook> {
        let original = files::read(path, 64 * MIB)
            .with_context(|| format!("cannot read {}", path.display()))?;
        Gradebook::parse(original, column, is_scaled).with_context(|| path.display().to_string())
    }

    fn parse(original: Vec<u8>, column: Option<&str>, is_scaled: bool) -> Result<Gradebook> {
        let table = Table::parse(original).context("this is neither a Canvas export, with an `ID` column, nor a Moodle worksheet, with an `Identifier` column")?;
        let people: Vec<_> = (1..table.rows.len())
            .filter_map(|row| Person::in_row(&table, row))
            .collect();
        let rows: Vec<_> = people.iter().map(|person| person.row).collect();
        let columns = Columns::find(&table, &rows, column)?;
        let has_total = columns.total.is_some_and(|total| total > 0.0);
        ensure!(
            !is_scaled || has_total || columns.is_scale,
            "it does not say what the column is out of, which --scale needs"
        );
        let index = Index::of(&table, &people, columns.grade);
        Ok(Gradebook {
            table,
            columns,
            people,
            index,
            is_scaled,
        })
    }

    pub fn is_moodle(&self) -> bool {
        self.table.id_column == 0
    }

    /// Each person who has exactly one submission, with it. A person's own result goes before their group's.
    pub fn matches<'a>(
        &self,
        students: &'a [Student],
        notes: &mut Vec<String>,
    ) -> Vec<(&Person, &'a Student)> {
        let mut claims = vec![Vec::new(); self.table.rows.len()];
        for student in students {
            match self.claim_of(student) {
                Ok(claim) => claim
                    .people
                    .iter()
                    .for_each(|person| claims[person.row].push((claim.is_group, student))),
                Err(reason) => notes.push(format!("unmatched: {} {reason}", student.student)),
            }
        }

        let mut matches = Vec::new();
        for person in &self.people {
            let claims = &mut claims[person.row];
            claims.sort_by_key(|&(is_group, _)| is_group);
            match claims[..] {
                [] => notes.push(about(person, "unmatched, with no submission")),
                [(_, student)] | [(false, student), (true, _), ..] => {
                    matches.push((person, student))
                }
                [(_, one), (_, other), ..] => notes.push(about(
                    person,
                    &format!(
                        "unmatched, as both {} and {} fit",
                        one.student, other.student
                    ),
                )),
            }
        }
        matches
    }

    /// The filled file. `notes` gets all that could not be matched, was left as it was, or was replaced.
    pub fn fill(
        &self,
        students: &[Student],
        comment_for: fn(&Student) -> String,
        notes: &mut Vec<String>,
    ) -> Vec<u8> {
        let mut edits = Vec::new();
        for (person, student) in self.matches(students, notes) {
            let grade = match self.grade_for(person, student) {
                Ok(grade) => grade,
                Err(reason) => {
                    notes.push(about(person, &reason));
                    continue;
                }
            };
            let row = &self.table.rows[person.row];
            notes.extend(
                self.remarks(&row[self.columns.grade].value, grade)
                    .map(|remark| about(person, &remark)),
            );
            edits.push((&row[self.columns.grade], grade.to_string()));

            let comment = comment_for(student);
            match self.columns.comment.and_then(|column| row.get(column)) {
                Some(field) if field.value.is_empty() => edits.push((field, comment)),
                Some(field) if field.value != comment => {
                    notes.push(about(person, "the comment that was there is kept"))
                }
                _ => {}
            }
        }
        notes.extend(self.scale_warning(students));
        self.table.with_edits(&edits)
    }

    fn grade_for(&self, person: &Person, student: &Student) -> Result<Points, String> {
        let score = student.score.ok_or_else(|| {
            format!(
                "left as it was, as the submission is {}",
                student.status.name()
            )
        })?;
        let field = self.table.rows[person.row]
            .get(self.columns.grade)
            .ok_or("left as it was, as the row is too short")?;
        if field.value.eq_ignore_ascii_case("EX") {
            return Err("left as excused".into());
        }
        if self.columns.is_scale {
            return Err(format!(
                "left as it was, as Moodle skips a number where it grades by a scale; the score is {score}"
            ));
        }
        if self.is_locked(person) {
            return Err(format!(
                "left as it was, as Moodle skips a grade that cannot be changed; the score is {score}"
            ));
        }

        Ok(match self.columns.total.filter(|_| self.is_scaled) {
            Some(total) => Points::within(
                score.as_f64() / student.max_score.as_f64() * total,
                Points::whole(1_000_000),
            ),
            None => score,
        })
    }

    /// The word for "no" starts with an n in most languages that use our alphabet, and the word for "yes" does not.
    fn is_locked(&self, person: &Person) -> bool {
        self.columns
            .can_be_changed
            .is_some_and(|column| self.table.cell(person.row, column).starts_with(['N', 'n']))
    }

    fn remarks(&self, old: &str, grade: Points) -> impl Iterator<Item = String> {
        let is_changed = !old.is_empty() && number(old) != Some(grade.as_f64());
        let exceeded = self.columns.total.filter(|&total| grade.as_f64() > total);
        let fate = if self.is_moodle() {
            "Moodle will skip it"
        } else {
            "Canvas will take it as extra credit"
        };
        let change = is_changed.then(|| format!("{old} becomes {grade}"));
        change.into_iter().chain(
            exceeded.map(|total| format!("{grade} is above the maximum of {total}, so {fate}")),
        )
    }

    fn scale_warning(&self, students: &[Student]) -> Option<String> {
        let total = self.columns.total.filter(|_| !self.is_scaled)?;
        let other = students
            .iter()
            .find(|student| student.score.is_some() && student.max_score.as_f64() != total)?;
        Some(format!(
            "the gradebook's column is out of {total}, but {} was scored out of {}; --scale converts the scores",
            other.student, other.max_score
        ))
    }
}

fn about(person: &Person, what: &str) -> String {
    format!("{what}: {} (id {})", person.name, person.id)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CANVAS: &str = "Student,ID,SIS Login ID,Section,Lab (9)\n\"Doe, Jane\",12,jd@x.edu,1,\n\"Roe, Sam\",13,sr,1,\n\"Roe, Sam\",14,sr2,1,\n";

    /// The last cell of each row, and the notes, when these students all score 7.
    fn fill(csv: &str, students: &[(&str, Option<&str>)]) -> (Vec<String>, String) {
        let student = |&(name, id): &(&str, Option<&str>)| Student {
            student: name.into(),
            id: id.map(String::from),
            score: Some(Points::whole(7)),
            ..Student::default()
        };
        let (students, mut notes): (Vec<_>, _) =
            (students.iter().map(student).collect(), Vec::new());
        let filled = Gradebook::parse(csv.into(), None, false).unwrap().fill(
            &students,
            |_| String::new(),
            &mut notes,
        );
        let text = String::from_utf8(filled).unwrap();
        let cells = text
            .lines()
            .skip(1)
            .map(|row| row.rsplit(',').next().unwrap().into());
        (cells.collect(), notes.join("\n"))
    }

    #[test]
    fn a_folder_may_be_named_for_a_person_a_login_or_an_id() {
        for name in ["jane_doe", "Doe, Jane", "jd", "JD@x.edu", "12"] {
            assert_eq!(fill(CANVAS, &[(name, None)]).0, ["7", "", ""], "{name}");
        }
    }

    #[test]
    fn namesakes_are_told_apart_only_by_id() {
        assert_eq!(fill(CANVAS, &[("roesam", Some("14"))]).0, ["", "", "7"]);
        let (cells, notes) = fill(CANVAS, &[("Sam Roe", None)]);
        assert_eq!(cells, ["", "", ""]);
        assert!(notes.contains("fits several rows"), "{notes}");
    }

    #[test]
    fn a_row_that_two_submissions_fit_is_left_empty() {
        let (cells, notes) = fill(CANVAS, &[("jd", None), ("jane_doe", None)]);
        assert_eq!(cells, ["", "", ""]);
        assert!(notes.contains("both jd and jane_doe"), "{notes}");
    }

    proptest::proptest! {
        #![proptest_config(crate::text::seeded(500))]

        #[test]
        fn with_nobody_to_grade_any_gradebook_comes_back_unchanged(
            header in "(Student,ID,Section,Lab|Identifier,Name,Grade|Identifier;Grade|a,b,c,d)\n",
            rows in "(Participant 7|12|Ann|10.00|Yes|[,,,;\"\r\n é]){0,30}",
        ) {
            let csv = header + &rows;
            if let Ok(gradebook) = Gradebook::parse(csv.clone().into(), None, false) {
                assert_eq!(gradebook.fill(&[], |_| String::new(), &mut Vec::new()), csv.as_bytes());
                let ann = Student { student: "Ann".into(), score: Some(Points::ZERO), ..Student::default() };
                gradebook.fill(&[ann], |_| "Good".into(), &mut Vec::new());
            }
        }
    }
}
