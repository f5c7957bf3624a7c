//! The transcripts to which a rubric gives points.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use toml::Spanned;

use super::RubricFile;
use crate::finding::{Kind, Marks, Points, Visibility};
use crate::lab::{Claim, Claimed, Course, Transcript};
use crate::text::{self, files};
use crate::transcript;

pub struct ScoredTranscript {
    /// As the rubric gives it, relative to the rubric's folder.
    pub path: PathBuf,
    pub text: String,
    pub marks: Marks,
    /// The labs of the runs that a program can be given.
    pub labs: Vec<&'static str>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WrittenTranscript {
    path: Spanned<PathBuf>,
    points: Points,
    #[serde(default)]
    visibility: Visibility,
}

impl ScoredTranscript {
    pub fn name(&self) -> String {
        text::visible(&self.path.to_string_lossy()).into_owned()
    }
}

pub(super) fn load(
    entries: Vec<WrittenTranscript>,
    file: &RubricFile,
    course: &dyn Course,
) -> Result<Vec<ScoredTranscript>> {
    let mut transcripts = Vec::new();
    for entry in entries {
        let path = entry.path.get_ref().clone();
        let marks = Marks::out_of(entry.points, Kind::Format, entry.visibility);
        let loaded = load_file(path.clone(), marks, file, course).map_err(|error| {
            file.flaw(entry.path.span(), format!("{}: {error:#}", path.display()))
        })?;
        transcripts.push(loaded);
    }
    Ok(transcripts)
}

fn load_file(
    path: PathBuf,
    marks: Marks,
    file: &RubricFile,
    course: &dyn Course,
) -> Result<ScoredTranscript> {
    let bytes =
        files::read(&file.folder().join(&path), transcript::MAX_BYTES).context("cannot read it")?;
    let text = text::decode(&bytes).into_owned();
    let labs = labs_in(&text, course)?;
    Ok(ScoredTranscript {
        path,
        text,
        marks,
        labs,
    })
}

fn labs_in(text: &str, course: &dyn Course) -> Result<Vec<&'static str>> {
    let Transcript { runs, strays } = Transcript::read(text, course, |_| false);
    if let Some(stray) = strays.first() {
        bail!(
            "{} at its line {} lies outside every run",
            stray.what,
            stray.line
        );
    }

    let mut labs = Vec::new();
    for Claimed { run, claim, .. } in &runs {
        let (Claim::Known(lab) | Claim::Suspected(lab)) = claim else {
            continue;
        };
        lab.ensure_replayable(run)
            .with_context(|| format!("at its line {}", run.line))?;
        labs.extend(lab.program_args(run).map(|_| lab.name()));
    }
    ensure!(
        !labs.is_empty(),
        "it holds no run that a student's program can be given"
    );
    Ok(labs)
}
