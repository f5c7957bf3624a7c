//! One run of a program: collect its output until it waits or ends, and type to it.

use std::env;
use std::fmt::Write;
use std::io::Read;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::limits::{LINES_PER_MIB, MAX_TYPED_BYTES};
use super::supervisor::{self, Plan, Report};
use super::terminal::{Terminal, is_readable};
use super::tree::{self, Proc, Thread};
use super::waiting::{self, Activity};
use super::{Launcher, Limits};
use crate::session::{Fault, Program, Stop};
use crate::text::files::MIB;
use crate::text::quote;
use crate::text::traceback::{self, Crash};

/// Names a script that starts us, where our own path would not: under a bundled loader.
const OWN_PATH_VARIABLE: &str = "HANOI_LAUNCHER";
const FIRST_NAP: Duration = Duration::from_micros(20);
const LONGEST_NAP: Duration = Duration::from_millis(1);
const AUDIT_INTERVAL: Duration = Duration::from_millis(10);

pub struct Running {
    supervisor: Child,
    socket: UnixStream,
    terminal: Terminal,
    proc: Proc,
    scratch: TempDir,
    limits: Limits,
    byte_room: usize,
    line_room: usize,
    elapsed: Duration,
    last_audit: Instant,
    echo: Option<String>,
    use_fallback: bool,
    /// Whether any wait was inferred from silence.
    guessed: bool,
    in_shell: bool,
}

enum Halt {
    Waiting,
    Exited(i32),
    Fault(Fault),
}

impl Running {
    pub(super) fn start(
        launcher: &Launcher,
        args: &[String],
        expected_bytes: usize,
    ) -> Result<Running> {
        let limits = launcher.limits;
        let scratch = tempfile::Builder::new()
            .prefix("hanoi-")
            .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .tempdir_in(
                env::temp_dir()
                    .canonicalize()
                    .context("the temporary folder is missing")?,
            )?;
        launcher.bundle.copy_to(scratch.path())?;
        let terminal = Terminal::open().context("cannot open a terminal")?;
        let (socket, far_end) = UnixStream::pair()?;
        let plan = Plan {
            scratch: scratch.path().into(),
            command: launcher
                .command
                .iter()
                .cloned()
                .chain(args.iter().map(Into::into))
                .collect(),
            readable: launcher.readable.clone(),
            // The kernel's limit is a backstop in whole seconds. The audit is exact.
            cpu_seconds: limits.cpu.as_secs() + 1,
            file_bytes: u64::from(limits.file_mib) * MIB,
        };
        let supervisor = Command::new(
            env::var_os(OWN_PATH_VARIABLE).map_or_else(env::current_exe, |path| Ok(path.into()))?,
        )
        .args([supervisor::ARGUMENT, &serde_json::to_string(&plan)?])
        .env_clear()
        .envs(Launcher::environment(scratch.path()))
        .stdin(OwnedFd::from(far_end))
        .stdout(terminal.slave.try_clone()?)
        .stderr(terminal.slave.try_clone()?)
        // Ctrl-C must leave it alive to clean up.
        .process_group(0)
        .spawn()?;
        Ok(Running {
            supervisor,
            socket,
            terminal,
            proc: Proc::default(),
            scratch,
            limits,
            byte_room: expected_bytes + limits.output_mib as usize * MIB as usize,
            line_room: expected_bytes + limits.output_mib as usize * LINES_PER_MIB,
            elapsed: Duration::ZERO,
            last_audit: Instant::now(),
            echo: None,
            use_fallback: waiting::fallback_is_forced(),
            guessed: false,
            in_shell: launcher.starts_shell(),
        })
    }
}

impl Program for Running {
    fn guessed(&self) -> bool {
        self.guessed
    }

    fn end_input(&mut self) -> Result<()> {
        Ok(self.terminal.end_input()?)
    }

    fn type_line(&mut self, line: &str) -> Result<()> {
        ensure!(
            line.len() <= MAX_TYPED_BYTES,
            "a typed line is longer than the limit of 4,000 bytes"
        );
        self.echo = self.terminal.type_line(line)?;
        Ok(())
    }

    fn advance(&mut self, text: &mut String) -> Result<Stop> {
        let started = Instant::now();
        let mut bytes = Vec::new();
        let halt = self.collect(&mut bytes, started)?;
        self.elapsed += started.elapsed();
        let echo = self.echo.take().unwrap_or_default();
        let (output, bad_line) = self.decode(bytes.strip_prefix(echo.as_bytes()).unwrap_or(&bytes));
        let fault = match halt {
            Halt::Fault(fault) => Some(fault),
            Halt::Exited(status) => self.crash(status, &output).or(bad_line.map(Fault::NotText)),
            Halt::Waiting if bad_line.is_some() => bad_line.map(Fault::NotText),
            Halt::Waiting => {
                text.push_str(&output);
                return Ok(Stop::Waiting);
            }
        };
        // Where a runaway was cut off depends on timing, so keep only its start.
        let kept = if fault.as_ref().is_some_and(Fault::is_slow) {
            output.floor_char_boundary(4096)
        } else {
            output.len()
        };
        text.push_str(&output[..kept]);
        let _ = self.socket.shutdown(Shutdown::Write);
        Ok(fault.map_or(Stop::Ended, Stop::Failed))
    }
}

impl Running {
    fn collect(&mut self, output: &mut Vec<u8>, started: Instant) -> Result<Halt> {
        let (mut nap, mut quiet_since, mut counted) = (FIRST_NAP, started, 0);
        loop {
            let (has_output, has_ended) = self.sleep_until_event(nap)?;
            let printed = (has_output || has_ended) && self.terminal.drain(output)?;
            if self.take_room(&output[counted..]).is_none() {
                let mib = self.limits.output_mib;
                let lines = mib as usize * LINES_PER_MIB;
                return Ok(Halt::Fault(Fault::Flooded { mib, lines }));
            }
            counted = output.len();
            if has_ended && !printed {
                return self.ending();
            }
            if let Some(fault) = self.audit(started) {
                return Ok(Halt::Fault(fault));
            }
            nap = if printed {
                FIRST_NAP
            } else {
                (nap * 2).min(LONGEST_NAP)
            };
            let prompted = output.last().is_some_and(|&byte| byte != b'\n');
            // After a whole line, more is likely to come, and a scan would be wasted.
            let patience = if printed && !prompted {
                None
            } else {
                self.patience(prompted)?
            };
            if printed || patience.is_none() {
                quiet_since = Instant::now();
            }
            if let Some(patience) = patience.filter(|&patience| quiet_since.elapsed() >= patience) {
                // What it printed before it fell asleep may have arrived during the scan.
                if !self.terminal.drain(output)?
                    && (patience.is_zero() || !is_readable(&self.socket)?)
                {
                    self.guessed |= !patience.is_zero();
                    return Ok(Halt::Waiting);
                }
                quiet_since = Instant::now();
            }
        }
    }

    fn take_room(&mut self, output: &[u8]) -> Option<()> {
        self.byte_room = self.byte_room.checked_sub(output.len())?;
        self.line_room = self
            .line_room
            .checked_sub(output.iter().filter(|&&byte| byte == b'\n').count())?;
        Some(())
    }

    /// Returns whether there is output, and whether the program has ended.
    fn sleep_until_event(&self, nap: Duration) -> Result<(bool, bool)> {
        let mut watched = [
            PollFd::new(&self.terminal.master, PollFlags::IN),
            PollFd::new(&self.socket, PollFlags::IN),
        ];
        let nap = Timespec::try_from(nap)?;
        rustix::io::retry_on_intr(|| poll(&mut watched, Some(&nap)))?;
        Ok(watched
            .map(|descriptor| !descriptor.revents().is_empty())
            .into())
    }

    /// How long a silence would show that the program waits, or `None` if it is at work.
    fn patience(&mut self, prompted: bool) -> Result<Option<Duration>> {
        if self.terminal.has_unread_input()? {
            return Ok(None);
        }
        let (threads, activity) = self.scan();
        let patience = activity.patience(prompted, self.guessed);
        if threads.len() == 1 || patience != Some(Duration::ZERO) {
            return Ok(patience);
        }
        // Threads can hand work to each other behind a scan, so a second must find that none has run.
        let before = waiting::fingerprint(&mut self.proc, &threads);
        let (threads, again) = self.scan();
        Ok(patience.filter(|_| {
            again == activity && waiting::fingerprint(&mut self.proc, &threads) == before
        }))
    }

    fn threads(&mut self) -> Vec<Thread> {
        self.proc
            .descendants(self.supervisor.id(), self.limits.processes as usize + 1)
    }

    fn scan(&mut self) -> (Vec<Thread>, Activity) {
        let threads = self.threads();
        let activity = waiting::activity(
            &mut self.proc,
            &threads,
            self.terminal.device,
            self.use_fallback,
        );
        (threads, activity)
    }

    fn audit(&mut self, started: Instant) -> Option<Fault> {
        if self.last_audit.elapsed() < AUDIT_INTERVAL {
            return None;
        }
        self.last_audit = Instant::now();
        let (usage, limits) = (tree::usage(&self.threads()), self.limits);
        let broken = [
            (
                usage.processes > limits.processes as usize,
                Fault::Processes(limits.processes),
            ),
            (
                usage.resident_bytes > u64::from(limits.memory_mib) * MIB,
                Fault::Memory(limits.memory_mib),
            ),
            (usage.cpu > limits.cpu, Fault::CpuTime(limits.cpu)),
            (
                started.elapsed() > limits.pause(),
                Fault::Pause(limits.pause()),
            ),
            (
                self.elapsed + started.elapsed() > limits.whole_run(),
                Fault::WholeRun(limits.whole_run()),
            ),
        ];
        broken
            .into_iter()
            .find_map(|(is_broken, fault)| is_broken.then_some(fault))
    }

    fn ending(&mut self) -> Result<Halt> {
        let mut report = Vec::new();
        self.socket.read_to_end(&mut report)?;
        Ok(
            match serde_json::from_slice(&report).context("the program's supervisor died")? {
                Report::Exited(status) => Halt::Exited(status),
                Report::Signalled(number) => Halt::Fault(self.signal(number)),
                Report::NotStarted(reason) => bail!("cannot run the program: {reason}"),
            },
        )
    }

    fn signal(&self, number: i32) -> Fault {
        match number {
            libc::SIGXCPU => Fault::CpuTime(self.limits.cpu),
            libc::SIGXFSZ => Fault::FileSize(self.limits.file_mib),
            _ => Fault::Signal(number),
        }
    }

    /// An exit status alone is no crash: students end with 1 or -1 on `quit` or a usage message.
    fn crash(&self, status: i32, output: &str) -> Option<Fault> {
        if status == 0 {
            return None;
        }
        if let Some(crash) = traceback::cause(output) {
            // Python ignores the signal for this limit, and raises the system's error.
            return Some(if crash.line.contains("File too large") {
                Fault::FileSize(self.limits.file_mib)
            } else {
                Fault::Crashed(crash)
            });
        }

        let last_line = output.lines().next_back().unwrap_or_default();
        let crashed = || Some(Fault::Crashed(Crash::of_line(last_line)));
        match status {
            // This is how a wrapping shell reports a signal, or a command that it could not run.
            129..=159 => Some(self.signal(status - 128)),
            126 | 127 if self.in_shell => crashed(),
            // Python prints no traceback for a file that is not source code at all.
            _ if last_line.starts_with("SyntaxError: ") => crashed(),
            _ => None,
        }
    }

    /// The output as text that is the same on every run, and the first line that is not UTF-8.
    fn decode(&self, bytes: &[u8]) -> (String, Option<String>) {
        let mut text = String::new();
        let mut bad_line = None;
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            for byte in chunk.invalid() {
                let _ = write!(text, "\\x{byte:02x}");
                bad_line.get_or_insert_with(|| {
                    let line = text.rsplit('\n').next().unwrap_or_default();
                    quote(&line[line.floor_char_boundary(line.len().saturating_sub(80))..])
                });
            }
        }
        let scratch = self.scratch.path().to_string_lossy();
        if text.contains(&*scratch) {
            text = text
                .replace(&format!("{scratch}/./"), "")
                .replace(&format!("{scratch}/"), "")
                .replace(&*scratch, ".");
        }
        (
            if text.contains('\r') {
                text.replace("\r\n", "\n")
            } else {
                text
            },
            bad_line,
        )
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both);
        // Without Landlock, the program could have stopped it.
        let _ = kill_process(Pid::from_child(&self.supervisor), Signal::CONT);
        let _ = self.supervisor.wait();
    }
}
