//! Playing a script's entries into a game.

use anyhow::Result;

use super::{Entry, Script};
use crate::labs::hanoi::game::{Answer, Event, Game, get_tower};
use crate::labs::hanoi::puzzle::Move;
use crate::labs::hanoi::summary::Scorekeeper;
use crate::text::quote;

/// Whoever shows or counts a game as it is played.
pub trait Audience {
    /// `game` has just taken `answer`.
    fn answered(&mut self, answer: &str, game: &Game) -> Result<()>;

    fn refused(&mut self, line: usize, step: Move, reason: &dyn std::fmt::Display) -> Result<()>;

    fn note(&mut self, line: usize, note: &str) -> Result<()>;
}

impl Script<'_> {
    /// Plays until the game or the script ends.
    pub fn play(&mut self, game: &mut Game, audience: &mut impl Audience) -> Result<Scorekeeper> {
        let mut scorekeeper = Scorekeeper::new(game);
        let mut advised = false;
        while !game.is_over()
            && let Some(entry) = self.next_entry()?
        {
            let line = self.line();
            match entry {
                Entry::Skipped(note) => {
                    audience.note(line, &note)?;
                    continue;
                }
                Entry::Move { step, disk } => {
                    if let Some((named, top)) = disk
                        .zip(game.position.top(step.from))
                        .filter(|(named, top)| named != top)
                    {
                        scorekeeper.record_refusal();
                        audience.refused(
                            line,
                            step,
                            &format_args!(
                                "disk {top} is on top of tower {}, not disk {named}",
                                step.from
                            ),
                        )?;
                        continue;
                    }
                    for tower in [step.from, step.to] {
                        game.answer(Answer::Tower(tower));
                        audience.answered(tower.letter(), game)?;
                    }
                }
                Entry::Answer(answer) => {
                    game.answer(get_tower(&answer));
                    audience.answered(&answer, game)?;
                    if game.event == Event::Junk
                        && !advised
                        && let Some(advice) = self.advice_on(&answer)
                    {
                        advised = true;
                        audience
                            .note(line, &format!("{} is no tower; {advice}", quote(&answer)))?;
                    }
                }
            }
            scorekeeper.record(game.event);
            if let Event::Refused(step, refusal) = game.event {
                audience.refused(line, step, &refusal)?;
            }
        }
        Ok(scorekeeper)
    }
}
