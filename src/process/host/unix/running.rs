//! One run of a program: collect its output until it waits or ends, and type to it.

use std::env;
use std::io::Read;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::clock::IdleClock;
use super::ending;
use super::pool::Listing;
use super::supervisor::{self, Plan, Report};
use super::terminal::{self, Terminal, is_readable};
use super::tree::{self, Proc, Thread};
use super::user;
use super::waiting::{self, Activity, Silence};
use crate::process::limits::{LINES_PER_MIB, MAX_TYPED_BYTES};
use crate::process::{Launcher, Limits, python};
use crate::session::{Fault, Program, Stop};
use crate::text::files::MIB;

/// Names a script that starts us, where our own path would not: under a bundled loader.
const OWN_PATH_VARIABLE: &str = "HANOI_LAUNCHER";
const FIRST_NAP: Duration = Duration::from_micros(20);
const LONGEST_NAP: Duration = Duration::from_millis(1);

pub struct Running {
    supervisor: Child,
    socket: UnixStream,
    terminal: Terminal,
    proc: Proc,
    scratch: TempDir,
    limits: Limits,
    byte_room: usize,
    line_room: usize,
    clock: IdleClock,
    has_runner: bool,
    /// Where the runner forks for each run, the scratch folder as a run must find it.
    pristine: Option<Listing>,
    has_ended: bool,
    status: Option<i32>,
    asks_on_whole_lines: bool,
    echo: Option<String>,
    use_fallback: bool,
    /// Whether any wait was inferred from silence.
    guessed: bool,
    in_shell: bool,
}

/// What becomes of the scratch folder when the program ends.
#[derive(PartialEq)]
enum Afterwards {
    Remove,
    Keep,
}

enum Halt {
    Waiting,
    Exited(i32),
    Fault(Fault),
}

impl Running {
    /// With no `args`, the process is a runner that forks, and waits for [`Running::begin`].
    pub(super) fn start(launcher: &Launcher, args: Option<&[String]>) -> Result<Running> {
        Running::spawn(launcher, args, Afterwards::Remove)
    }

    /// Starts a run whose files stay until it is dropped.
    pub(super) fn start_keeping_files(launcher: &Launcher) -> Result<Running> {
        let mut running = Running::spawn(launcher, Some(&[]), Afterwards::Keep)?;
        running.begin(&[], 0)?;
        Ok(running)
    }

    pub(super) fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// The exit status, once the program has exited.
    pub(super) fn status(&self) -> Option<i32> {
        self.status
    }

    fn spawn(
        launcher: &Launcher,
        args: Option<&[String]>,
        afterwards: Afterwards,
    ) -> Result<Running> {
        let limits = launcher.limits;
        let scratch = tempfile::Builder::new()
            .prefix("hanoi-")
            .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))
            .tempdir_in(
                env::temp_dir()
                    .canonicalize()
                    .context("the temporary folder is missing; check TMPDIR")?,
            )?;
        launcher.bundle.copy_to(scratch.path())?;
        let user = user::of(launcher);
        user::hand_over(scratch.path(), user)?;
        let pristine = args.is_none().then(|| Listing::of(scratch.path()));
        let runner = launcher.install_runner(scratch.path())?;
        let terminal = Terminal::open().context("cannot open a terminal")?;
        if user.is_some() {
            user::hand_over(scratch.path(), user)?;
            std::os::unix::fs::fchown(&terminal.slave, user, user)?;
        }
        let (socket, far_end) = UnixStream::pair()?;
        let plan = Plan {
            scratch: scratch.path().into(),
            command: launcher
                .command
                .iter()
                .cloned()
                .chain(args.into_iter().flatten().map(Into::into))
                .collect(),
            readable: launcher.readable.clone(),
            user,
            // The kernel's limit is a backstop in whole seconds. The audit is exact.
            cpu_seconds: tree::as_counted(limits.cpu).as_secs() + 1,
            keeps_scratch: afterwards == Afterwards::Keep,
            file_bytes: u64::from(limits.file_mib) * MIB,
        };
        let supervisor = Command::new(
            env::var_os(OWN_PATH_VARIABLE).map_or_else(env::current_exe, |path| Ok(path.into()))?,
        )
        .args([supervisor::ARGUMENT, &serde_json::to_string(&plan)?])
        .env_clear()
        .envs(Launcher::environment(scratch.path()))
        .envs(runner.iter().flatten().cloned())
        .envs(args.is_none().then_some(("RUNNER_FORKS", "1")))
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
            byte_room: 0,
            line_room: 0,
            pristine,
            has_ended: false,
            status: None,
            clock: IdleClock::new(),
            has_runner: runner.is_some(),
            asks_on_whole_lines: false,
            echo: None,
            use_fallback: waiting::fallback_is_forced(),
            guessed: false,
            in_shell: launcher.starts_shell(),
        })
    }

    /// Sets the limits going, and asks a runner that forks for a run.
    pub(super) fn begin(&mut self, args: &[String], expected_bytes: usize) -> Result<()> {
        let mib = self.limits.output_mib as usize;
        self.byte_room = expected_bytes + mib * MIB as usize;
        self.line_room = expected_bytes + mib * LINES_PER_MIB;
        self.clock = IdleClock::new();
        (self.echo, self.has_ended) = (None, false);
        (self.guessed, self.asks_on_whole_lines) = (false, false);
        if self.pristine.is_some() {
            self.terminal.type_line(&python::request(args))?;
        }
        Ok(())
    }

    /// Ends a forked run. Returns whether another would find everything as this one did.
    pub(super) fn wind_up(&mut self) -> Result<bool> {
        const PATIENCE: Duration = Duration::from_millis(100);
        if self.pristine.is_none() {
            return Ok(false);
        }
        if !self.has_ended {
            let [run] = &self.threads()[..] else {
                return Ok(false);
            };
            kill_process(
                Pid::from_raw(run.process as i32).context("no process")?,
                Signal::KILL,
            )?;
        }

        let (started, mut output) = (Instant::now(), Vec::new());
        while !self.has_ended && started.elapsed() < PATIENCE {
            self.sleep_until_event(LONGEST_NAP)?;
            self.terminal.drain(&mut output)?;
            self.has_ended = matches!(
                python::take_signal(&mut output, 0),
                Some(python::Signal::Ended(_))
            );
        }
        self.terminal.reset()?;
        Ok(self.has_ended
            && self.threads().is_empty()
            && !is_readable(&self.socket)?
            && !is_readable(&self.terminal.master)?
            && self.pristine == Some(Listing::of(self.scratch.path())))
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
            "a typed line is longer than the limit of {},000 bytes",
            MAX_TYPED_BYTES / 1000
        );
        self.echo = self.terminal.type_line(line)?;
        Ok(())
    }

    fn advance(&mut self, text: &mut String) -> Result<Stop> {
        let mut bytes = Vec::new();
        let halt = self.collect(&mut bytes)?;
        let echo = self.echo.take().unwrap_or_default();
        let (output, bad_line) = terminal::decode(
            bytes.strip_prefix(echo.as_bytes()).unwrap_or(&bytes),
            self.scratch.path(),
        );
        let fault = match halt {
            Halt::Fault(fault) => Some(fault),
            Halt::Exited(status) => {
                self.status = Some(status);
                ending::crash(status, &output, &self.limits, self.in_shell)
                    .or(bad_line.map(Fault::NotText))
            }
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
        if !self.has_ended {
            let _ = self.socket.shutdown(Shutdown::Write);
            // The supervisor may not act at once, and would then kill the runner's next run.
            self.pristine = None;
        }
        Ok(fault.map_or(Stop::Ended, Stop::Failed))
    }
}

impl Running {
    fn collect(&mut self, output: &mut Vec<u8>) -> Result<Halt> {
        // Looking at a program that will tell us is wasted work, so that starts late.
        let first_nap = if self.has_runner {
            LONGEST_NAP
        } else {
            FIRST_NAP
        };
        let (mut nap, mut quiet_since, mut counted) = (first_nap, Instant::now(), 0);
        self.clock.end_pause();
        loop {
            let (has_output, has_ended) = self.sleep_until_event(nap)?;
            let printed = (has_output || has_ended) && self.terminal.drain(output)?;
            let signal = python::take_signal(output, counted).filter(|_| self.has_runner);
            if let Some(flood) = self.take_room(output.get(counted..).unwrap_or_default()) {
                return Ok(Halt::Fault(flood));
            }
            counted = output.len();

            if let Some(python::Signal::Ended(status)) = signal {
                self.has_ended = true;
                return Ok(if status < 0 {
                    Halt::Fault(ending::signal(-status, &self.limits))
                } else {
                    Halt::Exited(status)
                });
            }
            if has_ended && !printed {
                return self.ending();
            }
            if printed {
                self.clock.end_pause();
            }
            if let Some(fault) = self.audit() {
                return Ok(Halt::Fault(fault));
            }
            if signal == Some(python::Signal::Waiting) {
                return Ok(Halt::Waiting);
            }

            nap = if printed {
                first_nap
            } else {
                (nap * 2).min(LONGEST_NAP)
            };
            let prompted = output.last().is_some_and(|&byte| byte != b'\n');
            // After a whole line, more is likely to come, and a scan would be wasted.
            let expects_more = printed && (self.has_runner || !prompted);
            let patience = if expects_more {
                None
            } else {
                self.patience(prompted)?
            };
            if printed || patience.is_none() {
                quiet_since = Instant::now();
            }
            if let Some(patience) = patience.filter(|&patience| quiet_since.elapsed() >= patience)
                && self.confirm_wait(patience, prompted)?
            {
                return Ok(Halt::Waiting);
            }
        }
    }

    /// What the program printed before it fell asleep may have arrived during the scan.
    fn confirm_wait(&mut self, patience: Duration, prompted: bool) -> Result<bool> {
        let is_guess = !patience.is_zero();
        if is_readable(&self.terminal.master)? || (is_guess && is_readable(&self.socket)?) {
            return Ok(false);
        }
        self.guessed |= is_guess;
        self.asks_on_whole_lines |= is_guess && !prompted;
        Ok(true)
    }

    /// Counts output against the limit, and returns the fault if it is over.
    fn take_room(&mut self, output: &[u8]) -> Option<Fault> {
        let lines = memchr::memchr_iter(b'\n', output).count();
        if output.len() > self.byte_room || lines > self.line_room {
            let mib = self.limits.output_mib;
            let lines = mib as usize * LINES_PER_MIB;
            return Some(Fault::Flooded { mib, lines });
        }
        self.byte_room -= output.len();
        self.line_room -= lines;
        None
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
        let patience = activity.patience(Silence {
            prompted,
            guessed: self.guessed,
            asks_on_whole_lines: self.asks_on_whole_lines,
            would_tell: self.has_runner,
            longest: self.limits.pause() * 4 / 5,
        });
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

    /// The program's threads, which a runner that forks is not among.
    fn threads(&mut self) -> Vec<Thread> {
        let runners = usize::from(self.pristine.is_some());
        let most = self.limits.processes as usize + 1 + runners;
        let mut threads = self.proc.descendants(self.supervisor.id(), most);
        threads.drain(..runners.min(threads.len()));
        threads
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

    fn audit(&mut self) -> Option<Fault> {
        if !self.clock.is_due() {
            return None;
        }
        let threads = self.threads();
        self.clock.look(&threads);

        let (usage, limits) = (tree::usage(&threads), self.limits);
        if usage.processes > limits.processes as usize {
            Some(Fault::Processes(limits.processes))
        } else if usage.resident_bytes > u64::from(limits.memory_mib) * MIB {
            Some(Fault::Memory(limits.memory_mib))
        } else if usage.cpu > tree::as_counted(limits.cpu) {
            Some(Fault::CpuTime(limits.cpu))
        } else {
            self.clock.fault(&limits)
        }
    }

    fn ending(&mut self) -> Result<Halt> {
        let mut report = Vec::new();
        self.socket.read_to_end(&mut report)?;
        Ok(
            match serde_json::from_slice(&report).context("the program's supervisor died")? {
                Report::Exited(status) => Halt::Exited(status),
                Report::Signalled(number) => Halt::Fault(ending::signal(number, &self.limits)),
                Report::NotStarted(reason) => bail!("cannot run the program: {reason}"),
            },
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
