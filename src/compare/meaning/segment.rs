//! Cutting the reference's run at its prompts, and naming the place of each part.

use std::collections::BTreeSet;
use std::ops::Range;

use super::line::{Given, Sort, cut};
use crate::compare::conversation::{Conversation, Medium, Spot};
use crate::compare::questions::Questions;
use crate::text::is_blank;
use crate::text::python::{data_in, names_in};

const START: &str = "(start)";
const END: &str = "(end)";

/// What the reference prints between one prompt and the next. A wait with no prompt does not part it.
pub struct Segment<'a> {
    pub exchanges: Range<usize>,
    /// The prompt above it, or the functions that a statement uses.
    pub point: String,
    /// The prompt that ends it.
    pub next: String,
    pub lines: Vec<(Spot, &'a str)>,
    pub prompt: Option<(Spot, &'a str)>,
    /// How many of the given pieces came before its end.
    pub typed: usize,
}

impl Segment<'_> {
    /// Equal for segments that start and end at the same prompts.
    pub fn path(&self) -> String {
        format!("{} > {}", self.point, self.next)
    }

    /// The two sets of segments in which a result is seen to change or not.
    pub fn scopes(&self) -> [String; 2] {
        [self.point.clone(), self.path()]
    }

    pub fn is_opening(&self) -> bool {
        self.point == START
    }
}

pub fn segments<'a>(
    run: &'a Conversation,
    questions: &Questions,
    words: &BTreeSet<String>,
) -> (Vec<Segment<'a>>, Given) {
    let mut given = Given::default();
    run.given.iter().for_each(|line| given.add(line));
    let mut point = if run.medium == Medium::File {
        "(file)"
    } else {
        START
    }
    .to_owned();
    let (mut segments, mut lines, mut start) = (Vec::new(), Vec::new(), 0);

    for (at, exchange) in run.exchanges.iter().enumerate() {
        let own = exchange.output().enumerate().map(|(line, text)| {
            (
                Spot { exchange: at, line },
                questions.without_opening(text, run.medium),
            )
        });
        lines.extend(own.filter(|(_, text)| !is_blank(text)));

        let asks = exchange
            .question()
            .or(questions.asked_by(exchange))
            .is_some();
        if asks || at + 1 == run.exchanges.len() {
            let prompt = lines
                .pop_if(|_| asks)
                .filter(|_| run.medium != Medium::Session);
            let next = prompt.map_or(END.into(), |(_, text)| name_of_prompt(text, words));
            let later_point = match (run.medium, &exchange.answer) {
                (Medium::Session, Some(statement)) => names_in(statement),
                _ => next.clone(),
            };
            segments.push(Segment {
                exchanges: start..at + 1,
                point: std::mem::replace(&mut point, later_point),
                next,
                lines: std::mem::take(&mut lines),
                prompt,
                typed: given.pieces.len(),
            });
            start = at + 1;
        }

        match (run.medium, &exchange.answer) {
            (Medium::Session, Some(statement)) => {
                data_in(statement).for_each(|data| given.add(data))
            }
            (_, Some(answer)) => given.add(answer),
            (_, None) => {}
        }
    }
    (segments, given)
}

fn name_of_prompt(prompt: &str, words: &BTreeSet<String>) -> String {
    let pieces = cut(prompt)
        .into_iter()
        .filter(|piece| piece.sort == Sort::Computed && words.contains(&piece.word));
    pieces.map(|piece| piece.word).collect::<Vec<_>>().join(" ")
}
