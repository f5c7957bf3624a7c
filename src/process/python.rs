//! The runner that every Python program starts with. `runner.py` says what it does.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

use memchr::memmem;

const SOURCE: &str = include_str!("runner.py");
/// What the runner prints round a signal.
const OPENING: &[u8] = b"\x1b_runner ";
const CLOSING: &[u8] = b"\x1b\\";
const LONGEST_SIGNAL: usize = 32;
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
    /// Returns `None` for an interpreter that cannot load the runner.
    pub fn prepare(path: PathBuf) -> io::Result<Option<Python>> {
        let compiled = ask(&path, &["-S", "-c", COMPILE, SOURCE])?;
        let is_compiled = compiled.status.success() && !compiled.stdout.is_empty();
        Ok(is_compiled.then(|| Python {
            path,
            runner: compiled.stdout.into(),
        }))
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

/// The folders from which an interpreter imports.
pub fn import_folders(python: &Path) -> Vec<PathBuf> {
    let answer = ask(
        python,
        &["-c", "import sys; print('\\n'.join(sys.path[1:]))"],
    );
    let lines = answer.map(|answer| answer.stdout).unwrap_or_default();
    String::from_utf8_lossy(&lines)
        .lines()
        .map(PathBuf::from)
        .collect()
}

fn ask(python: &Path, args: &[&str]) -> io::Result<Output> {
    Command::new(python)
        .arg("-E")
        .args(args)
        // The current folder may hold a student's file named like a module that we import.
        .current_dir("/")
        .stdin(Stdio::null())
        .output()
}

pub fn is_interpreter(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    name.starts_with("python") || name.starts_with("pypy")
}

/// The line that asks a forking runner for a run with these arguments.
pub fn request(args: &[String]) -> String {
    let hex = |arg: &String| {
        arg.bytes()
            .map(|byte| format!("{byte:02x}"))
            .collect::<String>()
    };
    args.iter()
        .fold("run".into(), |line, arg| format!("{line},{}", hex(arg)))
}

/// What the runner tells us.
#[derive(Clone, Copy, PartialEq)]
pub enum Signal {
    Waiting,
    /// A run has ended with this status, or with this signal negated.
    Ended(i32),
}

/// Takes the signals that have come since offset `from` out of the output, and returns the last.
pub fn take_signal(output: &mut Vec<u8>, from: usize) -> Option<Signal> {
    let from = from.saturating_sub(LONGEST_SIGNAL);
    let start = from + memmem::find(&output[from..], OPENING)?;
    let word_start = start + OPENING.len();
    let length = memmem::find(&output[word_start..], CLOSING)?;
    let signal = match str::from_utf8(&output[word_start..word_start + length]).ok()? {
        "waiting" => Signal::Waiting,
        status => Signal::Ended(status.parse().ok()?),
    };
    output.drain(start..word_start + length + CLOSING.len());
    take_signal(output, start).or(Some(signal))
}
