//! The limits on one run.

use std::time::Duration;

/// A terminal cuts a line at 4,095 bytes, or at 1,024 on macOS.
pub const MAX_TYPED_BYTES: usize = if cfg!(target_os = "macos") {
    1000
} else {
    4000
};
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

    /// How long a program may do nothing at all.
    pub(super) fn pause(&self) -> Duration {
        self.cpu * 5
    }

    pub(super) fn whole_run(&self) -> Duration {
        Duration::from_secs(300).max(self.pause())
    }
}
