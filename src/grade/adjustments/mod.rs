//! The grader's own decisions, which every run applies.

mod sheet;

pub use sheet::HEADER;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Serialize;

use super::gradebook::Gradebook;
use super::names::{plain_id, words};
use super::{Enrolled, Standing, Student};
use crate::finding::Points;
use crate::text::files::{self, MIB};
use crate::text::{quote, visible};

#[derive(Clone, Debug, Serialize)]
pub struct Adjustment {
    pub line: usize,
    pub student: String,
    pub change: Option<f64>,
    pub score: Option<f64>,
    pub comment: Option<String>,
    pub program: Option<String>,
    pub partner: Option<String>,
}

/// The rows, sorted out by student. Each key is an index into the class.
#[derive(Default)]
pub struct Adjustments {
    rows: BTreeMap<usize, Vec<Adjustment>>,
    /// Whose result each partner, or member of a group, gets.
    leaders: BTreeMap<usize, usize>,
}

/// Finds the people whom the rows name. One who is only in the gradebook joins the class.
struct Finder<'a> {
    students: &'a mut Vec<Student>,
    gradebook: Option<&'a Gradebook>,
    adjustments: Adjustments,
}

impl Adjustments {
    /// `students` starts with one for each of `enrolled`.
    pub fn load(
        path: &Path,
        enrolled: &[Enrolled],
        students: &mut Vec<Student>,
        gradebook: Option<&Gradebook>,
    ) -> Result<Adjustments> {
        let bytes = match files::read(path, 16 * MIB) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let rows = sheet::parse(&bytes).map_err(|error| anyhow!("{}, {error}", path.display()))?;

        let mut finder = Finder {
            students,
            gradebook,
            adjustments: Adjustments::default(),
        };
        for row in rows {
            let line = row.line;
            finder
                .add(row, enrolled)
                .map_err(|error| anyhow!("{}, line {line}: {error}", path.display()))?;
        }
        Ok(finder.adjustments)
    }

    /// The file that the grader has chosen as a student's program.
    pub fn program(&self, student: usize) -> Option<&str> {
        self.rows
            .get(&student)?
            .iter()
            .rev()
            .find_map(|row| row.program.as_deref())
    }

    pub fn apply(&self, students: &mut [Student]) {
        for (index, student) in students
            .iter_mut()
            .enumerate()
            .filter(|(index, _)| !self.leaders.contains_key(index))
        {
            self.apply_own_rows(index, student);
        }
        for (&partner, &leader) in &self.leaders {
            let (own, mut shared) = (students[partner].clone(), students[leader].clone());
            shared.notes.push(format!(
                "this is the result of {}",
                visible(&shared.student)
            ));
            if let Some(score) = own.automatic_score {
                shared.notes.push(format!(
                    "it replaces the student's own work, which scored {score}"
                ));
            }
            students[partner] = Student {
                is_resubmitted: false,
                student: own.student,
                id: own.id,
                labels: own.labels,
                ..shared
            };
            self.apply_own_rows(partner, &mut students[partner]);
        }
    }

    fn apply_own_rows(&self, index: usize, student: &mut Student) {
        let rows = self.rows.get(&index).map_or(&[][..], Vec::as_slice);
        let mut score = student.score.map(Points::as_f64);
        for row in rows {
            score = row
                .score
                .or(score)
                .map(|score| score + row.change.unwrap_or_default());
            if score.is_none() && row.change.is_some() {
                student.notes.push(format!(
                    "the change in line {} of the adjustments has no score to apply to",
                    row.line
                ));
            }
        }
        student.adjustments.extend(rows.iter().cloned());

        let Some(score) = score else {
            return;
        };
        let kept = Points::within(score, student.max_score);
        if (kept.as_f64() - score).abs() > 0.005 {
            student.notes.push(format!(
                "the adjustments come to {score:.2}, but a score stays between 0 and {}",
                student.max_score
            ));
        }
        (student.score, student.status) = (Some(kept), Standing::Graded);
    }
}

impl Finder<'_> {
    fn add(&mut self, row: Adjustment, enrolled: &[Enrolled]) -> Result<()> {
        let student = self.find(&row.student)?;
        if let Some(program) = &row.program {
            let files = enrolled
                .get(student)
                .map(|student| student.submission.unpacked())
                .unwrap_or_default();
            ensure!(
                files.file_named(program).is_some(),
                "{} is not the path of a file that {} handed in",
                quote(program),
                quote(&row.student)
            );
        }
        if let Some(name) = &row.partner {
            let partner = self.find(name)?;
            self.pair(student, partner)?;
        }
        self.adjustments.rows.entry(student).or_default().push(row);
        Ok(())
    }

    fn pair(&mut self, leader: usize, partner: usize) -> Result<()> {
        let leaders = &mut self.adjustments.leaders;
        let name = |index: usize| quote(&self.students[index].student);
        ensure!(
            leader != partner,
            "{} is named as their own partner",
            name(leader)
        );
        if let Some(&other) = leaders.get(&leader) {
            bail!(
                "{} already gets the result of {}, so name that student here",
                name(leader),
                name(other)
            );
        }
        ensure!(
            !leaders.values().any(|&other| other == partner),
            "others already get the result of {}",
            name(partner)
        );
        let earlier = *leaders.entry(partner).or_insert(leader);
        ensure!(
            earlier == leader,
            "{} already gets the result of {}",
            name(partner),
            name(earlier)
        );
        Ok(())
    }

    /// The surest way of matching that fits anyone decides.
    fn find(&mut self, name: &str) -> Result<usize> {
        let key = words(name);
        // A Moodle group's id may be some participant's too, and a grader means the participant.
        let is_group = |student: &Student| {
            self.gradebook
                .is_some_and(|book| book.claim_of(student).is_ok_and(|claim| claim.is_group))
        };
        let ways: [&dyn Fn(&Student) -> bool; 3] = [
            &|student| {
                [name, name.trim_start_matches('\'')].contains(&visible(&student.student).trim())
            },
            &|student| student.id.as_deref() == Some(plain_id(name)) && !is_group(student),
            &|student| !key.is_empty() && words(&student.student) == key,
        ];
        for fits in ways {
            let found: Vec<_> = (0..self.students.len())
                .filter(|&index| fits(&self.students[index]))
                .collect();
            match found[..] {
                [] => {}
                [index] => return Ok(index),
                _ => bail!(
                    "{} fits several students; use the name in grades.csv",
                    quote(name)
                ),
            }
        }
        self.find_in_gradebook(name)
    }

    fn find_in_gradebook(&mut self, name: &str) -> Result<usize> {
        let Some(gradebook) = self.gradebook else {
            bail!(
                "{} is not in the class; use a name in grades.csv, or give --gradebook for someone who handed in nothing",
                quote(name)
            );
        };
        let person = gradebook.person_named(name)?;
        let mut group = None;
        for (index, student) in self.students.iter().enumerate() {
            match gradebook.claim_of(student) {
                Ok(claim) if !claim.people.contains(&person) => {}
                Ok(claim) if claim.is_group => group = Some(index),
                Ok(_) => return Ok(index),
                Err(_) => {}
            }
        }

        let is_taken = self
            .students
            .iter()
            .any(|student| student.student == person.name);
        self.students.push(Student {
            student: if is_taken {
                format!("{} ({})", person.name, person.id)
            } else {
                person.name.clone()
            },
            id: Some(person.id.clone()),
            message: "nothing was handed in".into(),
            max_score: self.students[0].max_score,
            ..Student::default()
        });
        let index = self.students.len() - 1;
        self.adjustments
            .leaders
            .extend(group.map(|group| (index, group)));
        Ok(index)
    }
}

impl Adjustment {
    /// What the row does, in words that are safe to print.
    pub fn describe(&self) -> String {
        let parts = [
            self.program.as_ref().map(|file| format!("graded {file}")),
            self.partner
                .as_ref()
                .map(|partner| format!("{partner} gets the same result as {}", self.student)),
            self.score.map(|score| format!("score set to {score}")),
            self.change.map(|change| format!("{change:+} points")),
            self.comment
                .as_ref()
                .map(|comment| comment.replace('\n', " ")),
        ];
        visible(&parts.into_iter().flatten().collect::<Vec<_>>().join("; ")).into()
    }
}
