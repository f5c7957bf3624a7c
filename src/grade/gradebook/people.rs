//! Matching submissions to the people in a gradebook.

use std::collections::HashMap;

use anyhow::{Result, bail};

use super::Gradebook;
use super::table::Table;
use crate::grade::Student;
use crate::grade::names::{name_key, plain_id, words};
use crate::text::{quote, regex};

#[derive(PartialEq)]
pub struct Person {
    pub(super) row: usize,
    pub id: String,
    pub name: String,
}

/// The people whom a submission is for.
pub struct Claim<'a> {
    pub people: Vec<&'a Person>,
    pub is_group: bool,
}

/// Indexes into the list of people.
#[derive(Default)]
pub(super) struct Index {
    by_id: HashMap<String, Vec<usize>>,
    /// By all that a folder may be named for: a name, a login, an address or an id.
    by_name: HashMap<String, Vec<usize>>,
    by_group: HashMap<Vec<String>, Vec<usize>>,
}

impl Person {
    /// Canvas has the name before the id, in one column or two, and Moodle after it.
    pub(super) fn in_row(table: &Table, row: usize) -> Option<Person> {
        let id = plain_id(table.cell(row, table.id_column))
            .rsplit(|c: char| !c.is_ascii_digit())
            .next()?;
        let columns = if table.id_column == 0 {
            1..2
        } else {
            0..table.id_column
        };
        let name: Vec<_> = columns.map(|column| table.cell(row, column)).collect();
        (!id.is_empty()).then(|| Person {
            row,
            id: id.into(),
            name: name.join(", "),
        })
    }
}

impl Index {
    pub(super) fn of(table: &Table, people: &[Person], grade_column: usize) -> Index {
        let is_personal =
            |&column: &usize| regex!(r"(?i)\bID\b|mail|username").is_match(table.cell(0, column));
        let personal: Vec<_> = (0..table.rows[0].len()).filter(is_personal).collect();
        // In a translated worksheet, the group is one of the two columns before the grade.
        let by_order = grade_column.saturating_sub(2).max(2)..if table.id_column == 0 {
            grade_column
        } else {
            0
        };
        let groups = table
            .column_titled("Group")
            .map_or(by_order, |column| column..column + 1);

        let mut index = Index::default();
        for (at, person) in people.iter().enumerate() {
            let cells = personal
                .iter()
                .map(|&column| table.cell(person.row, column));
            let logins = cells.flat_map(|cell| [cell, cell.split('@').next().unwrap_or(cell)]);
            for key in logins
                .chain([&*person.name, &*person.id])
                .map(name_key)
                .filter(|key| !key.is_empty())
            {
                add(index.by_name.entry(key).or_default(), at);
            }
            for column in groups.clone().filter(|column| !personal.contains(column)) {
                add(
                    index
                        .by_group
                        .entry(words(table.cell(person.row, column)))
                        .or_default(),
                    at,
                );
            }
            add(index.by_id.entry(person.id.clone()).or_default(), at);
        }
        index.by_group.remove(&Vec::new());
        index
    }
}

fn add(people: &mut Vec<usize>, person: usize) {
    if people.last() != Some(&person) {
        people.push(person);
    }
}

impl Gradebook {
    fn people_at(&self, indexes: Option<&Vec<usize>>) -> Vec<&Person> {
        indexes
            .into_iter()
            .flatten()
            .map(|&at| &self.people[at])
            .collect()
    }

    pub fn person_named(&self, name: &str) -> Result<&Person> {
        let by_id = self.index.by_id.get(plain_id(name));
        let mut people = self.people_at(by_id.or(self.index.by_name.get(&name_key(name))));
        // Only Moodle writes a name in the order in which a grader would.
        if people.len() > 1 && self.is_moodle() {
            people.retain(|person| words(&person.name) == words(name));
        }
        match people[..] {
            [person] => Ok(person),
            [] => bail!(
                "{} is neither in the class nor in the gradebook",
                quote(name)
            ),
            _ => bail!(
                "{} fits several rows of the gradebook; use the id",
                quote(name)
            ),
        }
    }

    /// An `Err` is the rest of a sentence about the student.
    pub fn claim_of(&self, student: &Student) -> Result<Claim<'_>, &'static str> {
        let name = student
            .labels
            .first()
            .map_or(&student.student, |label| &label.name);
        let namesakes = self.people_at(self.index.by_name.get(&name_key(name)));
        let people = match &student.id {
            Some(id) => self.people_at(self.index.by_id.get(id)),
            None => namesakes.clone(),
        };
        let is_named = people.iter().any(|person| namesakes.contains(person));

        // Moodle names a group's folder with the group's id, which may be some stranger's too.
        let members = self.people_at(self.index.by_group.get(&words(name)));
        if !is_named && !members.is_empty() {
            return Ok(Claim {
                people: members,
                is_group: true,
            });
        }
        let could_be_group =
            self.table.column_titled("Group").is_some() && !student.labels.is_empty();
        match people[..] {
            [] if student.labels.iter().any(|label| label.is_anonymous()) => Err(
                "is anonymous; Canvas takes no import for such an assignment until its grades are posted",
            ),
            [] => Err("is not in the gradebook"),
            [person]
                if self.is_moodle()
                    && !is_named
                    && (!namesakes.is_empty() || (could_be_group && !holds_name(name, person))) =>
            {
                Err("has the id of one row and the name of another")
            }
            [person]
                if self.table.column_titled("Full name").is_some()
                    && student.id.is_some()
                    && !shares_a_word(name, person) =>
            {
                Err("has the id of a row with quite another name")
            }
            [_] => Ok(Claim {
                people,
                is_group: false,
            }),
            _ => Err("fits several rows of the gradebook"),
        }
    }
}

/// Older Moodles name a member's folder `Group-Full Name`, and blind marking names it by the id.
fn holds_name(folder: &str, person: &Person) -> bool {
    let folder = words(folder);
    words(&person.name).iter().all(|word| folder.contains(word))
        || folder == ["participant", &person.id]
}

fn shares_a_word(folder: &str, person: &Person) -> bool {
    let letters = words(folder).concat();
    holds_name(folder, person)
        || words(&person.name)
            .iter()
            .any(|word| letters.contains(word))
}
