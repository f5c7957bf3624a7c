//! One run of a game: taking steps, and judging what each one means.

use std::collections::HashSet;

use anyhow::Result;

use super::step::{Effect, Step};
use crate::check::boards::{Reader, Shown, screen_lines, shown_lines};
use crate::labs::hanoi::game::{VICTORY, announces_victory};
use crate::labs::hanoi::puzzle::{Position, Tower};
use crate::labs::hanoi::{Exercise, board, explain};
use crate::outcome::Evidence;
use crate::process::Launcher;
use crate::session::{Driver, Spawn, Stop, Turn};
use crate::text::{excerpt, quote, regex};

/// Room for the boards and prompts of the longest session.
pub const OUTPUT_ALLOWANCE: usize = 256 * 1024;
/// Answers to a closing question such as "Again?", in the order tried.
const DECLINES: [&str; 4] = ["n", "no", "N", "quit"];

/// What we have learnt of a program's way of talking.
pub struct Habits {
    pub reader: Reader,
    /// Each line printed before a victory, without its numbers.
    ordinary: HashSet<String>,
    /// Whether a move has been made yet. A line seen by then announces no victory, whatever it says.
    has_moved: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Symptom {
    /// It ended, or announced a victory, in mid-game.
    GameOver,
    /// It broke a limit, which takes time to see.
    Runaway,
    Other,
}

#[derive(Clone)]
pub struct Problem {
    pub symptom: Symptom,
    pub cause: String,
    pub evidence: Evidence,
}

/// The exchanges of a session whose meaning was right.
#[derive(Clone, Default)]
pub struct Log {
    /// The opening, then one for each typed line.
    pub replies: Vec<Turn>,
    pub typed: Vec<&'static str>,
}

pub struct Session {
    pub running: Driver,
    pub position: Position,
    /// The steps taken, the last of which may have failed.
    pub trail: Vec<Step>,
    pub log: Log,
    /// The last line on the screen.
    prompt: String,
}

fn without_numbers(line: &str) -> String {
    line.trim().replace(|c: char| c.is_ascii_digit(), "")
}

/// Any words will do, short of a loss or of a return value that was printed by mistake.
fn may_be_victory_message(line: &str) -> bool {
    !regex!(r"(?i)^\s*(none|null|undefined|true|false|[\d\s,()\[\]]+)$|\byou (have )?los[et]\b")
        .is_match(line)
}

fn last_line(output: &str) -> String {
    screen_lines(
        output
            .trim_end_matches('\n')
            .rsplit('\n')
            .next()
            .unwrap_or_default(),
    )
    .pop()
    .unwrap_or_default()
}

impl Log {
    /// Starts a program, and types `opener` if it waits.
    pub fn open(launcher: &Launcher, opener: Option<&'static str>) -> Result<(Driver, Log)> {
        let mut running = launcher.start(&[], OUTPUT_ALLOWANCE)?;
        let mut log = Log {
            replies: vec![running.listen()?],
            typed: Vec::new(),
        };
        if let Some(opener) = opener.filter(|_| log.replies[0].stop == Stop::Waiting) {
            running.send(opener)?;
            log.typed.push(opener);
            log.replies.push(running.listen()?);
        }
        Ok((running, log))
    }

    pub fn output(&self) -> String {
        self.replies
            .iter()
            .map(|reply| &*reply.output)
            .collect::<Vec<_>>()
            .join("\n")
    }
}

impl Habits {
    pub fn new(reader: Reader, opening: &[String]) -> Habits {
        Habits {
            reader,
            ordinary: opening.iter().map(|line| without_numbers(line)).collect(),
            has_moved: false,
        }
    }

    fn is_new(&self, line: &str) -> bool {
        !line.is_empty() && !self.ordinary.contains(&without_numbers(line))
    }
}

impl Session {
    pub fn new(running: Driver, position: Position, log: Log) -> Session {
        let prompt = log
            .replies
            .last()
            .map(|reply| last_line(&reply.output))
            .unwrap_or_default();
        Session {
            running,
            position,
            trail: Vec::new(),
            log,
            prompt,
        }
    }

    /// Takes a step. After a problem the session is of no further use.
    pub fn take(&mut self, step: &Step, habits: &mut Habits) -> Result<Option<Problem>> {
        self.trail.push(step.clone());
        let mut exchanges: Vec<(String, Turn)> = Vec::new();
        for (index, answer) in step.typed.iter().enumerate() {
            self.running.send(answer)?;
            let reply = self.running.listen()?;
            let effect = if index + 1 == step.typed.len() {
                step.effect
            } else {
                Effect::Nothing
            };
            let problem = self.judge(step, effect, &reply, habits)?;
            exchanges.push((
                std::mem::replace(&mut self.prompt, last_line(&reply.output)),
                reply,
            ));
            if let Some(mut problem) = problem {
                let asked = exchanges
                    .iter()
                    .zip(&step.typed)
                    .map(|((prompt, _), answer)| excerpt(format!("{prompt} {answer}").trim()));
                problem.evidence.context = asked.collect();
                return Ok(Some(problem));
            }
        }
        self.position = step.after(self.position);
        habits.has_moved |= step.effect != Effect::Nothing;
        self.log.typed.extend(&step.typed);
        self.log
            .replies
            .extend(exchanges.into_iter().map(|(_, reply)| reply));
        Ok(None)
    }

    fn judge(
        &mut self,
        step: &Step,
        effect: Effect,
        reply: &Turn,
        habits: &mut Habits,
    ) -> Result<Option<Problem>> {
        let lines = screen_lines(&reply.output);
        let boards = habits.reader.boards(&lines);
        let moved = if let Effect::Moves(step) = effect {
            Some(step)
        } else {
            None
        };
        let (before, expected) = (
            self.position,
            moved.map_or(self.position, |step| self.position.after(step)),
        );
        let is_won = expected.check_victory(Tower::C);
        let problem = |symptom, cause: String, shown: Option<&Shown>| {
            let mut evidence = Evidence {
                printed: shown_lines(
                    shown.map_or(&lines, |shown| &lines[shown.lines.clone()]),
                    symptom != Symptom::Runaway,
                ),
                boards: [None, shown.map(|shown| shown.stacks.clone())],
                ..Evidence::default()
            };
            if shown.is_some() || (moved.is_some() && reply.stop == Stop::Waiting && !is_won) {
                evidence.expected = board::rows(&expected, Exercise::Game);
                evidence.boards[0] = Some(expected.stacks());
            }
            Ok(Some(Problem {
                symptom,
                cause,
                evidence,
            }))
        };
        if let Stop::Failed(fault) = &reply.stop {
            return problem(
                if fault.is_slow() {
                    Symptom::Runaway
                } else {
                    Symptom::Other
                },
                fault.to_string(),
                None,
            );
        }
        if let Some(shown) = boards
            .last()
            .filter(|shown| !shown.is(&expected) && effect != Effect::Quits)
        {
            let cause = explain::wrong_board(
                before,
                moved.or(step.illegal),
                &shown.stacks,
                Exercise::Game,
            );
            let cause = match cause.filter(|_| !shown.garbled) {
                Some(_) if moved.or(step.illegal).is_none() => {
                    "the board changed before a move was complete".into()
                }
                cause => cause.unwrap_or_else(|| {
                    "the board shows a separator or a word where no disk is".into()
                }),
            };
            return problem(Symptom::Other, cause, Some(shown));
        }
        let text = || {
            lines
                .iter()
                .enumerate()
                .filter(|(at, _)| !boards.iter().any(|board| board.lines.contains(at)))
                .map(|(_, line)| line)
        };
        if is_won {
            let has_message =
                text().any(|line| habits.is_new(line) && may_be_victory_message(line));
            let cause = match (has_message, self.comes_to_an_end(reply, habits)?) {
                (true, true) => return Ok(None),
                (_, false) => "all disks are on C, but the game goes on",
                (false, true) => "all disks are on C, but the game ends without a victory message",
            };
            return problem(Symptom::Other, cause.into(), None);
        }
        let announces = |line: &&String| {
            line.contains(VICTORY)
                || (habits.has_moved && habits.is_new(line) && announces_victory(line))
        };
        if let Some(line) = text().find(announces) {
            return problem(
                Symptom::GameOver,
                format!("{} is printed, but the disks are not all on C", quote(line)),
                None,
            );
        }
        match (effect, &reply.stop) {
            (Effect::Quits, Stop::Ended) => return Ok(None),
            (Effect::Quits, _) => {
                return problem(
                    Symptom::Other,
                    format!(
                        "the game goes on after {}",
                        step.typed[step.typed.len() - 1]
                    ),
                    None,
                );
            }
            (_, Stop::Ended) => {
                return problem(
                    Symptom::GameOver,
                    "the game ends, but the disks are not all on C".into(),
                    None,
                );
            }
            (Effect::Moves(step), _) if boards.is_empty() => {
                return problem(
                    Symptom::Other,
                    format!(
                        "no board follows the legal move from {} to {}",
                        step.from, step.to
                    ),
                    None,
                );
            }
            _ => habits
                .ordinary
                .extend(text().take(100).map(|line| without_numbers(line))),
        }
        Ok(None)
    }

    /// Whether the program has ended, or does so when one closing question is declined.
    fn comes_to_an_end(&mut self, reply: &Turn, habits: &Habits) -> Result<bool> {
        let mut reply = reply.clone();
        for answer in DECLINES {
            if reply.stop != Stop::Waiting || !habits.is_new(&last_line(&reply.output)) {
                break;
            }
            self.running.send(answer)?;
            reply = self.running.listen()?;
        }
        Ok(reply.stop == Stop::Ended)
    }
}
