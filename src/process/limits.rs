//! The limits on one run, and the ways in which a run can go wrong.

use std::fmt;
use std::time::Duration;

/// A terminal cuts a line at 4,095 bytes.
pub const MAX_TYPED_BYTES: usize = 4000;
/// Each line costs a write, so a loop of short ones would time out before it filled a MiB.
pub(super) const LINES_PER_MIB: usize = 50_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub cpu: Duration,
    pub memory_mib: u32,
    pub processes: u32,
    pub file_mib: u32,
    /// Output beyond what is expected.
    pub output_mib: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Limits {
            cpu: Duration::from_secs(2),
            memory_mib: 512,
            processes: 64,
            file_mib: 16,
            output_mib: 1,
        }
    }
}

impl Limits {
    /// Reads a CPU limit in seconds.
    pub fn cpu_from(seconds: f64) -> Result<Duration, &'static str> {
        let in_range = (0.001..=86_400.0).contains(&seconds);
        in_range
            .then(|| Duration::from_secs_f64(seconds))
            .ok_or("a timeout is a number of seconds, above 0 and at most 86400")
    }

    /// The time on the clock between one typed line and the next.
    pub(super) fn pause(&self) -> Duration {
        self.cpu * 5
    }

    pub(super) fn whole_run(&self) -> Duration {
        Duration::from_secs(300).max(self.pause())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// With the line of the traceback that says why.
    Crashed(String),
    Signal(i32),
    CpuTime(Duration),
    Pause(Duration),
    WholeRun(Duration),
    Flooded(u32),
    Memory(u32),
    Processes(u32),
    FileSize(u32),
    /// With the line that holds the byte, escaped.
    NotText(String),
}

impl Fault {
    /// Whether meeting this fault again would cost real time.
    pub fn is_slow(&self) -> bool {
        !matches!(
            self,
            Fault::Crashed(_) | Fault::Signal(_) | Fault::NotText(_)
        )
    }

    /// The solver lab asks for a `ValueError` on a bad n, caught or not.
    pub fn is_value_error(&self) -> bool {
        matches!(self, Fault::Crashed(line) if line.starts_with("ValueError"))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Crashed(line) => write!(f, "crashed: {line}"),
            Fault::Signal(number) => write!(
                f,
                "crashed: killed by signal {number}{}",
                signal_name(*number)
            ),
            Fault::CpuTime(limit) => {
                write!(f, "timed out after {} s of CPU time", limit.as_secs_f64())
            }
            Fault::Pause(limit) => {
                write!(
                    f,
                    "timed out: it neither asked nor ended for {} s",
                    limit.as_secs_f64()
                )
            }
            Fault::WholeRun(limit) => write!(f, "timed out after {} s in all", limit.as_secs_f64()),
            Fault::Flooded(mib) => {
                let lines = *mib as usize * LINES_PER_MIB;
                write!(
                    f,
                    "flooded: it printed over {mib} MiB or {lines} lines more than expected"
                )
            }
            Fault::Memory(mib) => write!(f, "went over the memory limit of {mib} MiB"),
            Fault::Processes(most) => write!(f, "went over the limit of {most} processes"),
            Fault::FileSize(mib) => write!(f, "went over the file size limit of {mib} MiB"),
            Fault::NotText(line) => write!(f, "printed a byte that is not UTF-8: {line}"),
        }
    }
}

fn signal_name(number: i32) -> &'static str {
    match number {
        libc::SIGSEGV => " (SIGSEGV, segmentation fault)",
        libc::SIGABRT => " (SIGABRT)",
        libc::SIGBUS => " (SIGBUS)",
        libc::SIGFPE => " (SIGFPE)",
        libc::SIGILL => " (SIGILL)",
        libc::SIGINT => " (SIGINT)",
        libc::SIGKILL => " (SIGKILL)",
        libc::SIGTERM => " (SIGTERM)",
        _ => "",
    }
}
