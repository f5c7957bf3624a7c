//! Scripts for the game: answers, move lists and transcripts.

mod moves;
mod notation;
mod player;

use crate::text::stream::LineStream;
pub use player::Audience;

use std::io::Read;

use anyhow::{Result, anyhow, bail};

use crate::labs::hanoi::board;
use crate::labs::hanoi::game::{Answer, find_prompt, get_tower};
use crate::labs::hanoi::options::GameOptions;
use crate::labs::hanoi::puzzle::Move;
use crate::text::{SPACES, tidy};
use crate::transcript::{self, Call};

/// The most lines that a move list's title and total may have between them.
const MOST_SKIPPED_LINES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Kind {
    /// One answer a line, as typed at the prompts
    Answers,
    /// One move a line, such as `A C` or `1 -> 3`
    Moves,
    /// A pasted terminal session
    Transcript,
}

impl Kind {
    fn of_line(line: &str) -> Option<Kind> {
        let line = tidy(line);
        let line = line.trim_start();
        if line.starts_with('#') {
            None
        } else if get_tower(line) != Answer::Invalid {
            Some(Kind::Answers)
        } else if transcript::is_command_line(line)
            || opens_board(line)
            || find_prompt(line).is_some()
        {
            Some(Kind::Transcript)
        } else {
            notation::parse(notation::uncommented(line)).map(|_| Kind::Moves)
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Kind::Answers => "for one answer a line, use --input answers",
            Kind::Moves => "for one move a line, use --input moves",
            Kind::Transcript => "for a pasted session, use --input transcript",
        }
    }
}

/// Tells a board's first line from a numbered move such as `1: 1 3` or `0: 0 2`.
fn opens_board(line: &str) -> bool {
    let stacked = |disks: Vec<u32>| disks.iter().rev().copied().eq(1..=disks.len() as u32);
    board::is_vertical_heading(line)
        || (line.starts_with("A:") && board::is_board_line(line))
        || (line.starts_with("0:") && board::row_disks(line).is_some_and(stacked))
}

enum Entry {
    Answer(String),
    /// A move, and the disk that its line names.
    Move {
        step: Move,
        disk: Option<u32>,
    },
    /// A note about a line that was left out.
    Skipped(String),
}

pub struct Script<'a> {
    stream: LineStream<'a>,
    kind: Kind,
    /// Whether the writer may be waiting for our output.
    interactive: bool,
    list: moves::MoveList,
    skipped: usize,
    pasted: std::vec::IntoIter<(usize, String)>,
    pasted_line: usize,
    /// The options on a transcript's command line.
    pub options: GameOptions,
}

impl<'a> Script<'a> {
    /// Reads as far as it takes to know the kind of script.
    pub fn open(
        source: impl Read + 'a,
        kind: Option<Kind>,
        interactive: bool,
    ) -> Result<Script<'a>> {
        let mut stream = LineStream::new(source);
        let kind = match kind {
            Some(kind) => kind,
            None => stream.look_ahead(Kind::of_line)?.unwrap_or(Kind::Answers),
        };
        let (mut pasted, mut options) = (Vec::new(), GameOptions::default());
        if kind == Kind::Transcript {
            let whole = std::mem::replace(&mut stream, LineStream::new(std::io::empty()));
            (pasted, options) = first_game(&whole.rest(transcript::MAX_BYTES)?)?;
        }
        let (list, pasted) = (moves::MoveList::default(), pasted.into_iter());
        Ok(Script {
            stream,
            kind,
            interactive,
            list,
            skipped: 0,
            pasted,
            pasted_line: 0,
            options,
        })
    }

    /// The line of the last entry.
    pub fn line(&self) -> usize {
        self.stream.line().max(self.pasted_line)
    }

    fn next_entry(&mut self) -> Result<Option<Entry>> {
        match self.kind {
            Kind::Moves => self.next_move(),
            Kind::Transcript => Ok(self.pasted.next().map(|(line, answer)| {
                self.pasted_line = line;
                Entry::Answer(answer)
            })),
            Kind::Answers => {
                while let Some(line) = self.stream.next_line()? {
                    let answer = line.trim_matches(SPACES);
                    if !answer.starts_with('#') {
                        return Ok(Some(Entry::Answer(answer.into())));
                    }
                }
                Ok(None)
            }
        }
    }

    /// Advice for a junk answer that would have meant something in another kind of script.
    fn advice_on(&self, junk: &str) -> Option<&'static str> {
        Kind::of_line(junk)
            .filter(|_| self.kind == Kind::Answers)
            .map(Kind::advice)
    }

    /// Counts the answers or moves after the game's end, up to `most`, and passes on the notes.
    pub fn left_over(&mut self, most: u64, mut note: impl FnMut(usize, &str)) -> Result<u64> {
        self.stream.may_wait = !self.interactive;
        let mut count = 0;
        while count < most {
            let line = self.line();
            match self.next_entry() {
                Ok(None) => break,
                Ok(Some(Entry::Skipped(text))) => note(self.line(), &text),
                Ok(Some(Entry::Answer(answer))) if answer.is_empty() => {}
                // A line that could not be read stops us. One that is no move is just left over.
                Err(error) if self.line() == line => return Err(error),
                _ => count += 1,
            }
        }
        Ok(count)
    }
}

fn first_game(text: &str) -> Result<(Vec<(usize, String)>, GameOptions)> {
    for run in transcript::read(text).runs {
        let at_line = |problem| anyhow!("line {}: {problem}", run.line);
        match &run.call {
            Call::Game { options, .. } => {
                return Ok((transcript::answers(&run).map_err(at_line)?, *options));
            }
            Call::Unusable(problem) => return Err(at_line(problem.clone())),
            Call::Solver(_) | Call::Other => {}
        }
    }
    bail!("this transcript holds no run of the game")
}
