//! Finding the program among one student's files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::download::{self, Entry, Source};
use crate::lab::Lab;
use crate::process::{self, Bundle, Content};
use crate::text::files::MIB;
use crate::text::{excerpt, regex};

const PROGRAM_BYTES: u64 = 32 * MIB;
const MOST_ZIPS: usize = 10;

#[derive(Clone, Default)]
pub struct Submission(pub Vec<Entry>);

/// What to look for.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub lab: &'static dyn Lab,
    /// The rubric's names for it.
    pub file: &'a [String],
    /// Whether `--run` says how to run any kind of file.
    pub any_language: bool,
}

pub enum Search {
    /// With its path in the submission.
    Found(Bundle, String),
    Missing(String),
    Ambiguous(String),
}

/// A name without what a browser or a resubmission adds: `lab5 (1).py`, `lab5-1.py`, or a UUID.
fn original_name(name: &str) -> String {
    regex!(
        r"(?i)(-[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|-\d+| ?\(\d+\)| \d+|( -)? copy)+(\.\w+)$"
    )
    .replace(name, "$3")
    .into_owned()
}

/// Whether a name fits a pattern in which `*` is any text, in either letter case.
fn fits_pattern(name: &str, pattern: &str) -> bool {
    if !pattern.contains('*') {
        return name.eq_ignore_ascii_case(pattern);
    }
    let pattern = format!("(?i)^{}$", regex_lite::escape(pattern).replace(r"\*", ".*"));
    regex_lite::Regex::new(&pattern).is_ok_and(|pattern| pattern.is_match(name))
}

impl Wanted<'_> {
    fn matches(&self, name: &str) -> bool {
        let original = original_name(name);
        let path = Path::new(&original);
        let is_data = |ending: &std::ffi::OsStr| {
            ["txt", "md", "pdf", "zip", "pyc", "png", "jpg", "docx"]
                .iter()
                .any(|data| ending.eq_ignore_ascii_case(data))
        };
        let can_run = path.extension().is_none_or(|ending| {
            process::is_source(path) || (self.any_language && !is_data(ending))
        });
        if self.file.is_empty() {
            let stem = path.file_stem().unwrap_or_default();
            return can_run && stem.eq_ignore_ascii_case(self.lab.file_stem());
        }
        self.file.iter().any(|pattern| {
            let fits = |name| fits_pattern(name, pattern);
            (fits(name) || fits(&original)) && (can_run || !pattern.ends_with('*'))
        })
    }

    pub fn name(&self) -> String {
        match self.file {
            [] => format!("{}.py", self.lab.file_stem()),
            names => names.join(" or "),
        }
    }
}

impl Submission {
    pub fn of_folder(folder: &Path) -> Result<Submission> {
        Ok(Submission(download::list(folder, None)?.0))
    }

    /// The same files, with each zip among them replaced by what it holds.
    pub fn unzipped(&self) -> Submission {
        let mut entries = self.0.clone();
        for _ in 0..MOST_ZIPS {
            let Some(at) = entries.iter().position(|entry| entry.has_extension("zip")) else {
                break;
            };
            let zip = entries.remove(at);
            entries.extend(zip.unzip().unwrap_or_else(|error| {
                let source = Source::Unreadable(format!("cannot read {}: {error:#}", zip.name()));
                vec![Entry { source, ..zip }]
            }));
        }
        Submission(entries)
    }

    pub fn holds(&self, wanted: Wanted) -> bool {
        self.0
            .iter()
            .any(|entry| entry.is_file() && wanted.matches(entry.name()))
    }

    pub fn search(&self, wanted: Wanted) -> Result<Search> {
        let mut copies: Vec<_> = self
            .0
            .iter()
            .filter(|entry| entry.is_file() && wanted.matches(entry.name()))
            .collect();
        // Where the source is there, a file with no ending is its compiled form or no program at all.
        if copies.iter().any(|entry| entry.name().contains('.')) {
            copies.retain(|entry| entry.name().contains('.'));
        }
        copies.sort_by_key(|entry| (entry.path.len(), entry.name().len()));
        let Some(program) = copies.first() else {
            return self.missing(wanted);
        };
        let read = |entry: &Entry| {
            entry
                .read(PROGRAM_BYTES)
                .with_context(|| format!("cannot read {}", entry.path.join("/")))
        };
        let bytes = read(program)?;
        let is_kept = |byte: &&u8| **byte != b'\r';
        for other in &copies[1..] {
            if read(other)?
                .iter()
                .filter(is_kept)
                .ne(bytes.iter().filter(is_kept))
            {
                return Ok(Search::Ambiguous(format!(
                    "there are different copies of the program: {}",
                    listed(copies.iter().copied())
                )));
            }
        }
        let name = original_name(program.name());
        let name = name
            .rsplit_once('.')
            .map_or(name.clone(), |(stem, ending)| {
                format!("{stem}.{}", ending.to_lowercase())
            });
        let mut bundle = Bundle::new(name.into(), Content::Bytes(bytes));
        let folder = &program.path[..program.path.len() - 1];
        let beside = self.0.iter().filter(|entry| {
            entry.is_file() && entry.path.starts_with(folder) && entry.path.len() > folder.len()
        });
        let mut candidates: Vec<_> = beside
            .map(|entry| {
                (
                    entry.path[folder.len()..].iter().collect::<PathBuf>(),
                    entry.size,
                    entry,
                )
            })
            .collect();
        // A resubmitted `helper-1.py` is still imported as `helper`.
        let renamed = candidates.iter().map(|(path, size, entry)| {
            (
                path.with_file_name(original_name(entry.name())),
                *size,
                *entry,
            )
        });
        candidates.extend(
            renamed
                .filter(|(path, _, entry)| !path.ends_with(entry.name()))
                .collect::<Vec<_>>(),
        );
        bundle.add_small(candidates, |entry| entry.read(MIB));
        Ok(Search::Found(bundle, excerpt(&program.path.join("/"))))
    }

    fn missing(&self, wanted: Wanted) -> Result<Search> {
        if let Some(Source::Unreadable(reason)) = self
            .0
            .iter()
            .map(|entry| &entry.source)
            .find(|source| matches!(source, Source::Unreadable(_)))
        {
            bail!("{reason}");
        }
        let others = match listed(self.0.iter().filter(|entry| entry.is_file())) {
            _ if self
                .0
                .iter()
                .any(|entry| matches!(entry.source, Source::Link)) =>
            {
                "links are not followed".into()
            }
            files if files.is_empty() => "there are no files".into(),
            files => format!("the files are {files}"),
        };
        Ok(Search::Missing(format!(
            "no {} was found; {others}",
            wanted.name()
        )))
    }
}

fn listed<'a>(entries: impl Iterator<Item = &'a Entry>) -> String {
    const MOST: usize = 8;
    let mut paths: Vec<_> = entries
        .take(MOST + 1)
        .map(|entry| excerpt(&entry.path.join("/")))
        .collect();
    if let Some(last) = paths.get_mut(MOST) {
        *last = "…".into();
    }
    paths.join(", ")
}
