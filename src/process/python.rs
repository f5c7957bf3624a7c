//! The runner that every Python program starts with. `runner.py` says what it does.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use memchr::memmem;

const SOURCE: &str = include_str!("runner.py");
/// What the runner prints just before the program waits.
const WAITING: &[u8] = b"\x1b_waiting\x1b\\";
/// Prints the runner as a `.pyc` file, which saves compiling it at each start. An old Python prints nothing.
const COMPILE: &str = "\
import sys
if sys.version_info >= (3, 8):
    import importlib.util, marshal
    code = compile(sys.argv[1], '<runner>', 'exec')
    sys.stdout.buffer.write(importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code))
";

pub const TOO_OLD_NOTE: &str = "this Python is older than 3.8, so the code checks are left out";

/// An interpreter that is new enough for the runner.
#[derive(Clone)]
pub struct Python {
    pub path: PathBuf,
    runner: Arc<[u8]>,
}

/// How the runner behaves.
#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub seed: u64,
    /// Only for a person at the keyboard.
    pub really_sleeps: bool,
}

impl Python {
    pub fn prepare(path: PathBuf) -> Option<Python> {
        let compiled = Command::new(&path)
            .args(["-E", "-S", "-c", COMPILE, SOURCE])
            // The current folder may hold a student's file named like a module that we import.
            .current_dir("/")
            .stdin(Stdio::null())
            .output()
            .ok()?;
        let is_compiled = compiled.status.success() && !compiled.stdout.is_empty();
        is_compiled.then(|| Python {
            path,
            runner: compiled.stdout.into(),
        })
    }

    /// Puts the runner into a scratch folder, and returns the environment that loads it.
    pub fn install(
        &self,
        scratch: &Path,
        settings: Settings,
    ) -> io::Result<[(&'static str, OsString); 3]> {
        let folder = scratch.join(".runner");
        // A submission may hold anything, this name included.
        let _ = fs::remove_dir_all(&folder).or_else(|_| fs::remove_file(&folder));
        fs::create_dir(&folder)?;
        fs::write(folder.join("sitecustomize.pyc"), &self.runner)?;
        let sleep = if settings.really_sleeps {
            "real"
        } else {
            "skip"
        };
        Ok([
            ("PYTHONPATH", folder.into()),
            ("RUNNER_SEED", settings.seed.to_string().into()),
            ("RUNNER_SLEEP", sleep.into()),
        ])
    }
}

pub fn is_interpreter(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    name.starts_with("python") || name.starts_with("pypy")
}

/// Takes the runner's signal out of the output, if it has come since offset `from`.
pub fn take_signal(output: &mut Vec<u8>, from: usize) -> bool {
    let from = from.saturating_sub(WAITING.len());
    let found = memmem::find(&output[from..], WAITING).map(|at| from + at);
    found
        .map(|at| output.drain(at..at + WAITING.len()))
        .is_some()
}
