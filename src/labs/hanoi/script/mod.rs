//! Scripts for the game: answers, move lists and transcripts.

mod array;
mod moves;
mod notation;
mod player;

pub use player::Audience;

use std::io::{self, Read};
use std::{mem, vec};

use anyhow::{Context, Result, bail};

use super::board::{self, PEGS};
use super::course::HanoiCourse;
use super::game::Answer;
use super::game_lab;
use super::options::GameOptions;
use super::puzzle::Move;
use super::replay::answers::answers;
use super::variant::Variant;
use crate::lab::{Claim, Claimed, Lab, Transcript, Typed};
use crate::text::stream::LineStream;
use crate::text::{SPACES, tidy};
use crate::transcript;

/// The most lines that a move list's title and total may have between them.
const MOST_SKIPPED_LINES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum InputFormat {
    /// One answer a line, as typed at the prompts
    Answers,
    /// One move a line, such as `A C` or `1 -> 3`
    Moves,
    /// A pasted terminal session
    Transcript,
}

impl InputFormat {
    fn of_line(line: &str, variant: &Variant) -> Option<InputFormat> {
        let line = tidy(line);
        let line = line.trim_start();
        if line.starts_with('#') {
            None
        } else if variant.read_answer(line) != Answer::Invalid {
            Some(InputFormat::Answers)
        } else if transcript::is_command_line(line)
            || opens_board(line, variant)
            || variant.has_prompt(line)
        {
            Some(InputFormat::Transcript)
        } else if array::opens(line) {
            Some(InputFormat::Moves)
        } else {
            notation::parse(notation::uncommented(line)).map(|_| InputFormat::Moves)
        }
    }

    fn advice(self) -> &'static str {
        match self {
            InputFormat::Answers => "for one answer a line, use --input answers",
            InputFormat::Moves => "for one move a line, use --input moves",
            InputFormat::Transcript => "for a pasted session, use --input transcript",
        }
    }
}

/// Tells a board's first line from a numbered move such as `1: 1 3` or `0: 0 2`.
fn opens_board(line: &str, variant: &Variant) -> bool {
    let Some((label, disks)) = line.split_once(':') else {
        return board::is_upright_heading(line, variant.towers);
    };
    let disks = disks
        .split(|c: char| !c.is_ascii_digit())
        .rev()
        .flat_map(str::parse::<usize>);
    let is_whole_stack = disks.enumerate().all(|(above, disk)| disk == above + 1);
    let is_first_row = [variant.towers[0], PEGS[0]].contains(&label) && variant.is_board_line(line);
    is_first_row && (is_whole_stack || !label.contains(char::is_numeric))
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

pub struct MoveInput<'a> {
    stream: LineStream<'a>,
    kind: InputFormat,
    variant: &'static Variant,
    /// Whether the writer may be waiting for our output.
    interactive: bool,
    list: moves::MoveList,
    skipped: usize,
    pasted: vec::IntoIter<Typed>,
    pasted_line: usize,
    /// Where the stream holds an array's elements, the line of each in the file.
    element_lines: Vec<usize>,
    /// The options on a transcript's command line.
    pub options: GameOptions,
    /// The first line that was neither blank nor a comment.
    first_text: Option<usize>,
    has_played: bool,
}

impl<'a> MoveInput<'a> {
    /// Reads as far as it takes to know the kind of script.
    pub fn open(
        source: impl Read + 'a,
        kind: Option<InputFormat>,
        interactive: bool,
        course: &HanoiCourse,
    ) -> Result<MoveInput<'a>> {
        let variant = course.game.variant;
        let mut stream = LineStream::new(source);
        let kind = match kind {
            Some(kind) => Some(kind),
            None => stream.look_ahead(|line| InputFormat::of_line(line, variant))?,
        };
        let mut script = MoveInput {
            stream,
            kind: kind.unwrap_or(InputFormat::Answers),
            variant,
            interactive,
            list: moves::MoveList::default(),
            skipped: 0,
            pasted: vec::IntoIter::default(),
            pasted_line: 0,
            element_lines: Vec::new(),
            options: GameOptions::default(),
            first_text: None,
            has_played: false,
        };

        match script.kind {
            InputFormat::Transcript => {
                let (answers, options) = first_game(&script.take_rest()?, course)?;
                (script.pasted, script.options) = (answers.into_iter(), options);
            }
            InputFormat::Moves => script.unpack_array()?,
            InputFormat::Answers => {}
        }
        Ok(script)
    }

    fn take_rest(&mut self) -> Result<String> {
        mem::replace(&mut self.stream, LineStream::new(io::empty())).rest(transcript::MAX_BYTES)
    }

    /// Turns an array of moves into one move a line.
    fn unpack_array(&mut self) -> Result<()> {
        let opens = |line: &str| {
            let line = notation::uncommented(line).trim();
            (!line.is_empty()).then(|| array::opens(line))
        };
        if self.stream.look_ahead(opens)? == Some(true) {
            let (moves, lines) = array::unpack(&self.take_rest()?)?;
            self.stream = LineStream::new(io::Cursor::new(moves));
            self.element_lines = lines;
        }
        Ok(())
    }

    /// The line of the last entry.
    pub fn line(&self) -> usize {
        let line = self.stream.line().max(self.pasted_line);
        self.element_lines
            .get(line.wrapping_sub(1))
            .copied()
            .unwrap_or(line)
    }

    /// Refuses a script whose text was all junk, as that is more likely the wrong file than a lost game.
    pub fn ensure_played(&self) -> Result<()> {
        match self.first_text {
            Some(line) if !self.has_played => {
                bail!("line {line}: there is text from here on, but no tower, move or quit")
            }
            _ => Ok(()),
        }
    }

    fn next_entry(&mut self) -> Result<Option<Entry>> {
        match self.kind {
            InputFormat::Moves => self.next_move(),
            InputFormat::Transcript => Ok(self.pasted.next().map(|typed| {
                self.pasted_line = typed.line;
                Entry::Answer(typed.answer)
            })),
            InputFormat::Answers => {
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
        InputFormat::of_line(junk, self.variant)
            .filter(|_| self.kind == InputFormat::Answers)
            .map(InputFormat::advice)
    }

    /// Counts the answers or moves after the game's end, up to `most`, and passes on the notes.
    pub fn left_over(&mut self, most: u64, mut note: impl FnMut(usize, &str)) -> Result<u64> {
        self.stream.may_wait = !self.interactive;
        let mut count = 0;
        while count < most {
            let line = self.stream.line();
            match self.next_entry() {
                Ok(None) => break,
                Ok(Some(Entry::Skipped(text))) => note(self.line(), &text),
                Ok(Some(Entry::Answer(answer))) if answer.is_empty() => {}
                // A line that could not be read stops us. One that is no move is just left over.
                Err(error) if self.stream.line() == line => return Err(error),
                _ => count += 1,
            }
        }
        Ok(count)
    }
}

fn first_game(text: &str, course: &HanoiCourse) -> Result<(Vec<Typed>, GameOptions)> {
    for Claimed { mut run, claim, .. } in Transcript::read(text, course, |_| false).runs {
        let (Claim::Known(lab) | Claim::Suspected(lab)) = claim else {
            continue;
        };
        if lab.name() == course.game.name() {
            run.split_off_commentary();
            let read = || {
                lab.ensure_replayable(&run)?;
                let mut options = game_lab::options(&run)?;
                options.vertical = course.game.setup(&run)?.vertical;
                anyhow::Ok((answers(run.body, course.game.variant)?, options))
            };
            return read().with_context(|| format!("line {}", run.line));
        }
    }
    bail!("this transcript holds no run of the game")
}
