//! `layout`: the turns whose meaning was right, judged as `verify` would judge them.

use anyhow::{Context, Result};

use super::explorer::Explorer;
use super::session::OUTPUT_ALLOWANCE;
use super::step::spell_turns;
use crate::check::Found;
use crate::labs::hanoi::board::is_vertical_heading;
use crate::labs::hanoi::game::{Game, Setup, get_tower};
use crate::labs::hanoi::puzzle::Position;
use crate::outcome::Evidence;
use crate::session::{Driver, Program, Spawn, Stop, Turn};
use crate::text::tidy;
use crate::transcript::{self, writer};
use crate::verify::mismatch::{Mismatch, Rules};
use crate::verify::replay;

/// A session that is over, standing in for its program.
struct Recording(std::vec::IntoIter<Turn>);

impl Program for Recording {
    fn advance(&mut self, output: &mut String) -> Result<Stop> {
        let reply = self
            .0
            .next()
            .context("the replay went past the recording")?;
        output.push_str(&reply.output);
        Ok(reply.stop.clone())
    }

    fn end_input(&mut self) -> Result<()> {
        Ok(())
    }

    fn type_line(&mut self, _: &str) -> Result<()> {
        Ok(())
    }
}

/// Whether a program draws the handout's extra challenge.
pub fn is_vertical(opening: &str) -> bool {
    opening.lines().any(|line| is_vertical_heading(&tidy(line)))
}

/// The lab's own session for these answers.
pub fn transcript<'a>(vertical: bool, typed: impl IntoIterator<Item = &'a str>) -> String {
    let session = writer::game_session(
        Setup {
            vertical,
            ..Setup::default()
        },
        typed,
    );
    format!(
        "{}{}\n",
        writer::command_line(["python3", "tower.py"]),
        session.trim_end_matches('\n')
    )
}

/// The answers up to a program's first departure from the lab's output, and that departure.
type Slip = (Vec<&'static str>, Box<Mismatch>);

impl Explorer<'_> {
    pub fn layout(&self) -> Result<Found> {
        let mut slips = Vec::new();
        for log in &self.logs {
            slips.extend(self.slip(
                &log.typed,
                &mut Driver::new(Recording(log.replies.clone().into_iter())),
            )?);
        }
        let Some(first) = slips.into_iter().min_by_key(|(typed, _)| typed.len()) else {
            return Ok(Found::HOLDS);
        };
        let (typed, mismatch) = self.shorter_slip(&first)?.unwrap_or(first);
        let spelt = spell_turns(turns(&typed).iter().map(|(_, answers)| answers.as_slice()));
        let Mismatch {
            cause,
            context,
            expected,
            printed,
            ..
        } = *mismatch;
        let evidence = Evidence {
            context,
            expected,
            printed,
            input: Some(if typed.is_empty() {
                "(nothing: just start it)".into()
            } else {
                spelt
            }),
            transcript: Some(transcript(self.vertical, typed)),
            ..Evidence::default()
        };
        Ok(Found::Broken(cause, Box::new(evidence)))
    }

    fn slip(&self, typed: &[&'static str], program: &mut Driver) -> Result<Option<Slip>> {
        let text = transcript(self.vertical, typed.iter().copied());
        let run = transcript::read(&text)
            .runs
            .pop()
            .context("the engine's session is no run")?;
        let rules = Rules {
            exact: false,
            transcript_is_reference: true,
        };
        Ok(replay(&run, program, rules)?
            .err()
            .map(|mismatch| (typed[..mismatch.typed].to_vec(), mismatch)))
    }

    /// The same slip in a fresh run that goes straight to the last turn.
    fn shorter_slip(&self, (typed, mismatch): &Slip) -> Result<Option<Slip>> {
        let Some((at, last)) = turns(typed).pop() else {
            return Ok(None);
        };
        let Some(way) = self.way(self.map.start, at) else {
            return Ok(None);
        };
        let direct: Vec<_> = way
            .into_iter()
            .flat_map(|step| step.typed)
            .chain(last)
            .collect();
        if direct.len() >= typed.len() {
            return Ok(None);
        }
        let slip = self.slip(&direct, &mut self.launcher.start(&[], OUTPUT_ALLOWANCE)?)?;
        Ok(slip.filter(|(_, again)| again.cause == mismatch.cause))
    }
}

/// The answers of each turn of the lab's game, with the position that it starts from.
fn turns(typed: &[&'static str]) -> Vec<(Position, Vec<&'static str>)> {
    let mut game = Game::new(Setup::default());
    let mut turns = Vec::new();
    for &answer in typed {
        if game.shows_board() {
            turns.push((game.position, Vec::new()));
        }
        if let Some((_, answers)) = turns.last_mut() {
            answers.push(answer);
        }
        game.answer(get_tower(answer));
    }
    turns
}
