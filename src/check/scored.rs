//! The transcripts to which a rubric gives points.

use anyhow::{Result, bail};

use super::game;
use super::rubric::ScoredTranscript;
use crate::outcome::{Outcome, Status};
use crate::transcript::{self, Call, Run};
use crate::verify::{Comparison, Subject, Verifier};

impl ScoredTranscript {
    /// `vertical` is whether the program draws the handout's extra challenge, which must cost it nothing.
    pub(super) fn replay(&self, subject: &Subject, vertical: bool) -> Result<Outcome> {
        let name = self.name();
        let redrawn = (vertical && self.departure().is_none()).then(|| self.redrawn_upright());
        let label = if redrawn.is_some() {
            format!("{name}, drawn upright")
        } else {
            name.clone()
        };
        let runs = verify(subject, &label, redrawn.as_ref().unwrap_or(&self.text));
        if let Some(error) = runs.iter().find(|run| run.status == Status::Error) {
            bail!("{}: {}", error.name, error.message);
        }
        Ok(
            match runs.into_iter().find(|run| run.status == Status::Failed) {
                Some(failure) => Outcome { name, ..failure },
                None => Outcome::new(name, Status::Passed, "the program matches this transcript"),
            },
        )
    }

    /// Its first run that is not what the lab prints.
    pub fn departure(&self) -> Option<Outcome> {
        verify(&Subject::Engine, &self.name(), &self.text)
            .into_iter()
            .find(|run| run.status == Status::Failed)
    }

    fn redrawn_upright(&self) -> String {
        let redraw = |run: &Run| {
            let answers = transcript::answers(run).ok()?;
            Some(game::transcript(
                true,
                answers.iter().map(|(_, answer)| &**answer),
            ))
        };
        let runs = transcript::read(&self.text).runs;
        let games = runs
            .iter()
            .filter(|run| matches!(run.call, Call::Game { .. }) && !run.command.needs_engine());
        // The `#` line keeps a game that is left waiting from reading as one that ended early.
        games
            .map(redraw)
            .collect::<Option<Vec<_>>>()
            .map_or_else(|| self.text.clone(), |games| games.join("#\n"))
    }
}

fn verify(subject: &Subject, name: &str, text: &str) -> Vec<Outcome> {
    Verifier {
        subject,
        comparison: Comparison::Forgiving,
    }
    .verify(name, text)
}
