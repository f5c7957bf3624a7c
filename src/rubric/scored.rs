//! The transcripts to which a rubric gives points.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use toml::Spanned;

use super::file::RubricFile;
use crate::finding::{CheckCategory, Marks, Points, Visibility};
use crate::lab::{Assignment, Course, Lab, ScoredTest};
use crate::text::{self, files};
use crate::transcript;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WrittenTranscript {
    path: Spanned<PathBuf>,
    points: Points,
    #[serde(default)]
    visibility: Visibility,
}

/// The transcripts, and what to say if a folder has none yet.
pub(super) fn load(
    entries: Vec<WrittenTranscript>,
    file: &RubricFile,
    course: &dyn Course,
) -> Result<(Vec<ScoredTest>, Option<String>)> {
    let checks = course.labs().into_iter().flat_map(Lab::checks);
    let mut names: HashSet<PathBuf> = checks.map(|check| check.name.into()).collect();
    let (mut transcripts, mut gap) = (Vec::new(), None);
    for entry in entries {
        let flaw = |path: &Path, error| {
            file.flaw(entry.path.span(), format!("{}: {error:#}", path.display()))
        };
        let paths = files_at(entry.path.get_ref(), file.folder())
            .map_err(|error| flaw(entry.path.get_ref(), error))?;
        if paths.is_empty() {
            let problem =
                anyhow!("it holds no transcript; paste a sample run into a .txt file there");
            gap = Some(flaw(entry.path.get_ref(), problem).to_string());
        }
        for (index, path) in paths.iter().enumerate() {
            if !names.insert(path.strip_prefix(".").unwrap_or(path).into()) {
                return Err(flaw(path, anyhow!("two checks would have this name")));
            }
            let marks = Marks::out_of(
                entry.points.share(index, paths.len()),
                CheckCategory::Format,
                entry.visibility,
            );
            transcripts.push(
                load_file(path.clone(), marks, file, course).map_err(|error| flaw(path, error))?,
            );
        }
    }
    Ok((transcripts, gap))
}

/// The file itself, or the transcripts in a folder.
fn files_at(path: &Path, rubric_folder: &Path) -> Result<Vec<PathBuf>> {
    let folder = rubric_folder.join(path);
    if !folder.is_dir() {
        return Ok(vec![path.into()]);
    }
    let found = transcript::find_in(&folder)?;
    Ok(found
        .iter()
        .flat_map(|file| file.strip_prefix(&folder))
        .map(|inside| path.join(inside))
        .collect())
}

fn load_file(
    path: PathBuf,
    marks: Marks,
    file: &RubricFile,
    course: &dyn Course,
) -> Result<ScoredTest> {
    let bytes =
        files::read(&file.folder().join(&path), transcript::MAX_BYTES).context("cannot read it")?;
    let text = text::decode(&bytes).into_owned();
    let labs = labs_in(&text, course)?;
    Ok(ScoredTest {
        path,
        text,
        marks,
        labs,
    })
}

fn labs_in(text: &str, course: &dyn Course) -> Result<Vec<&'static str>> {
    let Assignment { runs, strays } = course.assign(text);
    if let Some(stray) = strays.first() {
        bail!(
            "{} at its line {} lies outside every run",
            stray.what,
            stray.line
        );
    }

    let mut labs = Vec::new();
    for assigned in runs {
        if let Some(flaw) = assigned.flaw {
            return Err(flaw.context(format!("at its line {}", assigned.run.line)));
        }
        labs.extend(assigned.lab.filter(|_| assigned.suits_a_program));
    }
    ensure!(
        !labs.is_empty(),
        "it holds no run that a student's program can be given"
    );
    Ok(labs)
}
