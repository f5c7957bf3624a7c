//! Deciding when to look at a program, and whether what we see is a wait for input.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::terminal::is_readable;
use super::tree::{Proc, Thread};
use super::waiting::{self, Activity, Silence};
use super::workspace::Workspace;
use crate::process::limits::Limits;

const SHORTEST_NAP: Duration = Duration::from_micros(20);
const LONGEST_NAP: Duration = Duration::from_millis(1);

pub struct Lookout {
    /// How long to sleep before the next look, unless output comes.
    pub nap: Duration,
    /// Whether any wait was inferred from silence.
    pub guessed: bool,
    limits: Limits,
    /// Whether the program has the runner, which nearly always tells us of a wait.
    would_tell: bool,
    can_wait: bool,
    asks_on_whole_lines: bool,
    use_fallback: bool,
    quiet_since: Instant,
}

impl Lookout {
    pub fn new(limits: Limits, would_tell: bool, can_wait: bool) -> Lookout {
        Lookout {
            nap: LONGEST_NAP,
            guessed: false,
            limits,
            would_tell,
            can_wait,
            asks_on_whole_lines: false,
            use_fallback: waiting::fallback_is_forced(),
            quiet_since: Instant::now(),
        }
    }

    pub fn begin_turn(&mut self) {
        self.nap = self.first_nap();
        self.quiet_since = Instant::now();
    }

    /// An early look is wasted on a program that will tell us, or that cannot wait.
    fn first_nap(&self) -> Duration {
        if self.would_tell || !self.can_wait {
            LONGEST_NAP
        } else {
            SHORTEST_NAP
        }
    }

    /// Called after each nap, with the turn's output so far and whether the nap added to it.
    pub fn sees_a_wait(
        &mut self,
        workspace: &Workspace,
        proc: &mut Proc,
        output: &[u8],
        printed: bool,
    ) -> Result<bool> {
        if printed {
            self.begin_turn();
        } else {
            self.nap = (self.nap * 2).min(LONGEST_NAP);
        }
        let prompted = output.last().is_some_and(|&byte| byte != b'\n');
        // After a whole line, more is likely to come.
        let expects_more = printed && (self.would_tell || !prompted);
        if expects_more || !self.can_wait {
            return Ok(false);
        }

        let Some(patience) = self.patience(workspace, proc, prompted)? else {
            self.quiet_since = Instant::now();
            return Ok(false);
        };
        let is_guess = !patience.is_zero();
        // What it printed before it fell asleep, or its ending, may have arrived during the look.
        if self.quiet_since.elapsed() < patience
            || is_readable(&workspace.terminal.master)?
            || (is_guess && is_readable(&workspace.socket)?)
        {
            return Ok(false);
        }
        self.guessed |= is_guess;
        self.asks_on_whole_lines |= is_guess && !prompted;
        Ok(true)
    }

    /// How long a silence would show that the program waits, or `None` if it is at work.
    fn patience(
        &self,
        workspace: &Workspace,
        proc: &mut Proc,
        prompted: bool,
    ) -> Result<Option<Duration>> {
        if workspace.terminal.has_unread_input()? {
            return Ok(None);
        }
        let (threads, activity) = self.look(workspace, proc);
        let patience = activity.patience(Silence {
            prompted,
            guessed: self.guessed,
            asks_on_whole_lines: self.asks_on_whole_lines,
            would_tell: self.would_tell,
            longest: self.limits.pause() * 4 / 5,
        });
        if threads.len() == 1 || patience != Some(Duration::ZERO) {
            return Ok(patience);
        }

        // Threads can hand work to each other during a look, so a second must find that none has run.
        let before = waiting::fingerprint(proc, &threads);
        let (threads, again) = self.look(workspace, proc);
        Ok(
            patience
                .filter(|_| again == activity && waiting::fingerprint(proc, &threads) == before),
        )
    }

    fn look(&self, workspace: &Workspace, proc: &mut Proc) -> (Vec<Thread>, Activity) {
        let threads = workspace.threads(proc, self.limits.processes as usize + 1);
        let activity =
            waiting::activity(proc, &threads, workspace.terminal.device, self.use_fallback);
        (threads, activity)
    }
}
