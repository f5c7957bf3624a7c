//! The students of one or more downloads.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::names::name_key;
use super::platform::Label;
use super::roster::{self, Owner, Work};
use super::{Submission, Wanted, download};
use crate::lab::{Course, Lab};

/// A student whose work is yet to be graded.
pub struct Enrolled {
    /// With the id added where two students share one.
    pub name: String,
    pub id: Option<String>,
    pub is_late: bool,
    pub labels: Vec<Label>,
    pub submission: Submission,
}

/// The students in name order. Work in a later download replaces that in an earlier one. `out` is not searched.
pub fn enrol(
    downloads: &[PathBuf],
    out: Option<&Path>,
    course: &dyn Course,
    notes: &mut Vec<String>,
) -> Result<Vec<Enrolled>> {
    let mut class = Vec::new();
    for download in downloads {
        let students = read_download(download, out, course, notes)?;
        let replaced = merge(&mut class, students)?;
        if !replaced.is_empty() {
            notes.push(format!(
                "{} replaces the work of {}",
                download.display(),
                replaced.join("; ")
            ));
        }
    }
    class.sort_by(|one, other| (&one.name, &one.id).cmp(&(&other.name, &other.id)));

    let mut seen = HashSet::new();
    let shared: HashSet<_> = class
        .iter()
        .map(|student| student.name.clone())
        .filter(|name| !seen.insert(name.clone()))
        .collect();
    for student in class
        .iter_mut()
        .filter(|student| shared.contains(&student.name))
    {
        student
            .name
            .extend(student.id.as_ref().map(|id| format!(" ({id})")));
    }
    Ok(class)
}

fn read_download(
    path: &Path,
    out: Option<&Path>,
    course: &dyn Course,
    notes: &mut Vec<String>,
) -> Result<Vec<Enrolled>> {
    let mut contents = download::list(path, out)?;
    notes.append(&mut contents.notes);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let students = roster::gather(
        contents.entries,
        download::archive_stem(&name).unwrap_or(&name),
        course,
        notes,
    );
    ensure!(
        !students.is_empty(),
        "{} holds no submissions: expected a folder for each student, or a Canvas or Moodle download",
        path.display()
    );

    // One student past a limit is that student's error, unless nobody else is there.
    let mut sizes = students
        .values()
        .map(|work| download::ensure_within_limits(&work.submission.entries));
    if let (Some(Err(error)), None) = (sizes.next(), sizes.next()) {
        bail!("cannot read {}: {error}", path.display());
    }
    Ok(students
        .into_iter()
        .map(|(owner, work)| Enrolled::new(owner, work))
        .collect())
}

/// Returns the names of those whose work was replaced.
fn merge(class: &mut Vec<Enrolled>, later: Vec<Enrolled>) -> Result<Vec<String>> {
    let mut by_key: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, student) in class.iter().enumerate() {
        student
            .keys()
            .into_iter()
            .for_each(|key| by_key.entry(key).or_default().push(index));
    }

    let mut replaced = Vec::new();
    for student in later {
        let mut same: Vec<_> = student
            .keys()
            .iter()
            .filter_map(|key| by_key.get(key))
            .flatten()
            .copied()
            .collect();
        same.retain(|&index| class[index].could_be(&student));
        same.sort_unstable();
        same.dedup();
        if let Some(&exact) = same
            .iter()
            .find(|&&index| (&class[index].name, &class[index].id) == (&student.name, &student.id))
        {
            same = vec![exact];
        }
        match same[..] {
            [] => class.push(student),
            [index] => {
                replaced.push(class[index].name.clone());
                class[index].take_work_of(student);
            }
            _ => bail!(
                "{} fits several students of an earlier download; name the folder with the student's id",
                student.name
            ),
        }
    }
    Ok(replaced)
}

impl Enrolled {
    fn new(owner: Owner, work: Work) -> Enrolled {
        Enrolled {
            name: owner.name,
            id: owner.id,
            is_late: work.labels.iter().any(|label| label.is_late),
            labels: work.labels,
            submission: work.submission,
        }
    }

    fn keys(&self) -> Vec<String> {
        [Some(name_key(&self.name)), self.id.as_deref().map(name_key)]
            .into_iter()
            .flatten()
            .collect()
    }

    /// Namesakes have different ids. Names such as `1-2` and `2-1` have one key, and are not one person's.
    fn could_be(&self, other: &Enrolled) -> bool {
        match (&self.id, &other.id) {
            (Some(one), Some(other)) => one == other,
            (None, None) => super::names::words(&self.name) == super::names::words(&other.name),
            _ => true,
        }
    }

    /// Work that came by another road, such as e-mail, keeps the student's place on the platform.
    fn take_work_of(&mut self, later: Enrolled) {
        if later.id.is_some() {
            *self = later;
        } else {
            self.submission = later.submission;
            self.is_late = false;
        }
    }
}

/// The lab whose files these submissions hold, if they hold any. A stray file of the other lab is outvoted.
pub fn lab_of<'a>(
    submissions: impl Iterator<Item = &'a Submission>,
    course: &'static dyn Course,
    any_language: bool,
) -> Result<Option<&'static dyn Lab>> {
    let mut votes: Vec<_> = course.labs().into_iter().map(|lab| (lab, 0)).collect();
    for submission in submissions.map(Submission::unpacked) {
        for (lab, count) in &mut votes {
            *count += usize::from(submission.holds(Wanted {
                lab: *lab,
                file: &[],
                any_language,
            }));
        }
    }

    votes.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    match votes[..] {
        [] | [(_, 0), ..] => Ok(None),
        [(_, most), (_, next), ..] if most < 2 * next => {
            bail!("there are files of both labs; choose one with --lab")
        }
        [(lab, _), ..] => Ok(Some(lab)),
    }
}
