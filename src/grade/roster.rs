//! Whose file is whose: a folder for each student, or a Canvas or Moodle download.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::download::{Entry, Source, archive_stem};
use super::platform::{Label, Platform};
use super::submission::Submission;
use crate::lab::Course;
use crate::process;
use crate::text::quote;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Owner {
    pub name: String,
    /// Canvas's user id or Moodle's participant id.
    pub id: Option<String>,
}

/// One student's part of a download.
#[derive(Default)]
pub struct Work {
    pub submission: Submission,
    /// What the platform called each of its parts.
    pub labels: Vec<Label>,
}

/// Who an entry belongs to.
struct Placing {
    owner: Owner,
    /// What the top of the entry's path is called within the submission, unless it is the student's folder.
    own_name: Option<String>,
    label: Option<Label>,
}

impl Placing {
    fn by_name(name: &str, own_name: Option<&str>) -> Placing {
        Placing {
            owner: Owner {
                name: name.into(),
                id: None,
            },
            own_name: own_name.map(String::from),
            label: None,
        }
    }

    /// For an entry that is plainly some student's: a platform's, a folder or an archive.
    fn of(entry: &Entry, usual_attachment: Option<u64>) -> Option<Placing> {
        let top = &entry.path[0];
        let is_folder = entry.path.len() > 1 || !entry.is_file();
        // Canvas makes no folders, so `lab_2026_05_ann` is a student's own.
        let label = Label::read(top, usual_attachment)
            .filter(|label| !is_folder || label.platform == Platform::Moodle);
        let Some(label) = label else {
            return if is_folder {
                Some(Placing::by_name(top, None))
            } else {
                Placing::of_archive(entry)
            };
        };

        let own_name = if label.file.is_empty() {
            (!is_folder).then(|| top.clone())
        } else {
            Some(label.file.clone())
        };
        Some(Placing {
            owner: Owner {
                name: label.name.clone(),
                id: Some(label.id.clone()),
            },
            own_name,
            label: Some(label),
        })
    }

    fn of_archive(entry: &Entry) -> Option<Placing> {
        let stem =
            archive_stem(entry.name()).filter(|_| entry.path.len() == 1 && entry.is_file())?;
        Some(Placing::by_name(stem, Some(entry.name())))
    }

    /// A loose file is taken to be named for its student. A table is the grader's own.
    fn of_loose_file(entry: &Entry) -> Option<Placing> {
        let stem = Path::new(entry.name()).file_stem()?.to_str()?;
        (!entry.has_extension("csv")).then(|| Placing::by_name(stem, Some(entry.name())))
    }
}

fn owner_of(entry: &Entry) -> Option<Owner> {
    Some(Placing::of(entry, None)?.owner)
}

/// Whether these are archives such as `lab_5_2026_ann.zip`, whose shared start only looks like Canvas's.
fn are_archives_with_one_prefix(entries: &[Entry]) -> bool {
    let owned: Vec<_> = entries
        .iter()
        .filter_map(|entry| Some((owner_of(entry)?, entry)))
        .collect();
    owned.len() > 1
        && owned
            .iter()
            .all(|(owner, entry)| *owner == owned[0].0 && Placing::of_archive(entry).is_some())
}

/// Whether these entries are a class's, as opposed to one student's.
fn is_class(entries: &[Entry], course: &dyn Course) -> bool {
    let owners: BTreeSet<_> = entries.iter().filter_map(owner_of).collect();
    let has_own_program = entries.iter().any(|entry| {
        entry.is_file()
            && entry.path.len() == 1
            && course.named_by_file(entry.name().as_ref()).is_some()
    });
    owners.iter().any(|owner| owner.id.is_some()) || (owners.len() > 1 && !has_own_program)
}

/// The class inside, if all that `entries` hold is one folder or archive with a class in it.
/// A folder named as the download is, as zipping makes, counts whatever it holds.
pub fn unwrapped(
    entries: &[Entry],
    download_name: &str,
    course: &dyn Course,
) -> Option<Vec<Entry>> {
    let mut owned = entries
        .iter()
        .filter(|entry| entry.path.len() > 1 || owner_of(entry).is_some());
    let first = owned.next()?;
    if owned.any(|entry| entry.path[0] != first.path[0]) || owner_of(first)?.id.is_some() {
        return None;
    }

    let mut inside = if first.path.len() == 1 && first.is_archive() {
        first.unpack().ok()?
    } else {
        entries.to_vec()
    };
    inside.retain(|entry| entry.path.len() > 1);
    inside
        .iter_mut()
        .for_each(|entry| drop(entry.path.remove(0)));
    let is_namesake =
        first.path[0] == download_name && inside.iter().any(|entry| entry.path.len() > 1);
    unwrapped(&inside, "", course)
        .or_else(|| (is_class(&inside, course) || is_namesake).then_some(inside))
}

/// Each student's work, in name order. Files that are nobody's get a note.
pub fn gather(entries: Vec<Entry>, notes: &mut Vec<String>) -> BTreeMap<Owner, Work> {
    let mut students: BTreeMap<Owner, Work> = BTreeMap::new();
    let loose_programs = entries
        .iter()
        .filter(|entry| process::is_source(entry.name().as_ref()));
    if loose_programs.count() < 2 && !entries.iter().any(|entry| owner_of(entry).is_some()) {
        return students;
    }

    let share_a_prefix = are_archives_with_one_prefix(&entries);
    let top_files = entries.iter().filter(|entry| entry.path.len() == 1);
    let usual_attachment = Label::usual_attachment(top_files.map(Entry::name));
    for mut entry in entries {
        let plain = if share_a_prefix {
            Placing::of_archive(&entry)
        } else {
            Placing::of(&entry, usual_attachment)
        };
        let Some(placing) = plain.or_else(|| Placing::of_loose_file(&entry)) else {
            notes.push(format!(
                "ignored {}, which is in no student's folder",
                quote(entry.name())
            ));
            continue;
        };
        match placing
            .own_name
            .filter(|name| !matches!(&**name, "." | ".."))
        {
            Some(name) => entry.path[0] = name,
            None if entry.path.len() > 1 => drop(entry.path.remove(0)),
            None => {}
        }

        let work = students.entry(placing.owner).or_default();
        work.labels.extend(
            placing
                .label
                .filter(|label| work.labels.last() != Some(label)),
        );
        if !matches!(entry.source, Source::Folder) {
            work.submission.entries.push(entry);
        }
    }
    students
}
