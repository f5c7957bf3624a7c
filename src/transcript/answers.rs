//! Reading what was typed in a run of the game.

use std::cell::OnceCell;

use super::Run;
use crate::labs::hanoi::board::is_board_line;
use crate::labs::hanoi::game::{Answer, PromptLine, find_prompt, get_tower};
use crate::text::lines::Lines;
use crate::text::{SPACES, is_blank, quote, regex, strip_colour};

/// Judges answers with spaces round them, which a program may take or refuse.
pub struct Padding<'a> {
    body: Lines<'a>,
    /// Some terminals pad every line on copying. Then no trailing space was typed.
    everywhere: OnceCell<bool>,
}

impl<'a> Padding<'a> {
    pub fn of(run: &Run<'a>) -> Self {
        Padding {
            body: run.body,
            everywhere: OnceCell::new(),
        }
    }

    /// If `line` is a padded answer that the run refused, the lines from the repeated prompt on.
    pub fn refused(&self, line: PromptLine, mut below: Lines<'a>) -> Option<Lines<'a>> {
        let is_padded = |line: &str| line.is_empty() || line.ends_with(SPACES);
        let typed_spaces = line.answer.starts_with(SPACES)
            || (line.answer.ends_with(SPACES)
                && !self
                    .everywhere
                    .get_or_init(|| self.body.clone().all(is_padded)));
        if !typed_spaces || get_tower(line.answer) == Answer::Invalid {
            return None;
        }
        loop {
            let next = strip_colour(below.peek()?);
            if let Some(repeat) = find_prompt(&next) {
                return (repeat.prompt == line.prompt).then_some(below);
            }
            if is_board_line(&next) {
                return None;
            }
            below.next();
        }
    }
}

/// Each answer with its line. A prompt left open at the end has none.
pub fn answers(run: &Run) -> Result<Vec<(usize, String)>, String> {
    let padding = Padding::of(run);
    let mut answers = Vec::new();
    let mut lines = run.body;
    while let Some(line) = lines.next() {
        let (number, line) = (lines.number() - 1, strip_colour(line));
        match find_prompt(&line) {
            Some(found) if find_prompt(found.answer).is_some() => {
                return Err(format!("line {number} shows two prompts and no answer"));
            }
            Some(found) if is_blank(found.answer) && lines.peek().is_none() => {}
            Some(found) if padding.refused(found, lines).is_some() => {}
            Some(found) => answers.push((number, found.answer.trim_matches(SPACES).into())),
            None if is_other_prompt(&line) => {
                return Err(format!(
                    "the answer in line {number} cannot be read, as {} is not the lab's prompt",
                    quote(&line)
                ));
            }
            None => {}
        }
    }
    Ok(answers)
}

fn is_other_prompt(line: &str) -> bool {
    !is_board_line(line)
        && regex!(r"(?i)\?\s*\S+\s*$|([?:>)]|\b(from|to|tower))\s*\b([abc]|quit)\s*$")
            .is_match(line)
}
