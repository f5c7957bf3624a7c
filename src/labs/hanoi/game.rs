//! The interactive game.

use super::board;
use crate::labs::hanoi::puzzle::{Move, Position, Refusal, Tower};
use crate::text::{SPACES, regex};

pub const SOURCE_PROMPT: &str = "Move disk from tower? ";
pub const TARGET_PROMPT: &str = "Move disk to tower? ";
pub const VICTORY: &str = "*** Victory! ***";
pub const QUIT_WORDS: [&str; 2] = ["quit", "QUIT"];

/// What the game makes of one typed line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// `A`, `B` or `C`, in either case.
    Tower(Tower),
    /// `quit` or `QUIT`.
    Quit,
    /// Anything else. The game repeats its prompt.
    Invalid,
}

/// The game lab's `get_tower`, less the reading: what a typed line chooses.
///
/// ```
/// use hanoi_harness::{Answer, Tower, get_tower};
///
/// assert_eq!(get_tower(" b "), Answer::Tower(Tower::B));
/// assert_eq!(get_tower("QUIT"), Answer::Quit);
/// assert_eq!(get_tower("Quit"), Answer::Invalid);
/// ```
pub fn get_tower(typed: &str) -> Answer {
    let typed = typed.trim_matches(SPACES);
    match Tower::from_letter(typed) {
        Some(tower) => Answer::Tower(tower),
        None if QUIT_WORDS.contains(&typed) => Answer::Quit,
        None => Answer::Invalid,
    }
}

/// How a game starts, ends and looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setup {
    pub start: Position,
    pub goal: Tower,
    pub vertical: bool,
}

impl Default for Setup {
    fn default() -> Self {
        let start = Position::new(3).expect("three disks are within the limit");
        Setup {
            start,
            goal: Tower::C,
            vertical: false,
        }
    }
}

/// The last thing that happened in a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Started,
    Junk,
    SourceChosen,
    Moved(Move),
    Refused(Move, Refusal),
    Won(Move),
    Quit,
}

#[derive(Clone, Copy, Debug)]
pub struct Game {
    pub setup: Setup,
    pub position: Position,
    pub event: Event,
    source: Option<Tower>,
}

impl Game {
    pub fn new(setup: Setup) -> Game {
        Game {
            setup,
            position: setup.start,
            event: Event::Started,
            source: None,
        }
    }

    pub fn is_over(&self) -> bool {
        matches!(self.event, Event::Won(_) | Event::Quit)
    }

    pub fn answer(&mut self, answer: Answer) -> Event {
        self.event = match (answer, self.source) {
            (Answer::Invalid, _) => Event::Junk,
            (Answer::Quit, _) => Event::Quit,
            (Answer::Tower(from), None) => {
                self.source = Some(from);
                Event::SourceChosen
            }
            (Answer::Tower(to), Some(from)) => {
                self.source = None;
                let step = Move { from, to };
                match self.position.move_disk(step) {
                    Err(refusal) => Event::Refused(step, refusal),
                    Ok(()) if self.position.check_victory(self.setup.goal) => Event::Won(step),
                    Ok(()) => Event::Moved(step),
                }
            }
        };
        self.event
    }

    pub fn prompt(&self) -> &'static str {
        if self.source.is_some() {
            TARGET_PROMPT
        } else {
            SOURCE_PROMPT
        }
    }

    /// Whether the last event is followed by a board, as the start and each whole turn are.
    pub(crate) fn shows_board(&self) -> bool {
        !matches!(self.event, Event::Junk | Event::SourceChosen | Event::Quit)
    }

    /// Appends what the lab prints after the last event, up to its next open prompt.
    pub fn write_reply(&self, out: &mut String) {
        if self.shows_board() {
            board::write_game(&self.position, self.setup.vertical, out);
            out.push('\n');
        }
        match self.event {
            Event::Quit => {}
            Event::Won(_) => out.extend([VICTORY, "\n"]),
            _ => out.push_str(self.prompt()),
        }
    }
}

/// A line that holds one of the lab's prompts.
#[derive(Clone, Copy)]
pub struct PromptLine<'a> {
    pub before: &'a str,
    pub prompt: &'static str,
    pub answer: &'a str,
}

/// Splits a line at its first lab prompt. An editor may have cut the space from an unanswered one.
pub fn find_prompt(line: &str) -> Option<PromptLine<'_>> {
    memchr::memchr_iter(b'M', line.as_bytes()).find_map(|at| {
        let (before, rest) = line.split_at(at);
        [SOURCE_PROMPT, TARGET_PROMPT]
            .into_iter()
            .find_map(|prompt| {
                let answer = rest
                    .strip_prefix(prompt)
                    .or_else(|| (rest == prompt.trim_end()).then_some(""))?;
                Some(PromptLine {
                    before,
                    prompt,
                    answer,
                })
            })
    })
}

/// Whether a line tells the player that they have won, in the lab's words or others.
pub fn announces_victory(line: &str) -> bool {
    let announces = |sentence: &str| {
        regex!(r"(?i)\bvictory\b|\byou('ve| have)? w[io]n\b|\bcongrat").is_match(sentence)
            && !regex!(
                r"(?i)\b(no|not|never|before|without|yet|until|if|when|then|by|for|to|false)\b|n't"
            )
            .is_match(sentence)
    };
    line.contains(VICTORY) || line.split(['.', '!']).any(announces)
}
