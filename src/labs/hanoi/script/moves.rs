//! Reading a move list: its title, its numbering and its total.

use anyhow::{Result, anyhow, bail, ensure};

use super::notation::{self, Pegs};
use super::{Entry, InputFormat, MoveInput};
use crate::labs::hanoi::game::Answer;
use crate::labs::hanoi::puzzle::{Move, Tower};
use crate::text::quote;

#[derive(Default)]
pub struct MoveList {
    /// The last line that was a move.
    previous: String,
    /// The number of the first peg, once that is settled.
    first_peg: Option<u8>,
    /// Whether a heading said that the first of three columns is no disk.
    counts_moves: bool,
}

impl MoveInput<'_> {
    pub(super) fn next_move(&mut self) -> Result<Option<Entry>> {
        loop {
            let Some(line) = self.stream.next_line()? else {
                return Ok(None);
            };
            let line = notation::uncommented(line);
            if let Some(written) = notation::parse(line) {
                self.list.previous.replace_range(.., line);
                let step = match written.pegs {
                    Pegs::Lettered(step) => step,
                    Pegs::Numbered(pegs) => self.numbered(pegs)?,
                };
                return Ok(Some(Entry::Move {
                    step,
                    disk: written
                        .disk
                        .or(written.first_column.filter(|_| !self.list.counts_moves)),
                }));
            }
            if self.variant.read_answer(line) == Answer::Quit {
                return Ok(Some(Entry::Answer(line.trim().into())));
            }
            if line.contains(char::is_alphanumeric) {
                let line = line.trim().to_owned();
                return self.title_or_total(&line).map(Some);
            }
        }
    }

    fn title_or_total(&mut self, line: &str) -> Result<Entry> {
        let is_last = !self.list.previous.is_empty();
        let other_kind = InputFormat::of_line(line, self.variant);
        let mut no_move =
            other_kind.is_some() || (is_last && notation::is_mistyped(line, &self.list.previous));
        // Looking ahead from each of many titles would take quadratic time.
        if !no_move && self.skipped < super::MOST_SKIPPED_LINES {
            let is_move =
                |line: &str| notation::parse(notation::uncommented(line)).map(|_| line.to_owned());
            let next = self.stream.look_ahead(is_move)?;
            no_move = match next {
                Some(next) => is_last || notation::is_mistyped(line, &next),
                None => !is_last && notation::is_mistyped(line, "A C"),
            };
        }
        if no_move || self.skipped >= super::MOST_SKIPPED_LINES {
            let advice = other_kind.map_or(String::new(), |kind| format!("; {}", kind.advice()));
            bail!(
                "line {}: {} is not a move such as `A C` or `1 3`{advice}",
                self.line(),
                quote(line)
            );
        }
        self.skipped += 1;
        self.list.counts_moves |= notation::heads_counted_moves(line);
        Ok(Entry::Skipped(format!(
            "skipped {}, which is {} the moves",
            quote(line),
            if is_last { "below" } else { "above" }
        )))
    }

    fn numbered(&mut self, pegs: [u8; 2]) -> Result<Move> {
        let first = match self.list.first_peg {
            Some(first) => first,
            None => self.settle_numbering(pegs)?,
        };
        self.list.first_peg = Some(first);
        let [from, to] = pegs.map(|peg| {
            Tower::ALL
                .get(usize::from(peg.wrapping_sub(first)))
                .copied()
        });
        from.zip(to).map(|(from, to)| Move { from, to }).ok_or_else(|| {
            let (line, text) = (self.line(), quote(self.list.previous.trim()));
            anyhow!(
                "line {line}: {text} is not a move, as this list numbers its pegs {first} to {}",
                first + 2
            )
        })
    }

    fn settle_numbering(&mut self, pegs: [u8; 2]) -> Result<u8> {
        let settles = |pegs: [u8; 2]| {
            pegs.iter()
                .find(|&&peg| peg == 0 || peg == 3)
                .map(|&peg| peg.min(1))
        };
        if let Some(first) = settles(pegs) {
            return Ok(first);
        }
        let leaves_first_tower = pegs[0] == 1;
        // A player on a pipe sends its next move only when it has seen this one played.
        let may_wait = self.stream.may_wait;
        self.stream.may_wait &= !(self.interactive && leaves_first_tower);
        let later = self.stream.look_ahead(|line| {
            match notation::parse(notation::uncommented(line))?.pegs {
                Pegs::Numbered(pegs) => settles(pegs),
                Pegs::Lettered(_) => None,
            }
        })?;
        self.stream.may_wait = may_wait;
        ensure!(
            later.is_some() || leaves_first_tower,
            "line {}: cannot tell whether the pegs count from 0 or from 1; write them as A, B and C",
            self.line()
        );
        Ok(later.unwrap_or(1))
    }
}
