//! The files in a folder or a zip. Nothing is unpacked, so no entry can be written astray.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::text::files::{self, MIB};

const MOST_ENTRIES: usize = 100_000;
const MOST_UNPACKED_BYTES: u64 = 1024 * MIB;
const TOO_LARGE: &str = "it unpacks to more than the limit of 1 GiB";

#[derive(Clone)]
pub struct Entry {
    /// Folder names, then the entry's own.
    pub path: Vec<String>,
    pub size: u64,
    pub source: Source,
}

#[derive(Clone)]
pub enum Source {
    Disk(PathBuf),
    Zip(Arc<Mutex<ZipArchive<File>>>, usize),
    Folder,
    /// Never followed, as it could lead to a classmate's work.
    Link,
    Unreadable(String),
}

/// What editors, tools and macOS leave among a student's files.
fn is_clutter(name: &str) -> bool {
    name.starts_with('.')
        || [
            "__MACOSX",
            "__pycache__",
            "node_modules",
            "site-packages",
            "Thumbs.db",
            "desktop.ini",
        ]
        .contains(&name)
}

/// The entries of a folder or zip in name order, less `excluded`, and notes on any that were left out.
pub fn list(root: &Path, excluded: Option<&Path>) -> Result<(Vec<Entry>, Vec<String>)> {
    let cannot_read = || format!("cannot read {}", root.display());
    let real = root.canonicalize().with_context(cannot_read)?;
    if !real.is_dir() {
        return list_zip(File::open(root).with_context(cannot_read)?, &[])
            .with_context(cannot_read);
    }
    let names = |path: &Path| {
        path.iter()
            .map(|name| name.to_string_lossy().into_owned())
            .collect()
    };
    let walk = WalkDir::new(&real)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter();
    let mut entries = Vec::new();
    for found in walk.filter_entry(|entry| {
        !is_clutter(&entry.file_name().to_string_lossy()) && Some(entry.path()) != excluded
    }) {
        let (path, size, source) = match found {
            Ok(entry) if entry.file_type().is_file() => (
                names(entry.relative_path()),
                entry.metadata().map_or(0, |file| file.len()),
                Source::Disk(entry.into_path()),
            ),
            Ok(entry) => (
                names(entry.relative_path()),
                0,
                if entry.file_type().is_dir() {
                    Source::Folder
                } else {
                    Source::Link
                },
            ),
            Err(error) => {
                match error
                    .path()
                    .and_then(|path| path.strip_prefix(&real).ok())
                    .filter(|path| *path != "")
                {
                    Some(path) => (
                        names(path),
                        0,
                        Source::Unreadable(format!("cannot read the folder {}", path.display())),
                    ),
                    None => return Err(error).with_context(cannot_read),
                }
            }
        };
        entries.push(Entry { path, size, source });
    }
    Ok((entries, Vec::new()))
}

fn list_zip(file: File, folder: &[String]) -> Result<(Vec<Entry>, Vec<String>)> {
    let archive = ZipArchive::new(file).context("it is neither a folder nor a sound zip")?;
    ensure!(
        archive.len() <= MOST_ENTRIES,
        "it has more than the limit of 100,000 entries"
    );
    let shared = Arc::new(Mutex::new(archive));
    let archive = shared.lock().unwrap_or_else(PoisonError::into_inner);
    let (mut entries, mut notes, mut total) = (Vec::new(), Vec::new(), 0_u64);
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index)?;
        total = total.saturating_add(entry.size());
        ensure!(total <= MOST_UNPACKED_BYTES, TOO_LARGE);
        let name = entry.name()?;
        let parts: Vec<_> = name
            .split(['/', '\\'])
            .filter(|part| !matches!(*part, "" | "."))
            .collect();
        if name.starts_with(['/', '\\']) || name.contains('\0') || parts.contains(&"..") {
            notes.push(format!(
                "ignored the zip entry {}, which points outside the zip",
                crate::text::quote(&name)
            ));
        } else if !parts.is_empty() && !parts.iter().any(|part| is_clutter(part)) {
            let source = match (entry.is_dir(), entry.is_symlink()) {
                (true, _) => Source::Folder,
                (_, true) => Source::Link,
                _ => Source::Zip(shared.clone(), index),
            };
            let path = folder
                .iter()
                .cloned()
                .chain(parts.into_iter().map(String::from))
                .collect();
            entries.push(Entry {
                path,
                size: entry.size(),
                source,
            });
        }
    }
    entries.sort_by(|one, other| one.path.cmp(&other.path));
    Ok((entries, notes))
}

impl Entry {
    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    pub fn is_file(&self) -> bool {
        matches!(self.source, Source::Disk(_) | Source::Zip(..))
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        self.is_file()
            && Path::new(self.name())
                .extension()
                .is_some_and(|own| own.eq_ignore_ascii_case(extension))
    }

    pub fn read(&self, limit: u64) -> io::Result<Vec<u8>> {
        match &self.source {
            Source::Disk(path) => files::read(path, limit),
            Source::Zip(archive, index) => {
                let mut archive = archive.lock().unwrap_or_else(PoisonError::into_inner);
                files::read_all(archive.by_index(*index)?, self.size, limit)
            }
            _ => Err(io::Error::other("it is not a file")),
        }
    }

    /// The entries of this entry, which is a zip, as if it were a folder.
    pub fn unzip(&self) -> Result<Vec<Entry>> {
        let file = match &self.source {
            Source::Disk(path) => File::open(path)?,
            Source::Zip(archive, index) => {
                let mut archive = archive.lock().unwrap_or_else(PoisonError::into_inner);
                let mut copy = tempfile::tempfile()?;
                // An entry may hold more than it declares.
                ensure!(
                    io::copy(
                        &mut archive.by_index(*index)?.take(self.size + 1),
                        &mut copy
                    )? <= self.size,
                    TOO_LARGE
                );
                copy.rewind()?;
                copy
            }
            _ => bail!("it is not a file"),
        };
        Ok(list_zip(file, &self.path)?.0)
    }
}
