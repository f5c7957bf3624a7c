//! `layout`: the turns whose meaning was right, judged as `verify` would judge them.

use anyhow::{Context, Result};

use super::session::Log;
use crate::check::Found;
use crate::lab::board::is_vertical_heading;
use crate::lab::game::Setup;
use crate::outcome::Evidence;
use crate::program::{Program, Reply, Stop};
use crate::text::tidy;
use crate::transcript::{self, writer};
use crate::verify::mismatch::{Mismatch, Rules};
use crate::verify::replay;

/// A session that is over, standing in for its program.
struct Recording<'a>(std::slice::Iter<'a, Reply>);

impl Program for Recording<'_> {
    fn advance(&mut self, output: &mut String) -> Result<Stop> {
        let reply = self.0.next().context("the replay went past the recording")?;
        output.push_str(&reply.output);
        Ok(reply.stop.clone())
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
    let session = writer::game_session(Setup { vertical, ..Setup::default() }, typed);
    format!("{}{}\n", writer::command_line(["python3", "tower.py"]), session.trim_end_matches('\n'))
}

pub fn judge(logs: &[Log], vertical: bool) -> Result<Found> {
    let mut first: Option<(&Log, Box<Mismatch>)> = None;
    for log in logs {
        let text = transcript(vertical, log.typed.iter().copied());
        let run = transcript::read(&text).runs.pop().context("the engine's session is no run")?;
        let rules = Rules { exact: false, transcript_is_reference: true };
        if let Err(mismatch) = replay(&run, &mut Recording(log.replies.iter()), rules)?
            && first.as_ref().is_none_or(|(_, best)| mismatch.typed < best.typed)
        {
            first = Some((log, mismatch));
        }
    }
    let Some((log, mismatch)) = first else { return Ok(Found::HOLDS) };
    let typed = &log.typed[..mismatch.typed];
    let Mismatch { cause, context, expected, printed, .. } = *mismatch;
    let evidence = Evidence {
        context,
        expected,
        printed,
        input: Some(if typed.is_empty() { "none".into() } else { super::step::spell_answers(typed) }),
        transcript: Some(transcript(vertical, typed.iter().copied())),
        ..Evidence::default()
    };
    Ok(Found::Broken(cause, Box::new(evidence)))
}
