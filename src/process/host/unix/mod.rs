//! Linux and macOS.
//!
//! ```text
//! harness ── supervisor (reaps and kills, outside the sandbox) ── program (own session, confined)
//! ```

mod clock;
mod confine;
mod ending;
mod pool;
mod running;
mod supervisor;
mod terminal;
mod tree;
mod user;
mod waiting;

pub use confine::readable;
pub use pool::Pool;
pub use supervisor::supervise_if_asked;

use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Result;
use rustix::process::{Resource, getrlimit};

use crate::process::limits::MAX_TYPED_BYTES;
use crate::process::{Launcher, python};
use crate::session::{Driver, Program, Stop};
use running::Running;

pub type Stdout = File;

pub fn ensure_runs_programs() -> Result<()> {
    Ok(())
}

pub fn start(launcher: &Launcher, args: &[String], expected_bytes: usize) -> Result<Driver> {
    let can_fork = launcher.has_python()
        && python::is_interpreter(&launcher.command[0].to_string_lossy())
        && python::request(args).len() <= MAX_TYPED_BYTES
        // Otherwise we could not tell that a run has left no process behind.
        && tree::is_visible();
    if !can_fork {
        let mut running = Running::start(launcher, Some(args))?;
        running.begin(args, expected_bytes)?;
        return Ok(Driver::new(running));
    }

    let mut running = launcher
        .pool
        .take()
        .map_or_else(|| Running::start(launcher, None), Ok)?;
    running.begin(args, expected_bytes)?;
    Ok(Driver::new(launcher.pool.lease(running)))
}

/// Runs a tool. If it succeeds, `collect` is shown its folder; if not, its output and its end are returned.
pub fn run_tool<T>(
    tool: &Launcher,
    collect: impl FnOnce(&Path) -> Result<T>,
) -> Result<Result<T, (String, Stop)>> {
    let mut running = Running::start_keeping_files(tool)?;
    let mut output = String::new();
    let stop = running.advance(&mut output)?;
    if running.status() != Some(0) {
        return Ok(Err((output, stop)));
    }
    collect(running.scratch()).map(Ok)
}

/// A warning for each safeguard that this system cannot enforce.
pub fn unenforced() -> Vec<&'static str> {
    let unseen =
        "this system does not list a process's children, so memory and processes are not limited";
    confine::unenforced()
        .into_iter()
        .chain((!tree::is_visible()).then_some(unseen))
        .collect()
}

/// Text that changes with the way in which this system runs programs.
pub fn describe() -> String {
    format!(
        "{:?}",
        (
            unenforced(),
            waiting::fallback_is_forced(),
            user::for_programs()
        )
    )
}

/// Whether a program could be started with this file.
pub fn is_command(path: &Path) -> bool {
    let is_executable = path
        .metadata()
        .is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0);
    is_executable && user::can_reach(path)
}

pub fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o700))
}

pub fn most_open_files() -> u64 {
    getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
}

pub fn stdin_as_file() -> io::Result<File> {
    Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
}

/// Standard output without the search for line ends that `Stdout` makes on each write.
pub fn quick_stdout() -> io::Result<Stdout> {
    Ok(io::stdout().as_fd().try_clone_to_owned()?.into())
}

/// A roomier pipe lets us fill one piece while the reader takes another.
pub fn widen_stdout() {
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(io::stdout(), 1 << 20);
}
