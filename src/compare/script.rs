//! A run with its answers told apart from its output, against which any program can be played.

use std::ops::Range;

use anyhow::Result;

use super::matching::{Difference, MatchOptions};
use super::tokens::Unit;
use super::{Screen, describe, fault_finding, list_input};
use crate::finding::{Cause, Evidence, Finding};
use crate::session::{Driver, Fault, Next, Stop, Turn};
use crate::text::lines::Lines;
use crate::text::{excerpt, is_blank, is_invisible, strip_colour, tidy, traceback};
use crate::transcript::Run;

/// The lines of the session that a finding shows above the difference.
const SESSION_LINES: usize = 12;
/// The lines that it shows of each side from there on.
const DIFFERENT_LINES: usize = 4;
/// How many lines of a transcript are tried as the one that holds a turn's answer.
const MOST_TRIES: usize = 200;

/// A program's turns, or a transcript's, without what cannot be seen.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conversation {
    pub exchanges: Vec<Exchange>,
    /// How the last turn went wrong, with all that it printed.
    pub fault: Option<(Fault, String)>,
    /// The transcript's line at which the first exchange starts.
    first_line: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exchange {
    pub lines: Vec<String>,
    /// The unfinished line at which it waits. There is none at the program's end.
    pub prompt: Option<String>,
    /// There is none at the program's end, or where it is left waiting.
    pub answer: Option<String>,
}

/// A line of a script, by its exchange and its index there. A prompt follows the whole lines.
#[derive(Clone, Copy)]
struct Place {
    exchange: usize,
    line: usize,
}

impl Exchange {
    fn of(turn: &Turn) -> Exchange {
        let screen = if turn.stop == Stop::Waiting {
            Screen::waiting(&turn.output)
        } else {
            Screen::ended(&turn.output)
        };
        Exchange {
            lines: Lines::new(screen.whole_lines)
                .map(|line| tidy(line).into_owned())
                .collect(),
            prompt: screen
                .prompt
                .map(|prompt| strip_colour(prompt).into_owned()),
            answer: None,
        }
    }

    fn compared(&self, matching: &MatchOptions) -> Vec<&str> {
        let prompt = self
            .prompt
            .as_deref()
            .filter(|_| matching.compares_prompts());
        self.lines
            .iter()
            .map(String::as_str)
            .chain(prompt.map(str::trim_end))
            .collect()
    }

    /// As a terminal would show it.
    fn shown(&self) -> impl Iterator<Item = String> {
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
        mut answer: impl FnMut(&Exchange) -> Option<String>,
    ) -> Result<Conversation> {
        let mut script = Conversation::default();
        program.play(|turn| {
            let mut exchange = Exchange::of(turn);
            if let Stop::Failed(fault) = &turn.stop {
                script.fault = Some((fault.clone(), turn.output.clone()));
            } else if exchange.prompt.is_some() {
                exchange.answer = answer(&exchange);
            }
            let next = exchange
                .answer
                .clone()
                .map_or(Next::Finish(()), Next::Answer);
            script.exchanges.push(exchange);
            Ok(next)
        })?;
        Ok(script)
    }

    /// Gives a program this script's answers.
    pub fn play(&self, program: &mut Driver) -> Result<Conversation> {
        let mut answers = self.answers().into_iter();
        Conversation::record(program, |_| answers.next())
    }

    /// Reads a transcript's run with the help of a program, whose prompts show where the answers are.
    /// Returns the transcript's side and the program's. If they part ways, both stop there.
    pub fn align(
        run: &Run,
        program: &mut Driver,
        matching: &MatchOptions,
    ) -> Result<(Conversation, Conversation)> {
        let tidied: Vec<_> = run.body.map(tidy).collect();
        let lines: Vec<&str> = tidied.iter().map(|line| &**line).collect();
        let mut rest = &lines[..];
        let mut pasted = Conversation {
            first_line: run.body.number(),
            ..Conversation::default()
        };

        let mut played = Conversation::record(program, |printed| {
            let mut exchange = find_exchange(rest, printed, matching)?;
            rest = &rest[exchange.lines.len() + 1..];
            let is_left_waiting = rest.is_empty() && !run.ended;
            exchange
                .answer
                .take_if(|answer| is_left_waiting && is_blank(answer));
            pasted.exchanges.push(exchange.clone());
            exchange.answer
        })?;

        if pasted
            .exchanges
            .last()
            .is_none_or(|last| last.answer.is_some())
        {
            pasted.exchanges.push(Exchange {
                lines: rest.iter().map(|line| line.to_string()).collect(),
                prompt: None,
                answer: None,
            });
        }
        played.first_line = pasted.first_line;
        Ok((pasted, played))
    }

    pub fn answers(&self) -> Vec<String> {
        self.exchanges
            .iter()
            .filter_map(|exchange| exchange.answer.clone())
            .collect()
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
        self.answers()
            .iter()
            .all(|answer| tidy(answer) == **answer && !answer.contains(is_invisible))
    }

    /// Whether a program could get anything wrong.
    pub fn has_substance(&self, matching: &MatchOptions) -> bool {
        let mut lines = self
            .exchanges
            .iter()
            .flat_map(|exchange| exchange.compared(matching));
        lines.any(|line| matching.has_substance(line))
    }

    /// The first way in which `played` is not this script.
    pub fn finding(&self, played: &Conversation, matching: &MatchOptions) -> Option<Finding> {
        let last = played.exchanges.len() - 1;
        let end = Place {
            exchange: last,
            line: 0,
        };
        // What came before the last turn is judged first, as that is where a fault begins.
        let mut finding =
            if let Some((expected, printed)) = self.difference_in_any_reading(played, matching) {
                self.difference_finding(played, expected, printed)
            } else if let Some((fault, output)) = played.crash(self) {
                played
                    .with_session(fault_finding(&fault, &output), end)
                    .at_line(self.line_at(end))
            } else {
                self.ending_finding(played)?
            };
        finding.reproduction.input = list_input(&played.answers());
        Some(finding)
    }

    /// A fault, or a traceback that the program caught and printed, which no leniency may hide.
    fn crash(&self, expected: &Conversation) -> Option<(Fault, String)> {
        self.fault.clone().or_else(|| {
            let session = self.session();
            let crash = traceback::cause(&session)
                .filter(|_| traceback::cause(&expected.session()).is_none())?;
            Some((Fault::Crashed(crash.into()), session))
        })
    }

    /// Free prompts must be no harsher than the same ones, and a student's may have a line of its own.
    fn difference_in_any_reading(
        &self,
        played: &Conversation,
        matching: &MatchOptions,
    ) -> Option<(Place, Place)> {
        let difference = self.first_difference(played, matching)?;
        if matching.free_prompts {
            self.first_difference(
                played,
                &MatchOptions {
                    free_prompts: false,
                    ..*matching
                },
            )?;
            self.first_difference(&played.without_prompt_lines(self), matching)?;
        }
        Some(difference)
    }

    /// Drops the last line above each wait that shows no prompt, where `expected` shows one.
    fn without_prompt_lines(&self, expected: &Conversation) -> Conversation {
        let mut script = self.clone();
        for (own, theirs) in script.exchanges.iter_mut().zip(&expected.exchanges) {
            let shows_prompt =
                |exchange: &Exchange| exchange.prompt.as_deref().map(|prompt| !is_blank(prompt));
            if (shows_prompt(own), shows_prompt(theirs)) == (Some(false), Some(true)) {
                own.lines.pop();
            }
        }
        script
    }

    fn first_difference(
        &self,
        played: &Conversation,
        matching: &MatchOptions,
    ) -> Option<(Place, Place)> {
        let waits = |script: &Conversation| {
            script
                .exchanges
                .iter()
                .filter(|exchange| exchange.prompt.is_some())
                .count()
        };
        let ends_alike = played.fault.is_none()
            && waits(self) == waits(played)
            && self.exchanges.len() == played.exchanges.len();
        // Where the two end differently, only the turns before that can be compared.
        let turns = if ends_alike {
            self.exchanges.len()
        } else {
            waits(self).min(waits(played))
        };

        // Words and numbers may come in any turn, as line breaks are free.
        let together = if matching.grain == Unit::Lines || !ends_alike {
            1
        } else {
            turns
        };
        (0..turns).step_by(together).find_map(|first| {
            let (expected, expected_places) = self.compared(first..first + together, matching);
            let (printed, printed_places) = played.compared(first..first + together, matching);
            let Difference { expected, printed } = matching.difference(&expected, &printed)?;
            Some((expected_places[expected], printed_places[printed]))
        })
    }

    /// The lines that count in some exchanges, and the place of each and of their end.
    fn compared(&self, range: Range<usize>, matching: &MatchOptions) -> (Vec<&str>, Vec<Place>) {
        let (mut lines, mut places) = (Vec::new(), Vec::new());
        let mut end = Place {
            exchange: range.start,
            line: 0,
        };
        for exchange in range {
            let compared = self.exchanges[exchange].compared(matching);
            places.extend((0..compared.len()).map(|line| Place { exchange, line }));
            end = Place {
                exchange,
                line: compared.len(),
            };
            lines.extend(compared);
        }
        places.push(end);
        (lines, places)
    }

    /// A few lines of one exchange from a place on, without the answer.
    fn lines_from(&self, place: Place) -> Vec<&str> {
        let exchange = &self.exchanges[place.exchange];
        let lines = exchange
            .lines
            .iter()
            .chain(&exchange.prompt)
            .map(|line| line.trim_end());
        lines.skip(place.line).take(DIFFERENT_LINES).collect()
    }

    fn line_at(&self, place: Place) -> usize {
        let above = self.exchanges.iter().take(place.exchange);
        self.first_line
            + above
                .map(|exchange| exchange.lines.len() + 1)
                .sum::<usize>()
            + place.line
    }

    fn difference_finding(
        &self,
        played: &Conversation,
        expected_at: Place,
        printed_at: Place,
    ) -> Finding {
        let (expected, printed) = (self.lines_from(expected_at), played.lines_from(printed_at));
        let cause = match (expected.first(), printed.first()) {
            (Some(expected), Some(printed)) => describe(expected, printed),
            (Some(next), None) => Cause::EndedEarly(next.to_string()),
            (None, extra) => Cause::PrintedAfterEnd(extra.unwrap_or(&"").to_string()),
        };
        let finding = Finding {
            evidence: Evidence::compared(
                expected
                    .iter()
                    .map(|line| excerpt(line))
                    .collect::<Vec<_>>(),
                printed.iter().map(|line| excerpt(line)).collect::<Vec<_>>(),
            ),
            ..Finding::new(cause).at_line(self.line_at(expected_at))
        };
        played.with_session(finding, printed_at)
    }

    /// What is wrong if one side waits where the other has ended.
    fn ending_finding(&self, played: &Conversation) -> Option<Finding> {
        let exchange = played.exchanges.len() - 1;
        let (expected, printed) = (&self.exchanges[exchange], &played.exchanges[exchange]);
        if expected.prompt.is_some() == printed.prompt.is_some() {
            return None;
        }

        let same = expected
            .lines
            .iter()
            .zip(&printed.lines)
            .take_while(|(one, other)| one == other);
        let place = Place {
            exchange,
            line: same.count(),
        };
        let mut finding = self.difference_finding(played, place, place);
        match (&printed.prompt, &expected.answer) {
            (Some(prompt), _) if place.line == expected.lines.len() => {
                finding.cause = Cause::WantsMoreInput(prompt.clone())
            }
            (Some(prompt), _) if place.line == printed.lines.len() && is_blank(prompt) => {
                finding.cause = Cause::WaitsInPlaceOf(expected.lines[place.line].clone());
                finding.evidence =
                    Evidence::compared(finding.evidence.expected().clone(), Vec::new());
            }
            (None, Some(answer)) if place.line == printed.lines.len() => {
                finding.cause = Cause::AnswerUnread(answer.clone())
            }
            _ => {}
        }
        Some(finding)
    }

    /// Adds the end of the session above a place.
    fn with_session(&self, finding: Finding, place: Place) -> Finding {
        let mut lines: Vec<_> = self.exchanges[..place.exchange]
            .iter()
            .flat_map(Exchange::shown)
            .collect();
        lines.extend(self.exchanges[place.exchange].shown().take(place.line));
        let shown = &lines[lines.len().saturating_sub(SESSION_LINES)..];
        Finding {
            context: shown.iter().map(|line| excerpt(line)).collect(),
            ..finding
        }
    }
}

/// The transcript's side of a turn: up to a line that shows the prompt, and where the output above fits if it can.
fn find_exchange(lines: &[&str], printed: &Exchange, matching: &MatchOptions) -> Option<Exchange> {
    let prompt = printed.prompt.as_deref()?;
    let output: Vec<_> = printed.lines.iter().map(String::as_str).collect();
    let split = |at: usize| Some((at, matching.split_at_answer(lines.get(at)?, prompt)?));
    let fits = |&(at, _): &(usize, _)| matching.difference(&lines[..at], &output).is_none();

    let usual = split(output.len());
    let mut others = (0..lines.len()).filter_map(split).take(MOST_TRIES);
    let first = others.clone().next().filter(|_| !prompt.is_empty());
    let (at, (shown, answer)) = usual
        .filter(fits)
        .or_else(|| others.find(fits))
        .or(usual)
        .or(first)?;
    Some(Exchange {
        lines: lines[..at].iter().map(|line| line.to_string()).collect(),
        prompt: Some(shown.into()),
        answer: Some(answer.into()),
    })
}

#[cfg(test)]
mod tests;
