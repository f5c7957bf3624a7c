//! The process between us and a program: our own binary, started with a hidden argument.
//!
//! Its standard input is a socket to us, and its output is the program's terminal. When the
//! program ends or the socket closes, however we died, it kills all that the program started.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{self, Command, ExitCode};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::{
    Pid, Resource, Rlimit, Signal, WaitOptions, kill_process, kill_process_group, setrlimit, wait,
};
use serde::{Deserialize, Serialize};

use super::confine::Sandbox;
use super::tree::{self, Proc};

pub const ARGUMENT: &str = "__supervise";

#[derive(Serialize, Deserialize)]
pub(super) struct Plan {
    pub scratch: OsString,
    pub command: Vec<OsString>,
    pub readable: Option<Vec<OsString>>,
    /// The user to run it as, if not ours.
    pub user: Option<u32>,
    pub cpu_seconds: u64,
    pub file_bytes: u64,
    /// Whether we want the files that the program leaves.
    pub keeps_scratch: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Report {
    Exited(i32),
    Signalled(i32),
    NotStarted(String),
}

/// Acts as a supervisor, if that is what we were started for.
pub fn supervise_if_asked() -> Option<ExitCode> {
    let mut args = std::env::args_os().skip(1);
    let is_asked = args.next()? == ARGUMENT;
    is_asked.then(|| main(&args.next().unwrap_or_default().to_string_lossy()))
}

fn main(plan: &str) -> ExitCode {
    let supervise = || -> Result<()> {
        let plan: Plan = serde_json::from_str(plan)?;
        let socket = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        let report = run(&plan).unwrap_or_else(|error| Report::NotStarted(format!("{error:#}")));
        sweep();
        if !(plan.keeps_scratch && matches!(report, Report::Exited(0))) {
            remove_scratch(Path::new(&plan.scratch));
        }
        Ok(io::Write::write_all(
            &mut &socket,
            &serde_json::to_vec(&report)?,
        )?)
    };
    if supervise().is_ok() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

fn run(plan: &Plan) -> Result<Report> {
    // An older gVisor refuses this, and then only the program's own process group can be ended.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
    let program = start(plan)?;
    thread::spawn(move || {
        let _ = io::stdin().read(&mut [0]);
        let _ = kill_process_group(program, Signal::KILL);
    });
    loop {
        if let Some((pid, status)) = rustix::io::retry_on_intr(|| wait(WaitOptions::empty()))?
            && pid == program
        {
            let _ = kill_process_group(program, Signal::KILL);
            let signalled = status.terminating_signal().map(Report::Signalled);
            return Ok(
                signalled.unwrap_or(Report::Exited(status.exit_status().unwrap_or_default()))
            );
        }
    }
}

#[allow(unsafe_code)]
fn start(plan: &Plan) -> Result<Pid> {
    let mut sandbox = Some(Sandbox::new(
        Path::new(&plan.scratch),
        plan.readable.as_deref(),
    )?);
    let limits = [
        (Resource::Cpu, plan.cpu_seconds, 1),
        (Resource::Fsize, plan.file_bytes, 0),
        (Resource::Core, 0, 0),
    ];
    let (name, args) = plan.command.split_first().context("the command is empty")?;
    let mut command = Command::new(name);
    command
        .args(args)
        .current_dir(&plan.scratch)
        .stdin(io::stdout().as_fd().try_clone_to_owned()?);
    if let Some(user) = plan.user {
        command.uid(user).gid(user);
    }
    let prepare = move || {
        // An older gVisor returns 0 here, which rustix refuses as a process id.
        // SAFETY: the call takes no arguments and touches no memory.
        if unsafe { libc::setsid() } < 0 {
            return Err(io::Error::last_os_error());
        }
        // macOS revokes a controlling terminal when the program ends, with any output that is unread.
        #[cfg(target_os = "linux")]
        rustix::process::ioctl_tiocsctty(io::stdout())?;
        for (resource, limit, slack) in limits {
            // This fails only where a lower limit is in force already.
            let _ = setrlimit(
                resource,
                Rlimit {
                    current: Some(limit),
                    maximum: Some(limit + slack),
                },
            );
        }
        // With fixed addresses, `<Stack object at 0x7f…>` prints the same on every run.
        #[cfg(target_os = "linux")]
        // SAFETY: the call takes a plain integer and touches no memory.
        let _ = unsafe { libc::personality(libc::ADDR_NO_RANDOMIZE as libc::c_ulong) };
        sandbox.take().map_or(Ok(()), Sandbox::enter)
    };
    // SAFETY: this process has one thread so far, so no lock can be held across the fork.
    unsafe { command.pre_exec(prepare) };
    let mut retries = 0..200;
    loop {
        match command.spawn() {
            // Another run's child can hold our fresh copy open for writing until its own exec.
            Err(error)
                if error.kind() == io::ErrorKind::ExecutableFileBusy
                    && retries.next().is_some() =>
            {
                thread::sleep(Duration::from_millis(5));
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                anyhow::bail!("the interpreter on its #! line is missing")
            }
            started => return Ok(Pid::from_child(&started?)),
        }
    }
}

/// Kills and reaps until no child is left. Orphans come to us, even from a session of their own.
fn sweep() {
    loop {
        match wait(WaitOptions::NOHANG) {
            Ok(Some(_)) => continue,
            Ok(None) if tree::is_visible() => {}
            _ => return,
        }
        for pid in Proc::default()
            .descendants(process::id(), usize::MAX)
            .iter()
            .filter_map(|thread| Pid::from_raw(thread.process as i32))
        {
            let _ = kill_process_group(pid, Signal::KILL);
            let _ = kill_process(pid, Signal::KILL);
        }
        thread::sleep(Duration::from_micros(200));
    }
}

fn remove_scratch(scratch: &Path) {
    if fs::remove_dir_all(scratch).is_ok() {
        return;
    }
    // The program may have taken away our rights to its folders.
    let mut folders = vec![scratch.to_owned()];
    while let Some(folder) = folders.pop() {
        let _ = fs::set_permissions(&folder, Permissions::from_mode(0o700));
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        folders.extend(
            entries
                .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
                .map(|entry| entry.path()),
        );
    }
    let _ = fs::remove_dir_all(scratch);
}
