//! Keeping a Python process between runs of one program, so that the next run is only a fork.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use walkdir::WalkDir;

use super::running::Running;
use crate::session::{Program, Stop};

/// The processes that are between runs.
#[derive(Clone, Default)]
pub struct Pool(Arc<Mutex<Vec<Running>>>);

/// A run whose process goes back to the pool, if the run leaves nothing behind.
pub struct Lease {
    running: Option<Running>,
    pool: Pool,
}

impl Pool {
    fn idle(&self) -> MutexGuard<'_, Vec<Running>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn take(&self) -> Option<Running> {
        self.idle().pop()
    }

    pub(super) fn lease(&self, running: Running) -> Lease {
        Lease {
            running: Some(running),
            pool: self.clone(),
        }
    }
}

impl Lease {
    fn running(&mut self) -> &mut Running {
        self.running.as_mut().expect("it is taken only on drop")
    }
}

impl Program for Lease {
    fn advance(&mut self, output: &mut String) -> Result<Stop> {
        self.running().advance(output)
    }

    fn type_line(&mut self, line: &str) -> Result<()> {
        self.running().type_line(line)
    }

    fn end_input(&mut self) -> Result<()> {
        self.running().end_input()
    }

    fn guessed(&self) -> bool {
        self.running.as_ref().is_some_and(Running::guessed)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.running().wind_up().unwrap_or(false) {
            self.pool.idle().extend(self.running.take());
        }
    }
}

/// Each file of a folder, with its size and the time of its last change of any kind.
#[derive(PartialEq)]
pub struct Listing(Vec<(PathBuf, Option<[i64; 3]>)>);

impl Listing {
    pub fn of(folder: &Path) -> Listing {
        let entries = WalkDir::new(folder)
            .min_depth(1)
            .sort_by_file_name()
            .into_iter()
            .flatten();
        let described = entries.map(|entry| {
            let state = entry
                .metadata()
                .ok()
                .map(|file| [file.size() as i64, file.ctime(), file.ctime_nsec()]);
            (entry.into_path(), state)
        });
        Listing(described.collect())
    }
}
