//! The copy of a lab with which students check their own work.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use toml::{Table, Value};

use super::file::{RUBRIC_FILE, RubricFile};
use crate::lab::ScoredTest;
use crate::text::files;

const LEARNED_FILE: &str = "learned.json";

/// All that goes into the copy. `learned` stands in for the reference.
pub struct Handout<'a> {
    pub file: &'a RubricFile,
    pub program_names: &'a [String],
    pub tests: &'a [ScoredTest],
    pub data: &'a [(PathBuf, Vec<u8>)],
    pub learned: Option<Vec<u8>>,
}

pub fn students_copy(handout: Handout) -> Result<Vec<u8>> {
    let mut entries = vec![(RUBRIC_FILE.to_owned(), rubric_text(&handout)?.into_bytes())];
    entries.extend(
        handout
            .learned
            .map(|learned| (LEARNED_FILE.to_owned(), learned)),
    );
    for path in handout.tests.iter().flat_map(ScoredTest::paths) {
        entries.push((
            name_inside(path)?,
            std::fs::read(handout.file.folder().join(path))?,
        ));
    }
    for (path, bytes) in handout.data {
        entries.push((name_inside(path)?, bytes.clone()));
    }
    files::zip(entries)
}

/// It is written afresh, since a comment may speak of a hidden test.
fn rubric_text(handout: &Handout) -> Result<String> {
    let mut rubric: Table = handout.file.read()?;
    let is_hidden = |entry: &Value| {
        entry
            .get("visibility")
            .and_then(Value::as_str)
            .is_some_and(|visibility| visibility != "visible")
    };
    for (_, value) in rubric.iter_mut() {
        match value {
            Value::Array(entries) => entries.retain(|entry| !is_hidden(entry)),
            Value::Table(checks) => {
                for (_, check) in checks.iter_mut().filter(|(_, check)| is_hidden(check)) {
                    *check = Table::from_iter([("points".into(), 0.into())]).into();
                }
            }
            _ => {}
        }
    }

    rubric.remove("reference");
    if handout.learned.is_some() {
        rubric.insert("learned".into(), LEARNED_FILE.into());
    }
    if !handout.program_names.is_empty() {
        rubric.insert("file".into(), handout.program_names.to_vec().into());
    }
    Ok(format!(
        "# Check your work with: hanoi check YOUR-FILE --rubric {RUBRIC_FILE}\n{rubric}"
    ))
}

/// A path of the rubric, as a zip names it.
pub fn name_inside(path: &Path) -> Result<String> {
    let name: PathBuf = path
        .components()
        .filter(|part| *part != Component::CurDir)
        .collect();
    ensure!(
        name.components()
            .all(|part| matches!(part, Component::Normal(_))),
        "{} is outside the rubric's folder, so it cannot go into the zip",
        path.display()
    );
    Ok(name.to_string_lossy().into())
}
