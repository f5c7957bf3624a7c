//! A run with its answers told apart from its output.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::session::{Driver, Fault, Next, Stop, Turn};
use crate::text::lines::Lines;
use crate::text::{is_blank, is_invisible, strip_colour, tidy, traceback};

/// A program's turns, or a transcript's. There is always at least one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub exchanges: Vec<Exchange>,
    /// How the last turn went wrong, with all that it printed.
    #[serde(skip)]
    pub fault: Option<(Fault, String)>,
}

/// One turn, and the answer to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    pub lines: Vec<String>,
    /// The unfinished line at which it waits. There is none at the program's end.
    pub prompt: Option<String>,
    /// There is none at the program's end, or where it is left waiting.
    pub answer: Option<String>,
    /// Where it starts in its transcript, if it is from one.
    pub first_line: usize,
}

/// A line of a conversation, by its exchange and its index there. A prompt follows the whole lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub exchange: usize,
    pub line: usize,
}

impl Exchange {
    /// A turn with its colour codes and trailing spaces.
    pub fn verbatim(turn: &Turn) -> Exchange {
        let prompt = turn.prompt();
        let lines = match prompt {
            Some(prompt) => Lines::new(&turn.output[..turn.output.len() - prompt.len()]),
            None => Lines::new(&turn.output).without_blank_end(),
        };
        Exchange {
            lines: lines.map(String::from).collect(),
            prompt: prompt.map(String::from),
            ..Exchange::default()
        }
    }

    /// A turn without what cannot be seen.
    pub fn of(turn: &Turn) -> Exchange {
        let mut exchange = Exchange::verbatim(turn);
        for line in &mut exchange.lines {
            *line = tidy(line).into_owned();
        }
        exchange.prompt = exchange
            .prompt
            .map(|prompt| strip_colour(&prompt).into_owned());
        exchange
    }

    /// Its prompt, unless it waits without one or has ended.
    pub fn question(&self) -> Option<&str> {
        self.prompt
            .as_deref()
            .map(str::trim_end)
            .filter(|prompt| !is_blank(prompt))
    }

    /// Whether it waits at the start of a line.
    pub fn waits_bare(&self) -> bool {
        self.prompt.is_some() && self.question().is_none()
    }

    /// Its lines, then any prompt.
    pub fn output(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().map(String::as_str).chain(self.question())
    }

    /// As a terminal would show it.
    pub fn shown(&self) -> impl Iterator<Item = String> {
        let answer = self.answer.as_deref().unwrap_or_default();
        let asked = self
            .prompt
            .as_ref()
            .map(|prompt| format!("{prompt}{answer}"));
        self.lines.iter().cloned().chain(asked)
    }
}

impl Conversation {
    /// Runs a program. `answer` is shown each exchange that waits, and `None` leaves it waiting.
    pub fn record(
        program: &mut Driver,
        answer: impl FnMut(&Exchange) -> Option<String>,
    ) -> Result<Conversation> {
        Conversation::record_as(Exchange::of, program, answer)
    }

    pub(super) fn record_as(
        read: fn(&Turn) -> Exchange,
        program: &mut Driver,
        mut answer: impl FnMut(&Exchange) -> Option<String>,
    ) -> Result<Conversation> {
        let mut conversation = Conversation::default();
        program.play(|turn| {
            let mut exchange = read(turn);
            if let Stop::Failed(fault) = &turn.stop {
                conversation.fault = Some((fault.clone(), turn.output.clone()));
            } else if exchange.prompt.is_some() {
                exchange.answer = answer(&exchange);
            }

            let next = exchange
                .answer
                .clone()
                .map_or(Next::Finish(()), Next::Answer);
            conversation.exchanges.push(exchange);
            Ok(next)
        })?;
        Ok(conversation)
    }

    /// Gives a program this conversation's answers.
    pub fn play(&self, program: &mut Driver) -> Result<Conversation> {
        let mut answers = self.answers().into_iter();
        Conversation::record(program, |_| answers.next())
    }

    pub fn answers(&self) -> Vec<String> {
        self.exchanges
            .iter()
            .filter_map(|exchange| exchange.answer.clone())
            .collect()
    }

    pub fn waits(&self) -> usize {
        self.exchanges
            .iter()
            .filter(|exchange| exchange.prompt.is_some())
            .count()
    }

    pub fn is_left_waiting(&self) -> bool {
        self.exchanges
            .last()
            .is_some_and(|last| last.prompt.is_some())
    }

    /// The whole session, as a terminal would show it.
    pub fn session(&self) -> String {
        self.exchanges
            .iter()
            .flat_map(Exchange::shown)
            .map(|line| line + "\n")
            .collect()
    }

    /// Whether a transcript would show every answer as it was typed.
    pub fn can_be_written(&self) -> bool {
        let is_seen = |answer: &String| answer.trim() == answer && !answer.contains(is_invisible);
        self.answers().iter().all(is_seen)
    }

    /// The transcript's line that holds a spot.
    pub fn line_at(&self, spot: Spot) -> usize {
        self.exchanges[spot.exchange].first_line + spot.line
    }

    /// A fault, or a traceback that the program caught and printed, which no leniency may hide.
    pub fn crash(&self, expected: &Conversation) -> Option<(Fault, String)> {
        if self.fault.is_some() {
            return self.fault.clone();
        }
        let session = self.session();
        let crash = traceback::cause(&session)?;
        let is_expected = traceback::cause(&expected.session()).is_some();
        (!is_expected).then(|| (Fault::Crashed(crash.into()), session))
    }
}
