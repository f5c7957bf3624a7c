//! The students of one or more downloads.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::names::words;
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
    /// Whether a later download replaced earlier work.
    pub is_resubmitted: bool,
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
        let students = read_download(download, out, &class, course, notes)?;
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
    earlier: &[Enrolled],
    course: &dyn Course,
    notes: &mut Vec<String>,
) -> Result<Vec<Enrolled>> {
    let mut contents = download::list(path, out)?;
    notes.append(&mut contents.notes);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // A lone folder that is named for a known student is that student's, however many folders it holds.
    let top = contents
        .entries
        .first()
        .map(|entry| words(download::archive_stem(&entry.path[0]).unwrap_or(&entry.path[0])));
    let is_known = top.is_some_and(|top| {
        earlier
            .iter()
            .any(|student| student.aliases().contains(&top))
    });
    let unwrapped = roster::unwrapped(
        &contents.entries,
        download::archive_stem(&name).unwrap_or(&name),
        course,
    )
    .filter(|_| !is_known);
    let students = roster::gather(unwrapped.unwrap_or(contents.entries), notes);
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
    let mut by_alias: HashMap<_, Vec<usize>> = HashMap::new();
    for (index, student) in class.iter().enumerate() {
        student
            .aliases()
            .into_iter()
            .for_each(|alias| by_alias.entry(alias).or_default().push(index));
    }

    let mut replaced: BTreeMap<usize, String> = BTreeMap::new();
    for student in later {
        let mut same: Vec<_> = student
            .aliases()
            .iter()
            .filter_map(|alias| by_alias.get(alias))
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
                if let Some(other) = replaced.insert(index, student.name.clone()) {
                    bail!(
                        "{other} and {} are both the work of {}; remove one",
                        student.name,
                        class[index].name
                    );
                }
                class[index].take_work_of(student);
            }
            _ => bail!(
                "{} fits several students of an earlier download; name the folder with the student's id",
                student.name
            ),
        }
    }
    Ok(replaced
        .into_keys()
        .map(|index| class[index].name.clone())
        .collect())
}

impl Enrolled {
    fn new(owner: Owner, work: Work) -> Enrolled {
        Enrolled {
            name: owner.name,
            id: owner.id,
            is_late: work.labels.iter().any(|label| label.is_late),
            is_resubmitted: false,
            labels: work.labels,
            submission: work.submission,
        }
    }

    /// The words of each name that a folder of this student's work may have. Their order counts: Wei Li is not Li Wei.
    fn aliases(&self) -> Vec<Vec<String>> {
        let mut aliases = vec![words(&self.name)];
        if let Some(id) = &self.id {
            aliases.extend([words(id), words(&format!("{} {id}", self.name))]);
        } else if let [given @ .., family] = &aliases[0][..] {
            // Canvas writes Jane Doe as `doejane`.
            let canvas = if self.name.contains(',') {
                aliases[0].concat()
            } else {
                family.clone() + &given.concat()
            };
            aliases.push(vec![canvas]);
        }
        aliases
    }

    /// Namesakes have different ids.
    fn could_be(&self, other: &Enrolled) -> bool {
        match (&self.id, &other.id) {
            (Some(one), Some(other)) => one == other,
            (None, None) => words(&self.name) == words(&other.name),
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
        self.is_resubmitted = true;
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
