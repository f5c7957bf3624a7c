//! Whose file is whose: a folder for each student, or a Canvas or Moodle download.

use std::collections::{BTreeMap, BTreeSet};

use super::download::{Entry, Source};
use super::submission::Submission;
use crate::lab::Course;
use crate::text::{quote, regex};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Owner {
    pub name: String,
    /// Canvas's user id or Moodle's participant id.
    pub id: Option<String>,
}

/// The owner in a name that Canvas or Moodle gave, and the student's own name for the file.
fn platform_name(name: &str) -> Option<(Owner, &str)> {
    let moodle = regex!(r"(?s)^(.+?)_(\d+)_assignsubmission_[a-z]+_?(.*)$");
    let anonymous = regex!(r"(?s)^(?:LATE_)?(anon)_([0-9A-Za-z]+)_(?:\d+_)?(.+)$");
    let canvas = regex!(r"(?s)^(.*?)(?:_LATE)?_(\d+)_(?:\d+_(.+)|(?:text|link)\.html)$");
    let parts = [moodle, anonymous, canvas]
        .into_iter()
        .find_map(|pattern| pattern.captures(name))?;
    let part = |index| parts.get(index).map_or("", |part| part.as_str());
    let is_nameless = ["", "anon", "Participant"].contains(&part(1));
    let name = if is_nameless {
        format!("{} {}", part(1), part(2)).trim().into()
    } else {
        part(1).into()
    };
    Some((
        Owner {
            name,
            id: Some(part(2).into()),
        },
        part(3),
    ))
}

/// The owner of an entry at the top of the download, and its name within the submission.
fn owner_of(entry: &Entry) -> Option<(Owner, Option<String>)> {
    let top = &entry.path[0];
    let is_folder = entry.path.len() > 1 || !entry.is_file();
    match platform_name(top) {
        // Canvas makes no folders, so `lab_2026_05_ann` is a student's own.
        Some((owner, own)) if !is_folder || top.contains("_assignsubmission_") => Some((
            owner,
            (!own.is_empty() || !is_folder).then(|| if own.is_empty() { top } else { own }.into()),
        )),
        _ if is_folder => Some((
            Owner {
                name: top.clone(),
                id: None,
            },
            None,
        )),
        _ => owner_of_zip(entry),
    }
}

fn owner_of_zip(entry: &Entry) -> Option<(Owner, Option<String>)> {
    let top = &entry.path[0];
    (entry.path.len() == 1 && entry.has_extension("zip")).then(|| {
        (
            Owner {
                name: top[..top.len() - ".zip".len()].into(),
                id: None,
            },
            Some(top.clone()),
        )
    })
}

/// Whether these are zips such as `lab_5_2026_ann.zip`, whose shared start only looks like Canvas's.
fn is_zips_with_one_prefix(entries: &[Entry]) -> bool {
    let owned: Vec<_> = entries
        .iter()
        .filter_map(|entry| Some((owner_of(entry)?.0, entry)))
        .collect();
    owned.len() > 1
        && owned
            .iter()
            .all(|(owner, entry)| *owner == owned[0].0 && owner_of_zip(entry).is_some())
}

/// Whether these entries are a class's, as opposed to one student's.
fn is_class(entries: &[Entry], course: &dyn Course) -> bool {
    let owners: BTreeSet<_> = entries
        .iter()
        .filter_map(owner_of)
        .map(|(owner, _)| owner)
        .collect();
    let has_own_program = entries.iter().any(|entry| {
        entry.is_file()
            && entry.path.len() == 1
            && course.named_by_file(entry.name().as_ref()).is_some()
    });
    owners.iter().any(|owner| owner.id.is_some()) || (owners.len() > 1 && !has_own_program)
}

/// The class inside, if all that `entries` hold is one folder or zip with a class in it.
/// A folder named as the download is, as zipping makes, counts whatever it holds.
fn unwrapped(entries: &[Entry], download_name: &str, course: &dyn Course) -> Option<Vec<Entry>> {
    let mut owned = entries.iter().filter(|entry| owner_of(entry).is_some());
    let first = owned.next()?;
    if owned.any(|entry| entry.path[0] != first.path[0]) || owner_of(first)?.0.id.is_some() {
        return None;
    }
    let inside = if first.path.len() == 1 && first.has_extension("zip") {
        first.unzip().ok()?
    } else {
        entries.to_vec()
    };
    let inside: Vec<_> = inside
        .into_iter()
        .filter(|entry| entry.path.len() > 1)
        .map(|entry| Entry {
            path: entry.path[1..].into(),
            ..entry
        })
        .collect();
    let is_namesake =
        first.path[0] == download_name && inside.iter().any(|entry| entry.path.len() > 1);
    unwrapped(&inside, "", course)
        .or_else(|| (is_class(&inside, course) || is_namesake).then_some(inside))
}

/// Each student's files, in name order, and notes on files that are nobody's.
pub fn gather(
    entries: Vec<Entry>,
    download_name: &str,
    course: &dyn Course,
) -> (Vec<(Owner, Submission)>, Vec<String>) {
    let mut students: BTreeMap<Owner, Submission> = BTreeMap::new();
    let mut notes = Vec::new();
    let entries = unwrapped(&entries, download_name, course).unwrap_or(entries);
    let owner_of = if is_zips_with_one_prefix(&entries) {
        owner_of_zip
    } else {
        owner_of
    };
    for mut entry in entries {
        let Some((owner, own_name)) = owner_of(&entry) else {
            notes.push(format!(
                "ignored {}, which is in no student's folder",
                quote(entry.name())
            ));
            continue;
        };
        match own_name.filter(|name| !matches!(&**name, "." | "..")) {
            Some(name) => entry.path[0] = name,
            None if entry.path.len() > 1 => drop(entry.path.remove(0)),
            None => {}
        }
        let files = &mut students.entry(owner).or_default().0;
        files.extend((!matches!(entry.source, Source::Folder)).then_some(entry));
    }
    (students.into_iter().collect(), notes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn platform_names_give_the_student_and_the_file() {
        for (given, name, id, own) in [
            ("doejane_12_345_lab5.py", "doejane", "12", "lab5.py"),
            (
                "doejane_LATE_12_345_lab_5_1_lab5-1.py",
                "doejane",
                "12",
                "lab_5_1_lab5-1.py",
            ),
            ("doejane_12_text.html", "doejane", "12", ""),
            (
                "LATE_anon_a1B2c_345_lab5.py",
                "anon a1B2c",
                "a1B2c",
                "lab5.py",
            ),
            ("Jane Doe_7_assignsubmission_file", "Jane Doe", "7", ""),
            ("Jane Doe_7_assignsubmission_file_", "Jane Doe", "7", ""),
            (
                "Participant_7_assignsubmission_file_lab5.py",
                "Participant 7",
                "7",
                "lab5.py",
            ),
        ] {
            assert_eq!(
                platform_name(given),
                Some((
                    Owner {
                        name: name.into(),
                        id: Some(id.into())
                    },
                    own
                ))
            );
        }
        assert_eq!(platform_name("student_07"), None);
    }
}
